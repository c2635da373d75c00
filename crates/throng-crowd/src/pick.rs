//! Finding units under a ray or inside a screen rectangle, by their posed shapes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::pose::Posed;
use crate::{Crowd, UnitId};

/// A half-line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// From `origin` towards `direction`, of any length. With no direction it hits nothing.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction: direction.normalize() }
    }

    /// Where it starts.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// Where it points, of unit length.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// Whether it meets a box.
    fn meets_box(&self, [low, high]: [Vec3; 2]) -> bool {
        // Along an axis that it does not move on, it is between the sides always or never.
        let per_unit = self.direction.recip().clamp(Vec3::MIN, Vec3::MAX);
        let (a, b) = ((low - self.origin) * per_unit, (high - self.origin) * per_unit);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element() * 1.0001
    }

    /// Distance to where it enters a sphere, or 0 from inside.
    fn enter_sphere(&self, center: Vec3, radius: f32) -> Option<f32> {
        let along = (center - self.origin).dot(self.direction);
        let miss_squared = (center - self.origin - self.direction * along).length_squared();
        let half_chord = (radius * radius - miss_squared).sqrt();
        (along + half_chord >= 0.0).then_some((along - half_chord).max(0.0))
    }
}

/// Where a ray meets a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The unit, which may be an attachment.
    pub unit: UnitId,
    /// Its [carrier](Crowd::carrier), or itself if it is not attached.
    pub carrier: UnitId,
    /// World units from the ray's origin.
    pub distance: f32,
    /// The point in the world.
    pub position: Vec3,
    /// Index into the model's parts.
    pub part: usize,
}

/// A camera and its viewport, for turning pixels into rays and selections.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Screen {
    view_from_world: Mat4,
    clip_from_view: Mat4,
    size_px: Vec2,
}

impl Screen {
    /// Pixels count from the viewport's top left. An orthographic camera looks along its -Z.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4, size_px: Vec2) -> Self {
        Self { view_from_world, clip_from_view, size_px }
    }

    /// The ray through a point of the viewport.
    pub fn ray(&self, point_px: Vec2) -> Ray {
        let view_from_clip = self.clip_from_view.as_dmat4().inverse();
        let at_depth =
            |depth: f32| view_from_clip.project_point3(self.ndc(point_px).extend(depth).as_dvec3());
        let (origin, direction) = if self.clip_from_view.row(3).truncate() == Vec3::ZERO {
            let (a, b) = (at_depth(0.0), at_depth(1.0));
            if a.z > b.z { (a, b - a) } else { (b, a - b) }
        } else {
            (glam::DVec3::ZERO, at_depth(0.5))
        };
        let world_from_view = self.view_from_world.as_dmat4().inverse();
        Ray::new(
            world_from_view.transform_point3(origin).as_vec3(),
            world_from_view.transform_vector3(direction).as_vec3(),
        )
    }

    fn ndc(&self, point_px: Vec2) -> Vec2 {
        (point_px / self.size_px * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
    }

    /// World planes of unit normal, positive inside the part of the view behind a rectangle.
    fn planes(&self, corners_px: [Vec2; 2]) -> [Vec4; 6] {
        let [a, b] = corners_px.map(|corner| self.ndc(corner));
        let (low, high) = (a.min(b), a.max(b));
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.clip_from_view.row(row));
        [x - w * low.x, w * high.x - x, y - w * low.y, w * high.y - y, z, w - z].map(|plane| {
            let plane = self.view_from_world.transpose() * plane;
            // The far plane at infinity has no normal.
            let length = plane.truncate().length();
            if length == 0.0 { Vec4::new(0.0, 0.0, 0.0, f32::MAX) } else { plane / length }
        })
    }

    fn pixels_per_unit(&self, point: Vec3) -> f32 {
        let w = (self.clip_from_view * (self.view_from_world * point.extend(1.0))).w;
        (self.clip_from_view.y_axis.y * self.size_px.y / 2.0 / w).abs()
    }
}

