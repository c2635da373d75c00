// Where a quad lands in a view. Culling and drawing share it.

import package::abi::anchor::Anchor;
import package::sprite::ground::{lie_on_heights, lie_on_normal};
import package::sprite::records::{
    Extension, HAS_NORMAL, IS_AT_POINT, IS_MARKER, IS_ON_GROUND, IS_ON_SCREEN, IS_PIXEL_EXACT, IS_WORLD_SIZED, ImageRecord,
    Quad, ViewRecord,
};

@group(0) @binding(0) var<uniform> view: ViewRecord;
// Two readings of one buffer.
@group(0) @binding(1) var<storage, read> quads: array<Quad>;
@group(0) @binding(2) var<storage, read> extensions: array<Extension>;
@group(0) @binding(3) var<storage, read> images: array<ImageRecord>;
@group(0) @binding(4) var<storage, read> anchors: array<Anchor>;

// A corner and two edges in clip space. `px_per_unit` is 0 for a quad that is nowhere.
struct Placed {
    origin: vec4<f32>,
    across: vec4<f32>,
    down: vec4<f32>,
    px_per_unit: f32,
}

// Maps a layer's coordinates to pixels.
struct Space {
    center: vec2<f32>,
    center_px: vec2<f32>,
    turn: vec2<f32>,
}

fn turned(v: vec2<f32>, turn: vec2<f32>) -> vec2<f32> {
    return vec2(v.x * turn.x - v.y * turn.y, v.x * turn.y + v.y * turn.x);
}

fn layer_space(flags: u32) -> Space {
    if (flags & IS_ON_SCREEN) != 0u {
        return Space(vec2(0.0), vec2(0.0), vec2(view.scale_factor, 0.0));
    }
    return Space(view.camera_center, view.camera_center_px, view.camera_turn);
}

fn to_px(space: Space, point: vec2<f32>) -> vec2<f32> {
    return space.center_px + turned(point - space.center, space.turn);
}

fn px_from_clip(clip: vec4<f32>) -> vec2<f32> {
    return (clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * view.size_px;
}

fn place_flat(quad: Quad, space: Space, depth: f32) -> Placed {
    let axis = turned(unpack2x16snorm(quad.axis), space.turn);
    var origin = to_px(space, quad.origin);
    var across = axis * quad.size.x;
    var down = vec2(-axis.y, axis.x) * quad.size.y;
    if (quad.flags & IS_PIXEL_EXACT) != 0u {
        let far = floor(origin + across + down + 0.5);
        origin = floor(origin + 0.5);
        // Both corners snap, so that tiles meet at any zoom.
        if axis.y == 0.0 {
            across.x = far.x - origin.x;
            down.y = far.y - origin.y;
        }
    }
    let per_px = vec2(2.0, -2.0) / view.size_px;
    let corner = vec4(origin * per_px + vec2(-1.0, 1.0), depth, 1.0);
    return Placed(corner, vec4(across * per_px, 0.0, 0.0), vec4(down * per_px, 0.0, 0.0), length(space.turn));
}

fn along_ground(v: vec2<f32>, rise: f32) -> vec4<f32> {
    return view.clip_from_relative * vec4(v.x, rise, v.y, 0.0);
}

fn place_marker(quad: Quad, spot: vec4<u32>) -> Placed {
    var relative = bitcast<vec3<f32>>(spot.xyz) - view.eye;
    var scale = 1.0;
    if (quad.flags & IS_AT_POINT) == 0u {
        if spot.x >= arrayLength(&anchors) {
            return Placed();
        }
        let anchor = anchors[spot.x];
        if anchor.stamp != spot.y || (anchor.layers & view.layers) == 0u {
            return Placed();
        }
        scale = anchor.scale;
        relative = vec3(anchor.x, anchor.y, anchor.z) - view.eye;
        relative.y += bitcast<f32>(spot.z) * scale;
    }
    if length(relative) > min(bitcast<f32>(spot.w), view.draw_distance) {
        return Placed();
    }

    let center = view.clip_from_relative * vec4(relative, 1.0);
    let px_per_unit = view.pixels_per_unit * scale / max(abs(center.w), 1e-6);
    if (quad.flags & IS_ON_GROUND) != 0u {
        let axis = unpack2x16snorm(quad.axis) * scale;
        let level = mat3x2(quad.origin * scale, axis * quad.size.x, vec2(-axis.y, axis.x) * quad.size.y);
        var rise = vec3(0.0);
        if (quad.flags & HAS_NORMAL) != 0u {
            rise = lie_on_normal(quad.flags, level);
        } else if view.ground_texels_per_unit > 0.0 {
            rise = lie_on_heights(view, view.eye.xz + relative.xz, level);
        }
        return Placed(center + along_ground(level[0], rise.x), along_ground(level[1], rise.y), along_ground(level[2], rise.z), px_per_unit);
    }
    if center.w <= 0.0 || center.z < 0.0 || center.z > center.w {
        return Placed();
    }
    var space = Space(vec2(0.0), px_from_clip(center), vec2(px_per_unit, 0.0));
    if (quad.flags & IS_WORLD_SIZED) == 0u {
        // On a whole pixel, a thin bar keeps its look as it moves.
        space = Space(vec2(0.0), floor(space.center_px + 0.5), vec2(view.scale_factor, 0.0));
    }
    return place_flat(quad, space, center.z / center.w);
}

fn place(quad: Quad, slot: u32) -> Placed {
    if (quad.flags & IS_MARKER) != 0u {
        return place_marker(quad, extensions[slot + 1u].place);
    }
    return place_flat(quad, layer_space(quad.flags), 0.0);
}

// How far a shape's soft edge reaches past its quad, in shares of the quad.
fn soft_margin(quad: Quad, placed: Placed) -> vec2<f32> {
    // The ground is seen at a slant, which makes a pixel longer on it.
    let margin_px = select(0.5, 4.0, (quad.flags & IS_ON_GROUND) != 0u);
    return margin_px / (abs(quad.size) * placed.px_per_unit);
}

fn corner_of(placed: Placed, share: vec2<f32>) -> vec4<f32> {
    return placed.origin + placed.across * share.x + placed.down * share.y;
}
