//! The text that a search reads. The build folds the catalog's, so that no start has to.
//!
//! An item's text is four lines: its names with no separators, as `|name|alias|`; then its names,
//! its keywords and its description, each as ` lower case words | more words |`.

use super::{Feature, Gpu, Opt, Vendor};

pub const ITEM_SEPARATOR: char = '\t';

impl Opt {
    pub fn search_text(&self) -> String {
        let mut names = [vec![self.name()], self.aliases()].concat();
        names.extend(self.facts.variable.iter().map(|variable| variable.name.as_str()));
        let mut keywords = strs(&[self.facts.kind.choices(), &self.rules().values]);
        if let Some(words) = &self.words {
            keywords.extend(words.keywords.iter().map(String::as_str).chain([words.topic.into()]));
        }
        fold(&names, &keywords, self.description())
    }
}

impl Gpu {
    pub fn search_text(&self) -> String {
        let mut names =
            [vec![&*self.name], strs(&[&self.aliases, &self.products, &self.code_names])].concat();
        names.extend(self.version.as_deref().filter(|_| !self.is_generic()));
        names.extend(self.architecture.iter().flat_map(|both| both.split(" / ")));
        fold(&names, &[if self.vendor() == Vendor::Amd { "amd" } else { "intel" }, "gpu"], "")
    }
}

#[allow(dead_code, reason = "every feature is shipped, so only the build script folds one")]
impl Feature {
    pub fn search_text(&self) -> String {
        match &self.about {
            Some(about) => fold(
                &[&self.name],
                &[strs(&[&about.keywords]), vec![&about.title]].concat(),
                &about.description,
            ),
            None => fold(&[&self.name], &[], ""),
        }
    }
}

fn strs<'a>(lists: &[&'a [String]]) -> Vec<&'a str> {
    lists.iter().copied().flatten().map(String::as_str).collect()
}

fn fold(names: &[&str], keywords: &[&str], description: &str) -> String {
    let lower = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' };
    let mut text = String::from("|");
    for name in names {
        text.extend(name.chars().map(lower).filter(|c| *c != ' ').chain(['|']));
    }
    let names: Vec<String> = names.iter().map(|name| split_camel_case(name)).collect();
    for field in [&strs(&[&names])[..], keywords, &[description]] {
        text.push('\n');
        for phrase in field {
            text.extend([' '].into_iter().chain(phrase.chars().map(lower)).chain([' ', '|']));
        }
    }
    text
}

/// `TotalGRFNum` is three words.
fn split_camel_case(name: &str) -> String {
    let bytes = name.as_bytes();
    let is_lower = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_lowercase);
    let mut split = String::new();
    for (index, letter) in name.char_indices() {
        let is_inside = index > 0 && bytes[index - 1].is_ascii_alphanumeric();
        if letter.is_ascii_uppercase() && is_inside && (is_lower(index - 1) || is_lower(index + 1))
        {
            split.push(' ');
        }
        split.push(letter);
    }
    split
}
