//! Colours with alpha.

use std::sync::LazyLock;

/// Eight sRGB bits a channel, and an alpha that they have not been multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rgba([u8; 4]);

impl Rgba {
    /// As a tint, changes nothing.
    pub const WHITE: Self = Self([255; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self([0, 0, 0, 255]);
    /// Draws nothing.
    pub const TRANSPARENT: Self = Self([0; 4]);

    /// From the numbers that a colour picker shows.
    pub const fn new(red: u8, green: u8, blue: u8, alpha: u8) -> Self {
        Self([red, green, blue, alpha])
    }

    /// An opaque colour, written `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, 255])
    }

    /// The same colour with an alpha from 0 to 1.
    #[must_use]
    pub const fn alpha(mut self, alpha: f32) -> Self {
        self.0[3] = (alpha * 255.0 + 0.5) as u8;
        self
    }

    /// Red, green, blue and alpha.
    pub const fn to_array(self) -> [u8; 4] {
        self.0
    }

    #[inline]
    pub(crate) const fn bits(self) -> u32 {
        u32::from_le_bytes(self.0)
    }
}

impl From<[u8; 4]> for Rgba {
    fn from(channels: [u8; 4]) -> Self {
        Self(channels)
    }
}

impl From<[u8; 3]> for Rgba {
    fn from([red, green, blue]: [u8; 3]) -> Self {
        Self([red, green, blue, 255])
    }
}

/// The light of each half step of eight-bit sRGB, and the byte at or below each 4096th of light.
static TABLES: LazyLock<([f32; 512], [u8; 4097])> = LazyLock::new(|| {
    let light: [f32; 512] = std::array::from_fn(|step| match step as f32 / 510.0 {
        dark @ ..=0.04045 => dark / 12.92,
        bright => ((bright + 0.055) / 1.055).powf(2.4),
    });
    let byte = |part: usize| light.partition_point(|&step| step <= part as f32 / 4096.0) / 2;
    (light, std::array::from_fn(|part| byte(part) as u8))
});

pub(crate) fn linear_from_srgb(byte: u8) -> f32 {
    TABLES.0[2 * usize::from(byte)]
}

pub(crate) fn srgb_from_linear(light: f32) -> u8 {
    let (steps, bytes) = &*TABLES;
    let below = bytes[((light * 4096.0) as usize).min(4096)];
    below.saturating_add((light >= steps[2 * usize::from(below) + 1]).into())
}
