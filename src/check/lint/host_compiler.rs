//! GPU flags in a command of gcc or another compiler that takes none.

use crate::catalog::{Set, Tool};
use crate::invocation::llvm::recognise::is_for_gpus;
use crate::invocation::{Argument, Invocation, Payload, Role, TargetRole, Word};
use crate::selection::Finding;

/// An error at the first of them. gcc's own offloading has other flags, which pass.
pub fn gpu_flag(invocation: &Invocation) -> Option<(&Word, Finding)> {
    let program = invocation
        .program
        .first()
        .filter(|_| invocation.tool == Some(Tool::Other))?;
    let mut arguments = invocation.arguments.iter();
    let (argument, compiler) = arguments.find_map(|one| Some((one, compiler_for(one)?)))?;
    let flag = argument
        .carriers
        .first()
        .map_or(&argument.word.text, |carrier| &carrier.name);
    let finding = Finding::error(format!(
        "{program} rejects {flag}, which is for a GPU compiler"
    ));
    Some((
        &argument.word,
        finding.fix(format!("compile this file with {compiler}")),
    ))
}

/// The compiler that takes `argument`, if it is only for GPUs and given to the program itself.
fn compiler_for(argument: &Argument) -> Option<&'static str> {
    const AMD: Option<&str> = Some("hipcc or clang");
    let outermost = argument.carriers.first().map(|carrier| carrier.payload);
    match (outermost, argument.role) {
        (Some(Payload::Targets(TargetRole::OffloadArch) | Payload::LlvmOption), _) => AMD,
        (Some(Payload::Targets(TargetRole::Sycl) | Payload::OclocArguments), _) => Some("icpx"),
        (None, Role::Flag(Set::Clang)) => AMD.filter(|_| {
            argument
                .as_flag()
                .is_some_and(|flag| is_for_gpus(flag.name()))
        }),
        _ => None,
    }
}
