//! From an invocation to the words that are run.

use itertools::Itertools;

use super::argument::Argument;
use super::carrier::{Carrier, Join, Payload};
use super::command::Invocation;
use super::{cl, igc};
use crate::catalog::DriverMode;

/// A command as the system runs it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandLine {
    pub environment: Vec<(String, String)>,
    pub program: Vec<String>,
    /// Each group must stay together, such as `-mllvm` and its option.
    pub groups: Vec<Vec<String>>,
}

impl CommandLine {
    pub fn arguments(&self) -> Vec<String> {
        self.groups.concat()
    }

    /// The program and its arguments.
    pub fn words(&self) -> Vec<String> {
        [self.program.clone(), self.arguments()].concat()
    }
}

impl Invocation {
    pub fn render(&self) -> CommandLine {
        let is_variable = |argument: &&Argument| {
            let outermost = argument.carriers.first();
            outermost.is_some_and(|carrier| carrier.payload == Payload::Variables)
        };
        let (variables, arguments): (Vec<_>, Vec<_>) = self.arguments.iter().partition(is_variable);
        let assignments = groups(&variables, 1).concat();
        let environment = assignments
            .iter()
            .filter_map(|assignment| assignment.split_once('='))
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let mut groups = groups(&arguments, 0);
        if self.mode == DriverMode::Cl {
            groups = groups.into_iter().map(cl::written).collect();
        }
        CommandLine {
            environment: environment.sorted().collect(),
            program: self.program.clone(),
            groups,
        }
    }
}

/// Renders arguments that share their first `depth` carriers, without those carriers.
///
/// All the items of one list are written at the place of the first.
pub(super) fn groups(arguments: &[&Argument], depth: usize) -> Vec<Vec<String>> {
    let mut groups = Vec::new();
    let mut written_lists = Vec::new();
    for argument in arguments {
        match argument.carriers.get(depth) {
            None => groups.push(own_words(argument)),
            Some(carrier) if carrier.payload.separator().is_none() => {
                let words = self::groups(&[argument], depth + 1).concat();
                groups.push(words.iter().flat_map(|word| wrap(carrier, word)).collect());
            }
            Some(carrier) if written_lists.contains(&carrier) => {}
            Some(carrier) => {
                written_lists.push(carrier);
                let is_item = |other: &&Argument| other.carriers.get(depth) == Some(carrier);
                let items = arguments.iter().copied().filter(is_item).collect_vec();
                let words = self::groups(&items, depth + 1).concat();
                groups.push(wrap(carrier, &join(carrier.payload, words)));
            }
        }
    }
    groups
}

fn own_words(argument: &Argument) -> Vec<String> {
    let words = [&argument.word.text].into_iter().chain(&argument.values);
    match argument.carriers.last().map(|carrier| carrier.payload) {
        Some(
            Payload::ApiOptions
            | Payload::DeviceOptions
            | Payload::InternalOptions
            | Payload::JitOptions,
        ) => words.map(|word| igc::strings::quote(word)).collect(),
        _ => words.cloned().collect(),
    }
}

/// The items of a list as one word.
fn join(payload: Payload, mut words: Vec<String>) -> String {
    match payload {
        Payload::Keys => igc::strings::sort_keys(&mut words),
        Payload::OclocArguments | Payload::JitOptions | Payload::ForeignArguments => {
            words = words
                .iter()
                .map(|word| igc::strings::quote_for_icpx(word))
                .collect();
        }
        _ => {}
    }
    words.join(payload.separator().unwrap_or_default())
}

fn wrap(carrier: &Carrier, payload: &str) -> Vec<String> {
    let name = carrier.name.clone();
    let payload = match carrier.payload {
        // IGC finds the end of these lists by their single quotes.
        Payload::Keys | Payload::FinalizerFlag => format!("'{payload}'"),
        _ => payload.to_owned(),
    };
    match (carrier.join, &carrier.only_for) {
        (Join::Space, Some(device)) if carrier.payload == Payload::DeviceOptions => {
            vec![name, device.clone(), payload]
        }
        (Join::Space, _) => vec![name, payload],
        (Join::Equals, _) => vec![format!("{name}={payload}")],
        (Join::Comma, _) => vec![format!("{name},{payload}")],
        (Join::Implicit, _) => vec![payload],
    }
}
