//! The `.throng` file: which sections hold which parts of a model.

mod additions;
mod compression;
mod container;
mod metadata;
mod variety;

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use bytemuck::{Pod, cast_slice};
use serde::de::DeserializeOwned;

use crate::data::{BoneMatrix, Metadata, ModelData};
use crate::{FileInfo, LoadErrorKind, ModelSizes};
pub use container::FORMAT_VERSION;
use container::{Section, Tag};
use variety::Variety;

// Raw sections are cast in place, and WebGPU itself is little-endian.
const _: () = assert!(cfg!(target_endian = "little"));

/// Version 1 has those up to `TEXL`. Those after `MATI` are left out of a file that has no use for them.
const TAGS: [&Tag; 20] = [
    b"META", b"VERT", b"XWGT", b"INDX", b"FRAM", b"BONE", b"ROOT", b"RKEY", b"VKEY", b"TEXL",
    b"BLCK", b"TEXI", b"MATI", b"MRPH", b"MDLT", b"MWGT", b"SPED", b"NOTE", b"VARY", b"SCOL",
];

pub(crate) fn encode(data: &ModelData) -> (Vec<u8>, FileInfo) {
    let meta = &data.meta;
    let textures = Vec::from_iter(meta.textures.iter().map(additions::texture_entry));
    let materials = Vec::from_iter(meta.materials.iter().map(additions::material_flags));
    // A bone's matrix is most like the same bone's in the frame before.
    let frame_bytes = meta.bones.len() * size_of::<BoneMatrix>();
    let encoded_meta = metadata::encode(meta);
    let morphs = metadata::encode(&(&meta.morphs, &meta.morph_controls));
    let speeds = Vec::from_iter(meta.clips.iter().map(|clip| clip.ground_speed));
    let notes = metadata::encode(&meta.notes);
    let variety = Variety::of(meta).map(|variety| metadata::encode(&variety));
    let skin_colors =
        Vec::from_iter(meta.skins.iter().flat_map(|skin| &skin.vertex_colors).copied());
    let mut contents: Vec<(&Tag, &[u8], _)> = vec![
        (b"META", &encoded_meta, None),
        filtered(b"VERT", &data.vertices),
        filtered(b"XWGT", &data.extra_weights),
        filtered(b"INDX", &data.indices),
        filtered(b"FRAM", &data.frames),
        (b"BONE", cast_slice(&data.matrices), Some(frame_bytes)),
        filtered(b"ROOT", &data.root_keys),
        filtered(b"RKEY", &data.rotation_keys),
        filtered(b"VKEY", &data.vector_keys),
        filtered(b"TEXL", &data.texels),
        (b"BLCK", cast_slice(&data.blocks), None),
        (b"TEXI", cast_slice(&textures), None),
        (b"MATI", cast_slice(&materials), None),
    ];
    if !meta.morphs.is_empty() || !meta.morph_controls.is_empty() {
        contents.push((b"MRPH", &morphs, None));
        contents.extend([
            filtered(b"MDLT", &data.morph_deltas),
            filtered(b"MWGT", &data.morph_weights),
        ]);
    }
    contents.extend(speeds.iter().any(|&speed| speed != 0.0).then(|| filtered(b"SPED", &speeds)));
    contents.extend((!meta.notes.is_empty()).then_some((b"NOTE", &notes[..], None)));
    if let Some(variety) = &variety {
        contents.extend([(b"VARY", &variety[..], None), filtered(b"SCOL", &skin_colors)]);
    }
    let sections = container::pack(&contents);
    let file = container::write(&sections);
    let info = info(FORMAT_VERSION, file.len(), &sections);
    (file, info)
}

