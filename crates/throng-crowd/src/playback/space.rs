//! Blend spaces: several clips by weight, in step on one playhead.
//!
//! The playhead is on the heaviest clip, whose events fire. Its speed makes a lap last the
//! weighted mean of the clips' durations.

use arrayvec::ArrayVec;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::blend::{BlendInput, MAX_BLENDED_CLIPS};
use super::fade::are_shares;
use super::plane::{self, MAX_BLEND_POINTS, Weights};
use super::play::MAX_SPEED;
use super::timeline::{LAP, Timelines};
use super::{PlayMode, Playhead};
use crate::error::{CrowdError, Result, check_number};
use crate::models::ModelEntry;
use crate::{ClipId, Crowd, UnitId};

/// One clip of a blend space, for [`Play::blend`](crate::Play::blend).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlendClip {
    clip: ClipId,
    weight: f32,
    offset_share: f32,
    ground_speed: Option<f32>,
    point: Option<Vec2>,
}

impl BlendClip {
    /// A clip with a weight of 1.
    pub fn new(clip: ClipId) -> Self {
        Self { clip, weight: 1.0, offset_share: 0.0, ground_speed: None, point: None }
    }

    /// The weight that it starts with: 0 or more. Only the ratios between a space's weights count.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Plays it this share of a lap ahead, from 0 to 1, to line up its steps with the other
    /// clips'. Only a space that loops has offsets.
    #[must_use]
    pub fn offset(self, share: f32) -> Self {
        Self { offset_share: share, ..self }
    }

    /// Where it lies in a space of [two dimensions](crate::Play::blend_2d).
    #[must_use]
    pub fn at(self, point: impl Into<Vec2>) -> Self {
        Self { point: Some(point.into()), ..self }
    }

