// The instances' records, by slot.

import package::abi::frame::frame;
import package::abi::instance::{HAS_TEAM_COLOR, Look, Playback, TRANSPARENCY_SHIFT};
import package::abi::model::Vertex;
import package::public::transform::ThrongTransform;
import package::resident::tables::{load_model_info, tables};

@group(0) @binding(3) var<storage, read> transforms: array<ThrongTransform>;
@group(0) @binding(4) var<storage, read> playbacks: array<Playback>;
@group(0) @binding(5) var<storage, read> looks: array<Look>;
// The dresses, and then the game's own numbers.
@group(0) @binding(9) var<storage, read> extras: array<vec4<u32>>;

// There is none until a game sets some, and it never reaches scattered models.
fn load_user_data(slot: u32) -> vec4<f32> {
    if slot >= frame.user_data_slots {
        return vec4(0.0);
    }
    return bitcast<vec4<f32>>(extras[frame.dress_slots + slot]);
}

fn part_of(vertex: Vertex) -> u32 {
    return (vertex.shape.y >> 16u) & 0xffu;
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
    let part = part_of(vertex);
    let word = tables[frame.part_sets_address + 2u * hidden_parts + part / 128u][part / 32u % 4u];
    return ((word >> (part % 32u)) & 1u) != 0u;
}
