//! Real builds with icpx, of an ordinary and an ESIMD kernel.
//!
//! `icpx` runs Debian 12's ocloc, which can build these small kernels for DG2 and no more.

use itertools::Itertools;
use serde_json::Value;

use crate::routes_intel::{EVERY_SET, TRACES, assembly};
use crate::{Suite, samples};
use support::{User, column, kernel};

const ICPXS: [&str; 2] = ["icpx", "icpx-current"];
const LIBRARY: &str = "-Werror -fPIC -shared -o libk.so";
/// One API and two finalizer options, and what each leaves in the assembly.
const FOR_BOTH: &str = "large-register-file noschedule SWSBTokenNum=8";
const IN_BOTH: [&str; 3] = ["numGRF=256", " -noschedule", "numSWSB=8"];

pub fn register(suite: &mut Suite) {
    let mut each = |name: &str, icpxs: &[&'static str], test| {
        suite.each(
            &format!("routes::icpx_{name}"),
            icpxs,
            &["cmake", "make"],
            test,
        );
    };
    each("found", &ICPXS, is_read_with_its_ocloc);
    each("sycl", &ICPXS, ahead_of_time);
    each("steps", &ICPXS, compile_and_link_apart);
    each("per_gpu", &ICPXS, named_targets_differ);
    each("jit", &ICPXS, just_in_time);
    each("openmp", &ICPXS, openmp);
    each("cmake", &ICPXS, cmake);
    each("pvc", &["icpx-current"], register_modes_of_pvc);
    each("unnamed", &["icpx-current"], gpus_that_icpx_cannot_name);
    each(
        "flags",
        &["icpx"],
        each_flag_is_given_to_the_steps_that_use_it,
    );
    each("quirks", &["icpx"], quirks);
    each("check", &["icpx-current"], check_agrees_with_icpx);
}

struct Build {
    user: User,
    icpx: &'static str,
    source: String,
}

impl Build {
    fn new(icpx: &'static str) -> Self {
        Self {
            user: User::with_compilers(),
            icpx,
            source: kernel("sycl-two-kinds.cpp"),
        }
    }

    fn export(&self, arguments: &str) -> String {
        let export = format!("export --compiler {} {arguments}", self.icpx);
        self.user.run(&export).ok().into()
    }

    fn ocloc(&self) -> &'static str {
        if self.icpx == "icpx" {
            "ocloc"
        } else {
            "ocloc-current"
        }
    }

    /// Runs `script` in a folder of its own, and gives which of `traces` are in the assembly of the
    /// ordinary kernel and of the ESIMD one.
    #[track_caller]
    fn traces<'a>(&self, script: &str, traces: &[&'a str]) -> [Vec<&'a str>; 2] {
        assembly(&self.user, &format!("({script})"));
        ["OCL", "VC"].map(|back_end| {
            let dump = self.user.shell(&format!("cat out/{back_end}_*.asm"));
            let found = traces.iter().filter(|trace| dump.ok().contains(**trace));
            found.copied().collect()
        })
    }

    #[track_caller]
    fn assert_reaches_both(&self, script: &str) {
        assert_eq!(self.traces(script, &IN_BOTH), [IN_BOTH, IN_BOTH]);
    }

    /// `KERNEL GRFS SIMD` for each kernel of the library that the last script built.
    fn kernels(&self) -> Vec<String> {
        let built = self.user.run("kernels --json out/libk.so").json();
        let row = |kernel: &Value| {
            let is_esimd = kernel["name"].as_str().unwrap().contains("esimd");
            let name = if is_esimd { "esimd" } else { "ordinary" };
            format!("{name} {} {}", kernel["grfs"], kernel["simd"])
        };
        built["kernels"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .sorted()
            .collect()
    }

    fn whole(&self, arguments: &str) -> String {
        format!("{} {} {LIBRARY}", self.export(arguments), self.source)
    }

    /// The jobs and complaints of `line`, without the names of temporary files.
    fn plan(&self, line: &str) -> String {
        let plan = self.user.shell(&format!("{line} -###")).stderr;
        let is_stable = |word: &&str| !word.contains("/icpx-") && !word.contains("uid");
        plan.split(' ').filter(is_stable).join(" ")
    }
}

