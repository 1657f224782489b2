//! Reads what a carrier carries.

use super::carriers::{self, Cargo};
use super::recognise::driver_flags;
use super::scan::{Frame, Scanned, Scanner};
use super::scope::{Language, Program, Step, Via, clipped, is_computed};
use super::words::Word;
use crate::catalog::Set;
use crate::export::{FINALIZER_WORDS, KEY_BYTES};
use crate::selection::Finding;

impl Scanner {
    pub fn unload(&mut self, frame: &mut Frame, cargo: Cargo, text: &str) -> Scanned {
        // `${NAME:-default}` stands for its default, inside quotes as outside.
        let default = || {
            Some(
                text.strip_prefix("${")?
                    .strip_suffix('}')?
                    .split_once(":-")?
                    .1,
            )
        };
        let text = default().unwrap_or(text);
        let only_for = frame.only_for.clone();
        let inner = |channel| Frame {
            channel,
            only_for: only_for.clone(),
            ..Frame::default()
        };
        match cargo {
            Cargo::Nothing => {}
            Cargo::LlvmOption if text.contains(" -") => {
                return self.llvm_option_and_more(frame, text);
            }
            Cargo::LlvmOption if is_computed(text) && !text.starts_with('-') => {}
            Cargo::LlvmOption => {
                self.flag(frame, text, Set::Amdgpu, frame.linker.unwrap_or(Via::Mllvm))
            }
            Cargo::LlvmOptions => {
                return self.nested(&mut inner(Some((Set::Amdgpu, Via::Mllvm))), text);
            }
            Cargo::Word | Cargo::LinkerWord(_) => {
                if let Cargo::LinkerWord(via) = cargo {
                    frame.linker = Some(via);
                }
                let word = Word {
                    text: text.trim_start_matches("amdgcn-amd-amdhsa=").into(),
                    span: 0..0,
                    quote: None,
                };
                return self.deeper(|scanner| scanner.command_word(frame, &word));
            }
            Cargo::Features => text
                .split(',')
                .for_each(|feature| self.feature(frame, feature)),
            Cargo::Targets(role) => self.targets(text, role, ""),
            Cargo::SyclBackEnd => return self.sycl_back_end(text),
            // Other programs have an `-options` too.
            Cargo::Api(Via::Options) if self.scope.program.is_none() && !text.contains('-') => {}
            Cargo::Api(via) => {
                self.carriage.options += u32::from(via == Via::Options && frame.only_for.is_none());
                return self.nested(&mut inner(Some((Set::IgcApi, via))), text);
            }
            Cargo::Internal(via) => {
                return self.nested(&mut inner(Some((Set::IgcInternal, via))), text);
            }
            Cargo::DeviceOptions => {
                (frame.only_for, frame.pending) = (
                    Some(clipped(text).to_owned()),
                    Some(Cargo::Api(Via::Options)),
                )
            }
            Cargo::Keys => return self.keys(frame, text),
            Cargo::Finalizer(via) => {
                self.carriage.xfinalizer += u32::from(via == Via::Xfinalizer);
                self.check_finalizer_limits(text, via);
                // `VISAOptions` is split at these too.
                let text = if via == Via::Xfinalizer {
                    text.into()
                } else {
                    text.replace([',', '='], " ")
                };
                return self.nested(&mut inner(Some((Set::Visa, via))), &text);
            }
        }
        Ok(())
    }

    fn llvm_option_and_more(&mut self, frame: &mut Frame, text: &str) -> Scanned {
        if self.scope.program.is_some() {
            let finding =
                Finding::error("-mllvm takes one option, so LLVM reads all of this as one");
            self.slip(text, finding.fix("put -mllvm before each option"));
        }
        let (channel, only_for) = (Some((Set::Amdgpu, Via::Mllvm)), frame.only_for.clone());
        let mut inner = Frame {
            channel,
            only_for,
            ..Frame::default()
        };
        self.nested(&mut inner, &text.replace("-mllvm ", ""))
    }

