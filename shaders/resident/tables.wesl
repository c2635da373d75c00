// Reading the records of models and pages. They share one buffer because a stage may bind only eight.

import package::abi::frame::{PAGE_SLOTS, frame};
import package::abi::model::{Clip, Lod, ModelInfo, Page, Rig, Settings, Socket, Vertex};

@group(0) @binding(2) var<storage, read> tables: array<vec4<u32>>;

// Covers the rounding of rotations and half floats.
const RADIUS_MARGIN = 1.004;

fn float_word(address: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(tables[address]);
}

fn table_float(index: u32) -> f32 {
    return float_word(index / 4u)[index % 4u];
}

fn load_rig(model_address: u32) -> Rig {
    let a = tables[model_address];
    let b = tables[model_address + 1u];
    return Rig(a.x, a.y, bitcast<f32>(a.z), a.w, b.x, b.y, b.z, b.w);
}

fn load_model_info(model_address: u32) -> ModelInfo {
    let a = tables[model_address + 2u];
    let b = tables[model_address + 3u];
    return ModelInfo(bitcast<f32>(a.x), a.y, a.z, a.w, bitcast<vec3<f32>>(b.xyz), b.w);
}

fn load_lod(model_address: u32, lod: u32) -> Lod {
    let a = float_word(model_address + 4u + 2u * lod);
    let b = tables[model_address + 5u + 2u * lod];
    return Lod(a.x, a.y, a.z, 0u, b.x, b.y, b.z, b.w);
}

fn load_clip(model: ModelInfo, clip: u32) -> Clip {
    let a = tables[model.clips_address + clip];
    return Clip(a.x, a.y, bitcast<f32>(a.z), bitcast<f32>(a.w));
}

fn load_socket(model: ModelInfo, socket: u32) -> Socket {
    let at = model.sockets_address + 4u * socket;
    return Socket(mat3x4(float_word(at), float_word(at + 1u), float_word(at + 2u)), tables[at + 3u].x);
}

fn load_settings(model_index: u32) -> Settings {
    let a = tables[frame.settings_address + model_index];
    return Settings(a.x, a.y, bitcast<f32>(a.z), a.w);
}

fn load_vertex(address: u32) -> Vertex {
    return Vertex(tables[address], tables[address + 1u]);
}

fn unpack_page(word: vec4<u32>) -> Page {
    return Page(word.x, word.y, word.z, word.w & 0xffu, word.w >> 8u);
}

fn load_page(page: u32) -> Page {
    return unpack_page(tables[frame.pages_address + page]);
}

// The first page of the model with this index.
fn load_model_page(model_index: u32) -> Page {
    return unpack_page(tables[frame.models_address + model_index]);
}

fn model_address_of(slot: u32) -> u32 {
    return load_page(slot / PAGE_SLOTS).model_address;
}

// A moment between two frames.
struct FrameSample {
    address: u32,
    fraction: f32,
}

fn next_frame(sample: FrameSample) -> u32 {
    return sample.address + u32(sample.fraction > 0.0);
}

fn pose_center(sample: FrameSample) -> vec3<f32> {
    let before = float_word(sample.address).xyz;
    return before + (float_word(next_frame(sample)).xyz - before) * sample.fraction;
}

// From the pose's middle, in model units. It holds the whole of the frame's clip.
fn pose_radius(model: ModelInfo, sample: FrameSample) -> f32 {
    return table_float(model.radius_bias + sample.address);
}

fn sample_morph(rig: Rig, sample: FrameSample, morph: u32) -> f32 {
    let first = rig.weight_bias + morph;
    return mix(table_float(first + sample.address * rig.morph_count), table_float(first + next_frame(sample) * rig.morph_count), sample.fraction);
}
