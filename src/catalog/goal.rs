//! What someone wants from a compiler, and the settings to try for it. These are the keys of `data/goals.toml`.

use bitcode::{Decode, Encode};
use serde::Deserialize;

use super::{Deferred, OptionId};

#[derive(Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    /// One word, as `list --goal` takes it.
    pub name: String,
    /// Such as `Fewer spills`.
    pub title: String,
    /// Searches that ask for it, such as `register pressure`.
    #[serde(default)]
    pub keywords: Vec<String>,
    /// Searches that ask for it only together with a direction, such as `inlining`.
    #[serde(default)]
    pub subjects: Vec<String>,
    /// The words that say which way a subject or keyword should go, such as `less` and `avoid`.
    pub directions: Vec<String>,
    /// For all GPUs and compilers, in the order in which to try them. A step is left out where its
    /// value is the default or would get a warning. Of two with one option, the first that remains counts.
    pub steps: Deferred<Vec<GoalStep>>,
}

#[derive(Debug, PartialEq, Deserialize, Encode, Decode)]
#[serde(deny_unknown_fields)]
pub struct GoalStep {
    pub option: OptionId,
    /// As a user would type it.
    #[serde(default = "switched_on")]
    pub value: String,
    /// What this value does for the goal, in at most 60 characters.
    pub why: String,
    /// Globs as in `Applies`, where the option does something on other GPUs but does not help there.
    #[serde(default)]
    pub gpus: Vec<String>,
}

fn switched_on() -> String {
    "true".into()
}
