//! A model's skeleton and local tracks, as the pose pass reads them.

use glam::{Mat4, Vec3};
use throng_asset::Model;
use throng_asset::data::{Channel, ModelData, RotationKey, Track, VectorKey};
use throng_crowd::sync::moved_points;

use crate::abi::{self, BATCH_NODES, MATRIX_PAIRS, NONE, Word, push_records};

/// Words on their way to the end of the GPU's array of skeletons.
#[derive(Default)]
pub(super) struct Appended {
    pub first_address: u32,
    pub words: Vec<Word>,
}

impl Appended {
    fn push<T: bytemuck::Pod>(&mut self, records: impl IntoIterator<Item = T>) -> u32 {
        self.first_address + push_records(&mut self.words, records)
    }

    fn push_vectors(&mut self, keys: &[VectorKey]) -> [u32; 2] {
        [self.push(keys.iter().copied()), keys.len() as u32]
    }

    fn push_rotations(&mut self, keys: &[RotationKey]) -> [u32; 2] {
        [self.push(keys.iter().copied()), keys.len() as u32]
    }
}

/// A skeleton that is on the GPU.
pub(super) struct Skeleton {
    model: Model,
    revision: u64,
    /// The weights of the masks that it has.
    masks: Vec<f32>,
    pub address: u32,
    /// Without its masks.
    pub word_count: u32,
    /// The room that posing a unit takes: its bones, its morph weights, and the nodes of all
    /// batches but the last.
    pub matrix_count: u32,
    /// For each of the model's nodes, its place; [`NONE`] if it moves no bone.
    pub places: Vec<u32>,
    /// The node in each place.
    nodes: Vec<usize>,
    /// Of that list, four to a word.
    pub node_indices_address: u32,
    mask_addresses: Vec<u32>,
}

impl Skeleton {
    pub fn new(model: &Model, revision: u64, out: &mut Appended) -> Self {
        let data = model.data();
        let (meta, words_before) = (&data.meta, out.words.len());
        let parent_of = |node: usize| meta.nodes[node].parent.map(|up| up as usize);
        let mut bones_of_node = vec![Vec::new(); meta.nodes.len()];
        for (index, bone) in meta.bones.iter().enumerate() {
            bones_of_node[bone.node as usize].push(index);
        }
        let mut is_needed: Vec<bool> = bones_of_node.iter().map(|own| !own.is_empty()).collect();
        for node in (0..meta.nodes.len()).rev() {
            parent_of(node).into_iter().for_each(|up| is_needed[up] |= is_needed[node]);
        }
        let mut depths: Vec<u32> = Vec::with_capacity(meta.nodes.len());
        (0..meta.nodes.len())
            .for_each(|node| depths.push(parent_of(node).map_or(0, |up| depths[up] + 1)));
        let mut nodes: Vec<usize> = (0..meta.nodes.len()).filter(|&node| is_needed[node]).collect();
        nodes.sort_by_key(|&node| depths[node]);
        let mut places = vec![NONE; meta.nodes.len()];
        nodes.iter().zip(0..).for_each(|(&node, place)| places[node] = place);

        let spheres = bone_spheres(data);
        let bone_record = |&index: &usize| {
            let matrix = Mat4::from(meta.bones[index].node_from_bind);
            let rows = [0, 1, 2].map(|row| matrix.row(row).into());
            abi::Bone { rows, sphere: spheres[index], index: index as u32, unused: [0; 3] }
        };
        let node_record = |&node: &usize| abi::Node {
            parent: parent_of(node).map_or(NONE, |up| places[up]),
            depth: depths[node],
            bones_address: out.push(bones_of_node[node].iter().map(bone_record)),
            bone_count: bones_of_node[node].len() as u32,
        };
        let node_records: Vec<abi::Node> = nodes.iter().map(node_record).collect();
        let header = abi::Skeleton {
            nodes_address: out.push(node_records),
            node_count: nodes.len() as u32,
            tracks_address: push_tracks(data, &nodes, &places, out),
            shown_count: meta.bones.len() as u32
                + (meta.morphs.len() as u32).div_ceil(MATRIX_PAIRS),
        };
        let early_nodes = header.node_count.saturating_sub(1) / BATCH_NODES * BATCH_NODES;
        let (address, matrix_count) = (out.push([header]), header.shown_count + early_nodes);
        out.push(meta.morphs.iter().map(|morph| abi::Morph {
            range: morph.range,
            place: places[morph.node as usize],
            unused: 0,
        }));
        let node_indices_address = out.push(by_place(&nodes, |node| node as u32));
        let word_count = (out.words.len() - words_before) as u32;
        Self {
            model: model.clone(),
            masks: Vec::new(),
            revision,
            address,
            word_count,
            matrix_count,
            places,
            nodes,
            node_indices_address,
            mask_addresses: Vec::new(),
        }
    }

