//! What CMake does to a flag and its value on their way to the compiler. It drops an option that a
//! target has already, keeps a quoted one whole, and knows `SHELL:` in only some places.

use std::collections::HashMap;

use itertools::Itertools;

use super::lexer::{Call, Item};
use crate::check::input::build_files::mentions_flags;
use crate::diagnostic::rules::CmakeOptionPair;
use crate::invocation::targets::{CMAKE_LIST, spaces_in_cmake_list};
use crate::invocation::{Invocation, Word};

/// A variable with more options than this is no list of flags, and is not followed.
const LONGEST_LIST: usize = 1000;

/// The blocks around a call, outermost first, each as the offset of the call that opened it.
type Blocks = Vec<usize>;

/// One option as CMake evaluates it.
#[derive(Clone)]
struct Entry<'a> {
    text: &'a str,
    /// The generator expression that it stands in, if any.
    condition: &'a str,
    item: &'a Item<'a>,
    blocks: Blocks,
}

#[derive(Default)]
struct Reader<'a> {
    blocks: Blocks,
    variables: HashMap<&'a str, Vec<Entry<'a>>>,
    /// For each list of options, each flag that takes a value, where it first came, and that value.
    firsts: HashMap<(OptionList<'a>, &'a str), (Entry<'a>, &'a str)>,
    mistakes: Invocation,
}

/// A list in which CMake keeps each option once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct OptionList<'a> {
    /// `None` for every target of the folder.
    target: Option<&'a str>,
    is_for_link: bool,
}

/// An invocation that holds only the mistakes.
pub fn mistakes(calls: &[Call]) -> Invocation {
    let mut reader = Reader::default();
    calls.iter().for_each(|call| reader.call(call));
    reader.mistakes
}

impl<'a> Reader<'a> {
    fn call(&mut self, call: &'a Call<'a>) {
        let (name, items) = (&*call.name, &call.arguments[..]);
        let is_for_link = name.ends_with("_link_options");
        let list = |target| OptionList {
            target,
            is_for_link,
        };
        match (name, items) {
            ("if" | "foreach" | "while" | "function" | "macro", _) => self.blocks.push(call.start),
            ("else" | "elseif", _) => {
                self.blocks.pop();
                self.blocks.push(call.start);
            }
            ("endif" | "endforeach" | "endwhile" | "endfunction" | "endmacro", _) => {
                self.blocks.pop();
            }
            ("set", [variable, values @ ..]) => self.assign(variable.text, Vec::new(), values),
            ("list", [operation, variable, values @ ..]) => {
                let old = self.variables.remove(variable.text).unwrap_or_default();
                if operation.text == "APPEND" {
                    self.assign(variable.text, old, values);
                }
            }
            ("string", _) => items
                .iter()
                .for_each(|item| _ = self.variables.remove(item.text)),
            ("add_compile_options" | "add_link_options", _) => self.add(list(None), items),
            ("target_compile_options" | "target_link_options", [target, rest @ ..]) => {
                // What follows INTERFACE is for other targets.
                let own = rest
                    .iter()
                    .take_while(|item| item.text != "INTERFACE")
                    .count();
                self.add(list(Some(target.text)), &rest[..own]);
                self.add_apart(&rest[own..]);
            }
            ("add_library" | "add_executable", [target, ..]) => self.inherit(target.text),
            ("set_target_properties", [target, rest @ ..]) => {
                let mut pairs = rest.iter().zip(rest.iter().skip(1));
                if let Some((_, value)) = pairs.find(|(name, _)| name.text == "COMPILE_OPTIONS") {
                    self.firsts
                        .retain(|(own, _), _| *own != list(Some(target.text)));
                    self.add(list(Some(target.text)), std::slice::from_ref(value));
                }
            }
            ("set_property", [scope, ..]) if scope.text == "TARGET" => {
                let name = items.iter().position(|item| item.text == "COMPILE_OPTIONS");
                self.add_apart(name.map_or(&[], |place| &items[place + 1..]));
            }
            ("set_source_files_properties", _) => self.source_properties(items),
            ("set_property", [scope, ..]) if scope.text == "SOURCE" => {
                self.source_properties(items)
            }
            _ if name.ends_with("_compile_options") || is_for_link => self.add_apart(items),
            _ => {}
        }
    }

