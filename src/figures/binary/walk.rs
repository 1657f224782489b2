//! Finds the device code in a file by opening one container after another.
//!
//! An "image" is any one thing with a magic number: a container, or code. Each method that reads
//! one returns its size, because a linker lays images end to end in a section.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use arcstr::ArcStr;
use object::LittleEndian as LE;
use object::ReadCache;
use object::elf::{EM_AMDGPU, EM_CUDA};
use object::read::archive::ArchiveFile;

use super::bundle::{self, Compression};
use super::elf::Elf;
use super::kind::{FileKind, MAGIC_SIZE};
use super::limits::Budget;
use super::region::{LARGEST_PIECE, Region, refuse_oversized};
use super::{Binary, DeviceCode, Member, Wanted, fingerprint};
use super::{assembly, code_object, coff, kpack, patch_tokens, zebin};
use crate::catalog::{Vendor, catalog};
use crate::diagnostic::rules::Unread;
use crate::text::one_line;

const EM_INTELGT: u16 = 205;
const DEEPEST_NESTING: usize = 8;

pub struct Walk<'a> {
    pub found: Binary,
    /// Those of the kernels that are kept.
    names: HashSet<ArcStr>,
    depth: usize,
    budget: &'a mut Budget,
    wanted: &'a Wanted,
}

impl<'a> Walk<'a> {
    pub fn new(budget: &'a mut Budget, wanted: &'a Wanted) -> Self {
        Self {
            found: Binary::default(),
            names: HashSet::new(),
            depth: 0,
            budget,
            wanted,
        }
    }

    pub fn file(&mut self, region: Region) -> Result<()> {
        // A Windows object can start with zeros.
        let first = self.image(region, "")?;
        self.images(region.rest(first.min(region.size))?, "")
    }

    /// The code objects of a kpack archive that are `picked` by their library and target.
    pub fn kpack(&mut self, archive: Region, picked: &dyn Fn(&str, &str) -> bool) -> Result<()> {
        for entry in kpack::entries(archive)? {
            if !picked(entry.library(), &entry.target) {
                continue;
            }
            let (first, first_kernel) = (self.found.code.len(), self.found.kernels.len());
            self.image(entry.contents, KPACK_ENTRY)
                .with_context(|| format!("{} for {}", entry.key, entry.target))?;
            for code in &mut self.found.code[first..] {
                code.bundle = Some(fingerprint(&entry.key));
            }
            let library = Arc::<str>::from(one_line(entry.library()));
            self.budget.take_names(library.len())?;
            for kernel in &mut self.found.kernels[first_kernel..] {
                kernel.object = Some(library.clone());
            }
        }
        Ok(())
    }

    pub fn assembly(&mut self, text: &str) -> Result<()> {
        let parts = assembly::read(text, self.budget)?;
        parts.into_iter().try_for_each(|code| self.add(code))
    }

    /// Images with zeros between them. `label` is what their container calls them.
    fn images(&mut self, region: Region, label: &str) -> Result<()> {
        let mut offset = 0;
        while offset < region.size {
            let rest = region.rest(offset)?;
            offset += match rest
                .head(4096)?
                .iter()
                .take_while(|byte| **byte == 0)
                .count()
            {
                0 => self.image(rest, label)?,
                zeros => zeros as u64,
            };
        }
        Ok(())
    }

