//! How each of the model's joints follows another rig's.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3};

use super::feet::Legs;
use super::humanoid::{Humanoid, Part, SIDES};
use super::names::{Meaning, Side};
use super::skeleton::{Skeleton, length_ratio};
use super::{GivenPairs, Pairs};
use crate::source::ROOT_NODE;
use crate::transform::Trs;

pub(super) struct Links {
    /// By the model's node.
    pub joints: BTreeMap<usize, Link>,
    /// Turns and scales the lender to stand as the model does.
    pub model_from_lender: DAffine3,
    /// The lender's reference pose, so placed.
    pub reference: Vec<DAffine3>,
    /// Only of a humanoid.
    pub legs: Option<Legs>,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// The lender's node, whose turn from its reference pose this one takes.
    pub lent: usize,
    /// First brings the model's reference pose to the lender's, as from an A pose to a T.
    pub alignment: DQuat,
    /// The bone's direction in the reference pose, and the lender's node that it then points as to.
    pub aim: Option<(DVec3, usize)>,
    /// Another node of the lender, and the share of its twist about this bone to take.
    pub twist: Option<(usize, f64)>,
    pub place: Place,
}

/// Where a joint's position comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// Its parent.
    Inherited,
    /// Another node, as a foot that hangs from the root follows its shin.
    After(usize),
    /// Its parent, and any shift of the lender's node from its own.
    Shifted,
    /// The lender's node alone.
    Free,
    /// The point between the hip joints.
    Pelvis,
}

/// A rig, and the parts of its joints.
type Body<'a> = (&'a Skeleton, &'a Humanoid);

impl Link {
    fn to(lent: usize, place: Place) -> Self {
        Self { lent, alignment: DQuat::IDENTITY, aim: None, twist: None, place }
    }
}

impl Links {
    /// Each joint turns from its reference pose as its partner does.
    pub fn of_pairs(model: &Skeleton, lender: &Skeleton, pairs: &Pairs) -> Self {
        let root = Trs::from_affine(model.reference[ROOT_NODE]).rotation;
        let mut links = Self::new(lender, root, length_ratio(model, lender, pairs));
        for (&node, &lent) in pairs.iter().filter(|(node, _)| model.is_joint[**node]) {
            let is_top =
                model.lineage(node).skip(1).all(|above| !links.joints.contains_key(&above));
            links
                .joints
                .insert(node, Link::to(lent, if is_top { Place::Free } else { Place::Shifted }));
        }
        links
    }

    pub fn of_humanoids(own: Body<'_>, other: Body<'_>, given: &GivenPairs) -> Self {
        let ((model, body), (lender, lent_body)) = (own, other);
        let turn = body.axes(model) * lent_body.axes(lender).inverse();
        let mut links = Self::new(lender, turn, Legs::length_ratio(own, other));
        links.add_trunk(own, other);
        for (&(part, side), &node) in
            body.roles.iter().filter(|((_, side), _)| *side != Side::Middle)
        {
            links.add_limb_joint(own, other, (part, side), node);
        }
        SIDES.into_iter().for_each(|side| links.add_twists(own, lent_body, side));
        for (&node, &lent) in given {
            let known = links.joints.remove(&node);
            let link = |lent| {
                known
                    .filter(|it| it.lent == lent)
                    .unwrap_or(Link::to(lent, known.map_or(Place::Inherited, |it| it.place)))
            };
            links.joints.extend(lent.map(|lent| (node, link(lent))));
        }
        links.legs = Some(Legs::new(own, lent_body, &links));
        links
    }

    fn new(lender: &Skeleton, turn: DQuat, scale: f64) -> Self {
        let model_from_lender =
            DAffine3::from_scale_rotation_translation(DVec3::splat(scale), turn, DVec3::ZERO);
        let reference = lender.reference.iter().map(|matrix| model_from_lender * matrix).collect();
        Self { joints: BTreeMap::new(), model_from_lender, reference, legs: None }
    }

    pub fn pairs(&self) -> Pairs {
        self.joints.iter().map(|(&node, link)| (node, link.lent)).collect()
    }

    pub fn description(&self) -> String {
        let scale = self.model_from_lender.x_axis.length();
        match self.legs {
            Some(_) => format!(
                "as a humanoid, with its feet kept on the ground and its travel multiplied by {scale:.3}"
            ),
            None => format!("joint by joint, with its travel multiplied by {scale:.3}"),
        }
    }

