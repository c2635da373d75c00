//! The contents of a baked model, as the baker writes them and the renderer uploads them.
//!
//! This is the contract between Throng's own crates. It follows the file format and is not
//! covered by the compatibility promise; programs use [`crate::Model`].
//!
//! Three spaces appear in names:
//! - *bind*: where vertices are stored, inside the cube from -1 to 1.
//! - *model*: the source's world space and units, after the recipe's scale and facing.
//! - *node*: the space of one skeleton node.

mod animation;
pub mod blocks;
mod extra_weights;
mod material;
mod mesh;
mod morph;
mod skeleton;
mod texture;
mod variety;

pub use animation::{BoneMatrix, ClipData, EventData, Frame, FrameSample, RootKey};
pub use extra_weights::ExtraWeights;
pub use material::{
    AlphaMode, Map, MaterialData, MaterialMean, TextureRef, Wrap, linear_from_srgb8,
    srgb8_from_linear,
};
pub use mesh::{DrawRange, Facing, LevelData, Vertex};
pub use morph::{MAX_MORPH_CONTROLS, MAX_MORPHS, MorphData, MorphDelta};
pub use skeleton::{
    BoneData, Channel, LocalPose, MaskData, NodeData, RotationKey, SocketData, Track, VectorKey,
};
pub use texture::{MAX_TEXTURE_SIDE, Storage, TextureData};
pub use variety::{
    DEFAULT_SKIN, MAX_OUTFIT_OPTIONS, MAX_REGION_COLORS, MAX_REGIONS, MAX_SKINS, OUTFIT_BITS,
    OutfitData, OutfitOption, RegionData, SkinData, TEAM_REGION,
};

use serde::{Deserialize, Serialize};

/// Most levels of detail in one model.
pub const MAX_LEVELS: usize = 16;
/// Most parts in one model: a vertex holds its part in a byte.
pub const MAX_PARTS: usize = 256;
/// Most materials in one model: a vertex holds its material in twelve bits.
pub const MAX_MATERIALS: usize = 4096;
/// Most entries in a frame of the bone texture: a vertex holds each in sixteen bits.
pub const MAX_BONES: usize = 1 << 16;
/// Most clips in one model. The last sixteen-bit index stands for the rest pose.
pub const MAX_CLIPS: usize = u16::MAX as usize;
/// The latest time of a key, in seconds.
pub const MAX_CLIP_SECONDS: f32 = 4.0 * 3600.0;

/// Everything in a baked model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelData {
    /// What is small and structured.
    pub meta: Metadata,
    /// The vertices of every level.
    pub vertices: Vec<Vertex>,
    /// One for each vertex of level 0, or none if four weights are enough.
    ///
    /// Vertices with the same position, bones and weights have the same extra weights.
    pub extra_weights: Vec<ExtraWeights>,
    /// The triangles of every level, relative to its first vertex. Front faces are anticlockwise.
    pub indices: Vec<u32>,
    /// The baked frames. Frame 0 is the rest pose and belongs to no clip.
    pub frames: Vec<Frame>,
    /// The bone texture: entry `frame * bones.len() + bone`.
    pub matrices: Vec<BoneMatrix>,
    /// The travel and turn taken out of clips with root motion, one key for each of their frames.
    pub root_keys: Vec<RootKey>,
    /// Keys of the rotation tracks.
    pub rotation_keys: Vec<RotationKey>,
    /// Keys of the translation and scale tracks.
    pub vector_keys: Vec<VectorKey>,
    /// RGBA8 texels of the uncompressed textures, each with all its mip levels, largest first.
    pub texels: Vec<[u8; 4]>,
    /// The same for the compressed ones.
    pub blocks: Vec<blocks::Bc7Block>,
    /// In order of vertex, and then of morph target.
    pub morph_deltas: Vec<MorphDelta>,
    /// Entry `frame * morphs.len() + morph`.
    pub morph_weights: Vec<f32>,
}

/// The structured part of a baked model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    /// The source's file name without its folder or extension.
    pub name: String,
    /// The rest pose's box in model space: lowest corner, then highest.
    pub rest_bounds: [[f32; 3]; 2],
    /// Radius round frame 0's centre that holds every level in the rest pose, in model units.
    pub rest_radius: f32,
    /// A posed vertex lies at `frame.center + pose_scale * (matrix * vertex)` in model space.
    pub pose_scale: f32,
    /// The worst measured error of level 0 in any clip, as a share of the rest pose's diagonal.
    pub max_error: f32,
    /// Linear colour that multiplies the team area of a unit that has no team colour of its own.
    pub team_color: [f32; 3],
    /// The skeleton, parents before children.
    pub nodes: Vec<NodeData>,
    /// What each entry in a frame of the bone texture follows.
    pub bones: Vec<BoneData>,
    /// Names of the parts that a unit can show or hide. A model with outfits may end with parts
    /// of no name, which stand for several options on its far levels.
    pub parts: Vec<String>,
    /// Levels of detail, finest first.
    pub levels: Vec<LevelData>,
    /// Surfaces.
    pub materials: Vec<MaterialData>,
    /// Images that materials refer to.
    pub textures: Vec<TextureData>,
    /// Animations.
    pub clips: Vec<ClipData>,
    /// Points that attachments follow.
    pub sockets: Vec<SocketData>,
    /// Sets of joints that a layer may act on.
    pub masks: Vec<MaskData>,
    /// What the baker could not do as asked.
    pub warnings: Vec<String>,
    /// What the baker decided for itself.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// Those that a clip animates or a game can set.
    #[serde(skip)]
    pub morphs: Vec<MorphData>,
    /// Names of the morph weights that a game can set.
    #[serde(skip)]
    pub morph_controls: Vec<String>,
    /// What each unit can give a colour of its own.
    #[serde(skip)]
    pub regions: Vec<RegionData>,
    /// The name of skin 0, which is `materials` and the vertices' colours, if the recipe gives one.
    #[serde(skip)]
    pub own_skin: Option<String>,
    /// The skins after that one.
    #[serde(skip)]
    pub skins: Vec<SkinData>,
    /// Groups of parts that are alternatives.
    #[serde(skip)]
    pub outfits: Vec<OutfitData>,
}

/// A run of elements in one of [`ModelData`]'s arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// Index of the first element.
    pub first: u32,
    /// Number of elements.
    pub count: u32,
}

impl Span {
    /// The span that covers `range`.
    pub fn new(range: std::ops::Range<usize>) -> Self {
        Self { first: range.start as u32, count: range.len() as u32 }
    }

    /// Adds items to one of a model's arrays, and says where they went.
    pub fn append<T: Clone>(array: &mut Vec<T>, items: &[T]) -> Self {
        array.extend_from_slice(items);
        Self::new(array.len() - items.len()..array.len())
    }

    /// The indices that it covers.
    pub fn range(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first as usize).saturating_add(self.count as usize)
    }
}

impl Metadata {
    /// Length of the rest pose's diagonal in model units: what errors are shares of.
    pub fn diagonal(&self) -> f32 {
        glam::Vec3::from(self.rest_bounds[0]).distance(self.rest_bounds[1].into())
    }
}
