//! One of a model's textures, in the form that a device takes it.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use throng_asset::Model;
use throng_asset::data::blocks::{self, BLOCK_SIDE};
use throng_asset::data::{Storage, TextureData};

use super::materials::{all_materials, maps_of};
use super::packer::padded;

/// Bytes of an image, spread evenly over it, that its fingerprint is made from.
const FINGERPRINT_SAMPLES: usize = 256;

/// The format of an atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Rgba8,
    Bc7,
    Etc2,
}

impl Format {
    /// The best that a device has for compressed textures.
    pub fn compressed(features: wgpu::Features) -> Self {
        if features.contains(wgpu::Features::TEXTURE_COMPRESSION_BC) {
            Self::Bc7
        } else if features.contains(wgpu::Features::TEXTURE_COMPRESSION_ETC2) {
            Self::Etc2
        } else {
            Self::Rgba8
        }
    }

    /// For colours. Maps that hold data are read through a view without sRGB.
    pub fn texture_format(self) -> wgpu::TextureFormat {
        match self {
            Self::Rgba8 => wgpu::TextureFormat::Rgba8UnormSrgb,
            Self::Bc7 => wgpu::TextureFormat::Bc7RgbaUnormSrgb,
            Self::Etc2 => wgpu::TextureFormat::Etc2Rgb8UnormSrgb,
        }
    }

    pub fn bytes_of(self, texels: u64) -> u64 {
        match self {
            Self::Rgba8 => 4 * texels,
            Self::Bc7 => texels,
            Self::Etc2 => texels / 2,
        }
    }
}

#[derive(Clone)]
pub(super) struct Image {
    model: Model,
    texture: TextureData,
    pub format: Format,
    pub mip_count: u32,
}

impl Image {
    /// Each of a model's textures, on a device with this format for compressed ones.
    pub fn all_of(model: &Model, compressed: Format) -> Vec<Self> {
        let meta = &model.data().meta;
        let mut mip_counts = vec![1; meta.textures.len()];
        for material in all_materials(model.data()) {
            for used in maps_of(material).into_iter().flatten() {
                // A source's image stays whole, for other models to share.
                let wanted = if material.is_atlas { u32::from(used.max_mip) + 1 } else { u32::MAX };
                let count = &mut mip_counts[used.texture as usize];
                *count = wanted.max(*count);
            }
        }
        let image = |(&texture, mip_count): (&TextureData, u32)| {
            let format = match (texture.storage, compressed) {
                (Storage::Bc7 { .. }, Format::Bc7) => Format::Bc7,
                (Storage::Bc7 { allows_etc2: true }, Format::Etc2) => Format::Etc2,
                _ => Format::Rgba8,
            };
            let mip_count = mip_count.min(texture.mip_count());
            Self { model: model.clone(), texture, format, mip_count }
        };
        meta.textures.iter().zip(mip_counts).map(image).collect()
    }

    /// The texels that a mip level is written to.
    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        let size = self.texture.mip_size(mip);
        if self.format == Format::Rgba8 { size } else { padded(size) }
    }

    /// What four rows of a mip level take of the upload budget. Blocks that must be decoded count
    /// as their texels do, since that is where the time goes.
    pub fn strip_bytes(&self, mip: u32) -> u64 {
        let [width, height] = self.mip_size(mip);
        let counted = if self.format == Format::Bc7 { Format::Bc7 } else { Format::Rgba8 };
        counted.bytes_of((width * height.min(BLOCK_SIDE)).into())
    }

    /// Rows of a mip level, from a multiple of four on.
    pub fn rows(&self, mip: u32, rows: Range<u32>) -> Cow<'_, [u8]> {
        let (data, texture) = (self.model.data(), &self.texture);
        match self.format {
            Format::Bc7 => data.block_rows(texture, mip, rows).as_flattened().into(),
            Format::Etc2 => {
                blocks::etc2_from_bc7(data.block_rows(texture, mip, rows)).into_flattened().into()
            }
            Format::Rgba8 => match data.texel_rows(texture, mip, rows) {
                Cow::Borrowed(texels) => texels.as_flattened().into(),
                Cow::Owned(texels) => texels.into_flattened().into(),
            },
        }
    }

    /// Equal images have equal fingerprints. It reads little, so adding a model costs no pause.
    pub fn fingerprint(&self) -> u64 {
        let (mut hasher, bytes) = (DefaultHasher::new(), self.stored_bytes());
        let step = (bytes.len() / FINGERPRINT_SAMPLES) | 1;
        bytes.iter().step_by(step).for_each(|byte| hasher.write_u8(*byte));
        self.texture.size.hash(&mut hasher);
        hasher.finish()
    }

    /// Whether both are the same texture of the same model in memory.
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.stored_bytes(), other.stored_bytes())
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        let form = |it: &Self| (it.texture.size, it.texture.storage, it.mip_count);
        form(self) == form(other) && (self.is(other) || self.stored_bytes() == other.stored_bytes())
    }

    fn stored_bytes(&self) -> &[u8] {
        let (data, range) = (self.model.data(), self.texture.texels.range());
        match self.texture.storage {
            Storage::Rgba8 => data.texels[range].as_flattened(),
            Storage::Bc7 { .. } => data.blocks[range].as_flattened(),
        }
    }
}

#[test]
fn strips_in_every_format_join_into_the_mip_level() {
    use throng_asset::data::{Span, TextureRef};
    let mut data = throng_asset::test_models::post_data();
    let storage = Storage::Bc7 { allows_etc2: true };
    data.blocks = (0..3 * 4 + 4 + 3)
        .map(|index| std::array::from_fn(|at| 64 + (index * at % 64) as u8))
        .collect();
    data.meta.textures =
        vec![TextureData { storage, ..TextureData::new([10, 14], true, Span::new(0..19)) }];
    data.meta.materials[0].base_color_texture =
        Some(TextureRef { texture: 0, wrap: Default::default(), nearest: false, max_mip: 4 });
    let model = Model::from_data(data).unwrap();
    for format in [Format::Rgba8, Format::Bc7, Format::Etc2] {
        let image = &Image::all_of(&model, format)[0];
        assert_eq!((image.format, image.mip_count), (format, 5));
        for mip in 0..image.mip_count {
            let [width, height] = image.mip_size(mip);
            let strips =
                (0..height).step_by(4).map(|row| image.rows(mip, row..height.min(row + 4)));
            let whole = image.rows(mip, 0..height);
            assert_eq!(Vec::from_iter(strips).concat(), *whole);
            let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
            assert_eq!(
                whole.len() as u64,
                format.texture_format().theoretical_memory_footprint(extent)
            );
        }
    }
}
