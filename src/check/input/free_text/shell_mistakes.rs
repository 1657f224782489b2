//! Where a script's shell cuts or joins a flag otherwise than was meant. Only a known shell is judged.

use super::lexer::{Dialect, Lexeme};
use crate::catalog::Tool;
use crate::check::input::build_files::mentions_flags;
use crate::diagnostic::Finding;
use crate::diagnostic::rules::{SplitByShell, WordSplitting};
use crate::invocation::Invocation;
use crate::invocation::targets::resembles_gpu;

/// An invocation that holds only the mistakes of a statement, whose `lexemes` are from `text`.
pub fn of(lexemes: &[Lexeme], text: &str, dialect: Dialect) -> Invocation {
    let mut mistakes = Invocation::default();
    if dialect == Dialect::Any {
        return mistakes;
    }
    let mut tool = None;
    for (at, Lexeme { word, is_quoted }) in lexemes.iter().enumerate() {
        let (written, after) = (&text[word.span.clone()], &text[word.span.end..]);
        let is_ours = tool.and_then(Tool::vendor).is_some() || mentions_flags(&word.text);
        let next = lexemes.get(at + 1).map_or("", |next| &next.word.text);
        let mistake = match dialect {
            Dialect::Sh | Dialect::Powershell
                if after.starts_with(';') && written.contains("=gfx") && resembles_gpu(next) =>
            {
                Some(SplitByShell::AtSemicolon { lost: next }.into())
            }
            _ if *is_quoted && tool == Some(Tool::Clang) => quoted_pair(&word.text),
            Dialect::Powershell if is_ours => split_by_powershell(written),
            _ => None,
        };
        mistakes
            .syntax_errors
            .extend(mistake.map(|finding| (word.clone(), finding)));
        // Further on, a compiler may be only an argument of a program that splits what follows.
        if at == 0 {
            tool = Tool::of_program(&word.text);
        }
    }
    mistakes
}

fn quoted_pair(text: &str) -> Option<Finding> {
    let (first, second) = text
        .split_once(' ')
        .filter(|(first, _)| *first == "-mllvm")?;
    Some(
        WordSplitting::TwoInOne {
            text,
            first,
            second,
        }
        .into(),
    )
}

fn split_by_powershell(written: &str) -> Option<Finding> {
    if !written
        .strip_prefix('-')?
        .starts_with(|c: char| c.is_ascii_alphabetic())
    {
        return None;
    }
    // A workflow fills in its own expressions before the shell sees them.
    let written = written.split("${{").next()?;
    // After a colon or a quote it reads the rest as any other argument.
    let (before, after) = written.split_at(written.find(['.', ',', '$', ':', '"', '\''])?);
    match after.as_bytes()[0] {
        b'.' => Some(SplitByShell::AtDot { before, after }.into()),
        b'$' if !after.contains(['"', '\'']) => {
            Some(SplitByShell::NotExpanded { word: written }.into())
        }
        b',' => Some(SplitByShell::AtComma { word: written }.into()),
        _ => None,
    }
}
