//! The Rust twins of the shaders' structs and constants, which explain each field.

use bytemuck::Pod;
use throng_gpu::{shader_constants as constants, shader_records as records};

/// One element of the tables.
pub(crate) type Word = [u32; 4];

constants! {
    PAGE_SLOTS = throng_crowd::sync::PAGE_SLOTS as u32;
    MAX_LEVELS = throng_asset::data::MAX_LEVELS as u32;
    MAX_VIEWS = 255;
    NONE = u32::MAX;
    MATRICES_PER_ROW = 2048;
    COPY_SHIFT = 22;
    COPIES_SHIFT = 27;

    VIEW_CULLS = 1;
    VIEW_HAS_HISTORY = 2;
    VIEW_REVERSED_DEPTH = 4;
    VIEW_COMPUTES = 8;
    VIEW_DEPTH_ONLY = 16;

    CASTS_SHADOWS = 1;
    RECEIVES_SHADOWS = 2;
    NEEDS_HARDWARE = 4;

    PLAYS_FROM_ZERO = 1 << 16;
    PLAYS_BACK = 1 << 17;
    IS_FADING = 1 << 18;
    IS_ATTACHED = 1 << 19;
    JUMPS_SHIFT = 20;
    GENERATION_SHIFT = 24;
    HAS_TEAM_COLOR = 1 << 31;
    TRANSPARENCY_SHIFT = 24;
    BLENDED_PAIRS = 12;
    HISTORY_PAIRS = 4;

    STATUS_SHIFT = 13;
    VISIBLE = 1;
    TOO_FAR = 2;
    OCCLUDED = 3;

    COUNT_TOO_FAR = 0;
    COUNT_OCCLUDED = 1;
    COUNT_OVERFLOW = 3;
    COUNTERS = 4;
    SAVING_UNIT_NS = 4;

    RASTER_ARGUMENTS = 0;
    SHADE_ARGUMENTS = 4;
    JOIN_ARGUMENTS = 8;
    BOUNDS_ARGUMENTS = 12;
    DRAW_ARGUMENTS = 16;
    DRAW_WORDS = 5;

    JOB_VERTICES = 512;
    JOB_UNITS = 64;
    JOB_TRIANGLE_BITS = 10;
    FACING_FRONT = 0;
    FACING_CUTOUT = 2;

    DOUBLE_SIDED = 1;
    UNLIT = 2;
    BLENDS = 4;
    HAS_DETAIL_MAPS = 8;
    MAP_SIDE_SHIFT = 16;
    MAP_MIP_SHIFT = 20;
    MAGNIFY_NEAREST = 1 << 24;
    CLAMP_U = 1 << 25;
    MIRROR_U = 1 << 27;

    THRONG_PRIVATE_ENCODES_SRGB = 1;
    THRONG_PRIVATE_MAPS_TONES = 2;
    SHOW_LEVEL = 1;
    SHOW_RASTER = 2;
    SHOW_NORMALS = 3;
    SHOW_UNIT_ID = 4;
    NO_MATERIAL = 0xffff;

    STEP_BASE = 0;
    STEP_OVERRIDE = 1;
    STEP_ADD = 2;
    STEP_ROTATE = 3;
    STEP_TARGET = 4;
    STEP_AIM = 5;
    KEY_DIGITS = 4;
    DIGIT_VALUES = 256;
    BATCH_NODES = 32;
    MATRIX_PAIRS = 6;

    FROM_HARDWARE = 1;
    FROM_COMPUTE = 2;
    FROM_HOST = 4;
}

