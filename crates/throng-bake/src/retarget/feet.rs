//! Keeps a planted foot planted, and on the ground.
//!
//! Legs that point as the lender's do, but have other lengths and other hips, put their feet elsewhere.
//! Moving the pelvis mends that for one foot and changes no angle, so the knees only mend what is left
//! when both are down.

use glam::{DAffine3, DVec3};

use super::humanoid::{Humanoid, Part, SIDES};
use super::links::{Links, swing};
use super::skeleton::Skeleton;
use super::solve::{Solver, Stance};
use crate::curve::{Moment, share_between};
use crate::portable::{angle_between, turn_about};

/// Heights of a foot in leg lengths: it is planted below the first, and free above the second.
const CONTACT_HEIGHTS: [f64; 2] = [0.03, 0.12];
/// The most that a knee is bent or straightened to reach a foot's place, in radians.
const MOST_BEND: f64 = 0.3;
/// A foot that ends this near to how it starts, in leg lengths, is in a cycle.
const SAME_STEP: f64 = 0.02;

pub(super) struct Legs {
    /// The model's, in its reference pose.
    pub rest_pelvis: DVec3,
    lent_rest_pelvis: DVec3,
    lent_thighs: [usize; 2],
    /// None unless both rigs have knees and ankles.
    legs: Vec<Leg>,
    length: f64,
    left: DVec3,
    up: DVec3,
}

struct Leg {
    /// The model's thigh, shin and foot.
    joints: [usize; 3],
    /// The model's and the lender's node of the ankle, and of the toes if both have them, each with its
    /// height in the reference pose.
    soles: Vec<[(usize, f64); 2]>,
}

/// One foot at one moment, before it is planted.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// From 0 in the air to 1 on the ground.
    contact: f64,
    /// From the lender's foot to the model's, along the ground.
    offset: DVec3,
    /// How much higher the model's is above the ground.
    rise: f64,
}

impl Legs {
    /// How many times longer the model's legs are.
    pub fn length_ratio(own: (&Skeleton, &Humanoid), other: (&Skeleton, &Humanoid)) -> f64 {
        let hip_height = |(skeleton, body): (&Skeleton, &Humanoid)| {
            body.pelvis(skeleton).dot(body.axes(skeleton) * DVec3::Y)
        };
        let by_bones = leg_length(own).zip(leg_length(other)).map(|(own, other)| own / other);
        let ratios = by_bones
            .into_iter()
            .chain([hip_height(own) / hip_height(other), own.0.size() / other.0.size()]);
        ratios.into_iter().find(|ratio| ratio.is_normal() && *ratio > 0.0).unwrap_or(1.0)
    }

    pub fn new((model, body): (&Skeleton, &Humanoid), other: &Humanoid, links: &Links) -> Self {
        let up = body.axes(model) * DVec3::Y;
        let leg = |side| {
            let linked =
                |part| body.node(part, side).filter(|node| links.joints.contains_key(node));
            let sole = |part| {
                let (node, lent) = (linked(part)?, other.node(part, side)?);
                Some([
                    (node, model.position(node).dot(up)),
                    (lent, links.reference[lent].translation.dot(up)),
                ])
            };
            let joints = [linked(Part::Thigh)?, linked(Part::Shin)?, linked(Part::Foot)?];
            Some(Leg {
                joints,
                soles: [sole(Part::Foot)?].into_iter().chain(sole(Part::Toe)).collect(),
            })
        };
        let lent_thighs = SIDES.map(|side| other.roles[&(Part::Thigh, side)]);
        Self {
            rest_pelvis: body.pelvis(model),
            lent_rest_pelvis: between(lent_thighs, &links.reference),
            lent_thighs,
            legs: SIDES.into_iter().filter_map(leg).collect(),
            length: leg_length((model, body)).unwrap_or(model.size()),
            left: body.axes(model) * DVec3::X,
            up,
        }
    }

    /// Where the model's pelvis goes, given the lender's pose.
    pub fn pelvis(&self, lent: &[DAffine3]) -> DVec3 {
        self.rest_pelvis + between(self.lent_thighs, lent) - self.lent_rest_pelvis
    }

    pub fn steps(&self, lent: &[DAffine3], own: &[DAffine3]) -> Vec<Step> {
        let step = |leg: &Leg| {
            let lift = |rig: usize, posed: &[DAffine3]| {
                let lifts = leg
                    .soles
                    .iter()
                    .map(|sole| posed[sole[rig].0].translation.dot(self.up) - sole[rig].1);
                lifts.fold(f64::INFINITY, f64::min)
            };
            let [(node, _), (lent_node, _)] = leg.soles[leg.soles.len() - 1];
            let [low, high] = CONTACT_HEIGHTS.map(|height| height * self.length);
            let free = ((lift(1, lent) - low) / (high - low)).clamp(0.0, 1.0);
            Step {
                contact: 1.0 - free * free * (3.0 - 2.0 * free),
                offset: (own[node].translation - lent[lent_node].translation)
                    .reject_from_normalized(self.up),
                rise: lift(0, own) - lift(1, lent),
            }
        };
        self.legs.iter().map(step).collect()
    }

