//! From a symbol to the name in the source.

use std::fmt;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

use crate::text::{identifiers, one_line};

/// A mangled name can refer back to its own parts, and so expand without bound.
const LONGEST_DEMANGLED: usize = 1 << 15;
const DEEPEST_MANGLING: u32 = 256;

/// `symbol` itself if it is no mangled C++ name.
pub fn demangle(symbol: &str) -> String {
    demangle_with_effort(symbol).0
}

/// Also gives the bytes that were written on the way, which are many if the name grew too long.
pub(super) fn demangle_with_effort(symbol: &str) -> (String, usize) {
    struct Bounded(String);
    impl fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            (self.0.len() <= LONGEST_DEMANGLED)
                .then_some(())
                .ok_or(fmt::Error)
        }
    }
    let mut text = Bounded(String::new());
    let mut write = || {
        // Without this, a kernel named `f` would be read as the type `float`.
        symbol.strip_prefix("_Z")?;
        let parsing = ParseOptions::default().recursion_limit(DEEPEST_MANGLING);
        let printing = DemangleOptions::new().recursion_limit(DEEPEST_MANGLING);
        let parsed = Symbol::new_with_options(symbol, &parsing).ok()?;
        parsed.structured_demangle(&mut text, &printing).ok()
    };
    let name = if write().is_some() { &text.0 } else { symbol };
    (one_line(name).into_owned(), text.0.len())
}

/// `scan` of `void ns::scan<float, 8>(float*)`.
pub fn function_name(demangled: &str) -> &str {
    let ends_name = |&(index, _): &(usize, &str)| !demangled[index..].starts_with("(anonymous");
    let end = demangled.match_indices(['<', '(']).find(ends_name);
    let name = &demangled[..end.map_or(demangled.len(), |(index, _)| index)];
    identifiers(name).last().unwrap_or(demangled)
}
