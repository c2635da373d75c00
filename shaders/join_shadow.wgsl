// Brings the compute rasteriser's depth into a shadow map, straight from the visibility buffer.

@group(0) @binding(1) var<uniform> view: View;
@group(1) @binding(0) var<storage, read> visibility: array<vec2<u32>>;

@fragment
fn join_shadow(covered: Covered) -> @builtin(frag_depth) f32 {
    let key = visibility[u32(covered.position.y) * view.size_px.x + u32(covered.position.x)].y;
    if key == 0u {
        discard;
    }
    return bitcast<f32>(depth_key(view.flags, key));
}
