//! A glyph's distance field: sharp distances in red, green and blue, and the true one in alpha.

use cosmic_text::skrifa::outline::OutlinePen;
use glam::{Vec2, Vec3, Vec4};

use super::outline::{Outline, Segment, is_inside};
use crate::color::srgb_from_linear;
use crate::records::{SHARP_REACH, TRUE_REACH};
use crate::{Bitmap, Rect};

pub(super) const TEXELS_PER_EM: f32 = 64.0;
/// Only a broken font has larger glyphs.
const MAX_SIDE_TEXELS: f32 = 20.0 * TEXELS_PER_EM;

/// The field, and its corner in texels from the glyph's origin. A blank glyph has none.
pub(super) fn distance_field(mut outline: Outline) -> Option<(Bitmap, Vec2)> {
    outline.close();
    let boundary = outline.boundary();
    let ink = Rect::around(boundary.iter().flat_map(|segment| [segment.from, segment.to]));
    if !ink.has_area() || ink.size().max_element() > MAX_SIDE_TEXELS {
        return None;
    }
    let corner = ink.min.floor() - TRUE_REACH;
    let size = (ink.max.ceil() + TRUE_REACH - corner).as_uvec2();

    let mut texels = Vec::with_capacity(size.element_product() as usize);
    for row in 0..size.y {
        let y = corner.y + row as f32 + 0.5;
        let within = |segments: &[Segment], reach: f32| -> Vec<Segment> {
            let is_near = |it: &&Segment| {
                it.from.y.min(it.to.y) - reach <= y && y <= it.from.y.max(it.to.y) + reach
            };
            segments.iter().filter(is_near).copied().collect()
        };
        let (near, crossed) = (within(&boundary, TRUE_REACH), within(&outline.segments, 0.0));
        texels.extend((0..size.x).map(|column| {
            let point = Vec2::new(corner.x + column as f32 + 0.5, y);
            distances(&near, point, is_inside(&crossed, point))
        }));
    }
    settle_clashes(&mut texels, size.x as usize, |place| {
        let point = corner + place + 0.5;
        median(distances(&boundary, point, is_inside(&outline.segments, point)))
    });

    // The pages decode sRGB in all but alpha.
    let encode = |texel: Vec4| {
        let shares = texel / Vec3::splat(SHARP_REACH).extend(TRUE_REACH) * 0.5 + 0.5;
        let [red, green, blue] = shares.truncate().to_array().map(srgb_from_linear);
        [red, green, blue, (shares.w * 255.0 + 0.5) as u8]
    };
    Some((Bitmap { size, pixels: texels.into_iter().map(encode).collect() }, corner))
}

fn median(texel: Vec4) -> f32 {
    texel.x.min(texel.y).max(texel.x.max(texel.y).min(texel.z))
}

/// Positive inside. A channel measures to the line through its nearest segment.
fn distances(segments: &[Segment], point: Vec2, is_inside: bool) -> Vec4 {
    let far = if is_inside { TRUE_REACH } else { -TRUE_REACH };
    let mut nearest = [(TRUE_REACH * TRUE_REACH, far); 3];
    for segment in segments {
        let (along, offset) = (segment.to - segment.from, point - segment.from);
        let share = (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0);
        let squared = (offset - along * share).length_squared();
        for (channel, (least, to_line)) in nearest.iter_mut().enumerate() {
            let tolerance = 1e-4 * *least;
            if squared <= *least + tolerance && segment.channels >> channel & 1 == 1 {
                let own = along.perp_dot(offset) / along.length();
                // Of two that end at the nearest point, the one that faces it knows the side.
                if squared < *least - tolerance || own.abs() > to_line.abs() {
                    (*least, *to_line) = (squared, own);
                }
            }
        }
    }
    let true_distance = Vec3::from(nearest.map(|it| it.0)).min_element().sqrt().copysign(far);
    let bounded = |distance: f32| distance.clamp(-SHARP_REACH, SHARP_REACH);
    let texel = Vec3::from(nearest.map(|it| bounded(it.1))).extend(true_distance);
    if median(texel) * far > 0.0 {
        texel
    } else {
        Vec3::splat(bounded(true_distance)).extend(true_distance)
    }
}

/// Where filtering between two texels would make an edge that is not there, gives up their corners.
fn settle_clashes(texels: &mut [Vec4], width: usize, exact: impl Fn(Vec2) -> f32) {
    let place = |index: usize| Vec2::new((index % width) as f32, (index / width) as f32);
    let mut clashing = Vec::new();
    for step in [1, width - 1, width, width + 1] {
        for (index, (&a, &b)) in std::iter::zip(&*texels, &texels[step..]).enumerate() {
            let (from, to) = (median(a), median(b));
            let strays = |share: &f32| {
                let between = median(a.lerp(b, *share)) * from.signum();
                let wanted = || exact(place(index).lerp(place(index + step), *share));
                // A corner that reaches between the two is a real edge.
                between < 0.25 * from.abs().min(to.abs())
                    && between < wanted() * from.signum() - 0.3
            };
            if from * to > 0.0 && [0.25, 0.5, 0.75].iter().any(strays) {
                clashing.extend([index, index + step]);
            }
        }
    }
    for index in clashing {
        texels[index] = Vec3::splat(median(texels[index])).extend(texels[index].w);
    }
}