fn is_read_with_its_ocloc(icpx: &'static str) {
    let build = Build::new(icpx);
    let add = |program| {
        build
            .user
            .run(&format!("compilers add --json {program}"))
            .json()
    };
    let (added, ocloc) = (add(icpx), add(build.ocloc()));
    assert_eq!(added["nearest_release"], ocloc["nearest_release"]);
    let real = |path: &Value| dunce::canonicalize(path.as_str().unwrap()).unwrap();
    assert_eq!(real(&added["ocloc"]), real(&ocloc["path"]));

    let export = build
        .user
        .run(&format!("export --compiler {icpx} --gpu acm-g10"));
    assert!(
        export
            .ok()
            .ends_with(" -fsycl -fsycl-targets=intel_gpu_acm_g10")
    );
    assert_eq!(export.stderr.contains("is too old"), icpx == "icpx");
}

fn ahead_of_time(icpx: &'static str) {
    let build = Build::new(icpx);
    let traces =
        |settings: &str| build.traces(&build.whole(&format!("--gpu acm-g10 {settings}")), &TRACES);
    let [ordinary, esimd] = traces(EVERY_SET);
    // The SIMD width is only in the name of the file.
    assert_eq!(
        ordinary,
        TRACES
            .into_iter()
            .filter(|trace| *trace != "_simd8_")
            .collect_vec()
    );
    for trace in IN_BOTH.into_iter().chain([" -nocompaction"]) {
        assert!(esimd.contains(&trace), "{trace}");
    }
    assert_eq!(build.kernels(), ["esimd 256 1", "ordinary 256 8"]);

    // An option that only the VC back end reads must not cost the ordinary kernel.
    let plain = build.traces(&build.whole("--gpu acm-g10 fno-jump-tables"), &IN_BOTH);
    assert!(plain.concat().is_empty() && build.kernels().len() == 2);
}

fn compile_and_link_apart(icpx: &'static str) {
    let build = Build::new(icpx);
    for more in ["", "fsycl-rdc=false"] {
        let settings =
            format!("--gpu acm-g10 {FOR_BOTH} fsycl-device-code-split=per_kernel {more}");
        let [compile, link] =
            ["", "--link"].map(|step| build.export(&format!("{settings} {step}")));
        let source = &build.source;
        build.assert_reaches_both(&format!(
            "{compile} -Werror -fPIC -c {source} -o k.o && {link} k.o {LIBRARY}"
        ));
        assert_eq!(build.kernels().len(), 2);
    }
}

fn named_targets_differ(icpx: &'static str) {
    let build = Build::new(icpx);
    for setting in [
        "acm-g10 ForceOCLSIMDWidth=8",
        "acm-g11 ForceOCLSIMDWidth=16 large-register-file",
    ] {
        let set = format!("set --compiler {icpx} --gpu {setting}");
        build.user.run(&set).ok();
    }
    assembly(&build.user, &build.whole("--gpu acm-g10 --gpu acm-g11"));
    assert_eq!(
        build.kernels(),
        [
            "esimd 128 1",
            "esimd 256 1",
            "ordinary 128 8",
            "ordinary 256 16"
        ]
    );
}

/// With no GPU there is no runtime, so ocloc is given the SPIR-V and the options that the library holds.
fn just_in_time(icpx: &'static str) {
    let build = Build::new(icpx);
    for format in ["sycl-jit", "sycl-fallback"] {
        let line = build.whole(&format!("--gpu acm-g10 --format {format} {FOR_BOTH}"));
        build
            .user
            .shell(&format!(
                "rm -rf spv; mkdir spv; {line} -save-offload-code=spv"
            ))
            .ok();
        // The runtime itself reads icpx's register mode, which comes first.
        let options =
            "$(strings ../libk.so | sed -n 's/^-ftarget-register-alloc-mode=[^ ]*//p' | head -1)";
        let ocloc = format!("{} compile -device acm-g10 -spirv_input", build.ocloc());
        build.assert_reaches_both(&format!(
            "for image in ../spv/*.spv; do {ocloc} -file $image -options \"{options}\" || exit; done"
        ));
    }
    let built = build.user.run("kernels --json libk.so").json();
    assert_eq!(built["kernels"][0]["grfs"], 256);
    assert_eq!(column(&built["kernels"], "name").len(), 2);
}

