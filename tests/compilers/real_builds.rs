//! The figures of `--db`, `sweep` and `tune` against those in what a real build makes.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::Suite;
use support::{User, binary, column, kernel};

const HIPCCS: [&str; 2] = ["hipcc-debian", "hipcc-current"];
const ICPXS: [&str; 2] = ["icpx", "icpx-current"];
const CLANGS: [&str; 4] = ["clang-14", "clang-19", "clang-22", "clang-23"];
pub const AMD_FIGURES: [&str; 5] = [
    "vgprs",
    "vgpr_spills",
    "sgpr_spills",
    "scratch_bytes",
    "lds_bytes",
];
pub const INTEL_FIGURES: [&str; 3] = ["grfs", "simd", "slm_bytes"];
const SPILLING: &str = "--gpu gfx90a --name 'smooth<double, 64>'";

pub fn register(suite: &mut Suite) {
    let cmake = ["cmake", "make", "g++"];
    suite.each("real_builds::hip_database", &HIPCCS, &cmake, hip_database);
    suite.each("real_builds::sycl_database", &ICPXS, &cmake, sycl_database);
    suite.each(
        "real_builds::template_macro",
        &CLANGS[1..],
        &[],
        template_macro,
    );
    suite.each(
        "real_builds::required_width",
        &["ocloc", "ocloc-current"],
        &[],
        required_width,
    );
    suite.each(
        "real_builds::planned_gpus",
        &CLANGS[1..],
        &[],
        the_gpus_are_those_of_the_plan,
    );
    suite.each(
        "real_builds::needs_script",
        &["clang-22"],
        &[],
        a_clang_that_needs_its_script_is_run_through_it,
    );
    suite.each("real_builds::sycl_sweep", &ICPXS, &[], sycl_sweep);
    suite.each(
        "real_builds::pasted_arguments",
        &CLANGS[1..],
        &[],
        pasted_arguments,
    );
    suite.each(
        "real_builds::headers",
        &[&CLANGS[..], &["ocloc"]].concat(),
        &[],
        changed_headers_are_noticed,
    );
    suite.each(
        "real_builds::replay",
        &CLANGS[1..],
        &[],
        confirmed_rows_are_whole_compiles,
    );
}

pub fn user_with(source: &str, name: &str) -> User {
    let user = User::with_compilers();
    user.write(name, fs::read(kernel(source)).unwrap());
    user
}

/// For each kernel of a `kernels --json`, by target and symbol.
pub fn figures(listing: &Value, names: &[&str]) -> BTreeMap<String, Vec<Value>> {
    let of = |kernel: &Value| {
        let key = format!("{} {}", kernel["target"], kernel["name"]);
        (key, names.iter().map(|name| kernel[name].clone()).collect())
    };
    listing["kernels"]
        .as_array()
        .unwrap()
        .iter()
        .map(of)
        .collect()
}

fn files_in_build(user: &User) -> String {
    user.shell("find build -type f -printf '%p %s %T@\\n' | sort")
        .ok()
        .into()
}

fn hip_database(hipcc: &'static str) {
    let user = user_with("hip-instances.hip", "src/k.cpp");
    let program = dunce::canonicalize(which::which(hipcc).unwrap()).unwrap();
    let rocm = program.ancestors().nth(2).unwrap().display();
    user.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.21)\nproject(k CXX)\nadd_library(k STATIC src/k.cpp)
         target_compile_definitions(k PRIVATE WITH_RUNTIME STRIDE=5)
         target_compile_options(k PRIVATE -O2 -Werror --offload-arch=gfx90a:xnack-
           \"SHELL:-mllvm -misched-cluster=false\" -save-temps)",
    );
    let configure = format!(
        "cmake -B build -DCMAKE_CXX_COMPILER={rocm}/bin/hipcc -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
         -DCMAKE_CXX_FLAGS=--offload-arch=gfx1030 -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
    );
    user.shell(&format!("{configure} && cmake --build build"))
        .ok();
    let before = files_in_build(&user);

    let built = figures(
        &user.run("kernels --json build/libk.a").json(),
        &AMD_FIGURES,
    );
    let compiled = user.run("kernels --json src/k.cpp --db build").json();
    assert_eq!(
        (built.len(), &built),
        (36, &figures(&compiled, &AMD_FIGURES))
    );
    let with_variable = user.shell(&format!(
        "HIPCC_COMPILE_FLAGS_APPEND='-mllvm -enable-misched=false' {} kernels --json src/k.cpp --db build",
        binary()
    ));
    assert_ne!(built, figures(&with_variable.json(), &AMD_FIGURES));
    with_variable.says(&["options from HIPCC_COMPILE_FLAGS_APPEND"]);

    // The setting replaces the build's own value, which LLVM would refuse to be given twice.
    let tried = user
        .run("try --json k.cpp --db build --gpu gfx90a misched-cluster=true")
        .json();
    assert_eq!(tried["identical"], false);
    assert_eq!(files_in_build(&user), before);
}

