//! Which colours count as near a given one.

use glam::{Mat3, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;

use crate::texture::Encoding;

/// What a difference of lightness, of saturation and of hue each count for. Painted shading changes
/// the first two, and hardly the last.
const WEIGHTS: [f32; 3] = [0.4, 0.5, 2.0];
/// The saturation of a darker colour is measured as if it were this light, since its hue is noise.
const LEAST_LIGHTNESS: f32 = 0.35;
/// Nearness falls from 1 at the tolerance to 0 at this many times that.
const FADE: f32 = 1.3;
/// A texel is a blend of two others if it is this close to one, as a share of their difference.
const BLEND_RESIDUE: f32 = 0.15;

/// A colour in Ottosson's Oklab, with its chroma divided by its lightness.
#[derive(Clone, Copy)]
pub(super) struct Shade {
    lightness: f32,
    tint: Vec2,
}

impl Shade {
    pub fn of(linear: Vec3) -> Self {
        let cones = Mat3::from_cols_array(&[
            0.412_221, 0.211_903, 0.088_302, 0.536_333, 0.680_700, 0.281_719, 0.051_446, 0.107_397,
            0.629_979,
        ]);
        let opponents = Mat3::from_cols_array(&[
            0.210_454, 1.977_998, 0.025_904, 0.793_618, -2.428_592, 0.782_772, -0.004_072,
            0.450_594, -0.808_676,
        ]);
        let lab = opponents * (cones * linear).map(libm::cbrtf);
        Self { lightness: lab.x, tint: Vec2::new(lab.y, lab.z) / lab.x.max(LEAST_LIGHTNESS) }
    }

    pub fn distance(self, other: Self) -> f32 {
        let saturation = self.tint.length() - other.tint.length();
        let hue = (self.tint.distance_squared(other.tint) - saturation.powi(2)).max(0.0).sqrt();
        (Vec3::new(self.lightness - other.lightness, saturation, hue) * Vec3::from(WEIGHTS))
            .length()
    }
}

/// The colours near any of a few.
pub(crate) struct Near {
    shades: Vec<Shade>,
    tolerance: f32,
}

impl Near {
    /// The colours are linear.
    pub fn new(colors: &[Vec3], tolerance: f32) -> Self {
        Self { shades: colors.iter().copied().map(Shade::of).collect(), tolerance }
    }

    /// From 0 to 1.
    pub(super) fn of_color(&self, linear: Vec3) -> f32 {
        let shade = Shade::of(linear);
        let distance = self.shades.iter().map(|own| own.distance(shade)).fold(f32::MAX, f32::min);
        ((FADE - distance / self.tolerance) / (FADE - 1.0)).clamp(0.0, 1.0)
    }

    /// That of each texel of an image that `factor` multiplies.
    ///
    /// A texel on an antialiased edge is near neither side's colour. It gets the share of the blend
    /// that is near, or it would stay as a fringe of the painted colour.
    pub(super) fn of_texels(&self, image: &RgbaImage, factor: Vec3) -> Vec<f32> {
        let texels: &[[u8; 4]] = image.as_chunks().0;
        let color = |at: usize| Encoding::Srgb.decode(texels[at]).truncate() * factor;
        let all = || (0..texels.len()).into_par_iter();
        let plain: Vec<f32> = all().map(|at| self.of_color(color(at))).collect();
        let width = image.width() as usize;
        let softened = |at: usize| {
            let has_row = (1..width - 1).contains(&(at % width));
            let steps = [has_row.then_some(1), Some(width)].into_iter().flatten();
            let sides = steps.filter_map(|step| {
                let ends = [at.checked_sub(step)?, at + step];
                let [outer, inner] =
                    if plain[ends[0]] < *plain.get(ends[1])? { ends } else { [ends[1], ends[0]] };
                (plain[outer] == 0.0 && plain[inner] == 1.0).then(|| [outer, inner].map(color))
            });
            let mut shares = sides.filter_map(|[outer, inner]| {
                let (whole, own) = (inner - outer, color(at) - outer);
                let share = (own.dot(whole) / whole.length_squared()).clamp(0.0, 1.0);
                (own.distance(whole * share) <= BLEND_RESIDUE * whole.length()).then_some(share)
            });
            shares.next().unwrap_or(plain[at])
        };
        all().map(softened).collect()
    }
}