/// conda-forge's icpx lacks OpenMP's device library, so this runs the ocloc job of the plan alone.
fn openmp(icpx: &'static str) {
    let build = Build::new(icpx);
    let line = build.export("--gpu acm-g10 --format openmp noschedule large-register-file");
    let plan = build.plan(&format!("{line} -Werror -x c++ /dev/null"));
    let job = plan.lines().find(|job| job.contains("/ocloc\"")).unwrap();
    let (_, arguments) = job.split_once("\"-spirv_input\"").unwrap();
    let ocloc = build.ocloc();
    let input = samples::spirv_input(&build.user, ocloc);
    let assembly = assembly(&build.user, &format!("{ocloc} {input} {arguments}"));
    assert!(assembly.contains(" -noschedule") && assembly.contains("numGRF=256"));
    assert!(!plan.contains("icpx: "), "{plan}");
}

fn cmake(icpx: &'static str) {
    let build = Build::new(icpx);
    let options = build.export(&format!(
        "--gpu acm-g10 --format cmake {FOR_BOTH} fp-model=precise"
    ));
    let source = &build.source;
    build
        .user
        .write("host.c", "int plain_c(void) { return 0; }");
    build.user.write(
        "CMakeLists.txt",
        format!(
            "cmake_minimum_required(VERSION 3.21)\nproject(k C CXX)\n{options}
         add_library(k SHARED {source} host.c)
         target_compile_options(k PRIVATE -Werror)
         target_link_options(k PRIVATE -Werror)"
        ),
    );
    build.assert_reaches_both(&format!(
        "cmake .. -DCMAKE_CXX_COMPILER={icpx} && cmake --build ."
    ));
    assert_eq!(build.kernels().len(), 2);

    // The recipe for the other formats.
    let flags = build.export(&format!(
        "--gpu acm-g10 --format sycl-fallback --flags-only {FOR_BOTH}"
    ));
    let flags = shlex::try_quote(&flags).unwrap();
    let project = format!("project(k CXX)\nadd_library(k SHARED {source})");
    build.user.write("CMakeLists.txt", project);
    build.assert_reaches_both(&format!(
        "cmake .. -DCMAKE_CXX_COMPILER={icpx} -DCMAKE_CXX_FLAGS={flags} && cmake --build ."
    ));
}

fn register_modes_of_pvc(icpx: &'static str) {
    let build = Build::new(icpx);
    for (gpus, count) in [
        ("pvc", 2),
        ("pvc --gpu bmg-g21", 4),
        ("pvc --gpu nvl-s", 4),
        ("pvc-vg", 2),
    ] {
        assembly(
            &build.user,
            &build.whole(&format!("--gpu {gpus} large-register-file")),
        );
        let kernels = build.kernels();
        let large = kernels.iter().filter(|kernel| kernel.contains(" 256 "));
        assert_eq!(large.count(), count, "{kernels:?}");
    }
}

fn gpus_that_icpx_cannot_name(icpx: &'static str) {
    let build = Build::new(icpx);
    for gpu in ["arl-h", "dg2"] {
        build.assert_reaches_both(&build.whole(&format!("--gpu {gpu} {FOR_BOTH}")));
    }
}

/// The exported compile and link must plan what they would with the flag on both, and not warn.
fn each_flag_is_given_to_the_steps_that_use_it(icpx: &'static str) {
    let build = Build::new(icpx);
    let (start, source) = ("icpx -fsycl -fsycl-targets=intel_gpu_pvc", &build.source);
    build
        .user
        .shell(&format!("{start} -c {source} -o k.o"))
        .ok();
    let plans = |compile: &str, link: &str| {
        let quiet = |plan: String| {
            plan.lines()
                .filter(|job| !job.starts_with("icpx: "))
                .join("\n")
        };
        let plans =
            [format!("{compile} -c {source}"), format!("{link} k.o")].map(|l| build.plan(&l));
        (plans.concat().contains("icpx: "), plans.map(quiet))
    };
    let (_, plain) = plans(start, start);
    let options = build
        .user
        .run("list --json --gpu pvc --compiler igc-2.40 --set icpx")
        .json();
    let is_for_sycl = |option: &&Value| option["name"] != "fopenmp-target-buffers";
    for option in options.as_array().unwrap().iter().filter(is_for_sycl) {
        let setting = samples::settings(option).remove(0);
        let export = format!("export --json --gpu pvc --compiler igc-2.40 --format sycl {setting}");
        let export = build.user.run(&export).json();
        let line = |field: &str| {
            let words = export[field].as_array().unwrap().iter();
            format!(
                "icpx {}",
                words.map(|word| word.as_str().unwrap()).join(" ")
            )
        };
        let (compile, link) = (line("arguments"), line("link_arguments"));
        let (warns, exported) = plans(&compile, &link);
        assert!(!warns && exported != plain, "{setting}");
        assert!(
            exported[1] == plans(&compile, &compile).1[1] || setting.contains("fp-model"),
            "{setting}"
        );
    }
}

