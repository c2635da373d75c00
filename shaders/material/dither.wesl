// From 0 to below 1, spread evenly over any patch of pixels. All of a unit's surfaces share it, so
// a translucent unit shows no insides, and units differ, so one shows through another.
fn dither(pixel: vec2<u32>, slot: u32) -> f32 {
    return f32((pixel.x * 3242174889u + pixel.y * 2447445414u + slot * 2654435769u) >> 16u) / 65536.0;
}
