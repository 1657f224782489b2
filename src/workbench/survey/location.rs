//! A file on disk or inside a zip file, which are read alike.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use zip::{CompressionMethod, ZipArchive};

use crate::figures::binary::kind::HEAD_SIZE;
use crate::figures::binary::{Inflated, Packing};
use crate::platform::files::{self, RealPath};
use crate::text::decode;

/// A file up to this size takes less time to read whole than piece by piece.
const SMALL_FILE: u64 = 256 << 10;
/// Deflate cannot do better.
const BEST_COMPRESSION: u64 = 1032;

pub trait Contents: Read + Seek {}
impl<T: Read + Seek> Contents for T {}

#[derive(Clone)]
pub struct Location {
    /// A member has the path that it would have if its zip file were a folder.
    pub path: PathBuf,
    zip: Option<Arc<Zip>>,
}

/// The same for all the names of one file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Identity {
    OnDisk(file_id::FileId),
    Member(PathBuf),
}

pub struct Zip {
    path: PathBuf,
    /// Each with why it cannot be read, if so.
    members: BTreeMap<PathBuf, Result<Packing, String>>,
}

impl Zip {
    /// Reads only its directory.
    pub fn open(path: &Path) -> Result<Arc<Self>> {
        let file = File::open(path)?;
        let mut room = file.metadata()?.len();
        let mut archive = ZipArchive::new(BufReader::with_capacity(1024, file))?;
        let mut members = BTreeMap::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index)?;
            let name = normalised(Path::new(&*String::from_utf8_lossy(entry.name_raw())));
            // A link's target is a member too, and counts once.
            if entry.is_file() {
                let Some(rest) = room.checked_sub(entry.compressed_size()) else {
                    bail!("its members overlap");
                };
                room = rest;
                let packing = packing(&mut archive, index).map_err(|error| error.to_string());
                members.insert(name, packing);
            }
        }
        let path = path.to_owned();
        Ok(Arc::new(Self { path, members }))
    }

    pub fn members(self: &Arc<Self>) -> impl Iterator<Item = Location> {
        self.members.keys().map(|name| self.member(name))
    }

    fn member(self: &Arc<Self>, name: &Path) -> Location {
        Location {
            path: self.path.join(name),
            zip: Some(self.clone()),
        }
    }
}

fn packing(archive: &mut ZipArchive<impl Read + Seek>, index: usize) -> Result<Packing> {
    let member = archive.by_index_raw(index)?;
    ensure!(!member.encrypted(), "it is encrypted");
    let is_deflated = member.compression() == CompressionMethod::DEFLATE;
    ensure!(
        is_deflated || member.compression() == CompressionMethod::STORE,
        "it is packed by another method than deflate; unpack the zip file"
    );
    let ratio = if is_deflated { BEST_COMPRESSION } else { 1 };
    ensure!(
        member.size() / ratio <= member.compressed_size(),
        "it claims more bytes than its data can hold"
    );
    Ok(Packing {
        offset: member.data_start().ok_or(anyhow!("it has no data"))?,
        is_deflated,
        size: member.size(),
        checksum: member.crc32(),
    })
}

/// Relative, and without `.` and `..`.
fn normalised(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    plain
}

