// Reads one pixel of unit ids, with the generation that its slot has in this frame.

import package::abi::instance::GENERATION_SHIFT;
import package::resident::instances::playbacks;

struct PickRequest {
    pixel: vec2<u32>,
    // These two are filled in here.
    id: u32,
    generation: u32,
}

@group(0) @binding(0) var<storage, read_write> pick: PickRequest;
@group(0) @binding(1) var unit_ids: texture_2d<u32>;

@compute @workgroup_size(1)
fn read_pick() {
    let id = textureLoad(unit_ids, pick.pixel, 0).x;
    pick.id = id;
    pick.generation = playbacks[min(id - 1u, arrayLength(&playbacks) - 1u)].clip_and_flags >> GENERATION_SHIFT;
}
