// How a marker lies on sloping ground.

import package::sprite::records::{NORMAL_SHIFT, ViewRecord};

@group(0) @binding(11) var ground_heights: texture_2d<f32>;

fn height_at(view: ViewRecord, at: vec2<f32>) -> f32 {
    let texel = (at - view.ground_origin) * view.ground_texels_per_unit;
    let sides = vec2<f32>(textureDimensions(ground_heights)).xyxy;
    var lines = floor(texel).xyxy + vec4(0.0, 0.0, 1.0, 1.0);
    if view.ground_repeats != 0u {
        lines -= floor((lines + 0.5) / sides) * sides;
    }
    let inside = vec4<u32>(clamp(lines, vec4(0.0), sides - 1.0));
    let near = vec2(textureLoad(ground_heights, inside.xy, 0).r, textureLoad(ground_heights, inside.xw, 0).r);
    let far = vec2(textureLoad(ground_heights, inside.zy, 0).r, textureLoad(ground_heights, inside.zw, 0).r);
    let rows = mix(near, far, fract(texel.x));
    return mix(rows.x, rows.y, fract(texel.y));
}

// A quad's corner is given from its anchor. Each result is the height of that corner over the
// anchor, and the rise along each of its two edges.
fn lie_on_heights(view: ViewRecord, anchor: vec2<f32>, quad: mat3x2<f32>) -> vec3<f32> {
    var heights: array<f32, 10>;
    for (var i = 0u; i < 10u; i++) {
        heights[i] = height_at(view, anchor + select(quad * vec3(1.0, 0.5 * f32(i % 3u), 0.5 * f32(i / 3u)), vec2(0.0), i == 9u));
    }
    let rise = vec2(heights[5] - heights[3], heights[7] - heights[1]);
    // It rests on the highest of nine points, so a hollow does not bury its rim, nor a hump its middle.
    var corner = heights[0];
    for (var i = 1u; i < 9u; i++) {
        corner = max(corner, heights[i] - 0.5 * dot(rise, vec2(f32(i % 3u), f32(i / 3u))));
    }
    return vec3(corner - heights[9], rise);
}

fn lie_on_normal(flags: u32, quad: mat3x2<f32>) -> vec3<f32> {
    let lean = vec2<f32>((vec2(flags) >> vec2(NORMAL_SHIFT, NORMAL_SHIFT + 9u)) & vec2(511u)) / 255.0 - 1.0;
    return -lean * inverseSqrt(max(1.0 - dot(lean, lean), 0.01)) * quad;
}
