// What a unit wears: its skin, its outfits and the colours of its regions.

import package::abi::frame::frame;
import package::abi::instance::{HAS_TEAM_COLOR, Look};
import package::abi::model::{COLORED_SHIFT, MAX_REGIONS, OutfitPart, Rig, SKIN_MASK, Vertex, Wardrobe};
import package::lib::math::linear_from_srgb;
import package::resident::instances::{extras, part_of, unpack_look_color};
import package::resident::tables::{float_word, tables};

// Some model has regions, skins or outfits.
override VARIETY: bool = true;

// The brightness of black paint, so that a black region takes a colour and its noise stays small.
const PAINT_FLOOR = 0.02;

fn has_wardrobe(rig: Rig) -> bool {
    return VARIETY && rig.wardrobe_address != 0u;
}

fn load_wardrobe(rig: Rig) -> Wardrobe {
    if !has_wardrobe(rig) {
        return Wardrobe(1u, 0u, MAX_REGIONS, 0u);
    }
    let a = tables[rig.wardrobe_address];
    return Wardrobe(a.x, a.y, a.z, a.w);
}

// Its choices, and then three colours. The fourth is in their top bytes.
fn load_dress(rig: Rig, slot: u32) -> vec4<u32> {
    if !has_wardrobe(rig) || slot >= frame.dress_slots {
        return vec4(0u);
    }
    return extras[slot];
}

fn skin_of(choices: u32) -> u32 {
    return choices & SKIN_MASK;
}

// Whether a vertex belongs to an option of an outfit that is not the one chosen.
fn is_unworn(wardrobe: Wardrobe, choices: u32, vertex: Vertex) -> bool {
    if wardrobe.parts_address == 0u {
        return false;
    }
    let a = tables[wardrobe.parts_address + part_of(vertex)];
    let part = OutfitPart(a.x, a.y, a.z, 0u);
    return ((part.options >> ((choices >> part.shift) & part.mask)) & 1u) == 0u;
}

// In sRGB, with linear alpha.
fn vertex_color(wardrobe: Wardrobe, choices: u32, vertex: Vertex) -> vec4<f32> {
    if wardrobe.skin_count == 1u {
        return unpack4x8unorm(vertex.surface.z);
    }
    let index = vertex.surface.z + skin_of(choices);
    return unpack4x8unorm(tables[index / 4u][index % 4u]);
}

// Gives each region its unit's colour. Within a region that is scaled by the paint's brightness, which
// keeps folds and shading. At its edge, and where a far vertex stands for more than the region, the
// region's share of the paint is swapped for the colour, which keeps the mean.
fn recolor(base: vec3<f32>, weights: vec4<f32>, rig: Rig, dress: vec4<u32>, look: Look) -> vec3<f32> {
    let wardrobe = load_wardrobe(rig);
    let brightness = max(base.r, max(base.g, base.b)) + PAINT_FLOOR;
    var swapped = base;
    var inside = vec4(0.0);
    for (var region = 0u; region < wardrobe.region_count; region++) {
        let is_team = region == wardrobe.team_region;
        let has_color = select(((dress.x >> (COLORED_SHIFT + region)) & 1u) != 0u, look.team_color >= HAS_TEAM_COLOR, is_team);
        if has_color && weights[region] > 0.0 {
            let stored = select(unpack4x8unorm(dress.yzww[region]).rgb, vec3<f32>(dress.yzw >> vec3(24u)) / 255.0, region == 3u);
            let color = select(linear_from_srgb(stored), unpack_look_color(look.team_color), is_team);
            let painted = float_word(rig.wardrobe_address + 1u + skin_of(dress.x) * wardrobe.region_count + region);
            swapped += (color - painted.rgb) * weights[region];
            // No two regions weigh that much in one place.
            if weights[region] > 0.75 {
                inside = vec4(color * (brightness / (painted.a + PAINT_FLOOR)), smoothstep(0.75, 1.0, weights[region]));
            }
        }
    }
    // Too bright a colour is dimmed, which keeps its hue.
    let shaded = inside.rgb / max(1.0, max(inside.r, max(inside.g, inside.b)));
    return mix(saturate(swapped), shaded, inside.a);
}
