// Translucency, as a share of samples.

import package::abi::model::Vertex;
import package::lib::math::stir;

// From 0 to below 1, spread evenly over any patch of pixels. All of a unit's surfaces share it, so
// a translucent unit shows no insides, and units differ, so one shows through another.
fn dither(pixel: vec2<u32>, slot: u32) -> f32 {
    return f32((pixel.x * 3242174889u + pixel.y * 2447445414u + slot * 2654435769u) >> 16u) / 65536.0;
}

// As bits: a run of a pixel's samples, which is on average this share of them.
fn covered_run(share: f32, threshold: f32, start: u32, samples: u32) -> u32 {
    let count = u32(clamp(ceil(share * f32(samples) - threshold), 0.0, f32(samples)));
    let run = ((1u << count) - 1u) << (start % samples);
    return (run | (run >> samples)) & ((1u << samples) - 1u);
}

// The samples that a translucent unit covers. Units start at different ones, so one shows through another.
fn unit_coverage(opacity: f32, pixel: vec2<u32>, slot: u32, samples: u32) -> u32 {
    return covered_run(opacity, dither(pixel, slot), slot, samples);
}

// Tells one layer of a unit's surfaces from another, by a triangle's first vertex.
fn layer_key(vertex: Vertex, slot: u32) -> u32 {
    return vertex.shape.x * 0x85ebca77u + (vertex.shape.y & 0xffffu) * 0xc2b2ae3du + slot;
}

// The samples that a blended surface covers. Each square of four pixels is even, and layers have nothing
// in common, so that they add up.
fn layer_coverage(opacity: f32, pixel: vec2<u32>, key: u32, samples: u32) -> u32 {
    let bits = stir(key + pixel.x / 2u * 3242174889u + pixel.y / 2u * 2447445414u);
    let quarter = 2u * ((pixel.x ^ pixel.y) % 2u) + pixel.y % 2u;
    return covered_run(opacity, f32((bits + (quarter << 30u)) >> 16u) / 65536.0, bits + quarter, samples);
}