    fn image(&mut self, region: Region, label: &str) -> Result<u64> {
        ensure!(
            self.depth < DEEPEST_NESTING,
            "its containers are nested too deeply"
        );
        self.depth += 1;
        let (kind, first) = (
            FileKind::of(&region.head(MAGIC_SIZE)?),
            self.found.code.len(),
        );
        let size = match kind {
            Some(FileKind::Elf) => self.elf(region),
            Some(FileKind::Coff) => self.coff(region),
            Some(FileKind::Archive) => self.archive(region),
            Some(FileKind::Bundle) => self.bundle(region).context("an offload bundle"),
            Some(FileKind::CompressedBundle) => {
                self.compressed(region).context("a compressed bundle")
            }
            Some(FileKind::OffloadBinary) => {
                self.offload_binary(region).context("an offload binary")
            }
            Some(FileKind::PatchTokens) => self.patch_tokens(region),
            Some(FileKind::Zstd) => self.zstd(region, label).context("a compressed image"),
            Some(FileKind::Bitcode) => self.leave_unread(region, Unread::Bitcode),
            Some(FileKind::SpirV) if is_amd(label) => {
                self.leave_unread(region, Unread::SpirV(Vendor::Amd))
            }
            Some(FileKind::SpirV) => self.leave_unread(region, Unread::SpirV(Vendor::Intel)),
            // Data may follow a whole file, as a signature does.
            _ if self.depth == 1 && label.is_empty() => Ok(region.size),
            _ if is_amd(label) || label.contains("spir64_g") || is_named(label, HIP_SECTION) => {
                bail!("it holds data of no known kind where device code belongs")
            }
            _ => self.leave_unread(region, Unread::Other),
        };
        self.depth -= 1;
        let is_bundle = matches!(kind, Some(FileKind::Bundle | FileKind::CompressedBundle));
        for code in &mut self.found.code[first..] {
            if is_bundle || (kind == Some(FileKind::Archive) && code.member.is_some()) {
                code.bundle.get_or_insert(first as u64);
            }
        }
        size
    }

    fn leave_unread(&mut self, region: Region, kind: Unread) -> Result<u64> {
        self.found.unread.insert(kind);
        Ok(region.size)
    }

    fn add(&mut self, mut code: DeviceCode) -> Result<()> {
        self.budget.take_code(&code, self.found.targets.len())?;
        if self.wanted.keeps(&code.target) {
            for kernel in &mut code.kernels {
                match self.names.get(&kernel.name) {
                    Some(known) => kernel.name = known.clone(),
                    None => _ = self.names.insert(kernel.name.clone()),
                }
            }
        }
        self.found.add(code, self.wanted);
        Ok(())
    }

    fn elf(&mut self, region: Region) -> Result<u64> {
        let elf = Elf::parse(region)?;
        match elf.header.e_machine.get(LE) {
            EM_AMDGPU => {
                let code = code_object::read(&elf, self.budget).context("a code object")?;
                self.add(code)?;
            }
            EM_INTELGT => {
                let code = zebin::read(&elf, self.budget)?;
                self.add(code)?;
            }
            _ => {
                let first = self.found.code.len();
                let sections = elf.sections.iter().map(|one| (&*one.name, one.contents));
                self.host_sections(sections.collect())?;
                if elf.header.e_machine.get(LE) == EM_CUDA {
                    self.found.unread.insert(Unread::Other);
                }
                // Older ocloc puts the SPIR-V beside the device binary, and not inside it.
                if elf.section("SPIRV Object").is_some() {
                    for code in &mut self.found.code[first..] {
                        code.has_spir_v = true;
                    }
                }
            }
        }
        Ok(elf.size)
    }

    fn coff(&mut self, region: Region) -> Result<u64> {
        let sections = coff::sections(region)?;
        self.host_sections(
            sections
                .iter()
                .map(|(name, part)| (&**name, *part))
                .collect(),
        )?;
        Ok(region.size)
    }

    fn host_sections(&mut self, mut sections: Vec<(&str, Region)>) -> Result<()> {
        self.found.has_host_code = true;
        sections.retain(|(_, contents)| contents.size > 0);
        let reference = sections
            .iter()
            .find(|(name, _)| KPACK_SECTIONS.contains(name));
        if let Some((name, contents)) = reference {
            let reference = kpack::reference(*contents).context(format!("section {name}"))?;
            self.found.kpack = Some(reference);
            // The ends of its old code, which did not fill a page, may still be there.
            sections.retain(|(name, _)| !is_named(name, HIP_SECTION));
        }
        for (name, contents) in sections {
            if OTHER_DEVICES.iter().any(|device| name.ends_with(device)) {
                self.found.unread.insert(Unread::Other);
            } else if holds_device_code(name) {
                self.images(contents, name)
                    .with_context(|| format!("section {name}"))?;
            }
        }
        Ok(())
    }

