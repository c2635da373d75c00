//! What bind group 1 holds, and the debug views.

use throng_gpu::{shader_constants, shader_records};

shader_constants! {
    THRONG_PRIVATE_ENCODES_SRGB = 1;
    THRONG_PRIVATE_MAPS_TONES = 2;
    THRONG_PRIVATE_HAS_ENVIRONMENT = 4;
    THRONG_PRIVATE_ROW_TEXELS = 2048;
    THRONG_PRIVATE_LIGHT_INDEX_BITS = 18;
    THRONG_PRIVATE_LIGHT_LEVEL_SHIFT = 27;
    THRONG_PRIVATE_FIRST_RANGE_EXPONENT = 117;
    THRONG_PRIVATE_ENVIRONMENT_SIDE = 256;
    THRONG_PRIVATE_ENVIRONMENT_STEPS = 5;
    SHOW_LEVEL = 1;
    SHOW_RASTER = 2;
    SHOW_NORMALS = 3;
    SHOW_UNIT_ID = 4;
}

/// Over all steps of roughness.
pub(crate) const ENVIRONMENT_TEXELS: u32 = 256 * 256 + 64 * 64 + 3 * 32 * 32;

shader_records! {
    ThrongPrivateLighting {
        previous_clip_from_relative: [[f32; 4]; 4],
        light_axes: [[f32; 4]; 3],
        environment_axes: [[f32; 4]; 3],
        cascades: [[f32; 4]; 4],
        shadow_sources: [u32; 4],
        camera: [f32; 4],
        eye: [f32; 3],
        flags: u32,
        forward: [f32; 3],
        shadow_distance: f32,
        to_sun: [f32; 3],
        cascade_count: u32,
        sun_color: [f32; 3],
        environment_scale: f32,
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
        layers: u32,
        light_scale: f32,
        light_levels: u32,
        cluster_mask: u32,
        first_light: u32,
        first_cluster: u32,
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::DRAW], LAYOUTS, CONSTANTS);
}
