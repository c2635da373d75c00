//! Redraws a map that has texture coordinates of its own in those that the vertices store.

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use throng_asset::data::{Map, Wrap};

use super::texel::{Encoding, Sampler};
use super::uv_raster::{CHECKED_POINTS, UvRaster, at, edges};
use crate::source::{Primitive, TextureUse};

/// The root mean square by which the redrawn map may differ from the source's on the surface.
const TOLERANCE: f32 = 0.06;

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
    let source = Sampler::of_image(image, used.wrap, encoding);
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

    let side = image.width().max(image.height()).next_power_of_two().max(256).min(largest_side);
    if !UvRaster::can_hold(triangles.iter().map(|triangle| triangle.stored)) {
        return Remapped::Mean(mean);
    }
    let mut raster = UvRaster::new([side; 2], [Wrap::Repeat; 2]);
    for triangle in &triangles {
        raster.draw(triangle.stored, |barycentric| wanted(triangle, barycentric));
    }
    raster.dilate();
    let drawn = RgbaImage::from_fn(side, side, |x, y| {
        encoding.encode(raster.texel([x, y]).unwrap_or(mean)).into()
    });

    let result = Sampler::of_image(&drawn, [Wrap::Repeat; 2], encoding);
    let squared = mean_of(&|t, barycentric| {
        let miss = result.bilinear(at(t.stored, barycentric)) - wanted(t, barycentric);
        miss * miss
    });
    if squared.max_element() <= TOLERANCE.powi(2) {
        Remapped::Image(drawn)
    } else {
        Remapped::Mean(mean)
    }
}

fn triangles(primitive: &Primitive, map: Map) -> impl Iterator<Item = Triangle> {
    let own = primitive.uvs_of(map);
    primitive.triangles.iter().map(move |triangle| {
        let corners = triangle.map(|vertex| vertex as usize);
        let read = |uvs: &Vec<Vec2>| corners.map(|vertex| uvs[vertex]);
        let stored = primitive.uvs.as_ref().map(read).unwrap_or_default();
        let [a, b, c] = corners.map(|vertex| primitive.positions[vertex]);
        Triangle { stored, own: own.map_or(stored, read), area: (b - a).cross(c - a).length() }
    })
}

impl Triangle {
    /// A texel of a normal map, turned from the frame of its own coordinates to the stored ones'.
    fn to_stored_frame(&self, texel: Vec4) -> Vec4 {
        let Some(inverse) = edges(self.own).try_inverse() else { return texel };
        let flip = Vec2::new(1.0, -1.0);
        let lean = (Vec2::new(texel.x, texel.y) * 2.0 - 1.0) * flip;
        let lean = (edges(self.stored) * inverse * lean).normalize_or_zero() * lean.length() * flip;
        (lean * 0.5 + 0.5).extend(texel.z).extend(texel.w)
    }
}
