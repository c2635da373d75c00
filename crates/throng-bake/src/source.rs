//! A plain rig: what the importer makes, the recipe edits and the baker reads.
//!
//! Every index in it is in range and every number is finite.

use glam::{Affine2, DAffine3, DVec3, DVec4, Vec2, Vec3, Vec4};
use image::RgbaImage;
use throng_asset::data::{EventData, Map, MaterialData, Wrap};

use crate::curve::{Curve, Moment, sorted_times};
use crate::transform::Trs;

/// The node above all of the file's own. It holds the recipe's scale and facing.
pub(crate) const ROOT_NODE: usize = 0;

/// Times typed to three decimals may lie this far past a clip's last key.
pub(crate) const TIME_ROUNDING_SECONDS: f32 = 1e-3;

#[derive(Default)]
pub(crate) struct Source {
    /// Parents before children, starting with [`ROOT_NODE`].
    pub nodes: Vec<Node>,
    pub skins: Vec<Vec<Joint>>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// Names of the baked model's skins after its own.
    pub variants: Vec<String>,
    /// The name of its own, if it has one.
    pub own_variant: Option<String>,
    pub morphs: Vec<Morph>,
    pub clips: Vec<Clip>,
    /// Where each of the artist's levels after the first starts, if the file says.
    pub screen_shares: Vec<f32>,
    /// Whether its format has it face -Z.
    pub faces_back: bool,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub name: String,
    /// Only [`ROOT_NODE`] has none.
    pub parent: Option<usize>,
    pub rest: Trs,
    pub in_scene: bool,
}

/// Ends the name of a node that holds the scale of its parent, a joint whose children must not inherit
/// it. Maya's joints are so, and need one wherever a clip scales them.
pub(crate) const SCALE_HELPER: &str = " (scale)";

#[derive(Clone, Copy)]
pub(crate) struct Joint {
    pub node: usize,
    pub node_from_mesh: DAffine3,
}

/// One node's use of a mesh.
pub(crate) struct Mesh {
    pub node: usize,
    /// The node's name, or else the mesh's.
    pub name: String,
    /// Under `MSFT_lod`, the node that has the alternatives, and which of them this is.
    pub alternative: Option<(usize, usize)>,
    pub primitives: Vec<Primitive>,
}

/// One morph target of one node's mesh.
#[derive(Clone)]
pub(crate) struct Morph {
    pub node: usize,
    /// Its place among those of its mesh.
    pub index: usize,
    pub name: Option<String>,
    pub default: f32,
}

