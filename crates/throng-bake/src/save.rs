//! Writes a baked model so that no reader ever sees half of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;
use throng_asset::Model;

use crate::{BakeError, BakeErrorKind};

/// A temporary file's name has these round six random characters.
const TEMPORARY_NAME: [&str; 2] = [".throng-", ".tmp"];
/// On Windows, a game or a virus scanner that is reading a file keeps it from being replaced.
const RETRIES: u32 = if cfg!(windows) { 20 } else { 0 };
const RETRY_AFTER: Duration = Duration::from_millis(100);
/// A writer locks its file well within this time.
const LOCKED_WITHIN: Duration = Duration::from_secs(60);

/// Writes a `.throng` file. If that fails or is cut short, any earlier file is left whole.
pub fn save(model: &Model, path: impl AsRef<Path>) -> Result<(), BakeError> {
    let path = path.as_ref();
    replace_file(path, &model.to_bytes()).map_err(|error| BakeErrorKind::Io(error).in_file(path))
}

/// The same for any bytes.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a link or a device would replace it, where the user means to write through it.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let earlier = std::fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    remove_abandoned_files(folder);
    // Opened by us, the file gets the user's ordinary permissions in place of private ones.
    let create = |path: &Path| File::create_new(path);
    let [prefix, suffix] = TEMPORARY_NAME;
    let mut file =
        tempfile::Builder::new().prefix(prefix).suffix(suffix).make_in(folder, create)?;
    // Where there are no locks, nothing counts as abandoned either.
    _ = file.as_file().lock();
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    rename(file, path, RETRIES)
}

fn rename(file: NamedTempFile, path: &Path, retries: u32) -> io::Result<()> {
    match file.persist(path) {
        Ok(_) => Ok(()),
        Err(refusal) if retries == 0 => Err(refusal.error),
        Err(refusal) => {
            std::thread::sleep(RETRY_AFTER);
            rename(refusal.file, path, retries - 1)
        }
    }
}

/// A writer holds a lock on its temporary file, which the system drops if it is killed.
fn remove_abandoned_files(folder: &Path) {
    let [prefix, suffix] = TEMPORARY_NAME;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let middle = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        let has_been_locked = |metadata: std::fs::Metadata| {
            let age = metadata.modified().ok().and_then(|time| time.elapsed().ok());
            metadata.is_file() && (metadata.len() > 0 || age > Some(LOCKED_WITHIN))
        };
        if middle.is_some_and(|random| random.len() == 6)
            && entry.metadata().is_ok_and(has_been_locked)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            _ = std::fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rename_is_tried_until_the_way_is_free() {
        let folder = tempfile::tempdir().unwrap();
        let (path, file) = (folder.path().join("held"), || NamedTempFile::new_in(&folder).unwrap());
        std::fs::create_dir(&path).unwrap();
        assert!(rename(file(), &path, 1).is_err());
        std::thread::scope(|scope| {
            let renamed = scope.spawn(|| rename(file(), &path, 1000));
            std::thread::sleep(2 * RETRY_AFTER);
            std::fs::remove_dir(&path).unwrap();
            renamed.join().unwrap().unwrap();
        });
        assert!(path.is_file());
    }

    #[test]
    fn only_the_files_of_dead_writers_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let names =
            [".throng-killed.tmp", ".throng-living.tmp", ".throng-stamps", ".throng-my.tmp"];
        let paths = names.map(|name| folder.path().join(name));
        paths.iter().for_each(|path| std::fs::write(path, "half").unwrap());
        let living = File::open(&paths[1]).unwrap();
        living.lock().unwrap();
        replace_file(&folder.path().join("out"), b"whole").unwrap();
        assert_eq!(paths.map(|path| path.exists()), [false, true, true, true]);
    }
}
