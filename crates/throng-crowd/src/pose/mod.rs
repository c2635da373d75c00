//! From what a unit plays to where its joints and vertices are.

mod bounds;
mod evaluate;
mod given;
mod masks;
mod rig;
mod two_bone;

pub use bounds::moved_points;
pub(crate) use bounds::{BoundingRadii, Excess};
pub use evaluate::TurnGoal;
pub(crate) use evaluate::{ClipSample, LayerSample, SlotBlend, TurnSample};
pub use given::GivenJoint;
pub(crate) use given::{FrozenPose, GivenJoints};
use glam::Vec3;
pub(crate) use masks::{MaskKey, Masks};
pub(crate) use rig::Rig;
use throng_asset::Bounds;
use throng_asset::data::{FrameSample, ModelData};
pub(crate) use two_bone::two_bone;

use crate::error::{CrowdError, Result};
use crate::{Crowd, Transform, UnitId, part_sets};

/// A unit's pose and place.
pub(crate) struct Posed<'a> {
    crowd: &'a Crowd,
    pub slot: usize,
    pub data: &'a ModelData,
    pub transform: Transform,
    /// Where it is in the bone texture, unless it is blended.
    frames: Option<FrameSample>,
    /// A sphere in the world that holds it.
    pub center: Vec3,
    pub radius: f32,
}

impl<'a> Posed<'a> {
    pub fn new(crowd: &'a Crowd, slot: usize) -> Self {
        let (data, transform) = (crowd.entry(slot).model.data(), crowd.world_from_model(slot));
        let blend = crowd.slot_blend(slot, || transform);
        let (frames, center, radius) = if crowd.state.flags[slot].has_own_pose() {
            (None, Vec3::ZERO, blend.radius)
        } else {
            let clip = data.meta.clips.get(usize::from(blend.base[0].clip));
            let frames = clip
                .map_or(FrameSample::REST, |clip| data.sample_frames(clip, blend.base[0].seconds));
            let radius = clip.map_or(data.meta.rest_radius, |clip| clip.radius);
            (Some(frames), data.pose_center(frames), radius)
        };
        let (center, radius) = (transform.transform_point(center), radius * transform.scale);
        Self { crowd, slot, data, transform, frames, center, radius }
    }

    /// The vertices of a level, as offsets in the world from `origin`.
    fn vertices(&self, level: usize, origin: Vec3) -> Vec<Vec3> {
        let Self { crowd, slot, data, .. } = *self;
        let (blend, masks) =
            (crowd.slot_blend(slot, || self.transform), &crowd.entry(slot).masks.weights);
        let model_from_bind = match self.frames {
            Some(frames) => data.model_from_bind(&[(frames, 1.0)]),
            None => blend.model_from_bind(data, masks),
        };
        let mut morph_weights = blend.morph_weights(data, masks);
        crowd.apply_morph_controls(slot, &data.meta, &mut morph_weights);
        let transform = Transform { position: self.transform.position - origin, ..self.transform };
        let points = data.skin_level(level, &model_from_bind, &morph_weights).unwrap_or_default();
        points.into_iter().map(|point| transform.transform_point(point)).collect()
    }

    /// The shown triangles of a level with their parts, as offsets in the world from `origin`.
    pub fn triangles(
        &self,
        level: usize,
        origin: Vec3,
    ) -> impl Iterator<Item = ([Vec3; 3], usize)> {
        let points = self.vertices(level, origin);
        let level = &self.data.meta.levels[level];
        let (vertices, hidden) =
            (self.data.level_vertices(level), self.crowd.unshown_parts(self.slot));
        let place = move |corners: [u32; 3]| {
            let part = usize::from(vertices[corners[0] as usize].part);
            (corners.map(|corner| points[corner as usize]), part)
        };
        self.data
            .level_triangles(level)
            .map(place)
            .filter(move |&(_, part)| !part_sets::holds(&hidden, part))
    }
}

impl Crowd {
    /// The vertices of one level of a unit in the world, as a camera close by would see them now.
    ///
    /// They are in the order that the level's triangles index them, hidden parts included.
    pub fn posed_vertices(&self, unit: UnitId, level: usize) -> Result<Vec<Vec3>> {
        let posed = Posed::new(self, self.state.slots.slot(unit)?);
        let count = posed.data.meta.levels.len();
        if level >= count {
            return Err(CrowdError::NoSuchLevel { level, count });
        }
        Ok(posed.vertices(level, Vec3::ZERO))
    }

    /// Each joint's `world_from_joint` now, in the order of the model's joints.
    ///
    /// A joint that moves no vertex and no socket has no tracks, and keeps its rest pose under its
    /// parent. To follow one joint every frame, a socket is cheaper.
    pub fn joint_transforms(&self, unit: UnitId) -> Result<Vec<glam::Mat4>> {
        let slot = self.state.slots.slot(unit)?;
        let (entry, transform) = (self.entry(slot), self.world_from_model(slot));
        let (data, blend) = (entry.model.data(), self.slot_blend(slot, || transform));
        let joints = blend.walk(data, &entry.masks.weights).into_iter();
        Ok(joints.map(|(_, model_from_joint)| transform.to_mat4() * model_from_joint).collect())
    }

    /// The box in the world that holds a unit's shown parts in its present pose.
    ///
    /// This skins every vertex. For a collider that stays the same, use the bounds of the model
    /// or of a clip.
    pub fn posed_bounds(&self, unit: UnitId) -> Result<Bounds> {
        let posed = Posed::new(self, self.state.slots.slot(unit)?);
        let points = posed.triangles(0, Vec3::ZERO).flat_map(|(corners, _)| corners);
        let bounds = points
            .map(|point| Bounds { min: point, max: point })
            .reduce(|a, b| Bounds { min: a.min.min(b.min), max: a.max.max(b.max) });
        Ok(bounds.unwrap_or(Bounds { min: posed.center, max: posed.center }))
    }
}
