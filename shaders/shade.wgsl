// Shades each pixel of the visibility buffer once, and empties it for the next frame.

@group(1) @binding(0) var<storage, read_write> visibility: array<vec2<u32>>;
@group(1) @binding(1) var<storage, read> vertices: array<Vertex>;
// Negative where nothing is drawn.
@group(1) @binding(2) var shaded_depth: texture_storage_2d<r32float, write>;
@group(1) @binding(3) var shaded_color: texture_storage_2d<rgba16float, write>;

fn shade_triangle(id: u32, pixel: vec2<i32>) -> vec4<f32> {
    let job = load_job(id >> JOB_TRIANGLE_BITS);
    let triangle = id % (1u << JOB_TRIANGLE_BITS);
    let unit_in_job = (triangle * job.cluster.per_triangle) >> 20u;
    let indices = tables[job.cluster.triangles_address + triangle - unit_in_job * job.cluster.triangle_count];
    let slot = lists[job.first_unit + unit_in_job];
    let rig = load_rig(job.model_address);
    let unit = load_unit(slot, rig, view.eye);
    let look = looks[slot];
    let a = surface_vertex(job.model_address, unit, look, vertices[indices.x]);
    let b = surface_vertex(job.model_address, unit, look, vertices[indices.y]);
    let c = surface_vertex(job.model_address, unit, look, vertices[indices.z]);

    let inverse_w = 1.0 / vec3(a.clip_position.w, b.clip_position.w, c.clip_position.w);
    let weights = barycentrics(snap_to_grid(a.clip_position), snap_to_grid(b.clip_position), snap_to_grid(c.clip_position), inverse_w, pixel);
    let texel = base_color_texel(material_address(rig, job.level, vertices[indices.x]), interpolate_uv(mat3x2(a.uv, b.uv, c.uv), weights));
    let albedo = mat3x3(a.color.rgb, b.color.rgb, c.color.rgb) * weights.at * texel.rgb;
    let front_facing = weights.front_facing || job.cluster.facing == FACING_FRONT;
    return light_surface(albedo, mat3x3(a.normal, b.normal, c.normal) * weights.at, front_facing);
}

@compute @workgroup_size(SHADE_TILE_PX, SHADE_TILE_PX)
fn shade(@builtin(global_invocation_id) pixel: vec3<u32>) {
    if any(pixel.xy >= view.size_px) {
        return;
    }
    let index = pixel.y * view.size_px.x + pixel.x;
    let nearest = visibility[index];
    if nearest.y == 0u {
        textureStore(shaded_depth, pixel.xy, vec4(-1.0));
        return;
    }
    visibility[index] = vec2(0u);
    textureStore(shaded_depth, pixel.xy, vec4(bitcast<f32>(depth_key(view.flags, nearest.y))));
    textureStore(shaded_color, pixel.xy, shade_triangle(~nearest.x, vec2<i32>(pixel.xy)));
}
