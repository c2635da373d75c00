//! The frame, its views, and what culling leaves for each.

use throng_gpu::{shader_constants, shader_records};

shader_constants! {
    PAGE_SLOTS = throng_crowd::sync::PAGE_SLOTS as u32;
    MAX_LODS = throng_asset::data::MAX_LEVELS as u32;
    MAX_VIEWS = 255;
    NONE = u32::MAX;

    VIEW_CULLS = 1;
    VIEW_HAS_HISTORY = 2;
    VIEW_REVERSED_DEPTH = 4;
    VIEW_COMPUTES = 8;
    VIEW_DEPTH_ONLY = 16;
    VIEW_MIRRORED = 32;
    VIEW_CLAMPS_DEPTH = 64;
    VIEW_HAS_BUDGET = 128;
    VIEW_IS_CASCADE = 256;
    VIEW_FOLLOWS_CASCADE = 512;
    VIEW_HAS_HOST_CASTERS = 1024;
    VIEW_SUPERSAMPLED = 2048;
    VIEW_WEIGHS_COMPUTE = 4096;
    VIEW_SAMPLES_SHIFT = 16;
    VIEW_PARENT_SHIFT = 24;

    STATUS_SHIFT = 13;
    VISIBLE = 1;
    TOO_FAR = 2;
    OCCLUDED = 3;

    COUNT_TOO_FAR = 0;
    COUNT_OCCLUDED = 1;
    COUNT_SAVING = 2;
    COUNT_OVERFLOW = 3;
    COUNTERS = 4;
    SAVING_UNIT_NS = 4;

    RASTER_ARGUMENTS = 0;
    SHADE_ARGUMENTS = 4;
    SHADOW_SOURCE = 7;
    CLEAR_ARGUMENTS = 8;
    BOUNDS_ARGUMENTS = 12;
    DRAW_ARGUMENTS = 16;
    DRAW_WORDS = 5;
    TILE_PX = 16;

    LIST_WORDS = 8;
    RESOLVED_QUADS = 4;
    INSTANCE_QUADS = 3;
    RESOLVED_PER_GROUP = 256;
}

shader_records! {
    Frame {
        tick: [u32; 2],
        slot_capacity: u32,
        visit_count: u32,
        view_count: u32,
        first_view: u32,
        end_view: u32,
        visits_address: u32,
        listed_visit_count: u32,
        first_whole_page: u32,
        pages_address: u32,
        settings_address: u32,
        models_address: u32,
        draws_address: u32,
        part_sets_address: u32,
        lod_id_count: u32,
        draw_count: u32,
        counts_per_view: u32,
        first_counter: u32,
        first_visible: u32,
        blend_count: u32,
        link_count: u32,
        job_limit: u32,
        first_pose: u32,
        first_history: u32,
        first_blend_record: u32,
        first_controls: u32,
        previous_first_pose: u32,
        previous_first_history: u32,
        previous_first_controls: u32,
        previous_slot_capacity: u32,
        number: u32,
        dress_slots: u32,
        user_data_slots: u32,
        frozen_count: u32,
        interpolated_slots: u32,
        latest_share: f32,
        resolved_capacity: u32,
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
        fixed_lod: u32,
        flags: u32,
        index: u32,
        compute_overhead: u32,
        pyramid_layer: u32,
        min_size_px: f32,
        depth_range: [f32; 2],
        saving_ns: [half::f16; 4],
    }
    LodList {
        first_visible: u32,
        instance_count: u32,
        compute_count: u32,
        first_job: u32,
        first_resolved: u32,
        resolved_count: u32,
        unused: [u32; 2],
    }
}

impl Frame {
    /// Of its batch.
    pub fn views(&self) -> std::ops::Range<usize> {
        self.first_view as usize..self.end_view as usize
    }
}

impl View {
    /// The camera that a cascade serves, or else this view.
    pub fn parent(&self) -> usize {
        (self.flags >> VIEW_PARENT_SHIFT) as usize
    }

    /// The software rasteriser's, for each pixel.
    pub fn samples(&self) -> u32 {
        1 << (self.flags >> VIEW_SAMPLES_SHIFT & 7)
    }

    pub fn computes(&self) -> bool {
        self.flags & VIEW_COMPUTES != 0
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::ABI], LAYOUTS, CONSTANTS);
}
