//! Writes the capability tables, with the probes that the tests hold them to.

use std::fs;

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::testing::compilers::{capabilities_amd, capabilities_intel};
use crate::{find_program, in_repository};

/// Each GPU is taken from the first compiler that knows it, so the newest comes first.
pub fn write() -> Result<()> {
    let clangs = [find_program("clang-23")?, find_program("clang-20")?];
    let oclocs = [find_program("ocloc-current")?, find_program("ocloc")?];
    write_table("amd", capabilities_amd::table(&clangs))?;
    write_table("intel", capabilities_intel::table(&oclocs))
}

fn write_table(vendor: &str, (read_from, rows): (String, Vec<(String, Value)>)) -> Result<()> {
    let line = |(gpu, cells): &(String, Value)| format!("    {}: {cells}", json!(gpu));
    let (read_from, lines) = (json!(read_from), rows.iter().map(line).join(",\n"));
    let text = format!("{{\n  \"read_from\": {read_from},\n  \"gpus\": {{\n{lines}\n  }}\n}}\n");
    let file = in_repository(&format!("data/generated/capabilities-{vendor}.json"));
    Ok(fs::write(file, text)?)
}