fn sycl_database(icpx: &'static str) {
    let user = user_with("sycl-instances.cpp", "k.cpp");
    // For PVC, icpx adds an option of its own that changes the figures.
    let (gpu, target) = if icpx == "icpx" {
        ("acm-g10", "intel_gpu_acm_g10")
    } else {
        ("pvc", "intel_gpu_pvc")
    };
    user.write(
        "CMakeLists.txt",
        format!(
            "cmake_minimum_required(VERSION 3.21)\nproject(k CXX)\nadd_library(k SHARED k.cpp)
             target_compile_options(k PRIVATE -DOFFSET=2 -fsycl -fsycl-targets={target})
             target_link_options(k PRIVATE -fsycl -fsycl-targets={target})"
        ),
    );
    let program = which::which(icpx).unwrap();
    user.write("bin/icpx", "");
    let configure =
        "cmake -B build -DCMAKE_CXX_COMPILER=$PWD/bin/icpx -DCMAKE_EXPORT_COMPILE_COMMANDS=ON";
    let built = user.shell(&format!(
        "ln -sf {} bin/icpx && {configure} && cmake --build build",
        program.display()
    ));
    built.ok();

    let compiled = user.run("kernels --json k.cpp --db build").json();
    assert_eq!(column(&compiled["kernels"], "target"), [gpu, gpu]);
    let in_library = user.run("kernels --json build/libk.so").json();
    let values = |listing| {
        figures(listing, &INTEL_FIGURES)
            .into_values()
            .collect::<Vec<_>>()
    };
    assert_eq!(values(&compiled), values(&in_library));
    let has_spilled = format!("{}{}", built.stdout, built.stderr).contains("spilled");
    assert_eq!(compiled["kernels"][0]["spill_bytes"] != 0, has_spilled);
}

fn sycl_sweep(icpx: &'static str) {
    let user = user_with("sycl-instances.cpp", "k.cpp");
    let rest = format!("k.cpp --json --compiler {icpx} --gpu acm-g10 --name 'Smooth<72>'");
    let only = "igc-api/256-GRF-per-thread,noschedule,nocompaction,nolocalra,nopresched,visa/noSendSrcDstOverlap";
    let found = user
        .run(&format!("sweep {rest} --only {only} -- -DOFFSET=2"))
        .json();
    let best = &found["changed"][0];
    assert_eq!(best["screened"], false);
    assert_eq!(
        found["changed"].as_array().unwrap().last().unwrap()["screened"],
        true
    );

    let tried = user
        .run(&format!(
            "try {rest} {}={} -- -DOFFSET=2",
            best["id"], best["value"]
        ))
        .json();
    assert_eq!(best["kernels"], tried["kernels"]);
    let spills = |side: &str| tried["kernels"][0][side]["spill_bytes"].as_u64().unwrap();
    assert!(spills("baseline") > 0 && spills("selected") == 0, "{tried}");
}

fn pasted_arguments(clang: &'static str) {
    let user = user_with("hip-instances.hip", "k.hip");
    let plain = "-nogpulib -nogpuinc -O2 -DSTRIDE=3";
    let listing = |arguments: &str| {
        let listing = user.run(&format!(
            "kernels --json k.hip --gpu gfx90a --name ', 64>' {arguments}"
        ));
        figures(&listing.json(), &AMD_FIGURES)
    };
    let pasted = format!(
        "{plain} -Werror --offload-arch=gfx1100 --offload-arch=gfx90a -Xarch_gfx1100 -mllvm=-misched-cluster=0 \
         -MD -MT k.o -MF k.o.d -o k.o -x hip -c k.hip"
    );
    let expected = listing(&format!("--compiler {clang} -- {plain}"));
    assert_eq!(
        listing(&format!("--compiler {clang} -- {pasted}")),
        expected
    );
    assert_eq!(listing(&format!("-- ccache {clang} {pasted}")), expected);
    assert_eq!(user.shell("ls").ok(), "k.hip");
}

fn the_gpus_are_those_of_the_plan(clang: &'static str) {
    let user = user_with("amd-tiny.hip", "k.hip");
    user.write(
        "gpus.cfg",
        "--offload-arch=gfx90a:xnack- --offload-arch=gfx1030",
    );
    let more = "--config=./gpus.cfg --offload-arch=gfx1100 --no-offload-arch=gfx1030";
    let listing = user
        .run(&format!(
            "kernels --json k.hip -- {clang} -nogpulib -nogpuinc -O2 {more} -c k.hip"
        ))
        .json();
    assert_eq!(
        listing["targets"],
        serde_json::json!(["gfx1100", "gfx90a:xnack-"])
    );
}

