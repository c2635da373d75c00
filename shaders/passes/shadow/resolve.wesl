// Moves the software rasteriser's depth into a texture that lighting can read, with the hardware's
// where that has drawn any, and empties the visibility buffer.

import package::abi::lists::TILE_PX;
import package::views::lists::has_hardware_casters;
import package::views::view::view;
import package::views::visibility::{clear_visibility, load_visibility};

@group(2) @binding(2) var hardware_depth: texture_2d<f32>;
@group(2) @binding(3) var raster_map: texture_storage_2d<r32float, write>;

@compute @workgroup_size(TILE_PX, TILE_PX)
fn resolve_map(@builtin(global_invocation_id) texel: vec3<u32>) {
    if any(texel.xy >= view.size_px) {
        return;
    }
    let visible = load_visibility(texel.xy, 0u);
    var depth = visible.depth;
    if visible.is_covered {
        clear_visibility(texel.xy, 0u);
    }
    if has_hardware_casters(view.index, view.flags) {
        depth = min(depth, textureLoad(hardware_depth, texel.xy, 0).x);
    }
    textureStore(raster_map, texel.xy, vec4(depth));
}
