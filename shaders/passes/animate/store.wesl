// Writing `poses`.

import package::abi::frame::frame;
import package::abi::pose::{BLEND_RECORD_PAIRS, POSE_KIND_SHIFT};
import package::resident::poses::{Placed, poses, record_sample, record_weights};
import package::resident::tables::{FrameSample, pose_center};

fn store_quad(address: u32, quad: vec4<f32>) {
    poses[address] = bitcast<vec2<u32>>(quad.xy);
    poses[address + 1u] = bitcast<vec2<u32>>(quad.zw);
}

fn store_pose(slot: u32, kind: u32, address: u32, detail: u32) {
    poses[frame.first_pose + slot] = vec2((kind << POSE_KIND_SHIFT) | address, detail);
}

// The blends' records come first, then those of the attachments that do not blend, then the frozen units'.
fn blend_record(index: u32) -> u32 {
    return frame.first_blend_record + BLEND_RECORD_PAIRS * index;
}

fn store_placed(record: u32, placed: Placed, radius: f32) {
    store_quad(record, vec4(placed.placement.position, placed.placement.scale));
    store_quad(record + 2u, placed.placement.rotation);
    store_quad(record + 4u, vec4(placed.to_center, radius));
}

fn store_radius(record: u32, radius_bits: u32) {
    poses[record + 5u].y = radius_bits;
}

fn store_weights(record: u32, weights: vec4<f32>) {
    store_quad(record + 6u, weights);
}

fn store_sample(record: u32, index: u32, sample: FrameSample) {
    poses[record + 8u + index] = vec2(sample.address, bitcast<u32>(sample.fraction));
}

// The middle of a record's pose, in model space. Posing from local tracks keeps it.
fn record_center(record: u32) -> vec3<f32> {
    let weights = record_weights(record);
    var center = vec3(0.0);
    for (var i = 0u; i < 4u; i++) {
        if weights[i] > 0.0 {
            center += pose_center(record_sample(record, i)) * weights[i];
        }
    }
    return center;
}
