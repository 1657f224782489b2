use std::collections::BTreeMap;

use super::*;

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
    let cases: BTreeMap<String, Vec<String>> =
        toml::from_str(include_str!("../../tests/cases/queries.toml")).unwrap();
    let missed = cases.iter().filter_map(|(query, right)| {
        let first = names(query).into_iter().take(5).collect_vec();
        (!right.iter().any(|name| first.contains(&name.as_str())))
            .then(|| format!("{query}: {first:?}"))
    });
    assert_eq!(missed.format("\n").to_string(), "");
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

#[test]
fn nonsense_finds_nothing() {
    for query in ["qqqzzz", "spill qqqzzz", "日本語"] {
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
