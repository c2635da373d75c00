//! Where a bake finds its files: on the disk, or in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::limits::MAX_FILE_BYTES;

/// Files in memory that stand in for the disk, as in a browser or behind an engine's asset reader.
///
/// Give them to [`BakeOptions::files`](crate::BakeOptions::files). Clones share them.
///
/// ```no_run
/// use throng_bake::{BakeOptions, MemoryFiles, bake};
///
/// # let (gltf, buffer) = (Vec::<u8>::new(), Vec::<u8>::new());
/// let files = MemoryFiles::new();
/// files.insert("knight/Knight.gltf", gltf);
/// files.insert("knight/Knight.bin", buffer);
/// let model = bake("knight/Knight.gltf", &BakeOptions::new().files(&files))?;
/// # Ok::<(), throng_bake::BakeError>(())
/// ```
#[derive(Clone, Default)]
pub struct MemoryFiles(Arc<Mutex<BTreeMap<PathBuf, Arc<[u8]>>>>);

impl MemoryFiles {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file. Its path counts from one root, and its folders come with it.
    pub fn insert(&self, path: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) {
        self.lock().insert(plain(path.as_ref()), bytes.into());
    }

    /// A file's bytes.
    pub fn get(&self, path: impl AsRef<Path>) -> Option<Arc<[u8]>> {
        self.lock().get(&plain(path.as_ref())).cloned()
    }

    /// Every file, in order of path.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.lock().keys().cloned().collect()
    }

    fn names_in(&self, folder: &Path) -> BTreeSet<OsString> {
        let (files, folder) = (self.lock(), plain(folder));
        let name = |path: &PathBuf| Some(path.strip_prefix(&folder).ok()?.iter().next()?.into());
        files.keys().filter_map(name).collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Arc<[u8]>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for MemoryFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

/// With no root and no `.`, and `..` only where it leads out of the root.
fn plain(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            Component::ParentDir | Component::Normal(_) => plain.push(part),
            _ => {}
        }
        plain
    })
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Storage {
    #[default]
    Disk,
    Memory(MemoryFiles),
}

impl Storage {
    /// Reads a whole file. Devices and pipes are refused, since they may never end.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_up_to(path, MAX_FILE_BYTES)
    }

    /// The same, for a kind of file that has a lower limit.
    pub fn read_up_to(&self, path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
        let check_size = |bytes: u64| {
            let cause = || format!("it is over the limit of {} MiB", most_bytes >> 20);
            let error = || io::Error::new(io::ErrorKind::FileTooLarge, cause());
            (bytes <= most_bytes as u64).then_some(()).ok_or_else(error)
        };
        if let Self::Memory(files) = self {
            let bytes = files.get(path).ok_or_else(not_given)?;
            return check_size(bytes.len() as u64).map(|()| bytes.to_vec());
        }
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a file"));
        }
        check_size(metadata.len()).and_then(|()| std::fs::read(path))
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Disk => crate::save::replace_file(path, bytes)?,
            Self::Memory(files) => files.insert(path, bytes),
        }
        Ok(())
    }

    pub fn exists(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.exists(),
            Self::Memory(files) => files.get(path).is_some() || self.is_folder(path),
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_dir(),
            Self::Memory(files) => !files.names_in(path).is_empty(),
        }
    }

    pub fn names_in(&self, folder: &Path) -> Option<Vec<OsString>> {
        Some(match self {
            Self::Disk => {
                folder.read_dir().ok()?.flatten().map(|entry| entry.file_name()).collect()
            }
            Self::Memory(files) => files.names_in(folder).into_iter().collect(),
        })
    }

    /// The one name of something that exists.
    pub fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        match self {
            Self::Disk => path.canonicalize(),
            Self::Memory(_) => self.exists(path).then(|| plain(path)).ok_or_else(not_given),
        }
    }

    /// A path with its links followed, as far as it exists: the rest may be a pattern.
    pub fn resolved(&self, path: &Path) -> io::Result<PathBuf> {
        if let Self::Memory(_) = self {
            return Ok(plain(path));
        }
        let path = std::path::absolute(path)?;
        let existing = path.ancestors().find(|above| above.exists()).unwrap_or(&path);
        let rest = path.components().skip(existing.components().count());
        Ok(existing.canonicalize()?.components().chain(rest).collect())
    }

    /// What a pattern matches below a folder, in any letter case, in order of name.
    pub fn glob(&self, folder: &Path, wild: &str) -> io::Result<Box<dyn Iterator<Item = PathBuf>>> {
        let pattern = |folder: &Path| {
            let escaped = glob::Pattern::escape(&folder.to_string_lossy());
            Path::new(&escaped).join(wild).to_string_lossy().into_owned()
        };
        let options = glob::MatchOptions {
            case_sensitive: false,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        let fault = |error: glob::PatternError| io::Error::other(error.msg);
        Ok(match self {
            Self::Disk => {
                Box::new(glob::glob_with(&pattern(folder), options).map_err(fault)?.flatten())
            }
            Self::Memory(files) => {
                let pattern = glob::Pattern::new(&pattern(&plain(folder))).map_err(fault)?;
                let paths = files.paths().into_iter();
                Box::new(paths.filter(move |path| pattern.matches_path_with(path, options)))
            }
        })
    }
}

fn not_given() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "there is no such file")
}
