//! Finds the part that each joint plays in a human body.

use std::collections::BTreeMap;

use glam::{DMat3, DQuat, DVec3};

use super::names::{Meaning, Side};
use super::skeleton::{Skeleton, nearest_axis};
use super::{GivenPairs, Pairs, shape};

pub(super) const SIDES: [Side; 2] = [Side::Left, Side::Right];

/// In an order that has each after the one that carries it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Hips,
    Chest,
    Head,
    Clavicle,
    UpperArm,
    Forearm,
    Hand,
    /// From the thumb, and then from the knuckle.
    Finger(usize, usize),
    Thigh,
    Shin,
    Foot,
    Toe,
}

pub(super) type Role = (Part, Side);
pub(super) type Roles = BTreeMap<Role, usize>;

/// What naming schemes call each part. An earlier name wins, so "leg" is a shin where there is an "upleg".
const NAMES: [(Part, &[&str]); 7] = [
    (Part::UpperArm, &["upperarm", "uparm", "armupper", "arm", "shoulder"]),
    (Part::Forearm, &["forearm", "lowerarm", "loarm", "armlower", "elbow"]),
    (Part::Hand, &["wrist", "hand"]),
    (Part::Thigh, &["thigh", "upperleg", "upleg", "legupper", "hip", "leg"]),
    (Part::Shin, &["shin", "calf", "lowerleg", "loleg", "leglower", "knee", "leg"]),
    (Part::Foot, &["ankle", "foot"]),
    (Part::Toe, &["toebase", "toe", "toes", "ball"]),
];
const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little"]];
const SPINE_NAMES: [&str; 7] =
    ["spine", "chest", "upperchest", "torso", "abdomen", "waist", "hips"];

/// The least cosine between the legs and the spine of a body that stands on two legs.
const UPRIGHT: f64 = 0.6;
/// A body that is turned less than this from an axis, by its cosine, is taken to face along it.
const ALONG_AXIS: f64 = 0.9;
/// How far the two sides of a neutral pose may differ, as a share of the rig's size.
const SYMMETRY: f64 = 0.03;

pub(super) struct Humanoid {
    /// It has hips, a chest, both upper arms and both thighs.
    pub roles: Roles,
    /// From the hips up.
    pub spine: Vec<usize>,
    pub neck: Vec<usize>,
}

impl Humanoid {
    pub fn of(skeleton: &Skeleton) -> Option<Self> {
        let meanings = Vec::from_iter(skeleton.nodes.iter().map(|node| Meaning::of(&node.name)));
        let named = limbs_by_name(skeleton, &meanings);
        let has_joints = |roles: &Roles| {
            SIDES.iter().all(|&side| {
                [Part::Forearm, Part::Shin].iter().all(|&part| roles.contains_key(&(part, side)))
            })
        };
        let shaped = (!has_joints(&named)).then(|| shape::limbs(skeleton, &meanings)).flatten();
        shaped
            .into_iter()
            .chain([named])
            .find_map(|roles| Self::with_limbs(skeleton, &meanings, roles))
    }

    fn with_limbs(skeleton: &Skeleton, meanings: &[Meaning], mut roles: Roles) -> Option<Self> {
        let both = |part: Part| {
            Some([*roles.get(&(part, Side::Left))?, *roles.get(&(part, Side::Right))?])
        };
        let [hips, chest] = [both(Part::Thigh)?, both(Part::UpperArm)?]
            .map(|[left, right]| skeleton.common_ancestor(left, right));
        roles.extend([((Part::Hips, Side::Middle), hips), ((Part::Chest, Side::Middle), chest)]);
        let mut body = Self { roles, spine: Vec::new(), neck: Vec::new() };
        let spine = body.middle(skeleton, Part::UpperArm)? - body.middle(skeleton, Part::Thigh)?;
        let legs = body
            .middle(skeleton, Part::Shin)
            .map_or(DVec3::Y, |knees| body.pelvis(skeleton) - knees);
        if spine.try_normalize()?.dot(legs.try_normalize()?) < UPRIGHT {
            return None;
        }
        body.find_trunk(skeleton, meanings);
        SIDES.into_iter().for_each(|side| body.find_arm(skeleton, meanings, side));
        Some(body)
    }

    pub fn node(&self, part: Part, side: Side) -> Option<usize> {
        self.roles.get(&(part, side)).copied()
    }

