//! Tells whether two files have the same rig, and copies clips between them.
//!
//! A joint's offset from its parent, in that parent's axes, is the same in every pose. So the offsets
//! tell, whichever pose a file rests in.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3, DVec4};
use throng_asset::data::Channel;

use super::humanoid::{Humanoid, Part, SIDES};
use super::skeleton::{Skeleton, pose};
use super::{Pairs, animated_nodes};
use crate::curve::{Curve, Key, Moment};
use crate::portable::turn_about;
use crate::source::{Clip, ROOT_NODE, Source, Track, model_from_nodes, ordered_tracks};
use crate::transform::{Trs, largest_scale, try_inverse};

/// Offsets agree if they differ by less than this share of their length.
const SAME_OFFSET: f64 = 0.03;
/// The same for thighs, which a clip may stretch.
const SAME_LEG: f64 = 0.1;
/// They have the same axes if the cosine between them is over this.
const SAME_DIRECTION: f64 = 0.95;
/// The share of the offsets that must agree. The rest may be controls, or stretched.
const MOST: f64 = 0.7;
/// A top node whose scale differs by more than this ratio holds a unit of length.
const UNIT_RATIO: f64 = 1.5;
/// Clips whose first and last poses are looked at to find the up axis.
const TRIED_CLIPS: usize = 8;
/// A pose stands like the model's if its joints are this near on average, as a share of its size.
const STANDING_MISFIT: f64 = 0.2;

/// How the offsets of paired joints compare.
pub(super) struct Likeness {
    /// The model's and the library's, by the model's node.
    offsets: BTreeMap<usize, [DVec3; 2]>,
    /// The median ratio of their lengths.
    unit: f64,
}

/// What a library's tracks need to suit the model.
#[derive(Clone)]
pub(super) struct Conversion {
    /// Multiplies translations.
    unit: f64,
    tops: Vec<Top>,
}

/// A node of the model that is animated, under none that is.
#[derive(Clone, Copy)]
struct Top {
    node: usize,
    turn: DQuat,
    scale: f64,
}

impl Likeness {
    pub fn new(model: &Skeleton, library: &Source, pairs: &Pairs) -> Self {
        let own = model_from_nodes(&model.nodes, |node| model.nodes[node].rest.to_affine());
        let other = model_from_nodes(&library.nodes, |node| {
            let keyed = library.clips[0]
                .tracks_of(node)
                .iter()
                .find(|it| it.curve.channel() == Channel::Translation);
            let rest = library.nodes[node].rest;
            Trs {
                translation: keyed.map_or(rest.translation, |it| it.curve.first().value.truncate()),
                ..rest
            }
            .to_affine()
        });
        let (hubs, animated) = (model.hubs(), animated_nodes(library));
        let offsets = pairs
            .iter()
            .filter(|(node, lent)| {
                !hubs[**node] && (model.is_joint[**node] || animated.contains(lent))
            })
            .filter_map(|(&node, &lent)| {
                let (above, &lent_above) =
                    model.lineage(node).skip(1).find_map(|it| Some((it, pairs.get(&it)?)))?;
                let offset = |all: &[DAffine3], above: usize, node: usize| {
                    Some(try_inverse(all[above])?.transform_point3(all[node].translation))
                };
                let both = [offset(&own, above, node)?, offset(&other, lent_above, lent)?];
                both.iter().all(|it| it.length() > 1e-9).then_some((node, both))
            });
        let offsets = BTreeMap::from_iter(offsets);
        let mut ratios =
            Vec::from_iter(offsets.values().map(|[own, other]| own.length() / other.length()));
        ratios.sort_by(f64::total_cmp);
        let is_one = |ratio: &&f64| (*ratio - 1.0).abs() <= SAME_OFFSET;
        let is_same_unit = 2 * ratios.iter().filter(is_one).count() >= ratios.len();
        Self { unit: if is_same_unit { 1.0 } else { ratios[ratios.len() / 2] }, offsets }
    }

    pub fn is_same_rig(&self) -> bool {
        self.mostly(|own, other| own.distance(other * self.unit) <= SAME_OFFSET * own.length())
    }

    /// Other legs would leave the ground under a copied clip, however alike the rest is.
    pub fn has_same_legs(&self, body: &Humanoid) -> bool {
        let differs = |part: Part, side| {
            let offsets = body.node(part, side).and_then(|node| self.offsets.get(&node));
            offsets.is_some_and(|[own, other]| {
                (other.length() * self.unit / own.length() - 1.0).abs() > SAME_LEG
            })
        };
        !SIDES.into_iter().all(|side| differs(Part::Shin, side))
    }

    pub fn has_same_axes(&self) -> bool {
        self.mostly(|own, other| own.normalize().dot(other.normalize()) >= SAME_DIRECTION)
    }

    fn mostly(&self, agrees: impl Fn(DVec3, DVec3) -> bool) -> bool {
        let agreeing = self.offsets.values().filter(|&&[own, other]| agrees(own, other)).count();
        agreeing as f64 >= MOST * self.offsets.len() as f64
    }

