//! Joins a flag and the values that follow it as words of their own.

use super::recognise::{is_listed_value, spelled};
use super::scan::{Frame, Scanner};
use super::scope::Flag;
use crate::catalog::Set;

impl Scanner {
    /// Returns whether `text` belonged to the last flag and to nothing else.
    pub fn take_as_value(&mut self, frame: &mut Frame, text: &str) -> bool {
        let Some(last) = self.scope.flags.last_mut() else {
            return false;
        };
        if text == "-mllvm" && last.channel == Set::Amdgpu {
            // LLVM takes a value from the next `-mllvm`, so it is still awaited.
            return false;
        }
        if !is_value_of(last, frame, text) {
            frame.awaited = 0;
            return false;
        }
        let is_carried = frame.pending.take().is_some() || last.is_uncarried();
        // After one `-mllvm`, a second word is an input file to clang.
        if last.channel != Set::Amdgpu || is_carried || is_boolean(text) {
            last.values.push(text.to_owned());
        }
        frame.awaited = frame.awaited.saturating_sub(1);
        !(last.may_be_cmakes() && text.contains('='))
    }
}

fn is_value_of(flag: &Flag, frame: &Frame, text: &str) -> bool {
    let is_awaited = frame.awaited > 0;
    match flag.channel {
        // The value of `-llvm-options` is itself a flag.
        Set::IgcInternal if is_awaited => spelled(text, Set::IgcInternal).is_none(),
        _ if text.is_empty() || is_flag(text) => false,
        Set::Amdgpu if is_awaited => {
            let is_literal = is_boolean(text) || text.parse::<f64>().is_ok();
            let is_choice = flag.is_uncarried() && is_listed_value(flag.split().0, text);
            is_literal || is_choice || frame.pending.is_some()
        }
        // The finalizer has no files among its words, so even a stray one is the last flag's.
        Set::Visa => {
            is_awaited || (frame.has_flag && matches!(frame.channel, Some((Set::Visa, _))))
        }
        _ => is_awaited,
    }
}

fn is_flag(text: &str) -> bool {
    text.starts_with('-') && text.parse::<i64>().is_err()
}

pub fn is_boolean(text: &str) -> bool {
    matches!(
        text,
        "true" | "false" | "True" | "False" | "TRUE" | "FALSE" | "0" | "1"
    )
}