    /// The joints that move vertices, and that no linked joint takes along.
    pub fn stranded(&self, model: &Skeleton) -> impl Iterator<Item = usize> {
        let is_carried = |node: usize| {
            self.joints
                .get(&node)
                .is_some_and(|link| self.legs.is_none() || link.place != Place::Free)
        };
        let is_above = |node: usize| self.joints.keys().any(|&it| model.carries(node, it));
        (0..model.nodes.len()).filter(move |&it| {
            model.is_joint[it]
                && model.is_weighted(it)
                && !model.lineage(it).any(is_carried)
                && !is_above(it)
        })
    }

    /// The node whose position a node's depends on.
    pub fn leader(&self, model: &Skeleton, node: usize) -> Option<usize> {
        match self.joints.get(&node).map(|link| link.place) {
            Some(Place::After(leader)) => Some(leader),
            Some(Place::Free | Place::Pelvis) => None,
            _ => model.nodes[node].parent,
        }
    }

    /// Links a node that belongs after `leader` in the body, wherever it is in the hierarchy.
    fn add(&mut self, model: &Skeleton, node: usize, leader: usize, link: Link) {
        let would_circle =
            std::iter::successors(Some(leader), |&it| self.leader(model, it)).any(|it| it == node);
        let place = if model.carries(leader, node) || would_circle {
            Place::Inherited
        } else {
            Place::After(leader)
        };
        self.joints.entry(node).or_insert(Link { place, ..link });
    }

    fn add_trunk(&mut self, (model, body): Body<'_>, (lender, other): Body<'_>) {
        self.joints.insert(body.hips(), Link::to(other.hips(), Place::Pelvis));
        let root = |(skeleton, body): Body<'_>| {
            let above =
                skeleton.lineage(skeleton.common_ancestor(body.hips(), body.chest())).skip(1);
            above
                .filter(|&it| {
                    skeleton.is_joint[it] && Meaning::of(&skeleton.nodes[it].name).words == "root"
                })
                .last()
        };
        if let Some((node, lent)) = root((model, body)).zip(root((lender, other))) {
            self.joints.insert(node, Link::to(lent, Place::Free));
        }

