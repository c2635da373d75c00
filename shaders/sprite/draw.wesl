// Draws images, glyphs and shapes with one pipeline. Colours are linear and premultiplied.

import package::public::sprite::{SpriteFragment, shade, sprite_sampler, sprite_texture};
import package::sprite::place::{
    Placed, corner_of, extensions, images, layer_space, place, px_from_clip, quads, soft_margin, to_px, turned,
    view,
};
import package::sprite::records::{
    Extension, IMAGE_INDEX_MASK, IS_ADDITIVE, IS_CLIPPED, IS_DEPTH_TESTED, IS_ON_GROUND, IS_OPAQUE, IS_PIXEL_EXACT,
    IS_STYLED, ImageRecord, KIND_GLYPH, KIND_MASK, KIND_SHAPE, KIND_TEXTURE, Quad, SHARP_REACH, TRUE_REACH,
};

// Every branch before a derivative depends on flat values, so a triangle takes it as one.
diagnostic(off, derivative_uniformity);

override ENCODE_SRGB = false;
override IS_MULTISAMPLED = false;
override HAS_HOOK = false;

@group(0) @binding(5) var<storage, read> visible_slots: array<u32>;
@group(0) @binding(6) var pages: texture_2d_array<f32>;

struct Varyings {
    @builtin(position) position: vec4<f32>,
    // Texture coordinates, or pixels from a shape's middle; then the place in the clip rectangle,
    // from -1 to 1.
    @location(0) coordinates: vec4<f32>,
    @location(1) @interpolate(flat) color: vec4<f32>,
    // The page, or else NOT_PLAIN; the flags; the page again, or where a bar's fill ends.
    @location(2) @interpolate(flat) choices: vec3<u32>,
    // An image's limits in the texture; a glyph's pixels a texel, growth and sharpening; or a
    // shape's half size, radius and border in pixels.
    @location(3) @interpolate(flat) measures: vec4<f32>,
    // A shape's border and track.
    @location(4) @interpolate(flat) colors: vec4<u32>,
    @location(5) share: vec2<f32>,
}

const NOT_PLAIN = 0xffffffffu;

fn premultiplied(srgba: u32) -> vec4<f32> {
    let color = unpack4x8unorm(srgba);
    let light = select(pow((color.rgb + 0.055) / 1.055, vec3(2.4)), color.rgb / 12.92, color.rgb <= vec3(0.04045));
    return vec4(light * color.a, color.a);
}

fn pack_color(color: vec4<f32>) -> vec2<u32> {
    return vec2(pack2x16unorm(color.rg), pack2x16unorm(color.ba));
}

fn unpack_color(words: vec2<u32>) -> vec4<f32> {
    return vec4(unpack2x16unorm(words.x), unpack2x16unorm(words.y));
}

fn shape_vertex(quad: Quad, style: vec4<u32>, placed: Placed, corner: vec2<f32>) -> Varyings {
    var out: Varyings;
    out.share = corner + soft_margin(quad, placed) * (2.0 * corner - 1.0);
    let half = 0.5 * abs(quad.size) * placed.px_per_unit;
    let radius_and_border = clamp(bitcast<vec2<f32>>(style.xy) * placed.px_per_unit, vec2(0.0), vec2(min(half.x, half.y)));
    out.coordinates = vec4((2.0 * out.share - 1.0) * half, 0.0, 0.0);
    out.measures = vec4(half, radius_and_border);
    out.colors = vec4(pack_color(premultiplied(style.z)), pack_color(premultiplied(style.w)));
    let side = 2.0 * bitcast<f32>(quad.source) - 1.0;
    // A full or empty bar shows no trace of the other colour.
    let fill_end = side * select(half.x - radius_and_border.y, half.x + 8.0, abs(side) >= 1.0);
    out.choices = vec3(NOT_PLAIN, quad.flags, bitcast<u32>(fill_end));
    return out;
}