    pub fn hips(&self) -> usize {
        self.roles[&(Part::Hips, Side::Middle)]
    }

    pub fn chest(&self) -> usize {
        self.roles[&(Part::Chest, Side::Middle)]
    }

    /// Halfway between the left and the right one.
    fn middle(&self, skeleton: &Skeleton, part: Part) -> Option<DVec3> {
        let [left, right] = SIDES.map(|side| Some(skeleton.position(self.node(part, side)?)));
        Some(left?.midpoint(right?))
    }

    /// Halfway between the hip joints.
    pub fn pelvis(&self, skeleton: &Skeleton) -> DVec3 {
        self.middle(skeleton, Part::Thigh).unwrap_or_default()
    }

    /// How far up the body a node is: 0 at the hip joints, and 1 at the shoulders.
    pub fn height(&self, skeleton: &Skeleton, node: usize) -> f64 {
        let pelvis = self.pelvis(skeleton);
        let spine = self.middle(skeleton, Part::UpperArm).unwrap_or_default() - pelvis;
        (skeleton.position(node) - pelvis).dot(spine) / spine.length_squared()
    }

    /// Turns +X to the body's left, and +Y to its up.
    pub fn axes(&self, skeleton: &Skeleton) -> DQuat {
        let up = nearest_axis(
            self.middle(skeleton, Part::UpperArm).unwrap_or_default() - self.pelvis(skeleton),
        );
        let across = |part: Part| {
            skeleton.position(self.roles[&(part, Side::Left)])
                - skeleton.position(self.roles[&(part, Side::Right)])
        };
        let left = (across(Part::Thigh) + across(Part::UpperArm))
            .reject_from_normalized(up)
            .normalize_or(up.any_orthonormal_vector());
        let left =
            Some(nearest_axis(left)).filter(|axis| axis.dot(left) > ALONG_AXIS).unwrap_or(left);
        DQuat::from_mat3(&DMat3::from_cols(left, up, left.cross(up)))
    }

    pub fn is_symmetric(&self, skeleton: &Skeleton) -> bool {
        let (left, pelvis, size) =
            (self.axes(skeleton) * DVec3::X, self.pelvis(skeleton), skeleton.size());
        self.roles.iter().all(|(&(part, side), &node)| {
            let twin =
                self.node(part, side.opposite()).map(|twin| skeleton.position(twin) - pelvis);
            twin.is_none_or(|twin| {
                twin.reflect(left).distance(skeleton.position(node) - pelvis) <= SYMMETRY * size
            })
        })
    }

    /// Whether these pairs join the two bodies' limbs.
    pub fn is_paired_by(&self, other: &Self, pairs: &Pairs) -> bool {
        let limbs =
            self.roles.iter().filter(|((part, _), _)| matches!(part, Part::UpperArm | Part::Thigh));
        limbs.into_iter().all(|(role, node)| pairs.get(node) == other.roles.get(role))
    }

    /// Gives a joint that a recipe pairs the part of its partner.
    pub fn correct(&mut self, other: &mut Self, given: &GivenPairs) {
        let role_of = |body: &Self, node: usize| {
            body.roles
                .iter()
                .find(|(role, it)| **it == node && role.1 != Side::Middle)
                .map(|(role, _)| *role)
        };
        for (&node, &lent) in given {
            match (role_of(self, node), lent, lent.and_then(|lent| role_of(other, lent))) {
                (None, _, Some(role)) => _ = self.roles.insert(role, node),
                (Some(role), Some(lent), None) => _ = other.roles.insert(role, lent),
                _ => {}
            }
        }
    }

