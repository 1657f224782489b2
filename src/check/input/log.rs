//! Undoes what terminals, CI services and Docker do to a build's output.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use crate::diagnostic::Fault;
use crate::text::Decoded;
use itertools::Itertools;
use regex_lite::Regex;

/// `text` with plain line ends, and without colour codes and NUL bytes. An error if it is no text.
pub fn cleaned(decoded: Decoded) -> Result<String, Fault> {
    if memchr::memchr3(b'\r', b'\0', 0x1b, decoded.text.as_bytes()).is_none() {
        return Ok(decoded.text);
    }
    if is_binary(&decoded) {
        return Err(
            Fault::new("it holds NUL bytes throughout, so it is not text")
                .fix("save it as UTF-8, or give a built file to `gpuflags kernels`"),
        );
    }
    // Each line is stripped alone, so that an escape which never ends cannot swallow the rest.
    let lines = decoded
        .text
        .split('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let strip = |line: &str| anstream::adapter::strip_str(&line.replace('\0', " ")).to_string();
    Ok(lines.map(strip).join("\n"))
}

/// A log may have a stray NUL or a run of them. Other files have control characters all over.
pub fn is_binary(Decoded { text, had_errors }: &Decoded) -> bool {
    let start = &text[..text.floor_char_boundary(4096)];
    if !start.contains('\0') {
        return false;
    }
    let is_odd = |c: &char| c.is_control() && !c.is_whitespace() && *c != '\x1b';
    let characters = start.chars().dedup_by(|a, b| (*a, *b) == ('\0', '\0'));
    let percent = characters.filter(is_odd).count() * 100 / start.chars().count();
    // About a tenth of random bytes are control characters, and they never decode cleanly.
    start.starts_with("\x7fELF") || percent >= if *had_errors { 5 } else { 20 }
}

/// `text` with spaces in place of line prefixes and of the source lines that diagnostics show.
/// Everything else stays where it is.
pub fn without_noise(text: &str) -> Cow<'_, str> {
    let mut blanked = Cow::Borrowed(text);
    let mut start = 0;
    let mut lines = text.split('\n').peekable();
    while let Some(line) = lines.next() {
        let prefix = prefix_length(line);
        let is_shown_source =
            has_gutter(&line[prefix..]) || lines.peek().is_some_and(|next| is_carets(next));
        let noise = if is_shown_source { line.len() } else { prefix };
        if noise > 0 {
            blanked
                .to_mut()
                .replace_range(start..start + noise, &" ".repeat(noise));
        }
        start += line.len() + 1;
    }
    blanked
}

/// Each line, with its range in `text`.
pub fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.split('\n').scan(0, |start, line| {
        let span = *start..*start + line.len();
        *start = span.end + 1;
        Some((span, line))
    })
}

/// Most prefixes are harmless words. These would start a comment, or get between the lines of one command.
fn prefix_length(line: &str) -> usize {
    const LONGEST: usize = 160;
    #[expect(
        clippy::unwrap_used,
        reason = "the pattern is fixed, and every test of a log uses it"
    )]
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        let prefixes = [
            // A time, which GitHub puts after the names of the job and the step.
            r"(?:[^\t]*\t[^\t]*\t)?\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]? ",
            // Docker's BuildKit.
            r"#\d+ (?:\d+\.\d+ )?",
            r" *=> => # ",
            // The marks of GitHub and Azure.
            r"##\[\w+\]",
            // A root prompt: `root@box:/src#`, `[root@box src]#`, `bash-5.1#`, `/src #`.
            r"(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+(?::[^#]*| [^#\]]*\]| [~/]\S* ?)?|\w*sh-[\d.]+|[~/]\S* ?)# ",
        ];
        Regex::new(&format!("^(?:{})+", prefixes.join("|"))).unwrap()
    });
    let start = &line[..line.floor_char_boundary(LONGEST)];
    let may_have_one =
        start.contains(['#', '\t']) || start.trim_start_matches('[').starts_with("20");
    if !may_have_one {
        return 0;
    }
    PREFIX.find(start).map_or(0, |prefix| prefix.end())
}

/// `   12 | int f(int n) {`
fn has_gutter(line: &str) -> bool {
    let rest = line.trim_start();
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    line.starts_with(' ') && after_number.len() < rest.len() && after_number.starts_with(" | ")
}

/// The line under a source line, with which older compilers point into it.
fn is_carets(line: &str) -> bool {
    line.bytes().all(|byte| b" ~^".contains(&byte)) && line.contains('^')
}