fn image_vertex(quad: Quad, style: vec4<u32>, placed: Placed, corner: vec2<f32>) -> Varyings {
    let kind = quad.flags & KIND_MASK;
    var image = ImageRecord(vec4(0.0, 0.0, 1.0, 1.0), vec2(0.0), vec2(1.0), 0u, 0u, 0u, 0u);
    if kind != KIND_TEXTURE {
        image = images[quad.source & IMAGE_INDEX_MASK];
    }
    var crop = vec4(0.0, 0.0, 1.0, 1.0);
    if (quad.flags & IS_STYLED) != 0u && kind != KIND_GLYPH {
        crop = bitcast<vec4<f32>>(style);
    }
    let shown = clamp(image.kept, crop.xyxy, crop.zwzw);
    let in_image = mix(shown.xy, shown.zw, corner);

    var out: Varyings;
    out.share = (in_image - crop.xy) / (crop.zw - crop.xy);
    out.coordinates = vec4(image.uv_origin + image.uv_size * in_image, 0.0, 0.0);
    out.measures = image.uv_origin.xyxy + image.uv_size.xyxy * shown;
    if kind == KIND_GLYPH {
        let px_per_texel = abs(quad.size.x) * placed.px_per_unit / (image.uv_size.x * f32(textureDimensions(pages).x));
        let growth = bitcast<f32>(style.x);
        // However small the text, its soft edge must end inside the quad.
        let sharpness = max(px_per_texel, 0.5 / (TRUE_REACH - growth));
        out.measures = vec4(sharpness, growth, select(0.0, 0.75, px_per_texel > 1.0 && growth < 1.0), 0.0);
    }
    let unusual = KIND_MASK | IS_PIXEL_EXACT | IS_CLIPPED | select(IS_OPAQUE, 0u, image.is_opaque != 0u);
    let is_plain = (quad.flags & unusual) == 0u && !ENCODE_SRGB && !HAS_HOOK;
    out.choices = vec3(select(NOT_PLAIN, image.page, is_plain), quad.flags, image.page);
    return out;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let slot = visible_slots[index / 4u];
    let quad = quads[slot];
    let corner = vec2<f32>(vec2(index, index >> 1u) & vec2(1u));
    let placed = place(quad, slot);
    var extension: Extension;
    if (quad.flags & (IS_STYLED | IS_CLIPPED)) != 0u {
        extension = extensions[slot + 1u];
    }

    var out: Varyings;
    if (quad.flags & KIND_MASK) == KIND_SHAPE {
        out = shape_vertex(quad, extension.style, placed, corner);
    } else {
        out = image_vertex(quad, extension.style, placed, corner);
    }
    out.position = corner_of(placed, out.share);
    if (quad.flags & IS_DEPTH_TESTED) == 0u {
        out.position.z = view.near_depth * out.position.w;
    }
    out.color = premultiplied(quad.color | select(0u, 0xff000000u, (quad.flags & IS_OPAQUE) != 0u));
    if out.choices.x != NOT_PLAIN && (quad.flags & IS_ADDITIVE) != 0u {
        out.color.a = 0.0;
    }
    if (quad.flags & IS_CLIPPED) != 0u {
        let clip = bitcast<vec4<f32>>(extension.place);
        let space = layer_space(quad.flags);
        let from_middle_px = px_from_clip(out.position) - to_px(space, 0.5 * (clip.xy + clip.zw));
        let from_middle = turned(from_middle_px, space.turn * vec2(1.0, -1.0)) / dot(space.turn, space.turn);
        out.coordinates = vec4(out.coordinates.xy, 2.0 * from_middle / (clip.zw - clip.xy));
    }
    return out;
}

// Under MSAA a pixel's middle may lie outside its quad, and so in another image.
fn uv_within(in: Varyings) -> vec2<f32> {
    if IS_MULTISAMPLED {
        return clamp(in.coordinates.xy, in.measures.xy, in.measures.zw);
    }
    return in.coordinates.xy;
}

fn nearest_texel(in: Varyings, size: vec2<u32>) -> vec2<u32> {
    let limits = in.measures * vec2<f32>(size).xyxy;
    return vec2<u32>(min(max(in.coordinates.xy * vec2<f32>(size), limits.xy + 0.01), limits.zw - 0.01));
}

