//! Finds a clip's root motion, and takes it out of the local tracks.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec3, DVec4};
use throng_asset::data::Channel;

use super::rig::{Rig, any_moves, key_times, model_from_baked};
use super::tracks::Tolerances;
use crate::curve::{Curve, Key, Moment, sorted_times};
use crate::mesh::SkinPoint;
use crate::portable::turn_about;
use crate::source::{Clip, ROOT_NODE, RootMotion, Track, ordered_tracks, self_and_ancestors};
use crate::transform::Trs;

/// Moving nodes at the top of the trunk that are tried as the root.
const MOST_CANDIDATES: usize = 6;
/// A body has tipped over once the height of its up axis is below this.
const TIPPED_COSINE: f64 = 0.3;
/// Level axes that are tried as the one it rolls about, and the most that one may then rise or fall.
const ROLL_AXES: u8 = 36;
const LEVEL_SINE: f64 = 0.7;

/// The nodes that each carry most of the mesh, from the top down.
pub(super) fn trunk(rig: &Rig<'_>, points: &[SkinPoint]) -> Vec<usize> {
    let mut loads = vec![0; rig.nodes.len()];
    for point in points {
        loads[rig.bones[usize::from(point.stored.bones[0])].node] += 1;
    }
    for (index, node) in rig.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            loads[parent] += loads[index];
        }
    }
    (0..loads.len()).filter(|&node| 2 * loads[node] > points.len()).collect()
}

/// The travel (X, Y and Z) and yaw (W) to take out of a clip. It starts at zero.
pub(super) fn find(rig: &Rig<'_>, clip: &Clip, wanted: RootMotion, trunk: &[usize]) -> Curve {
    if let Some(node) = wanted.node {
        return motion_of(rig, clip, wanted, node);
    }
    // Rigs put the travel on a root joint or on the hips. Take the highest that shows most of it.
    let moving = trunk.iter().filter(|&&node| any_moves(clip.tracks_of(node)));
    let mut candidates: Vec<Curve> =
        moving.take(MOST_CANDIDATES).map(|&node| motion_of(rig, clip, wanted, node)).collect();
    let reach = |curve: &Curve| {
        let DVec4 { x, y, z, w: yaw } = curve.last().value;
        DVec3::new(x, y, z).length() + yaw.abs() * rig.diagonal / 4.0
    };
    let enough = candidates.iter().map(reach).fold(0.0, f64::max) / 2.0 - 1e-3 * rig.diagonal;
    match candidates.iter().position(|curve| reach(curve) >= enough) {
        Some(highest) => candidates.swap_remove(highest),
        None => motion_of(rig, clip, wanted, ROOT_NODE),
    }
}

fn motion_of(rig: &Rig<'_>, clip: &Clip, wanted: RootMotion, node: usize) -> Curve {
    let chain: Vec<usize> = self_and_ancestors(rig.nodes, node).collect();
    let place = |moment: Moment| {
        let local = |&node: &usize| rig.nodes[node].posed(clip.tracks_of(node), moment).to_affine();
        let pose = Trs::from_affine(
            chain.iter().map(local).fold(DAffine3::IDENTITY, |below, local| local * below),
        );
        (pose.translation, pose.rotation)
    };
    let tracks = || chain.iter().flat_map(|&node| clip.tracks_of(node));
    let keys = sorted_times(key_times(tracks()).chain([clip.start, clip.end]));
    // Points between the keys keep a fast turn from being mistaken for one the other way.
    let between = keys
        .windows(2)
        .flat_map(|pair| [0.25, 0.5, 0.75].map(|share| pair[0] + (pair[1] - pair[0]) * share));
    let jumps = sorted_times(tracks().flat_map(|track| track.curve.jumps()));

    let (start_position, start_rotation) = place(Moment::just_before(clip.start));
    let times = sorted_times(between.chain(keys.iter().copied()));
    let turns = times
        .iter()
        .filter(|_| wanted.turn)
        .map(|&it| place(Moment::at(it)).1 * start_rotation.inverse());
    let roll_axis = roll_axis(&Vec::from_iter(turns));
    let mut curve =
        Curve::new(Channel::Translation, Key { seconds: clip.start, value: DVec4::ZERO });
    for seconds in times {
        let is_jump = jumps.binary_search_by(|jump| jump.total_cmp(&seconds)).is_ok();
        let before = (seconds > clip.start).then_some(Moment::just_before(seconds));
        for moment in before.into_iter().chain(is_jump.then_some(Moment::at(seconds))) {
            let (position, rotation) = place(moment);
            let yaw = if wanted.turn {
                yaw_near(rotation * start_rotation.inverse(), roll_axis, curve.last().value.w)
            } else {
                0.0
            };
            // The node stays where it starts, so the turn about the origin must be made up for.
            let mut travel = position - turn_about(DVec3::Y, yaw) * start_position;
            if !wanted.vertical {
                travel.y = 0.0;
            }
            curve.line_to(Key { seconds, value: travel.extend(yaw) });
        }
    }
    curve
}

