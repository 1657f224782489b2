//! The changes that are made to the user's command before the driver is asked about it.

use crate::catalog::{Opt, Tool};
use crate::export::{Macro, Syntax};
use crate::invocation::{Argument, Flag, Invocation, Payload};
use crate::platform::os;

/// Adds `settings` to `base`, in place of the flags that they conflict with, and takes away the flags
/// of the `unspelled` options.
pub fn apply(base: &mut Invocation, settings: Invocation, unspelled: &[&Opt]) {
    let is_replaced = |argument: &Argument| {
        let Some((old, option)) = argument
            .as_flag()
            .and_then(|old| Some((old, old.option()?)))
        else {
            return false;
        };
        let replaces = |new: Flag| {
            // The host keeps the build's own flag, which the device's later one overrides.
            let is_narrower = new.is_bare()
                && new.only_for() == Some("device")
                && matches!(old.only_for(), None | Some("host"));
            !is_narrower && new.option().is_some_and(|new| conflicts(option, new))
        };
        unspelled.contains(&option) || settings.flags().any(replaces)
    };
    base.arguments.retain(|argument| !is_replaced(argument));
    base.arguments.extend(settings.arguments);
}

/// Removes the user's own definitions of `macros`, as `-DNAME=1` or `-D NAME=1`.
pub fn undefine(base: &mut Invocation, macros: &[Macro]) {
    let is_one = |definition: &str| {
        macros
            .iter()
            .any(|own| definition.split('=').next() == Some(&own.name))
    };
    let mut kept: Vec<Argument> = Vec::new();
    for argument in base.arguments.drain(..) {
        let text = argument.word.text.as_str();
        let definition = text
            .strip_prefix("-D")
            .map(|joined| argument.values.first().map_or(joined, String::as_str));
        if is_one(text) && kept.pop_if(|last| last.word.text == "-D").is_some() {
            continue;
        }
        if !definition.is_some_and(is_one) {
            kept.push(argument);
        }
    }
    base.arguments = kept;
}

fn conflicts(old: &Opt, new: &Opt) -> bool {
    let both_choose_registers = old.rules().grfs.is_some() && new.rules().grfs.is_some();
    (old == new && !old.accumulates()) || both_choose_registers
}

/// The link that a `compile` stands for, where the build has recorded none. `None` if the compile
/// makes no object.
pub fn as_link(compile: &Invocation) -> Option<Invocation> {
    let mut link = compile.clone();
    if link
        .arguments
        .iter()
        .any(|argument| argument.word.text == "-emit-llvm")
    {
        return None;
    }
    link.arguments.retain(|argument| {
        let text = argument.word.text.as_str();
        let is_target = argument
            .carriers
            .iter()
            .any(|c| matches!(c.payload, Payload::Targets(_)));
        !(is_target || text == "-c" || text == "-S" || text.ends_with("-device-only"))
    });
    Some(link)
}

/// With it a driver writes into the folder that it runs in, even when it only prints its plan.
pub fn remove_save_temps(command: &mut Invocation) {
    let saves = |argument: &Argument| {
        argument
            .word
            .text
            .trim_start_matches('-')
            .starts_with("save-temps")
    };
    command.arguments.retain(|argument| !saves(argument));
}

/// A word that a shell would act on. hipcc runs clang through one. It quotes only macros and the
/// `source`, and only for a POSIX shell.
pub fn shell_syntax_in(command: &Invocation, source: &str) -> Option<String> {
    if command.tool != Some(Tool::Hipcc) {
        return None;
    }
    let is_active = |word: &String| {
        let is_quoted =
            os::SCRIPT_SHELL == Syntax::Sh && (word.starts_with("-D") || word == source);
        word.contains(['`', '\n'])
            || word.contains("$(")
            || (!is_quoted && word.contains([';', '|', '&', '<', '>']))
    };
    command
        .render()
        .arguments()
        .into_iter()
        .chain([source.to_owned()])
        .find(is_active)
}
