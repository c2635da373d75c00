//! Looks at each material's maps where its surface reads them: for their mean, and for the mip
//! level past which an atlas bleeds.

use glam::{Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use throng_asset::data::{Map, MaterialData, ModelData, TextureRef, Vertex};

use super::texel::Sampler;
use crate::color::color_scale;

/// Points sampled on one material, shared out by area.
const POINT_COUNT: f32 = 8192.0;
/// Enough points on a triangle to average out fine detail.
const LEAST_POINTS: usize = 24;
/// Triangles sampled on one material.
const MOST_TRIANGLES: f32 = 512.0;
/// The share by which the whole surface's colour may drift. A far crowd shows nothing else.
const SURFACE_DRIFT: f32 = 0.02;
/// How far one triangle's colour may drift, on a perceptual scale from 0 to 1.
const TRIANGLE_DRIFT: f32 = 0.12;
/// The share of the area whose triangles may drift further.
const STRAY_AREA_SHARE: f32 = 0.15;

/// A triangle that stands for a share of its material's area.
pub(super) struct Patch {
    uvs: [Vec2; 3],
    pub area_share: f32,
}

/// The patches of each material, on the finest level that uses it.
pub(super) fn material_patches(data: &ModelData) -> Vec<Vec<Patch>> {
    let mut triangles: Vec<Vec<[&Vertex; 3]>> = vec![Vec::new(); data.meta.materials.len()];
    for level in &data.meta.levels {
        let is_new: Vec<bool> = triangles.iter().map(Vec::is_empty).collect();
        let vertices = data.level_vertices(level);
        for triangle in data.level_triangles(level).filter(|_| level.textured) {
            let corners = triangle.map(|index| &vertices[index as usize]);
            if is_new[corners[0].material()] {
                triangles[corners[0].material()].push(corners);
            }
        }
    }
    data.meta
        .materials
        .iter()
        .zip(&triangles)
        .map(|(material, own)| patches(material, own))
        .collect()
}

/// Sets each material's means, and its maps' `max_mip`, in every skin.
pub(crate) fn measure_materials(data: &mut ModelData) {
    let patches = material_patches(data);
    let own = data.meta.materials.par_iter().zip(&patches).map(|(material, patches)| {
        let mut material = measured(data, material, patches);
        if let Some(used) = &mut material.region_texture {
            let views = [
                |weights: Vec4| weights.with_w(1.0),
                |weights: Vec4| Vec4::splat(weights.w).with_w(1.0),
            ];
            let [first, last] = views.map(|view| measure_map(data, *used, patches, view).1);
            used.max_mip = first.min(last);
        }
        material
    });
    data.meta.materials = own.collect();
    for skin in 0..data.meta.skins.len() {
        let materials =
            data.meta.skins[skin].materials.par_iter().zip(&data.meta.materials).zip(&patches);
        let materials = materials.map(|((material, own), patches)| MaterialData {
            region_texture: own.region_texture,
            ..measured(data, material, patches)
        });
        data.meta.skins[skin].materials = materials.collect();
    }
}

fn measured(data: &ModelData, material: &MaterialData, patches: &[Patch]) -> MaterialData {
    let (mut material, mut means) = (material.clone(), [Vec4::ONE; Map::ALL.len()]);
    for map in Map::ALL {
        if let Some(used) = material.map_mut(map) {
            (means[map as usize], used.max_mip) = measure_map(data, *used, patches, |texel| texel);
        }
    }
    MaterialData { mean: material.apply_maps(|map| means[map as usize]), ..material }
}

/// Picks triangles at even steps of area.
fn patches(material: &MaterialData, triangles: &[[&Vertex; 3]]) -> Vec<Patch> {
    let area = |corners: &[&Vertex; 3]| {
        let [a, b, c] = corners.map(Vertex::bind_position);
        f64::from((b - a).cross(c - a).length())
    };
    let step = triangles.iter().map(area).sum::<f64>() / f64::from(MOST_TRIANGLES);
    let uv = |vertex: &Vertex| material.uv(vertex.uv.map(f32::from).into());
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

/// A map's mean, and the coarsest mip level that leaves the surface as it is. `view` makes a colour
/// of each texel.
fn measure_map(
    data: &ModelData,
    used: TextureRef,
    patches: &[Patch],
    view: fn(Vec4) -> Vec4,
) -> (Vec4, u8) {
    let texture = &data.meta.textures[used.texture as usize];
    let colors_at = |mip: u32| -> Vec<Vec4> {
        let sampler = Sampler::of(data, used, mip);
        patches.iter().map(|patch| mean_color(patch, |uv| view(sampler.bilinear(uv)))).collect()
    };
    let overall = |colors: &[Vec4]| -> Vec4 {
        colors.iter().zip(patches).map(|(&color, patch)| color * patch.area_share).sum()
    };
    let finest = colors_at(0);
    let is_true = |&mip: &u32| {
        let colors = colors_at(mip);
        let strays = (0..patches.len()).filter(|&i| drift(finest[i], colors[i]) > TRIANGLE_DRIFT);
        strays.map(|i| patches[i].area_share).sum::<f32>() <= STRAY_AREA_SHARE
            && relative_drift(overall(&finest), overall(&colors)) <= SURFACE_DRIFT
    };
    (overall(&finest).saturate(), (1..texture.mip_count()).take_while(is_true).count() as u8)
}

/// The largest difference in any channel between two premultiplied colours, as the eye sees it.
fn drift(a: Vec4, b: Vec4) -> f32 {
    let seen = |color: Vec4| -> Vec3 { (color.truncate() / color.w.max(1e-3)).map(f32::sqrt) };
    (seen(a) - seen(b)).abs().max_element() * a.w.min(1.0).sqrt()
}

/// The largest relative change of any channel that is not nearly black.
fn relative_drift(from: Vec4, to: Vec4) -> f32 {
    let [from, to] = [from, to].map(|color| Vec3A::from(color.truncate() / color.w.max(1e-3)));
    ((to - from).abs() / color_scale(from)).max_element()
}

/// The mean over a triangle, premultiplied by alpha.
pub(super) fn mean_color(patch: &Patch, sample: impl Fn(Vec2) -> Vec4) -> Vec4 {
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
