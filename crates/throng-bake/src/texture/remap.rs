//! Redraws a map that has texture coordinates of its own in those that the vertices store.

use glam::{IVec2, Mat2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use throng_asset::data::{Map, Wrap};

use super::resample::fitting_side;
use super::texel::{Encoding, Sampler};
use crate::source::{Primitive, TextureUse};

/// The root mean square by which the redrawn map may differ from the source's on the surface.
const TOLERANCE: f32 = 0.06;
/// Stored coordinates that cover the texture more often than this tile, and cannot hold the map.
const MOST_OVERDRAW: f32 = 32.0;
/// Texels by which each island is dilated, so that filtering at its edge finds its own values.
const PADDING: usize = 4;
/// Where each triangle is checked.
const CHECKED_POINTS: [[f32; 3]; 4] =
    [[0.34, 0.33, 0.33], [0.7, 0.1, 0.2], [0.2, 0.7, 0.1], [0.1, 0.2, 0.7]];

pub(super) enum Remapped {
    /// To be read at the stored coordinates, repeating.
    Image(RgbaImage),
    /// The stored coordinates give one place to points that differ. This is their mean.
    Mean(Vec4),
}

struct Triangle {
    stored: [Vec2; 3],
    own: [Vec2; 3],
    area: f32,
}

pub(super) fn remap(
    image: &RgbaImage,
    map: Map,
    used: TextureUse,
    primitives: &[&Primitive],
    largest_side: u32,
) -> Remapped {
    let encoding = Encoding::of(map);
    let source = sampler(image, used.wrap, encoding);
    let triangles = Vec::from_iter(primitives.iter().flat_map(|p| triangles(p, map)));
    let area = triangles.iter().map(|triangle| triangle.area).sum::<f32>().max(f32::MIN_POSITIVE);
    let mean_of = |value: &dyn Fn(&Triangle, Vec3) -> Vec4| -> Vec4 {
        let points = triangles.iter().flat_map(|t| CHECKED_POINTS.map(|s| (t, Vec3::from(s))));
        let sum: Vec4 =
            points.map(|(t, barycentric)| value(t, barycentric) * (t.area / area)).sum();
        sum / CHECKED_POINTS.len() as f32
    };
    let wanted = |triangle: &Triangle, barycentric: Vec3| {
        let value = source.bilinear(at(triangle.own, barycentric));
        if map == Map::Normal { triangle.to_stored_frame(value) } else { value }
    };
    let mean = mean_of(&wanted);

    let side = fitting_side(image, largest_side).max(256).min(largest_side);
    let overdraw: f32 =
        triangles.iter().map(|t| (t.span()[1] - t.span()[0]).element_product()).sum();
    let is_long = |t: &Triangle| (t.span()[1] - t.span()[0]).max_element() > MOST_OVERDRAW;
    if overdraw > MOST_OVERDRAW || triangles.iter().any(is_long) {
        return Remapped::Mean(mean);
    }
    let mut sums = vec![(Vec4::ZERO, 0.0); side.pow(2) as usize];
    for triangle in &triangles {
        triangle.rasterize(side as i32, |texel, barycentric| {
            sums[texel] = (sums[texel].0 + wanted(triangle, barycentric), sums[texel].1 + 1.0);
        });
    }
    (0..PADDING).for_each(|_| sums = dilated(&sums, side as usize));
    let value = |(sum, count): (Vec4, f32)| if count > 0.0 { sum / count } else { mean };
    let drawn = RgbaImage::from_fn(side, side, |x, y| {
        encoding.encode(value(sums[(y * side + x) as usize])).into()
    });

    let result = sampler(&drawn, [Wrap::Repeat; 2], encoding);
    let squared = mean_of(&|t, barycentric| {
        (result.bilinear(at(t.stored, barycentric)) - wanted(t, barycentric)).powf(2.0)
    });
    if squared.max_element() <= TOLERANCE.powi(2) {
        Remapped::Image(drawn)
    } else {
        Remapped::Mean(mean)
    }
}

fn sampler(image: &RgbaImage, wrap: [Wrap; 2], encoding: Encoding) -> Sampler<'_> {
    let size = IVec2::new(image.width() as i32, image.height() as i32);
    Sampler { texels: image.as_chunks().0, size, wrap, encoding }
}

fn triangles(primitive: &Primitive, map: Map) -> impl Iterator<Item = Triangle> {
    let own = primitive.other_uvs.iter().find(|other| other.0 == map).map(|other| &other.1);
    primitive.triangles.iter().map(move |triangle| {
        let corners = triangle.map(|vertex| vertex as usize);
        let read = |uvs: &Vec<Vec2>| corners.map(|vertex| uvs[vertex]);
        let stored = primitive.uvs.as_ref().map(read).unwrap_or_default();
        let [a, b, c] = corners.map(|vertex| primitive.positions[vertex]);
        Triangle { stored, own: own.map_or(stored, read), area: (b - a).cross(c - a).length() }
    })
}

fn at([a, b, c]: [Vec2; 3], barycentric: Vec3) -> Vec2 {
    a * barycentric.x + b * barycentric.y + c * barycentric.z
}

fn edges([a, b, c]: [Vec2; 3]) -> Mat2 {
    Mat2::from_cols(b - a, c - a)
}

impl Triangle {
    /// The box round its stored coordinates.
    fn span(&self) -> [Vec2; 2] {
        let [a, b, c] = self.stored;
        [a.min(b).min(c), a.max(b).max(c)]
    }

    /// Visits the texels whose centres it covers.
    fn rasterize(&self, side: i32, mut visit: impl FnMut(usize, Vec3)) {
        let Some(barycentric_from_uv) = edges(self.stored).try_inverse() else { return };
        let tile = self.span()[0].floor();
        let [low, high] = self.span().map(|uv| ((uv - tile) * side as f32).round().as_ivec2());
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let uv = (IVec2::new(x, y).as_vec2() + 0.5) / side as f32;
            let along = barycentric_from_uv * (uv - (self.stored[0] - tile));
            let barycentric = Vec3::new(1.0 - along.element_sum(), along.x, along.y);
            if barycentric.cmpge(Vec3::splat(-1e-5)).all() {
                visit((y % side * side + x % side) as usize, barycentric);
            }
        }
    }

    /// A texel of a normal map, turned from the frame of its own coordinates to the stored ones'.
    fn to_stored_frame(&self, texel: Vec4) -> Vec4 {
        let Some(inverse) = edges(self.own).try_inverse() else { return texel };
        let flip = Vec2::new(1.0, -1.0);
        let lean = (Vec2::new(texel.x, texel.y) * 2.0 - 1.0) * flip;
        let lean = (edges(self.stored) * inverse * lean).normalize_or_zero() * lean.length() * flip;
        (lean * 0.5 + 0.5).extend(texel.z).extend(texel.w)
    }
}

/// Gives each empty texel the values of its neighbours.
fn dilated(sums: &[(Vec4, f32)], side: usize) -> Vec<(Vec4, f32)> {
    let texel = |index: usize| {
        if sums[index].1 > 0.0 {
            return sums[index];
        }
        let (x, y) = (index % side, index / side);
        let around = [(x + 1, y), (x + side - 1, y), (x, y + 1), (x, y + side - 1)];
        let values = around.map(|(x, y)| sums[y % side * side + x % side]);
        values.into_iter().fold((Vec4::ZERO, 0.0), |sum, more| (sum.0 + more.0, sum.1 + more.1))
    };
    (0..sums.len()).map(texel).collect()
}
