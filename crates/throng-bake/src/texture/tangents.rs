//! Redraws normal maps from the frame of a source's own tangents to the one that shaders derive.
//!
//! Both frames share the normal, so each texel only turns or mirrors about it. That spares every
//! vertex a tangent.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat2, Mat3, Vec2, Vec3, Vec4};
use image::RgbaImage;
use throng_asset::data::{Map, Wrap};

use super::resample::scaled_down;
use super::texel::{Encoding, Sampler};
use super::uv_raster::{CHECKED_POINTS, UvRaster, at, edges};
use crate::parts::Layout;
use crate::source::{Image, ImageContent, Primitive, Source, TextureUse};

/// A map whose normals are off by less than this is left alone. It is a root mean square over the
/// surface, in radians.
const NEGLIGIBLE: f32 = 0.01;
/// The same, for a redrawn map that triangles with other tangents share.
const TOLERANCE: f32 = 0.06;

struct Triangle {
    material: usize,
    uvs: [Vec2; 3],
    area: f32,
    /// Columns are corners.
    normals: Mat3,
    /// Zero where the source has none.
    tangents: Mat3,
    bitangent_sign: f32,
    rising_u: Vec3,
    falling_v: Vec3,
}

impl Triangle {
    fn of(primitive: &Primitive, corners: [u32; 3]) -> Self {
        fn read<T: Copy + Default>(values: Option<&Vec<T>>, corners: [u32; 3]) -> [T; 3] {
            values.map(|all| corners.map(|vertex| all[vertex as usize])).unwrap_or_default()
        }
        let columns = |[a, b, c]: [Vec3; 3]| Mat3::from_cols(a, b, c);
        let uvs = read(primitive.uvs_of(Map::Normal), corners);
        let tangents = read(primitive.tangents.as_ref(), corners);
        let [a, b, c] = read(Some(&primitive.positions), corners);
        let along = |step: Vec2| (b - a) * step.x + (c - a) * step.y;
        let steps_from_uv = edges(uvs).try_inverse().unwrap_or(Mat2::ZERO);
        Self {
            material: primitive.material,
            uvs,
            area: (b - a).cross(c - a).length(),
            normals: columns(read(primitive.normals.as_ref(), corners)),
            tangents: columns(tangents.map(Vec4::truncate)),
            bitangent_sign: tangents[0].w.signum(),
            rising_u: along(steps_from_uv.x_axis),
            falling_v: -along(steps_from_uv.y_axis),
        }
    }

    /// Takes a normal's X and Y to the frame of the shaders' `bend_normal`.
    fn derived_from_supplied(&self, barycentric: Vec3) -> Mat2 {
        let turn = || {
            let normal = (self.normals * barycentric).try_normalize()?;
            let frame = |tangent: Vec3| {
                let tangent = tangent.reject_from_normalized(normal).try_normalize()?;
                Some((tangent, normal.cross(tangent)))
            };
            let (supplied_x, supplied_y) = frame(self.tangents * barycentric)?;
            let (x, y) = frame(self.rising_u)?;
            let y = y * y.dot(self.falling_v).signum();
            let column = |axis: Vec3| Vec2::new(axis.dot(x), axis.dot(y));
            Some(Mat2::from_cols(column(supplied_x), column(supplied_y * self.bitangent_sign)))
        };
        turn().unwrap_or(Mat2::IDENTITY)
    }

    fn is_mirrored(&self) -> bool {
        self.derived_from_supplied(Vec3::splat(1.0 / 3.0)).determinant() < 0.0
    }
}

/// Gives each material whose vertices have tangents a normal map that needs none.
pub(crate) fn follow_tangents(
    source: &mut Source,
    layout: &Layout,
    largest_side: u32,
    warnings: &mut Vec<String>,
) {
    follow_in_own_variant(source, layout, largest_side, warnings);
    for variant in 0..source.variants.len() {
        source.swap_variant(variant);
        follow_in_own_variant(source, layout, largest_side, warnings);
        source.swap_variant(variant);
    }
}

fn follow_in_own_variant(
    source: &mut Source,
    layout: &Layout,
    largest_side: u32,
    warnings: &mut Vec<String>,
) {
    let normal_map = |primitive: &Primitive| {
        let material = &source.materials[primitive.material];
        material.maps[Map::Normal as usize].filter(|_| !material.data.unlit)
    };
    let mut users: BTreeMap<usize, (TextureUse, Vec<&Primitive>)> = BTreeMap::new();
    for (_, primitive) in layout.primitives(source) {
        if let Some(used) = normal_map(primitive) {
            users.entry(used.image).or_insert((used, Vec::new())).1.push(primitive);
        }
    }
    users.retain(|_, (_, primitives)| primitives.iter().any(|own| own.tangents.is_some()));
    let triangles_of = |(used, primitives): (TextureUse, Vec<&Primitive>)| {
        let all =
            primitives.iter().flat_map(|own| own.triangles.iter().map(|&t| Triangle::of(own, t)));
        (used, all.collect::<Vec<Triangle>>())
    };
    for (used, triangles) in Vec::from_iter(users.into_values().map(triangles_of)) {
        // The bake of the map itself warns of an image that cannot be read.
        let Some(mut image) = source.images[used.image].pixels(&mut Vec::new()) else { continue };
        image.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        let image = scaled_down(image, largest_side, Encoding::Data);
        redraw_for_all(source, used, &image, &triangles, warnings);
    }
}