fn image_texel(in: Varyings) -> vec4<f32> {
    let is_exact = (in.choices.y & IS_PIXEL_EXACT) != 0u;
    if (in.choices.y & KIND_MASK) == KIND_TEXTURE {
        if is_exact {
            return textureLoad(sprite_texture, nearest_texel(in, textureDimensions(sprite_texture)), 0);
        }
        return textureSample(sprite_texture, sprite_sampler, in.coordinates.xy);
    }
    if is_exact {
        return textureLoad(pages, nearest_texel(in, textureDimensions(pages)), in.choices.z, 0);
    }
    return textureSample(pages, sprite_sampler, uv_within(in), in.choices.z);
}

fn glyph_coverage(in: Varyings) -> f32 {
    if IS_MULTISAMPLED && any(in.share != saturate(in.share)) {
        return 0.0;
    }
    let field = 2.0 * textureSampleLevel(pages, sprite_sampler, in.coordinates.xy, in.choices.z, 0.0) - 1.0;
    let median = max(min(field.r, field.g), min(max(field.r, field.g), field.b)) * SHARP_REACH;
    let inside = field.a * TRUE_REACH;
    // The true distance bounds the sharp one, whose channels can clash away from the edge.
    let sharp = clamp(median, inside - in.measures.z, inside + in.measures.z);
    return saturate((sharp + in.measures.y) * in.measures.x + 0.5);
}

fn shape_color(in: Varyings) -> vec4<f32> {
    let point = in.coordinates.xy;
    let past = abs(point) - in.measures.xy + in.measures.z;
    let past_corner = max(past, vec2(0.0));
    let outside = length(past_corner) + min(max(past.x, past.y), 0.0) - in.measures.z;
    var sharpness = 1.0;
    if (in.choices.y & IS_ON_GROUND) != 0u {
        let to_side = select(vec2(0.0, 1.0), vec2(1.0, 0.0), past.x > past.y);
        let outward = select(to_side, past_corner, all(past > vec2(0.0))) * select(vec2(1.0), vec2(-1.0), point < vec2(0.0));
        sharpness = length(outward) / length(vec2(dot(outward, dpdx(point)), dot(outward, dpdy(point))));
    }
    // What is thinner than a pixel fades instead.
    let covered = min(saturate(0.5 - outside * sharpness), 2.0 * min(in.measures.x, in.measures.y));
    let inner = min(saturate(0.5 - (outside + in.measures.w) * sharpness), covered);
    let fill = mix(unpack_color(in.colors.zw), in.color, saturate(bitcast<f32>(in.choices.z) - point.x + 0.5));
    return fill * inner + unpack_color(in.colors.xy) * (covered - inner);
}

fn encode_srgb(color: vec4<f32>) -> vec4<f32> {
    let alpha = select(color.a, 1.0, color.a <= 0.0);
    let light = max(color.rgb / alpha, vec3(0.0));
    let encoded = select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
    return vec4(encoded * alpha, color.a);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    // Most pixels end here, having read seven values.
    if in.choices.x != NOT_PLAIN {
        return textureSample(pages, sprite_sampler, uv_within(in), in.choices.x) * in.color;
    }

    let flags = in.choices.y;
    var color: vec4<f32>;
    if (flags & KIND_MASK) == KIND_SHAPE {
        color = shape_color(in);
    } else if (flags & KIND_MASK) == KIND_GLYPH {
        color = in.color * glyph_coverage(in);
    } else {
        color = image_texel(in) * in.color;
        color.a = select(color.a, 1.0, (flags & IS_OPAQUE) != 0u);
    }
    color = shade(SpriteFragment(color, in.share, in.position.xy));
    if ENCODE_SRGB {
        color = encode_srgb(color);
    }
    color.a = select(color.a, 0.0, (flags & IS_ADDITIVE) != 0u);
    // Blending nothing does what `discard` would, and keeps the early depth test.
    return select(color, vec4(0.0), any(abs(in.coordinates.zw) > vec2(1.0)));
}
