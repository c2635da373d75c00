//! Notices when the files of a model change.
//!
//! It asks rather than being told, which also works on network drives, for files that an editor
//! replaces, and for those that do not exist yet.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use throng::bake::is_source_file;

use crate::source::Source;

/// A file's size and time of change, or a folder's number of models, if it exists.
type Sign = Option<(u64, Option<SystemTime>)>;

/// The files of one source, as they were when it was last read.
pub struct Watch {
    files: Vec<PathBuf>,
    read: Vec<Sign>,
    latest: Vec<Sign>,
}

impl Watch {
    /// Call it before reading the source, so that a change during the bake is not missed.
    pub fn new(source: &Source) -> Self {
        let files = source.input_files();
        let read = Vec::from_iter(files.iter().map(|file| sign(file)));
        Self { latest: read.clone(), read, files }
    }

    /// Takes a file as read, because we have written it ourselves.
    pub fn accept(&mut self, written: &Path) {
        for (file, read) in self.files.iter().zip(&mut self.read) {
            if existing(file) == existing(written) {
                *read = sign(file);
            }
        }
    }

    /// Whether a file has changed, and none since the last call: an export is written bit by bit.
    pub fn has_settled_change(&mut self) -> bool {
        let now = Vec::from_iter(self.files.iter().map(|file| sign(file)));
        let is_settled = now == self.latest;
        self.latest = now;
        is_settled && self.latest != self.read
    }
}

/// The path itself, or the one that exists in another letter case, which the baker would take.
fn existing(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().is_empty() || path.exists() {
        return Some(Path::new(".").join(path));
    }
    let folded = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
    let (wanted, entries) = (folded(path.file_name()?), existing(path.parent()?)?.read_dir().ok()?);
    entries.flatten().find(|entry| folded(&entry.file_name()) == wanted).map(|entry| entry.path())
}

fn sign(file: &Path) -> Sign {
    let file = existing(file)?;
    // A folder's time changes with every bake into it.
    if let Ok(entries) = file.read_dir() {
        return Some((
            entries.flatten().filter(|entry| is_source_file(&entry.path())).count() as u64,
            None,
        ));
    }
    file.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}
