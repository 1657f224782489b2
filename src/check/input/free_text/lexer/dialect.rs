//! The language of a text, as far as it changes what quotes, escapes and comments are.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Dialect {
    /// Make, Python and the like, or unknown. It is read much as sh is.
    #[default]
    Any,
    Sh,
    Cmd,
    Powershell,
}

impl Dialect {
    pub fn of_file(name: &str) -> Self {
        let extension = name
            .rsplit_once('.')
            .map(|(_, end)| end.to_ascii_lowercase());
        match extension.as_deref() {
            Some("sh" | "bash" | "sbatch") => Dialect::Sh,
            Some("bat" | "cmd") => Dialect::Cmd,
            Some("ps1" | "psm1") => Dialect::Powershell,
            _ => Dialect::Any,
        }
    }

    pub fn is_of_windows(self) -> bool {
        matches!(self, Dialect::Cmd | Dialect::Powershell)
    }

    /// For one `line` of a text that may hold several languages, such as a README.
    pub fn within(self, line: &str) -> Self {
        const SIGNS: [&str; 4] = ["$env:", "$PSNative", "-igc_opts ''", "-Xfinalizer ''"];
        match self {
            Dialect::Any
                if line.contains(['$', '\'']) && SIGNS.iter().any(|sign| line.contains(sign)) =>
            {
                Dialect::Powershell
            }
            _ => self,
        }
    }

    /// Whether this mark at the end of a line joins the next one to it.
    pub(super) fn continues_with(self, mark: u8) -> bool {
        match self {
            Dialect::Any | Dialect::Sh => b"\\^`".contains(&mark),
            Dialect::Cmd => mark == b'^',
            Dialect::Powershell => mark == b'`',
        }
    }

    /// The length of the comment that `rest` starts with, if it does.
    pub(super) fn comment(self, rest: &[u8]) -> Option<usize> {
        let is_remark = |start: &[u8]| {
            let word = start
                .get(..3)
                .is_some_and(|word| word.eq_ignore_ascii_case(b"rem"));
            word && start.get(3).is_none_or(u8::is_ascii_whitespace)
        };
        let end: &[u8] = match (self, rest) {
            (Dialect::Cmd, [b':', b':', ..]) => b"\n",
            (Dialect::Cmd, [b'@', start @ ..] | start) if is_remark(start) => b"\n",
            (Dialect::Cmd, _) => return None,
            (Dialect::Powershell, [b'<', b'#', ..]) => b"#>",
            (_, [b'#', ..] | [b'/', b'/', b' ', ..]) => b"\n",
            _ => return None,
        };
        Some(memchr::memmem::find(rest, end).unwrap_or(rest.len()))
    }

    /// Whether `rest` starts with a mark that makes the next character plain. `quote` is the one
    /// that is open.
    pub(super) fn is_escape(self, rest: &[u8], quote: Option<u8>) -> bool {
        match (self, quote, rest) {
            (Dialect::Any | Dialect::Sh, None, [b'\\', next, ..]) => b"\"'\\ ;$".contains(next),
            (Dialect::Any | Dialect::Sh, Some(b'"'), [b'\\', next, ..]) => {
                b"\"\\$`/".contains(next)
            }
            (Dialect::Cmd, _, [b'\\', b'"', ..]) => true,
            (Dialect::Cmd, None, [b'^', b'!'..=b'~', ..]) => true,
            (Dialect::Powershell, None | Some(b'"'), [b'`', b'!'..=b'~', ..]) => true,
            (Dialect::Powershell, Some(quote), [first, next, ..]) => {
                // A script for Windows PowerShell has a backslash before each quote for a program.
                [*first, *next] == [quote; 2] || (quote, *first, *next) == (b'\'', b'\\', b'"')
            }
            _ => false,
        }
    }
}
