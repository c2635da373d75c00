//! Reading and writing texels.

use std::sync::LazyLock;

use glam::{IVec2, Vec2, Vec4};
use throng_asset::data::{Map, ModelData, TextureRef, Wrap, linear_from_srgb8, srgb8_from_linear};

/// What the bytes of a texel stand for. Alpha is always linear.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Srgb,
    Data,
}

impl Encoding {
    pub fn of(map: Map) -> Self {
        if map.is_srgb() { Self::Srgb } else { Self::Data }
    }

    #[inline]
    pub fn decode(self, texel: [u8; 4]) -> Vec4 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|encoded| linear_from_srgb8(encoded as u8)));
        let plain = Vec4::from(texel.map(f32::from)) / 255.0;
        match self {
            Self::Srgb => Vec4::from(texel.map(|x| LINEAR[usize::from(x)])).with_w(plain.w),
            Self::Data => plain,
        }
    }

    pub fn encode(self, value: Vec4) -> [u8; 4] {
        let plain = (value * 255.0).round().to_array().map(|x| x as u8);
        match self {
            Self::Srgb => {
                let [red, green, blue] = value.truncate().to_array().map(srgb8_from_linear);
                [red, green, blue, plain[3]]
            }
            Self::Data => plain,
        }
    }
}

/// An image, or one mip level, and how to read it.
#[derive(Clone, Copy)]
pub(crate) struct Sampler<'a> {
    pub texels: &'a [[u8; 4]],
    pub size: IVec2,
    pub wrap: [Wrap; 2],
    pub encoding: Encoding,
}

impl<'a> Sampler<'a> {
    /// One mip level of a texture that is not compressed.
    pub fn of(data: &'a ModelData, used: TextureRef, mip: u32) -> Self {
        let texture = &data.meta.textures[used.texture as usize];
        Self {
            texels: &data.texels[texture.mip_range(mip)],
            size: IVec2::splat((texture.side >> mip) as i32),
            wrap: used.wrap,
            encoding: if texture.srgb { Encoding::Srgb } else { Encoding::Data },
        }
    }

    pub fn bilinear(&self, uv: Vec2) -> Vec4 {
        let at = (uv * self.size.as_vec2() - 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let (IVec2 { x, y }, share) = (at.floor().as_ivec2(), at - at.floor());
        let texel = |x, y| {
            let (x, y) = (self.wrap[0].apply(x, self.size.x), self.wrap[1].apply(y, self.size.y));
            self.encoding.decode(self.texels[(y * self.size.x + x) as usize])
        };
        let row = |y| texel(x, y).lerp(texel(x + 1, y), share.x);
        row(y).lerp(row(y + 1), share.y)
    }
}
