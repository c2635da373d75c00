// Stands in for a material's own function.
fn shade(fragment: SpriteFragment) -> vec4<f32> {
    return fragment.color;
}
