//! Resolves the URIs of buffers and images.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use data_url::DataUrl;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

use crate::input::decode_text;
use crate::storage::Storage;

/// What a URL parser would drop, or take for the start of a fragment.
const MEANINGFUL_IN_URLS: &AsciiSet = &CONTROLS.add(b' ').add(b'#');

/// Which files a model may refer to.
#[derive(Clone, Copy)]
pub(crate) enum Files<'a> {
    /// None: it came as bytes.
    None,
    /// Those in this folder and the folders below it.
    Under(&'a Path, &'a Storage),
    /// Any, relative to this folder.
    From(&'a Path, &'a Storage),
}

impl<'a> Files<'a> {
    /// The bytes that a URI stands for, or why they cannot be had.
    pub(super) fn read(self, uri: &str) -> Result<Vec<u8>, String> {
        if is_data_uri(uri) {
            return decode_data_uri(uri);
        }
        let (path, storage) = self.find(uri)?;
        storage.read(&path).map_err(|error| format!("cannot read {uri:?}: {error}"))
    }

    /// The file that a URI stands for, which need not exist, or why it may not be read.
    pub(super) fn locate(self, uri: &str) -> Result<PathBuf, String> {
        Ok(self.find(uri)?.0)
    }

    fn find(self, uri: &str) -> Result<(PathBuf, &'a Storage), String> {
        let (Self::Under(folder, storage) | Self::From(folder, storage)) = self else {
            return Err(format!(
                "{uri:?} is a separate file, and only the model's bytes were given"
            ));
        };
        // Exporters differ on whether they escape names, and a name may hold a percent sign.
        let unescaped = Vec::from_iter(percent_decode_str(uri));
        let readings = [&*decode_text(&unescaped), uri].map(|name| name.replace('\\', "/"));
        if readings.iter().any(|name| name.contains("://") || name.starts_with("//")) {
            return Err(format!("{uri:?} is an address, and the baker reads only local paths"));
        }
        let readings = readings.map(PathBuf::from);
        let relative = (readings.iter().find(|name| storage.exists(&folder.join(name))).cloned())
            .or_else(|| readings.iter().find_map(|name| in_any_spelling(storage, folder, name)))
            .unwrap_or_else(|| readings[0].clone());
        if matches!(self, Self::Under(..)) && leaves_folder(storage, folder, &relative) {
            return Err(format!(
                "{uri:?} is outside the model's folder; move it in, or allow it with \
                 --allow-outside-files (`BakeOptions::allow_outside_files`)"
            ));
        }
        Ok((folder.join(relative), storage))
    }
}

pub(super) fn is_data_uri(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The one path below `folder` that differs from `relative` only in case, which Windows ignores,
/// or in how accents are encoded, which macOS does.
fn in_any_spelling(storage: &Storage, folder: &Path, relative: &Path) -> Option<PathBuf> {
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase().nfd().collect::<String>();
    let mut found = PathBuf::from(".");
    for part in relative.components().filter(|part| *part != Component::CurDir) {
        let wanted = folded(part.as_os_str());
        let names = storage.names_in(&folder.join(&found))?.into_iter();
        let alike = Vec::from_iter(names.filter(|name| folded(name) == wanted));
        let [name] = &alike[..] else { return None };
        found.push(name);
    }
    Some(found)
}

fn leaves_folder(storage: &Storage, folder: &Path, relative: &Path) -> bool {
    // Joining "." gives the empty path a meaning. Resolving both sides catches links.
    match (storage.canonical(&folder.join(".")), storage.canonical(&folder.join(relative))) {
        (Ok(folder), Ok(file)) => !file.starts_with(folder),
        _ => relative
            .components()
            .any(|part| !matches!(part, Component::Normal(_) | Component::CurDir)),
    }
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>, String> {
    let (header, payload) = uri.split_once(',').ok_or("its data URI has no comma")?;
    // glTF's writers are looser than the URL standard about media types, padding and escapes.
    let standard = if header.to_ascii_lowercase().ends_with("base64") {
        format!("data:;base64,{}", payload.replace('=', ""))
    } else {
        format!("data:,{}", utf8_percent_encode(payload, MEANINGFUL_IN_URLS))
    };
    let url =
        DataUrl::process(&standard).map_err(|error| format!("its data URI is bad: {error}"))?;
    let decoded = url.decode_to_vec();
    Ok(decoded.map_err(|error| format!("its data URI is not base64: {error}"))?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_data_uri_is_read_however_it_is_written() {
        for uri in [
            "data:application/octet-stream;base64,YSMKIA==",
            "DATA:image/png;BASE64,YSMKIA",
            "data:base64,YSMK\r\n IA===",
            "data:;base64,YSMKIA%3D%3D",
            "data:text/plain,a%23%0A%20",
            "data:,a#\n ",
        ] {
            assert_eq!(Files::None.read(uri).as_deref(), Ok(&b"a#\n "[..]), "{uri}");
        }
        for (uri, cause) in [("data:;base64", "no comma"), ("data:;base64,Y*", "not base64")] {
            assert!(Files::None.read(uri).unwrap_err().contains(cause), "{uri}");
        }
    }
}