    /// A static library, or ocloc's binary for several devices.
    fn archive(&mut self, region: Region) -> Result<u64> {
        let file = ReadCache::new(region);
        let archive = ArchiveFile::parse(&file)?;
        let mut end = b"!<arch>\n".len() as u64;
        for member in archive.members() {
            let member = member?;
            let name = String::from_utf8_lossy(member.name());
            let (offset, size) = member.file_range();
            region
                .part(offset, size)
                .and_then(|contents| self.member(contents, &name))
                .with_context(|| format!("member {name}"))?;
            end = (offset + size).next_multiple_of(2).min(region.size);
            // An archive does not give its size. In a section, padding or an image follows it.
            let next = region.rest(end)?.head(MAGIC_SIZE)?;
            if next.starts_with(&[0]) || FileKind::of(&next).is_some() {
                return Ok(end);
            }
        }
        Ok(end.max(region.size))
    }

    fn member(&mut self, contents: Region, name: &str) -> Result<()> {
        let head = contents.head(MAGIC_SIZE)?;
        if FileKind::of(&head).is_none() {
            return Ok(());
        }
        // ocloc names a member `64.` and the device's IP version or family, and stores the SPIR-V
        // that it was given as `generic_ir`.
        if name == "generic_ir" {
            self.found.unread.insert(Unread::SpirV(Vendor::Intel));
            return Ok(());
        }
        let device = name.strip_prefix("64.").unwrap_or_default();
        let is_version = device.starts_with(|c: char| c.is_ascii_digit());
        if !is_version && catalog().gpu(device).is_none() {
            return self.image(contents, name).map(drop);
        }
        let outer = std::mem::take(&mut self.found);
        let read = self.image(contents, name);
        let inner = std::mem::replace(&mut self.found, outer);
        read?;
        // An old device binary itself gives only the device's family.
        let (member, target) = match inner.targets.into_iter().next() {
            Some(target) if !is_version => (Member::NamedByFamily, target),
            _ => (Member::NamedByVersion, zebin::device_name(device)),
        };
        self.add(DeviceCode {
            target,
            kernels: inner.kernels,
            has_spir_v: inner.code.iter().any(|code| code.has_spir_v),
        })?;
        if let Some(added) = self.found.code.last_mut() {
            added.member = Some(member);
        }
        Ok(())
    }

    fn patch_tokens(&mut self, region: Region) -> Result<u64> {
        let (code, size) = patch_tokens::read(region, self.budget).context("a device binary")?;
        self.add(code)?;
        Ok(size)
    }

    fn bundle(&mut self, mut region: Region) -> Result<u64> {
        let entries = bundle::entries(&mut region)?;
        let header_size = region.position;
        for entry in &entries {
            ensure!(
                entry.offset >= header_size,
                "its entries overlap its header"
            );
            let contents = region
                .part(entry.offset, entry.size)
                .context(entry.id.clone())?;
            self.entry(contents, &entry.id)?;
        }
        Ok(entries
            .last()
            .map_or(header_size, |last| last.offset + last.size))
    }

    fn entry(&mut self, contents: Region, id: &str) -> Result<()> {
        if !id.starts_with("host-") {
            self.image(contents, id).with_context(|| id.to_owned())?;
        }
        Ok(())
    }

    fn offload_binary(&mut self, region: Region) -> Result<u64> {
        let (images, size) = bundle::offload_images(region)?;
        for image in images.into_iter().filter(|image| image.size > 0) {
            self.image(image, "offload binary")?;
        }
        Ok(size)
    }

