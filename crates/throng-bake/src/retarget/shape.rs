//! Finds a humanoid's limbs from the shape of its hierarchy, where the names say nothing.

use glam::DVec3;

use super::humanoid::{Part, Roles, SIDES};
use super::names::{Meaning, Side};
use super::skeleton::Skeleton;

/// How far a limb's joints may be from the mirror images of the other's, as a share of the rig's size.
const SYMMETRY: f64 = 0.08;
/// A rig with more joints at the ends of its chains is no plain humanoid.
const MOST_ENDS: usize = 512;

/// The legs lead to the two lowest ends, and the arms to the two that lie furthest to the sides.
pub(super) fn limbs(skeleton: &Skeleton, meanings: &[Meaning]) -> Option<Roles> {
    let mut is_end = Vec::from_iter(
        (0..meanings.len()).map(|it| skeleton.is_joint[it] && !meanings[it].is_helper),
    );
    let is_joint = is_end.clone();
    for node in (0..is_end.len()).rev() {
        if let Some(parent) = skeleton.nodes[node].parent.filter(|_| is_joint[node]) {
            is_end[parent] = false;
        }
    }
    let chain = |end: usize| Vec::from_iter(skeleton.lineage(end).take_while(|&it| is_joint[it]));
    let mut ends = Vec::from_iter((0..is_end.len()).filter(|&it| is_end[it]).take(MOST_ENDS + 1));
    if ends.len() > MOST_ENDS {
        return None;
    }
    ends.retain(|&end| chain(end).len() > 3);
    let limb = |end: usize, other: usize| {
        let fork = skeleton.common_ancestor(end, other);
        let mut own = Vec::from_iter(skeleton.lineage(end).take_while(|&it| it != fork));
        own.reverse();
        // Of a limb's bones, the two that meet at the knee or elbow are the longest.
        let length =
            |at: usize| skeleton.position(own[at]).distance(skeleton.position(own[at + 1]));
        let shorter = |at: &usize| length(*at).min(length(at + 1));
        let first =
            (0..own.len().checked_sub(2)?).max_by(|a, b| shorter(a).total_cmp(&shorter(b)))?;
        Some(own.split_off(first))
    };
    let least = |key: &dyn Fn(DVec3) -> f64, ends: &mut dyn Iterator<Item = usize>| {
        ends.min_by(|&a, &b| key(skeleton.position(a)).total_cmp(&key(skeleton.position(b))))
    };

    let foot = least(&|at| at.y, &mut ends.iter().copied())?;
    let other_foot = least(
        &|at| at.y,
        &mut ends.iter().copied().filter(|&it| limb(it, foot).and(limb(foot, it)).is_some()),
    )?;
    let mut legs = [limb(foot, other_foot)?, limb(other_foot, foot)?];
    let mut left = (skeleton.position(legs[0][0]) - skeleton.position(legs[1][0]))
        .with_y(0.0)
        .try_normalize()?;
    let toes = legs[0].get(3).map(|&toe| skeleton.position(toe) - skeleton.position(legs[0][2]));
    let is_left = match meanings[legs[0][0]].side {
        Side::Middle => left.cross(DVec3::Y).dot(toes.unwrap_or(DVec3::Z)) >= 0.0,
        side => side == Side::Left,
    };
    if !is_left {
        legs.reverse();
        left = -left;
    }
    ends.retain(|&end| legs.iter().all(|leg| !skeleton.carries(leg[0], end)));
    let [hand, other_hand] =
        [-1.0, 1.0].map(|sign| least(&|at| sign * at.dot(left), &mut ends.iter().copied()));
    let arms = [limb(hand?, other_hand?)?, limb(other_hand?, hand?)?];

    let middle = skeleton.position(legs[0][0]).midpoint(skeleton.position(legs[1][0]));
    let mirrors = |[own, other]: &[Vec<usize>; 2]| {
        (0..3).all(|at| {
            (skeleton.position(own[at]) - middle)
                .reflect(left)
                .distance(skeleton.position(other[at]) - middle)
                <= SYMMETRY * skeleton.size()
        })
    };
    let parts: [&[Part]; 2] = [
        &[Part::Thigh, Part::Shin, Part::Foot, Part::Toe],
        &[Part::UpperArm, Part::Forearm, Part::Hand],
    ];
    let mut roles = Roles::new();
    for (limbs, parts) in [&legs, &arms].into_iter().zip(parts) {
        for (limb, side) in limbs.iter().zip(SIDES) {
            roles.extend(parts.iter().zip(limb).map(|(&part, &node)| ((part, side), node)));
        }
    }
    (mirrors(&legs) && mirrors(&arms)).then_some(roles)
}
