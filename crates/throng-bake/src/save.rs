//! Writes a baked model so that no reader ever sees half of it.

use std::io::{self, Write};
use std::path::Path;

use throng_asset::Model;

use crate::{BakeError, BakeErrorKind};

/// Writes a `.throng` file. If that fails or is cut short, any earlier file is left whole.
pub fn save(model: &Model, path: impl AsRef<Path>) -> Result<(), BakeError> {
    let path = path.as_ref();
    replace_file(path, &model.to_bytes()).map_err(|error| BakeErrorKind::Io(error).in_file(path))
}

pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a link or a device would replace it, where the user means to write through it.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let earlier = std::fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened by us, the file gets the user's ordinary permissions in place of private ones.
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".throng-").make_in(folder, create)?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
