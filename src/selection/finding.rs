//! Something worth telling the user about a selection.

use std::fmt;

use serde::Serialize;
use strum::Display;

use crate::catalog::OptionId;
use crate::fault::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Note,
    /// The compiler takes it, but it does nothing, makes no sense or is dangerous.
    Warning,
    /// The compiler refuses it, or it cannot be expressed.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub option: Option<OptionId>,
    pub message: String,
    pub fix: Option<String>,
}

impl Finding {
    pub fn new(severity: Severity, Fault { message, fix }: Fault) -> Self {
        Self {
            severity,
            option: None,
            message,
            fix,
        }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, Fault::new(message))
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, Fault::new(message))
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self::new(Severity::Note, Fault::new(message))
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self {
            fix: Some(fix.into()),
            ..self
        }
    }

    pub fn about(self, option: &OptionId) -> Self {
        Self {
            option: Some(option.clone()),
            ..self
        }
    }

    pub fn at_most(self, severity: Severity) -> Self {
        Self {
            severity: self.severity.min(severity),
            ..self
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl From<Fault> for Finding {
    fn from(fault: Fault) -> Self {
        Self::new(Severity::Error, fault)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Fault {
            message: self.message.clone(),
            fix: self.fix.clone(),
        }
        .fmt(f)
    }
}
