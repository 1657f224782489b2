//! The carriers of Intel's tools: how each is recognised, and those that we write.

use crate::invocation::parse::clipped;
use crate::invocation::{Carrier, Join, Payload, TargetRole};

/// The keys whose value is a list of other options.
pub const API_KEY: &str = "ExtraOCLOptions";
pub const INTERNAL_KEY: &str = "ExtraOCLInternalOptions";
pub const FINALIZER_KEY: &str = "VISAOptions";

/// What makes a key's name that of an environment variable.
pub const VARIABLE_PREFIX: &str = "IGC_";

pub(in crate::invocation) fn payload_of(name: &str) -> Option<Payload> {
    Some(match name {
        "-device" => Payload::Targets(TargetRole::Device),
        "-fsycl-targets" => Payload::Targets(TargetRole::Sycl),
        "-Xs" => Payload::JitOptions,
        "-options" => Payload::ApiOptions,
        "-internal_options" => Payload::InternalOptions,
        "-device_options" => Payload::DeviceOptions,
        "-igc_opts" => Payload::Keys,
        "-Xfinalizer" | "-visaopts" => Payload::FinalizerFlag,
        _ => return None,
    })
}

/// The carriers whose `=TRIPLE` only says which target the next word is for.
pub(in crate::invocation) fn with_triple(word: &str) -> Option<(Carrier, Option<&str>)> {
    let name = word.split('=').next()?;
    (matches!(name, "-Xsycl-target-backend" | "-Xopenmp-target-backend") && !word.contains(' '))
        .then(|| {
            (
                Carrier::new(clipped(word), Payload::JitOptions, Join::Space),
                None,
            )
        })
}

/// `-Xs` holds ocloc's arguments in a build ahead of time, and otherwise API options.
pub(in crate::invocation) fn sycl_payload(text: &str) -> Payload {
    let is_for_ocloc = text.contains("-device ");
    if is_for_ocloc {
        Payload::OclocArguments
    } else {
        Payload::JitOptions
    }
}

pub(in crate::invocation) fn payload_of_variable(name: &str) -> Option<Payload> {
    if name.starts_with("SYCL_PROGRAM_") && name.ends_with("_OPTIONS") {
        return Some(Payload::ApiOptions);
    }
    payload_of_key(name.strip_prefix(VARIABLE_PREFIX).unwrap_or(name))
}

pub fn payload_of_key(name: &str) -> Option<Payload> {
    match name {
        API_KEY => Some(Payload::ApiOptions),
        INTERNAL_KEY => Some(Payload::InternalOptions),
        FINALIZER_KEY => Some(Payload::FinalizerKey),
        _ => None,
    }
}

pub fn device() -> Carrier {
    Carrier::new("-device", Payload::Targets(TargetRole::Device), Join::Space)
}

pub fn options() -> Carrier {
    Carrier::new("-options", Payload::ApiOptions, Join::Space)
}

pub fn internal_options() -> Carrier {
    Carrier::new("-internal_options", Payload::InternalOptions, Join::Space)
}

pub fn device_options(device: &str) -> Carrier {
    Carrier {
        only_for: Some(device.to_owned()),
        ..Carrier::new("-device_options", Payload::DeviceOptions, Join::Space)
    }
}

/// The string of `clBuildProgram` and Level Zero.
pub fn runtime_string() -> Carrier {
    Carrier::new("", Payload::ApiOptions, Join::Implicit)
}

pub fn igc_opts() -> Carrier {
    Carrier::new("-igc_opts", Payload::Keys, Join::Space)
}

pub fn xfinalizer() -> Carrier {
    Carrier::new("-Xfinalizer", Payload::FinalizerFlag, Join::Space)
}

pub fn visaopts() -> Carrier {
    Carrier::new("-visaopts", Payload::FinalizerFlag, Join::Equals)
}

/// What icpx hands to ocloc for the target `triple`.
pub fn sycl_back_end(triple: &str) -> Carrier {
    let name = format!("-Xsycl-target-backend={triple}");
    Carrier::new(name, Payload::OclocArguments, Join::Space)
}
