//! Finds commands, lists and variables in text whose language is unknown: shell, Make, Python,
//! YAML, a log. It guesses, and so is the last resort. Nothing is expanded or run.
//!
//! `lexer` splits the text into statements. `statement` cuts those into commands, which are
//! parsed. `mentions` then looks for variables and GPUs among the words that are left over.

mod branches;
mod lexer;
mod mentions;
mod shell_mistakes;
mod statement;
mod typography;
mod workflow;

use std::ops::Range;

pub use branches::conditions;
pub use lexer::{Dialect, Lexeme, split};
use lexer::{Lexer, starts_command};
pub use mentions::Surroundings;
pub use statement::read as read_statement;

use super::build_files::mentions_flags;
use super::collector::Collector;
use super::limits::{MAX_COMMAND_BYTES, refuse_long_command};
use super::log::{self, lines};
use crate::catalog::Tool;
use crate::diagnostic::Fault;
use crate::diagnostic::rules::UnreadInput;
use crate::invocation::{Invocation, Word};

pub fn read_script(text: &str, dialect: Dialect, collector: &mut Collector) -> Result<(), Fault> {
    let text = match dialect {
        Dialect::Any => &without_docstrings(text),
        _ => text,
    };
    read_statements(text, 0..text.len(), dialect, collector).map(drop)
}

pub fn read_workflow(text: &str, collector: &mut Collector) -> Result<(), Fault> {
    for (part, dialect) in workflow::parts(text) {
        read_statements(text, part, dialect, collector)?;
    }
    Ok(())
}

/// Python's docstrings are prose. They are replaced by spaces, so that the spans of words hold.
fn without_docstrings(text: &str) -> String {
    const QUOTES: &str = "\"\"\"";
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((code, after)) = rest.split_once(QUOTES)
        && let Some(length) = after.find(QUOTES)
    {
        let string = &rest[code.len()..][..length + 2 * QUOTES.len()];
        let last_line = code.lines().rfind(|line| !line.trim().is_empty());
        let starts_block =
            last_line.is_none_or(|line| line.ends_with(':') || line.starts_with('#'));
        kept += code;
        if starts_block {
            kept.extend(
                string
                    .bytes()
                    .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
            );
        } else {
            kept += string;
        }
        rest = &rest[code.len() + string.len()..];
    }
    kept + rest
}

/// Reads text that may be a log or a session at a prompt, and reports the commands that it misses.
pub fn read_log(text: &str, collector: &mut Collector) -> Result<(), Fault> {
    let text = without_root_prompts(without_remarks(log::without_noise(text).into()));
    let understood = read_statements(&text, 0..text.len(), Dialect::Any, collector)?;
    for line in missed_commands(&text, &understood) {
        let word = Word {
            text: text[line.clone()].trim().to_owned(),
            span: line,
        };
        let mut invocation = Invocation::default();
        invocation.syntax_error(&word, UnreadInput::Line);
        (collector.sink)(invocation)?;
    }
    Ok(())
}

/// `text` with spaces in place of what programs say about flags.
fn without_remarks(mut text: String) -> String {
    let remarks =
        lines(&text).filter_map(|(span, line)| Some(span.start + remark(line)?..span.end));
    for span in Vec::from_iter(remarks) {
        text.replace_range(span.clone(), &" ".repeat(span.len()));
    }
    text
}

/// Where `line` starts to speak of flags that may not be the build's.
fn remark(line: &str) -> Option<usize> {
    const LABELS: [&str; 6] = [
        "warning:", "Warning:", "WARNING:", "note:", "remark:", "hint:",
    ];
    // ocloc repeats its command for each device without the quotes, which would make it a wrong one.
    if line.contains("Command was: ") && line.contains("options -") {
        return Some(0);
    }
    let label = LABELS.iter().filter_map(|label| line.find(label)).min()?;
    // cargo passes on a build script's commands as warnings.
    (!looks_like_compile(line)).then_some(label)
}

/// `# ` before a command is a root prompt, unless a command without it shows that this is a script.
fn without_root_prompts(mut text: String) -> String {
    let mut prompts = Vec::new();
    for (span, line) in lines(&text).filter(|(_, line)| looks_like_compile(line)) {
        match line.trim_start().strip_prefix("# ") {
            Some(command) if starts_command(command) => {
                prompts.push(span.end - line.trim_start().len());
            }
            Some(_) => {}
            None => {
                prompts.clear();
                break;
            }
        }
    }
    for prompt in prompts {
        text.replace_range(prompt..=prompt, " ");
    }
    text
}

/// Returns the spans of the statements that held a GPU flag or a target.
fn read_statements(
    text: &str,
    part: Range<usize>,
    dialect: Dialect,
    collector: &mut Collector,
) -> Result<Vec<Range<usize>>, Fault> {
    collector.parser.is_for_windows = dialect.is_of_windows();
    let mut lexer = Lexer::of(text, part, dialect);
    let mut understood = Vec::new();
    while let Some(lexemes) = next_statement(&mut lexer)? {
        let span = lexemes
            .first()
            .zip(lexemes.last())
            .map(|(a, z)| a.word.span.start..z.word.span.end);
        if dialect != Dialect::Any && only_prints(&lexemes, text) {
            continue;
        }
        (collector.sink)(shell_mistakes::of(&lexemes, text, dialect))?;
        if read_statement(lexemes, Surroundings::default(), collector)? {
            understood.extend(span);
        }
    }
    Ok(understood)
}

/// Whether a shell's statement only shows a message, which goes into no file, pipe or variable.
fn only_prints(lexemes: &[Lexeme], text: &str) -> bool {
    const PRINTERS: [&str; 5] = ["echo", "@echo", "printf", "write-host", "write-output"];
    let (Some(first), Some(last)) = (lexemes.first(), lexemes.last()) else {
        return false;
    };
    let (start, end) = (first.word.span.start, last.word.span.end);
    let next = text[end..].trim_start_matches(' ').chars().next();
    PRINTERS
        .iter()
        .any(|name| name.eq_ignore_ascii_case(&first.word.text))
        && !text[start..end].contains('>')
        && !next.is_some_and(|next| ">|)`".contains(next))
}

fn next_statement(lexer: &mut Lexer) -> Result<Option<Vec<Lexeme>>, Fault> {
    if lexer.is_at_end() {
        return Ok(None);
    }
    lexer.start_statement();
    let (mut lexemes, mut bytes) = (Vec::new(), 0);
    while let Some(lexeme) = lexer.next_in_statement()? {
        bytes += lexeme.word.text.len() + 1;
        refuse_long_command(bytes)?;
        lexemes.push(lexeme);
        // A bracket that is never closed would make one statement of all the rest.
        if bytes > MAX_COMMAND_BYTES / 2 && lexer.is_at_line_end() {
            break;
        }
    }
    Ok(Some(lexemes))
}

/// The lines that look like a compile, and lie in no statement that was understood.
fn missed_commands(text: &str, understood: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_understood = |line: &Range<usize>| {
        let next = understood.partition_point(|statement| statement.end <= line.start);
        understood
            .get(next)
            .is_some_and(|statement| statement.start < line.end)
    };
    lines(text)
        .filter(|(span, line)| !is_understood(span) && looks_like_compile(line))
        .map(|(span, _)| span)
        .collect()
}

/// Whether `line` names a GPU compiler and one of its flags.
fn looks_like_compile(line: &str) -> bool {
    let is_compiler = |word: &str| Tool::of_program(word).and_then(Tool::vendor).is_some();
    mentions_flags(line) && line.split([' ', '\t', '"', '\'', '#']).any(is_compiler)
}
