//! Bounding spheres about a model's origin that hold it however its joints are blended and turned.

use glam::{Affine3A, BVec3, Vec3};
use rustc_hash::FxHashMap;
use throng_asset::data::{BoneData, Channel, ClipData, ExtraWeights, LocalPose, ModelData};

use super::GivenJoint;
use crate::Transform;

/// A joint's greatest distance from an origin, and the most that it scales its children.
#[derive(Clone, Copy, Default)]
pub(crate) struct JointBound {
    distance: f32,
    scale: f32,
}

impl JointBound {
    pub fn widened(self, excess: Excess) -> Self {
        Self { distance: self.distance + excess.distance, scale: self.scale + excess.scale }
    }

    /// The bound of a sphere of radius `distance` about this joint.
    pub fn enclose(self, distance: f32) -> f32 {
        self.distance + self.scale * distance
    }

    fn then(self, inner: Self) -> Self {
        Self { distance: self.enclose(inner.distance), scale: self.scale * inner.scale }
    }

    fn widen(&mut self, channel: Channel, value: Vec3) {
        match channel {
            Channel::Translation => self.distance = self.distance.max(value.length()),
            Channel::Scale => self.scale = self.scale.max(value.abs().max_element()),
            Channel::Rotation => {}
        }
    }
}

/// How far a pose may pass a model's bounds: any vertex's or socket's distance, and any socket's scale.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Excess {
    pub distance: f32,
    pub scale: f32,
}

impl Excess {
    pub fn plus(self, other: Self) -> Self {
        Self { distance: self.distance + other.distance, scale: self.scale + other.scale }
    }
}

/// All in model units.
#[derive(Clone)]
pub(crate) struct BoundingRadii {
    /// Holds every baked frame.
    pub baked: f32,
    /// Holds every blend of local poses, with any turns and no additive layer.
    pub blended: f32,
    /// Each socket's, in the same poses.
    pub sockets: Vec<JointBound>,
    /// Each node's, from its parent.
    nodes: Vec<JointBound>,
    /// The most that each node's parent scales it.
    parent_scales: Vec<f32>,
    /// How far each bone's vertices lie from its node.
    bone_radii: Vec<f32>,
    /// What an additive (clip, reference clip) adds to `blended`.
    additions: FxHashMap<(u16, u16), Excess>,
}

impl BoundingRadii {
    pub fn new(data: &ModelData) -> Self {
        let meta = &data.meta;
        let at_rest = |rest: LocalPose| JointBound {
            distance: rest.translation.length(),
            scale: rest.scale.abs().max_element(),
        };
        let mut nodes: Vec<JointBound> = meta.nodes.iter().map(|node| at_rest(node.rest)).collect();
        for (node, channel, value) in meta.clips.iter().flat_map(|clip| vector_keys(data, clip)) {
            nodes[node].widen(channel, value);
        }
        let mut bone_radii = vec![0.0_f32; meta.bones.len()];
        for (bone, point) in moved_points(data) {
            let point = meta.bones[bone].node_from_bind.transform_point3(point);
            bone_radii[bone] = bone_radii[bone].max(point.length());
        }

        let from_origin = to_model_space(data, nodes.clone());
        let parent_scales =
            meta.nodes.iter().map(|it| it.parent.map_or(1.0, |up| from_origin[up as usize].scale));
        let radius = meta.clips.iter().map(|clip| clip.radius).fold(meta.rest_radius, f32::max);
        let centers = data.frames.iter().map(|frame| Vec3::from(frame.center).length());
        Self {
            baked: centers.fold(0.0, f32::max) + radius,
            blended: mesh_radius(data, &from_origin, &bone_radii),
            sockets: socket_bounds(data, &from_origin).collect(),
            parent_scales: parent_scales.collect(),
            nodes,
            bone_radii,
            additions: FxHashMap::default(),
        }
    }

    /// What an additive layer of `clip` at full weight can add to [`Self::blended`].
    pub fn addition(&mut self, data: &ModelData, clip: u16, reference_clip: u16) -> Excess {
        *self.additions.entry((clip, reference_clip)).or_insert_with(|| {
            let reference = data.meta.clips.get(usize::from(reference_clip));
            let mut changes = vec![JointBound::default(); self.nodes.len()];
            for (node, channel, value) in vector_keys(data, &data.meta.clips[usize::from(clip)]) {
                let from = data.local_pose(node, reference, 0.0);
                let from = if channel == Channel::Scale { from.scale } else { from.translation };
                changes[node].widen(channel, value - from);
            }
            let widened = std::iter::zip(&self.nodes, changes).map(|(own, change)| JointBound {
                distance: own.distance + change.distance,
                scale: own.scale + change.scale,
            });
            let from_origin = to_model_space(data, widened.collect());
            let distance = mesh_radius(data, &from_origin, &self.bone_radii) - self.blended;
            let sockets = socket_bounds(data, &from_origin).zip(&self.sockets);
            sockets.fold(Excess { distance, scale: 0.0 }, |most, (wide, own)| Excess {
                distance: most.distance.max(wide.distance - own.distance),
                scale: most.scale.max(wide.scale - own.scale),
            })
        })
    }

