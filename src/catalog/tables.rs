//! The catalog as the build script encodes it and the program decodes it.

use bitcode::{Decode, Encode};

use super::{Feature, Gpu, Opt, Vendor};

#[derive(Encode, Decode)]
pub struct Tables {
    /// Sorted by id.
    pub options: Vec<Opt>,
    pub gpus: Vec<Gpu>,
    /// Capabilities first, then LLVM's subtarget features.
    pub features: Vec<Feature>,
    /// Each vendor's, oldest first.
    pub releases: Vec<Shipped>,
    /// Groups of words and phrases that mean the same to a searcher.
    pub synonyms: Vec<Vec<String>>,
}

/// A shipped release. Its facts stay encoded until someone picks it.
#[derive(Encode, Decode)]
pub struct Shipped {
    pub name: String,
    pub vendor: Vendor,
    pub driver: Option<String>,
    pub span: (usize, usize),
}
