// The instances' records, by slot.

import package::abi::frame::frame;
import package::abi::instance::{HAS_TEAM_COLOR, Look, Playback, TRANSPARENCY_SHIFT};
import package::abi::model::Vertex;
import package::public::transform::ThrongTransform;
import package::resident::tables::{load_model_info, tables};

@group(0) @binding(3) var<storage, read> transforms: array<ThrongTransform>;
@group(0) @binding(4) var<storage, read> playbacks: array<Playback>;
@group(0) @binding(5) var<storage, read> looks: array<Look>;
@group(0) @binding(9) var<storage, read> user_data: array<vec4<f32>>;

// The buffer is short until a game sets some, and never reaches scattered models.
fn load_user_data(slot: u32) -> vec4<f32> {
    let last = arrayLength(&user_data) - 1u;
    return select(vec4(0.0), user_data[min(slot, last)], slot <= last);
}

fn unpack_look_color(packed: u32) -> vec3<f32> {
    let root = vec3<f32>((vec3(packed) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
    return root * root;
}

fn team_color_of(look: Look, model_address: u32) -> vec3<f32> {
    return select(load_model_info(model_address).team_color, unpack_look_color(look.team_color), look.team_color >= HAS_TEAM_COLOR);
}

fn instance_opacity(parts_and_transparency: u32) -> f32 {
    return 1.0 - f32(parts_and_transparency >> TRANSPARENCY_SHIFT) / 255.0;
}

fn is_part_hidden(parts_and_transparency: u32, vertex: Vertex) -> bool {
    let hidden_parts = parts_and_transparency % (1u << TRANSPARENCY_SHIFT);
    if hidden_parts == 0u {
        return false;
    }
    let part = (vertex.shape.y >> 16u) & 0xffu;
    let word = tables[frame.part_sets_address + 2u * hidden_parts + part / 128u][part / 32u % 4u];
    return ((word >> (part % 32u)) & 1u) != 0u;
}
