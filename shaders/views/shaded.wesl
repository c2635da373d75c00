// A pixel or a sample that the software rasteriser has shaded, on its way to the composite.

// A pixel's side has this many places to shade at.
const POINT_STEPS = 32u;
const FULL_COVERAGE = 16u;
const OF_HOSTS_MATERIAL = 0x200000u;

struct Shaded {
    depth: f32,
    id: u32,
    // Only the built-in material's pixels have a colour yet.
    color: vec3<f32>,
    material: u32,
    // 0 where nothing is drawn. It is less than full only in a supersampled view.
    coverage: u32,
    // Where in the pixel it is shaded.
    point: vec2<u32>,
}

fn pack_shaded(shaded: Shaded) -> vec4<u32> {
    let of_host = shaded.material != 0u;
    let marks = (shaded.coverage << 16u) | select(0u, OF_HOSTS_MATERIAL, of_host) | (shaded.point.x << 22u) | (shaded.point.y << 27u);
    let third = select(pack2x16float(shaded.color.rg), shaded.material, of_host);
    return vec4(bitcast<u32>(shaded.depth), shaded.id, third, pack2x16float(vec2(shaded.color.b, 0.0)) | marks);
}

fn unpack_shaded(texel: vec4<u32>) -> Shaded {
    let color = vec3(unpack2x16float(texel.z), unpack2x16float(texel.w).x);
    let material = select(0u, texel.z, (texel.w & OF_HOSTS_MATERIAL) != 0u);
    return Shaded(bitcast<f32>(texel.x), texel.y, color, material, (texel.w >> 16u) & 31u, (vec2(texel.w) >> vec2(22u, 27u)) & vec2(31u));
}