impl Location {
    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { path, zip: None }
    }

    /// For a path that may lead into a zip file.
    pub fn at(path: &Path) -> Result<Self> {
        match path.ancestors().skip(1).find(|above| above.is_file()) {
            Some(zip) => Ok(Zip::open(zip)?.member(path.strip_prefix(zip)?)),
            None => Ok(Self::on_disk(path)),
        }
    }

    pub fn is_member(&self) -> bool {
        self.zip.is_some()
    }

    /// Its path inside its zip file, or else all of it.
    fn inner_path(&self) -> &Path {
        let inner = self
            .zip
            .as_ref()
            .map(|zip| self.path.strip_prefix(&zip.path));
        inner.and_then(Result::ok).unwrap_or(&self.path)
    }

    /// `None` if there is no such file.
    pub fn identity(&self) -> Option<Identity> {
        match &self.zip {
            Some(zip) if zip.members.contains_key(self.inner_path()) => {
                Some(Identity::Member(self.path.clone()))
            }
            Some(_) => None,
            None => Some(Identity::OnDisk(file_id::get_file_id(&self.path).ok()?)),
        }
    }

    pub fn exists(&self) -> bool {
        self.identity().is_some()
    }

    /// The file itself, if this is a symbolic link.
    pub fn resolved(&self) -> Self {
        match self.path.is_symlink().then(|| self.path.real_path()) {
            Some(Ok(real)) => Self::on_disk(real),
            _ => self.clone(),
        }
    }

    pub fn join(&self, relative: impl AsRef<Path>) -> Self {
        match &self.zip {
            Some(zip) => zip.member(&normalised(&self.inner_path().join(relative))),
            None => Self::on_disk(self.path.join(relative)),
        }
    }

    /// What a path means that this file gives relative to its folder.
    pub fn beside(&self, relative: impl AsRef<Path>) -> Self {
        let folder = Self {
            path: self.path.parent().unwrap_or(&self.path).to_owned(),
            zip: self.zip.clone(),
        };
        folder.join(relative)
    }

    pub fn with_extension(&self, extension: &str) -> Self {
        Self {
            path: self.path.with_extension(extension),
            zip: self.zip.clone(),
        }
    }

    /// Where this member would be if `zip` had it.
    pub fn moved_to(&self, zip: &Arc<Zip>) -> Self {
        zip.member(self.inner_path())
    }

    /// The names of what is in this folder, in order.
    pub fn children(&self) -> Vec<String> {
        let mut names: Vec<_> = match &self.zip {
            Some(zip) => {
                let folder = self.inner_path();
                let later = zip.members.range(folder.to_owned()..);
                let inside = later.map_while(|(name, _)| name.strip_prefix(folder).ok());
                inside
                    .filter_map(|rest| Some(rest.iter().next()?.to_owned()))
                    .collect()
            }
            None => {
                let entries = fs::read_dir(Path::new(".").join(&self.path)).into_iter();
                entries
                    .flatten()
                    .flatten()
                    .map(|one| one.file_name())
                    .collect()
            }
        };
        names.sort();
        names.dedup();
        names
            .into_iter()
            .filter_map(|name| name.into_string().ok())
            .collect()
    }

    /// Enough of its start to tell what it is.
    pub fn head(&self) -> Result<Vec<u8>> {
        let mut head = Vec::with_capacity(HEAD_SIZE as usize);
        match &self.zip {
            Some(zip) => self.inflated(zip)?.take(HEAD_SIZE).read_to_end(&mut head)?,
            None => self.file()?.0.take(HEAD_SIZE).read_to_end(&mut head)?,
        };
        Ok(head)
    }

    pub fn open(&self) -> Result<Box<dyn Contents>> {
        if let Some(zip) = &self.zip {
            return Ok(Box::new(self.inflated(zip)?.verified()?));
        }
        let (file, size) = self.file()?;
        if size > SMALL_FILE {
            return Ok(Box::new(file));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes)?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    pub fn bytes(&self, limit: u64) -> Result<Vec<u8>> {
        Ok(files::read_stream(self.open()?, limit)?)
    }

    pub fn text(&self, limit: u64) -> Result<String> {
        Ok(decode(&self.bytes(limit)?).text.replace("\r\n", "\n"))
    }

    /// With its size.
    fn file(&self) -> Result<(File, u64)> {
        let metadata = self.path.metadata()?;
        // Opening a named pipe would wait for a writer.
        ensure!(metadata.is_file(), "it is not a file");
        Ok((File::open(&self.path)?, metadata.len()))
    }

    fn inflated(&self, zip: &Zip) -> Result<Inflated<File>> {
        match zip.members.get(self.inner_path()) {
            Some(Ok(packing)) => Ok(Inflated::new(File::open(&zip.path)?, *packing)?),
            Some(Err(reason)) => bail!("{reason}"),
            None => bail!("the zip file does not have it"),
        }
    }
}