impl Crowd {
    /// The nearest shown unit on any of `layers` that a ray meets, at full detail in its pose.
    pub fn pick(&self, ray: Ray, layers: u32) -> Option<Hit> {
        let entry_of = |slot: usize| {
            ray.enter_sphere(self.state.transforms[slot].position, self.loose_radius(slot))
        };
        let carriers =
            self.carriers_touching(|it| ray.direction.is_finite() && ray.meets_box(it)).into_iter();
        // The nearest is on top. A carrier gives way to its units, which only then are posed.
        let key = |entry: f32, slot: usize, is_posed: bool| {
            Reverse((entry.abs().to_bits(), slot, is_posed))
        };
        let mut candidates = BinaryHeap::from_iter(
            carriers.filter_map(|slot| Some(key(entry_of(slot)?, slot, false))),
        );
        let mut nearest: Option<Hit> = None;
        while let Some(Reverse((entry, slot, is_posed))) = candidates.pop() {
            let entry = f32::from_bits(entry);
            if nearest.is_some_and(|hit| hit.distance < entry) {
                break;
            }
            if !is_posed {
                let entered = |it: Posed<'_>| {
                    Some(key(ray.enter_sphere(it.center, it.radius)?, it.slot, true))
                };
                candidates.extend(self.posed_with_load(slot, layers).filter_map(entered));
                continue;
            }
            let posed = Posed::new(self, slot);
            // Measuring from beside the unit keeps a far one's triangles precise.
            for (corners, part) in posed.triangles(0, ray.origin + ray.direction * entry) {
                if let Some(distance) =
                    meet_triangle(ray.direction, corners).map(|beyond| entry + beyond)
                    && nearest.is_none_or(|hit| distance < hit.distance)
                {
                    let position = ray.origin + ray.direction * distance;
                    nearest = Some(Hit {
                        unit: self.state.slots.id(posed.slot),
                        carrier: self.state.slots.id(self.carrier_slot(posed.slot)),
                        distance,
                        position,
                        part,
                    });
                }
            }
        }
        nearest
    }

    /// The shown units on any of `layers` whose posed shapes reach into the rectangle between two
    /// opposite corners, to about a pixel, in order of [`UnitId::index`].
    pub fn pick_rect(&self, screen: &Screen, corners_px: [Vec2; 2], layers: u32) -> Vec<UnitId> {
        let planes = screen.planes(corners_px);
        let within = |center: Vec3, margin: f32| {
            planes.iter().all(|plane| plane.dot(center.extend(1.0)) >= -margin)
        };
        let reaches_in = |posed: &Posed<'_>| {
            let diagonal_px = posed.data.meta.diagonal()
                * posed.transform.scale
                * screen.pixels_per_unit(posed.center);
            let level =
                posed.data.meta.levels.iter().rposition(|level| level.error * diagonal_px <= 1.0);
            let planes = planes.map(|plane| plane.with_w(plane.dot(posed.center.extend(1.0))));
            posed
                .triangles(level.unwrap_or(0), posed.center)
                .any(|(corners, _)| survives_clipping(corners, &planes))
        };
        let touches = |[low, high]: [Vec3; 2]| {
            planes.iter().all(|plane| {
                plane.dot(Vec3::select(plane.truncate().cmpge(Vec3::ZERO), high, low).extend(1.0))
                    >= 0.0
            })
        };
        let mut units: Vec<UnitId> = (self.carriers_touching(touches).into_iter())
            .flat_map(|slot| self.posed_with_load(slot, layers))
            .filter(|posed| {
                within(posed.center, posed.radius)
                    && (within(posed.center, -posed.radius) || reaches_in(posed))
            })
            .map(|posed| self.state.slots.id(posed.slot))
            .collect();
        units.sort_unstable();
        units
    }

    /// The same, with the [carrier](Self::carrier) of each in its place, and each of those once.
    pub fn pick_rect_carriers(
        &self,
        screen: &Screen,
        corners_px: [Vec2; 2],
        layers: u32,
    ) -> Vec<UnitId> {
        let mut units = self.pick_rect(screen, corners_px, layers);
        units.iter_mut().for_each(|it| *it = self.state.slots.id(self.carrier_slot(it.index())));
        units.sort_unstable();
        units.dedup();
        units
    }

    /// The shown units on any of `layers` whose positions lie within `distance` of a point, in order
    /// of [`UnitId::index`]. Attachments are left out.
    pub fn units_within(&self, center: Vec3, distance: f32, layers: u32) -> Vec<UnitId> {
        let is_near = |point: Vec3| point.distance(center) <= distance;
        let slots =
            self.carriers_touching(|[low, high]| is_near(center.max(low).min(high))).into_iter();
        let found = slots.filter(|&it| {
            is_near(self.state.transforms[it].position) && self.shown_layers(it) & layers != 0
        });
        let mut units = Vec::from_iter(found.map(|slot| self.state.slots.id(slot)));
        units.sort_unstable();
        units
    }

    /// Poses those of a unit and all that it carries that are shown on any of `layers`.
    fn posed_with_load(&self, slot: usize, layers: u32) -> impl Iterator<Item = Posed<'_>> {
        let (mut next, mut waiting) = (Some(slot), Vec::new());
        let slots = std::iter::from_fn(move || {
            let slot = next.take().or_else(|| waiting.pop())?;
            waiting.extend(self.state.attachments.children_of(slot));
            Some(slot)
        });
        slots
            .filter(move |&slot| self.shown_layers(slot) & layers != 0)
            .map(|slot| Posed::new(self, slot))
    }
}

/// Distance along a ray from the origin to a triangle, from either side (Möller and Trumbore).
fn meet_triangle(direction: Vec3, [a, b, c]: [Vec3; 3]) -> Option<f32> {
    // Rounding must not let a ray slip between two triangles.
    const OVERLAP: f32 = 1e-5;
    let (ab, ac) = (b - a, c - a);
    let (across, up) = (direction.cross(ac), ab.cross(a));
    let inverse = ab.dot(across).recip();
    let (u, v, distance) =
        (-a.dot(across) * inverse, direction.dot(up) * inverse, ac.dot(up) * inverse);
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && distance >= 0.0)
        .then_some(distance)
}

/// Whether any of a triangle lies on the positive side of all the planes.
fn survives_clipping(corners: [Vec3; 3], planes: &[Vec4; 6]) -> bool {
    let height = |plane: &Vec4, point: Vec3| plane.dot(point.extend(1.0));
    if planes.iter().any(|plane| corners.iter().all(|&corner| height(plane, corner) < 0.0)) {
        return false;
    }
    let mut polygon = corners.to_vec();
    for plane in planes {
        let mut kept = Vec::new();
        for (index, &from) in polygon.iter().enumerate() {
            let to = polygon[(index + 1) % polygon.len()];
            let (from_height, to_height) = (height(plane, from), height(plane, to));
            kept.extend((from_height >= 0.0).then_some(from));
            if (from_height >= 0.0) != (to_height >= 0.0) {
                kept.push(from.lerp(to, from_height / (from_height - to_height)));
            }
        }
        polygon = kept;
    }
    !polygon.is_empty()
}
