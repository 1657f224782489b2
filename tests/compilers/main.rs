//! Tests against real compilers: `cargo test --test compilers`.
//!
//! A test whose programs are not on `PATH` is reported as ignored.

mod amd_build;
mod capabilities_amd;
mod capabilities_intel;
mod check;
mod desktop;
mod every_option;
mod explorer;
mod options;
mod routes_amd;
mod routes_intel;
mod routes_offload;
mod samples;
#[path = "../support/mod.rs"]
mod support;
mod trial;

use std::path::Path;

use libtest_mimic::{Arguments, Trial};

const CLANGS: [&str; 10] = [
    "clang-14", "clang-15", "clang-16", "clang-17", "clang-18", "clang-19", "clang-20", "clang-21",
    "clang-22", "clang-23",
];
const OCLOCS: [&str; 2] = ["ocloc", "ocloc-current"];

#[derive(Default)]
pub struct Suite(Vec<Trial>);

impl Suite {
    /// Runs `test` once with each of `compilers`, where that and every one of `helpers` is installed.
    pub fn each(
        &mut self,
        name: &str,
        compilers: &[&'static str],
        helpers: &[&str],
        test: fn(&'static str),
    ) {
        for &compiler in compilers {
            let is_missing = helpers
                .iter()
                .chain([&compiler])
                .any(|program| which::which(program).is_err());
            let trial = Trial::test(format!("{name}::{compiler}"), move || {
                test(compiler);
                Ok(())
            });
            self.0.push(trial.with_ignored_flag(is_missing));
        }
    }
}

fn main() {
    if std::env::args().any(|argument| argument == "--regenerate-capabilities") {
        let find = |program| {
            which::which(program).unwrap_or_else(|_| panic!("{program} is not installed"))
        };
        capabilities_amd::regenerate(&["clang-23", "clang-20"].map(find));
        return capabilities_intel::regenerate(&["ocloc-current", "ocloc"].map(find));
    }
    let mut suite = Suite::default();
    suite.each("capabilities", &["clang-22", "clang-23"], &[], |clang| {
        capabilities_amd::table_agrees_with(Path::new(clang))
    });
    suite.each("capabilities", &OCLOCS, &[], |ocloc| {
        capabilities_intel::table_agrees_with(Path::new(ocloc))
    });
    desktop::register(&mut suite);
    explorer::register(&mut suite);
    check::register(&mut suite);
    trial::register(&mut suite);
    options::register(&mut suite);
    routes_amd::register(&mut suite);
    routes_offload::register(&mut suite);
    routes_intel::register(&mut suite);
    every_option::register(&mut suite);
    libtest_mimic::run(&Arguments::from_args(), suite.0).exit();
}
