// Brings the software rasteriser's depth into a shadow map, straight from the visibility buffer.

import package::views::fullscreen::ViewportPoint;
import package::views::visibility::load_visibility;

@fragment
fn composite_depth(point: ViewportPoint) -> @builtin(frag_depth) f32 {
    let visible = load_visibility(vec2<u32>(point.position.xy));
    if !visible.is_covered {
        discard;
    }
    return visible.depth;
}
