// Shades each pixel of the visibility buffer once, and empties it for the next frame. The pixels of
// a host's material keep only their ids, for its own fragment shader.

@group(2) @binding(0) var<storage, read_write> visibility: array<vec2<u32>>;
@group(2) @binding(1) var shaded: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(SHADE_TILE_PX, SHADE_TILE_PX)
fn shade(@builtin(global_invocation_id) pixel: vec3<u32>) {
    if any(pixel.xy >= view.size_px) {
        return;
    }
    let index = pixel.y * view.size_px.x + pixel.x;
    let nearest = visibility[index];
    if nearest.y == 0u {
        textureStore(shaded, pixel.xy, vec4(0u, 0u, 0u, NO_MATERIAL << 16u));
        return;
    }
    visibility[index] = vec2(0u);
    let job = load_job(nearest.x >> JOB_TRIANGLE_BITS);
    let material = load_settings(job.level_id / MAX_LEVELS).material;
    var color = vec4(0.0);
    if material == 0u && (view.flags & VIEW_DEPTH_ONLY) == 0u {
        let fragment = resolve(job, nearest.x, vec2<i32>(pixel.xy));
        let surface = surface_of(fragment);
        color = shown_color(throng_builtin(surface), fragment, surface);
    }
    let blue_and_material = pack2x16float(vec2(color.b, 0.0)) | material << 16u;
    textureStore(shaded, pixel.xy, vec4(depth_key(view.flags, nearest.y), nearest.x, pack2x16float(color.rg), blue_and_material));
}
