//! `kernels` on many files at once: folders, wheels, thin and kpack archives, and Triton's cache.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use support::binaries::*;
use support::{User, binary, column, native};

fn code(gpu: u32, name: &str, spills: u64) -> Vec<u8> {
    code_object(gpu, &[amd_kernel(name, 64, spills)])
}

fn library(gpus: &[u32], name: &str, spills: u64) -> Vec<u8> {
    let objects = Vec::from_iter(gpus.iter().map(|gpu| code(*gpu, name, spills)));
    host(
        ".hip_fatbin",
        &bundle(&Vec::from_iter(objects.iter().map(Vec::as_slice))),
    )
}

/// The name, target and file of each kernel, in order of those.
fn listed(user: &User, arguments: &str) -> Vec<String> {
    let found = user.run(&format!("kernels --json {arguments}")).json();
    let row = |one: &Value| {
        ["name", "target", "file"]
            .map(|field| one[field].as_str().unwrap())
            .join(" ")
            .replace('\\', "/")
    };
    let mut rows = Vec::from_iter(found["kernels"].as_array().unwrap().iter().map(row));
    rows.sort();
    rows
}

fn package() -> Vec<(&'static str, Vec<u8>)> {
    let pointer = kpack_reference("stage/lib/libpacked.so", "../.kpack/k_@GFXARCH@.kpack");
    let packed = |target, gpu, is_compressed| {
        let entries = [
            ("stage/lib/libpacked.so#0", &code(gpu, "packed", 0)[..]),
            ("stage/lib/libabsent.so#0", &code(gpu, "orphan", 0)),
        ];
        kpack(target, &entries, is_compressed)
    };
    vec![
        ("lib/libfat.so", library(&[GFX90A, GFX1100], "fat", 3)),
        ("lib/libpacked.so", host(".rocm_kpack_ref", &pointer)),
        (".kpack/k_gfx90a.kpack", packed("gfx90a", GFX90A, true)),
        (".kpack/k_gfx1100.kpack", packed("gfx1100", GFX1100, false)),
        ("gfx90a/k.co", code(GFX90A, "loose", 0)),
        ("gfx1100/k.co", code(GFX1100, "loose", 0)),
        ("lib/libhost.so", host(".text", b"code")),
        ("lib/libscript.so", b"INPUT(libfat.so)".to_vec()),
        ("README", b"MZ is how this text starts".to_vec()),
    ]
}

fn zipped(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    zip(&Vec::from_iter(
        files.iter().map(|(name, bytes)| (*name, &bytes[..])),
    ))
}

fn user_with_package() -> User {
    let user = User::new();
    for (name, bytes) in package() {
        user.write(&format!("p/{name}"), bytes);
    }
    user.write("p.whl", zipped(&package()));
    user
}

#[test]
fn a_wheel_gives_what_its_unpacked_folder_does() {
    let user = user_with_package();
    assert_eq!(
        listed(&user, "p --gpu gfx90a"),
        [
            "fat gfx90a p/lib/libfat.so",
            "loose gfx90a p/gfx90a/k.co",
            "orphan gfx90a p/.kpack/k_gfx90a.kpack",
            "packed gfx90a p/lib/libpacked.so",
        ]
    );
    for arguments in ["", "--json", "--gpu gfx1100", "--gpu gfx950"] {
        let [folder, wheel] =
            ["p", "p.whl"].map(|path| user.run(&format!("kernels {path} {arguments}")));
        let text = |run: &support::Output| {
            format!("{}{}", run.stdout, run.stderr).replace(&native("p.whl/"), &native("p/"))
        };
        assert_eq!((text(&wheel), wheel.code), (text(&folder), folder.code));
    }
    insta::assert_snapshot!(user.run("kernels p.whl").ok().replace(&native("/"), "/"));
}

