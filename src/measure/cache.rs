//! Keeps the output of a compile under a key that stands for all that it depends on.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;
use std::{cmp, env};

use itertools::Itertools;

use super::task::Product;
use crate::catalog::Runnable;
use crate::compilers;
use crate::platform::files::{self, Stamp, hash};

const SIZE_VARIABLE: &str = "GPUFLAGS_CACHE_MB";
const USUAL_MEGABYTES: u64 = 500;
const COMPRESSION_LEVEL: i32 = 1;

pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
    /// Stands for the compiler's files.
    compiler: u64,
    bytes_since_trim: AtomicU64,
}

impl Cache {
    /// `None` if there is nowhere to keep it, or if its size is set to 0.
    pub fn open(compiler: Runnable) -> Option<Self> {
        let megabytes = env::var(SIZE_VARIABLE)
            .ok()
            .and_then(|text| text.trim().parse().ok());
        let max_bytes = megabytes
            .unwrap_or(USUAL_MEGABYTES)
            .saturating_mul(1_000_000);
        if max_bytes == 0 {
            return None;
        }
        Some(Self {
            folder: files::Folder::Cache.path()?.join("compiles"),
            max_bytes,
            compiler: compilers::fingerprint(compiler)?,
            bytes_since_trim: AtomicU64::new(0),
        })
    }

    pub fn get(&self, key: u64) -> Option<Product> {
        let file = File::open(self.path(key)).ok()?;
        // Trimming removes what was used longest ago.
        _ = file.set_modified(SystemTime::now());
        bitcode::decode(&zstd::decode_all(&file).ok()?).ok()
    }

    /// A cache that cannot be written only costs time.
    pub fn put(&self, key: u64, output: &Product) {
        if let Ok(bytes) = zstd::encode_all(&*bitcode::encode(output), COMPRESSION_LEVEL) {
            _ = self.store(key, &bytes);
        }
    }

    /// The entry need not survive a power cut, so this does not wait for the disk.
    fn store(&self, key: u64, bytes: &[u8]) -> std::io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let file = tempfile::NamedTempFile::new_in(&self.folder)?;
        fs::write(&file, bytes)?;
        file.persist(self.path(key))?;
        let written = self
            .bytes_since_trim
            .fetch_add(bytes.len() as u64, Ordering::Relaxed);
        if written > self.max_bytes / 10 {
            self.trim();
        }
        Ok(())
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn trim(&self) {
        self.bytes_since_trim.store(0, Ordering::Relaxed);
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let entries = entries.filter_map(|entry| Some((Stamp::of(&entry.path())?, entry.path())));
        let mut total = 0;
        for (stamp, path) in entries.sorted_by_key(|(stamp, _)| cmp::Reverse(stamp.modified)) {
            total += stamp.size;
            if total > self.max_bytes {
                _ = fs::remove_file(path);
            }
        }
    }

    fn path(&self, key: u64) -> PathBuf {
        self.folder
            .join(format!("{:016x}", hash((self.compiler, key))))
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.bytes_since_trim.get_mut() > 0 {
            self.trim();
        }
    }
}
