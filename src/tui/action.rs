//! What can happen to the explorer, and what it can ask of the world.

use tui_input::InputRequest;

use super::state::{Filter, Step};
use crate::catalog::{Compiler, Gpu, Opt, Vendor};
use crate::compilers::Choice;
use crate::export::Format;
use crate::figures::Trial;
use crate::profile::{Edit, Profile};
use crate::selection::Value;
use crate::tune::Sweep;

/// What a key or a menu entry does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Activate,
    Edit,
    Unset,
    Undo,
    ClearValues,
    CopyValues,
    LoadQuery,
    Copy(Step),
    ToggleFlagsOnly,
    ChooseGpu,
    ChooseCompiler,
    ChooseFormat,
    ChooseFilter,
    ToggleOnlySet,
    Details,
    Findings,
    Mark,
    Compare,
    Diff,
    Sweep,
    Move(Motion),
    NextView,
    PreviousView,
    Menu,
    Back,
    Redraw,
    Suspend,
    Abort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    Left,
    Right,
}

/// What an entry of a picker stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Command(Command),
    Gpu(&'static Gpu),
    CopyTo(&'static Gpu),
    Compiler(String),
    Format(Format),
    Filter(Filter),
    Value(&'static Opt, Option<Value>),
    /// One item of a list value, which leaves the picker open.
    ListItem(&'static Opt, &'static str),
}

pub enum Action {
    Command(Command),
    Type(InputRequest),
    Paste(String),
    Resize { width: u16, height: u16 },
    Report(Report),
}

/// The outcome of an effect.
pub enum Report {
    Done(String),
    Failed(String),
    /// The profile as it now is on disk, with other explorers' changes.
    Saved(Profile),
    Compilers(Vec<Choice>),
    /// The compiler to start with.
    Found {
        compiler: &'static Compiler,
        remark: Option<String>,
    },
    Switched(&'static Compiler),
    Measuring,
    Measured(Result<(&'static Compiler, Box<Trial>), String>),
    Sweeping {
        done: usize,
        total: usize,
    },
    Swept(Result<Box<Sweep>, String>),
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Save(Vec<Edit>),
    Copy(Step),
    ListCompilers,
    LoadCompiler(String),
    Sweep,
    StopSweep,
    Redraw,
    Suspend,
    Quit,
    Abort,
}

/// What the user last picked, which is kept for the next start.
#[derive(Clone, Debug, PartialEq)]
pub enum Preference {
    Gpu(&'static Gpu),
    Compiler(&'static Compiler),
    Format(Vendor, Format),
}
