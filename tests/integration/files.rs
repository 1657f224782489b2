//! Values that are saved for one source file.

use serde_json::json;
use support::{User, binary};

const ON: &str = "--profile p/gpuflags.toml --compiler llvm-22 --gpu gfx90a";

fn user() -> User {
    let user = User::new();
    for name in ["p/src/k.hip", "p/k.hip", "outside.hip"] {
        user.write(name, "");
    }
    user
}

#[cfg(unix)]
#[test]
fn a_files_values_go_on_top_in_any_checkout_and_from_any_folder() {
    let user = user();
    user.run(&format!("set {ON} unroll-count=2 amdgpu-early-ifcvt"))
        .ok();
    let before = user.read("p/gpuflags.toml");
    user.run(&format!(
        "set {ON} --file p/src/../src/k.hip unroll-count=4"
    ))
    .ok();
    let table = "\n[files.\"src/k.hip\".gfx90a]\n\"llvm/unroll-count\" = 4\n";
    assert_eq!(user.read("p/gpuflags.toml"), before + table);

    let export = |file: &str| {
        let export = "export --profile ../gpuflags.toml --compiler llvm-22";
        user.shell(&format!("cd other/src && {} {export} {file}", binary()))
    };
    std::fs::rename(user.home().join("p"), user.home().join("other")).unwrap();
    let line = "hipcc --offload-arch=gfx90a -mllvm -amdgpu-early-ifcvt -Xarch_device -mllvm=-unroll-count=";
    assert_eq!(export("--file k.hip").ok(), format!("{line}4"));
    assert_eq!(export("--file ../k.hip").ok(), format!("{line}2"));
    assert_eq!(
        export("").says(&["leaves out", "src/k.hip"]).ok(),
        format!("{line}2")
    );
    export("--file nope.hip").refused(&["nope.hip is no file"]);
    let arguments = ["-Xarch_gfx90a", "-mllvm=-unroll-count=4"];
    assert_eq!(
        export("--format cmake --json").json()["files"],
        json!([{"file": "src/k.hip", "arguments": arguments}])
    );
}

#[test]
fn your_own_profile_names_a_file_in_full_and_a_projects_never_does() {
    let user = user();
    user.run("set --gpu gfx90a --file outside.hip O=1").ok();
    let path = dunce::canonicalize(user.home().join("outside.hip")).unwrap();
    assert!(
        user.read(".config/gpuflags/profile.toml")
            .replace(r"\\", r"\")
            .contains(path.to_str().unwrap())
    );
    user.run(&format!("set {ON} --file '{}' O=1", path.display()))
        .ok();
    assert!(user.read("p/gpuflags.toml").contains("\"../outside.hip\""));
}

#[test]
fn a_file_is_edited_however_it_was_written_and_even_when_it_is_gone() {
    let user = user();
    for written in [
        "[files.\"./gone.hip\".MI210] # why\nO = 1\n",
        "files = { \"gone.hip\" = { gfx90a = { O = 1 } } } # why\n",
        "[files]\n\"x/../gone.hip\".gfx90a.O = 1 # why\n",
    ] {
        user.write("p/gpuflags.toml", written);
        let run = |change: &str| user.run(&format!("{change} {ON} --json")).json()["gpus"].clone();
        let both = json!({"gfx90a": {"clang/O": "1", "clang/ffast-math": true}});
        assert_eq!(run("set --file p/gone.hip ffast-math"), both, "{written}");
        assert_eq!(
            run("set --file p/k.hip O=2"),
            json!({"gfx90a": {"clang/O": "2"}})
        );
        assert_eq!(run("unset O"), json!({"gfx90a": {}}));
        assert_eq!(
            run("unset --file p/gone.hip O"),
            json!({"gfx90a": {"clang/ffast-math": true}})
        );
        assert!(user.read("p/gpuflags.toml").contains("# why"));
    }
}

#[test]
fn another_use_of_the_key_is_reported_and_kept() {
    let user = user();
    for written in ["files = 3\n", "[files]\n\"k.hip\" = 1\n"] {
        let written = format!("format = 1\n{written}");
        user.write("p/gpuflags.toml", &written);
        user.run(&format!("export {ON}")).says(&["is ignored"]).ok();
        user.run(&format!("set {ON} --file p/k.hip O=1"))
            .refused(&["is no table"]);
        assert_eq!(user.read("p/gpuflags.toml"), written);
    }
}

#[test]
fn what_one_file_cannot_have_is_refused() {
    let user = user();
    for setting in ["xnack", "fgpu-rdc"] {
        user.run(&format!("set {ON} --file p/k.hip {setting}"))
            .refused(&["not-per-file"]);
    }
    user.write("a;b.hip", "");
    user.run(&format!("export {ON} --format cmake --file 'a;b.hip' O=1"))
        .refused(&["';'"]);
    user.run(&format!("set {ON} --file p/k.hip amdgpu-early-ifcvt"))
        .ok();
    user.run(&format!("set {ON} fgpu-rdc")).ok();
    user.run(&format!("export {ON} --format cmake"))
        .refused(&["k.hip", "one set of options"]);
}
