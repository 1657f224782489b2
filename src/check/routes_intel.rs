//! IGC options that ocloc, a SYCL compiler or one of IGC's back ends drops.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::routes::{Given, Routes};
use super::scope::{Flag, Language, Program, Step, Via};
use crate::catalog::{BackEnd, Behaviour, Kind, OptionId, Set};
use crate::selection::Finding;

/// The carriers that one scope repeats.
#[derive(Default)]
pub struct Repeated {
    last_options: u32,
    /// How many options each `-Xfinalizer` holds.
    finalizers: BTreeMap<u32, usize>,
}

impl Repeated {
    pub fn among(flags: &[Flag]) -> Self {
        let mut repeated = Self::default();
        for flag in flags {
            repeated.last_options = repeated.last_options.max(flag.carriage.options);
            if flag.via == Via::Xfinalizer {
                *repeated
                    .finalizers
                    .entry(flag.carriage.xfinalizer)
                    .or_default() += 1;
            }
        }
        repeated
    }
}

impl Routes<'_> {
    pub fn lost_to_igc(&self, given: &Given, repeated: &Repeated) -> Option<Finding> {
        let flag = given.flag;
        self.given_too_early(flag)
            .or_else(|| self.lost_per_device(flag))
            .or_else(|| self.replaced(flag, repeated))
            .or_else(|| match flag.channel {
                Set::Visa => self.lost_to_finalizer(given, repeated),
                _ => self.of_another_back_end(given),
            })
    }

    fn given_too_early(&self, flag: &Flag) -> Option<Finding> {
        let is_sycl_compile =
            self.scope.step == Step::Compile && self.scope.language == Some(Language::SpirV);
        (is_sycl_compile && flag.via != Via::Environment && !self.elsewhere.links(flag)).then(
            || {
                let word = &flag.argument.text;
                Finding::warning(format!(
                    "SYCL runs IGC at link time, and {word} is given only at compile time"
                ))
                .fix("move -Xsycl-target-backend and its string to the link step")
            },
        )
    }

    fn lost_per_device(&self, flag: &Flag) -> Option<Finding> {
        let word = &flag.argument.text;
        let finding = match flag.only_for {
            Some(_) if !self.has(Behaviour::DeviceOptions) => Finding::error(format!(
                "the ocloc of {} has no -device_options",
                self.compiler
            )),
            Some(_) if flag.via == Via::IgcOpts && self.targets.len() > 1 => {
                Finding::warning(format!(
                    "IGC reads -igc_opts once, for the first device, so {word} reaches all devices or none"
                ))
            }
            _ => return None,
        };
        Some(finding.fix("compile each device on its own"))
    }

    /// Of two strings of one kind, only one is read.
    fn replaced(&self, flag: &Flag, repeated: &Repeated) -> Option<Finding> {
        let compiler = self.compiler;
        let is_in_earlier_options = (1..repeated.last_options).contains(&flag.carriage.options)
            && flag.channel != Set::IgcInternal
            && flag.via != Via::Environment;
        let is_in_later_igc_opts = flag.via == Via::IgcOpts && flag.carriage.igc_opts > 1;
        let is_in_visa_variable = flag.via == Via::Environment && flag.channel == Set::Visa;
        let (reason, fix) = if is_in_earlier_options && !self.has(Behaviour::DeviceOptions) {
            (
                format!("{compiler} keeps only the last -options"),
                "join them into one -options",
            )
        } else if is_in_later_igc_opts && !self.has(Behaviour::ChecksIgcOpts) {
            let fix = "join them into one, with commas between the keys";
            (format!("{compiler} reads only the first -igc_opts"), fix)
        } else if is_in_visa_variable && self.elsewhere.has_visa_in_igc_opts {
            let fix = "put all the finalizer's options in one place";
            (
                "VISAOptions in -igc_opts replaces IGC_VISAOptions".into(),
                fix,
            )
        } else {
            return None;
        };
        Some(Finding::warning(format!("{reason}, so {} is ignored", flag.argument.text)).fix(fix))
    }

    fn lost_to_finalizer(&self, given: &Given, repeated: &Repeated) -> Option<Finding> {
        let (flag, word) = (given.flag, &given.flag.argument.text);
        match (flag.via, self.back_end) {
            (Via::IgcOpts | Via::Environment, BackEnd::Vc | BackEnd::Igcmc) => Some(
                Finding::warning(format!(
                    "the VC back end ignores VISAOptions, and so {word}"
                ))
                .fix(format!("write -Xfinalizer '{word}'")),
            ),
            (Via::IgcOpts | Via::Environment, _)
                if given.setting.option.facts.kind == Kind::Text =>
            {
                let message = format!(
                    "{word} can fail on the scalar back end, which garbles text values in VISAOptions"
                );
                Some(Finding::warning(message).fix("use a registry key if there is one"))
            }
            (Via::Xfinalizer, BackEnd::Scalar) if self.shows_its_back_end() => {
                let finding = self.scalar_xfinalizer(flag, repeated)?;
                let words = [word].into_iter().chain(&flag.values).join(" ");
                Some(finding.fix(format!("write -igc_opts 'VISAOptions={words}'")))
            }
            _ => None,
        }
    }

    fn scalar_xfinalizer(&self, flag: &Flag, repeated: &Repeated) -> Option<Finding> {
        let (compiler, own) = (self.compiler, flag.carriage.xfinalizer);
        let carrier = compiler
            .release
            .facts(&OptionId::new(Set::IgcApi, "Xfinalizer"));
        let is_read =
            carrier.is_some_and(|facts| facts.spellings.iter().any(|s| s.opencl_c.admits("")));
        let is_one_word = repeated.finalizers.get(&own) == Some(&1) && flag.values.is_empty();
        if !is_read || !is_one_word {
            let message = format!("outside the VC back end, {compiler} fails on this -Xfinalizer");
            return Some(Finding::error(message));
        }
        let (&last, _) = repeated.finalizers.last_key_value()?;
        let word = &flag.argument.text;
        (own < last).then(|| {
            Finding::warning(format!(
                "only the last -Xfinalizer counts, so {word} is ignored"
            ))
        })
    }

    fn of_another_back_end(&self, Given { flag, setting }: &Given) -> Option<Finding> {
        let (word, back_end) = (&flag.argument.text, self.back_end);
        let fix = match back_end {
            _ if flag.via != Via::Options => return None,
            BackEnd::Scalar if !self.shows_its_back_end() => return None,
            BackEnd::Scalar => "add -vc-codegen, or remove it",
            _ => "remove it",
        };
        let is_read = self
            .compiler
            .facts(setting.option)?
            .back_ends
            .contains(&back_end);
        // An early VC back end knows only part of the API options, and rejects the rest.
        let may_fail = back_end != BackEnd::Scalar
            && flag.channel == Set::IgcApi
            && self.has(Behaviour::InternalInApiString);
        let verb = if may_fail {
            "ignores or rejects"
        } else {
            "ignores"
        };
        (!is_read)
            .then(|| Finding::warning(format!("the {back_end} back end {verb} {word}")).fix(fix))
    }

    /// A SYCL runtime adds `-vc-codegen` by itself, so only ocloc on source is surely scalar.
    fn shows_its_back_end(&self) -> bool {
        self.scope.program == Some(Program::Ocloc) && self.scope.language != Some(Language::SpirV)
    }
}
