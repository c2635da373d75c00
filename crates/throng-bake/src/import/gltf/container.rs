//! Finds the JSON and the binary chunk in a `.gltf` or `.glb` file.

use serde_json::Value;

use super::document::Document;
use crate::BakeErrorKind;
use crate::error::{Checked, ensure, fail};
use crate::input::decode_text;
use crate::limits::{MAX_JSON_OBJECTS, MAX_JSON_VALUES};

/// The file's JSON, and its binary chunk if it has one.
pub(super) fn open(bytes: &[u8]) -> Checked<(Document, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let text = decode_text(json);
    // Some exporters pad the JSON chunk with zeros.
    let text = text.trim_end_matches(|c: char| c == '\0' || c.is_whitespace());
    if !text.trim_start().starts_with('{') {
        return Err(other_format(bytes));
    }
    check_size(text)?;
    let document = parse(text)
        .map_err(|error| BakeErrorKind::Invalid(format!("its JSON is not valid glTF: {error}")))?;
    let Some(asset) = &document.asset else {
        fail!(Invalid, "it is JSON, but has no \"asset\" object and so is not glTF");
    };
    let version = asset.version.to_string();
    ensure!(
        asset.version.is_null() || version.trim_start_matches('"').starts_with('2'),
        Unsupported,
        "it is glTF version {version}; export it as glTF 2.0"
    );
    Ok((document, binary))
}

fn split_glb(bytes: &[u8]) -> Checked<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (Some(version), Some(length)) = (word(4), word(8)) else {
        fail!(Invalid, "the file is cut short inside its header");
    };
    ensure!(version == 2, Unsupported, "it is GLB version {version}; export it as glTF 2.0");
    ensure!(
        length <= bytes.len(),
        Invalid,
        "the file is cut short: it has {} of its {length} bytes",
        bytes.len()
    );
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let Some(chunk) = word(at).and_then(|size| bytes[at + 8..].get(..size)) else {
            fail!(Invalid, "the chunk at byte {at} runs past the end of the file");
        };
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    let Some(json) = json else { fail!(Invalid, "it has no JSON chunk") };
    Ok((json, binary))
}

/// Counts punctuation, which bounds the memory that parsing will take.
fn check_size(text: &str) -> Checked<()> {
    let count = |mark: u8| text.bytes().filter(|&byte| byte == mark).count();
    ensure!(
        count(b'{') <= MAX_JSON_OBJECTS && count(b',') + count(b'[') <= MAX_JSON_VALUES,
        TooLarge,
        "its JSON is over the limit of {MAX_JSON_OBJECTS} objects or {MAX_JSON_VALUES} values"
    );
    Ok(())
}

fn parse(text: &str) -> serde_json::Result<Document> {
    serde_json::from_str(text).or_else(|error| {
        let mut value = serde_json::from_str(text)?;
        tidy(&mut value);
        // Only the first error knows its line and column.
        serde_json::from_value(value).map_err(|_| error)
    })
}

/// Mends what generic JSON writers do: `null` for a missing field, and `1.0` for an index.
fn tidy(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|x| x.fract() == 0.0 && x.abs() < 1e15) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}

fn other_format(bytes: &[u8]) -> BakeErrorKind {
    const EXPORT: &str = "open it in Blender and choose File > Export > glTF 2.0";
    let starts = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| bytes.starts_with(prefix));
    if bytes.is_empty() {
        BakeErrorKind::Invalid("the file is empty".into())
    } else if starts(&[b"Kaydara FBX", b"; FBX"]) {
        let how = if cfg!(target_family = "wasm") {
            "FBX needs the throng program, since a browser cannot read it. Bake it there"
        } else {
            "turn on Throng's cargo feature `fbx`"
        };
        BakeErrorKind::Unsupported(format!("it is an FBX file; {how}, or {EXPORT}"))
    } else if starts(&[b"BLENDER"]) {
        BakeErrorKind::Unsupported(format!("it is a Blender file; {EXPORT}"))
    } else if starts(&[b"\x28\xb5\x2f\xfd", b"\x1f\x8b", b"PK\x03\x04"]) {
        let how = format!("unpack it, or if it is a .blend file, {EXPORT}");
        BakeErrorKind::Unsupported(format!("it is a compressed file; {how}"))
    } else if starts(&[b"version https://git-lfs"]) {
        BakeErrorKind::Invalid("it is a Git LFS pointer; fetch the file with `git lfs pull`".into())
    } else {
        BakeErrorKind::Invalid(format!(
            "it is not glTF or FBX; if it is a model of another kind, {EXPORT}"
        ))
    }
}