#[cfg(unix)]
#[test]
fn a_file_counts_once_however_it_is_reached() {
    let user = User::new();
    let real = user.write("b/z/real.o", library(&[GFX90A], "k", 0));
    let at = |name: &str| user.home().join(name);
    std::fs::hard_link(&real, at("b/z/second.o")).unwrap();
    for (target, link) in [
        ("z/real.o", "b/a.so"),
        ("z", "b/folder"),
        ("..", "b/z/up"),
        ("gone", "b/gone.so"),
    ] {
        symlink(target, at(link)).unwrap();
    }
    user.write("b/thin.a", thin_archive(&["z/real.o", "thin.a"]));
    for paths in ["b", "b b/z", "b/a.so b/z/real.o", "b/thin.a"] {
        assert_eq!(listed(&user, paths), ["k gfx90a b/z/real.o"], "{paths}");
        user.run(&format!("kernels {paths}")).ok();
    }
    user.write("b/thin.a", thin_archive(&["z/real.o", "lost.o"]));
    assert_eq!(
        user.run("kernels b/thin.a")
            .says(&["cannot read b/lost.o"])
            .code,
        Some(1)
    );
}

#[test]
fn a_damaged_file_fails_the_command_and_the_rest_are_listed() {
    let good = code(GFX90A, "good", 0);
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";
    for (name, bytes, reason) in [
        ("cut.so", &library(&[GFX90A], "k", 0)[..300], "cut short"),
        ("lfs.co", pointer, "a Git LFS pointer; run `git lfs pull`"),
        ("lfs.so.1", pointer, "a Git LFS pointer"),
        ("new.o", b"", "an empty file"),
        ("zeros.hsaco", &[0; 600], "only zeros"),
        ("a\nb.kpack", b"KPAK\x02\0\0\0\0\0\0\0\0\0\0\0", "version 2"),
    ] {
        // Windows allows no line end in a name.
        let name = &name.replace('\n', if cfg!(windows) { "" } else { "\n" });
        let user = User::new();
        user.write("d/good.co", &good);
        user.write(&format!("d/{name}"), bytes);
        user.write("d.zip", zip(&[("good.co", &good), (name, bytes)]));
        for path in ["d", "d.zip"] {
            let run = user.run(&format!("kernels {path} --json"));
            assert_eq!(
                run.says(&[&name.escape_debug().to_string(), reason, "[unread-file]"])
                    .code,
                Some(1)
            );
            assert_eq!(column(&run.json()["kernels"], "name"), ["good"]);
        }
    }
}

#[test]
fn a_member_whose_bytes_have_changed_is_damaged() {
    let user = User::new();
    let mut wheel = zip(&[
        ("a.co", &code(GFX90A, "a", 0)),
        ("b.co", &code(GFX90A, "stored", 0)),
    ]);
    let name = memchr::memmem::rfind(&wheel, b"stored").unwrap();
    wheel[name] = b'S';
    user.write("p.whl", &wheel);
    assert_eq!(
        user.run("kernels p.whl")
            .says(&[&native("p.whl/b.co"), "checksum"])
            .code,
        Some(1)
    );
    user.write("cut.whl", &wheel[..name]);
    user.run("kernels cut.whl")
        .refused(&["cut.whl", "cut short"]);
}

#[test]
fn an_unknown_file_is_named_for_what_it_is() {
    let user = User::new();
    for (name, bytes, what) in [
        (
            "k.hip",
            &b"version https://git-lfs.github.com/spec/v1\n"[..],
            "a Git LFS pointer",
        ),
        ("p.tar.gz", b"\x1f\x8b\x08\0", "a gzip file; unpack it"),
        ("p.deb", b"!<arch>\ndebian-binary   ", "a Debian package"),
        ("p.whl", b"<!DOCTYPE html>", "a web page"),
        ("libk.so", b"\x7fELF\x01\x01\x01\0", "a 32-bit ELF file"),
        ("notes", b"words", "but text"),
        ("blob", b"\x01\x02ab", "starts with `\\x01\\x02ab`"),
    ] {
        user.write(name, bytes);
        user.run(&format!("kernels {name}")).refused(&[name, what]);
    }
}

