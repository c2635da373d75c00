//! The Rust twins of the shaders' structs and constants, which explain each field.

use throng_gpu::{shader_constants, shader_records};

shader_constants! {
    GROUP_SIZE = 256;
    MAX_ITEMS_PER_CANDIDATE = 16;
    MAX_EXCLUSIONS = 256;
    MAX_COLORS = 8;
    MAX_CLIPS = 16;
    STEPS_PER_SIDE = 32768;
    ERROR_TOO_MANY = 1;
    ERROR_STRAYED = 2;
    ERROR_ITEM = 3;
    ERROR_DENSITY = 4;
    BATCH_BLADES = 128;
    FIRST_TALLY = 10;
    RING_LINES = 32;
    TILE_CELLS = 8;
}

shader_records! {
    Item { xz: [u16; 2], y: f32, pose: u32, color_and_normal: u32 }
    Job {
        origin: [f32; 2], place: [i32; 2], seed: u32, density: f32, level: u32, capacity: u32,
        slot: u32, steps_per_unit: f32,
    }
    Header { low: [f32; 3], count: u32, high: [f32; 3], max_scale: f32 }
    Shown { corner: [f32; 2], step: f32, slot: u32, reach: f32, heat: u32, stamp: u32, unused: u32 }
    MapInfo { origin: [f32; 2], size: [u32; 2], texels_per_unit: f32, repeats: u32, unused: [u32; 2] }
    Exclusion { center: [f32; 2], axis: [f32; 2], half_size: [f32; 2], radius: f32, unused: u32 }
    RuleSet {
        height_map: MapInfo, density_map: MapInfo, area: [f32; 4], scale_range: [f32; 2],
        yaw_range: [f32; 2], spacing: f32, jitter: f32, min_normal_y: f32, side_bits: u32,
        patches_per_unit: f32, patch_share: f32, color_count: u32, blends_colors: u32,
        clip_count: u32, exclusion_count: u32, unused: [u32; 2],
        colors: [[f32; 4]; MAX_COLORS as usize], exclusions: [Exclusion; MAX_EXCLUSIONS as usize],
    }
    GrassView {
        clip_from_relative: [[f32; 4]; 4], planes: [[f32; 4]; 6], rows: [[f32; 4]; 4],
        flat_rows: [[f32; 4]; 4], eye: [f32; 3], height: f32, stem_color: [f32; 3], lean: f32,
        gusts_per_unit: [f32; 2], wind: [f32; 2], phases: [f32; 3], curved_distance: f32,
        max_distance: f32, widening: f32, extent: [f32; 2], shown_count: u32, capacity: u32,
        chunk_words: u32, blade_bits: u32, culls: u32, is_ordered: u32, unused: [u32; 2],
    }
    DrapeView {
        clip_from_relative: [[f32; 4]; 4], map: MapInfo, eye: [f32; 3], spacing: f32,
        first_color: [f32; 3], half_lines: u32, second_color: [f32; 3], patches_per_unit: f32,
    }
    Tile { origin: [f32; 2], side: f32, heat: u32 }
    Placing { capacity: u32, slope_share: f32, unused: [u32; 2] }
}

#[test]
fn records_and_constants_match_the_shaders() {
    use throng_shaders::{GRASS_CULL, GRASS_LIST, SCATTER_DRAPE, SCATTER_GENERATE, SCATTER_PLACE};
    let shaders = [&SCATTER_GENERATE, &GRASS_CULL, &GRASS_LIST, &SCATTER_DRAPE, &SCATTER_PLACE];
    throng_gpu::internal::assert_twins(&shaders, LAYOUTS, CONSTANTS);
}
