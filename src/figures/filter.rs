//! Which kernels of a file are of interest.

use super::Kernel;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum KernelFilter {
    #[default]
    All,
    /// Those whose demangled name or symbol contains this, in any letter case.
    Containing(String),
    /// The one with this very symbol.
    Symbol(String),
}

impl KernelFilter {
    /// As `--name` gives it.
    pub fn from_name(name: Option<String>) -> Self {
        name.map_or(Self::All, Self::Containing)
    }

    pub fn matches(&self, kernel: &Kernel) -> bool {
        match self {
            Self::All => true,
            Self::Containing(text) => {
                let text = text.to_ascii_lowercase();
                [&kernel.demangled, &kernel.name]
                    .iter()
                    .any(|name| name.to_ascii_lowercase().contains(&text))
            }
            Self::Symbol(symbol) => kernel.name == *symbol,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_picks_no_kernel_with_a_longer_name() {
        let kernels = ["gemm", "gemm2"].map(|name| Kernel::new(name, []));
        let picks = |filter: KernelFilter| kernels.each_ref().map(|kernel| filter.matches(kernel));
        assert_eq!(picks(KernelFilter::Symbol("gemm".into())), [true, false]);
        assert_eq!(picks(KernelFilter::Containing("GEMM".into())), [true, true]);
    }
}