    /// What joints that the game has moved add, if their scales are the clips'.
    pub fn excess_of(&self, joints: &[GivenJoint]) -> Excess {
        let beyond = |&GivenJoint { node, translation, .. }: &GivenJoint| {
            (translation.length() - self.nodes[node as usize].distance).max(0.0)
                * self.parent_scales[node as usize]
        };
        Excess { distance: joints.iter().map(beyond).sum(), scale: 0.0 }
    }

    /// The distance from `center` that holds the mesh, given each node's `model_from_node`.
    pub fn about(
        &self,
        center: Vec3,
        data: &ModelData,
        model_from_node: impl Fn(usize) -> Affine3A,
    ) -> f32 {
        let reach = |(bone, radius): (&BoneData, &f32)| {
            let Affine3A { matrix3: axes, translation } = model_from_node(bone.node as usize);
            // At least the most that it stretches anything, and exactly that if it stretches evenly.
            let square = axes.transpose() * axes;
            let stretch = (square.x_axis.abs() + square.y_axis.abs() + square.z_axis.abs())
                .max_element()
                .sqrt();
            center.distance(translation.into()) + stretch * radius
        };
        std::iter::zip(&data.meta.bones, &self.bone_radii).map(reach).fold(0.0, f32::max)
    }
}

/// Each vertex of each level in bind space, once with each bone that moves it. One that morphs comes
/// as the corners of a cube round all that it can reach too.
pub fn moved_points(data: &ModelData) -> impl Iterator<Item = (usize, Vec3)> {
    let finest = data.meta.levels[0].vertices.first as usize;
    let points = move |(index, offset): (usize, Vec3)| {
        let (vertex, extra) =
            (&data.vertices[index], data.extra_weights.get(index.wrapping_sub(finest)));
        let bones = vertex.influences().chain(extra.into_iter().flat_map(ExtraWeights::influences));
        bones.map(move |(bone, _)| (bone, vertex.bind_position() + offset))
    };
    let corners = data.morphing_vertices().flat_map(|(index, deltas)| {
        let reach = Vec3::splat(data.morph_reach(deltas));
        let sides = (0..8).map(|bits| BVec3::from([1, 2, 4].map(|axis| bits & axis != 0)));
        sides.map(move |is_high| (index, Vec3::select(is_high, reach, -reach)))
    });
    (0..data.vertices.len()).map(|index| (index, Vec3::ZERO)).chain(corners).flat_map(points)
}

/// The node, channel and value of each of a clip's translation and scale keys.
fn vector_keys(data: &ModelData, clip: &ClipData) -> impl Iterator<Item = (usize, Channel, Vec3)> {
    clip.tracks.iter().filter(|track| track.channel != Channel::Rotation).flat_map(|track| {
        let keys = data.vector_keys[track.keys.range()].iter();
        keys.map(|key| (track.node as usize, track.channel, key.value.into()))
    })
}

fn socket_bounds(data: &ModelData, from_origin: &[JointBound]) -> impl Iterator<Item = JointBound> {
    data.meta.sockets.iter().map(|socket| {
        let Transform { position, scale, .. } = Transform::from_affine(&socket.node_from_socket);
        from_origin[socket.node as usize].then(JointBound { distance: position.length(), scale })
    })
}

fn to_model_space(data: &ModelData, mut nodes: Vec<JointBound>) -> Vec<JointBound> {
    for (index, node) in data.meta.nodes.iter().enumerate() {
        if let Some(parent) = node.parent {
            nodes[index] = nodes[parent as usize].then(nodes[index]);
        }
    }
    nodes
}

fn mesh_radius(data: &ModelData, from_origin: &[JointBound], bone_radii: &[f32]) -> f32 {
    std::iter::zip(&data.meta.bones, bone_radii)
        .map(|(bone, &radius)| from_origin[bone.node as usize].enclose(radius))
        .fold(0.0, f32::max)
}
