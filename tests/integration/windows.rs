//! The commands of Windows, read and written on any platform, and what only Windows itself can show.

use itertools::Itertools;
use serde_json::{Value, json};
use support::{User, binary, column, finish};

const CHECK: &str = "check --json --compiler llvm-22 --compiler igc-2.40";

const WORKFLOW: &str = "jobs:
  windows:
    runs-on: windows-2025
    steps:
      - run: |
          REM hipcc --offload-arch=gfx9999

          set GPU_TARGETS=gfx1100;gfx1201
        shell: cmd
      - name: PowerShell, by default
        run: cmake -DGPU_TARGETS=gfx90a;gfx942
      - run: cmake -DGPU_TARGETS=${{ matrix.gpu }}
";

fn checked(name: &str, text: &str) -> Value {
    let user = User::new();
    user.write(name, text.replace('\n', "\r\n"));
    user.run(&format!("{CHECK} {name}")).json()
}

/// Its GPUs, its options and the rules that it breaks.
fn summary(report: &Value) -> String {
    let gpus = report["gpus"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gpu| gpu.as_str().unwrap());
    let options = column(&report["options"], "name").into_iter().sorted();
    let findings = report["findings"].as_array().unwrap().iter();
    let rules = findings
        .filter(|one| one["severity"] != "note")
        .map(|one| one["rule"].as_str().unwrap());
    gpus.chain(options).chain(rules).join(" ")
}

