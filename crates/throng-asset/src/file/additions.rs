//! What version 2 adds to each texture, material and clip. The metadata's own layout never changes.

use bytemuck::{Pod, Zeroable};

use crate::LoadErrorKind;
use crate::data::{MaterialData, Metadata, Storage, TextureData};

const STORAGES: [Storage; 3] =
    [Storage::Rgba8, Storage::Bc7 { allows_etc2: false }, Storage::Bc7 { allows_etc2: true }];
const FLAT_SHADED: u32 = 1;
const IS_ATLAS: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct TextureEntry {
    size: [u32; 2],
    /// An index into [`STORAGES`].
    storage: u32,
}

pub(super) fn texture_entry(texture: &TextureData) -> TextureEntry {
    let storage = STORAGES.iter().take_while(|&&other| other != texture.storage).count();
    TextureEntry { size: texture.size, storage: storage as u32 }
}

pub(super) fn material_flags(material: &MaterialData) -> u32 {
    u32::from(material.flat_shaded) * FLAT_SHADED + u32::from(material.is_atlas) * IS_ATLAS
}

pub(super) fn apply(
    meta: &mut Metadata,
    textures: &[TextureEntry],
    materials: &[u32],
) -> Result<(), LoadErrorKind> {
    let invalid = |cause: &str| LoadErrorKind::Invalid(cause.into());
    if (textures.len(), materials.len()) != (meta.textures.len(), meta.materials.len()) {
        return Err(invalid("its sections disagree on the number of textures or materials"));
    }
    for (texture, entry) in meta.textures.iter_mut().zip(textures) {
        let storage = STORAGES.get(entry.storage as usize);
        texture.storage = *storage.ok_or_else(|| invalid("a texture has an unknown format"))?;
        texture.size = entry.size;
    }
    for (material, &flags) in meta.materials.iter_mut().zip(materials) {
        apply_material_flags(material, flags)?;
    }
    Ok(())
}

pub(super) fn apply_material_flags(
    material: &mut MaterialData,
    flags: u32,
) -> Result<(), LoadErrorKind> {
    material.flat_shaded = flags & FLAT_SHADED != 0;
    material.is_atlas = flags & IS_ATLAS != 0;
    if material_flags(material) != flags {
        return Err(LoadErrorKind::Invalid("a material has unknown flags".into()));
    }
    Ok(())
}

pub(super) fn apply_ground_speeds(
    meta: &mut Metadata,
    speeds: &[f32],
) -> Result<(), LoadErrorKind> {
    if speeds.len() != meta.clips.len() {
        return Err(LoadErrorKind::Invalid("its sections disagree on the number of clips".into()));
    }
    meta.clips.iter_mut().zip(speeds).for_each(|(clip, &speed)| clip.ground_speed = speed);
    Ok(())
}
