//! The `.throng` file: which sections hold which parts of a model.

mod container;
mod metadata;

use std::io::{self, Read};
use std::path::Path;

use bytemuck::{Pod, cast_slice};

use crate::LoadErrorKind;
use crate::data::ModelData;
use container::{Section, Tag};

/// The version of the file format that this release writes.
pub const FORMAT_VERSION: u32 = 1;

// Raw sections are cast in place, and WebGPU itself is little-endian.
const _: () = assert!(cfg!(target_endian = "little"));

const TAGS: [&Tag; 10] =
    [b"META", b"VERT", b"XWGT", b"INDX", b"FRAM", b"BONE", b"ROOT", b"RKEY", b"VKEY", b"TEXL"];

pub(crate) fn encode(data: &ModelData) -> Vec<u8> {
    let meta = metadata::encode(&data.meta);
    let contents: [&[u8]; TAGS.len()] = [
        &meta,
        cast_slice(&data.vertices),
        cast_slice(&data.extra_weights),
        cast_slice(&data.indices),
        cast_slice(&data.frames),
        cast_slice(&data.matrices),
        cast_slice(&data.root_keys),
        cast_slice(&data.rotation_keys),
        cast_slice(&data.vector_keys),
        cast_slice(&data.texels),
    ];
    let sections: Vec<Section<'_>> = std::iter::zip(TAGS, contents)
        .map(|(&tag, bytes)| Section { tag, required: true, bytes })
        .collect();
    container::write(&sections)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<ModelData, LoadErrorKind> {
    let sections = container::read(bytes)?;
    if let Some(unknown) = sections.iter().find(|s| s.required && !TAGS.contains(&&s.tag)) {
        let tag = unknown.tag.escape_ascii();
        return Err(LoadErrorKind::Invalid(format!("it needs the unknown section {tag}")));
    }
    let [meta, vertices, extra, indices, frames, matrices, root, rotations, vectors, texels] = TAGS;
    Ok(ModelData {
        meta: metadata::decode(find(&sections, meta)?)?,
        vertices: array(&sections, vertices)?,
        extra_weights: array(&sections, extra)?,
        indices: array(&sections, indices)?,
        frames: array(&sections, frames)?,
        matrices: array(&sections, matrices)?,
        root_keys: array(&sections, root)?,
        rotation_keys: array(&sections, rotations)?,
        vector_keys: array(&sections, vectors)?,
        texels: array(&sections, texels)?,
    })
}

/// Reads a file, but only the start of one that is no model: it may be huge, or never end.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
    file.by_ref().take(container::MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == container::MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Fails if the metadata would encode but then be too large to load.
pub(crate) fn check_loadable(data: &ModelData) -> Result<(), LoadErrorKind> {
    metadata::decode(&metadata::encode(&data.meta)).map(drop)
}

fn find<'a>(sections: &[Section<'a>], tag: &Tag) -> Result<&'a [u8], LoadErrorKind> {
    let section = sections.iter().find(|section| &section.tag == tag);
    section
        .map(|section| section.bytes)
        .ok_or_else(|| LoadErrorKind::Invalid(format!("section {} is missing", tag.escape_ascii())))
}

fn array<T: Pod>(sections: &[Section<'_>], tag: &Tag) -> Result<Vec<T>, LoadErrorKind> {
    let bytes = find(sections, tag)?;
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        let tag = tag.escape_ascii();
        return Err(LoadErrorKind::Invalid(format!("section {tag} ends inside an element")));
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

#[cfg(test)]
mod tests;
