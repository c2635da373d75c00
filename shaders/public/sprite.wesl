// What a sprite material's WGSL sees.

@group(0) @binding(7) var sprite_sampler: sampler;
@group(1) @binding(0) var sprite_texture: texture_2d<f32>;

// What a material's `shade` is given.
struct SpriteFragment {
    color: vec4<f32>,
    uv: vec2<f32>,
    position_px: vec2<f32>,
}

// The hook. It stands in where a material has none of its own.
fn shade(fragment: SpriteFragment) -> vec4<f32> {
    return fragment.color;
}
