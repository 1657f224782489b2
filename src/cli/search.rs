//! `gpuflags search`

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::output::{print_json, print_table, tell, terminal_width};
use super::{Context, Outcome};
use crate::search::{Index, Item, Query};

const SCREENFUL: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Names, parts of names, what you want to do, or a pasted flag
    #[arg(required = true)]
    words: Vec<String>,
    /// Print at most this many hits [default: 20 on a terminal, else all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(context: &Context, Arguments { words, limit }: Arguments) -> Result<Outcome> {
    let (vendor, query) = (context.vendor()?, words.join(" "));
    let index = Index::new(&context.compilers);
    let hits = index.search(&Query::new(&query), |item| {
        vendor.is_none_or(|v| v == item.vendor())
    });
    let on_screen = terminal_width()
        .filter(|_| !context.shared.json)
        .map(|_| SCREENFUL);
    let shown = &hits[..limit.or(on_screen).unwrap_or(usize::MAX).min(hits.len())];

    if context.shared.json {
        print_json(&shown.iter().copied().map(hit_json).collect_vec())?;
    } else {
        print_table(&shown.iter().copied().map(hit_row).collect_vec())?;
    }
    if hits.is_empty() {
        tell(format_args!("nothing matches `{query}`"));
    } else if limit.is_none() && shown.len() < hits.len() {
        tell(format_args!(
            "{} more; --limit shows them",
            hits.len() - shown.len()
        ));
    }
    Ok(Outcome::failure_if(hits.is_empty()))
}

fn hit_row(item: Item) -> Vec<String> {
    match item {
        Item::Option(option) => vec![option.id().to_string(), option.description().to_owned()],
        Item::Gpu(gpu) => {
            vec![
                gpu.name.clone(),
                format!("{} GPU: {}", gpu.vendor(), gpu.summary()),
            ]
        }
        Item::Feature(feature) => {
            vec![
                feature.name.clone(),
                format!("{} feature: {}", feature.vendor, feature.title()),
            ]
        }
    }
}

fn hit_json(item: Item) -> serde_json::Value {
    let (name, vendor) = (item.name(), item.vendor());
    match item {
        Item::Option(option) => json!({
            "kind": "option", "name": name, "aliases": option.aliases(), "vendor": vendor,
            "id": option.id(), "set": option.id().set, "description": option.description(),
        }),
        Item::Gpu(gpu) => json!({
            "kind": "gpu", "name": name, "aliases": gpu.aliases, "vendor": vendor, "products": gpu.products,
        }),
        Item::Feature(feature) => json!({
            "kind": "feature", "name": name, "aliases": [], "vendor": vendor, "title": feature.title(),
        }),
    }
}