/// The plan names a program that ends as one does whose libraries are not found.
fn a_clang_that_needs_its_script_is_run_through_it(clang: &'static str) {
    let user = user_with("amd-tiny.cl", "k.cl");
    let (real, bare) = (
        which::which(clang).unwrap(),
        user.install("bare", "exit 127"),
    );
    let (real, bare) = (real.display(), bare.display());
    let plan = format!(r#"{real} "$@" 2>&1 | sed 's|^ "[^"]*"| "{bare}"|' >&2"#);
    user.install(
        "clang",
        &format!(r#"case "$*" in *k.cl*-###*) {plan};; *) exec {real} "$@";; esac"#),
    );
    let of = |compiler| {
        user.run(&format!(
            "kernels --json k.cl --gpu gfx90a --compiler {compiler}"
        ))
        .json()["kernels"]
            .take()
    };
    assert_eq!(of("bin/clang"), of(clang));
}

fn changed_headers_are_noticed(compiler: &'static str) {
    let user = User::with_compilers();
    let (gpu, files) = match compiler {
        "ocloc" => ("acm-g10", &["k.cl"][..]),
        _ => ("gfx90a", &["k.cl", "k.hip"][..]),
    };
    user.write(
        "k.cl",
        "#include \"outer.h\"\nkernel void NAME(global int *x) { *x = 1; }",
    );
    user.write(
        "k.hip",
        "#include \"outer.h\"\nextern \"C\" __attribute__((global)) void NAME() {}",
    );
    user.write("outer.h", "#include <inner.h>\n");
    for name in ["first", "other", "first"] {
        user.write("a b/inner.h", format!("#define NAME {name}\n"));
        // A file that is younger than its compile would not be cached at all.
        user.shell("touch -d '1 hour ago' k.* outer.h; touch -d '1 minute ago' 'a b/inner.h'")
            .ok();
        for file in files {
            let listing = user.run(&format!(
                "kernels --json {file} --gpu {gpu} --compiler {compiler} -- -I 'a b'"
            ));
            assert_eq!(column(&listing.json()["kernels"], "name"), [name]);
        }
    }
}

fn confirmed_rows_are_whole_compiles(clang: &'static str) {
    let user = user_with("hip-instances.hip", "k.hip");
    let rest = format!("k.hip --json --compiler {clang} {SPILLING}");
    let sweep = format!(
        "sweep {rest} --by vgpr_spills --only 'misched,misched-cluster,gpu-max*' --block 256 --vary STRIDE=1"
    );
    let found = user.run(&sweep).json();
    let changed = found["changed"].as_array().unwrap();
    assert!(
        changed[0]["condition"]
            .as_str()
            .unwrap()
            .contains("__launch_bounds__(256)")
    );
    assert!(column(&found["changed"], "id").contains(&"macro/STRIDE"));
    assert!(changed.iter().any(|attempt| attempt["screened"] == true));

    let is_confirmed = |attempt: &&Value| {
        attempt["screened"] == false && attempt["id"].to_string().contains("llvm/")
    };
    let confirmed = changed.iter().find(is_confirmed).unwrap();
    let tried = user
        .run(&format!(
            "try {rest} {}={}",
            confirmed["id"], confirmed["value"]
        ))
        .json();
    assert_eq!(confirmed["kernels"], tried["kernels"]);
}

/// Each value of the macro gives the kernel another symbol.
fn template_macro(clang: &'static str) {
    let user = User::with_compilers();
    user.write(
        "k.hip",
        "template <int N> __attribute__((global)) void fill(float *out) {
           for (int i = 0; i < N; i++) out[i * 64] = i;
         }
         template __attribute__((global)) void fill<TILE>(float *);",
    );
    let rest = format!("k.hip --json --gpu gfx90a --compiler {clang} --only none --by code_bytes");
    let line =
        |command| format!("{command} {rest} --name 'fill<16>' --vary TILE=4,32 -- -DTILE=16");
    let found = user.run(&line("sweep")).json();
    assert_eq!(column(&found["changed"], "value"), ["4", "32"]);
    let tuned = user.run(&line("tune")).json();
    assert_eq!(column(&tuned["settings"], "value"), ["4"]);
}

/// ocloc 22.43 obeys a forced width in the code, though not in what the binary declares.
fn required_width(ocloc: &'static str) {
    let user = user_with("intel-pressure.cl", "k.cl");
    let line =
        format!("sweep k.cl --json --gpu acm-g10 --compiler {ocloc} --only ForceOCLSIMDWidth");
    let found = user.run(&line).json();
    for attempt in found["changed"].as_array().unwrap() {
        assert_eq!(attempt["kernels"][0]["selected"]["simd"], 16, "{attempt}");
    }
    let errors = column(&found["failed"], "error");
    let refuses_eight = errors
        .iter()
        .any(|error| error.contains("code for 8 lanes"));
    assert_eq!(refuses_eight, ocloc == "ocloc", "{errors:?}");
}
