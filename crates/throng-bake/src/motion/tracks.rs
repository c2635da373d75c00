//! Drops what changes nothing from the local tracks, and stores the rest.

use glam::DQuat;
use throng_asset::data::{self, Channel, ModelData, RotationKey, Span, VectorKey};

use crate::bind::BindSpace;
use crate::curve::Curve;
use crate::source::{Source, Track};

/// About what sixteen bits a component can tell apart.
const ROTATION_RADIANS: f64 = 2e-5;
/// As a share of the model's size.
const TRANSLATION_SHARE: f64 = 1e-5;
/// As a share of the node's own scale.
const SCALE_SHARE: f64 = 1e-5;

/// How far each node's stored tracks may be from the source's.
#[derive(Debug)]
pub(crate) struct Tolerances {
    /// For translation and scale, in each node's own units.
    nodes: Vec<[f64; 2]>,
}

impl Tolerances {
    pub fn new(source: &Source, bind: &BindSpace) -> Self {
        let nodes = source.nodes.iter().enumerate().map(|(index, node)| {
            let parent_scale = node.parent.map_or(1.0, |parent| bind.node_scale(parent));
            [
                TRANSLATION_SHARE * bind.scale / parent_scale,
                SCALE_SHARE * bind.node_scale(index) / parent_scale,
            ]
        });
        Self { nodes: nodes.collect() }
    }

    pub(super) fn of(&self, node: usize, channel: Channel) -> f64 {
        match channel {
            Channel::Translation => self.nodes[node][0],
            Channel::Rotation => ROTATION_RADIANS,
            Channel::Scale => self.nodes[node][1],
        }
    }
}

/// Cuts each still track to one key, and drops those that only repeat the rest pose.
///
/// Many exporters key every property of every joint, which would make every node look animated.
pub(crate) fn drop_still_tracks(source: &mut Source, tolerances: &Tolerances) {
    for clip in &mut source.clips {
        clip.tracks.retain_mut(|Track { node, curve }| {
            let (channel, first) = (curve.channel(), curve.first());
            let tolerance = tolerances.of(*node, channel) / 4.0;
            if curve.stays_at(first.value, tolerance) {
                *curve = Curve::new(channel, first);
            }
            !curve.stays_at(source.nodes[*node].rest.get(channel), tolerance)
        });
    }
}

/// The tracks without the keys that they do not need.
pub(super) fn simplified(tracks: &[Track], tolerances: &Tolerances) -> Vec<Track> {
    let simplify = |Track { node, curve }: &Track| Track {
        node: *node,
        curve: curve.simplified(tolerances.of(*node, curve.channel())),
    };
    tracks.iter().map(simplify).collect()
}

/// Adds a track's keys to `data`.
pub(super) fn store(Track { node, curve }: &Track, data: &mut ModelData) -> data::Track {
    let keys = curve.keys().iter();
    let keys = if curve.channel() == Channel::Rotation {
        let keys =
            keys.map(|key| RotationKey::new(key.seconds, DQuat::from_vec4(key.value).as_quat()));
        Span::append(&mut data.rotation_keys, &Vec::from_iter(keys))
    } else {
        let keys = keys.map(|key| VectorKey {
            time: key.seconds,
            value: key.value.truncate().as_vec3().into(),
        });
        Span::append(&mut data.vector_keys, &Vec::from_iter(keys))
    };
    data::Track { node: *node as u32, channel: curve.channel(), keys }
}
