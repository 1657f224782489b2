//! Reads the payloads that are LLVM's options and features.

use super::recognise::{feature, is_listed_value};
use crate::catalog::Set;
use crate::invocation::parse::{Parse, Token, Tokens};
use crate::invocation::{Carrier, Join, Payload, Role, TargetRole, TooDeep, is_computed};
use crate::selection::Finding;

impl Parse<'_> {
    /// The payload of `-mllvm`.
    pub(in crate::invocation) fn llvm_option(
        &mut self,
        token: Token,
        rest: &mut Tokens,
    ) -> Result<(), TooDeep> {
        let text = token.word.text.as_str();
        if let Some(inner) = text.strip_prefix("-mllvm=") {
            let inner = token.inner(token.word.part(inner), super::carriers::joined_mllvm())?;
            return self.llvm_option(inner, rest);
        }
        if text.contains(" -") {
            if self.invocation.tool.is_some() {
                let finding =
                    Finding::error("-mllvm takes one option, so LLVM reads all of this as one")
                        .fix("put -mllvm before each option");
                self.invocation.syntax_error(&token.word, finding);
            }
            self.llvm_options(&token.part(text.replace("-mllvm ", "")));
        } else {
            self.llvm_word(token, rest);
        }
        Ok(())
    }

    /// The payload of rustc's `-Cllvm-args`.
    pub(in crate::invocation) fn llvm_options(&mut self, list: &Token) {
        let words = list.word.text.split_whitespace();
        let mut tokens: Tokens = words.map(|word| list.part(word)).collect();
        while let Some(token) = tokens.pop_front() {
            self.llvm_word(token, &mut tokens);
        }
    }

    fn llvm_word(&mut self, token: Token, rest: &mut Tokens) {
        let text = token.word.text.as_str();
        if text.is_empty() || (is_computed(text) && !text.starts_with('-')) {
            return self.push(token, Role::Other);
        }
        let set = Set::of_llvm_option(text.trim_start_matches('-'));
        self.flag(token, set, rest);
    }

    /// `+cumode` stands for `-mcumode`, and `-xnack` for the target ID's `:xnack-`.
    pub(in crate::invocation) fn features(&mut self, list: &Token) {
        for item in list.word.text.split(',') {
            let role = feature(item).map_or(Role::Other, |option| Role::Flag(option.id().set));
            self.push(list.part(item), role);
        }
    }

    /// Reports the ways in which people misplace the payload of `-mllvm` or `--offload-arch`.
    pub(in crate::invocation) fn check_llvm_carrier(
        &mut self,
        token: &Token,
        carrier: &Carrier,
        has_payload: bool,
    ) {
        let (name, invocation) = (&carrier.name, &mut *self.invocation);
        let xarch = token
            .carriers
            .iter()
            .find(|outer| outer.name.starts_with("-Xarch_"));
        let finding = match (carrier.payload, carrier.join, xarch) {
            (Payload::LlvmOption, Join::Space, Some(xarch)) => Finding::error(
                "-Xarch_ carries one word, so -mllvm cannot be followed by its option",
            )
            .fix(format!("write {} -mllvm=OPTION", xarch.name)),
            (Payload::LlvmOption, ..) if !has_payload && invocation.tool.is_some() => {
                Finding::error("-mllvm has no option after it")
                    .fix("add the option, or remove -mllvm")
            }
            (Payload::Targets(TargetRole::OffloadArch), Join::Space, _)
                if invocation.is_clang_driver() =>
            {
                Finding::error(format!("clang rejects {name} with no `=` after it"))
                    .fix(format!("write {name}=GPU, as one word"))
            }
            _ => return,
        };
        invocation.syntax_error(&token.word, finding);
    }
}

/// The value of an LLVM option that has no `=`, if the next words hold one.
pub(in crate::invocation) fn take_value(option: &Token, rest: &mut Tokens) -> Vec<String> {
    let text_at = |index: usize| Some(rest.get(index)?.word.text.as_str());
    let is_value = |text: &&str| !text.is_empty() && !is_flag(text);
    let has_own_mllvm = option
        .carriers
        .last()
        .is_some_and(|c| c.payload == Payload::LlvmOption);
    let name = option.word.text.trim_start_matches('-');
    let length = match text_at(0) {
        _ if name.contains('=') => 0,
        Some("-mllvm") if text_at(1).filter(is_value).is_some() => 2,
        // To clang, a second word after `-mllvm` is an input file. A boolean there is a known mistake.
        Some(text) if has_own_mllvm => usize::from(is_boolean(text)),
        Some(text) if is_value(&text) => usize::from(
            is_boolean(text) || text.parse::<f64>().is_ok() || is_listed_value(name, text),
        ),
        _ => 0,
    };
    Vec::from_iter(
        rest.drain(..length)
            .next_back()
            .map(|token| token.word.text),
    )
}

/// As opposed to a value, which may be a negative number.
pub(in crate::invocation) fn is_flag(text: &str) -> bool {
    text.starts_with('-') && text.parse::<i64>().is_err()
}

fn is_boolean(text: &str) -> bool {
    super::recognise::BOOLEANS.contains(&text)
}