#[test]
fn a_script_is_read_as_its_shell_reads_it() {
    for (name, text, expected) in [
        (
            "a.bat",
            r"hipcc -IC:\O'Neil\ --offload-arch=gfx924 C:\O'Neil\k.hip",
            "unknown-gpu",
        ),
        (
            "a.log",
            r"hipcc.exe -IC:\O'Neil\ --offload-arch=gfx924 C:\O'Neil\k.hip",
            "unknown-gpu",
        ),
        (
            "a.bat",
            "REM hipcc --offload-arch=gfx924\n:: -mllvm -amdgpu-x\n@rem gfx9999\nset GPU_TARGETS=gfx1100;gfx1201",
            "gfx1100 gfx1201",
        ),
        (
            "a.cmd",
            "set DIR=C:\\a\\\nset \"GPU_TARGETS=gfx1100;gfx1201\"",
            "gfx1100 gfx1201",
        ),
        (
            "a.bat",
            "\"%HIP_PATH%\\bin\\clang++.exe\" -x hip ^\n  --offload-arch=gfx1100 -mllvm ^\n  -amdgpu-early-ifcvt %*",
            "gfx1100 amdgpu-early-ifcvt",
        ),
        (
            "a.bat",
            "ocloc compile -device dg2 -options '-cl-mad-enable -cl-no-signed-zeros'",
            "dg2 cl-mad-enable unknown-option",
        ),
        (
            "a.bat",
            "icx -fsycl -fp-model=precise k.cpp",
            "ignored-by-cl",
        ),
        ("a.sh", "icx -fsycl -fp-model=precise k.cpp", "fp-model"),
        (
            "a.bat",
            "icx -fsycl /fp:precise /fp:except k.cpp /link /OPT:REF",
            "fp-model",
        ),
        (
            "a.bat",
            r#"icx /Qiopenmp /Qopenmp-targets:spir64_gen -Xopenmp-target-backend "-device pvc" k.cpp"#,
            "pvc",
        ),
        (
            "a.bat",
            "clang-cl /O2 -xhip --offload-arch=gfx1100 /clang:-mcumode /c k.hip",
            "gfx1100 mcumode",
        ),
        (
            "a.bat",
            "icx /fsycl /fsycl-targets=intel_gpu_pvc k.cpp",
            "pvc",
        ),
        (
            "a.bat",
            "icx -fsycl k.cpp /link -fsycl-targets=spir64_gen",
            "ignored-by-cl",
        ),
        (
            "a.bat",
            "echo Usage: a.bat --offload-arch=gfx9NNN\nhipcc --offload-arch=!A! k.hip",
            "",
        ),
        (
            "a.sh",
            "echo GPU_TARGETS=gfx924 >> $GITHUB_ENV",
            "unknown-gpu",
        ),
        (
            "a.ps1",
            "hipcc @flags --offload-arch=$a \"-DGPU_TARGETS=$a\"",
            "",
        ),
        ("a.ps1", "cmake -DGPU_TARGETS=$a", "split-by-shell"),
        (
            "a.ps1",
            "$env:IGC_ForceOCLSIMDWidht = \"16\"",
            "unknown-option",
        ),
        (
            "a.log",
            "clang-cl: warning: unknown argument ignored in clang-cl: '-mcumode' [-Wunknown-argument]",
            "known-message",
        ),
        (
            "a.yml",
            WORKFLOW,
            "gfx1100 gfx1201 gfx90a gfx942 split-by-shell",
        ),
        (
            "a.bat",
            "clang-cl -O3 -xhip --offload-arch=gfx1100 /c k.hip",
            "gfx1100 O ignored-by-cl",
        ),
        ("a.bat", "clang-cl -O3 -ffast-math /c host.cpp", ""),
        (
            "a.ps1",
            "<# hipcc --offload-arch=gfx924\n#>\n$env:GPU_TARGETS = 'gfx1100;gfx1201' # gfx9999",
            "gfx1100 gfx1201",
        ),
        (
            "a.ps1",
            "& \"$env:HIP_PATH\\bin\\\" ; & 'C:\\O''Neil\\hipcc.exe' `\n  --offload-arch=gfx1100 -mllvm -amdgpu-early-ifcvt",
            "gfx1100 amdgpu-early-ifcvt",
        ),
        (
            "a.ps1",
            "icx -fsycl -fsycl-targets=intel_gpu_pvc,spir64 k.cpp",
            "pvc split-by-shell",
        ),
        (
            "a.ps1",
            "cmake -DGPU_TARGETS=gfx1100;gfx1201 ..",
            "gfx1100 gfx1201 split-by-shell",
        ),
        (
            "a.sh",
            "cmake -DGPU_TARGETS=gfx1100;gfx1201 ..",
            "gfx1100 gfx1201 split-by-shell",
        ),
        ("a.sh", "ARCH=gfx1100;make", "gfx1100"),
        (
            "a.sh",
            "clang++ -x hip --offload-arch=gfx1100 \"-mllvm -amdgpu-early-ifcvt\"",
            "gfx1100 amdgpu-early-ifcvt word-splitting",
        ),
    ] {
        assert_eq!(summary(&checked(name, text)), expected, "{name}: {text}");
    }
}

#[test]
fn a_database_from_windows_is_split_as_windows_splits_it() {
    let command = r#""C:\Program Files\hipcc.exe" -IC:\O'Neil\ -DA=\"b\" --offload-arch=gfx924 -c C:\O'Neil\k.hip"#;
    for directory in [r"C:\b", "C:/b", "/b"] {
        let command = command.replace(
            "Program Files",
            if directory == "/b" {
                "ROCm"
            } else {
                "Program Files"
            },
        );
        let entries = json!([{"directory": directory, "file": "k.hip", "command": command}]);
        assert_eq!(
            summary(&checked("compile_commands.json", &entries.to_string())),
            "unknown-gpu"
        );
    }
}

