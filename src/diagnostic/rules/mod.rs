//! Every rule, in one file for each subject.

mod cautions;
mod commands;
mod exports;
mod fit;
mod inputs;
mod kernels;
mod messages;
mod options;
mod routes;
mod running;
mod targets;
mod values;

mod releases;
mod terms;

pub use {cautions::*, commands::*, exports::*, fit::*, inputs::*, kernels::*};
pub use {messages::*, options::*, routes::*, running::*, targets::*, terms::*, values::*};

use super::rule::Rule;

/// Those of one subject are together.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    let subjects = [
        options::RULES,
        values::RULES,
        cautions::RULES,
        fit::RULES,
        targets::RULES,
        running::RULES,
        commands::RULES,
        routes::RULES,
        inputs::RULES,
        messages::RULES,
        exports::RULES,
        kernels::RULES,
    ];
    subjects.into_iter().flatten().copied()
}

pub fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::catalog::catalog;

    #[test]
    fn each_name_is_plain_and_means_one_thing() {
        assert!(all().map(|rule| rule.name).all_unique());
        let is_plain =
            |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase());
        for Rule { name, .. } in all() {
            assert!(name.split('-').all(is_plain), "{name}");
            assert!(catalog().problem(name).is_none(), "{name}");
        }
    }

    #[test]
    fn the_docs_list_every_rule() {
        let row = |rule: &Rule| {
            format!(
                "| `{}` | {} | {} |",
                rule.name,
                rule.severity,
                rule.summary()
            )
        };
        let table = all().map(row).join("\n");
        let page = format!(
            "# Rules\n\n\
             Every finding ends with the name of its rule. `gpuflags show RULE` explains one with an example, and\n\
             [`check` can ignore it](../guide/check.md#in-ci). The severity is the usual one, and some cases have another.\n\n\
             | Rule | Severity | Means |\n|---|---|---|\n{table}\n"
        );
        support::assert_generated("docs/reference/rules.md", &page);
    }
}
