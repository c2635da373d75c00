//! The entries of the bone texture: one for each way in which a vertex or socket can move.

use glam::DAffine3;
use throng_asset::data::{MAX_BONES, SocketData};

use crate::bind::BindSpace;
use crate::error::{Checked, ensure};
use crate::source::{Socket, Source};
use crate::transform::{largest_scale, try_inverse};

/// Matrices that differ by less than this share of the model's size are rounding noise apart.
const MERGE_TOLERANCE: f64 = 3e-5;

#[derive(Clone, Copy)]
pub(crate) struct Bone {
    pub node: usize,
    pub node_from_bind: DAffine3,
}

/// Collects bones, merging those that always have the same matrix.
pub(crate) struct BoneTable {
    bones: Vec<Bone>,
    /// Whether a baked vertex or a socket uses each. The others only carry weights that were cut.
    is_stored: Vec<bool>,
    bones_of_node: Vec<Vec<u16>>,
    /// For each node, the nearest at or above it that may move (or the root), and
    /// `anchor_from_node`, which never changes.
    anchors: Vec<(usize, DAffine3)>,
}

/// The finished bones, with those of the bone texture first.
pub(crate) struct Bones {
    pub all: Vec<Bone>,
    pub stored_count: usize,
    /// The final index of each bone that the table handed out.
    pub new_index: Vec<u16>,
}

impl BoneTable {
    pub fn new(source: &Source, turnable_nodes: &[usize]) -> Self {
        let animated = source.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
        // A game may turn a joint that no clip does.
        let joints = source.skins.iter().flatten().map(|joint| joint.node);
        let mut may_move = vec![false; source.nodes.len()];
        for node in animated.chain(joints).chain(turnable_nodes.iter().copied()) {
            may_move[node] = true;
        }
        let mut anchors: Vec<(usize, DAffine3)> = Vec::with_capacity(source.nodes.len());
        for (index, node) in source.nodes.iter().enumerate() {
            anchors.push(match node.parent {
                Some(parent) if !may_move[index] => {
                    let (anchor, anchor_from_parent) = anchors[parent];
                    (anchor, anchor_from_parent * node.rest.to_affine())
                }
                _ => (index, DAffine3::IDENTITY),
            });
        }
        let bones_of_node = vec![Vec::new(); source.nodes.len()];
        Self { bones: Vec::new(), is_stored: Vec::new(), bones_of_node, anchors }
    }

    /// The bone whose matrix is `model_from_node * node_from_bind`.
    pub fn find_or_add(&mut self, node: usize, node_from_bind: DAffine3) -> Checked<u16> {
        let (anchor, anchor_from_node) = self.anchors[node];
        let bone = Bone { node: anchor, node_from_bind: anchor_from_node * node_from_bind };
        let tolerance = MERGE_TOLERANCE * largest_scale(bone.node_from_bind.matrix3);
        let is_same = |&&other: &&u16| {
            self.bones[usize::from(other)]
                .node_from_bind
                .abs_diff_eq(bone.node_from_bind, tolerance)
        };
        if let Some(&same) = self.bones_of_node[anchor].iter().find(is_same) {
            return Ok(same);
        }
        ensure!(
            self.bones.len() < MAX_BONES,
            TooLarge,
            "more than {MAX_BONES} joints move its vertices"
        );
        let index = self.bones.len() as u16;
        self.bones.push(bone);
        self.is_stored.push(false);
        self.bones_of_node[anchor].push(index);
        Ok(index)
    }

    /// Gives a bone a place in the bone texture.
    pub fn store(&mut self, bone: u16) {
        self.is_stored[usize::from(bone)] = true;
    }

    /// Hangs a socket on a bone that moves with its node, adding one if no vertex has.
    pub fn attach(&mut self, socket: &Socket, bind: &BindSpace) -> Checked<SocketData> {
        let (anchor, anchor_from_node) = self.anchors[socket.node];
        let existing = self.bones_of_node[anchor].iter().find_map(|&bone| {
            let inverse = try_inverse(self.bones[usize::from(bone)].node_from_bind);
            Some((bone, inverse.filter(|_| self.is_stored[usize::from(bone)])?))
        });
        let (bone, bind_from_anchor) = match existing {
            Some(found) => found,
            None => {
                let bind_from_anchor = bind.bind_from_node[anchor];
                (self.find_or_add(anchor, bind_from_anchor.inverse())?, bind_from_anchor)
            }
        };
        self.store(bone);
        Ok(SocketData {
            name: socket.name.clone(),
            node: socket.node as u32,
            node_from_socket: socket.node_from_socket.as_affine3a(),
            bone: bone.into(),
            bind_from_socket: (bind_from_anchor * anchor_from_node * socket.node_from_socket)
                .as_affine3a(),
        })
    }

    pub fn finish(self) -> Bones {
        let mut order = Vec::from_iter(0..self.bones.len());
        order.sort_by_key(|&bone| (!self.is_stored[bone], self.bones[bone].node));
        let mut new_index = vec![0; order.len()];
        for (new, &old) in order.iter().enumerate() {
            new_index[old] = new as u16;
        }
        Bones {
            all: order.into_iter().map(|bone| self.bones[bone]).collect(),
            stored_count: self.is_stored.iter().filter(|&&is_stored| is_stored).count(),
            new_index,
        }
    }
}
