//! The user's own command, as the base that the settings are put on top of.

use crate::catalog::Opt;
use crate::invocation::llvm::moves_code_generation;
use crate::invocation::{Argument, Flag, Invocation, Payload, Role};

/// Flags that choose what a compile makes. We choose that ourselves.
const STEP_FLAGS: [&str; 9] = [
    "-c",
    "-S",
    "-E",
    "-emit-llvm",
    "--hip-link",
    "--cuda-device-only",
    "--offload-device-only",
    "--cuda-host-only",
    "--offload-host-only",
];

/// The starts of flags that write more files, wherever they like, or pack the code that we read.
const OUTPUT_FLAGS: [&str; 15] = [
    "-M",
    "-save-temps",
    "--save-temps",
    "-save-stats",
    "-ftime-trace",
    "-fproc-stat-report",
    "-fsave-optimization-record",
    "-foptimization-record",
    "-fcrash-diagnostics",
    "-fmodules-cache-path",
    "-fmodule-output",
    "-gsplit-dwarf",
    "-Wp,-M",
    "--offload-compress",
    "--gpu-bundle-output",
];

/// Leaves only the arguments that shape the code: no target, input or output.
pub fn strip(invocation: &mut Invocation) {
    invocation.arguments.retain(shapes_code);
    // The settings must join the user's option strings, since older ocloc reads only one of each.
    for carrier in invocation
        .arguments
        .iter_mut()
        .flat_map(|argument| &mut argument.carriers)
    {
        carrier.index = 0;
    }
}

fn shapes_code(argument: &Argument) -> bool {
    let text = argument.word.text.as_str();
    let is_target = argument
        .carriers
        .iter()
        .any(|carrier| matches!(carrier.payload, Payload::Targets(_)));
    let is_drivers = argument.carriers.is_empty();
    let is_output_flag =
        STEP_FLAGS.contains(&text) || OUTPUT_FLAGS.iter().any(|flag| text.starts_with(flag));
    !is_target
        && !matches!(argument.role, Role::Input | Role::Output)
        && !(is_drivers && is_output_flag)
}

/// Adds `settings` to `base`, in place of the flags that they conflict with.
pub fn apply(base: &mut Invocation, settings: Invocation) {
    let set: Vec<&Opt> = settings.flags().filter_map(Flag::option).collect();
    let is_replaced = |argument: &Argument| {
        let own = argument.as_flag().and_then(Flag::option);
        own.is_some_and(|own| set.iter().any(|new| conflicts(own, new)))
    };
    base.arguments.retain(|argument| !is_replaced(argument));
    base.arguments.extend(settings.arguments);
}

fn conflicts(old: &Opt, new: &Opt) -> bool {
    let both_choose_registers = old.rules().grfs.is_some() && new.rules().grfs.is_some();
    (old == new && !old.accumulates()) || both_choose_registers
}

/// Removes the flags that make a compile yield IR instead of code, and returns those that were on.
pub fn remove_deferring_flags(invocation: &mut Invocation) -> Vec<&'static Opt> {
    let deferring = |argument: &Argument| {
        let flag = argument.as_flag()?;
        let option = flag
            .option()
            .filter(|option| moves_code_generation(option))?;
        let negation = option.rules().driver.as_deref()?.negation.as_deref();
        (negation != Some(flag.text())).then_some(option)
    };
    let mut removed: Vec<_> = invocation.arguments.iter().filter_map(deferring).collect();
    removed.dedup();
    invocation
        .arguments
        .retain(|argument| deferring(argument).is_none());
    removed
}