    /// The model units a second at which its feet do not slide, for
    /// [`Crowd::set_ground_speed`]. The default is the one that the baker measured.
    #[must_use]
    pub fn ground_speed(self, speed: f32) -> Self {
        Self { ground_speed: Some(speed), ..self }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Member {
    id: ClipId,
    clip: u16,
    /// A space's weights sum to 1.
    weight: f32,
    offset: i64,
    ground_speed: f32,
    /// All of a space's members have one, or none.
    point: Option<Vec2>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BlendSpace {
    members: Vec<Member>,
    /// Index of the member that the playhead is on.
    lead: usize,
    /// As the game has set it.
    pub speed: f32,
}

impl BlendSpace {
    pub fn new(
        (clips, is_plane): (&[BlendClip], bool),
        speed: f32,
        mode: PlayMode,
        entry: &ModelEntry,
    ) -> Result<Self> {
        if is_plane {
            plane::check(clips.iter().map(|clip| clip.point))?;
        } else if !(1..=MAX_BLENDED_CLIPS).contains(&clips.len()) {
            return Err(CrowdError::BlendSize { clips: clips.len() });
        }
        let mut space = Self { members: Vec::with_capacity(clips.len()), lead: 0, speed };
        for given in clips {
            let clip = entry.clip_index(given.clip)?;
            let baked_speed =
                || entry.model.clip_at(clip.into()).map_or(0.0, |clip| clip.ground_speed());
            let ground_speed = given.ground_speed.unwrap_or_else(baked_speed);
            check_ground_speed(ground_speed)?;
            check_number("an offset", given.offset_share, 0.0..=1.0, "a share from 0 to 1")?;
            let offset = (f64::from(given.offset_share) * LAP as f64) as i64;
            let offset = if mode == PlayMode::Loop { offset } else { 0 };
            space.members.push(Member {
                id: given.clip,
                clip,
                weight: 0.0,
                offset,
                ground_speed,
                point: given.point.filter(|_| is_plane),
            });
        }
        let weights = space.weights_at(Vec2::ZERO);
        space.set_weights(
            &weights.map_or_else(|| normalized(clips.iter().map(|clip| clip.weight)), Ok)?,
        );
        space.lead = space.heaviest(&entry.cache.timelines);
        Ok(space)
    }

    pub fn is_sound(&self, entry: &ModelEntry) -> bool {
        let is_sound = |it: &Member| {
            entry.clip_index(it.id) == Ok(it.clip)
                && (0..=LAP).contains(&it.offset)
                && check_ground_speed(it.ground_speed).is_ok()
        };
        let points = self.members.iter().map(|member| member.point);
        self.lead < self.members.len()
            && self.members.len() <= MAX_BLEND_POINTS
            && self.members.iter().all(is_sound)
            && are_shares(self.members.iter().map(|member| member.weight))
            && self.members.iter().filter(|member| member.weight > 0.0).count() <= MAX_BLENDED_CLIPS
            && (points.clone().all(|point| point.is_none()) || plane::check(points).is_ok())
            && self.speed.abs() <= MAX_SPEED
    }

    pub fn lead_clip(&self) -> ClipId {
        self.members[self.lead].id
    }

    /// The leading clip's position when the space is `share` of the way through a lap.
    pub fn lead_share(&self, share: f32) -> f64 {
        let share = f64::from(share) + self.members[self.lead].offset as f64 / LAP as f64;
        if share > 1.0 { share - 1.0 } else { share }
    }

    /// The clips that have any weight, sharing `total` between them.
    #[inline]
    pub fn inputs<'a>(
        &self,
        playhead: &'a Playhead,
        total: f32,
    ) -> impl Iterator<Item = BlendInput<'a>> {
        let lead_offset = self.members[self.lead].offset;
        self.members.iter().filter(|member| member.weight > 0.0).map(move |member| BlendInput {
            playhead,
            clip: member.clip,
            shift: member.offset - lead_offset,
            weight: member.weight * total,
        })
    }

    /// The speed of a playhead on the leading clip.
    pub fn lead_speed(&self, timelines: &Timelines, mode: PlayMode) -> f32 {
        let (mut seconds, mut weight) = (0.0, 0.0);
        for member in &self.members {
            if let Some(lap_seconds) = timelines.lap_seconds(member.clip, mode) {
                seconds += lap_seconds * f64::from(member.weight);
                weight += f64::from(member.weight);
            }
        }
        let lead_seconds = timelines.lap_seconds(self.members[self.lead].clip, mode);
        let ratio =
            lead_seconds.filter(|_| seconds > 0.0).map_or(1.0, |lead| lead * weight / seconds);
        (f64::from(self.speed) * ratio) as f32
    }

    /// Moves the playhead to the heaviest clip, at the speed that the weights ask for.
    pub fn retime(&mut self, playhead: &mut Playhead, timelines: &Timelines, tick: u64) {
        let heaviest = self.heaviest(timelines);
        let [old, new] = [self.lead, heaviest].map(|index| self.members[index]);
        if std::mem::replace(&mut self.lead, heaviest) != heaviest {
            let (from, to) = (playhead.timeline(timelines), timelines.get(new.clip, playhead.mode));
            *playhead = playhead.on_clip(from, new.clip, to, new.offset - old.offset, tick);
        }
        let speed = self.lead_speed(timelines, playhead.mode);
        playhead.set_speed(playhead.timeline(timelines), speed, tick);
    }

    /// Finds its clips in a model that replaces its own, and says whether all are there.
    pub fn move_to(&mut self, new: &ModelEntry) -> bool {
        (self.members.iter_mut())
            .all(|member| new.clip_index(member.id).map(|clip| member.clip = clip).is_ok())
    }

    /// A single pose cannot keep time, so any clip leads before it. The lead keeps a tie.
    fn heaviest(&self, timelines: &Timelines) -> usize {
        let claim = |index: usize| {
            let Member { clip, weight, .. } = self.members[index];
            (timelines.lap_seconds(clip, PlayMode::Loop).is_some(), weight)
        };
        (0..self.members.len())
            .fold(self.lead, |best, index| if claim(index) > claim(best) { index } else { best })
    }

    fn weights_at(&self, point: Vec2) -> Option<Weights> {
        let points: Option<ArrayVec<Vec2, MAX_BLEND_POINTS>> =
            self.members.iter().map(|it| it.point).collect();
        Some(plane::weights_at(&points?, point))
    }

    fn set_weights(&mut self, weights: &[f32]) {
        std::iter::zip(&mut self.members, weights)
            .for_each(|(member, &weight)| member.weight = weight);
    }

    /// Sets the weights and speed at which the feet keep up with the ground.
    fn match_ground(&mut self, speed: f32, timelines: &Timelines, mode: PlayMode) {
        let speeds = self.members.iter().map(|member| member.ground_speed).enumerate();
        let by_speed = |a: &(usize, f32), b: &(usize, f32)| a.1.total_cmp(&b.1);
        let slower = speeds.clone().filter(|&(_, own)| own <= speed).max_by(by_speed);
        let faster = speeds.filter(|&(_, own)| own > speed).min_by(by_speed);
        let mut weights = [0.0; MAX_BLEND_POINTS];
        if let (Some((slow, slow_speed)), Some((fast, fast_speed))) = (slower, faster) {
            // A lap covers the mean of the strides in the mean of the durations, so the weights
            // do not go evenly with the speed.
            let laps =
                [slow, fast].map(|index| timelines.lap_seconds(self.members[index].clip, mode));
            let [slow_lap, fast_lap] =
                if let [Some(slow), Some(fast)] = laps { [slow, fast] } else { [1.0; 2] };
            let above = slow_lap * f64::from(speed - slow_speed);
            let share = (above / (above + fast_lap * f64::from(fast_speed - speed))) as f32;
            (weights[slow], weights[fast], self.speed) = (1.0 - share, share, 1.0);
        } else if let Some((nearest, own)) = slower.or(faster) {
            weights[nearest] = 1.0;
            self.speed = if own > 0.0 { (speed / own).min(MAX_SPEED) } else { 1.0 };
        }
        self.set_weights(&weights);
    }
}

fn check_ground_speed(speed: f32) -> Result<()> {
    check_number("a ground speed", speed, 0.0..=f32::MAX.into(), "finite and 0 or more")
}

fn normalized(weights: impl Iterator<Item = f32> + Clone) -> Result<Weights> {
    for weight in weights.clone() {
        check_number("a blend's weight", weight, 0.0..=f32::MAX.into(), "finite and 0 or more")?;
    }
    let total: f64 = weights.clone().map(f64::from).sum();
    check_number("the sum of a blend's weights", total, f64::MIN_POSITIVE..=f64::MAX, "above 0")?;
    Ok(plane::thinned(weights.map(|weight| (f64::from(weight) / total) as f32).collect()))
}

impl Crowd {
    /// The weights of a unit's blend space, which sum to 1; none if it plays no blend space.
    pub fn blend_weights(&self, unit: UnitId) -> Result<impl ExactSizeIterator<Item = f32>> {
        let space = self.blend_of(self.state.slots.slot(unit)?).space.as_ref();
        Ok(space.map_or(&[][..], |space| &space.members).iter().map(|member| member.weight))
    }