    /// `steps` has those of each moment.
    pub fn plant(
        &self,
        solver: &Solver<'_>,
        moments: &[Moment],
        steps: &[Vec<Step>],
        stances: &mut [Stance],
    ) {
        let of_leg = |leg: usize| Vec::from_iter(steps.iter().map(|steps| steps[leg]));
        let held = Vec::from_iter(
            (0..self.legs.len())
                .map(|leg| held_offsets(moments, &of_leg(leg), SAME_STEP * self.length)),
        );
        for (index, (stance, steps)) in stances.iter_mut().zip(steps).enumerate() {
            let miss =
                |leg: usize| held[leg][index] - steps[leg].offset - self.up * steps[leg].rise;
            let contact: f64 = steps.iter().map(|step| step.contact).sum();
            let shift = (0..steps.len()).map(|leg| miss(leg) * steps[leg].contact).sum::<DVec3>()
                / contact.max(1.0);
            stance.pelvis += shift;
            let posed = solver.lay_out(stance);
            for (index, leg) in self.legs.iter().enumerate() {
                leg.reach(self.left, &posed, (miss(index) - shift) * steps[index].contact, stance);
            }
        }
    }
}

impl Leg {
    /// Moves the ankle by `shift`, and leaves the foot turned as it is.
    fn reach(&self, left: DVec3, posed: &[DAffine3], shift: DVec3, stance: &mut Stance) {
        let [hip, knee, ankle] = self.joints.map(|node| posed[node].translation);
        let (thigh, shin, goal) = (knee - hip, ankle - knee, ankle + shift - hip);
        let cosine = (goal.length_squared() - thigh.length_squared() - shin.length_squared())
            / (2.0 * thigh.length() * shin.length());
        let bend = (libm::acos(cosine.clamp(-1.0, 1.0)) - angle_between(thigh, shin))
            .clamp(-MOST_BEND, MOST_BEND);
        // A straight leg bends about the body's own axis.
        let left = stance.turns[&self.joints[0]] * left;
        let Some(axis) = (thigh.cross(shin).normalize_or_zero() * angle_between(thigh, shin)
            + 0.05 * left)
            .try_normalize()
        else {
            return;
        };
        let bent = turn_about(axis, bend);
        let turn = swing(thigh + bent * shin, goal);
        for (node, change) in self
            .joints
            .into_iter()
            .zip([turn, turn * bent])
            .filter(|(_, change)| change.is_finite())
        {
            stance.turns.entry(node).and_modify(|own| *own = change * *own);
        }
    }
}

fn between([left, right]: [usize; 2], posed: &[DAffine3]) -> DVec3 {
    posed[left].translation.midpoint(posed[right].translation)
}

fn leg_length((skeleton, body): (&Skeleton, &Humanoid)) -> Option<f64> {
    let [hip, knee, ankle] = [Part::Thigh, Part::Shin, Part::Foot]
        .map(|part| Some(skeleton.position(body.node(part, SIDES[0])?)));
    Some(hip?.distance(knee?) + knee?.distance(ankle?))
}

/// A foot's offset at each moment, held at its mean while the foot is down and moved on while it is up.
fn held_offsets(moments: &[Moment], steps: &[Step], tolerance: f64) -> Vec<DVec3> {
    let (first, last) = (steps[0], steps[steps.len() - 1]);
    let is_cycle = first.offset.distance(last.offset) + (first.rise - last.rise).abs() <= tolerance
        && (first.contact - last.contact).abs() < 0.5;
    // A cycle's laps before and after let a step run over its ends.
    let laps: &[f32] = if is_cycle { &[-1.0, 0.0, 1.0] } else { &[0.0] };
    let lap_seconds = moments[moments.len() - 1].seconds - moments[0].seconds;
    let timed = Vec::from_iter(laps.iter().flat_map(|lap| {
        std::iter::zip(moments, steps)
            .map(move |(moment, step)| (moment.seconds + lap * lap_seconds, step))
    }));
    let mut keys: Vec<(f32, DVec3)> = Vec::new();
    for run in timed
        .chunk_by(|a, b| (a.1.contact > 0.5) == (b.1.contact > 0.5))
        .filter(|run| run[0].1.contact > 0.5)
    {
        let mean = run.iter().map(|(_, step)| step.offset).sum::<DVec3>() / run.len() as f64;
        keys.extend([(run[0].0, mean), (run[run.len() - 1].0, mean)]);
    }
    let held = |(moment, step): (&Moment, &Step)| {
        let after = keys.partition_point(|key| key.0 <= moment.seconds);
        match (after.checked_sub(1).map(|before| keys[before]), keys.get(after)) {
            (Some(from), Some(to)) => {
                from.1.lerp(to.1, share_between(from.0, to.0, moment.seconds))
            }
            (Some((_, offset)), None) | (None, Some(&(_, offset))) => offset,
            (None, None) => step.offset,
        }
    };
    std::iter::zip(moments, steps).map(held).collect()
}
