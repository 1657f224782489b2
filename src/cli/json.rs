//! The JSON of options, GPUs and features. Fields may be added, never removed or changed.

use itertools::Itertools;
use serde_json::{Map, Value as Json, json};

use crate::catalog::{Compiler, Feature, Gpu, Opt, catalog};
use crate::describe::gpus_with;
use crate::selection::Value;

/// With the facts of `compiler` if it has the option, and otherwise those of the newest release.
pub fn option(option: &Opt, compiler: Option<&Compiler>) -> Json {
    let facts = compiler
        .and_then(|compiler| compiler.facts(option))
        .unwrap_or(&option.facts);
    let (doc, rules) = (option.doc.as_ref(), option.rules());
    let variable = facts.variable.as_ref().map(|variable| {
        let (default, given) = variable.flips.unzip();
        json!({"name": variable.name, "default": default, "given": given, "set_by_igc": variable.set_by_igc})
    });
    json!({
        "kind": "option",
        "id": option.id(),
        "set": option.id().set,
        "name": option.name(),
        "aliases": option.aliases(),
        "type": option.type_name(&facts.kind),
        "default": Value::default_of(facts).map(|value| value.to_json(option)),
        "summary": doc.map(|doc| &doc.summary),
        "description": option.description(),
        "values": if facts.kind.choices().is_empty() { &rules.values } else { facts.kind.choices() },
        "range": rules.range,
        "example": rules.example,
        "sweep": rules.sweep,
        "topic": doc.map(|doc| doc.topic),
        "risk": option.risk(),
        "common": option.is_common(),
        "keywords": doc.map_or(&[][..], |doc| &doc.keywords),
        "source": doc.map(|doc| &doc.source),
        "releases": catalog().release_names(option.releases),
        "spellings": facts.spellings.iter().map(|s| json!({"text": s.text, "form": s.form, "meaning": s.meaning})).collect_vec(),
        "section": facts.section.as_ref().or(option.facts.section.as_ref()),
        "asserts_only": facts.asserts_only,
        "back_ends": facts.back_ends,
        "variable": variable,
        "needs": rules.needs,
        "overridden_by": rules.overridden_by,
        "replaced_by": rules.replaced_by,
        "compiler_help": facts.help,
    })
}

pub fn gpu(gpu: &Gpu) -> Json {
    let had = catalog()
        .features
        .iter()
        .filter(|feature| feature.on(gpu).is_yes());
    let capabilities = catalog()
        .capabilities(gpu.vendor())
        .map(|f| (f.name.clone(), json!(f.on(gpu))));
    json!({
        "kind": "gpu",
        "name": gpu.name,
        "vendor": gpu.vendor(),
        "aliases": gpu.aliases,
        "products": gpu.products,
        "features": had.map(|feature| &feature.name).collect_vec(),
        "capabilities": capabilities.collect::<Map<_, _>>(),
        "table_bits": gpu.bits,
        "version": gpu.version,
        "architecture": gpu.architecture,
        "code_names": gpu.code_names,
        "covers": gpu.covers,
        "covered_by": catalog().covering(gpu).map(|generic| &generic.name).collect_vec(),
        "successor": gpu.successor,
        "releases": catalog().release_names(gpu.releases),
        "sources": gpu.sources,
    })
}

/// Both vendors may have a feature of one name; `namesakes` holds each, and is never empty.
pub fn feature(namesakes: &[&Feature]) -> Json {
    let abouts = || {
        namesakes
            .iter()
            .filter_map(|feature| feature.about.as_ref())
    };
    json!({
        "kind": "feature",
        "name": namesakes[0].name,
        "aliases": [],
        "vendors": namesakes.iter().map(|feature| feature.vendor).collect_vec(),
        "title": namesakes[0].title(),
        "description": abouts().map(|about| &about.description).join(" "),
        "evidence": abouts().map(|about| &about.evidence).join(" "),
        "gpus": namesakes.iter().flat_map(|feature| gpus_with(feature)).map(|gpu| &gpu.name).collect_vec(),
    })
}
