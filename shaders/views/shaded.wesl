// A pixel that the software rasteriser has shaded, on its way to the composite.

const NO_MATERIAL = 0xffffu;

struct Shaded {
    depth: f32,
    id: u32,
    color: vec4<f32>,
    // Index into the renderer's materials. Only the built-in one's pixels have a colour yet.
    material: u32,
}

fn pack_shaded(shaded: Shaded) -> vec4<u32> {
    let blue_and_material = pack2x16float(vec2(shaded.color.b, 0.0)) | (shaded.material << 16u);
    return vec4(bitcast<u32>(shaded.depth), shaded.id, pack2x16float(shaded.color.rg), blue_and_material);
}

fn unpack_shaded(texel: vec4<u32>) -> Shaded {
    return Shaded(bitcast<f32>(texel.x), texel.y, vec4(unpack2x16float(texel.z), unpack2x16float(texel.w).x, 1.0), texel.w >> 16u);
}
