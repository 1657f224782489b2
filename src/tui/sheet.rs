//! The details of whatever is under the cursor.

use super::state::{State, Status, Tone};
use crate::catalog::Opt;
use crate::describe::{Sheet, feature_sheet, gpu_sheet, option_sheet};
use crate::selection::{Fit, Severity, fit, lacking};

/// Why an option is dimmed: in two or three words, and in full.
pub struct Obstacle {
    pub brief: String,
    pub reason: String,
}

impl State {
    pub fn sheet(&self) -> Option<Sheet> {
        if let Some(option) = self.option_at_cursor() {
            let mut sheet =
                option_sheet(option, self.compiler(option.vendor()), self.value(option));
            let effects = self
                .kernel
                .iter()
                .flat_map(|kernel| kernel.effects_of(option));
            sheet
                .rows
                .splice(0..0, effects.map(|effect| ("Sweep".to_owned(), effect)));
            return Some(sheet);
        }
        self.feature_at_cursor()
            .map(feature_sheet)
            .or_else(|| self.gpu_at_cursor().map(gpu_sheet))
    }

    pub fn obstacle(&self, option: &Opt) -> Option<Obstacle> {
        let compiler = self.compiler(option.vendor());
        match self.gpu.map(|gpu| (gpu, fit(option, None, gpu, compiler))) {
            Some((gpu, Fit::Idle(fault) | Fit::Impossible(fault))) => Some(Obstacle {
                brief: format!("not for {}", gpu.name),
                reason: fault.message,
            }),
            _ => compiler.facts(option).is_none().then(|| Obstacle {
                brief: format!("not in {}", compiler.shipped_name()),
                reason: lacking(option, compiler).to_string(),
            }),
        }
    }

    /// What must be read before the sheet of the option under the cursor.
    pub fn remark(&self) -> Option<Status> {
        let option = self.option_at_cursor()?;
        let findings = self
            .export()
            .map(|export| export.findings)
            .unwrap_or_default();
        let own = findings
            .iter()
            .find(|f| f.option.as_ref() == Some(option.id()) && f.severity > Severity::Note);
        let own = own.map(|finding| Status {
            tone: finding.severity.into(),
            text: finding.to_string(),
        });
        own.or_else(|| {
            Some(Status {
                tone: Tone::Warning,
                text: self.obstacle(option)?.reason,
            })
        })
    }
}