    fn assign(&mut self, variable: &'a str, mut entries: Vec<Entry<'a>>, values: &'a [Item<'a>]) {
        let is_keyword = |item: &Item| ["CACHE", "PARENT_SCOPE"].contains(&item.text);
        let values = values.split(is_keyword).next().unwrap_or_default();
        let is_string = variable.starts_with("CMAKE_")
            && variable.contains("_FLAGS")
            && !variable.starts_with("CMAKE_REQUIRED_");
        if is_string && let Some(ours) = values.iter().find(|item| mentions_flags(item.text)) {
            if ours.text.contains("SHELL:") {
                self.report(ours, CmakeOptionPair::NoShell { place: variable });
            } else if values
                .iter()
                .filter(|item| !item.text.starts_with('$'))
                .count()
                > 1
            {
                self.report(ours, CmakeOptionPair::ListInString { variable });
            }
        }
        if variable == CMAKE_LIST {
            let mistakes = values
                .iter()
                .filter_map(|item| spaces_in_cmake_list(&word_of(item)));
            self.mistakes.syntax_errors.extend(mistakes);
        }
        entries.extend(self.entries(values));
        entries.truncate(LONGEST_LIST);
        self.variables.insert(variable, entries);
    }

    /// With the lists, the variables and the generator expressions in `items` taken apart.
    fn entries(&self, items: &'a [Item<'a>]) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        for item in items {
            let name = item
                .text
                .strip_prefix("${")
                .and_then(|rest| rest.strip_suffix('}'));
            if let Some(known) = name.and_then(|name| self.variables.get(name)) {
                if entries.len() < LONGEST_LIST {
                    entries.extend(known.iter().cloned());
                }
                continue;
            }
            let (condition, list) = match item.text.rsplit_once(">:") {
                Some((condition, rest)) if item.text.starts_with("$<") => {
                    (condition, rest.trim_end_matches('>'))
                }
                _ => ("", item.text),
            };
            entries.extend(list.split(';').map(|text| Entry {
                text,
                condition,
                item,
                blocks: self.blocks.clone(),
            }));
        }
        entries
    }

    /// A new target starts with the options of its folder.
    fn inherit(&mut self, target: &'a str) {
        for (is_for_link, flag) in
            [false, true]
                .into_iter()
                .cartesian_product(["-mllvm", "-Xclang", "-Xarch_device"])
        {
            let [of_folder, own] = [None, Some(target)].map(|target| {
                (
                    OptionList {
                        target,
                        is_for_link,
                    },
                    flag,
                )
            });
            if let Some(first) = self.firsts.get(&of_folder).cloned() {
                self.firsts.insert(own, first);
            }
        }
    }

    /// For options that join a list of which nothing else is known.
    fn add_apart(&mut self, items: &'a [Item<'a>]) {
        let others = std::mem::take(&mut self.firsts);
        let list = OptionList {
            target: None,
            is_for_link: false,
        };
        self.add(list, items);
        self.firsts = others;
    }

    fn add(&mut self, list: OptionList<'a>, items: &'a [Item<'a>]) {
        let mut entries = self.entries(items);
        for entry in &mut entries {
            if self.blocks.starts_with(&entry.blocks) {
                entry.blocks.clone_from(&self.blocks);
            }
        }
        let values = entries.iter().skip(1).map(|next| next.text).chain([""]);
        let mut is_value = false;
        for (entry, value) in entries.iter().zip(values) {
            let Entry { text, item, .. } = *entry;
            let is_own_argument = !std::mem::replace(&mut is_value, takes_value(text));
            if is_pair(text) || (is_own_argument && is_several_flags(text)) {
                self.report(item, CmakeOptionPair::Quoted { text });
            } else if takes_value(text) {
                let first = self.firsts.get(&(list, text));
                // If the whole pair is repeated, both its words are dropped.
                match first.filter(|(first, _)| first.is_used_with(entry)) {
                    Some((_, own)) if *own == value => {}
                    Some(_) => self.report(item, CmakeOptionPair::Repeated { flag: text }),
                    None => _ = self.firsts.insert((list, text), (entry.clone(), value)),
                }
            }
        }
    }

    fn source_properties(&mut self, items: &'a [Item<'a>]) {
        for (place, value) in items.iter().map(|item| item.text).zip(items.iter().skip(1)) {
            if !["COMPILE_OPTIONS", "COMPILE_FLAGS"].contains(&place) {
                continue;
            }
            for Entry { text, item, .. } in self.entries(std::slice::from_ref(value)) {
                if text.starts_with("SHELL:") {
                    let place = &format!("a source file's {place}");
                    self.report(item, CmakeOptionPair::NoShell { place });
                } else if place == "COMPILE_OPTIONS" && is_pair(text) {
                    let words = &text.split_whitespace().collect_vec();
                    self.report(item, CmakeOptionPair::QuotedForSource { text, words });
                }
            }
        }
    }

    fn report(&mut self, item: &Item, mistake: CmakeOptionPair) {
        self.mistakes.syntax_error(&word_of(item), mistake);
    }
}

fn word_of(item: &Item) -> Word {
    Word {
        text: item.text.to_owned(),
        span: item.span.clone(),
    }
}

impl Entry<'_> {
    /// Whether some configuration is certain to have both. Two branches may exclude each other.
    fn is_used_with(&self, other: &Self) -> bool {
        let conditions = [self.condition, other.condition];
        (self.blocks.starts_with(&other.blocks) || other.blocks.starts_with(&self.blocks))
            && (conditions.contains(&"") || conditions[0] == conditions[1])
    }
}

fn takes_value(flag: &str) -> bool {
    flag == "-mllvm" || (flag.starts_with("-X") && !flag.contains(' '))
}

fn is_pair(text: &str) -> bool {
    text.split_once(' ')
        .is_some_and(|(flag, _)| takes_value(flag))
}

fn is_several_flags(text: &str) -> bool {
    let is_flag = ["--", "-f", "-m", "-O"]
        .iter()
        .any(|start| text.starts_with(start));
    is_flag && text.contains(" -") && mentions_flags(text)
}
