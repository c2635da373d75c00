//! Reading and writing texels.

use std::sync::LazyLock;

use glam::{IVec2, UVec2, Vec2, Vec4};
use image::RgbaImage;
use throng_asset::data::{
    Map, ModelData, TextureData, TextureRef, Wrap, linear_from_srgb8, srgb8_from_linear,
};

/// What the bytes of a texel stand for. Alpha is always linear.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Srgb,
    Data,
    /// Data whose alpha is a value like the others, and weighs nothing.
    Weights,
}

impl Encoding {
    pub fn of(map: Map) -> Self {
        if map.is_srgb() { Self::Srgb } else { Self::Data }
    }

    #[inline]
    pub fn decode(self, texel: [u8; 4]) -> Vec4 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|encoded| linear_from_srgb8(encoded as u8)));
        match (self, texel) {
            (Self::Srgb, [red, green, blue, alpha]) => {
                let table: &[f32; 256] = &LINEAR;
                let linear = |encoded: u8| table[usize::from(encoded)];
                Vec4::new(linear(red), linear(green), linear(blue), f32::from(alpha) / 255.0)
            }
            (Self::Data | Self::Weights, _) => Vec4::from(texel.map(f32::from)) / 255.0,
        }
    }

    pub fn encode(self, value: Vec4) -> [u8; 4] {
        let plain = (value * 255.0).round().to_array().map(|x| x as u8);
        match self {
            Self::Srgb => {
                let [red, green, blue] = value.truncate().to_array().map(srgb8_from_linear);
                [red, green, blue, plain[3]]
            }
            Self::Data | Self::Weights => plain,
        }
    }
}

/// An image, or one mip level, and how to read it.
#[derive(Clone, Copy)]
pub(crate) struct Sampler<'a> {
    texels: &'a [[u8; 4]],
    size: IVec2,
    /// Texels from UV 0 to UV 1: less than `size` in a mip level that was rounded up.
    extent: Vec2,
    wrap: [Wrap; 2],
    encoding: Encoding,
}

impl<'a> Sampler<'a> {
    /// One mip level of a texture that is not compressed.
    pub fn of(data: &'a ModelData, used: TextureRef, mip: u32) -> Self {
        let texture = &data.meta.textures[used.texture as usize];
        Self::of_texels(&data.texels[texture.mip_range(mip)], texture, used.wrap, mip)
    }

    /// Other texels, in place of those of a texture's mip level.
    pub fn of_texels(
        texels: &'a [[u8; 4]],
        texture: &TextureData,
        wrap: [Wrap; 2],
        mip: u32,
    ) -> Self {
        Self {
            texels,
            size: UVec2::from(texture.mip_size(mip)).as_ivec2(),
            extent: UVec2::from(texture.size).as_vec2() / (1_u32 << mip) as f32,
            wrap,
            encoding: if texture.srgb { Encoding::Srgb } else { Encoding::Data },
        }
    }

    pub fn of_image(image: &'a RgbaImage, wrap: [Wrap; 2], encoding: Encoding) -> Self {
        let size = UVec2::from(image.dimensions()).as_ivec2();
        Self { texels: image.as_chunks().0, size, extent: size.as_vec2(), wrap, encoding }
    }

    /// The texel that holds a point.
    pub fn nearest(&self, uv: Vec2) -> Vec4 {
        self.bilinear(((uv * self.extent).floor() + 0.5) / self.extent)
    }

    pub fn bilinear(&self, uv: Vec2) -> Vec4 {
        // Each repeat starts afresh, since a whole number of texels may not span it.
        let within = |at: f32, wrap: Wrap| match wrap {
            Wrap::Repeat => at - at.floor(),
            Wrap::Clamp => at.clamp(0.0, 1.0),
            Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
        };
        let at =
            Vec2::new(within(uv.x, self.wrap[0]), within(uv.y, self.wrap[1])) * self.extent - 0.5;
        let (IVec2 { x, y }, share) = (at.floor().as_ivec2(), at - at.floor());
        let mut corners = [x, x + 1, y, y + 1];
        if x < 0 || y < 0 || x + 1 >= self.size.x || y + 1 >= self.size.y {
            corners = std::array::from_fn(|i| self.wrap[i / 2].apply(corners[i], self.size[i / 2]));
        }
        let [left, right, top, bottom] = corners;
        let texel =
            |x: i32, y: i32| self.encoding.decode(self.texels[(y * self.size.x + x) as usize]);
        let row = |y: i32| texel(left, y).lerp(texel(right, y), share.x);
        row(top).lerp(row(bottom), share.y)
    }
}
