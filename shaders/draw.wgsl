// The hardware rasteriser: one instanced draw for each level of each model. The renderer writes the
// fragment shader's entry point for each kind of pass.

struct Interpolated {
    @builtin(position) @invariant position: vec4<f32>,
    // Under MSAA a pixel's middle can lie far outside a small triangle.
    @location(0) @interpolate(perspective, centroid) from_eye: vec3<f32>,
    @location(1) @interpolate(perspective, centroid) normal: vec3<f32>,
    @location(2) @interpolate(perspective, centroid) color: vec4<f32>,
    @location(3) @interpolate(perspective, centroid) uv: vec2<f32>,
    // The material's address, the slot and the level's id.
    @location(4) @interpolate(flat) ids: vec3<u32>,
    @location(5) @interpolate(perspective, centroid) previous_from_eye: vec3<f32>,
}

// Each vertex names its level and model, since `first_instance` is an optional feature.
@vertex
fn place_vertex(
    @location(0) shape: vec4<u32>,
    @location(1) surface: vec4<u32>,
    @location(2) owner: vec2<u32>,
    @builtin(instance_index) instance: u32,
) -> Interpolated {
    let vertex = Vertex(shape, surface);
    let level_id = owner.x % (1u << COPY_SHIFT);
    let list = level_list_index(view.index, level_id);
    let place = instance * ((owner.x >> COPIES_SHIFT) + 1u) + (owner.x >> COPY_SHIFT) % (1u << (COPIES_SHIFT - COPY_SHIFT));
    let last_place = lists[list + 1u] - lists[list + 2u] - 1u;
    let unit = load_drawn_unit(lists[lists[list] + min(place, last_place)], owner.y);
    let placed = surface_vertex(unit, vertex);
    let is_hidden = place > last_place || is_part_hidden(unit.look.parts_and_transparency, vertex);
    let position = select(placed.clip_position, vec4(2.0, 2.0, 2.0, 1.0), is_hidden);
    let material = material_address(unit.rig, load_level(unit.model_address, level_id % MAX_LEVELS), vertex);
    return Interpolated(position, placed.from_eye, placed.normal, placed.color, placed.uv, vec3(material, unit.slot, level_id), placed.previous_from_eye);
}

fn drawn_fragment(in: Interpolated, front_facing: bool) -> Fragment {
    let uv = Uv(in.uv, dpdx(in.uv), dpdy(in.uv));
    return Fragment(in.from_eye, dpdx(in.from_eye), dpdy(in.from_eye), in.previous_from_eye, in.normal, in.color, uv, in.ids.x, in.ids.y, in.ids.z, front_facing, false);
}

// The samples that a surface covers, as bits.
fn coverage(fragment: Fragment, surface: ThrongSurface, is_cutout: bool, samples: u32) -> u32 {
    var opacity = unit_opacity(looks[fragment.slot].parts_and_transparency);
    if is_cutout {
        opacity *= material_opacity(fragment.material_address, surface.base_color.a, fragment.front_facing);
    }
    let count = u32(clamp(ceil(opacity * f32(samples) - dither(vec2<u32>(surface.pixel), fragment.slot)), 0.0, f32(samples)));
    // Units start at different samples, so one ghost shows through another.
    let run = ((1u << count) - 1u) << (fragment.slot % samples);
    return (run | run >> samples) & ((1u << samples) - 1u);
}
