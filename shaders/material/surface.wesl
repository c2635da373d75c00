// From an interpolated point of a triangle to the surface that a material shades.

import package::abi::frame::MAX_LODS;
import package::abi::material::{FLAT_SHADED, HAS_DETAIL_MAPS, HAS_LEVEL_UVS, UNLIT, USES_TEXTURE};
import package::abi::model::RECEIVES_SHADOWS;
import package::lib::math::{hue, linear_from_srgb, normalize_or_zero};
import package::material::dither::dither;
import package::material::vertex::TRACKS_MOTION;
import package::public::lighting::{ThrongSurface, throng_private_encode, throng_private_lighting, throng_to_camera};
import package::resident::dress::{VARIETY, load_dress, load_wardrobe, recolor, skin_of};
import package::resident::instances::{load_user_data, looks, team_color_of, unpack_look_color};
import package::resident::tables::{load_model_page, load_rig, load_settings};
import package::resident::textures::{Uv, load_factors, load_material, material_uv, sample_details, sample_map, sample_regions};
import package::views::view::view;

struct Fragment {
    from_eye: vec3<f32>,
    // Its change from one pixel to the next.
    along_x: vec3<f32>,
    along_y: vec3<f32>,
    previous_from_eye: vec3<f32>,
    normal: vec3<f32>,
    color: vec4<f32>,
    stored_uv: Uv,
    region_weights: vec4<f32>,
    model_position: vec3<f32>,
    material_address: u32,
    part: u32,
    slot: u32,
    lod_id: u32,
    front_facing: bool,
    by_compute: bool,
}

// As a share of the viewport, with Y down.
fn viewport_place(clip_from_relative: mat4x4<f32>, from_eye: vec3<f32>) -> vec2<f32> {
    let clip = clip_from_relative * vec4(from_eye, 1.0);
    return clip.xy / max(clip.w, 1e-6) * vec2(0.5, -0.5) + 0.5;
}

// The tangents come from how position and UV change over the screen, so no vertex stores any, and
// they are right under any skinning.
fn bend_normal(normal: vec3<f32>, fragment: Fragment, uv: Uv, bent: vec3<f32>) -> vec3<f32> {
    let flip = sign(uv.along_x.x * uv.along_y.y - uv.along_x.y * uv.along_y.x);
    let size = max(max(length(uv.along_x), length(uv.along_y)), 1e-20);
    let rising_u = normalize_or_zero((fragment.along_x * uv.along_y.y - fragment.along_y * uv.along_x.y) * (flip / size));
    let falling_v = (fragment.along_x * uv.along_y.x - fragment.along_y * uv.along_x.x) * (flip / size);
    let tangent = normalize_or_zero(rising_u - normal * dot(normal, rising_u));
    let bitangent = cross(normal, tangent);
    return normalize_or_zero(tangent * bent.x + bitangent * (bent.y * sign(dot(bitangent, falling_v))) + normal * max(bent.z, 1e-3));
}

// Of the triangle's front. The screen's axes cannot tell which side that is, since a view may be mirrored.
fn face_normal(fragment: Fragment, surface: ThrongSurface) -> vec3<f32> {
    let across = cross(normalize_or_zero(fragment.along_x), normalize_or_zero(fragment.along_y));
    let is_front = (dot(across, throng_to_camera(surface)) > 0.0) == fragment.front_facing;
    // Under MSAA, neighbouring pixels may be shaded at points in one line.
    return select(surface.normal, normalize_or_zero(select(-across, across, is_front)), dot(across, across) > 1e-6);
}

