//! Takes in the joints that a game gives, for one unit or for many at once.

use std::sync::Arc;

use super::fade::{check_fade, check_weight};
use super::joint_walk::JointWalk;
use super::joints::{JointPose, Joints};
use super::ramp::Ramp;
use super::steered::Given;
use crate::error::{CrowdError, Result};
use crate::parallel::for_each_chunk;
use crate::pose::GivenJoints;
use crate::{Crowd, UnitId};

/// One thread takes this many units at a time.
const CHUNK_UNITS: usize = 32;

/// Kept between calls, so that setting joints in every frame allocates nothing.
#[derive(Default)]
pub(crate) struct JointScratch {
    walks: Walks,
    request: Request,
    chunks: Vec<Chunk>,
}

/// A crowd's clone starts with none.
impl Clone for JointScratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Default)]
struct Chunk {
    walks: Walks,
    poses: Vec<JointPose>,
    requests: Vec<Request>,
    error: Option<CrowdError>,
}

/// By model index, so that units of several models can take turns.
type Walks = Vec<JointWalk>;

/// One unit's new joints, checked and made local.
#[derive(Default)]
struct Request {
    slot: usize,
    /// They are swapped for the unit's old ones, whose memory the next request then uses.
    joints: Arc<GivenJoints>,
    weight: f32,
    fade_ticks: u64,
}

impl Crowd {
    /// Puts some or all of a unit's joints where the game says, as for a ragdoll, until they are
    /// [released](Self::release_joints). Its clips play on beneath, and move the other joints.
    ///
    /// Call it again, every frame if need be: the new joints replace the old, and a fade to the same
    /// weight goes on undisturbed.
    pub fn set_joints(&mut self, unit: UnitId, joints: Joints<'_>) -> Result<()> {
        self.with_scratch(|crowd, JointScratch { walks, request, .. }| {
            crowd.fill_request(request, walks, unit, joints)?;
            crowd.grant(request);
            Ok(())
        })
    }

    /// [`set_joints`](Self::set_joints) for many units, on rayon's threads with the `parallel` feature.
    ///
    /// `joints_of` takes an index into `units`, and an empty list to put that unit's poses in. Each unit's
    /// joints are placed against the crowd as it was before the call, so set a carrier's in an earlier call
    /// than its attachment's. If any are refused, none are set.
    ///
    /// ```
    /// # use glam::{Quat, Vec3};
    /// # use throng_crowd::{Crowd, CrowdError, JointPose, Joints, UnitId};
    /// # fn step(crowd: &mut Crowd, units: &[UnitId], bodies: &[Vec<(usize, Vec3, Quat)>]) -> Result<(), CrowdError> {
    /// crowd.set_joints_many(units, |index, poses| {
    ///     poses.extend(bodies[index].iter().map(|&(joint, at, turn)| JointPose::new(joint, at, turn)));
    ///     Joints::world(poses).fade(0.1)
    /// })
    /// # }
    /// ```
    pub fn set_joints_many(
        &mut self,
        units: &[UnitId],
        joints_of: impl Fn(usize, &mut Vec<JointPose>) -> Joints<'_> + Sync,
    ) -> Result<()> {
        self.with_scratch(|crowd, JointScratch { chunks, .. }| {
            chunks.resize_with(units.len().div_ceil(CHUNK_UNITS), Chunk::default);
            for_each_chunk(chunks, |at, Chunk { walks, poses, requests, error }| {
                let indices = at * CHUNK_UNITS..units.len().min((at + 1) * CHUNK_UNITS);
                requests.resize_with(indices.len(), Request::default);
                *error = indices.zip(requests).find_map(|(index, request)| {
                    poses.clear();
                    crowd.fill_request(request, walks, units[index], joints_of(index, poses)).err()
                });
            });
            if let Some(error) = chunks.iter_mut().find_map(|chunk| chunk.error.take()) {
                return Err(error);
            }
            chunks.iter_mut().flat_map(|chunk| &mut chunk.requests).for_each(|it| crowd.grant(it));
            Ok(())
        })
    }

    fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Self, &mut JointScratch) -> T) -> T {
        let mut scratch = self.cache.joint_scratch.take().unwrap_or_default();
        let result = work(self, &mut scratch);
        self.cache.joint_scratch = Some(scratch);
        result
    }

    fn fill_request(
        &self,
        request: &mut Request,
        walks: &mut Walks,
        unit: UnitId,
        joints: Joints<'_>,
    ) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_weight(joints.weight)?;
        check_fade(joints.fade_seconds)?;
        (request.slot, request.weight, request.fade_ticks) =
            (slot, joints.weight, self.fade_ticks(joints.fade_seconds));

        let (entry, found) = (self.entry(slot), Arc::make_mut(&mut request.joints));
        let before = self.given_sample(slot).map_or(&[][..], |(given, _)| &given.joints);
        let mut sampled = None;
        let played = |node: usize| {
            if !entry.cache.rig.joints[node].is_animated {
                return entry.model.data().meta.nodes[node].rest;
            }
            let sampled = sampled.get_or_insert_with(|| self.played_pose(slot));
            sampled.local_pose(entry.model.data(), &entry.masks.weights, node)
        };
        let model = self.state.slots.model_of(slot);
        walks.resize_with(walks.len().max(model + 1), JointWalk::default);
        walks[model].run(
            (entry, self.world_from_model(slot)),
            joints,
            before,
            played,
            &mut found.joints,
        )?;
        found.excess = entry.cache.radii.excess_of(&found.joints);
        found.excess.distance.is_finite().then_some(()).ok_or(CrowdError::InvalidPose)
    }

    fn grant(&mut self, request: &mut Request) {
        let (slot, tick) = (request.slot, self.state.clock.tick);
        // From one step of a ragdoll to the next only its joints change, which readers take more cheaply.
        if let Some(index) = self.state.flags[slot].blend_index()
            && let Some(steered) = &mut self.state.blends[index].1.steered
            && let Some(given) = steered.given.as_mut().filter(|it| !it.is_released)
            && given.weight.reaches(request.weight, request.fade_ticks, tick)
        {
            std::mem::swap(&mut given.joints, &mut request.joints);
            return self.changes.mark_given_joints(index);
        }
        self.thaw(slot);
        self.edit_blend(slot, |blend, _| {
            let given = blend.steered.get_or_insert_default().given.get_or_insert_with(|| Given {
                joints: Arc::default(),
                weight: Ramp::ZERO,
                is_released: false,
            });
            given.weight.aim_at(request.weight, request.fade_ticks, tick);
            given.is_released = false;
            std::mem::swap(&mut given.joints, &mut request.joints);
        });
        self.reschedule(slot, tick);
    }
}