    fn find_trunk(&mut self, skeleton: &Skeleton, meanings: &[Meaning]) {
        let (hips, chest) = (self.hips(), self.chest());
        let joints = || {
            (0..meanings.len()).filter(|&it| {
                skeleton.is_joint[it]
                    && meanings[it].side == Side::Middle
                    && !meanings[it].is_helper
            })
        };
        let highest = |nodes: &mut dyn Iterator<Item = usize>| {
            nodes.max_by(|&a, &b| self.height(skeleton, a).total_cmp(&self.height(skeleton, b)))
        };
        let mut over_chest = joints().filter(|&it| {
            it != chest && skeleton.carries(chest, it) && self.height(skeleton, it) > 1.0
        });
        let head =
            best(skeleton, joints().filter(|&it| meanings[it].words == "head")).or_else(|| {
                // Above a head there may be eyes and hair, so it is where the neck first branches.
                let top = highest(&mut over_chest)?;
                let branches = |node: &usize| {
                    skeleton.nodes.iter().filter(|it| it.parent == Some(*node)).count() > 1
                };
                Some(
                    skeleton
                        .lineage(top)
                        .take_while(|&it| it != chest)
                        .filter(branches)
                        .last()
                        .unwrap_or(top),
                )
            });
        if let Some(head) = head {
            let below =
                skeleton.lineage(head).skip(1).take_while(|&it| !skeleton.carries(it, chest));
            self.neck = below
                .filter(|&it| skeleton.is_joint[it] && self.height(skeleton, it) > 0.9)
                .collect();
            self.neck.reverse();
            self.roles.insert((Part::Head, Side::Middle), head);
        }

        // Rigify's deforming spine is a chain apart from the one that carries the arms.
        let fork = skeleton.common_ancestor(hips, chest);
        let is_between = |node: usize| {
            node != fork && skeleton.carries(node, chest) && skeleton.carries(fork, node)
        };
        let is_named = |node: usize| {
            SPINE_NAMES.contains(&&*meanings[node].words)
                && !skeleton.carries(node, hips)
                && !skeleton.carries(chest, node)
        };
        let mut spine = Vec::from_iter(
            joints().filter(|&it| Some(it) != head && (is_between(it) || is_named(it))),
        );
        spine.sort_by(|&a, &b| self.height(skeleton, a).total_cmp(&self.height(skeleton, b)));
        spine.retain(|&node| node != chest && !self.neck.contains(&node));
        self.spine = spine;
    }

    fn find_arm(&mut self, skeleton: &Skeleton, meanings: &[Meaning], side: Side) {
        let (arm, chest) = (self.roles[&(Part::UpperArm, side)], self.chest());
        let collar = skeleton.lineage(arm).skip(1).take_while(|&it| it != chest);
        self.roles.extend(
            collar
                .filter(|&it| skeleton.is_joint[it])
                .last()
                .map(|it| ((Part::Clavicle, side), it)),
        );

        for (finger, names) in FINGERS.iter().enumerate() {
            let is_named = |meaning: &Meaning| {
                // Biped counts its fingers: "Finger1", and then "Finger11".
                let counted = meaning.words == "finger"
                    && meaning
                        .numbers
                        .first()
                        .is_some_and(|it| it.starts_with(&finger.to_string()));
                let is_palm = finger > 0 && meaning.words.contains("metacarpal");
                (counted || names.iter().any(|name| meaning.words.contains(name)))
                    && !is_palm
                    && !meaning.is_helper
            };
            let joints = (arm..meanings.len()).filter(|&it| {
                skeleton.is_joint[it] && is_named(&meanings[it]) && skeleton.carries(arm, it)
            });
            self.roles.extend(
                joints
                    .take(3)
                    .enumerate()
                    .map(|(place, node)| ((Part::Finger(finger, place), side), node)),
            );
        }
    }
}

fn limbs_by_name(skeleton: &Skeleton, meanings: &[Meaning]) -> Roles {
    let mut roles = Roles::new();
    for (side, (part, names)) in SIDES.into_iter().flat_map(|side| NAMES.map(|it| (side, it))) {
        let named = |name: &&str| {
            let fits = |node: &usize| {
                let meaning = &meanings[*node];
                skeleton.is_joint[*node]
                    && meaning.side == side
                    && meaning.words == *name
                    && !meaning.is_helper
                    && roles.values().all(|it| it != node)
            };
            best(skeleton, (0..meanings.len()).filter(fits))
        };
        let found = names.iter().find_map(named);
        roles.extend(found.map(|node| ((part, side), node)));
    }
    roles
}

/// Of joints with one name, the highest that moves the mesh.
fn best(skeleton: &Skeleton, nodes: impl Iterator<Item = usize>) -> Option<usize> {
    let is_original = |node: usize| skeleton.nodes[node].name.starts_with("ORG");
    nodes.min_by_key(|&node| {
        (skeleton.has_mesh[node], !skeleton.is_weighted(node), is_original(node), node)
    })
}