/// One new image serves if it can. If not, each material gets one for each handedness.
fn redraw_for_all(
    source: &mut Source,
    used: TextureUse,
    image: &RgbaImage,
    triangles: &[Triangle],
    warnings: &mut Vec<String>,
) {
    let (redrawn, error) = redraw(image, used.wrap, &Vec::from_iter(triangles));
    if error <= TOLERANCE {
        let materials = BTreeSet::from_iter(triangles.iter().map(|triangle| triangle.material));
        return set_normal_map(source, materials, redrawn);
    }
    let mut groups: BTreeMap<(usize, bool), Vec<&Triangle>> = BTreeMap::new();
    for triangle in triangles {
        groups.entry((triangle.material, triangle.is_mirrored())).or_default().push(triangle);
    }
    // Mirrored triangles leave their material before it is given another map.
    for (&(material, is_mirrored), group) in groups.iter().rev() {
        let wrap = source.materials[material].maps[Map::Normal as usize].unwrap_or(used).wrap;
        let (redrawn, error) = redraw(image, wrap, group);
        let warning = format!(
            "material {:?}: triangles with different tangents share texels of its normal map, \
             which follows their mean",
            source.materials[material].data.name
        );
        if error > TOLERANCE && !warnings.contains(&warning) {
            warnings.push(warning);
        }
        let is_mixed = is_mirrored && groups.contains_key(&(material, false));
        let material = if is_mixed { split_off_mirrored(source, material) } else { material };
        set_normal_map(source, [material], redrawn);
    }
}

/// The new image, unless the old one serves, and the error that is left.
fn redraw(image: &RgbaImage, wrap: [Wrap; 2], triangles: &[&Triangle]) -> (Option<RgbaImage>, f32) {
    let area = triangles.iter().map(|triangle| triangle.area).sum::<f32>().max(f32::MIN_POSITIVE);
    let points = triangles.iter().flat_map(|triangle| {
        CHECKED_POINTS.map(Vec3::from).map(|point| {
            let weight = triangle.area / area / CHECKED_POINTS.len() as f32;
            (at(triangle.uvs, point), triangle.derived_from_supplied(point), weight)
        })
    });
    let lean = |texel: Vec4| Vec2::new(texel.x, texel.y) * 2.0 - 1.0;
    let sampler = Sampler::of_image(image, wrap, Encoding::Data);
    let error_of = |turn_at: &dyn Fn(Vec2) -> Mat2| {
        let squared = |(uv, wanted, weight): (Vec2, Mat2, f32)| {
            ((turn_at(uv) - wanted) * lean(sampler.bilinear(uv))).length_squared() * weight
        };
        points.clone().map(squared).sum::<f32>().sqrt()
    };
    if error_of(&|_| Mat2::IDENTITY) <= NEGLIGIBLE {
        return (None, 0.0);
    }

    let mean: Mat2 = points.clone().map(|(_, turn, weight)| turn * weight).sum();
    let mut turns = UvRaster::new(image.dimensions().into(), wrap);
    if UvRaster::can_hold(triangles.iter().map(|triangle| triangle.uvs)) {
        for triangle in triangles {
            turns.draw(triangle.uvs, |point| {
                triangle.derived_from_supplied(point).to_cols_array().into()
            });
        }
        turns.dilate();
    }
    let turn =
        |drawn: Option<Vec4>| drawn.map_or(mean, |cells| Mat2::from_cols_array(&cells.into()));
    let redrawn = RgbaImage::from_fn(image.width(), image.height(), |x, y| {
        let texel = Encoding::Data.decode(image[(x, y)].0);
        let turned = turn(turns.texel([x, y])) * lean(texel) * 0.5 + 0.5;
        Encoding::Data.encode(turned.extend(texel.z).extend(1.0)).into()
    });
    (Some(redrawn), error_of(&|uv| turn(turns.at(uv))))
}

fn set_normal_map(
    source: &mut Source,
    materials: impl IntoIterator<Item = usize>,
    image: Option<RgbaImage>,
) {
    let Some(image) = image else { return };
    for material in materials {
        if let Some(used) = &mut source.materials[material].maps[Map::Normal as usize] {
            used.image = source.images.len();
        }
    }
    source
        .images
        .push(Image { label: "a normal map".into(), content: ImageContent::Pixels(image) });
}

/// Moves a material's mirrored triangles to a copy of it, and returns the copy.
fn split_off_mirrored(source: &mut Source, material: usize) -> usize {
    let copy = source.materials.len();
    source.materials.push(source.materials[material].clone());
    for mesh in &mut source.meshes {
        let mut added = Vec::new();
        for primitive in mesh.primitives.iter_mut().filter(|own| own.material == material) {
            let is_mirrored =
                |corners: &&[u32; 3]| Triangle::of(primitive, **corners).is_mirrored();
            let (triangles, kept) = primitive.triangles.iter().partition(is_mirrored);
            primitive.triangles = kept;
            added.push(Primitive { material: copy, triangles, ..primitive.clone() });
        }
        mesh.primitives.extend(added);
        mesh.primitives.retain(|primitive| !primitive.triangles.is_empty());
    }
    copy
}