/// If a body tips far over about one level axis, as in a somersault or a cartwheel, that axis.
fn roll_axis(turns: &[DQuat]) -> Option<DVec3> {
    let tips_over = turns.iter().any(|turn| (*turn * DVec3::Y).y < TIPPED_COSINE);
    let steepest =
        |axis: DVec3| turns.iter().map(|turn| (*turn * axis).y.abs()).fold(0.0, f64::max);
    let axes = (0..ROLL_AXES)
        .map(|step| turn_about(DVec3::Y, PI * f64::from(step) / f64::from(ROLL_AXES)) * DVec3::X);
    let (slope, axis) = axes
        .filter(|_| tips_over)
        .map(|axis| (steepest(axis), axis))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    (slope < LEVEL_SINE).then_some(axis)
}

/// The heading that a rotation gives, in the turn nearest to `previous`.
///
/// It is the twist about +Y. That swings wildly as a body rolls over, so there it is the heading of the axis.
fn yaw_near(rotation: DQuat, roll_axis: Option<DVec3>, previous: f64) -> f64 {
    let yaw = match roll_axis {
        Some(axis) => libm::atan2(axis.cross(rotation * axis).y, axis.dot(rotation * axis)),
        // Upside down, a body has no heading.
        None if libm::hypot(rotation.y, rotation.w) < 0.3 => previous,
        None => 2.0 * libm::atan2(rotation.y, rotation.w),
    };
    previous + (yaw - previous + PI).rem_euclid(TAU) - PI
}

/// The clip's tracks with `root` undone.
///
/// It is undone in the highest moving nodes themselves. A node above them that moved the other way
/// would give the same pose, but would not cancel when two clips' local poses are blended.
pub(super) fn tracks_without(
    rig: &Rig<'_>,
    clip: &Clip,
    root: &Curve,
    tolerances: &Tolerances,
) -> Vec<Track> {
    let start = Moment::at(clip.start);
    let model_from_node = rig.model_from_nodes(clip, start);
    let turns = root.keys().iter().any(|key| key.value.w != 0.0);
    let mut has_bone = vec![false; rig.nodes.len()];
    rig.bones.iter().for_each(|bone| has_bone[bone.node] = true);

    let mut tracks = clip.tracks.clone();
    // Nodes that keep still and hand the job on to their children.
    let mut passes_on = vec![false; rig.nodes.len()];
    for (index, node) in rig.nodes.iter().enumerate() {
        if !rig.moves_something[index] || node.parent.is_some_and(|parent| !passes_on[parent]) {
            continue;
        }
        let own = clip.tracks_of(index);
        let scale = node.posed(own, start).scale.abs();
        // Under an uneven scale, a turn would become a shear.
        let is_even = scale.min_element() > (1.0 - 1e-5) * scale.max_element();
        passes_on[index] = is_even && !has_bone[index] && !any_moves(own);
        if passes_on[index] {
            continue;
        }
        let model_from_parent =
            node.parent.map_or(DAffine3::IDENTITY, |parent| model_from_node[parent]);
        let pose = |moment: Moment| {
            let undo = (model_from_baked(root.sample(moment)) * model_from_parent).inverse()
                * model_from_parent;
            let local = node.posed(own, moment);
            let rotation = (Trs::from_affine(undo).rotation * local.rotation).normalize();
            Trs { translation: undo.transform_point3(local.translation), rotation, ..local }
        };
        let times = sorted_times(key_times(own).chain(root.keys().iter().map(|key| key.seconds)));
        for channel in [Channel::Translation].into_iter().chain(turns.then_some(Channel::Rotation))
        {
            let tolerance = tolerances.of(index, channel);
            let curve =
                Curve::linearized(channel, &times, tolerance, |moment| pose(moment).get(channel));
            tracks.push(Track { node: index, curve });
        }
    }
    ordered_tracks(tracks)
}
