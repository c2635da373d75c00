//! Poses the model after another rig, in model space, and turns the poses into local tracks.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use throng_asset::data::Channel;

use super::links::{Link, Links, Place, swing};
use super::skeleton::{Skeleton, decompose, pose, turn_between};
use crate::curve::{Curve, Key, Moment, sorted_times};
use crate::error::Checked;
use crate::limits::Budget;
use crate::portable::turn_about;
use crate::source::{Clip, Source, Track, ordered_tracks};
use crate::transform::{Trs, try_inverse};

/// A clip is sampled at its keys, and this often between those that lie further apart than two samples.
const SAMPLES_PER_SECOND: f32 = 30.0;

/// One moment of the model, before it is laid out.
#[derive(Clone)]
pub(super) struct Stance {
    /// Each linked node's turn from the reference pose, in model space.
    pub turns: BTreeMap<usize, DQuat>,
    /// How far linked nodes are moved, as their [`Place`] counts it.
    shifts: BTreeMap<usize, DVec3>,
    /// The point between the hip joints.
    pub pelvis: DVec3,
}

pub(super) struct Solver<'a> {
    model: &'a Skeleton,
    links: &'a Links,
    locals: Vec<DAffine3>,
    /// Each node after the one that its position depends on.
    order: Vec<usize>,
}

pub(super) fn tracks(
    model: &Skeleton,
    library: &Source,
    links: &Links,
    lent: &Clip,
    keys: &Budget,
) -> Checked<Vec<Track>> {
    let (solver, moments) = (Solver::new(model, links), moments(lent));
    let differs =
        |node: usize| !solver.locals[node].abs_diff_eq(model.nodes[node].rest.to_affine(), 1e-6);
    let moved = Vec::from_iter(
        (0..model.nodes.len()).map(|node| links.joints.contains_key(&node) || differs(node)),
    );
    keys.spend(moments.len() * (model.nodes.len() + library.nodes.len()))?;

    let (mut stances, mut steps) = (Vec::new(), Vec::new());
    for &moment in &moments {
        let posed = Vec::from_iter(
            pose(&library.nodes, lent, moment).into_iter().map(|it| links.model_from_lender * it),
        );
        let stance = solver.stance(library, &posed);
        steps.extend(links.legs.as_ref().map(|legs| legs.steps(&posed, &solver.lay_out(&stance))));
        stances.push(stance);
    }
    if let Some(legs) = &links.legs {
        legs.plant(&solver, &moments, &steps, &mut stances);
    }
    let scales = Vec::from_iter((0..model.nodes.len()).map(|node| model.local(node).scale));
    let mut recording = Recording::new(model);
    for (moment, stance) in moments.iter().zip(&stances) {
        let posed = solver.lay_out(stance);
        recording.add(moment.seconds, |node, parent| {
            let local = moved[node]
                .then(|| Some(decompose(try_inverse(parent)? * posed[node], scales[node])))??;
            Some(Trs { scale: scales[node], ..local })
        });
    }
    Ok(recording.finish())
}

/// In order, with both sides of each jump.
pub(super) fn moments(clip: &Clip) -> Vec<Moment> {
    let (keys, jumps) =
        (sorted_times(clip.key_times().chain([clip.start, clip.end])), clip.jumps());
    let between = keys.windows(2).flat_map(|pair| {
        let pieces = ((pair[1] - pair[0]) * SAMPLES_PER_SECOND) as u32;
        (1..pieces).map(move |piece| pair[0] + (pair[1] - pair[0]) * (piece as f32 / pieces as f32))
    });
    let sides = |seconds: f32| {
        let is_jump = jumps.binary_search_by(|jump| jump.total_cmp(&seconds)).is_ok();
        is_jump.then_some(Moment::just_before(seconds)).into_iter().chain([Moment::at(seconds)])
    };
    sorted_times(between.chain(keys.iter().copied())).into_iter().flat_map(sides).collect()
}

impl<'a> Solver<'a> {
    fn new(model: &'a Skeleton, links: &'a Links) -> Self {
        let count = model.nodes.len();
        let (mut order, mut is_listed) = (Vec::with_capacity(count), vec![false; count]);
        for node in 0..count {
            let chain = std::iter::successors(Some(node), |&it| links.leader(model, it));
            let first = order.len();
            order.extend(chain.take_while(|&it| !std::mem::replace(&mut is_listed[it], true)));
            order[first..].reverse();
        }
        Self {
            model,
            links,
            locals: (0..count).map(|node| model.local(node).to_affine()).collect(),
            order,
        }
    }

