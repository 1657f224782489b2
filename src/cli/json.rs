//! The JSON of options, GPUs and features, as `docs/reference/json.md` describes it. Fields may be added,
//! never removed or changed.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::catalog::{
    Advice, BackEnd, Cell, Compiler, Feature, Form, Gpu, IcpxTarget, MatrixRow, Meaning, Operation,
    OperationKind, Opt, OptionId, Problem, Risk, Set, Spelling, Support, Topic, Variable, Vendor,
    catalog, in_general,
};
use crate::describe::gpus_with;
use crate::diagnostic::Finding;
use crate::selection::Value;

/// A JSON object whose keys are data, in the order given.
pub struct Object<K, V>(Vec<(K, V)>);

impl<K, V> FromIterator<(K, V)> for Object<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "option")]
pub struct OptionJson<'a> {
    id: &'a OptionId,
    set: Set,
    name: &'a str,
    aliases: Vec<&'a str>,
    #[serde(rename = "type")]
    type_name: &'a str,
    default: Option<serde_json::Value>,
    summary: Option<&'a str>,
    description: &'a str,
    when: Option<&'a str>,
    prefer: Option<&'a OptionId>,
    for_developers: bool,
    values: &'a [String],
    meanings: Object<&'a str, Option<&'a str>>,
    range: Option<(i64, i64)>,
    example: Option<&'a str>,
    sweep: &'a [String],
    topic: Option<Topic>,
    risk: Option<Risk>,
    common: bool,
    keywords: &'a [String],
    source: Option<&'a str>,
    releases: Vec<&'a str>,
    spellings: Vec<SpellingJson<'a>>,
    section: Option<&'a str>,
    asserts_only: bool,
    back_ends: &'a [BackEnd],
    variable: Option<VariableJson<'a>>,
    needs: &'a [OptionId],
    overridden_by: &'a [OptionId],
    replaced_by: Option<&'a str>,
    compiler_help: Option<&'a str>,
    attributes: Vec<&'a str>,
}

impl<'a> OptionJson<'a> {
    /// With the facts of `compiler` if it has the option, and otherwise those of the newest release.
    pub fn new(option: &'a Opt, compiler: Option<&'a Compiler>) -> Self {
        let facts = compiler.map_or(&*option.facts, |compiler| compiler.facts_or_newest(option));
        let (doc, rules) = (option.doc.as_ref(), option.rules());
        let section = facts.section.as_ref().or(option.facts.section.as_ref());
        let values = option.choices(&facts.kind);
        Self {
            id: option.id(),
            set: option.id().set,
            name: option.name(),
            aliases: option.aliases(),
            type_name: option.type_name(&facts.kind),
            default: Value::default_of(facts).map(|value| value.to_json(option)),
            summary: doc.map(|doc| doc.summary.as_str()),
            description: option.description(),
            when: option.when(),
            prefer: rules.prefer.as_ref(),
            for_developers: option.advice() == Advice::ForDevelopers,
            values,
            meanings: values
                .iter()
                .map(|value| (&**value, option.meaning_of(value)))
                .collect(),
            range: rules.range,
            example: rules.example.as_deref(),
            sweep: &rules.sweep,
            topic: doc.map(|doc| doc.topic),
            risk: option.risk(),
            common: option.is_common(),
            keywords: option.details().map_or(&[], |details| &details.keywords),
            source: option.details().map(|details| details.source.as_str()),
            releases: catalog().release_names(option.releases),
            spellings: facts.spellings.iter().map(SpellingJson::new).collect(),
            section: section.map(String::as_str),
            asserts_only: facts.asserts_only,
            back_ends: &facts.back_ends,
            variable: facts.variable.as_ref().map(VariableJson::new),
            needs: &rules.needs,
            overridden_by: &rules.overridden_by,
            replaced_by: rules.replaced_by.as_deref(),
            compiler_help: facts.help.as_deref(),
            attributes: catalog()
                .attributes_for(option)
                .map(|one| &*one.name)
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct SpellingJson<'a> {
    text: &'a str,
    form: Form,
    meaning: &'a Meaning,
}

impl<'a> SpellingJson<'a> {
    fn new(spelling: &'a Spelling) -> Self {
        Self {
            text: &spelling.text,
            form: spelling.form,
            meaning: &spelling.meaning,
        }
    }
}

#[derive(Serialize)]
struct VariableJson<'a> {
    name: &'a str,
    default: Option<bool>,
    given: Option<bool>,
    set_by_igc: bool,
}

impl<'a> VariableJson<'a> {
    fn new(variable: &'a Variable) -> Self {
        let (default, given) = variable.flips.unzip();
        Self {
            name: &variable.name,
            default,
            given,
            set_by_igc: variable.set_by_igc,
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "gpu")]
pub struct GpuJson<'a> {
    name: &'a str,
    vendor: Vendor,
    aliases: &'a [String],
    products: &'a [String],
    features: Vec<&'a str>,
    capabilities: Object<&'a str, Cell<'a>>,
    table_bits: &'a [String],
    version: Option<&'a str>,
    architecture: Option<&'a str>,
    code_names: &'a [String],
    covers: &'a [String],
    covered_by: Vec<&'a str>,
    successor: Option<&'a str>,
    releases: Vec<&'a str>,
    rocm_support: Vec<Support<'a>>,
    sources: &'a [String],
    icpx: Option<&'a IcpxTarget>,
    macros: &'a [String],
    matrix: Option<&'a [MatrixRow]>,
    pci_ids: Vec<String>,
    integrated: bool,
}

impl<'a> GpuJson<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        let features = catalog()
            .features
            .iter()
            .filter(|feature| feature.on(gpu).is_yes());
        let capabilities = catalog()
            .capabilities(gpu.vendor())
            .map(|feature| (feature.name.as_str(), feature.on(gpu)));
        let covered_by = catalog().covering(gpu);
        Self {
            name: &gpu.name,
            vendor: gpu.vendor(),
            aliases: &gpu.aliases,
            products: &gpu.products,
            features: features.map(|feature| feature.name.as_str()).collect(),
            capabilities: capabilities.collect(),
            table_bits: &gpu.bits,
            version: gpu.version.as_deref(),
            architecture: gpu.architecture.as_deref(),
            code_names: &gpu.code_names,
            covers: &gpu.covers,
            covered_by: covered_by.map(|generic| generic.name.as_str()).collect(),
            successor: gpu.successor.as_deref(),
            releases: catalog().release_names(gpu.releases),
            rocm_support: catalog().support(gpu).collect(),
            sources: &gpu.sources,
            icpx: gpu.icpx.as_ref(),
            macros: &gpu.macros,
            matrix: gpu.matrix.as_deref(),
            pci_ids: gpu.pci_ids.iter().map(|id| format!("{id:04x}")).collect(),
            integrated: gpu.integrated,
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "feature")]
pub struct FeatureJson<'a> {
    name: &'a str,
    aliases: &'a [String],
    vendors: Vec<Vendor>,
    title: &'a str,
    description: String,
    evidence: String,
    gpus: Vec<&'a str>,
}

