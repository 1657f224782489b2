use itertools::Itertools;
use strum::VariantArray;

use super::Line;
use crate::catalog::{Compiler, Kind, Opt, Set, catalog};
use crate::export::{Format, Style, export};
use crate::selection::{Selection, Severity, Target, Value};

/// These hold other options, and `check` reports those instead.
const CARRIERS: [&str; 6] = [
    "igc_opts",
    "Xfinalizer",
    "visaopts",
    "VISAOptions",
    "ExtraOCLOptions",
    "ExtraOCLInternalOptions",
];

fn pick<'a, T>(random: &mut fastrand::Rng, items: &'a [T]) -> &'a T {
    &items[random.usize(..items.len())]
}

fn random_value(random: &mut fastrand::Rng, option: &Opt, kind: &Kind) -> Value {
    let rules = option.rules();
    Value::Text(match kind {
        Kind::Flag => return Value::Switch(true),
        Kind::Switch => return Value::Switch(random.bool()),
        Kind::Choice(choices) | Kind::List(choices) => pick(random, choices).clone(),
        Kind::Pair => "1 2".into(),
        _ if !rules.values.is_empty() => pick(random, &rules.values).clone(),
        Kind::Text if rules.range.is_none() => rules.example.clone().unwrap_or("word".into()),
        _ => pick(random, &["4", "128", "256"]).to_string(),
    })
}

fn random_selection(random: &mut fastrand::Rng, compiler: &Compiler) -> Selection {
    let by_set = compiler
        .release
        .options
        .iter()
        .into_group_map_by(|facts| facts.id.set);
    let sets = Set::VARIANTS
        .iter()
        .filter_map(|set| by_set.get(set))
        .collect_vec();
    let chosen = (0..random.usize(1..5)).map(|_| {
        let set = *pick(random, &sets);
        let facts = *pick(random, set);
        (
            facts.id.clone(),
            random_value(random, catalog().option(&facts.id).unwrap(), &facts.kind),
        )
    });
    chosen
        .filter(|(id, _)| !CARRIERS.contains(&id.name.as_str()))
        .collect()
}

/// By name, since a line cannot tell apart namesakes that the compiler takes in the same words.
fn settings(selection: &Selection) -> Vec<String> {
    let added_by_export = ["vc-codegen=true", "cmc=true", "foffload-lto=false"];
    let settings = selection
        .iter()
        .map(|(id, value)| format!("{}={value}", id.name));
    let settings = settings.filter(|setting| !added_by_export.contains(&setting.as_str()));
    settings
        .map(|setting| setting.replace("mcode-", "amdhsa-code-"))
        .sorted()
        .dedup()
        .collect()
}

#[test]
fn checking_any_export_gives_back_its_selection_with_no_error() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut checked = Vec::new();
    for _ in 0..4000 {
        let compiler = catalog()
            .release(&pick(&mut random, &catalog().releases).name)
            .unwrap();
        let gpus = catalog()
            .gpus
            .iter()
            .filter(|gpu| compiler.processor(gpu).is_some() && !gpu.is_generic())
            .collect_vec();
        let mut target = || Target {
            gpu: gpus[random.usize(..gpus.len())],
            selection: random_selection(&mut random, compiler),
        };
        let mut targets = vec![target(), target()];
        targets.dedup_by_key(|target| target.gpu);
        targets.truncate(if random.u8(..4) == 0 { 2 } else { 1 });
        let format = *pick(
            &mut random,
            &Format::serving(targets[0].gpu.family).collect_vec(),
        );

        let export = export(&targets, compiler, format);
        let Some(text) = export
            .text(Style::WithProgram)
            .filter(|_| !export.has_errors())
        else {
            continue;
        };
        let report = Line::read(&text, None, Some(compiler.vendor()))
            .unwrap()
            .check(&[], |_| compiler);
        let errors = report
            .findings
            .iter()
            .filter(|located| located.finding.severity == Severity::Error);
        assert_eq!(
            errors.map(|located| &located.finding).join("\n"),
            "",
            "{compiler}: {text}"
        );
        for Target { gpu, selection } in &targets {
            assert_eq!(
                settings(&report.selection(gpu)),
                settings(selection),
                "{compiler}: {text}"
            );
        }
        checked.push(format);
    }
    assert!(
        Format::VARIANTS
            .iter()
            .all(|format| checked.iter().filter(|f| *f == format).count() > 30)
    );
}

#[test]
fn random_lines_never_panic() {
    let pieces = r#"-mllvm|-Xarch_gfx90a|-Xs|-options|-internal_options|-igc_opts|-Xfinalizer|-device|-device_options|-Wl,|-plugin-opt=|--offload-arch=|-mattr=+xnack|hipcc|ocloc|llc|icpx|-c|k.cl|gfx90a|:xnack+|pvc|0x|-amdgpu-sroa|-amdgpu-nsa-threshold|-O|-D|-TotalGRFNum|-nolvn|-vc-codegen|-fgpu-rdc|IGC_|VISAOptions|ShaderDumpEnable|HSA_OVERRIDE_GFX_VERSION|GPU_TARGETS|add_compile_options|SHELL:|true|9999999999999999999999999999999999999999|-1|=|=|-| | | | | |"|'|\|(|)|[|]|{|}|$|$<|>|,|;|:|–|“|é|#"#;
    let pieces = pieces.split('|').chain(["\n"]).collect_vec();
    let mut random = fastrand::Rng::with_seed(3);
    let rounds =
        std::env::var("GPUFLAGS_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut findings = 0;
    for _ in 0..rounds {
        let text: String = (0..random.usize(..20))
            .map(|_| *pick(&mut random, &pieces))
            .collect();
        let Ok(line) = Line::read(&text, None, None) else {
            continue;
        };
        for located in line.check(&[], |vendor| catalog().newest(vendor)).findings {
            assert!(text.get(located.span_in(&text)).is_some(), "{text:?}");
            findings += 1;
        }
    }
    assert!(findings > rounds / 10);
}
