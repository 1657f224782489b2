//! Any value that `export` accepts reaches the compiler unchanged.

use support::{User, awkward_value};

const AMD: &str = "--gpu gfx942 --compiler llvm-22";
const INTEL: &str = "--compiler igc-2.40 --gpu pvc";

/// The line is run with programs that print their arguments and environment, and those must be what `--json` says.
#[test]
fn any_value_survives_a_real_shell_or_is_refused() {
    let user = User::new();
    for program in ["llc", "clang", "hipcc", "rustc", "ocloc", "icpx", "build"] {
        user.install(program, r#"printf '%s\0' "$@"; env -0"#);
    }
    let amd = ["llc", "clang", "hip", "openmp", "rustc", "env"]
        .map(|format| (AMD, format, "filter-print-funcs"));
    let intel = ["ocloc", "sycl", "env"].map(|format| {
        ["igc-api/D", "PrintAfter", "stopafter"].map(|option| (INTEL, format, option))
    });
    let mut random = fastrand::Rng::with_seed(5);
    for (start, format, option) in amd.into_iter().chain(intel.concat()) {
        let mut survivors = 0;
        for _ in 0..20 {
            let value = awkward_value(&mut random);
            let setting = shlex::try_quote(&format!("{option}={value}"))
                .unwrap()
                .into_owned();
            let export = user.run(&format!(
                "export {start} --json --format {format} {setting}"
            ));
            if export.code != Some(0) {
                export.refused(&[option.rsplit('/').next().unwrap()]);
                continue;
            }
            let export = export.json();
            let run = user.shell(&format!("{} build", export["command"].as_str().unwrap()));
            let received: Vec<&str> = run.ok().split('\0').collect();
            let arguments = export["arguments"]
                .as_array()
                .unwrap()
                .iter()
                .map(|word| word.as_str().unwrap().to_owned());
            let environment = export["environment"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, text)| format!("{name}={}", text.as_str().unwrap()));
            let expected: Vec<String> = arguments.chain(environment).collect();
            assert!(
                expected
                    .iter()
                    .all(|word| received.contains(&word.as_str())),
                "{expected:?} became {received:?}"
            );
            // hipcc and icpx split their one string once more.
            let split_again = expected
                .iter()
                .filter_map(|word| shlex::split(word))
                .flatten();
            assert!(
                expected
                    .iter()
                    .cloned()
                    .chain(split_again)
                    .any(|word| word.contains(&value)),
                "{value:?} is not in {expected:?}"
            );
            survivors += 1;
        }
        assert!(
            survivors >= 5,
            "{format} refused nearly every value of {option}"
        );
    }
}