#[test]
fn a_package_runs_if_it_has_code_and_names_the_files_that_have_none() {
    let user = user_with_package();
    assert_eq!(
        user.run("kernels p --gpu gfx1100 --json").json()["findings"],
        json!([])
    );
    user.write("p/lib/libold.so", library(&[GFX90A], "fat", 0));
    let partly = user.run("kernels p --gpu gfx1100");
    assert_eq!(
        partly
            .says(&[&native("gfx1100 can load in 1 file: p/lib/libold.so")])
            .code,
        Some(0)
    );
    user.run("kernels p/gfx90a p/gfx1100 --gpu gfx950")
        .refused(&["no code that gfx950 can load, only for gfx90a, gfx1100"]);
}

#[cfg(unix)]
#[test]
fn a_missing_kpack_archive_is_named() {
    let user = user_with_package();
    assert_eq!(listed(&user, "p/.kpack/k_gfx90a.kpack").len(), 2);
    symlink("p/lib/libpacked.so", user.home().join("link.so")).unwrap();
    assert_eq!(
        listed(&user, "link.so"),
        ["packed gfx1100 link.so", "packed gfx90a link.so"]
    );
    user.run("kernels p/lib/libpacked.so --gpu gfx950")
        .refused(&["k_gfx950.kpack", "device kernel image is invalid"]);

    // The runtime goes by an archive's name, unless a variable names it.
    let archive = |name: &str| user.home().join(format!("p/.kpack/k_{name}.kpack"));
    std::fs::rename(archive("gfx90a"), archive("gfx950")).unwrap();
    let command = "kernels p/lib/libpacked.so --gpu gfx90a";
    user.run(command).refused(&["k_gfx90a.kpack"]);
    user.shell(&format!(
        "ROCM_KPACK_PATH=p/.kpack/k_gfx950.kpack '{}' {command}",
        binary()
    ))
    .ok();

    let (archives, others): (Vec<_>, Vec<_>) = package()
        .into_iter()
        .partition(|(name, _)| name.ends_with("kpack"));
    user.write("host.whl", zipped(&others));
    user.write("device.whl", zipped(&archives));
    assert_eq!(
        user.run("kernels host.whl")
            .says(&["they are missing"])
            .code,
        Some(1)
    );
    user.run("kernels host.whl device.whl --gpu gfx90a").ok();
}

#[test]
fn a_baseline_pairs_files_though_their_folder_has_another_name() {
    let user = User::new();
    let build = |folder: &str, [one, other]: [(&[u32], u64); 2]| {
        user.write(&format!("{folder}/one/k.o"), library(one.0, "k", one.1));
        user.write(
            &format!("{folder}/other/k.o"),
            library(other.0, "k", other.1),
        );
        user.run(&format!("kernels {folder} --baseline old.json"))
    };
    let both = &[GFX90A, GFX1100][..];
    build("old", [(both, 0), (both, 9)]);
    user.write("old.json", user.run("kernels old --json").ok());
    assert!(
        build("same", [(both, 0), (both, 9)])
            .ok()
            .contains("4 kernels compared: 0 worse")
    );
    let swapped = build("deep/swapped", [(both, 9), (both, 0)]);
    assert!(
        swapped
            .says(&["2 kernels got worse"])
            .stdout
            .contains(&native("k (one/k.o) on gfx90a: VGPR spills 0 → 9"))
    );
    let lost = build("lost", [(both, 0), (&[GFX90A], 9)]);
    assert_eq!(
        lost.says(&[&native("lost/other/k.o now has no kernel for gfx1100")])
            .code,
        Some(1)
    );
}

fn add_variant(user: &User, folder: &str, spills: u64, shared: u64, options: Value) {
    user.write(
        &format!("{folder}/sharer.hsaco"),
        code(GFX90A, "sharer", spills),
    );
    user.write(
        &format!("{folder}/sharer.json"),
        triton_metadata("sharer", shared, options),
    );
    user.write(&format!("{folder}/__grp__sharer.json"), "{}");
}

