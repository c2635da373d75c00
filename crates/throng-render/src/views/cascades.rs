//! Where a view's shadow maps lie.
//!
//! Each map covers the sphere round a slice of the frustum, so its size is the same however the
//! camera turns, and it moves by whole texels. Shadows so keep still as the camera moves.

use glam::{DMat3, DMat4, DVec3, DVec4, Vec3};
use throng_gpu::{DepthMode, View};

use super::jitter::unjittered;
use crate::api::Shadows;

const REACH_RATIO: f64 = 3.0;
/// Room for snapping, the filter, and the band in which a map fades into the next.
const RADIUS_MARGIN: f64 = 1.06;
/// In shadow distances.
const CASTER_REACH: f64 = 4.0;
/// Radii are rounded up to one of this many in each doubling, so that rounding errors cannot move them.
const RADIUS_STEPS: f64 = 16.0;

/// One shadow map's box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cascade {
    axes: DMat3,
    /// Along the axes: where U, V and depth are all 0.
    corner: DVec3,
    size: DVec3,
}

impl Cascade {
    /// U, V and depth of a point in the world.
    pub fn place(&self, point: Vec3) -> Vec3 {
        ((self.axes.transpose() * point.as_dvec3() - self.corner) / self.size).as_vec3()
    }

    /// The change in U, V and depth over one world unit along their axes.
    pub fn scale(&self) -> Vec3 {
        self.size.recip().as_vec3()
    }

    /// With standard depth.
    pub fn clip_from_world(&self) -> DMat4 {
        DMat4::from_translation(DVec3::new(-1.0, 1.0, 0.0))
            * DMat4::from_scale(DVec3::new(2.0, -2.0, 1.0) / self.size)
            * DMat4::from_translation(-self.corner)
            * DMat4::from_mat3(self.axes.transpose())
    }
}

/// Along a map's U, its V and the sun's rays. They depend on nothing but the sun.
pub(crate) fn light_axes(to_sun: Vec3) -> DMat3 {
    let rays = -to_sun.as_dvec3().normalize();
    let right = rays.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X);
    DMat3::from_cols(right, rays.cross(right), rays)
}

/// The cascades of a valid view, nearest first.
pub(crate) fn fit_cascades(
    view: &View,
    depth_mode: DepthMode,
    shadows: &Shadows,
    to_sun: Vec3,
) -> Vec<Cascade> {
    let (view_from_world, clip_from_view) =
        view.settings().culling_camera.unwrap_or((view.view_from_world(), view.clip_from_view()));
    let world_from_view = view_from_world.as_dmat4().inverse();
    let world_per_view_unit = world_from_view.x_axis.truncate().length();
    let frustum = Frustum::new(unjittered(view, clip_from_view.as_dmat4()), depth_mode);
    let reach =
        (f64::from(shadows.distance) / world_per_view_unit).min(frustum.far).max(frustum.near);
    let count = shadows.cascades as i32;
    let split = |index: i32| {
        let share = match (index, frustum.is_perspective) {
            (0, _) => 0.0,
            (_, true) => REACH_RATIO.powi(index - count),
            (_, false) => f64::from(index) / f64::from(count),
        };
        frustum.near + share * (reach - frustum.near)
    };
    let spheres: Vec<(DVec3, f64)> = (0..count)
        .map(|index| {
            let (center, radius) = frustum.sphere(split(index), split(index + 1));
            let doublings = (radius * world_per_view_unit * RADIUS_MARGIN).max(1e-9).log2();
            let radius = ((doublings * RADIUS_STEPS).ceil() / RADIUS_STEPS).exp2();
            (world_from_view.transform_point3(center), radius)
        })
        .collect();

    let axes = light_axes(to_sun);
    let largest = spheres.iter().map(|(_, radius)| *radius).fold(0.0, f64::max);
    // They share one range of depth, so a point's place across the rays alone chooses its map.
    let spread = spheres[0].0.distance(spheres[spheres.len() - 1].0);
    let depth =
        (2.5 + (spread / largest).round()) * largest + CASTER_REACH * f64::from(shadows.distance);
    let placed = spheres.into_iter().map(|(center, radius)| {
        let texel = 2.0 * radius / f64::from(shadows.resolution);
        ((axes.transpose() * center / texel).round() * texel, radius)
    });
    let far = placed.clone().map(|(center, radius)| center.z + radius).fold(f64::MIN, f64::max);
    let cascade = |(center, radius): (DVec3, f64)| {
        let size = DVec3::new(2.0 * radius, 2.0 * radius, depth);
        Cascade { axes, corner: (center - radius).with_z(far - depth), size }
    };
    placed.map(cascade).collect()
}

/// In view space. Distances are from the eye, along the way that it looks.
struct Frustum {
    /// For each edge: its point at distance 0, and its change over a distance of 1.
    edges: [(DVec3, DVec3); 4],
    near: f64,
    far: f64,
    is_perspective: bool,
}

impl Frustum {
    fn new(clip_from_view: DMat4, depth_mode: DepthMode) -> Self {
        let ([near, far], forward) = depth_mode.planes_and_forward(clip_from_view);
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_view.row(row));
        let edges = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(right, up)| {
            let (side, top) = (x - w * right, y - w * up);
            let solve =
                DMat3::from_cols(side.truncate(), top.truncate(), forward).transpose().inverse();
            (solve * DVec3::new(-side.w, -top.w, 0.0), solve.z_axis)
        });
        // Where each edge enters the near plane or leaves the far one. An oblique one may miss both.
        let crossings = |plane: DVec4, sign: f64| {
            edges.map(|(start, step)| match plane.truncate().dot(step) {
                slope if slope * sign > 0.0 => -plane.dot(start.extend(1.0)) / slope,
                _ => f64::INFINITY,
            })
        };
        let near = crossings(near, 1.0).into_iter().fold(f64::INFINITY, f64::min);
        let near = if near.is_finite() { near } else { 0.0 };
        let far = crossings(far, -1.0).into_iter().fold(f64::NEG_INFINITY, f64::max);
        Self {
            edges,
            near,
            far: if far > near { far } else { f64::INFINITY },
            is_perspective: w.truncate() != DVec3::ZERO,
        }
    }

    /// The centre and radius of a small sphere round the slice between two distances.
    fn sphere(&self, from: f64, to: f64) -> (DVec3, f64) {
        let ends =
            [from, to].map(|distance| self.edges.map(|(start, step)| start + step * distance));
        let reach = |center: DVec3, corners: &[DVec3]| {
            corners.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max)
        };
        let [(near, near_radius), (far, far_radius)] = ends.map(|corners| {
            let middle = corners.iter().sum::<DVec3>() / 4.0;
            (middle, reach(middle, &corners))
        });
        let length_squared = near.distance_squared(far).max(f64::MIN_POSITIVE);
        let share = 0.5 + 0.5 * (far_radius.powi(2) - near_radius.powi(2)) / length_squared;
        let center = near.lerp(far, share.clamp(0.0, 1.0));
        (center, reach(center, ends.as_flattened()))
    }
}
