// A point that markers follow. Hosts write it too, so its layout is promised.
struct Anchor {
    x: f32,
    y: f32,
    z: f32,
    scale: f32,
    stamp: u32,
    layers: u32,
}

// What a light needs of an anchor besides.
struct AnchorState {
    // A quaternion, in signed 16-bit shares.
    rotation: vec2<u32>,
    opacity: f32,
    unused: u32,
}
