use std::collections::BTreeMap;

use itertools::Itertools;

use super::*;
use crate::catalog::{Form, Opt, Set, Vendor, catalog};

fn names(query: &str) -> Vec<&'static str> {
    static INDEX: std::sync::LazyLock<Index> = std::sync::LazyLock::new(|| Index::new(&[]));
    INDEX
        .search(&Query::new(query), |_| true)
        .into_iter()
        .map(Item::name)
        .collect()
}

#[test]
fn what_people_type_finds_what_they_mean() {
    let cases: BTreeMap<String, BTreeMap<String, Vec<String>>> =
        toml::from_str(include_str!("../../tests/cases/queries.toml")).unwrap();
    let (index, mut missed) = (Index::new(&[]), Vec::new());
    for (chosen, searches) in &cases {
        let gpu = catalog().gpu(chosen);
        assert!(gpu.is_some() || chosen == "none", "{chosen}");
        let setup = Setup {
            gpu,
            compilers: &[],
        };
        let among = |item: Item| gpu.is_none_or(|gpu| gpu.vendor() == item.vendor());
        for (query, right) in searches {
            let hits = index.search_for(setup, &Query::new(query), among);
            let first = hits.into_iter().take(5).map(Item::name).collect_vec();
            if !right.iter().any(|name| first.contains(&name.as_str())) {
                missed.push(format!("{query}: {first:?}"));
            }
        }
    }
    assert_eq!(missed.join("\n"), "");
}

#[test]
fn an_exact_name_comes_first_and_its_case_breaks_a_tie() {
    for option in catalog().options.iter().step_by(37) {
        assert_eq!(names(option.name())[0], option.name());
    }
    assert_eq!(
        [names("abortonspill")[0], names("abortOnSpill")[0]],
        ["abortonspill", "abortOnSpill"]
    );
}

#[test]
fn an_empty_query_starts_with_the_commonly_tuned_options() {
    let common = catalog()
        .options
        .iter()
        .filter(|option| option.is_common())
        .map(Opt::name)
        .collect_vec();
    assert!(common.len() > 20 && names("").starts_with(&common));
}

fn names_for(gpu: &str, release: &str, query: &str) -> Vec<&'static str> {
    let setup = Setup {
        gpu: catalog().gpu(gpu),
        compilers: &[catalog().release(release).unwrap()],
    };
    let vendor = setup.compilers[0].vendor();
    let hits =
        Index::new(&[]).search_for(setup, &Query::new(query), |item| item.vendor() == vendor);
    hits.into_iter().map(Item::name).collect()
}

#[test]
fn a_goal_leads_with_what_to_try_on_this_gpu() {
    for query in [
        "spill",
        "Register spills",
        "how do I reduce spilling in my kernel?",
    ] {
        let first = |gpu, release| names_for(gpu, release, query)[0];
        assert_eq!(first("acm-g10", "igc-2.40"), "256-GRF-per-thread");
        assert_eq!(first("bmg-g21", "igc-1.0.17537"), "256-GRF-per-thread");
        assert_eq!(first("tgllp", "igc-2.40"), "no-spill");
        assert_eq!(first("gfx942", "rocm-6.4"), "gpu-max-threads-per-block");
    }
}

#[test]
fn a_goal_is_found_by_its_title_and_not_by_a_narrower_question() {
    for goal in &catalog().goals {
        assert_eq!(Query::new(&goal.title).goal, Some(goal), "{}", goal.title);
    }
    for query in [
        "spill cost",
        "inline",
        "unroll threshold",
        "fewer",
        "code object",
    ] {
        assert_eq!(Query::new(query).goal, None, "{query}");
    }
}

#[test]
fn what_the_compiler_lacks_comes_last_unless_it_is_named() {
    let compiler = catalog().release("llvm-14").unwrap();
    let is_lacking = |name: &&str| {
        let option = catalog().options.iter().find(|o| o.name() == *name);
        option.is_some_and(|o| o.vendor() == Vendor::Amd && compiler.facts(o).is_none())
    };
    let hits = names_for("gfx90a", "llvm-14", "scheduler");
    assert!(
        !hits[..8].iter().any(is_lacking) && hits.iter().any(is_lacking),
        "{hits:?}"
    );
    assert!(
        !names_for("gfx90a", "llvm-14", "")[..50]
            .iter()
            .any(is_lacking)
    );
    for query in ["amdgpu-sched-strategy", "sched strategy"] {
        assert_eq!(
            names_for("gfx90a", "llvm-14", query)[0],
            "amdgpu-sched-strategy"
        );
    }
}

#[test]
fn an_option_brings_the_one_to_prefer() {
    assert_eq!(
        names("reqd-eu-thread-count")[..2],
        ["reqd-eu-thread-count", "exp-register-file-size"]
    );
}

#[test]
fn nonsense_finds_nothing() {
    for query in [
        "qqqzzz",
        "spill qqqzzz",
        "日本語",
        "H100",
        "RTX 4090",
        "--",
        "?!",
        "= =",
    ] {
        assert_eq!(names(query), [""; 0], "{query}");
    }
}

#[test]
fn highlights_cross_separators() {
    assert_eq!(
        highlights(&Query::new("tolds"), "alloca-to-lds"),
        [7, 8, 10, 11, 12]
    );
}

