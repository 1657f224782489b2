//! The command line: the product's only public interface.

mod arguments;
mod build;
mod candidates;
mod changes;
mod check;
mod compare;
mod compilers;
mod completion;
mod context;
mod cover;
mod default_gpus;
mod explore;
mod export;
mod goals;
mod gpus;
mod json;
mod kernels;
mod list;
mod marks;
mod nvcc;
mod occupancy;
mod outcome;
mod output;
mod patch;
#[cfg(test)]
mod reference;
mod search;
mod set;
mod shared;
mod shell;
mod show;
mod sweep;
mod trial;
mod tune;

use anyhow::Result;
use clap::CommandFactory;

use arguments::{Arguments, Subcommand};
use context::Context;
use outcome::{Outcome, WrongUsage};

pub fn run() -> Outcome {
    shell::complete_if_asked(Arguments::command);
    dispatch(Arguments::from_command_line()).unwrap_or_else(|error| {
        output::tell(format_args!("error: {error:#}"));
        if error.is::<WrongUsage>() {
            Outcome::WrongUsage
        } else {
            Outcome::Failure
        }
    })
}

fn dispatch(arguments: Arguments) -> Result<Outcome> {
    let Arguments {
        shared,
        subcommand,
        explorer,
    } = arguments;
    let Some(subcommand) = subcommand else {
        return explore::run(shared, explorer);
    };
    anyhow::ensure!(
        explorer == explore::Arguments::default(),
        WrongUsage("the explorer's options, such as --query and --kernel, go with no subcommand")
    );
    let context = match subcommand {
        Subcommand::Try(_) => Context::with_any_compilers(shared)?,
        _ => Context::new(shared)?,
    };
    match subcommand {
        Subcommand::Search(arguments) => search::run(&context, arguments),
        Subcommand::List(arguments) => list::run(&context, arguments),
        Subcommand::Show(arguments) => show::run(&context, arguments),
        Subcommand::Gpus(arguments) => gpus::run(&context, arguments),
        Subcommand::Compare(arguments) => compare::run(&context, arguments),
        Subcommand::Set(arguments) => set::set(&context, arguments),
        Subcommand::Unset(arguments) => set::unset(&context, arguments),
        Subcommand::Export(arguments) => export::run(&context, arguments),
        Subcommand::Kernels(arguments) => kernels::run(&context, arguments),
        Subcommand::Occupancy(arguments) => occupancy::run(&context, arguments),
        Subcommand::Try(arguments) => trial::run(&context, arguments),
        Subcommand::Sweep(arguments) => sweep::run(&context, arguments),
        Subcommand::Tune(arguments) => tune::run(&context, arguments),
        Subcommand::Check(arguments) => check::run(&context, arguments),
        Subcommand::Compilers(arguments) => compilers::run(&context, arguments),
        Subcommand::Completions(arguments) => shell::completions(arguments),
        Subcommand::Man => shell::man_page(Arguments::command()),
        Subcommand::HoldClipboard => crate::platform::clipboard::hold().map(|()| Outcome::Success),
    }
}