fn filtered<'a, T: Pod>(tag: &'a Tag, elements: &'a [T]) -> (&'a Tag, &'a [u8], Option<usize>) {
    (tag, cast_slice(elements), Some(size_of::<T>()))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<(ModelData, FileInfo), LoadErrorKind> {
    let (version, sections) = container::read(bytes)?;
    if let Some(unknown) = sections.iter().find(|s| s.required && !TAGS.contains(&&s.tag)) {
        let tag = unknown.tag.escape_ascii();
        return Err(LoadErrorKind::Invalid(format!("it needs the unknown section {tag}")));
    }
    let mut meta: Metadata = structured(&sections, b"META")?;
    let blocks = if version == 1 {
        meta.textures.iter_mut().for_each(|texture| texture.size = [texture.side; 2]);
        Vec::new()
    } else {
        additions::apply(&mut meta, &array(&sections, b"TEXI")?, &array(&sections, b"MATI")?)?;
        array(&sections, b"BLCK")?
    };
    let mut data = ModelData {
        meta,
        vertices: array(&sections, b"VERT")?,
        extra_weights: array(&sections, b"XWGT")?,
        indices: array(&sections, b"INDX")?,
        frames: array(&sections, b"FRAM")?,
        matrices: array(&sections, b"BONE")?,
        root_keys: array(&sections, b"ROOT")?,
        rotation_keys: array(&sections, b"RKEY")?,
        vector_keys: array(&sections, b"VKEY")?,
        texels: array(&sections, b"TEXL")?,
        blocks,
        ..ModelData::default()
    };
    let has = |tag: &Tag| find(&sections, tag).is_ok();
    if has(b"MRPH") {
        (data.meta.morphs, data.meta.morph_controls) = structured(&sections, b"MRPH")?;
        (data.morph_deltas, data.morph_weights) =
            (array(&sections, b"MDLT")?, array(&sections, b"MWGT")?);
    }
    if has(b"SPED") {
        additions::apply_ground_speeds(&mut data.meta, &array(&sections, b"SPED")?)?;
    }
    if has(b"NOTE") {
        data.meta.notes = structured(&sections, b"NOTE")?;
    }
    if has(b"VARY") {
        let variety: Variety = structured(&sections, b"VARY")?;
        variety.apply(&mut data.meta, &array(&sections, b"SCOL")?)?;
    }
    Ok((data, info(version, bytes.len(), &sections)))
}

fn info(format_version: u32, total_bytes: usize, sections: &[Section<'_>]) -> FileInfo {
    let bytes_of = |tags: &[&Tag]| -> usize {
        sections.iter().filter(|s| tags.contains(&&s.tag)).map(|s| s.bytes.len()).sum()
    };
    let sizes = ModelSizes {
        mesh_bytes: bytes_of(&[b"VERT", b"XWGT", b"INDX", b"MDLT", b"SCOL"]),
        bone_texture_bytes: bytes_of(&[b"FRAM", b"BONE", b"MWGT"]),
        track_bytes: bytes_of(&[b"ROOT", b"RKEY", b"VKEY"]),
        texture_bytes: bytes_of(&[b"TEXL", b"BLCK"]),
    };
    FileInfo { format_version, total_bytes, sizes }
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
    metadata::decode::<Metadata>(&metadata::encode(&data.meta))?;
    metadata::decode::<Vec<String>>(&metadata::encode(&data.meta.notes))?;
    metadata::decode::<Option<Variety>>(&metadata::encode(&Variety::of(&data.meta)))?;
    metadata::decode::<Vec<String>>(&metadata::encode(&data.meta.morph_controls)).map(drop)
}

fn find<'s, 'a>(sections: &'s [Section<'a>], tag: &Tag) -> Result<&'s Section<'a>, LoadErrorKind> {
    let section = sections.iter().find(|section| &section.tag == tag);
    section
        .ok_or_else(|| LoadErrorKind::Invalid(format!("section {} is missing", tag.escape_ascii())))
}

fn structured<T: DeserializeOwned>(
    sections: &[Section<'_>],
    tag: &Tag,
) -> Result<T, LoadErrorKind> {
    let section = find(sections, tag)?;
    metadata::check_length(section.unpacked_length())?;
    metadata::decode(&section.unpack()?)
}

fn array<T: Pod>(sections: &[Section<'_>], tag: &Tag) -> Result<Vec<T>, LoadErrorKind> {
    let bytes: Cow<'_, [u8]> = find(sections, tag)?.unpack()?;
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        let tag = tag.escape_ascii();
        return Err(LoadErrorKind::Invalid(format!("section {tag} ends inside an element")));
    }
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

#[cfg(test)]
mod tests;
