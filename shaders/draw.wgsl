// The hardware rasteriser: one instanced draw for each level of each model.

struct Interpolated {
    @builtin(position) @invariant position: vec4<f32>,
    // Under MSAA a pixel's middle can lie far outside a small triangle.
    @location(0) @interpolate(perspective, centroid) normal: vec3<f32>,
    @location(1) @interpolate(perspective, centroid) color: vec4<f32>,
    @location(2) @interpolate(perspective, centroid) uv: vec2<f32>,
    @location(3) @interpolate(flat) material_address: u32,
}

// Each vertex names its level and model, since `first_instance` is an optional feature.
@vertex
fn place_vertex(
    @location(0) shape: vec4<u32>,
    @location(1) surface: vec4<u32>,
    @location(2) level_id_and_model: vec2<u32>,
    @builtin(instance_index) instance: u32,
) -> Interpolated {
    let vertex = Vertex(shape, surface);
    let level_id = level_id_and_model.x;
    let model_address = level_id_and_model.y;
    let slot = lists[lists[level_list_index(view.index, level_id)] + instance];
    let look = looks[slot];
    let rig = load_rig(model_address);
    let placed = surface_vertex(model_address, load_unit(slot, rig, view.eye), look, vertex);
    let position = select(placed.clip_position, vec4(2.0, 2.0, 2.0, 1.0), is_part_hidden(look.hidden_parts, vertex));
    let material = material_address(rig, load_level(model_address, level_id % MAX_LEVELS), vertex);
    return Interpolated(position, placed.normal, placed.color, placed.uv, material);
}

fn base_color(in: Interpolated) -> vec4<f32> {
    return in.color * base_color_texel(in.material_address, Uv(in.uv, dpdx(in.uv), dpdy(in.uv)));
}

@fragment
fn shade_opaque(in: Interpolated, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    return light_surface(base_color(in).rgb, in.normal, front_facing);
}

@fragment
fn shade_cutout(in: Interpolated, @builtin(front_facing) front_facing: bool) -> @location(0) vec4<f32> {
    let color = base_color(in);
    if is_cut_out(in.material_address, color.a, front_facing) {
        discard;
    }
    return light_surface(color.rgb, in.normal, front_facing);
}

@fragment
fn test_cutout(in: Interpolated, @builtin(front_facing) front_facing: bool) {
    if is_cut_out(in.material_address, base_color(in).a, front_facing) {
        discard;
    }
}
