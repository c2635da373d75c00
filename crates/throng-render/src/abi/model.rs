//! A model's records in the tables, and its vertices.

use throng_asset::Model;
use throng_asset::data::ModelData;
use throng_gpu::{shader_constants, shader_records};

use super::Word;

shader_constants! {
    MATRICES_PER_ROW = 2048;
    COPY_SHIFT = 22;
    COPIES_SHIFT = 27;

    CASTS_SHADOWS = 1;
    RECEIVES_SHADOWS = 2;
    NEEDS_HARDWARE = 4;

    CONTROL_SHIFT = 12;
    JOB_VERTICES = 512;
    JOB_INSTANCES = 64;
    JOB_TRIANGLE_BITS = 10;
    FACING_FRONT = 0;
    FACING_CUTOUT = 2;

    MAX_REGIONS = throng_asset::data::MAX_REGIONS as u32;
    SKIN_MASK = throng_asset::data::MAX_SKINS as u32 - 1;
    COLORED_SHIFT = throng_crowd::sync::COLORED_SHIFT;

    DOUBLE_SIDED = 1;
    UNLIT = 2;
    BLENDS = 4;
    HAS_DETAIL_MAPS = 8;
    FLAT_SHADED = 16;
    HAS_LEVEL_UVS = 32;
    MAGNIFY_NEAREST = 1;
    IS_COMPRESSED = 2;
    REPEAT_U = 4;
    MIRROR_U = 16;
}

shader_records! {
    Rig { matrix_bias: u32, bone_count: u32, pose_scale: f32, materials_address: u32, weight_bias: u32, morph_count: u32, wardrobe_address: u32, skin_words: u32 }
    ModelInfo { diagonal: f32, lod_count: u32, clips_address: u32, sockets_address: u32, team_color: [f32; 3], radius_bias: u32 }
    Lod {
        error: f32,
        triangle_count: f32,
        mean_edge: f32,
        unused: u32,
        clusters_address: u32,
        cluster_count: u32,
        instances_per_job: u32,
        textured: u32,
    }
    Clip { frames_address: u32, frame_count: u32, start: f32, duration: f32 }
    Socket { rows: [[f32; 4]; 3], bone: u32, unused: [u32; 3] }
    Material {
        mean: Word,
        factors: Word,
        uv_min: [f32; 2],
        uv_extent: [f32; 2],
        base_color_map: u32,
        normal_map: u32,
        metallic_roughness_map: u32,
        emissive_map: u32,
        occlusion_map: u32,
        normal_scale: f32,
        occlusion_strength: f32,
        region_map: u32,
        region_weights: u32,
        named_index: u32,
        unused: [u32; 2],
    }
    Wardrobe { skin_count: u32, region_count: u32, team_region: u32, parts_address: u32 }
    OutfitPart { shift: u32, mask: u32, options: u32, unused: u32 }
    Map { size: [f32; 2], max_mip: u32, flags: u32 }
    Tile { origin: [f32; 2], scale: f32, layer: u32 }
    Settings { flags: u32, coarsest_casting_lod: u32, bounds_margin: f32, material: u32 }
    Cluster {
        vertices_address: u32,
        vertex_count: u32,
        triangles_address: u32,
        triangle_count: u32,
        per_vertex: u32,
        per_triangle: u32,
        facing: u32,
    }
    Page { model_address: u32, first_count: u32, count_stride: u32, lod_count: u32, model_index: u32 }
}

impl Page {
    pub fn packed(self) -> Word {
        [
            self.model_address,
            self.first_count,
            self.count_stride,
            self.lod_count | self.model_index << 8,
        ]
    }
}

/// What some of a crowd's vertices have past the usual. Shaders are faster without each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct VertexFeatures {
    /// More than four weights.
    pub wide_weights: bool,
    pub morphs: bool,
    /// Regions, skins or outfits.
    pub variety: bool,
}

impl VertexFeatures {
    pub fn of<'a>(models: impl Iterator<Item = &'a Model>) -> Self {
        models.map(Model::data).fold(Self::default(), |any, data| Self {
            wide_weights: any.wide_weights || !data.extra_weights.is_empty(),
            morphs: any.morphs || !data.morph_deltas.is_empty(),
            variety: any.variety || has_variety(data),
        })
    }

    /// The shaders' overrides.
    pub fn constants(self) -> [(&'static str, f64); 3] {
        [
            ("WIDE_WEIGHTS", self.wide_weights.into()),
            ("MORPHS", self.morphs.into()),
            ("VARIETY", self.variety.into()),
        ]
    }
}

pub(crate) fn has_variety(data: &ModelData) -> bool {
    data.skin_count() > 1 || !data.meta.regions.is_empty() || !data.meta.outfits.is_empty()
}

/// A baked vertex; then its LOD's id, its copy and the number of them, and its model's address.
pub(crate) const VERTEX_LAYOUTS: [Option<wgpu::VertexBufferLayout<'static>>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<throng_asset::data::Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Uint32x4, 1 => Uint32x4],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<[u32; 2]>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![2 => Uint32x2],
    }),
];

#[test]
fn the_baked_vertex_is_what_the_shaders_unpack() {
    use std::mem::offset_of;
    use throng_asset::data::Vertex;
    let offsets = [
        offset_of!(Vertex, part),
        offset_of!(Vertex, team_weight),
        offset_of!(Vertex, bones),
        offset_of!(Vertex, weights),
        offset_of!(Vertex, uv),
        offset_of!(Vertex, color),
        offset_of!(Vertex, normal_and_material),
        size_of::<Vertex>(),
    ];
    assert_eq!(offsets, [6, 7, 8, 16, 20, 24, 28, 32]);
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(
        &[&throng_shaders::ABI, &throng_shaders::COMPOSITE],
        LAYOUTS,
        CONSTANTS,
    );
}