fn surface_of(fragment: Fragment) -> ThrongSurface {
    let factors = load_factors(fragment.material_address);
    let model_index = fragment.lod_id / MAX_LODS;
    let model_address = load_model_page(model_index).model_address;
    let rig = load_rig(model_address);
    let has_regions = load_wardrobe(rig).region_count > 0u;
    let look = looks[fragment.slot];
    var surface: ThrongSurface;
    surface.position = view.eye + fragment.from_eye;
    surface.from_eye = fragment.from_eye;
    surface.normal = normalize_or_zero(fragment.normal);
    surface.base_color = fragment.color;
    surface.region_weights = select(vec4(0.0), fragment.region_weights, has_regions);
    surface.metallic = factors.metallic;
    surface.roughness = factors.roughness;
    surface.occlusion = factors.occlusion;
    surface.emissive = factors.emissive;
    surface.unlit = (factors.flags & UNLIT) != 0u;
    if (factors.flags & FLAT_SHADED) != 0u {
        surface.normal = face_normal(fragment, surface);
    }

    if fragment.material_address >= USES_TEXTURE {
        let material = load_material(fragment.material_address);
        let uv = material_uv(material, fragment.stored_uv);
        var texel = sample_map(material.base_color_map, uv);
        if (factors.flags & HAS_LEVEL_UVS) == 0u {
            surface.has_uv = true;
            surface.uv = uv.at;
            surface.uv_dx = uv.along_x;
            surface.uv_dy = uv.along_y;
        } else if texel.a < 1.0 {
            // In a LOD's own texture, alpha is the share that does not take the team colour.
            texel = vec4(texel.rgb * mix(team_color_of(look, model_address), vec3(1.0), texel.a), 1.0);
        }
        surface.base_color *= texel;
        if has_regions {
            surface.region_weights = sample_regions(material, uv);
        }
        if (factors.flags & HAS_DETAIL_MAPS) != 0u {
            let details = sample_details(material, uv);
            surface.metallic *= details.metallic_roughness.b;
            surface.roughness *= details.metallic_roughness.g;
            surface.occlusion = mix(1.0, details.occlusion, material.occlusion_strength);
            surface.emissive *= details.emissive;
            if material.normal_map != 0u {
                let bent = (details.normal * 2.0 - 1.0) * vec3(vec2(material.normal_scale), 1.0);
                surface.normal = bend_normal(surface.normal, fragment, uv, bent);
            }
        }
    }
    surface.normal *= select(-1.0, 1.0, fragment.front_facing);
    surface.tint = unpack_look_color(look.tint);
    let dress = load_dress(rig, fragment.slot);
    if any(surface.region_weights > vec4(0.0)) {
        surface.base_color = vec4(recolor(surface.base_color.rgb, surface.region_weights, rig, dress, look), surface.base_color.a);
    }
    if VARIETY {
        surface.base_color *= vec4(surface.tint, 1.0);
    }

    // The compiler drops whichever of these a material does not read.
    let place = viewport_place(view.clip_from_relative, fragment.from_eye);
    surface.receives_shadows = (load_settings(model_index).flags & RECEIVES_SHADOWS) != 0u;
    surface.team_color = team_color_of(look, model_address);
    surface.part = fragment.part;
    surface.material = load_material(fragment.material_address).named_index;
    surface.skin = skin_of(dress.x);
    surface.model_position = fragment.model_position;
    surface.user_data = load_user_data(fragment.slot);
    surface.unit_index = fragment.slot;
    surface.level = fragment.lod_id % MAX_LODS;
    surface.pixel = place * vec2<f32>(view.size_px);
    if TRACKS_MOTION {
        surface.motion = place - viewport_place(throng_private_lighting.previous_clip_from_relative, fragment.previous_from_eye);
    }
    return surface;
}

const SHOW_LEVEL = 1u;
const SHOW_RASTER = 2u;
const SHOW_NORMALS = 3u;
const SHOW_UNIT_ID = 4u;

// A surface's colour, or what a debug view shows in its place.
fn shown_color(color: vec4<f32>, fragment: Fragment, surface: ThrongSurface) -> vec4<f32> {
    let show = throng_private_lighting.show;
    if show == 0u {
        return color;
    }
    var label = vec3(f32(!fragment.by_compute), 0.55, f32(fragment.by_compute));
    if show == SHOW_LEVEL {
        label = hue(f32(surface.level) / 7.5);
    } else if show == SHOW_UNIT_ID {
        label = 0.25 + 0.75 * hue(dither(vec2(0u), fragment.slot));
    }
    label *= 0.7 + 0.3 * abs(dot(surface.normal, throng_to_camera(surface)));
    return throng_private_encode(linear_from_srgb(select(label, surface.normal * 0.5 + 0.5, show == SHOW_NORMALS)));
}