    /// `posed` is the lender, turned and scaled to the model.
    fn stance(&self, library: &Source, posed: &[DAffine3]) -> Stance {
        let reference = &self.links.reference;
        let turn_of = |lent: usize| turn_between(&reference[lent], &posed[lent]);
        let turn = |&Link { lent, alignment, aim, twist, .. }: &Link| {
            let mut turn = turn_of(lent) * alignment;
            let Some((direction, tip)) = aim else { return turn };
            let wanted = posed[tip].translation - posed[lent].translation;
            turn = swing(turn * direction, wanted) * turn;
            let Some((other, share)) = twist else { return turn };
            let (change, axis) = (turn_of(other) * turn_of(lent).inverse(), turn * direction);
            let radians = 2.0 * libm::atan(change.xyz().dot(axis) / change.w);
            turn_about(axis, if radians.is_finite() { radians * share } else { 0.0 }) * turn
        };
        let shift = |&Link { lent, place, .. }: &Link| {
            let carried = library.nodes[lent]
                .parent
                .and_then(|it| Some(posed[it] * try_inverse(reference[it])?));
            match (place, carried) {
                (Place::Shifted, Some(carried)) => Some(
                    posed[lent].translation - carried.transform_point3(reference[lent].translation),
                ),
                (Place::Free, _) => Some(posed[lent].translation - reference[lent].translation),
                _ => None,
            }
        };
        let joints = self.links.joints.iter();
        Stance {
            turns: joints.clone().map(|(&node, link)| (node, turn(link))).collect(),
            shifts: joints.filter_map(|(&node, link)| Some((node, shift(link)?))).collect(),
            pelvis: self.links.legs.as_ref().map_or(DVec3::ZERO, |legs| legs.pelvis(posed)),
        }
    }

    /// Each node's `model_from_node`.
    pub fn lay_out(&self, stance: &Stance) -> Vec<DAffine3> {
        let reference = &self.model.reference;
        let mut posed = self.locals.clone();
        for (node, own) in self.model.nodes.iter().enumerate() {
            posed[node].matrix3 = match (stance.turns.get(&node), own.parent) {
                (Some(&turn), _) => DMat3::from_quat(turn) * reference[node].matrix3,
                (None, Some(parent)) => posed[parent].matrix3 * self.locals[node].matrix3,
                (None, None) => posed[node].matrix3,
            };
        }
        for &node in &self.order {
            let at_rest = reference[node].translation;
            let place = self.links.joints.get(&node).map(|link| link.place);
            let position = match (place, self.links.leader(self.model, node), &self.links.legs) {
                (Some(Place::Pelvis), _, Some(legs)) => {
                    stance.pelvis + stance.turns[&node] * (at_rest - legs.rest_pelvis)
                }
                (Some(Place::After(_)), Some(leader), _) => {
                    let turn = turn_between(&reference[leader], &posed[leader]);
                    posed[leader].translation + turn * (at_rest - reference[leader].translation)
                }
                (_, Some(parent), _) => {
                    posed[parent].transform_point3(self.locals[node].translation)
                }
                _ => at_rest,
            };
            posed[node].translation = position + stance.shifts.get(&node).unwrap_or(&DVec3::ZERO);
        }
        posed
    }
}

/// Local tracks that grow by a pose at a time.
pub(super) struct Recording<'a> {
    model: &'a Skeleton,
    curves: BTreeMap<(usize, Channel), Curve>,
}

impl<'a> Recording<'a> {
    pub fn new(model: &'a Skeleton) -> Self {
        Self { model, curves: BTreeMap::new() }
    }

    /// `local` gives a node's transform, given its parent's `model_from_node`, unless it rests.
    pub fn add(&mut self, seconds: f32, local: impl Fn(usize, DAffine3) -> Option<Trs>) {
        let mut posed: Vec<DAffine3> = Vec::with_capacity(self.model.nodes.len());
        for (node, own) in self.model.nodes.iter().enumerate() {
            let parent = own.parent.map_or(DAffine3::IDENTITY, |parent| posed[parent]);
            let given = own
                .parent
                .and_then(|_| local(node, parent))
                .filter(|it| it.to_affine().is_finite());
            posed.push(parent * given.unwrap_or(own.rest).to_affine());
            let Some(given) = given else { continue };
            for channel in [Channel::Translation, Channel::Rotation, Channel::Scale] {
                let key = Key { seconds, value: given.get(channel) };
                self.curves
                    .entry((node, channel))
                    .and_modify(|curve| curve.line_to(key))
                    .or_insert_with(|| Curve::new(channel, key));
            }
        }
    }

    pub fn finish(self) -> Vec<Track> {
        ordered_tracks(
            self.curves.into_iter().map(|((node, _), curve)| Track { node, curve }).collect(),
        )
    }
}