    /// Expands one entry at a time, since a whole bundle can be gigabytes.
    fn compressed(&mut self, region: Region) -> Result<u64> {
        let header = bundle::compressed(region)?;
        let claimed = header.expanded_size;
        self.budget.take_expansion(claimed)?;
        let mut data = BufReader::new(header.data);
        let mut bundle = decoder(header.compression, &mut data)?.take(claimed);
        for entry in bundle::entries(&mut bundle)? {
            let position = claimed - bundle.limit();
            let gap = entry
                .offset
                .checked_sub(position)
                .context("its entries overlap its header")?;
            io::copy(&mut bundle.by_ref().take(gap), &mut io::sink())?;
            refuse_oversized(entry.size)?;
            let contents = read_up_to(&mut bundle, entry.size)?;
            ensure!(
                contents.len() as u64 == entry.size,
                "it ends inside {}",
                entry.id
            );
            let contents = RefCell::new(Cursor::new(contents));
            self.entry(Region::new(&contents, entry.size), &entry.id)?;
        }
        io::copy(&mut bundle, &mut io::sink())?;
        let is_exact = bundle.limit() == 0 && read_up_to(bundle.get_mut(), 1)?.is_empty();
        ensure!(
            is_exact,
            "it does not expand to the {claimed} bytes that it claims"
        );
        drop(bundle);
        Ok(header.header_size + consumed(&data))
    }

    /// One of a SYCL program's images, compressed with no header.
    fn zstd(&mut self, region: Region, label: &str) -> Result<u64> {
        let mut data = BufReader::new(region);
        let limit = self.budget.expansion_left().min(LARGEST_PIECE);
        let image = read_up_to(decoder(Compression::Zstd, &mut data)?, limit + 1)?;
        let size = image.len() as u64;
        refuse_oversized(size)?;
        self.budget.take_expansion(size)?;
        self.images(Region::new(&RefCell::new(Cursor::new(image)), size), label)?;
        Ok(consumed(&data))
    }
}

const HIP_SECTION: &str = ".hip_fatbin";
/// On Linux and on Windows.
const KPACK_SECTIONS: [&str; 2] = [".rocm_kpack_ref", ".kpackrf"];
const KPACK_ENTRY: &str = "amdhsa code in a kpack archive";
/// How the name of a section ends that has SYCL's code for a CPU or an FPGA, or CUDA's.
const OTHER_DEVICES: [&str; 3] = ["spir64_x86_64", "spir64_fpga", ".nv_fatbin"];

fn holds_device_code(section: &str) -> bool {
    let bundled_target = section.as_bytes().strip_prefix(bundle::MAGIC);
    let known = [
        HIP_SECTION,
        ".llvm.offloading",
        "Intel(R) OpenCL Device Binary",
        "__CLANG_OFFLOAD_BUNDLE__",
        // icpx with `--offload-new-driver` names them for the target alone.
        "spir64_gen",
        "spir64",
    ];
    known.iter().any(|name| is_named(section, name))
        || bundled_target.is_some_and(|target| !target.starts_with(b"host-"))
}

/// A Windows linker keeps only eight characters of a section's name.
fn is_named(section: &str, name: &str) -> bool {
    section == name || (section.len() == 8 && name.starts_with(section))
}

/// Whether a container's label, such as `hip-spirv64-amd-amdhsa--amdgcnspirv`, is for an AMD GPU.
fn is_amd(label: &str) -> bool {
    label.contains("amdhsa")
}

fn decoder<'a>(compression: Compression, data: impl BufRead + 'a) -> Result<Box<dyn Read + 'a>> {
    Ok(match compression {
        Compression::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(data)),
        Compression::Zstd => Box::new(zstd::Decoder::with_buffer(data)?.single_frame()),
    })
}

/// Grows with the data that is really there, not with a size that a header claims.
fn read_up_to(reader: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn consumed(data: &BufReader<Region>) -> u64 {
    data.get_ref().position - data.buffer().len() as u64
}