records! {
    Frame {
        tick: [u32; 2],
        slot_capacity: u32,
        page_count: u32,
        view_count: u32,
        pages_address: u32,
        settings_address: u32,
        models_address: u32,
        draws_address: u32,
        part_sets_address: u32,
        level_id_count: u32,
        draw_count: u32,
        counts_per_view: u32,
        first_counter: u32,
        first_visible: u32,
        fade_count: u32,
        link_count: u32,
        job_limit: u32,
        first_pose: u32,
        first_history: u32,
        first_blended: u32,
        previous_first_pose: u32,
        previous_first_history: u32,
        previous_slot_capacity: u32,
        number: u32,
        unused: u32,
    }
    View {
        clip_from_relative: [[f32; 4]; 4],
        planes: [[f32; 4]; 6],
        w_row: [f32; 4],
        eye: [f32; 3],
        layers: u32,
        size_px: [u32; 2],
        pixels_per_unit: f32,
        max_error_px: f32,
        biased_height_px: f32,
        draw_distance: f32,
        fixed_level: u32,
        flags: u32,
        index: u32,
        compute_overhead: u32,
        pyramid_layer: u32,
        min_size_px: f32,
        parent: u32,
        unused: u32,
        saving_ns: [half::f16; 4],
    }
    ThrongEnvironment {
        previous_clip_from_relative: [[f32; 4]; 4],
        light_axes: [[f32; 4]; 3],
        cascades: [[f32; 4]; 4],
        camera: [f32; 4],
        eye: [f32; 3],
        flags: u32,
        forward: [f32; 3],
        shadow_distance: f32,
        to_sun: [f32; 3],
        cascade_count: u32,
        sun_color: [f32; 3],
        first_cascade: u32,
        sky_color: [f32; 3],
        shadow_depth_per_unit: f32,
        ground_color: [f32; 3],
        shadow_bias_texels: f32,
        up: [f32; 3],
        exposure: f32,
        fog_color: [f32; 3],
        fog_start: f32,
        fog_halvings_per_unit: f32,
        show: u32,
        unused: [u32; 2],
    }
    ThrongTransform { position_xy: [f32; 2], position_z_and_scale: [f32; 2], rotation: [i16; 4] }
    Playback { phase: u32, clip_and_flags: u32, rate: [u32; 2] }
    Look { layers: u32, parts_and_transparency: u32, tint: u32, team_color: u32 }
    AnchorSource { slot: u32, generation: u32, socket: u32, stamp: u32 }
    Link { slot: u32, parent_slot: u32, socket: u32, parent_link: u32 }
    Pick { pixel: [u32; 2], id: u32, generation: u32 }
    LevelList { first_visible: u32, unit_count: u32, compute_count: u32, first_job: u32 }
    Sources { host_origin_px: [u32; 2], flags: u32, unused: u32 }

    Blend { slot: u32, first_step: u32, skeleton_address: u32, matrix_count: u32, reach: f32 }
    Step {
        payload: Word,
        start_tick: [u32; 2],
        weights: [f32; 2],
        share_per_tick: f32,
        kind_and_more: u32,
        subject: u32,
        next: u32,
    }
    Tally { posed_units: u32, refused_units: u32, used_matrices: u32, room: u32, cutoff: u32, digits_found: u32 }
    Demand { size: u32, error: f32, job: [u32; 2] }
    Skeleton { nodes_address: u32, node_count: u32, tracks_address: u32, bone_count: u32 }
    Node { parent: u32, depth: u32, bones_address: u32, bone_count: u32 }
    Bone { rows: [[f32; 4]; 3], sphere: [f32; 4], index: u32, unused: [u32; 3] }
    Tracks { key_addresses: Word, key_counts: Word }

    Rig { matrix_bias: u32, bone_count: u32, pose_scale: f32, materials_address: u32 }
    ModelInfo { diagonal: f32, level_count: u32, clips_address: u32, sockets_address: u32, team_color: [f32; 4] }
    Level {
        error: f32,
        triangle_count: f32,
        mean_edge: f32,
        unused: u32,
        clusters_address: u32,
        cluster_count: u32,
        units_per_job: u32,
        textured: u32,
    }
    Clip { frames_address: u32, frame_count: u32, start: f32, duration: f32, radius: f32 }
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
        unused: u32,
    }
    Settings { flags: u32, coarsest_casting_level: u32, bounds_margin: f32, material: u32 }
    Cluster {
        vertices_address: u32,
        vertex_count: u32,
        triangles_address: u32,
        triangle_count: u32,
        per_vertex: u32,
        per_triangle: u32,
        facing: u32,
    }
    Page { model_address: u32, first_count: u32, count_stride: u32, level_count: u32, model_index: u32 }
}

impl View {
    pub fn computes(&self) -> bool {
        self.flags & VIEW_COMPUTES != 0
    }
}

impl Page {
    pub fn packed(self) -> Word {
        [
            self.model_address,
            self.first_count,
            self.count_stride,
            self.level_count | self.model_index << 8,
        ]
    }
}

/// The sum of the flags that are set.
pub(crate) fn flags<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum()
}

/// Appends records to the tables, each padded to whole words, and returns the first one's address.
pub(crate) fn push_records<T: Pod>(
    tables: &mut Vec<Word>,
    records: impl IntoIterator<Item = T>,
) -> u32 {
    let address = tables.len() as u32;
    for record in records {
        let start = tables.len();
        tables.resize(start + size_of::<T>().div_ceil(size_of::<Word>()), [0; 4]);
        bytemuck::cast_slice_mut(&mut tables[start..])[..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(&record));
    }
    address
}

#[cfg(test)]
mod tests {
    #[test]
    fn structs_and_constants_match_the_shaders() {
        use throng_shaders::*;
        let draw = [DRAW, SHADE_HOOK, DISPLACE_HOOK].concat();
        let blend = [BLEND, ANCHORS].concat();
        let sources = [
            &blend, CULL, COMPACT, PLAN, &draw, RASTER, SHADE, PYRAMID, CAPTURE, PICK, PREFIX_SUM,
            PATCH,
        ];
        crate::wgsl::assert_twins(&sources, super::LAYOUTS, super::CONSTANTS);
    }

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
}
