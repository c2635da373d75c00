// Builds a view's depth pyramid. Each texel holds the farthest of the nearest occluders below it,
// as a number that grows with distance under either depth convention.

import package::abi::view::VIEW_REVERSED_DEPTH;
import package::views::view::view;
import package::views::visibility::{load_visibility, view_samples};

// Depth of the nearer units. Each of these two is one texel where it has no part.
@if(!multisampled) @group(0) @binding(2) var hardware_depth: texture_2d<f32>;
@if(!multisampled) @group(0) @binding(4) var host_depth: texture_2d<f32>;
@if(multisampled) @group(0) @binding(2) var hardware_depth: texture_multisampled_2d<f32>;
@if(multisampled) @group(0) @binding(4) var host_depth: texture_multisampled_2d<f32>;
// Where the view starts in the host's depth, and which sources take part.
@group(0) @binding(5) var<uniform> sources: Sources;
@group(0) @binding(6) var finer: texture_2d<f32>;
@group(0) @binding(7) var coarser: texture_storage_2d<r32float, write>;

struct Sources {
    host_origin_px: vec2<u32>,
    flags: u32,
    // Of those two textures.
    sample_count: u32,
}

const FROM_HARDWARE = 1u;
const FROM_COMPUTE = 2u;
const FROM_HOST = 4u;

// What hides all of a pixel's samples.
fn nearest_at(pixel: vec2<u32>) -> f32 {
    let reversed = (view.flags & VIEW_REVERSED_DEPTH) != 0u;
    let outwards = select(1.0, -1.0, reversed);
    let far = select(1.0, 0.0, reversed);
    var drawn = -1.0;
    // Where a texture has one sample, this counts its mip levels.
    for (var sample = 0; sample < i32(sources.sample_count); sample++) {
        var nearest = far;
        if (sources.flags & FROM_HARDWARE) != 0u {
            nearest = min(nearest, outwards * textureLoad(hardware_depth, pixel, sample).x);
        }
        if (sources.flags & FROM_HOST) != 0u {
            let stored = textureLoad(host_depth, sources.host_origin_px + pixel, sample).x;
            nearest = min(nearest, outwards * saturate((stored - view.depth_range.x) / view.depth_range.y));
        }
        drawn = max(drawn, nearest);
    }
    if (sources.flags & FROM_COMPUTE) == 0u {
        return drawn;
    }
    var computed = -1.0;
    for (var sample = 0u; sample < view_samples(); sample++) {
        computed = max(computed, outwards * load_visibility(pixel, sample).depth);
    }
    return min(drawn, computed);
}

// The pyramid has one size whatever the view's, so a texel takes every pixel that it touches.
@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) texel: vec3<u32>) {
    let side = textureDimensions(coarser);
    let first = texel.xy * view.size_px / side;
    let end = ((texel.xy + 1u) * view.size_px + side - 1u) / side;
    var farthest = -1.0;
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            farthest = max(farthest, nearest_at(vec2(x, y)));
        }
    }
    textureStore(coarser, texel.xy, vec4(farthest));
}

@compute @workgroup_size(8, 8)
fn reduce(@builtin(global_invocation_id) texel: vec3<u32>) {
    if all(texel.xy < textureDimensions(coarser)) {
        let at = texel.xy * 2u;
        let upper = max(textureLoad(finer, at, 0).x, textureLoad(finer, at + vec2(1u, 0u), 0).x);
        let lower = max(textureLoad(finer, at + vec2(0u, 1u), 0).x, textureLoad(finer, at + 1u, 0).x);
        textureStore(coarser, texel.xy, vec4(max(upper, lower)));
    }
}
