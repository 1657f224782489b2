//! From one of icpx's flags or targets as written to what it means.

use super::{Resolved, Resolver};
use crate::catalog::{Compiler, Gpu, Set, catalog};
use crate::invocation::igc::icpx::{self, AHEAD_OF_TIME, GPU_PREFIX};
use crate::invocation::{Flag, spelling};
use crate::selection::Finding;
use crate::text::alternatives;

impl Resolver<'_> {
    pub(super) fn icpx_flag(&self, flag: Flag) -> Resolved {
        let found = spelling::find(flag.text(), Set::Icpx);
        found.map_or_else(Resolved::default, |found| {
            Resolved::of(
                self.named(found.option, &found.spelling.meaning),
                found.value,
            )
        })
    }
}

/// What is wrong with `text` as an item of `-fsycl-targets`, given that it means `gpu`.
pub(super) fn misnamed(text: &str, gpu: &'static Gpu, compiler: &Compiler) -> Option<Finding> {
    let by_device = format!(
        "-fsycl-targets={AHEAD_OF_TIME} -Xsycl-target-backend={AHEAD_OF_TIME} \"-device {}\"",
        gpu.name
    );
    if let Some(target) = catalog().icpx_gpu(text).and_then(|gpu| gpu.icpx.as_ref()) {
        let message = format!(
            "for {text}, icpx 2025.3 asks for the device {}, which the ocloc of {compiler} does not list",
            target.ocloc_device
        );
        let is_lost =
            compiler.processor(gpu).is_some() && icpx::named_target(gpu, compiler).is_none();
        return is_lost.then(|| Finding::warning(message).fix(format!("write {by_device}")));
    }
    let members = gpu.covers.iter().filter_map(|name| catalog().gpu(name));
    let targets = members.chain([gpu]).filter_map(|gpu| gpu.icpx.as_ref());
    let names = alternatives(targets.map(|target| &target.name));
    let message = format!("icpx 2025.3 has no SYCL target {text}");
    // A later icpx may well have a name for a GPU that this one has never heard of.
    let may_be_newer = names.is_empty() && !gpu.is_generic() && text.starts_with(GPU_PREFIX);
    Some(match names.as_str() {
        _ if may_be_newer => Finding::warning(message).fix(format!("write {by_device}")),
        "" => Finding::error(message).fix(format!("write {by_device}")),
        names => Finding::error(message).fix(format!("write {names}")),
    })
}