#[test]
fn operations_lead_only_when_the_words_are_no_ordinary_ones() {
    let first = |query| names(query)[0];
    assert_eq!(first("32x32x8"), "32x32x8");
    assert_eq!(first("s_waitcnt"), "s_waitcnt");
    assert_eq!(first("ds_bpermute"), "__builtin_amdgcn_ds_bpermute");
    assert!(first("wmma 16x16x16 iu4").contains("wmma_i32_16x16x16_iu4"));
    assert_eq!(
        first("error: '__builtin_amdgcn_sdot4' needs target feature"),
        "__builtin_amdgcn_sdot4"
    );
    for ordinary in ["fence", "sqrt", "barrier", "mfma", "atomic add", "prefetch"] {
        let is_operation = |name: &&str| catalog().operation(name).is_some();
        let hits = names(ordinary);
        let first_operation = hits.iter().position(is_operation).unwrap();
        assert!(
            first_operation > 0 && hits[first_operation..].iter().all(is_operation),
            "{ordinary}"
        );
    }
}

#[test]
fn an_attribute_brings_its_options() {
    assert_eq!(
        names("__launch_bounds__")[..2],
        ["__launch_bounds__", "gpu-max-threads-per-block"]
    );
}

#[test]
fn a_problem_leads_for_its_message_or_symptom_and_not_for_ordinary_words() {
    for (query, problem) in [
        (
            "error: local memory (70000) exceeds limit (65536) in 'k'",
            "lds-over-limit",
        ),
        (
            "hipcc uses too much memory while compiling",
            "compiler-out-of-memory",
        ),
        ("slower after upgrading ROCm", "slower-after-upgrade"),
        ("Cannot select", "cannot-select"),
    ] {
        assert_eq!(names(query)[0], problem);
    }
    assert_eq!(
        names("slower after upgrading ROCm")[1],
        "amdgpu-unroll-threshold-local"
    );
    for ordinary in [
        "shared memory",
        "register spills",
        "occupancy",
        "launch bounds",
    ] {
        assert!(
            catalog().problem(names(ordinary)[0]).is_none(),
            "{ordinary}"
        );
    }
}

#[test]
fn a_flag_in_any_spelling_and_with_its_value_comes_first() {
    let index = Index::new(&[]);
    let mut missed = Vec::new();
    // The other sets have many options, all spelled in one way.
    let is_sampled = |(number, option): &(usize, &Opt)| {
        number % 11 == 0 || matches!(option.id().set, Set::Clang | Set::Icpx | Set::IgcApi)
    };
    for (_, option) in catalog().options.iter().enumerate().filter(is_sampled) {
        let value = option
            .choices(&option.facts.kind)
            .last()
            .map_or("300", |value| value);
        for spelling in &option.facts.spellings {
            let typed = match spelling.form {
                Form::Flag => spelling.text.clone(),
                Form::Equals => format!("{}={value}", spelling.text.trim_end_matches('=')),
                Form::Joined => format!("{}{value}", spelling.text),
                Form::Separate | Form::JoinedOrSeparate => format!("{} {value}", spelling.text),
                Form::TargetFeature => continue,
            };
            let hits = index.search(&Query::new(&typed), |item| item.vendor() == option.vendor());
            let has_it = |first: &Opt| {
                first
                    .facts
                    .spellings
                    .iter()
                    .any(|own| own.name() == spelling.name())
            };
            if !matches!(hits.first(), Some(Item::Option(first)) if has_it(first)) {
                missed.push(format!("{typed}: {:?}", hits.first().map(|hit| hit.name())));
            }
        }
    }
    assert_eq!(missed.join("\n"), "");
    assert_eq!(
        names("-mllvm -amdgpu-early-ifcvt=false")[0],
        "amdgpu-early-ifcvt"
    );
    assert_eq!(names("unroll-threshold=300")[0], "unroll-threshold");
}

#[test]
fn a_model_number_finds_its_gpu_first() {
    for (query, gpu) in [
        ("MI300", "gfx942"),
        ("7900 xtx", "gfx1100"),
        ("7900xtx", "gfx1100"),
        ("b580", "bmg-g21"),
    ] {
        assert_eq!(names(query)[0], gpu);
    }
}

#[test]
fn the_forms_of_a_word_have_one_root() {
    for forms in [
        "spill spills spilling spilled",
        "unroll unrolling unrolled",
        "optimise optimize optimisation optimized",
        "vgpr vgprs",
        "inline inlining inlined",
    ] {
        assert!(forms.split(' ').map(word::root).all_equal(), "{forms}");
    }
    assert_ne!(word::root("vectorize"), word::root("vector"));
    assert!(names_for("gfx942", "llvm-22", "vectorised")[..5].contains(&"fslp-vectorize"));
}

#[test]
fn a_flag_of_nvcc_leads_in_any_spelling_and_brings_its_counterparts() {
    for flag in &catalog().nvcc_flags {
        for spelling in flag.spellings() {
            assert_eq!(names(spelling)[0], flag.name, "{spelling}");
        }
    }
    for (query, flag) in [
        ("-maxrregcount=64", "--maxrregcount"),
        ("maxrregcount", "--maxrregcount"),
        ("-Xptxas -maxrregcount=64", "--maxrregcount"),
        ("--ptxas-options=-v", "-Xptxas -v"),
        ("-Xptxas=-O3,-v", "-Xptxas -O"),
        ("-Xptxas -annotate", "-Xptxas"),
        ("-arch=sm_80", "--generate-code"),
        ("what is nvcc's keep here", "--keep"),
    ] {
        assert_eq!(names(query)[0], flag, "{query}");
    }
    assert_eq!(
        names_for("gfx942", "llvm-22", "-G")[..3],
        ["--device-debug", "g", "O"]
    );
    assert_eq!(
        names_for("pvc", "igc-2.40", "-ftz=true")[..2],
        ["--ftz", "cl-denorms-are-zero"]
    );
    for ordinary in ["-g", "-v", "-O3", "keep", "code size", "threads per eu"] {
        assert!(nvcc_flags_in(ordinary).is_empty(), "{ordinary}");
    }
}
