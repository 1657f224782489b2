//! Real HIP builds, with HIP's headers and runtime: hipcc, its variables, and CMake.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::Suite;
use support::{User, kernel};

/// Debian 12's hipcc 5.2 on clang 15, and unstable's hipcc 7 on clang 19.
const HIPCCS: [&str; 2] = ["hipcc-debian", "hipcc-current"];
/// Sends the table of the kernel `lookup` to scratch memory.
const MARK: &str = "amdgpu-promote-alloca-to-vector=false amdgpu-promote-alloca-to-lds=false";
/// It clashes with the plain gfx90a that the machine is said to have.
const TARGET: &str = "gfx90a:xnack+";
const LIBRARY: &str = "-fPIC -shared -Wl,--no-undefined -o libk.so";

pub fn register(suite: &mut Suite) {
    let mut each = |name: &str, test| {
        suite.each(
            &format!("routes::{name}"),
            &HIPCCS,
            &["cmake", "make", "g++"],
            test,
        );
    };
    each("hipcc", hipcc);
    each("hip_links_cxx", clang_links_the_cxx_library);
    each("hipcc_env", variables_choose_the_target);
    each("cmake_hip_language", cmake_with_the_hip_language);
    each("cmake_hipcc", cmake_with_hipcc_as_cxx);
}

struct Build {
    user: User,
    rocm: PathBuf,
}

impl Build {
    fn new(hipcc: &str) -> Self {
        let program = dunce::canonicalize(which::which(hipcc).unwrap()).unwrap();
        let user = User::with_compilers();
        let source = std::fs::read(kernel("hip-table.hip")).unwrap();
        user.write("k.hip", &source);
        user.write("k.cpp", &source);
        user.write("host.cpp", "int plain_cxx() { return 0; }");
        user.write("host.c", "int plain_c(void) { return 0; }");
        Self {
            user,
            rocm: program.ancestors().nth(2).unwrap().to_owned(),
        }
    }

    fn export(&self, program: &str, arguments: &str) -> String {
        let compiler = self.rocm.join(program);
        let export = format!("export --compiler {} --gpu {TARGET}", compiler.display());
        self.user.run(&format!("{export} {arguments}")).ok().into()
    }

    /// For each target of the `libk.so` that `script` builds, whether the mark arrived.
    /// The machine has a gfx90a, as far as hipcc and CMake can tell.
    #[track_caller]
    fn marks(&self, script: &str) -> BTreeMap<String, bool> {
        let rocm = self.rocm.display();
        let machine = format!(
            "ROCM_PATH={rocm} CMAKE_PREFIX_PATH={rocm} LD_LIBRARY_PATH={rocm}/lib HIP_PLATFORM=amd"
        );
        let script = format!("rm -f libk.so; export {machine} GPUFLAGS_TEST_GPU=gfx90a; {script}");
        self.user.shell(&script).ok();
        let built = self.user.run("kernels --json libk.so").json();
        let kernels = built["kernels"].as_array().unwrap();
        let lookups = kernels.iter().filter(|kernel| kernel["name"] == "lookup");
        let marks: BTreeMap<_, _> = lookups
            .map(|k| {
                (
                    k["target"].as_str().unwrap().into(),
                    k["scratch_bytes"].as_u64().unwrap() > 0,
                )
            })
            .collect();
        assert_eq!(kernels.len(), 2 * marks.len(), "a kernel is lost");
        marks
    }

    #[track_caller]
    fn assert_marked(&self, script: &str) {
        assert_eq!(self.marks(script), [(TARGET.into(), true)].into());
    }

    /// A library of HIP, C++ and C, with warnings as errors.
    fn cmake(&self, languages: &str, options: &str, rest: &str, definitions: &str) -> String {
        let project = format!(
            "cmake_minimum_required(VERSION 3.21)\nproject(k {languages})\n{options}\n{rest}
             target_sources(k PRIVATE host.cpp host.c)
             target_compile_options(k PRIVATE -O2 -Werror)"
        );
        self.user.write("CMakeLists.txt", project);
        format!("cmake -B out {definitions} && cmake --build out && cp out/libk.so .")
    }
}

