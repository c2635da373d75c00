//! All that the clips' frames and tracks depend on. Events and loop flags are no part of it.

use std::hash::{Hash, Hasher};

use throng_asset::data::SocketData;

use super::rig::Rig;
use super::tracks::Tolerances;
use crate::mesh::SkinPoint;
use crate::source::Clip;

pub(super) struct Input<'a> {
    pub rig: &'a Rig<'a>,
    pub clips: &'a [Clip],
    pub points: &'a [SkinPoint],
    pub sockets: &'a [SocketData],
    pub tolerances: &'a Tolerances,
    pub max_error: f32,
}

impl Hash for Input<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // No pattern leaves fields out, so that a new one cannot be forgotten here.
        let Self { rig, clips, points, sockets, tolerances, max_error } = self;
        let Rig {
            nodes,
            bones,
            stored_bone_count,
            morph_count,
            moves_something,
            pose_scale,
            diagonal,
        } = rig;
        let nodes = Vec::from_iter(nodes.iter().map(|node| (node.parent, node.rest)));
        let bones = Vec::from_iter(bones.iter().map(|bone| (bone.node, bone.node_from_bind)));
        // Floating-point numbers print exactly.
        let few = (nodes, bones, pose_scale, diagonal, sockets, tolerances, max_error);
        (format!("{few:?}"), stored_bone_count, morph_count, moves_something, points.len())
            .hash(state);

        for SkinPoint { position, influences, stored, extra, deltas } in *points {
            bytemuck::cast_slice::<_, u8>(deltas).hash(state);
            (position.to_array().map(f32::to_bits), stored, extra.bones, extra.weights).hash(state);
            influences.iter().for_each(|(bone, weight)| (bone, weight.to_bits()).hash(state));
        }
        for clip in *clips {
            let Clip {
                start,
                end,
                tracks,
                morph_tracks,
                fps,
                root_motion,
                name: _,
                events: _,
                looping: _,
                ground_speed: _,
            } = clip;
            let times = (start.to_bits(), end.to_bits(), fps.map(f32::to_bits));
            (times, root_motion, tracks.len(), morph_tracks.len()).hash(state);
            tracks.iter().for_each(|track| track.node.hash(state));
            morph_tracks.iter().for_each(|track| track.morph.hash(state));
            for curve in clip.curves() {
                (curve.channel() as u8, curve.keys().len()).hash(state);
                for key in curve.keys() {
                    (key.seconds.to_bits(), key.value.to_array().map(f64::to_bits)).hash(state);
                }
            }
        }
    }
}
