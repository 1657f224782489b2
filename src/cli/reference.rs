//! Writes the manual's page of subcommands from the table that parses them.

use clap::{Arg, Command, CommandFactory};
use itertools::Itertools;

use super::arguments::Arguments;

fn row(argument: &Arg) -> String {
    let mut notes = Vec::from_iter(argument.get_help().map(ToString::to_string));
    let values = argument.get_possible_values();
    if argument.get_action().takes_values() {
        let names = values.iter().map(|value| format!("`{}`", value.get_name()));
        notes.extend((!values.is_empty()).then(|| format!("One of {}", names.format(", "))));
        let defaults = argument.get_default_values().iter();
        notes.extend(defaults.map(|value| format!("The default is {}", value.display())));
    }
    let aliases = argument.get_visible_aliases().into_iter().flatten();
    notes.extend(aliases.map(|alias| format!("Also `--{alias}`")));
    let cells = [
        format!("`{argument}`"),
        notes.join(". ").replace('$', "\\$"),
    ];
    format!(
        "| {} |\n",
        cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
    )
}

/// `title` is the words that name `command`. Only the top one lists the shared options.
fn section(command: &mut Command, title: &str) -> String {
    let usage = command.render_usage().to_string();
    let about = command
        .get_about()
        .map(ToString::to_string)
        .unwrap_or_default();
    let is_own = |argument: &&Arg| {
        argument.get_id() != "help" && (title == "gpuflags" || !argument.is_global_set())
    };
    let rows = command.get_arguments().filter(is_own).map(row).join("");
    let mut text = format!(
        "\n## {title}\n\n{about}.\n\n`{}`\n",
        usage.trim_start_matches("Usage: ")
    );
    if !rows.is_empty() {
        text += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    if let Some(more) = command.get_after_long_help() {
        text += &format!("\n{more}\n");
    }
    for subcommand in command.get_subcommands_mut() {
        if !subcommand.is_hide_set() && subcommand.get_name() != "help" {
            let title = format!("{title} {}", subcommand.get_name());
            text += &section(subcommand, &title);
        }
    }
    text
}

#[test]
fn the_docs_list_every_subcommand() {
    let mut command = Arguments::command();
    command.build();
    let page = format!(
        "# Commands\n\n\
         With no subcommand, `gpuflags` opens the explorer. The options from `--gpu` on go with every subcommand.\n\
         Results go to standard output, and all else to standard error.\n{}",
        section(&mut command, "gpuflags")
    );
    support::assert_generated("docs/reference/commands.md", &page);
}
