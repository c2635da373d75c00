// Shades each pixel of the visibility buffer once, and empties it for the next frame. The pixels of
// a host's material keep only their ids, for its own fragment shader.

import package::abi::frame::MAX_LODS;
import package::abi::lists::SHADE_TILE_PX;
import package::abi::model::JOB_TRIANGLE_BITS;
import package::abi::view::VIEW_DEPTH_ONLY;
import package::material::resolve::resolve;
import package::material::surface::{shown_color, surface_of};
import package::public::lighting::throng_builtin;
import package::resident::tables::load_settings;
import package::views::jobs::load_job;
import package::views::shaded::{NO_MATERIAL, Shaded, pack_shaded};
import package::views::view::view;
import package::views::visibility::{clear_visibility, load_visibility};

@group(2) @binding(1) var shaded_pixels: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(SHADE_TILE_PX, SHADE_TILE_PX)
fn shade(@builtin(global_invocation_id) pixel: vec3<u32>) {
    if any(pixel.xy >= view.size_px) {
        return;
    }
    let visible = load_visibility(pixel.xy);
    var shaded = Shaded(0.0, 0u, vec4(0.0), NO_MATERIAL);
    if visible.is_covered {
        clear_visibility(pixel.xy);
        let job = load_job(visible.id >> JOB_TRIANGLE_BITS);
        shaded = Shaded(visible.depth, visible.id, vec4(0.0), load_settings(job.lod_id / MAX_LODS).material);
        if shaded.material == 0u && (view.flags & VIEW_DEPTH_ONLY) == 0u {
            let fragment = resolve(job, visible.id, vec2<i32>(pixel.xy));
            let surface = surface_of(fragment);
            shaded.color = shown_color(throng_builtin(surface), fragment, surface);
        }
    }
    textureStore(shaded_pixels, pixel.xy, pack_shaded(shaded));
}
