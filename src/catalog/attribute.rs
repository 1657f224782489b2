//! An attribute or pragma that does in source what a flag does on the command line.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use strum::Display;

use super::{OptionId, Vendor};

#[derive(Debug, Serialize, Deserialize, Encode, Decode)]
#[serde(tag = "kind", rename = "attribute")]
pub struct Attribute {
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub vendor: Vendor,
    pub language: KernelLanguage,
    pub summary: String,
    pub description: String,
    pub keywords: Vec<String>,
    pub example: String,
    /// The options that do the same, or pursue the same end, for a whole compile.
    pub options: Vec<OptionId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, Encode, Decode, Display)]
#[serde(rename_all = "lowercase")]
pub enum KernelLanguage {
    #[strum(to_string = "HIP")]
    Hip,
    #[strum(to_string = "OpenCL C")]
    OpenCl,
    #[strum(to_string = "SYCL")]
    Sycl,
}
