// Brings the software rasteriser's pixels into the host's pass, through its depth test. The renderer
// writes the fragment shader's entry point for each kind of pass.

import package::abi::model::JOB_TRIANGLE_BITS;
import package::material::resolve::resolve;
import package::material::surface::Fragment;
import package::views::fullscreen::ViewportPoint;
import package::views::jobs::load_job;
import package::views::shaded::{NO_MATERIAL, Shaded, unpack_shaded};
import package::views::view::viewport_depth;

@group(2) @binding(0) var shaded_pixels: texture_2d<u32>;

fn shaded_at(point: ViewportPoint) -> Shaded {
    return unpack_shaded(textureLoad(shaded_pixels, vec2<u32>(point.pixel), 0));
}

fn shaded_depth(shaded: Shaded) -> f32 {
    return viewport_depth(shaded.depth);
}

fn has_material(shaded: Shaded) -> bool {
    return shaded.material != NO_MATERIAL;
}

fn shaded_fragment(point: ViewportPoint, shaded: Shaded) -> Fragment {
    return resolve(load_job(shaded.id >> JOB_TRIANGLE_BITS), shaded.id, vec2<i32>(point.pixel));
}
