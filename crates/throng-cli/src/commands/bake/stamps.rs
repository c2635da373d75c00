//! Remembers what each output was baked from, so that a source that has not changed is skipped.
//!
//! It goes by contents, since a checkout or a copy changes a file's time and nothing else. Each
//! output folder has one list, and losing it only costs a bake.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use throng::Model;

use crate::output::note;
use crate::source::Source;

const LIST_NAME: &str = ".throng-stamps";
const CHUNK_BYTES: u64 = 1 << 20;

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
        let list = File::open(output.with_file_name(LIST_NAME)).ok()?;
        _ = list.lock_shared();
        let is_kept = read_list(&list).get(&name) == Some(&entry);
        drop(list);
        is_kept.then(|| Model::load(output).ok())?
    }

    /// Notes that `output` has just been baked with this stamp.
    pub fn record(self, output: &Path) {
        let path = output.with_file_name(LIST_NAME);
        if let Err(error) = add_to_list(&path, self.entry(output)) {
            let (list, output) = (path.display(), output.display());
            note(&format!("warning: cannot write {list}: {error}; {output} will be baked again"));
        }
    }

    fn entry(self, output: &Path) -> Option<(String, String)> {
        let hashes = format!("{:016x}{:016x}", self.0, contents_hash(output)?);
        Some((output.file_name()?.to_string_lossy().into(), hashes))
    }
}

/// The list is rewritten in place and under a lock, since other bakes may share the folder.
fn add_to_list(path: &Path, entry: Option<(String, String)>) -> io::Result<()> {
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    // Where there are no locks, a stamp may be lost.
    _ = file.lock();
    let mut list = read_list(&file);
    list.extend(entry);
    file.set_len(0)?;
    file.rewind()?;
    io::Write::write_all(&mut file, &serde_json::to_vec_pretty(&list)?)
}

fn read_list(file: &File) -> BTreeMap<String, String> {
    serde_json::from_reader(io::BufReader::new(file)).unwrap_or_default()
}

fn contents_hash(path: &Path) -> Option<u64> {
    let file = path.is_file().then(|| File::open(path).ok())??;
    let (mut hasher, mut chunk) = (DefaultHasher::new(), Vec::new());
    while (&file).take(CHUNK_BYTES).read_to_end(&mut chunk).ok()? > 0 {
        hasher.write(&std::mem::take(&mut chunk));
    }
    Some(hasher.finish())
}
