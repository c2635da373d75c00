//! Resolves the URIs of buffers and images.

use std::path::{Component, Path};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::input::read_file;

/// Which files a model may refer to.
#[derive(Clone, Copy)]
pub(crate) enum Files<'a> {
    /// None: it came as bytes.
    None,
    /// Those in this folder and the folders below it.
    Under(&'a Path),
    /// Any, relative to this folder.
    From(&'a Path),
}

impl Files<'_> {
    /// The bytes that a URI stands for, or why they cannot be had.
    pub(super) fn read(self, uri: &str) -> Result<Vec<u8>, String> {
        if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            return decode_data_uri(uri);
        }
        let (Self::Under(folder) | Self::From(folder)) = self else {
            return Err(format!(
                "{uri:?} is a separate file, and only the model's bytes were given"
            ));
        };
        let written = uri.replace('\\', "/");
        if written.contains("://") || written.starts_with("//") {
            return Err(format!("{uri:?} is an address, and the baker reads only local paths"));
        }
        // Exporters differ on whether they escape names, and a name may hold a percent sign.
        let unescaped = percent_decode_str(&written).decode_utf8_lossy();
        let relative = [&*unescaped, &written].into_iter().find(|name| folder.join(name).exists());
        let relative = Path::new(relative.unwrap_or(&unescaped));
        if matches!(self, Self::Under(_)) && leaves_folder(folder, relative) {
            return Err(format!(
                "{uri:?} is outside the model's folder; move it in, or allow it with \
                 --allow-outside-files (`BakeOptions::allow_outside_files`)"
            ));
        }
        read_file(&folder.join(relative)).map_err(|error| format!("cannot read {uri:?}: {error}"))
    }
}

fn leaves_folder(folder: &Path, relative: &Path) -> bool {
    // Joining "." gives the empty path a meaning. Resolving both sides catches links.
    match (folder.join(".").canonicalize(), folder.join(relative).canonicalize()) {
        (Ok(folder), Ok(file)) => !file.starts_with(folder),
        _ => relative
            .components()
            .any(|part| !matches!(part, Component::Normal(_) | Component::CurDir)),
    }
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>, String> {
    let (header, payload) = uri.split_once(',').ok_or("its data URI has no comma")?;
    let mut bytes: Vec<u8> = percent_decode_str(payload).collect();
    if !header.to_ascii_lowercase().ends_with("base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    STANDARD_NO_PAD.decode(bytes).map_err(|error| format!("its data URI is not base64: {error}"))
}