fn hipcc(hipcc: &'static str) {
    let build = Build::new(hipcc);
    let line = |arguments: &str| build.export("bin/hipcc", arguments);
    let plain = build.marks(&format!("{} k.hip {LIBRARY}", line("")));
    assert_eq!(plain, [(TARGET.into(), false)].into());
    build.assert_marked(&format!("{} k.hip {LIBRARY}", line(MARK)));

    let [compile, link] = ["", "--link"].map(|step| line(&format!("fgpu-rdc {MARK} {step}")));
    build.assert_marked(&format!(
        "{compile} -fPIC -c k.hip -o k.o && {link} k.o {LIBRARY}"
    ));
}

fn clang_links_the_cxx_library(hipcc: &'static str) {
    let build = Build::new(hipcc);
    let line = build.export("llvm/bin/clang", MARK);
    assert!(line.contains("/clang++ "), "{line}");
    let runtime = format!(
        "--hip-version=5.2 -L{}/lib -lamdhip64",
        build.rocm.display()
    );
    build.assert_marked(&format!("{line} -O2 k.hip {runtime} {LIBRARY}"));
}

fn variables_choose_the_target(hipcc: &'static str) {
    let build = Build::new(hipcc);
    let variables = |more: &str| build.export("bin/hipcc", &format!("--format env {MARK} {more}"));
    let (plain, rdc) = (variables(""), variables("fgpu-rdc"));
    build.assert_marked(&format!("{plain} {hipcc} k.hip {LIBRARY}"));
    build.assert_marked(&format!(
        "export {rdc}; {hipcc} -fPIC -c k.hip -o k.o && {hipcc} k.o {LIBRARY}"
    ));

    let with_own = format!("{plain} {hipcc} --offload-arch=gfx1030 k.hip {LIBRARY}");
    let both = [("gfx1030".into(), true), (TARGET.into(), true)];
    assert_eq!(build.marks(&with_own), both.into());
}

fn cmake_with_the_hip_language(hipcc: &'static str) {
    let build = Build::new(hipcc);
    let rocm = build.rocm.display();
    let compilers = format!(
        "-DCMAKE_CXX_COMPILER=g++ -DCMAKE_HIP_COMPILER={rocm}/llvm/bin/clang++ -DCMAKE_HIP_FLAGS=--hip-version=5.2"
    );
    for more in ["", "fgpu-rdc"] {
        let options = build.export("bin/hipcc", &format!("--format cmake {MARK} {more}"));
        let library = "add_library(k SHARED k.hip)";
        build.assert_marked(&build.cmake("C CXX HIP", &options, library, &compilers));
    }

    // The recipe for one target.
    let items = build.export("bin/hipcc", &format!("--format cmake --flags-only {MARK}"));
    let library = format!(
        r#"add_library(k SHARED k.hip)
        set(options {items})
        set_target_properties(k PROPERTIES HIP_ARCHITECTURES {TARGET})
        target_compile_options(k PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:${{options}}>")"#
    );
    build.assert_marked(&build.cmake("C CXX HIP", "", &library, &compilers));
}

fn cmake_with_hipcc_as_cxx(hipcc: &'static str) {
    let build = Build::new(hipcc);
    let options = build.export("bin/hipcc", &format!("--format cmake {MARK}"));
    let library = "find_package(hip REQUIRED)
        add_library(k SHARED k.cpp)
        target_link_libraries(k hip::device)";
    let compiler = format!("-DCMAKE_CXX_COMPILER={}/bin/hipcc", build.rocm.display());
    build.assert_marked(&build.cmake("C CXX", &options, library, &compiler));
}