    /// Of the ways in which the two files' top nodes could relate, the one that leaves the model
    /// standing. It is the plain copy unless that clearly fails.
    pub fn conversion(&self, model: &Skeleton, library: &Source, pairs: &Pairs) -> Conversion {
        let animated = animated_nodes(library);
        let is_moved = |node: usize| pairs.get(&node).is_some_and(|lent| animated.contains(lent));
        let tops = pairs
            .keys()
            .copied()
            .filter(|&node| is_moved(node) && !model.lineage(node).skip(1).any(is_moved));
        let tops = Vec::from_iter(tops);
        let other = model_from_nodes(&library.nodes, |node| library.nodes[node].rest.to_affine());
        let with_world_turn = |world_turn: Option<DQuat>| {
            let top = |&node: &usize| {
                let (own, lent) = (&model.nodes[node], &library.nodes[pairs[&node]]);
                let rotation = |matrix: DAffine3| Trs::from_affine(matrix).rotation;
                let own_parent = rotation(model.reference[ROOT_NODE]).inverse()
                    * rotation(model.reference[own.parent.unwrap_or(ROOT_NODE)]);
                let lent_parent = rotation(other[lent.parent.unwrap_or(ROOT_NODE)]);
                let scale = largest_scale(own.rest.to_affine().matrix3)
                    / largest_scale(lent.rest.to_affine().matrix3);
                let is_unit = scale.is_normal() && scale.max(scale.recip()) > UNIT_RATIO;
                Top {
                    node,
                    turn: world_turn
                        .map_or(DQuat::IDENTITY, |turn| own_parent.inverse() * turn * lent_parent),
                    scale: if is_unit { scale } else { 1.0 },
                }
            };
            Conversion { unit: self.unit, tops: tops.iter().map(top).collect() }
        };
        let mut samples = Vec::from_iter(library.clips.iter().take(TRIED_CLIPS).cloned());
        samples.push(at_rest(library));
        let mut best = Conversion { unit: self.unit, ..Conversion::NONE };
        let mut least = best.misfit(model, &samples, pairs);
        let quarters =
            [0.0, 1.0, -1.0].map(|it| Some(turn_about(DVec3::X, it * std::f64::consts::FRAC_PI_2)));
        for conversion in [None].into_iter().chain(quarters).map(with_world_turn) {
            let misfit = conversion.misfit(model, &samples, pairs);
            if misfit <= STANDING_MISFIT && 2.0 * misfit + STANDING_MISFIT / 2.0 < least {
                (best, least) = (conversion, misfit);
            }
        }
        best
    }
}

/// A clip with the library's tracks, all holding its rest pose.
fn at_rest(library: &Source) -> Clip {
    let held = |Track { node, curve }: &Track| {
        let value = library.nodes[*node].rest.get(curve.channel());
        Track { node: *node, curve: Curve::new(curve.channel(), Key { seconds: 0.0, value }) }
    };
    Clip { tracks: library.clips[0].tracks.iter().map(held).collect(), ..Clip::default() }
}

impl Conversion {
    pub const NONE: Self = Self { unit: 1.0, tops: Vec::new() };

    pub fn tracks(&self, lent: &Clip, pairs: &Pairs) -> Vec<Track> {
        let tracks = pairs.iter().flat_map(|(&node, &other)| {
            let top = self.tops.iter().find(|top| top.node == node);
            let Top { turn, scale, .. } =
                top.copied().unwrap_or(Top { node, turn: DQuat::IDENTITY, scale: 1.0 });
            let is_plain = self.unit == 1.0 && top.is_none();
            lent.tracks_of(other).iter().map(move |Track { curve, .. }| {
                let convert = |value: DVec4| match curve.channel() {
                    _ if is_plain => value,
                    Channel::Translation => {
                        (turn * value.truncate() * self.unit * scale).extend(0.0)
                    }
                    Channel::Rotation => (turn * DQuat::from_vec4(value)).into(),
                    Channel::Scale => value * scale,
                };
                Track { node, curve: curve.mapped(convert) }
            })
        });
        ordered_tracks(tracks.collect())
    }

    /// In words.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        let factor = self.unit * self.tops.first().map_or(1.0, |top| top.scale);
        let degrees = self
            .tops
            .first()
            .map_or(0.0, |top| 2.0 * libm::acos(top.turn.w.abs().min(1.0)).to_degrees());
        let scaled = (factor != 1.0).then(|| format!("lengths multiplied by {}", factor as f32));
        scaled
            .into_iter()
            .chain((degrees > 0.5).then(|| format!("the up axis turned by {degrees:.0} degrees")))
    }

    /// How near the first or last pose of any of these clips comes to the model's own.
    fn misfit(&self, model: &Skeleton, clips: &[Clip], pairs: &Pairs) -> f64 {
        let misfits = clips.iter().flat_map(|lent| {
            let clip = Clip { tracks: self.tracks(lent, pairs), ..Clip::default() };
            [lent.start, lent.end].map(|seconds| {
                let posed = pose(&model.nodes, &clip, Moment::at(seconds));
                let joints = pairs.keys().filter(|&&node| model.is_joint[node]);
                let gaps = Vec::from_iter(
                    joints.map(|&node| posed[node].translation - model.position(node)),
                );
                // A clip may stand anywhere on the ground.
                let away = gaps.iter().sum::<DVec3>().with_y(0.0) / gaps.len() as f64;
                gaps.iter().map(|gap| gap.distance(away)).sum::<f64>() / gaps.len() as f64
            })
        });
        misfits.fold(f64::INFINITY, f64::min) / model.size()
    }
}
