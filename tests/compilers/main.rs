//! Tests against real compilers: `cargo test --test compilers`.
//!
//! A test whose programs are not on `PATH` is reported as ignored. With `GPUFLAGS_REQUIRE` set to a
//! list of programs, as in CI, the run fails if one of those is missing.

mod amd_build;
mod attributes;
mod binaries;
mod check;
mod cover;
mod descriptors;
mod desktop;
mod every_option;
mod explorer;
mod files;
mod flag_order;
mod goals;
mod hardware;
mod host;
mod lines;
mod links;
mod manual;
mod messages;
mod occupancy;
mod options;
mod other_back_ends;
mod real_builds;
mod rocm;
mod routes_amd;
mod routes_front_ends;
mod routes_hip;
mod routes_icpx;
mod routes_intel;
mod routes_offload;
mod routes_triton;
mod samples;
mod sanitizers;
mod target_features;
mod three_answers;
mod trial;
mod tuning;
mod windows;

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
            let programs = helpers.iter().copied().chain([compiler]);
            self.add(format!("{name}::{compiler}"), programs, move || {
                test(compiler)
            });
        }
    }

    /// Runs `test` if all of `programs` are installed.
    pub fn add<'a>(
        &mut self,
        name: String,
        mut programs: impl Iterator<Item = &'a str>,
        test: impl FnOnce() + Send + 'static,
    ) {
        let is_missing = programs.any(|program| which::which(program).is_err());
        let trial = Trial::test(name, move || {
            test();
            Ok(())
        });
        self.0.push(trial.with_ignored_flag(is_missing));
    }

    /// Adds a test for each of these programs, which fails if it is not installed.
    fn require(&mut self, programs: &str) {
        for program in programs.split_whitespace() {
            let found = which::which(program).map(drop);
            let trial = Trial::test(format!("installed::{program}"), move || Ok(found?));
            self.0.push(trial);
        }
    }
}

fn main() {
    let mut suite = Suite::default();
    suite.require(&std::env::var("GPUFLAGS_REQUIRE").unwrap_or_default());
    attributes::register(&mut suite);
    messages::register(&mut suite);
    hardware::register(&mut suite);
    cover::register(&mut suite);
    other_back_ends::register(&mut suite);
    desktop::register(&mut suite);
    explorer::register(&mut suite);
    goals::register(&mut suite);
    check::register(&mut suite);
    trial::register(&mut suite);
    lines::register(&mut suite);
    real_builds::register(&mut suite);
    tuning::register(&mut suite);
    three_answers::register(&mut suite);
    links::register(&mut suite);
    binaries::register(&mut suite);
    descriptors::register(&mut suite);
    occupancy::register(&mut suite);
    options::register(&mut suite);
    rocm::register(&mut suite);
    target_features::register(&mut suite);
    routes_amd::register(&mut suite);
    routes_offload::register(&mut suite);
    routes_hip::register(&mut suite);
    routes_front_ends::register(&mut suite);
    routes_triton::register(&mut suite);
    routes_intel::register(&mut suite);
    routes_icpx::register(&mut suite);
    host::register(&mut suite);
    files::register(&mut suite);
    flag_order::register(&mut suite);
    sanitizers::register(&mut suite);
    manual::register(&mut suite);
    windows::register(&mut suite);
    every_option::register(&mut suite);
    libtest_mimic::run(&Arguments::from_args(), suite.0).exit();
}