    /// `+cumode` stands for `-mcumode`, and `-xnack` for the target ID's `:xnack-`.
    fn feature(&mut self, frame: &mut Frame, feature: &str) {
        let Some((sign @ ("+" | "-"), name)) = feature.split_at_checked(1) else {
            return;
        };
        if driver_flags().any(|driver| driver.feature.as_deref() == Some(name)) {
            self.flag(frame, &format!("{sign}{name}"), Set::Clang, Via::Features);
        }
    }

    /// Ahead of time these are ocloc's arguments, and otherwise the API options themselves.
    fn sycl_back_end(&mut self, text: &str) -> Scanned {
        if !text.contains("--offload-arch") {
            self.scope.speaks(Language::SpirV);
        }
        let is_for_ocloc = text.contains("-device ");
        let (program, flags_before) = (self.scope.program, self.scope.flags.len());
        self.scope.program = is_for_ocloc.then_some(Program::Ocloc);
        let result = self.nested(&mut Frame::default(), text);
        self.scope.program = program;

        let carried = self.scope.flags.get_mut(flags_before..).unwrap_or_default();
        for flag in carried.iter_mut().filter(|flag| flag.via == Via::Nothing) {
            flag.via = if is_for_ocloc {
                Via::OclocArgument
            } else {
                Via::Options
            };
        }
        if !carried.is_empty() && program.is_none() && self.scope.step == Step::Unknown {
            self.scope.step = Step::Link;
        }
        result
    }

    fn keys(&mut self, frame: &mut Frame, list: &str) -> Scanned {
        self.carriage.igc_opts += 1;
        for item in list
            .split(',')
            .flat_map(split_at_spaces)
            .filter(|item| !item.is_empty())
        {
            match item.split_once('=') {
                _ if item.starts_with('-') => {
                    let finding = Finding::warning(format!(
                        "IGC ignores {item}: in -igc_opts a comma starts the next key"
                    ));
                    self.slip(
                        item,
                        finding.fix(format!(
                            "write 'VISAOptions=... {item}', with spaces between the options"
                        )),
                    );
                }
                Some((key, value)) => match carriers::of_key(key, Via::IgcOpts) {
                    Some(cargo) => self.unload(frame, cargo, value)?,
                    None => self.flag(frame, item, Set::IgcKeys, Via::IgcOpts),
                },
                None if is_computed(item) => {}
                None => self.slip(
                    item,
                    Finding::warning(format!("IGC ignores {item}, a key with no value"))
                        .fix(format!("write {item}=1")),
                ),
            }
        }
        Ok(())
    }

    fn check_finalizer_limits(&mut self, text: &str, via: Via) {
        let (first, words) = (
            text.split(' ').next().unwrap_or(text),
            text.split_whitespace().count(),
        );
        if text.len() > KEY_BYTES && via != Via::Xfinalizer {
            let message = format!(
                "VISAOptions is {} bytes, and IGC cuts it at {KEY_BYTES}",
                text.len()
            );
            self.slip(first, Finding::error(message).fix("remove some options"));
        } else if words > FINALIZER_WORDS {
            let message = format!(
                "these are {words} words, and a finalizer with assertions takes {FINALIZER_WORDS}"
            );
            self.slip(first, Finding::warning(message).fix("remove some options"));
        } else if via == Via::IgcOpts && text.contains('=') {
            let finding = Finding::warning("recent IGC ignores a VISAOptions that holds `=`");
            self.slip(
                first,
                finding.fix("put a space before a value, and a comma before the next key"),
            );
        }
    }
}

/// A space ends a number as a comma does, while text runs on to the comma.
fn split_at_spaces(item: &str) -> Vec<&str> {
    let is_numeric_key = |word: &str| {
        word.split_once('=')
            .is_some_and(|(_, value)| value.parse::<u64>().is_ok())
    };
    let (mut items, mut rest) = (Vec::new(), item.trim());
    while let Some((first, more)) = rest
        .split_once(' ')
        .filter(|(first, _)| is_numeric_key(first))
    {
        items.push(first);
        rest = more.trim_start();
    }
    items.push(rest);
    items
}
