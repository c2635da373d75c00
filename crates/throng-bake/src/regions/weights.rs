//! The weights of the regions over one material's texture coordinates.

use glam::{IVec2, UVec2, Vec2, Vec4};
use image::RgbaImage;
use throng_asset::data::MAX_REGIONS;

use crate::portable::sum_of;
use crate::source::TextureUse;

/// Texels that differ by no more than this many steps are alike.
const ALIKE_STEPS: u8 = 4;
/// Triangles that read a map more often than this are not searched for texels that differ.
const MOST_OVERDRAW: usize = 256;

pub(super) type Weights = [u8; MAX_REGIONS];

/// A share from 0 to 1 for each texel.
pub(super) struct Plane {
    pub size: UVec2,
    pub shares: Vec<f32>,
}

/// What one entry of the recipe selects: `strength` times each of its planes.
pub(super) struct Layer<'a> {
    pub region: usize,
    pub strength: f32,
    pub planes: Vec<&'a Plane>,
}

/// Lays each layer over those before it. With no plane in any, that gives one texel.
pub(super) fn compose(layers: &[Layer<'_>]) -> RgbaImage {
    let planes = layers.iter().flat_map(|layer| &layer.planes);
    let size = planes.fold(UVec2::ONE, |size, plane| size.max(plane.size));
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let mut weights = Vec4::ZERO;
        for Layer { region, strength, planes } in layers {
            let shares = planes.iter().map(|plane| {
                let at = UVec2::new(x, y) * plane.size / size;
                plane.shares[(at.y * plane.size.x + at.x) as usize]
            });
            let share = strength * shares.product::<f32>();
            weights *= 1.0 - share;
            weights[*region] += share;
        }
        rounded(weights).into()
    })
}

/// Weights in 255ths, whose sum is at most 255.
pub(crate) fn rounded(weights: Vec4) -> Weights {
    let weights = weights.saturate();
    let (mut running, mut given) = (0.0, 0);
    (weights / sum_of(weights).max(1.0)).to_array().map(|weight| {
        running += weight;
        let reached = (running * 255.0).round() as u8;
        reached - std::mem::replace(&mut given, reached)
    })
}

/// The weights of each triangle, if none reads texels that differ, as with a palette.
pub(super) fn by_triangle(
    map: &RgbaImage,
    used: TextureUse,
    triangles: impl Iterator<Item = [Vec2; 3]>,
) -> Option<Vec<Weights>> {
    if let [only] = map.as_chunks().0 {
        return Some(triangles.map(|_| *only).collect());
    }
    let size = UVec2::from(map.dimensions()).as_ivec2();
    let texel = |at: IVec2| {
        let [x, y] = [0, 1].map(|axis| used.wrap[axis].apply(at[axis], size[axis]) as u32);
        map[(x, y)].0
    };
    let mut budget = MOST_OVERDRAW * map.pixels().len().max(1 << 12);
    let of_triangle = |[a, b, c]: [Vec2; 3]| {
        // Filtering reaches this far, in texels, before it takes a share that would show.
        let reach = if used.nearest { 0.0 } else { 0.45 };
        let [low, high] = [a.min(b).min(c), a.max(b).max(c)]
            .map(|uv| uv.clamp(Vec2::splat(-1e4), Vec2::splat(1e4)) * size.as_vec2());
        let [low, high] = [low - reach, high + reach].map(|at| at.floor().as_ivec2());
        let high = high.min(low + 2 * size);
        budget = budget.checked_sub((high - low + 1).element_product() as usize)?;
        let own = texel((low + high) / 2);
        let is_alike =
            |at| std::iter::zip(own, texel(at)).all(|(a, b)| a.abs_diff(b) <= ALIKE_STEPS);
        let mut rows = low.y..=high.y;
        rows.all(|y| (low.x..=high.x).all(|x| is_alike(IVec2::new(x, y)))).then_some(own)
    };
    triangles.map(of_triangle).collect()
}
