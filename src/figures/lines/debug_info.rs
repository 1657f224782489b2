//! Reads the source files and the inlined calls from the DWARF in AMDGPU assembly.
//!
//! That is not yet bytes, which a DWARF library could read, but directives with labels. LLVM's
//! comment on each says what it is.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use crate::figures::code::Place;

#[derive(Default)]
pub struct DebugInfo<'a> {
    /// By the numbers that `.loc` uses.
    pub files: HashMap<usize, PathBuf>,
    /// By the label at which each starts.
    pub inlined: HashMap<&'a str, Vec<InlinedRange<'a>>>,
}

/// Some of the code of a call that was inlined.
pub struct InlinedRange<'a> {
    pub end: &'a str,
    pub call: Place,
    /// A call comes before those that were inlined into it.
    pub order: usize,
}

/// The labels at the start and the end of some code.
type Span<'a> = (&'a str, &'a str);

impl<'a> DebugInfo<'a> {
    pub fn read(assembly: &'a str) -> Self {
        let mut info = Self {
            files: files(assembly),
            ..Self::default()
        };
        let lists = RangeLists::read(assembly);
        let entries = assembly.split("; Abbrev [").skip(1);
        for (order, entry) in entries.enumerate() {
            let Some((call, spans)) = inlined_call(entry, &lists) else {
                continue;
            };
            for (start, end) in spans {
                let range = InlinedRange { end, call, order };
                info.inlined.entry(start).or_default().push(range);
            }
        }
        info
    }

    /// A remark names a file without its folder.
    pub fn path_of<'p>(&'p self, name: &'p Path) -> &'p Path {
        let end: PathBuf = name
            .components()
            .filter(|c| *c != Component::CurDir)
            .collect();
        let matching = self.files.iter().filter(|(_, path)| path.ends_with(&end));
        matching.min().map_or(name, |(_, path)| path)
    }
}

/// From `.file 1 "folder" "name" md5 0x…`. A folder may be relative to that of file 0.
fn files(assembly: &str) -> HashMap<usize, PathBuf> {
    let file = |directive: &str| {
        let (number, names) = directive.lines().next()?.split_once(' ')?;
        let names = strings(names).into_iter().take(2);
        let names = names.map(|name| String::from_utf8_lossy(&name).into_owned());
        let names = names.collect_vec();
        Some((
            number.parse().ok()?,
            names.iter().collect(),
            names.first()?.clone(),
        ))
    };
    let listed = assembly.split("\t.file\t").skip(1).filter_map(file);
    let listed: Vec<(usize, _, _)> = listed.collect();
    let first = listed.iter().find(|(number, ..)| *number == 0);
    let base = first.map_or(Path::new(""), |(.., folder)| Path::new(folder));
    let whole = |(number, path, _): &(usize, PathBuf, _)| match number {
        0 => (0, path.clone()),
        _ => (*number, base.join(path)),
    };
    listed.iter().map(whole).collect()
}

/// The quoted strings in `text`. The assembler writes each byte beyond ASCII in octal.
fn strings(text: &str) -> Vec<Vec<u8>> {
    let (mut found, mut open) = (Vec::new(), None::<Vec<u8>>);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (byte, &mut open) {
            (b'"', None) => open = Some(Vec::new()),
            (b'"', Some(_)) => found.extend(open.take()),
            (b'\\', Some(string)) => string.extend(bytes.next().map(|first| match first {
                b'0'..=b'3' => {
                    let digits = bytes.by_ref().take(2);
                    digits.fold(first & 7, |value, digit| value << 3 | digit & 7)
                }
                b'b' => 0x08,
                b'f' => 0x0c,
                b't' => b'\t',
                b'n' => b'\n',
                b'r' => b'\r',
                other => other,
            })),
            (_, Some(string)) => string.push(byte),
            (_, None) => {}
        }
    }
    found
}

/// The value and the comment of a line such as `.byte 14 ; DW_AT_call_line`.
fn field(line: &str) -> Option<(&str, &str)> {
    let (directive, comment) = line.rsplit_once("; ").unwrap_or((line, ""));
    let (_, value) = directive.trim().split_once(['\t', ' '])?;
    Some((value, comment.trim()))
}