/// What one morph target adds to one vertex at a weight of 1.
#[derive(Clone, Copy)]
pub(crate) struct Offset {
    pub vertex: u32,
    pub morph: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// Triangles of one material, with default morph weights and any texture transform applied.
#[derive(Clone)]
pub(crate) struct Primitive {
    pub material: usize,
    pub triangles: Vec<[u32; 3]>,
    pub positions: Vec<Vec3>,
    pub normals: Option<Vec<Vec3>>,
    /// Each with the sign of its bitangent.
    pub tangents: Option<Vec<Vec4>>,
    pub uvs: Option<Vec<Vec2>>,
    /// The coordinates of each map that does not read `uvs`.
    pub other_uvs: Vec<(Map, Vec<Vec2>)>,
    pub colors: Option<Vec<Vec4>>,
    pub skinning: Option<Skinning>,
    /// In order of vertex, and then of morph target.
    pub offsets: Vec<Offset>,
    /// What it wears in the first of the source's variants. In the rest, that is `material`.
    pub variants: Vec<Variant>,
}

#[derive(Clone)]
pub(crate) struct Variant {
    /// Read only until [`Source::gather_variants`].
    pub material: usize,
    pub other_uvs: Vec<(Map, Vec<Vec2>)>,
}

#[derive(Clone)]
pub(crate) struct Skinning {
    pub skin: usize,
    pub slots_per_vertex: usize,
    /// A joint of the skin and its weight. Each vertex's weights sum to 1.
    pub slots: Vec<(u32, f32)>,
}

impl Skinning {
    /// The joints that move one vertex.
    pub fn influences(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let slots = &self.slots[vertex * self.slots_per_vertex..][..self.slots_per_vertex];
        slots.iter().filter(|slot| slot.1 > 0.0).map(|&(joint, weight)| (joint as usize, weight))
    }
}

#[derive(Clone)]
pub(crate) struct Material {
    /// Its name, factors and modes. The bake fills in the maps, means and UV range.
    pub data: MaterialData,
    /// Linear colour and alpha.
    pub color: Vec4,
    /// In the order of [`Map::ALL`].
    pub maps: [Option<TextureUse>; Map::ALL.len()],
    /// The texture coordinates that its vertices store.
    pub uv_mapping: UvMapping,
    /// From 0 to 1.
    pub team_weight: f32,
    pub uses_vertex_colors: bool,
    /// The weights of the regions, where those in `data` will not do.
    pub region_map: Option<TextureUse>,
    /// What takes its place in each variant, after [`Source::gather_variants`].
    pub variants: Vec<Material>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct TextureUse {
    pub image: usize,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
    pub uv_mapping: UvMapping,
}

/// Which texture coordinates a map reads, and how it moves them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct UvMapping {
    pub set: u32,
    pub transform: Affine2,
}

pub(crate) struct Image {
    /// What a warning calls it.
    pub label: String,
    pub content: ImageContent,
}

pub(crate) enum ImageContent {
    /// The bytes of a file.
    Encoded(Vec<u8>),
    /// What the baker made from other images.
    Pixels(RgbaImage),
    /// Why it could not be had.
    Missing(String),
}

#[derive(Clone, Default)]
pub(crate) struct Clip {
    pub name: String,
    /// Time of the first key in seconds.
    pub start: f32,
    /// Time of the last key in seconds.
    pub end: f32,
    /// At most one for each property of a node, ordered by node and then property.
    pub tracks: Vec<Track>,
    /// At most one for each morph target.
    pub morph_tracks: Vec<MorphTrack>,
    pub events: Vec<EventData>,
    /// Decided from the poses if unset.
    pub looping: Option<bool>,
    /// Frames are chosen by error if unset.
    pub fps: Option<f32>,
    pub root_motion: Option<RootMotion>,
    /// Measured from the planted feet if unset.
    pub ground_speed: Option<f32>,
}

#[derive(Clone)]
pub(crate) struct Track {
    pub node: usize,
    pub curve: Curve,
}

#[derive(Clone)]
pub(crate) struct MorphTrack {
    pub morph: usize,
    /// The weight is its X.
    pub curve: Curve,
}

/// What to take out of a clip besides its horizontal travel.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct RootMotion {
    /// The node whose motion it is. Found from the clip if unset.
    pub node: Option<usize>,
    pub vertical: bool,
    pub turn: bool,
}

pub(crate) struct Socket {
    pub name: String,
    pub node: usize,
    pub node_from_socket: DAffine3,
}

impl Clip {
    /// Keeps what lies between two times, and moves it `shift` seconds earlier.
    pub fn trim(&mut self, start: f32, end: f32, shift: f32) {
        // A jump at the cut belongs to whatever comes next in the take.
        let stop_before_jump = end < self.end && start < end;
        let of_morphs = self.morph_tracks.iter_mut().map(|track| &mut track.curve);
        for curve in self.tracks.iter_mut().map(|track| &mut track.curve).chain(of_morphs) {
            *curve = curve.trimmed(start, end, stop_before_jump, shift);
        }
        self.events.retain(|event| (shift..=end).contains(&event.time));
        self.events.iter_mut().for_each(|event| event.time -= shift);
        (self.start, self.end) = (start - shift, end - shift);
    }

    /// Those of its nodes and of its morph targets.
    pub fn curves(&self) -> impl Iterator<Item = &Curve> {
        let of_morphs = self.morph_tracks.iter().map(|track| &track.curve);
        self.tracks.iter().map(|track| &track.curve).chain(of_morphs)
    }