#[cfg(unix)]
#[test]
fn tritons_variants_have_their_lds_and_what_tells_them_apart() {
    let user = User::new();
    add_variant(&user, "cache/A", 0, 49152, json!({}));
    add_variant(&user, "cache/B", 12, 1024, json!({"waves_per_eu": 4}));
    add_variant(&user, "cache/C", 0, 16384, json!({}));
    let kernels = &user.run("kernels cache --json").json()["kernels"];
    let row = |index: usize| {
        json!(["variant", "lds_bytes", "occupancy", "caveats"].map(|field| &kernels[index][field]))
    };
    assert_eq!(row(0), json!([{"waves_per_eu": 4}, 1024, 8, []]));
    assert_eq!(
        row(1),
        json!([{"waves_per_eu": 0, "hash": "0000c000"}, 49152, 1, []])
    );
    assert!(
        user.run("kernels cache")
            .ok()
            .contains("sharer (waves_per_eu=4)")
    );
    for name in ["waves_per_eu=4", "'sharer (waves_per_eu=4)'"] {
        let picked = user
            .run(&format!("kernels cache --json --name {name}"))
            .json();
        assert_eq!(column(&picked["kernels"], "file"), ["cache/B/sharer.hsaco"]);
    }
    let mut terminal = user.explore("--gpu gfx90a --compiler llvm-22 --kernel cache");
    terminal.see("sharer").press("\r").see("· triton ·");
    user.run("show num_warps --compiler triton-3.9")
        .prints(&["num_warps=VALUE"]);
    user.run("export --compiler triton-3.9 --gpu gfx942 waves_per_eu=9")
        .says(&["holds 8 waves"]);

    user.write("alone.hsaco", code(GFX90A, "sharer", 0));
    let alone = &user.run("kernels alone.hsaco --json").json()["kernels"][0];
    assert_eq!(alone["partial"], json!(["lds_bytes", "occupancy"]));
    user.write("cache/C/sharer.json", "{\"hash\"");
    assert_eq!(
        user.run("kernels cache")
            .says(&["cache/C/sharer.json"])
            .code,
        Some(1)
    );

    user.write("k.py", "import triton");
    for path in ["k.py", "cache", "cache/A", "cache/A/sharer.hsaco"] {
        user.run(&format!("try {path} --gpu gfx90a O=2"))
            .refused(&["does not run Triton or your Python"]);
    }
}

#[test]
fn what_was_not_read_is_not_said_to_lack_code() {
    let user = User::new();
    let whole = library(&[GFX90A], "k", 0);
    user.write("built/a.so", &whole);
    user.run("kernels built --gpu gfx1100")
        .says(&["build it for gfx1100"]);
    user.write("built/cut.so", &whole[..300]);
    let asked = user.run("kernels built --gpu gfx1100");
    assert!(
        !asked
            .says(&["the others may have some"])
            .stderr
            .contains("build it for")
    );
}

#[cfg(unix)]
#[test]
fn the_explorer_lists_a_tree_and_what_it_could_not_read() {
    let user = user_with_package();
    user.write("cut.so", &library(&[GFX90A], "k", 0)[..300]);
    let mut terminal = user.explore("--gpu gfx90a --kernel p.whl cut.so");
    terminal
        .see("fat (libfat.so)")
        .see("cannot read cut.so")
        .see("4/4");
    terminal.press("libpacked").see("1/4");
}

#[test]
fn damaged_wheels_and_archives_never_give_a_panic() {
    let (user, mut random) = (User::new(), fastrand::Rng::with_seed(1));
    let wheel = zip(&[
        ("a.co", &code(GFX90A, "a", 0)),
        ("b/thin.a", &thin_archive(&["../a.co"])),
    ]);
    let samples = [
        ("whl", wheel),
        ("a", thin_archive(&["0.kpack", "../d/1.a"])),
        ("kpack", package().swap_remove(2).1),
        ("so", package().swap_remove(1).1),
    ];
    user.write(".kpack/k_gfx90a.kpack", &samples[2].1);
    for round in 0..400 {
        for (extension, sample) in &samples {
            user.write(
                &format!("d/{round}.{extension}"),
                damaged(sample, &mut random),
            );
        }
    }
    let run = user.run("kernels d --json");
    let count = |field: &str| run.json()[field].as_array().unwrap().len();
    assert_eq!(run.code, Some(1), "{}", run.stderr);
    assert!(
        count("kernels") > 100 && count("findings") > 400,
        "{} {}",
        count("kernels"),
        count("findings")
    );
}