/// A LEB128 number that needs several bytes is written as a string of them.
fn number(value: &str) -> Option<usize> {
    let Some(bytes) = strings(value).pop() else {
        return value.parse().ok();
    };
    let digits = bytes.iter().rev().map(|byte| usize::from(byte & 0x7f));
    digits.reduce(|high, low| high << 7 | low)
}

fn inlined_call<'a>(entry: &'a str, lists: &RangeLists<'a>) -> Option<(Place, Vec<Span<'a>>)> {
    let mut lines = entry.lines();
    if !lines.next()?.ends_with("DW_TAG_inlined_subroutine") {
        return None;
    }
    let fields = lines.take_while(|line| !line.starts_with(".L"));
    let fields = fields.filter_map(field).collect_vec();
    let value = |name| Some(fields.iter().find(|(_, own)| *own == name)?.0);
    let call = Place {
        file: value("DW_AT_call_file")?.parse().ok()?,
        line: value("DW_AT_call_line")?.parse().ok()?,
    };
    let spans = match value("DW_AT_ranges") {
        Some(list) => lists.get(list)?.to_vec(),
        None => vec![length_as_span(value("DW_AT_high_pc")?)?],
    };
    Some((call, spans))
}

/// From `.Ltmp9-.Ltmp5`.
fn length_as_span(length: &str) -> Option<Span<'_>> {
    let (end, start) = length.split_once('-')?;
    Some((start, end))
}

#[derive(Default)]
struct RangeLists<'a> {
    by_label: HashMap<&'a str, Vec<Span<'a>>>,
    /// DWARF 5 names a list by its place in this table.
    table: Vec<&'a str>,
}

impl<'a> RangeLists<'a> {
    fn read(assembly: &'a str) -> Self {
        let mut lists = Self::default();
        if let Some((_, table)) = assembly.split_once("\n.Lrnglists_table_base0:\n") {
            let entries = table.lines().map_while(field);
            lists.table = entries.map(|(value, _)| first_label(value)).collect();
        }
        for (start, _) in assembly.match_indices("\n.Ldebug_ranges") {
            let mut lines = assembly[start + 1..].lines();
            let label = lines.next().unwrap_or_default().trim_end_matches(':');
            let fields = lines.take_while(|line| !line.starts_with("\t.section"));
            let mut fields = fields
                .map_while(field)
                .filter(|(value, _)| value.starts_with(".L"));
            let mut spans = Vec::new();
            while let Some((value, comment)) = fields.next() {
                spans.extend(match comment {
                    "base address" => None,
                    "length" => length_as_span(value),
                    _ => fields
                        .next()
                        .map(|(end, _)| (first_label(value), first_label(end))),
                });
            }
            lists.by_label.insert(label, spans);
        }
        lists
    }

    fn get(&self, name: &str) -> Option<&[Span<'a>]> {
        let label = match number(name) {
            Some(index) => *self.table.get(index)?,
            None => first_label(name),
        };
        self.by_label.get(label).map(Vec::as_slice)
    }
}

fn first_label(difference: &str) -> &str {
    difference.split('-').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_numbers_are_read_from_strings() {
        let read = |line| number(field(line)?.0);
        assert_eq!(read("\t.byte\t127   ; DW_AT_ranges"), Some(127));
        assert_eq!(read("\t.ascii\t\"\\211\\001\"  ; DW_AT_ranges"), Some(137));
        assert_eq!(read("\t.ascii\t\"\\200;\"  ; DW_AT_ranges"), Some(59 * 128));
    }

    #[test]
    fn file_names_are_unescaped_and_made_whole() {
        let files = files(
            "\t.file\t0 \"/b\" \"../k.hip\" md5 0x1\n\t.file\t1 \"in c\" \"\\303\\251\\\".h\"\n\
             \t.file\t2 \"/usr/x.h\"\n\t.file\t\"k.hip\"\n",
        );
        let paths = [0, 1, 2].map(|number| &files[&number]);
        assert_eq!(
            paths,
            ["/b/../k.hip", "/b/in c/é\".h", "/usr/x.h"].map(std::path::Path::new)
        );
        assert_eq!(files.len(), 3);
    }
}