#[test]
fn check_reads_what_export_writes_for_each_shell() {
    let user = User::new();
    let amd = "--compiler llvm-22 --gpu gfx90a:xnack+ amdgpu-early-ifcvt ffast-math unroll-count=4";
    let intel = "--compiler igc-2.40 --gpu bmg-g21 cl-mad-enable nocompaction ForceOCLSIMDWidth=16";
    let starts = [
        (amd, "hip"),
        (amd, "env"),
        (intel, "ocloc"),
        (intel, "sycl"),
        (intel, "sycl-fallback"),
    ];
    for (start, format) in starts {
        let read = |syntax, name| {
            let export = user.run(&format!(
                "export {start} --format {format} --syntax {syntax}"
            ));
            summary(&checked(name, export.ok()))
        };
        let expected = read("sh", "a.sh");
        assert!(expected.split(' ').count() > 3, "{expected}");
        for (syntax, name) in [
            ("cmd", "a.bat"),
            ("powershell", "a.ps1"),
            ("cmd", "pasted"),
            ("powershell", "pasted"),
        ] {
            assert_eq!(
                read(syntax, name),
                expected,
                "{format} as {syntax}, in {name}"
            );
        }
    }
}

#[test]
fn what_a_shell_cannot_carry_is_refused() {
    let export = |syntax: &str, value: &str| {
        let start = "export --compiler llvm-22 --gpu gfx1100";
        User::new().run(&format!(
            "{start} --syntax {syntax} 'filter-print-funcs={value}'"
        ))
    };
    export("cmd", "%PATH%").refused(&["cmd cannot pass on"]);
    export("cmd", &"a".repeat(8200)).refused(&["8191"]);
    export("powershell", r#"a"b c""#).refused(&["PowerShell"]);
}

#[test]
fn a_line_is_for_the_shell_of_the_platform() {
    let (user, start) = (
        User::new(),
        "export --compiler igc-2.40 --gpu pvc --format sycl-fallback",
    );
    let mut command = user.command(binary());
    let usual = finish(command.env_remove("MSYSTEM").args(start.split(' ')), b"");
    let is_for = |syntax| user.run(&format!("{start} --syntax {syntax}")).ok() == usual.ok();
    assert_eq!(
        [is_for("sh"), is_for("powershell")],
        [cfg!(unix), cfg!(windows)]
    );
}

#[cfg(windows)]
mod on_windows {
    use super::*;

    #[test]
    fn the_hip_sdk_and_oneapi_are_found_where_they_install() {
        let user = User::new();
        let programs = [
            r"sdk\bin\hipcc.exe",
            r"64\AMD\ROCm\7.1\bin\clang.exe",
            r"64\AMD\ROCm\6.4\bin\clang.exe",
            r"32\Intel\oneAPI\ocloc\latest\bin\ocloc.exe",
            r"32\Intel\oneAPI\compiler\latest\bin\icpx.exe",
        ]
        .map(|name| user.write(name, "").display().to_string());
        let mut command = user.command(binary());
        let places = [
            ("HIP_PATH", "sdk"),
            ("ProgramFiles", "64"),
            ("ProgramFiles(x86)", "32"),
        ];
        command.envs(places.map(|(name, folder)| (name, user.home().join(folder))));
        let listed = finish(command.args(["compilers", "--json"]), b"").json();
        assert_eq!(column(&listed, "name")[..programs.len()], programs);
    }

    #[test]
    fn a_copy_outlives_the_program() {
        let export = User::new().run("export --compiler llvm-22 --gpu gfx1100 --copy");
        export.says(&["copied to the clipboard"]);
        assert_eq!(
            arboard::Clipboard::new().unwrap().get_text().unwrap(),
            export.ok()
        );
    }

    #[test]
    fn a_benchmark_runs_in_cmd_with_the_flags() {
        let run = r#"echo %GPUFLAGS% >> seen.txt & echo time: 1"#;
        let user = User::new();
        let start = "tune --compiler llvm-22 --gpu gfx90a --only amdgpu-early-ifcvt --budget 8";
        user.run(&format!("{start} --metric 'time: (1)' --run '{run}'"))
            .ok();
        assert!(
            user.read("seen.txt")
                .contains("--offload-arch=gfx90a -mllvm -amdgpu-early-ifcvt")
        );
    }
}
