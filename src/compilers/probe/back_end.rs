//! Asks LLVM's back end, through llc or clang, for its options and processors.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::help;
use crate::catalog::{
    Facts, Form, Initial, Kind, Meaning, Opt, Processor, Set, Spelling, Tool, catalog,
};
use crate::compilers::run::{Run, ask};
use crate::compilers::{known_spellings, llvm_option};

/// A value that no typed option takes, so that each one says what it wanted.
const NONSENSE: &str = "zz@";

pub struct BackEnd<'a> {
    pub program: &'a Path,
    pub tool: Tool,
}

impl BackEnd<'_> {
    /// Compiles nothing, with these back-end options.
    pub fn run(&self, options: &[impl AsRef<str>]) -> Result<Run> {
        let (start, carrier) = match self.tool {
            Tool::Llc => ("-mtriple=amdgcn-amd-amdhsa - -o -", None),
            _ => (
                "--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -x cl -S - -o -",
                Some("-mllvm"),
            ),
        };
        let carried = options
            .iter()
            .flat_map(|option| carrier.into_iter().chain([option.as_ref()]));
        ask(self.program, &start.split(' ').chain(carried).collect_vec())
    }

    pub fn processors(&self) -> Result<Vec<Processor>> {
        let mut names = Vec::new();
        for triple in ["r600", "amdgcn-amd-amdhsa"] {
            let arguments = match self.tool {
                Tool::Llc => format!("-mtriple={triple} -mcpu=help"),
                _ => format!("--target={triple} -nogpulib --print-supported-cpus"),
            };
            let listing = ask(self.program, &arguments.split(' ').collect_vec())?.both_streams();
            let lines = listing
                .lines()
                .skip_while(|line| !line.starts_with("Available CPUs"))
                .skip(2);
            names.extend(
                lines
                    .map_while(|line| line.split_whitespace().next())
                    .map(str::to_owned),
            );
        }
        ensure!(
            names.iter().any(|name| name.starts_with("gfx")),
            "it was built without the AMDGPU back end"
        );
        let is_alias = |name: &str| catalog().gpu(name).is_some_and(|gpu| gpu.name != name);
        names.retain(|name| !name.starts_with("generic") && !is_alias(name));
        Ok(names.into_iter().map(Processor::named).collect())
    }

    pub fn options(&self) -> Result<Vec<Facts>> {
        let help = self.run(&["--help-list-hidden"])?.stdout;
        let values = self.run(&["--print-all-options"])?.stdout;
        let (listed, printed) = (help::listed(&help), help::printed(&values));
        ensure!(!listed.is_empty(), "it lists no options");

        let known = known_spellings(Set::is_llvm_back_end);
        let mut kinds = self.accepted(known.keys())?;
        for entry in &listed {
            let kind = kinds.entry(entry.name).or_insert(None);
            kind.get_or_insert_with(|| entry.kind(printed.get(entry.name)));
        }
        let help_of: BTreeMap<&str, &str> = listed.iter().map(|e| (e.name, e.help)).collect();
        let facts = kinds.into_iter().map(|(name, kind)| {
            let (kind, help) = (kind.unwrap_or(Kind::Text), help_of.get(name));
            let default = match printed.get(name) {
                Some(printed) => printed.default(&kind),
                None if help.is_some() && !printed.is_empty() => Initial::Unset,
                None => Initial::Unknown,
            };
            let help = help
                .filter(|help| !help.is_empty())
                .map(|help| help.to_string());
            let facts = Facts {
                help,
                ..llvm_option(name, kind, default)
            };
            match known.get(name) {
                Some((option, meaning)) => under_catalog_name(facts, option, meaning),
                None => facts,
            }
        });
        Ok(facts
            .sorted_by_key(|facts| facts.spellings[0].name() != facts.id.name)
            .collect())
    }

    /// Those of `names` that it takes, listed or not, each with its kind if a wrong value shows it.
    fn accepted<'a>(
        &self,
        names: impl Iterator<Item = &'a &'static str>,
    ) -> Result<BTreeMap<&'static str, Option<Kind>>> {
        let mut kinds: BTreeMap<_, _> = names.map(|name| (*name, None)).collect();
        let options = kinds
            .keys()
            .map(|name| format!("-{name}={NONSENSE}"))
            .collect_vec();
        let between = |line: &'_ str, start: &str, end: &str| {
            Some(
                line.split_once(start)?
                    .1
                    .split_once(end)?
                    .0
                    .trim_start_matches('-')
                    .to_owned(),
            )
        };
        for line in self.run(&options)?.stderr.lines() {
            if let Some(unknown) = between(line, "Unknown command line argument '", "=") {
                kinds.remove(unknown.as_str());
            } else if let Some(name) = between(line, "for the -", " option:")
                && let Some(kind) = kinds.get_mut(name.as_str())
            {
                *kind = between(
                    line.rsplit(NONSENSE).next().unwrap_or(line),
                    " for ",
                    " argument",
                )
                .and_then(|wanted| help::kind_named(&wanted));
            }
        }
        Ok(kinds)
    }
}

fn under_catalog_name(facts: Facts, option: &Opt, meaning: &Meaning) -> Facts {
    let default = match (meaning, facts.default) {
        (Meaning::Inverted, Initial::Is(value)) => Initial::Is((value != "true").to_string()),
        (_, default) => default,
    };
    let respell = |spelling: Spelling| match spelling.form {
        Form::Flag => spelling,
        _ => Spelling {
            meaning: meaning.clone(),
            ..spelling
        },
    };
    let spellings = facts.spellings.into_iter().map(respell).collect();
    Facts {
        id: option.id().clone(),
        default,
        spellings,
        ..facts
    }
}
