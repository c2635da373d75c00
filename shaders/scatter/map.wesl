// Maps are filtered by hand: 32-bit floats need an optional feature for that, and samplers round.

// A map that is not there has no texels.
struct MapInfo {
    origin: vec2<f32>,
    size: vec2<u32>,
    texels_per_unit: f32,
    repeats: u32,
    unused: vec2<u32>,
}

struct Taps {
    indices: vec4<u32>,
    past: vec2<f32>,
}

@group(0) @binding(1) var<storage, read> heights: array<f32>;

fn find_taps(map: MapInfo, at: vec2<f32>) -> Taps {
    let texel = (at - map.origin) * map.texels_per_unit;
    let sides = vec2<f32>(map.size).xyxy;
    var lines = floor(texel).xyxy + vec4(0.0, 0.0, 1.0, 1.0);
    if map.repeats != 0u {
        lines -= floor((lines + 0.5) / sides) * sides;
    }
    let inside = vec4<u32>(clamp(lines, vec4(0.0), sides - 1.0));
    return Taps(inside.xzxz + inside.yyww * map.size.x, texel - floor(texel));
}

fn blend_taps(taps: Taps, corners: vec4<f32>) -> f32 {
    let rows = corners.xz + (corners.yw - corners.xz) * taps.past.x;
    return rows.x + (rows.y - rows.x) * taps.past.y;
}

fn ground_height(map: MapInfo, at: vec2<f32>) -> f32 {
    if map.size.x == 0u {
        return 0.0;
    }
    let taps = find_taps(map, at);
    return blend_taps(taps, vec4(heights[taps.indices.x], heights[taps.indices.y], heights[taps.indices.z], heights[taps.indices.w]));
}

// The slope across one texel, which has no steps at the texels' borders.
fn ground_normal(map: MapInfo, at: vec2<f32>) -> vec3<f32> {
    let half = vec2(0.5 / map.texels_per_unit, 0.0);
    let fall = vec2(
        ground_height(map, at - half.xy) - ground_height(map, at + half.xy),
        ground_height(map, at - half.yx) - ground_height(map, at + half.yx),
    ) * map.texels_per_unit;
    return normalize(vec3(fall.x, 1.0, fall.y));
}
