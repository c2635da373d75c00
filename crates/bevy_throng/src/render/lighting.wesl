// Lights each different surface of a pixel once, as Bevy lights a mesh, and gives the samples that
// units cover the mean. Throng's SURFACE_WGSL is appended.

import bevy_pbr::render::mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT;
import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::pbr_functions::{apply_pbr_lighting, calculate_view, main_pass_post_lighting_processing};
import bevy_pbr::render::pbr_types::{STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new};
import bevy_pbr::render::view_transformations::{frag_coord_to_ndc, position_ndc_to_world};
@if(SCREEN_SPACE_AMBIENT_OCCLUSION)
import bevy_pbr::render::mesh_view_bindings::screen_space_ambient_occlusion_texture;
@if(SCREEN_SPACE_AMBIENT_OCCLUSION)
import bevy_pbr::ssao::utils::ssao_multibounce;

@if(MULTISAMPLED) @group(2) @binding(0) var first_halves: texture_multisampled_2d<u32>;
@if(MULTISAMPLED) @group(2) @binding(1) var second_halves: texture_multisampled_2d<u32>;
@if(MULTISAMPLED) @group(2) @binding(2) var depths: texture_depth_multisampled_2d;
@if(!MULTISAMPLED) @group(2) @binding(0) var first_halves: texture_2d<u32>;
@if(!MULTISAMPLED) @group(2) @binding(1) var second_halves: texture_2d<u32>;
@if(!MULTISAMPLED) @group(2) @binding(2) var depths: texture_depth_2d;

struct Lit {
    @location(0) color: vec4<f32>,
    @if(MULTISAMPLED)
    @builtin(sample_mask) samples: u32,
}

fn light(surface: ThrongStoredSurface, place: vec4<f32>) -> vec4<f32> {
    var input = pbr_input_new();
    input.frag_coord = place;
    input.world_position = vec4(position_ndc_to_world(frag_coord_to_ndc(place)), 1.0);
    input.is_orthographic = view.clip_from_view[3].w == 1.0;
    input.V = calculate_view(input.world_position, input.is_orthographic);
    input.N = surface.normal;
    input.world_normal = surface.normal;
    input.flags = select(0u, MESH_FLAGS_SHADOW_RECEIVER_BIT, surface.receives_shadows);
    input.diffuse_occlusion = vec3(surface.occlusion);
    input.material.flags |= STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    input.material.base_color = vec4(surface.base_color, 1.0);
    input.material.emissive = vec4(surface.emissive, 0.0);
    input.material.metallic = surface.metallic;
    input.material.perceptual_roughness = surface.roughness;
    @if(SCREEN_SPACE_AMBIENT_OCCLUSION) {
        let open = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(place.xy - view.viewport.xy), 0).r;
        input.diffuse_occlusion = min(input.diffuse_occlusion, ssao_multibounce(open, surface.base_color));
        // Lagarde and de Rousiers' specular occlusion, which Bevy's meshes have too.
        let exponent = exp2(-16.0 * surface.roughness * surface.roughness - 1.0);
        input.specular_occlusion = saturate(pow(max(dot(input.N, input.V), 1e-4) + open, exponent) - 1.0 + open);
    }
    var color = input.material.base_color;
    if !surface.unlit {
        color = apply_pbr_lighting(input);
    }
    return main_pass_post_lighting_processing(input, color);
}

@fragment
fn fragment(@builtin(position) place: vec4<f32>) -> Lit {
    let pixel = vec2<i32>(place.xy);
    var count = 1u;
    @if(MULTISAMPLED) {
        count = textureNumSamples(depths);
    }
    var left = 0u;
    for (var i = 0u; i < count; i++) {
        left |= u32(textureLoad(depths, pixel, i32(i)) > 0.0) << i;
    }
    var covered = 0u;
    var sum = vec4(0.0);
    while left != 0u {
        let sample = i32(firstTrailingBit(left));
        let first = textureLoad(first_halves, pixel, sample);
        var same = 1u << u32(sample);
        for (var others = left ^ same; others != 0u; others &= others - 1u) {
            let other = firstTrailingBit(others);
            same |= u32(all(textureLoad(first_halves, pixel, i32(other)) == first)) << other;
        }
        left ^= same;
        let surface = throng_stored_surface(first, textureLoad(second_halves, pixel, sample));
        if surface.is_drawn {
            // Where the four samples of MSAA lie, since a depth is that of its sample.
            let offset = vec2(vec4(-2.0, 6.0, -6.0, 2.0)[sample % 4], vec4(-6.0, -2.0, 2.0, 6.0)[sample % 4]) / 16.0;
            let at = vec4(place.xy + offset * f32(count == 4u), textureLoad(depths, pixel, sample), 1.0);
            sum += light(surface, at) * f32(countOneBits(same));
            covered |= same;
        }
    }
    if covered == 0u {
        discard;
    }
    var lit: Lit;
    lit.color = sum / f32(countOneBits(covered));
    @if(MULTISAMPLED) {
        lit.samples = covered;
    }
    return lit;
}