/// The facts behind the exporter's refusals and detours. If one goes, so can the code that heeds it.
fn quirks(icpx: &'static str) {
    let build = Build::new(icpx);
    let (start, source) = (
        "icpx -fsycl -fsycl-targets=intel_gpu_acm_g10",
        &build.source,
    );
    let line =
        |options: &str| format!("{start} {source} {LIBRARY} -Xs \"-options \\\"{options}\\\"\"");
    assembly(&build.user, &line("-vc-codegen"));
    assert_eq!(build.kernels(), ["esimd 128 1"]);

    let pvc = "icpx -fsycl -fsycl-targets=intel_gpu_pvc -ftarget-register-alloc-mode=pvc:default";
    let too_narrow = format!("{pvc} -fsycl-default-sub-group-size=8 {source} {LIBRARY}");
    assembly(&build.user, &too_narrow);
    assert_eq!(build.kernels(), ["esimd 128 1"]);

    let trace = " -noschedule";
    let in_key = line("-igc_opts 'VISAOptions=-noschedule'");
    assert_eq!(build.traces(&in_key, &[trace]), [vec![trace], vec![]]);

    let mixed =
        "-fsycl-targets=intel_gpu_pvc,spir64_gen -Xsycl-target-backend=intel_gpu_pvc -only-for-pvc";
    let plan = build.plan(&format!("icpx -fsycl {mixed} {source}"));
    assert_eq!(plan.matches("-only-for-pvc").count(), 2);
    let plan = build.plan(&format!(
        "{start} -ftarget-compile-fast -Xs '-options -ours' {source}"
    ));
    assert!(plan.find("-igc_opts").unwrap() < plan.find("-ours").unwrap());
}

/// `check` reports an error exactly where the build fails.
fn check_agrees_with_icpx(icpx: &'static str) {
    let build = Build::new(icpx);
    let lines = [
        "-fsycl -fsycl-targets=intel_gpu_dg2_g10",
        "-fsycl -fsycl-targets=intel_gpu_20_1_4",
        "-fsycl -fsycl-targets=intel_gpu_dg2",
        "-fsycl -fsycl-targets=intel_gpu_PVC",
        "-fsycl -fsycl-targets=intel_gpu_bmg-g21",
        "-fsycl -fsycl-targets=pvc",
        "-fsycl -fsycl-targets=spir64gen",
        "-fsycl -fsycl-targets=spir_gen",
        "-fsycl -fsycl-targets=spir64_gen -Xs '-device intel_gpu_pvc'",
        "-fsycl -fsycl-targets=spir64_gen",
        "-fsycl -fsycl-targets=spir64_gen -c",
        "-fsycl -fsycl-targets=spir64_gen -Xs -device -Xs pvc",
        "-fsycl -fsycl-targets=spir64_gen -Xs -device pvc",
        "-fsycl -fsycl-targets=spir64_gen -Xs '-device pvc' -Xs -cl-mad-enable",
        "-fsycl -fsycl-targets=spir64_gen,spir64 -Xsycl-target-backend '-device pvc'",
        "-fsycl -fsycl-targets=intel_gpu_pvc -Xs '-device pvc'",
        "-fsycl -fsycl-targets=intel_gpu_pvc -Xs '-options -cl-mad-enable'",
        "-fsycl -fsycl-targets=intel_gpu_pvc -Xs -cl-mad-enable",
        "-fsycl -ftarget-register-alloc-mode=large",
        "-fsycl --offload-arch=pvc",
        "-fsycl-targets=intel_gpu_pvc",
        "-fiopenmp -fopenmp-targets=intel_gpu_pvc",
    ];
    for flags in lines {
        let line = format!("{flags} -fPIC -shared {}", build.source);
        let fails = build.user.shell(&format!("{icpx} {line}")).code != Some(0);
        let check = build
            .user
            .run(&format!("check --compiler {icpx} -- icpx {line}"));
        assert_eq!(check.code != Some(0), fails, "{flags}: {check:#?}");
    }
}
