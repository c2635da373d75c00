// Packs a surface for a host to light. `public/surface.wesl` reads it.

import package::public::lighting::ThrongSurface;

fn store_surface(surface: ThrongSurface) -> vec4<u32> {
    let on_octahedron = surface.normal / max(dot(abs(surface.normal), vec3(1.0)), 1e-6);
    let outward = select(vec2(-1.0), vec2(1.0), on_octahedron.xy >= vec2(0.0));
    let square = on_octahedron.xy + outward * max(-on_octahedron.z, 0.0);
    let steps = vec2<u32>(round(2047.0 * (square + 1.0)));
    let flags = 1u | (u32(surface.unlit) << 1u) | (u32(surface.receives_shadows) << 2u);
    let emissive = min(surface.emissive, vec3(65504.0));
    return vec4(
        pack4x8unorm(vec4(sqrt(saturate(surface.base_color.rgb)), surface.roughness)),
        flags | (steps.x << 4u) | (steps.y << 20u),
        pack4x8unorm(vec4(surface.metallic, surface.occlusion, 0.0, 0.0)) | pack2x16float(vec2(0.0, emissive.r)),
        pack2x16float(emissive.gb),
    );
}

// Formats of 32-bit integers have no MSAA, so each word is cut in two.
fn split_surface(words: vec4<u32>) -> array<vec4<u32>, 2> {
    let shifts = vec4(0u, 16u, 0u, 16u);
    return array((words.xxyy >> shifts) & vec4(0xffffu), (words.zzww >> shifts) & vec4(0xffffu));
}