impl<'a> FeatureJson<'a> {
    /// Both vendors may have a feature of one name. `features` holds each, and is never empty.
    pub fn new(features: &[&'a Feature]) -> Self {
        let abouts = || features.iter().filter_map(|feature| feature.about.as_ref());
        let gpus = features.iter().flat_map(|feature| gpus_with(feature));
        Self {
            name: &features[0].name,
            aliases: &[],
            vendors: features.iter().map(|feature| feature.vendor).collect(),
            title: features[0].title(),
            description: abouts().map(|about| &about.description).join(" "),
            evidence: abouts().map(|about| &about.evidence).join(" "),
            gpus: gpus.map(|gpu| gpu.name.as_str()).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct OperationJson<'a> {
    kind: OperationKind,
    name: &'a str,
    aliases: Vec<&'a str>,
    vendor: Vendor,
    signature: Option<&'a str>,
    needs: Option<&'a str>,
    intrinsic: Option<&'a str>,
    builtins: Vec<&'a str>,
    gpus: Vec<&'a str>,
    releases: Vec<&'a str>,
    evidence: &'a str,
}

impl<'a> OperationJson<'a> {
    pub fn new(operation: &'a Operation) -> Self {
        let builtin = operation.builtin.as_deref();
        Self {
            kind: operation.kind,
            name: &operation.name,
            aliases: operation.aliases(),
            vendor: operation.vendor,
            signature: builtin.map(|builtin| builtin.signature.as_str()),
            needs: builtin.and_then(|builtin| builtin.needs.as_deref()),
            intrinsic: builtin.and_then(|builtin| builtin.intrinsic.as_deref()),
            builtins: operation.builtins().map(|one| one.name.as_str()).collect(),
            gpus: operation.gpus().map(|gpu| gpu.name.as_str()).collect(),
            releases: catalog().release_names(operation.releases()),
            evidence: operation.evidence(),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "problem")]
pub struct ProblemJson {
    name: &'static str,
    aliases: &'static [String],
    vendor: Vendor,
    summary: &'static str,
    pub cause: String,
    pub fix: String,
    messages: Vec<String>,
    options: Vec<&'static OptionId>,
    features: &'static [String],
    sources: &'static [String],
}

impl ProblemJson {
    /// With `finding`, the cause and the fix are those of one message.
    pub fn new(problem: &'static Problem, finding: Option<&Finding>) -> Self {
        let own_fix = finding.and_then(|finding| finding.fix().map(Into::into));
        Self {
            name: &problem.name,
            aliases: &problem.aliases,
            vendor: problem.vendor,
            summary: &problem.summary,
            cause: finding.map_or_else(|| problem.general_cause(), Finding::message),
            fix: own_fix.unwrap_or_else(|| problem.general_fix()),
            messages: problem
                .messages
                .iter()
                .map(|text| in_general(text))
                .collect(),
            options: problem.options().collect(),
            features: &problem.features,
            sources: &problem.sources,
        }
    }
}