    /// The times at which it has a key, in any order.
    pub fn key_times(&self) -> impl Iterator<Item = f32> {
        self.curves().flat_map(Curve::keys).map(|key| key.seconds)
    }

    /// The times at which it jumps, in order.
    pub fn jumps(&self) -> Vec<f32> {
        sorted_times(self.curves().flat_map(Curve::jumps))
    }

    /// The tracks of one node.
    pub fn tracks_of(&self, node: usize) -> &[Track] {
        let position = |node: usize| self.tracks.partition_point(|track| track.node < node);
        &self.tracks[position(node)..position(node + 1)]
    }

    /// What a message calls the clip with this index.
    pub fn label(&self, index: usize) -> String {
        if self.name.is_empty() { format!("clip {index}") } else { format!("clip {:?}", self.name) }
    }
}

impl Node {
    /// Its transform under its own tracks.
    pub fn posed(&self, tracks: &[Track], moment: Moment) -> Trs {
        let mut pose = self.rest;
        for Track { curve, .. } in tracks {
            pose.set(curve.channel(), curve.sample(moment));
        }
        pose
    }
}

impl Morph {
    /// Whether a curve takes it from its default weight.
    pub fn is_moved_by(&self, curve: &Curve) -> bool {
        !curve.stays_at(DVec4::X * f64::from(self.default), 1e-3)
    }

    /// What a recipe calls it.
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("target{}", self.index))
    }
}

/// Puts tracks in a clip's order. Of two for one property, the later wins.
pub(crate) fn ordered_tracks(mut tracks: Vec<Track>) -> Vec<Track> {
    tracks.reverse();
    tracks.sort_by_key(|track| (track.node, track.curve.channel()));
    tracks.dedup_by_key(|track| (track.node, track.curve.channel()));
    tracks
}

/// Each node's `model_from_node`, given its `parent_from_node`.
pub(crate) fn model_from_nodes(
    nodes: &[Node],
    mut local: impl FnMut(usize) -> DAffine3,
) -> Vec<DAffine3> {
    let mut all: Vec<DAffine3> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let local = local(index);
        all.push(node.parent.map_or(local, |parent| all[parent] * local));
    }
    all
}

/// A node and those above it, nearest first.
pub(crate) fn self_and_ancestors(nodes: &[Node], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| nodes[node].parent)
}

impl Primitive {
    /// The texture coordinates that a map reads.
    pub fn uvs_of(&self, map: Map) -> Option<&Vec<Vec2>> {
        self.other_uvs
            .iter()
            .find(|other| other.0 == map)
            .map(|other| &other.1)
            .or(self.uvs.as_ref())
    }

    pub fn offsets_of(&self, vertex: usize) -> &[Offset] {
        let start = |vertex| self.offsets.partition_point(|it| (it.vertex as usize) < vertex);
        &self.offsets[start(vertex)..start(vertex + 1)]
    }

    /// The vertices that a triangle uses.
    pub fn used_vertices(&self) -> impl Iterator<Item = usize> {
        let mut used = vec![false; self.positions.len()];
        self.triangles.as_flattened().iter().for_each(|&index| used[index as usize] = true);
        (0..used.len()).filter(move |&vertex| used[vertex])
    }
}

impl Source {
    /// Where one vertex of a mesh lies when the nodes have these matrices.
    pub fn posed_vertex(
        &self,
        mesh: &Mesh,
        primitive: &Primitive,
        vertex: usize,
        model_from_node: &[DAffine3],
    ) -> DVec3 {
        let position = primitive.positions[vertex].as_dvec3();
        let Some(skinning) = &primitive.skinning else {
            return model_from_node[mesh.node].transform_point3(position);
        };
        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
        for (joint, weight) in skinning.influences(vertex) {
            let Joint { node, node_from_mesh } = self.skins[skinning.skin][joint];
            let in_node = node_from_mesh.transform_point3(position);
            sum += model_from_node[node].transform_point3(in_node) * f64::from(weight);
            total += f64::from(weight);
        }
        sum / total
    }
}