        // Rigs differ in the number of these joints, so each follows the one nearest its height.
        let lent_spine = Vec::from_iter(
            [other.hips()].into_iter().chain(other.spine.iter().copied()).chain([other.chest()]),
        );
        let own_spine = Vec::from_iter([body.hips()].into_iter().chain(body.spine.iter().copied()));
        let middle = |(skeleton, body): Body<'_>, spine: &[usize], at: usize| {
            let next =
                spine.get(at + 1).copied().or((spine[at] != body.chest()).then(|| body.chest()));
            let (own, next) = (
                body.height(skeleton, spine[at]).max(0.0),
                next.map(|it| body.height(skeleton, it)),
            );
            own.midpoint(next.filter(|&next| next > own).unwrap_or(1.0))
        };
        for at in 1..own_spine.len() {
            let gap = |lent: &usize| {
                (middle((lender, other), &lent_spine, *lent)
                    - middle((model, body), &own_spine, at))
                .abs()
            };
            let nearest =
                (0..lent_spine.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
            self.add(
                model,
                own_spine[at],
                own_spine[at - 1],
                Link::to(lent_spine[nearest], Place::Inherited),
            );
        }
        let chest_height = body.height(model, body.chest());
        let below = own_spine.iter().rfind(|&&it| {
            body.height(model, it) <= chest_height + 1e-3 || model.carries(it, body.chest())
        });
        self.add(
            model,
            body.chest(),
            below.copied().unwrap_or(body.hips()),
            Link::to(other.chest(), Place::Inherited),
        );

        let Some((head, lent_head)) =
            body.node(Part::Head, Side::Middle).zip(other.node(Part::Head, Side::Middle))
        else {
            return;
        };
        let mut leader = body.chest();
        for (at, &node) in body.neck.iter().enumerate() {
            let lent = other
                .neck
                .get(at * other.neck.len() / body.neck.len())
                .copied()
                .unwrap_or(other.chest());
            self.add(
                model,
                node,
                std::mem::replace(&mut leader, node),
                Link::to(lent, Place::Inherited),
            );
        }
        self.add(model, head, leader, Link::to(lent_head, Place::Inherited));
    }

    fn add_limb_joint(
        &mut self,
        (model, body): Body<'_>,
        (_, other): Body<'_>,
        (part, side): (Part, Side),
        node: usize,
    ) {
        let Some(lent) = other.node(part, side) else { return };
        let leaders: &[Part] = match part {
            Part::UpperArm => &[Part::Clavicle],
            Part::Forearm => &[Part::UpperArm],
            Part::Hand => &[Part::Forearm, Part::UpperArm],
            Part::Finger(_, 0) => &[Part::Hand, Part::Forearm, Part::UpperArm],
            Part::Finger(finger, place) => &[Part::Finger(finger, place - 1)],
            Part::Shin => &[Part::Thigh],
            Part::Foot => &[Part::Shin, Part::Thigh],
            Part::Toe => &[Part::Foot],
            _ => &[],
        };
        let trunk = if part >= Part::Thigh { body.hips() } else { body.chest() };
        let leader = leaders.iter().find_map(|&it| body.node(it, side)).unwrap_or(trunk);
        let mut link = Link::to(lent, Place::Inherited);
        // In either pose a foot is flat on the ground.
        if !matches!(part, Part::Foot | Part::Toe) {
            link.alignment = self.joints.get(&leader).map_or(DQuat::IDENTITY, |it| it.alignment);
        }
        if let Some((direction, tip)) = bone((model, body), other, (part, side), node) {
            let wanted = (self.reference[tip].translation - self.reference[lent].translation)
                .try_normalize();
            link.alignment =
                swing(link.alignment * direction, wanted.unwrap_or_default()) * link.alignment;
            link.aim = Some((direction, tip));
        }
        self.add(model, node, leader, link);
    }

    /// Shares out the twist of a hand along its forearm.
    fn add_twists(&mut self, (model, body): Body<'_>, other: &Humanoid, side: Side) {
        let nodes =
            |body: &Humanoid| body.node(Part::Forearm, side).zip(body.node(Part::Hand, side));
        let Some(((forearm, hand), (_, lent_hand))) = nodes(body).zip(nodes(other)) else { return };
        let (Some(&link), along) =
            (self.joints.get(&forearm), model.position(hand) - model.position(forearm))
        else {
            return;
        };
        for node in (forearm + 1..model.nodes.len()).filter(|&it| {
            model.is_joint[it] && model.carries(forearm, it) && !model.carries(hand, it)
        }) {
            let words = Meaning::of(&model.nodes[node].name).words;
            let share = (model.position(node) - model.position(forearm)).dot(along)
                / along.length_squared();
            if (model.carries(node, hand) || words.contains("twist") || words.contains("roll"))
                && share > 0.0
            {
                self.joints.entry(node).or_insert(Link {
                    twist: Some((lent_hand, share.min(1.0))),
                    place: Place::Inherited,
                    ..link
                });
            }
        }
    }
}

/// The direction of one of the model's bones, and the lender's node at the end of the same bone.
fn bone(
    (model, body): Body<'_>,
    other: &Humanoid,
    (part, side): (Part, Side),
    node: usize,
) -> Option<(DVec3, usize)> {
    let tips: &[Part] = match part {
        Part::UpperArm => &[Part::Forearm, Part::Hand],
        Part::Forearm => &[Part::Hand],
        Part::Hand => &[Part::Finger(2, 0), Part::Finger(1, 0)],
        Part::Finger(finger, place) => &[Part::Finger(finger, place + 1)],
        Part::Thigh => &[Part::Shin, Part::Foot],
        Part::Shin => &[Part::Foot],
        _ => &[],
    };
    let shared = tips.iter().find_map(|&tip| body.node(tip, side).zip(other.node(tip, side)));
    let (end, tip) = match shared {
        Some((own, tip)) => (model.position(own), tip),
        None if matches!(part, Part::Hand | Part::Finger(..)) => return None,
        // A simple rig's limb ends without a joint.
        None => (far_end(model, node)?, tips.iter().rev().find_map(|&tip| other.node(tip, side))?),
    };
    Some(((end - model.position(node)).try_normalize()?, tip))
}

/// The middle of a node's child joints, or else of its vertices.
fn far_end(model: &Skeleton, node: usize) -> Option<DVec3> {
    let children = (node..model.nodes.len())
        .filter(|&it| model.nodes[it].parent == Some(node) && !model.has_mesh[it]);
    let ends = Vec::from_iter(children.map(|child| model.position(child)));
    let of_children = (!ends.is_empty()).then(|| ends.iter().sum::<DVec3>() / ends.len() as f64);
    of_children.or(model.flesh[node].map(|middle| model.reference[node].transform_point3(middle)))
}

/// The shortest turn from one direction to another, or none if either has no length.
pub(super) fn swing(from: DVec3, to: DVec3) -> DQuat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}