    /// Gives each clip of a unit's blend space a weight of 0 or more. Only their ratios count.
    pub fn set_blend_weights(&mut self, unit: UnitId, weights: &[f32]) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        let clips = self.space_of(slot)?.members.len();
        if weights.len() != clips {
            return Err(CrowdError::WeightCount { clips, weights: weights.len() });
        }
        let weights = normalized(weights.iter().copied())?;
        self.edit_space(slot, |space, _| space.set_weights(&weights));
        Ok(())
    }

    /// Moves a unit to a point of its [2D blend space](crate::Play::blend_2d). The clips round the
    /// point share the weight, and it changes smoothly as the point moves.
    pub fn set_blend_point(&mut self, unit: UnitId, point: impl Into<Vec2>) -> Result<()> {
        let (slot, point) = (self.state.slots.slot(unit)?, point.into());
        check_number("a blend's point", point.length(), 0.0..=f32::MAX.into(), "finite")?;
        let weights = self.space_of(slot)?.weights_at(point).ok_or(CrowdError::NoBlendPoints)?;
        self.edit_space(slot, |space, _| space.set_weights(&weights));
        Ok(())
    }

    /// Sets the weights and the speed of a unit's blend space so that its feet do not slide when
    /// it moves at `speed` world units a second.
    ///
    /// It blends the two clips whose [ground speeds](BlendClip::ground_speed) lie nearest on
    /// either side. Beyond the slowest or the fastest, it slows or hastens that clip.
    pub fn set_ground_speed(&mut self, unit: UnitId, speed: f32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        self.space_of(slot)?;
        check_ground_speed(speed)?;
        // An absurd quotient, as of a unit with no size, becomes the fastest.
        let model_speed = (speed / self.world_from_model(slot).scale).min(f32::MAX);
        let mode = self.state.playheads[slot].mode;
        self.edit_space(slot, |space, timelines| space.match_ground(model_speed, timelines, mode));
        Ok(())
    }

    fn space_of(&self, slot: usize) -> Result<&BlendSpace> {
        self.blend_of(slot).space.as_deref().ok_or(CrowdError::NoBlendSpace)
    }

    /// Changes a unit's blend space, if it has one, and says whether it has.
    pub(super) fn edit_space(
        &mut self,
        slot: usize,
        change: impl FnOnce(&mut BlendSpace, &Timelines),
    ) -> bool {
        let index = self.state.flags[slot].blend_index();
        let Some(space) = index.and_then(|index| self.state.blends[index].1.space.as_mut()) else {
            return false;
        };
        let timelines = &self.state.models.at(self.state.slots.model_of(slot)).cache.timelines;
        change(space, timelines);
        space.retime(&mut self.state.playheads[slot], timelines, self.state.clock.tick);
        self.changes.mark_playback(slot);
        self.reschedule(slot, self.state.clock.tick);
        true
    }
}