    /// Whether it is still right. After a rollback the crowd is another, and may have other masks.
    pub fn serves(
        &mut self,
        model: &Model,
        revision: u64,
        masks: &[f32],
        is_new_crowd: bool,
    ) -> bool {
        let is_same = std::mem::replace(&mut self.revision, revision) == revision && !is_new_crowd;
        if !is_same && !masks.starts_with(&self.masks) {
            (self.masks, self.mask_addresses) = Default::default();
        }
        is_same || (is_new_crowd && std::ptr::eq(model.data(), self.model.data()))
    }

    /// Where a mask is, given the weights of all the model's masks.
    pub fn mask_address(&mut self, mask: u32, weights: &[f32], out: &mut Appended) -> u32 {
        for weights in weights.chunks(self.places.len()).skip(self.mask_addresses.len()) {
            self.masks.extend(weights);
            self.mask_addresses
                .push(out.push(by_place(&self.nodes, |node| weights[node].to_bits())));
        }
        self.mask_addresses[mask as usize]
    }
}

/// A number for the node in each place, four to a word.
fn by_place(nodes: &[usize], of_node: impl Fn(usize) -> u32) -> impl Iterator<Item = Word> {
    nodes.chunks(4).map(move |four| {
        std::array::from_fn(|lane| four.get(lane).map_or(0, |&node| of_node(node)))
    })
}

/// The rest pose's tracks come first, and stand in for those that a clip lacks.
fn push_tracks(data: &ModelData, nodes: &[usize], places: &[u32], out: &mut Appended) -> u32 {
    let at_rest = |&node: &usize| {
        let rest = data.meta.nodes[node].rest;
        let key = |value: Vec3| [VectorKey { time: 0.0, value: value.into() }];
        [
            out.push_vectors(&key(rest.translation)),
            out.push_rotations(&[RotationKey::new(0.0, rest.rotation)]),
            out.push_vectors(&key(rest.scale)),
        ]
    };
    let mut spans: Vec<[[u32; 2]; 3]> = nodes.iter().map(at_rest).collect();
    for clip in &data.meta.clips {
        let first = spans.len();
        spans.extend_from_within(..nodes.len());
        for &Track { node, channel, keys } in &clip.tracks {
            let Some(place) = Some(places[node as usize]).filter(|&place| place != NONE) else {
                continue;
            };
            spans[first + place as usize][channel as usize] = match channel {
                Channel::Rotation => out.push_rotations(&data.rotation_keys[keys.range()]),
                _ => out.push_vectors(&data.vector_keys[keys.range()]),
            };
        }
    }
    out.push(spans.into_iter().map(|spans| {
        let [key_addresses, key_counts] =
            [0, 1].map(|i| [spans[0][i], spans[1][i], spans[2][i], 0]);
        abi::Tracks { key_addresses, key_counts }
    }))
}

/// For each bone, a sphere in bind space round the vertices of all levels that it moves.
fn bone_spheres(data: &ModelData) -> Vec<[f32; 4]> {
    let mut boxes = vec![[Vec3::ONE, Vec3::NEG_ONE]; data.meta.bones.len()];
    moved_points(data)
        .for_each(|(bone, at)| boxes[bone] = [boxes[bone][0].min(at), boxes[bone][1].max(at)]);
    let centers: Vec<Vec3> = boxes.iter().map(|[low, high]| low.midpoint(*high)).collect();
    let mut radii = vec![-1.0_f32; centers.len()];
    moved_points(data)
        .for_each(|(bone, at)| radii[bone] = radii[bone].max(at.distance(centers[bone])));
    std::iter::zip(centers, radii).map(|(center, radius)| center.extend(radius).into()).collect()
}
