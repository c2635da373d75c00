//! Poses the source's skeleton exactly.

use glam::{DAffine3, DVec3, DVec4};

use crate::bones::Bone;
use crate::curve::Moment;
use crate::portable::turn_about;
use crate::source::{Clip, Node, Track, model_from_nodes};

/// The skeleton and what hangs on it.
pub(crate) struct Rig<'a> {
    pub nodes: &'a [Node],
    /// Those of the bone texture, then those that only the source's weights use.
    pub bones: &'a [Bone],
    pub stored_bone_count: usize,
    pub morph_count: usize,
    /// Whether each node is at or above a bone or socket.
    pub moves_something: Vec<bool>,
    /// Model units in one unit of the bone texture.
    pub pose_scale: f64,
    /// The length that errors are shares of, in model units.
    pub diagonal: f64,
}

impl Rig<'_> {
    /// Each node's `model_from_node`. Those that move nothing stand at their parents.
    pub(super) fn model_from_nodes(&self, clip: &Clip, moment: Moment) -> Vec<DAffine3> {
        let mut tracks = &clip.tracks[..];
        model_from_nodes(self.nodes, |node| {
            let own;
            (own, tracks) =
                tracks.split_at(tracks.iter().take_while(|track| track.node == node).count());
            if self.moves_something[node] {
                self.nodes[node].posed(own, moment).to_affine()
            } else {
                DAffine3::IDENTITY
            }
        })
    }

    /// The weight of each morph target.
    pub(super) fn morph_weights(&self, clip: &Clip, moment: Moment) -> Vec<f32> {
        let mut weights = vec![0.0; self.morph_count];
        for track in &clip.morph_tracks {
            weights[track.morph] = track.curve.sample(moment).x as f32;
        }
        weights
    }
}

/// Whether any of these tracks changes during its clip.
pub(super) fn any_moves(tracks: &[Track]) -> bool {
    tracks.iter().any(|track| track.curve.keys().len() > 1)
}

/// The times at which any of these tracks has a key, in any order.
pub(super) fn key_times<'a>(
    tracks: impl IntoIterator<Item = &'a Track>,
) -> impl Iterator<Item = f32> {
    tracks.into_iter().flat_map(|track| track.curve.keys()).map(|key| key.seconds)
}

/// The matrix that puts root motion back, from travel in X, Y and Z and yaw in W.
pub(super) fn model_from_baked(root: DVec4) -> DAffine3 {
    DAffine3::from_rotation_translation(turn_about(DVec3::Y, root.w), root.truncate())
}
