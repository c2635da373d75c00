// The hardware rasteriser: one instanced draw for each LOD of each model. The renderer writes the
// entry points for each kind of pass, and they pass on only what it needs.

import package::abi::frame::MAX_LODS;
import package::abi::model::{COPIES_SHIFT, COPY_SHIFT, Vertex};
import package::abi::view::VIEW_REVERSED_DEPTH;
import package::material::dither::{layer_coverage, layer_key, unit_coverage};
import package::material::surface::Fragment;
import package::material::vertex::surface_vertex;
import package::passes::hardware::unit::load_listed_unit;
import package::public::lighting::ThrongSurface;
import package::resident::dress::{is_unworn, skin_of};
import package::resident::instances::{instance_opacity, is_part_hidden, looks, part_of};
import package::resident::tables::load_lod;
import package::resident::textures::{Uv, material_address, material_opacity};
import package::views::view::{view, viewport_depth};

override CLAMPS_DEPTH: bool = false;
override MULTISAMPLED: bool = true;

struct Interpolated {
    position: vec4<f32>,
    from_eye: vec3<f32>,
    normal: vec3<f32>,
    color: vec4<f32>,
    uv: vec2<f32>,
    // The material's address, the slot, and the LOD's id below the part.
    ids: vec3<u32>,
    previous_from_eye: vec3<f32>,
    // Under MSAA the others are found at a centroid, since a pixel's middle can lie far outside a small
    // triangle. These are at the middle, for derivatives: centroids are not a pixel apart.
    middle_from_eye: vec3<f32>,
    middle_uv: vec2<f32>,
    region_weights: vec4<f32>,
    model_position: vec3<f32>,
    layer_key: u32,
}

// Each vertex's `owner` names its LOD and model, since `first_instance` is an optional feature.
fn place_vertex(vertex: Vertex, owner: vec2<u32>, instance_index: u32) -> Interpolated {
    let lod_id = owner.x % (1u << COPY_SHIFT);
    let place = instance_index * ((owner.x >> COPIES_SHIFT) + 1u) + (owner.x >> COPY_SHIFT) % (1u << (COPIES_SHIFT - COPY_SHIFT));
    let unit = load_listed_unit(lod_id, owner.y, place);
    let instance = unit.instance;
    let placed = surface_vertex(instance, vertex);
    let is_hidden = unit.is_past_end || is_part_hidden(instance.look.parts_and_transparency, vertex) || is_unworn(instance.wardrobe, instance.choices, vertex);
    var position = select(placed.clip_position, vec4(2.0, 2.0, 2.0, 1.0), is_hidden);
    if CLAMPS_DEPTH {
        // Unclipped depth is an optional feature, so the fragment shader clips and finds the depth.
        position.z = 0.5 * position.w;
    }
    let material = material_address(instance.rig, load_lod(instance.model_address, lod_id % MAX_LODS), skin_of(instance.choices), vertex);
    return Interpolated(
        position,
        placed.from_eye,
        placed.normal,
        placed.color,
        placed.uv,
        vec3(material, instance.slot, lod_id | (part_of(vertex) << COPY_SHIFT)),
        placed.previous_from_eye,
        placed.from_eye,
        placed.uv,
        placed.region_weights,
        placed.model_position,
        layer_key(vertex, instance.slot),
    );
}

fn drawn_fragment(in: Interpolated, front_facing: bool) -> Fragment {
    let middle_uv = select(in.uv, in.middle_uv, MULTISAMPLED);
    let middle = select(in.from_eye, in.middle_from_eye, MULTISAMPLED);
    let uv = Uv(in.uv, dpdx(middle_uv), dpdy(middle_uv));
    return Fragment(
        in.from_eye,
        dpdx(middle),
        dpdy(middle),
        in.previous_from_eye,
        in.normal,
        in.color,
        uv,
        in.region_weights,
        in.model_position,
        in.ids.x,
        in.ids.z >> COPY_SHIFT,
        in.ids.y,
        in.ids.z % (1u << COPY_SHIFT),
        front_facing,
        false,
    );
}

fn unclamped_depth(in: Interpolated) -> f32 {
    let clip = view.clip_from_relative * vec4(in.from_eye, 1.0);
    return clip.z / clip.w;
}

fn is_past_far(depth: f32) -> bool {
    return select((depth > 1.0), (depth < 0.0), (view.flags & VIEW_REVERSED_DEPTH) != 0u);
}

fn clamped_depth(depth: f32) -> f32 {
    return viewport_depth(saturate(depth));
}

// The samples that a surface covers, as bits.
fn coverage(in: Interpolated, fragment: Fragment, surface: ThrongSurface, is_cutout: bool, samples: u32) -> u32 {
    let pixel = vec2<u32>(surface.pixel);
    var covered = unit_coverage(instance_opacity(looks[fragment.slot].parts_and_transparency), pixel, fragment.slot, samples);
    if is_cutout {
        let opacity = material_opacity(fragment.material_address, surface.base_color.a, fragment.front_facing);
        covered &= layer_coverage(opacity, pixel, in.layer_key, samples);
    }
    return covered;
}
