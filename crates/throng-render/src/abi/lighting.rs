//! What bind group 1 holds, and the debug views.

use throng_gpu::{shader_constants, shader_records};

shader_constants! {
    THRONG_PRIVATE_ENCODES_SRGB = 1;
    THRONG_PRIVATE_MAPS_TONES = 2;
    SHOW_LEVEL = 1;
    SHOW_RASTER = 2;
    SHOW_NORMALS = 3;
    SHOW_UNIT_ID = 4;
}

shader_records! {
    ThrongPrivateLighting {
        previous_clip_from_relative: [[f32; 4]; 4],
        light_axes: [[f32; 4]; 3],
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
        padding: u32,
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
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::DRAW], LAYOUTS, CONSTANTS);
}
