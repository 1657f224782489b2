//! The sheets of a GPU and of a feature.

use itertools::Itertools;

use super::Sheet;
use crate::catalog::{Cell, Feature, Gpu, Table, Vendor, catalog};

pub fn gpu_sheet(gpu: &Gpu) -> Sheet {
    let mut sheet = Sheet {
        title: gpu.name.clone(),
        ..Sheet::default()
    };
    let identity = [format!("{} GPU", gpu.vendor())]
        .into_iter()
        .chain(gpu.architecture.clone());
    sheet
        .paragraphs
        .push(identity.chain(gpu.code_names.iter().cloned()).join(" · "));
    sheet.row("Products", gpu.products.join(", "));
    let version_label = if gpu.vendor() == Vendor::Amd {
        "ISA version"
    } else {
        "IP version"
    };
    sheet.row(version_label, gpu.version.as_deref().unwrap_or_default());
    sheet.row("Aliases", gpu.aliases.join(", "));
    sheet.row("Covers", gpu.covers.join(", "));
    sheet.row(
        "Covered by",
        catalog()
            .covering(gpu)
            .map(|generic| &generic.name)
            .join(", "),
    );
    sheet.row("Releases", catalog().release_ranges(gpu.releases));
    sheet.row("Successor", gpu.successor.as_deref().unwrap_or_default());

    let (figures, supports): (Vec<&Feature>, Vec<&Feature>) = catalog()
        .capabilities(gpu.vendor())
        .partition(|f| matches!(f.table, Table::Figures(_)));
    for figure in figures {
        sheet.row(&figure.name, figure.on(gpu));
    }
    for (label, cell) in [
        ("Has", Cell::Has(true)),
        ("Lacks", Cell::Has(false)),
        ("Unknown", Cell::Unknown),
    ] {
        sheet.row(
            label,
            supports
                .iter()
                .filter(|f| f.on(gpu) == cell)
                .map(|f| &f.name)
                .join(", "),
        );
    }
    sheet.row("Table bits", gpu.bits.join(", "));
    if gpu.vendor() == Vendor::Amd {
        let llvm = catalog()
            .features
            .iter()
            .filter(|f| f.about.is_none() && f.on(gpu).is_yes());
        let names = llvm.map(|feature| &feature.name).join(", ");
        sheet.row("In LLVM", if names.is_empty() { "unknown" } else { &names });
    }
    sheet.row("Sources", gpu.sources.join("\n"));
    sheet
}

pub fn feature_sheet(feature: &Feature) -> Sheet {
    let title = format!("{} ({}): {}", feature.name, feature.vendor, feature.title());
    let mut sheet = Sheet {
        title,
        ..Sheet::default()
    };
    sheet.paragraphs.push(match &feature.about {
        Some(about) => about.description.clone(),
        None => "A feature bit of LLVM's own, as named by -mattr and by errors that say \"needs target feature\".".into(),
    });
    let gpus = catalog()
        .gpus
        .iter()
        .filter(|gpu| gpu.vendor() == feature.vendor)
        .collect_vec();
    let cells = gpus
        .iter()
        .map(|gpu| feature.on(gpu))
        .unique_by(Cell::to_string);
    for cell in cells.sorted_by_key(|cell| (!cell.is_yes(), *cell == Cell::Unknown)) {
        sheet.row(
            &cell.to_string(),
            gpus.iter()
                .filter(|g| feature.on(g) == cell)
                .map(|g| &g.name)
                .join(", "),
        );
    }
    let llvm_evidence = "LLVM lists it for the processor. A wave-size bit is the default, not all that is supported.";
    sheet.row(
        "Evidence",
        feature
            .about
            .as_ref()
            .map_or(llvm_evidence, |about| &about.evidence),
    );
    sheet
}

pub fn gpus_with(feature: &Feature) -> impl Iterator<Item = &'static Gpu> {
    catalog().gpus.iter().filter(|gpu| feature.on(gpu).is_yes())
}
