//! Flags that icpx takes, but at the wrong step or to the wrong effect.

use super::{Case, Given};
use crate::catalog::{BackEnd, DriverFlag, OptionId, Set, Steps, catalog};
use crate::invocation::igc::Route;
use crate::invocation::igc::icpx::{self, RegisterMode};
use crate::invocation::{Flag, Payload, Step};
use crate::selection::Finding;

pub fn lost<'a>(case: &Case<'a>) -> Vec<(Flag<'a>, Finding)> {
    let lint = Lint {
        case,
        is_generated_in_compile: icpx::generates_code_in_compile(case.invocation),
        hiding_keys: case.given.iter().find(|given| {
            driver(given).is_some_and(|driver| icpx::hides_keys(driver, case.compiler))
        }),
    };
    let findings = case.given.iter().flat_map(|given| {
        let found = [lint.at_wrong_step(given), lint.harmful(given.flag)];
        found.into_iter().flatten().map(|found| (given.flag, found))
    });
    findings.chain(crashing_finalizer(case)).collect()
}

/// The scalar back end, where it reads `-Xfinalizer` at all, takes the last one for a single word.
fn crashing_finalizer<'a>(case: &Case<'a>) -> Option<(Flag<'a>, Finding)> {
    let facts = case
        .compiler
        .release
        .facts(&OptionId::new(Set::IgcApi, "Xfinalizer"))?;
    let is_scalar = Route::of(case.invocation, case.compiler).back_end == BackEnd::Scalar;
    let flags = case.invocation.flags().rev();
    let mut outside_keys =
        flags.filter(|f| f.set == Set::Visa && is_for_back_end(*f) && !f.is_in(Payload::Keys));
    let last = outside_keys
        .next()
        .filter(|flag| flag.is_in(Payload::FinalizerFlag))?;
    let has_several_words = !last.values.is_empty()
        || outside_keys
            .next()
            .is_some_and(|before| before.carriers == last.carriers);
    let message = format!(
        "{} crashes on an ordinary kernel when the last -Xfinalizer holds several words",
        case.compiler
    );
    let finding = Finding::warning(message).fix("give each word an -Xfinalizer of its own");
    (is_scalar && has_several_words && facts.back_ends.contains(&BackEnd::Scalar))
        .then_some((last, finding))
}

struct Lint<'a> {
    case: &'a Case<'a>,
    is_generated_in_compile: bool,
    /// The flag for which icpx writes a list of keys that hides the user's.
    hiding_keys: Option<&'a Given<'a>>,
}

fn driver(given: &Given) -> Option<&'static DriverFlag> {
    let driver = given.setting.option.rules().driver.as_deref();
    driver.filter(|_| given.flag.set == Set::Icpx)
}

fn is_for_back_end(flag: Flag) -> bool {
    flag.carriers.first().is_some_and(icpx::is_back_end)
}

impl Lint<'_> {
    fn at_wrong_step(&self, given: &Given) -> Option<Finding> {
        let (flag, elsewhere) = (given.flag, self.case.elsewhere);
        let steps = driver(given).map(|driver| driver.steps);
        let is_for_generator = is_for_back_end(flag) || steps == Some(Steps::Link);
        // The runtime's options are written by the link, wherever the code is generated.
        let is_early = self.is_generated_in_compile && !flag.is_in(Payload::JitOptions);
        let word = flag.text();
        match self.case.invocation.step? {
            Step::Compile if is_for_generator && !is_early => {
                let message = format!(
                    "icpx generates device code at link time, and {word} is given only at compile time"
                );
                let carrier = flag.carriers.first();
                let moved = carrier.map_or(word.into(), |c| format!("{} and its string", c.name));
                let is_lost = !elsewhere.links(flag) && !elsewhere.lacks_links;
                is_lost.then(|| {
                    Finding::warning(message).fix(format!("move {moved} to the link step"))
                })
            }
            Step::Link if elsewhere.compiles(flag) => None,
            Step::Link if is_for_back_end(flag) && is_early => {
                let message = format!(
                    "with -fno-sycl-rdc the compile generates the device code, and {word} is given only to the link"
                );
                Some(Finding::warning(message).fix("give it to the compile too"))
            }
            Step::Link if steps == Some(Steps::Compile) => Some(Finding::note(format!(
                "{word} acts when compiling, and does nothing in this link"
            ))),
            Step::Compile | Step::Link => None,
        }
    }

    fn harmful(&self, flag: Flag) -> Option<Finding> {
        let compiler = self.case.compiler;
        if !is_for_back_end(flag) {
            return None;
        }
        if let Some(reason) = icpx::loses_kernels(flag.name(), compiler) {
            return Some(Finding::warning(reason).fix("remove it"));
        }
        if let Some(hiding) = self.hiding_keys.filter(|_| flag.is_in(Payload::Keys)) {
            let (word, hiding) = (flag.text(), hiding.flag.text());
            let message = format!(
                "{hiding} puts an -igc_opts before the one that holds {word}, and {compiler} reads only the first"
            );
            return Some(Finding::warning(message).fix(format!("remove {hiding}")));
        }
        self.deprecated(flag)
    }

    fn deprecated(&self, flag: Flag) -> Option<Finding> {
        flag.carrier(Payload::OclocArguments)?;
        let (word, mode) = (flag.text(), RegisterMode::passing(flag.text())?);
        let named = flag
            .back_end_target()
            .and_then(|name| catalog().icpx_gpu(name));
        let gpus = self.case.targets.iter().map(|found| found.target.gpu);
        let mut of_same_run = gpus.filter(|gpu| named.is_none_or(|named| named == *gpu));
        let gpu = of_same_run.find(|gpu| mode.is_demanded_for(gpu))?;
        let message = format!(
            "icpx calls {word} deprecated for {}, which fails a build with -Werror",
            gpu.name
        );
        Some(Finding::warning(message).fix(if mode.acts_on(gpu) {
            format!("write -{}={}", mode.option.name(), mode.value)
        } else {
            "write another spelling of it, which `gpuflags show` lists".into()
        }))
    }
}
