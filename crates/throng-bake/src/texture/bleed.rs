//! Finds the mip level past which an atlas bleeds into a material's colour.

use glam::{IVec2, Vec2, Vec3, Vec4};
use throng_asset::data::{MaterialData, ModelData, TextureRef, Vertex, Wrap};

use super::resample::linear_texel;

/// Points sampled on one material, shared out by area.
const POINT_COUNT: f32 = 8192.0;
/// Enough points on a triangle to average out fine detail.
const LEAST_POINTS: usize = 24;
/// Triangles sampled on one material.
const MOST_TRIANGLES: f32 = 512.0;
/// How far the whole surface's colour may drift, on a perceptual scale from 0 to 1.
const SURFACE_DRIFT: f32 = 0.025;
/// How far one triangle's colour may drift.
const TRIANGLE_DRIFT: f32 = 0.12;
/// The share of the area whose triangles may drift further.
const STRAY_AREA_SHARE: f32 = 0.15;

/// A triangle that stands for a share of its material's area.
struct Patch {
    uvs: [Vec2; 3],
    area_share: f32,
}

/// Sets each textured material's `max_mip` from the finest level that uses it.
pub(crate) fn limit_mips(data: &mut ModelData) {
    let mut triangles: Vec<Vec<[&Vertex; 3]>> = vec![Vec::new(); data.meta.materials.len()];
    for level in &data.meta.levels {
        let is_new: Vec<bool> = triangles.iter().map(Vec::is_empty).collect();
        let vertices = data.level_vertices(level);
        for triangle in data.level_triangles(level) {
            let corners = triangle.map(|index| &vertices[index as usize]);
            if is_new[corners[0].material()] {
                triangles[corners[0].material()].push(corners);
            }
        }
    }
    let limit = |(material, triangles): (&MaterialData, &Vec<_>)| {
        let used = material.base_color_texture?;
        Some(TextureRef {
            max_mip: coarsest_true_mip(data, used, &patches(material, triangles)),
            ..used
        })
    };
    let limited: Vec<_> = data.meta.materials.iter().zip(&triangles).map(limit).collect();
    for (material, used) in data.meta.materials.iter_mut().zip(limited) {
        material.base_color_texture = used;
    }
}

/// Picks triangles at even steps of area.
fn patches(material: &MaterialData, triangles: &[[&Vertex; 3]]) -> Vec<Patch> {
    let area = |corners: &[&Vertex; 3]| {
        let [a, b, c] = corners.map(Vertex::bind_position);
        f64::from((b - a).cross(c - a).length())
    };
    let step = triangles.iter().map(area).sum::<f64>() / f64::from(MOST_TRIANGLES);
    let uv = |vertex: &Vertex| {
        Vec2::from(material.uv_min)
            + Vec2::from(material.uv_extent) * Vec2::from(vertex.uv.map(f32::from)) / 65535.0
    };
    let (mut patches, mut owed) = (Vec::new(), 0.5);
    for corners in triangles.iter().filter(|_| step > 0.0) {
        owed += area(corners) / step;
        if owed >= 1.0 {
            patches.push(Patch {
                uvs: corners.map(uv),
                area_share: owed.floor() as f32 / MOST_TRIANGLES,
            });
            owed = owed.fract();
        }
    }
    patches
}

fn coarsest_true_mip(data: &ModelData, used: TextureRef, patches: &[Patch]) -> u8 {
    let texture = &data.meta.textures[used.texture as usize];
    let colors_at = |mip: u32| -> Vec<Vec4> {
        let texels = &data.texels[texture.mip_range(mip)];
        let side = (texture.side >> mip) as i32;
        patches
            .iter()
            .map(|patch| mean_color(patch, |uv| bilinear(texels, side, used.wrap, uv)))
            .collect()
    };
    let overall = |colors: &[Vec4]| -> Vec4 {
        colors.iter().zip(patches).map(|(&color, patch)| color * patch.area_share).sum()
    };
    let finest = colors_at(0);
    let is_true = |&mip: &u32| {
        let colors = colors_at(mip);
        let strays = (0..patches.len()).filter(|&i| drift(finest[i], colors[i]) > TRIANGLE_DRIFT);
        strays.map(|i| patches[i].area_share).sum::<f32>() <= STRAY_AREA_SHARE
            && drift(overall(&finest), overall(&colors)) <= SURFACE_DRIFT
    };
    (1..texture.mip_count()).take_while(is_true).count() as u8
}

/// The largest difference in any channel between two premultiplied colours, as the eye sees it.
fn drift(a: Vec4, b: Vec4) -> f32 {
    let seen = |color: Vec4| -> Vec3 { (color.truncate() / color.w.max(1e-3)).map(f32::sqrt) };
    (seen(a) - seen(b)).abs().max_element() * a.w.min(1.0).sqrt()
}

/// The mean over a triangle, premultiplied by alpha.
fn mean_color(patch: &Patch, sample: impl Fn(Vec2) -> Vec4) -> Vec4 {
    let [a, b, c] = patch.uvs;
    let count = ((patch.area_share * POINT_COUNT) as usize).max(LEAST_POINTS);
    let color = |index: usize| {
        // Roberts's R2 sequence, folded into the triangle: even, and in step with no pattern.
        let at = (Vec2::new(0.754_877_7, 0.569_840_3) * index as f32 + 0.4).fract();
        let at = if at.element_sum() > 1.0 { 1.0 - at } else { at };
        let color = sample(a + (b - a) * at.x + (c - a) * at.y);
        color.with_w(1.0) * color.w
    };
    (0..count).map(color).sum::<Vec4>() / count as f32
}

fn bilinear(texels: &[[u8; 4]], side: i32, wrap: [Wrap; 2], uv: Vec2) -> Vec4 {
    let wrapped = |index: i32, wrap: Wrap| match wrap {
        Wrap::Repeat => index.rem_euclid(side),
        Wrap::Clamp => index.clamp(0, side - 1),
        Wrap::Mirror => index.rem_euclid(2 * side).min((-1 - index).rem_euclid(2 * side)),
    };
    let at = (uv * side as f32 - 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
    let (IVec2 { x, y }, share) = (at.floor().as_ivec2(), at - at.floor());
    let texel =
        |x, y| linear_texel(texels[(wrapped(y, wrap[1]) * side + wrapped(x, wrap[0])) as usize]);
    let row = |y| texel(x, y).lerp(texel(x + 1, y), share.x);
    row(y).lerp(row(y + 1), share.y)
}
