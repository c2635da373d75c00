//! Remembers what each output was baked from, so that a source that has not changed is skipped.
//!
//! It goes by contents, since a checkout or a copy changes a file's time and nothing else. Each
//! output folder has one list, and losing it only costs a bake.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use throng::Model;

use crate::output::{note, write_file};
use crate::source::Source;

const LIST_NAME: &str = ".throng-stamps";
const CHUNK_BYTES: u64 = 1 << 20;

/// Held while a list is read or rewritten.
static LISTS: Mutex<()> = Mutex::new(());

/// A hash of all that decides a baked model.
#[derive(Clone, Copy)]
pub struct Stamp(u64);

impl Stamp {
    /// Call it before the bake, so that a file saved meanwhile counts as changed.
    pub fn new(source: &Source, inputs: &[PathBuf]) -> Self {
        let mut hasher = DefaultHasher::new();
        let flags = format!("{:?}", source.flags);
        (env!("CARGO_PKG_VERSION"), flags, source.path.file_name(), source.builtin_bytes())
            .hash(&mut hasher);
        for input in inputs {
            (input.file_name(), contents_hash(input)).hash(&mut hasher);
        }
        Self(hasher.finish())
    }

    /// The model at `output`, if it is still what a bake with this stamp wrote.
    pub fn kept_model(self, output: &Path) -> Option<Model> {
        let (name, entry) = self.entry(output)?;
        let lock = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
        let is_kept = read_list(output).get(&name) == Some(&entry);
        drop(lock);
        is_kept.then(|| Model::load(output).ok())?
    }

    /// Notes that `output` has just been baked with this stamp.
    pub fn record(self, output: &Path) {
        let entry = self.entry(output);
        let _lock = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut list = read_list(output);
        list.extend(entry);
        let text = serde_json::to_vec_pretty(&list).unwrap_or_default();
        if let Err(error) = write_file(&output.with_file_name(LIST_NAME), &text) {
            note(&format!("warning: {error:#}; {} will be baked again", output.display()));
        }
    }

    fn entry(self, output: &Path) -> Option<(String, String)> {
        let hashes = format!("{:016x}{:016x}", self.0, contents_hash(output)?);
        Some((output.file_name()?.to_string_lossy().into(), hashes))
    }
}

fn read_list(output: &Path) -> BTreeMap<String, String> {
    let bytes = std::fs::read(output.with_file_name(LIST_NAME)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

fn contents_hash(path: &Path) -> Option<u64> {
    let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
    let (mut hasher, mut chunk) = (DefaultHasher::new(), Vec::new());
    while (&file).take(CHUNK_BYTES).read_to_end(&mut chunk).ok()? > 0 {
        hasher.write(&std::mem::take(&mut chunk));
    }
    Some(hasher.finish())
}
