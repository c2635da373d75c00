// Shades each triangle of each pixel once, and empties the visibility buffer. The pixels of a host's
// material keep only their ids, for its own fragment shader. A workgroup takes one tile, and lists
// it for the composite if anything covers it.

import package::abi::frame::MAX_LODS;
import package::abi::lists::TILE_PX;
import package::abi::model::JOB_TRIANGLE_BITS;
import package::abi::view::{VIEW_DEPTH_ONLY, VIEW_REVERSED_DEPTH};
import package::material::resolve::resolve;
import package::material::stored::store_surface;
import package::material::surface::{shown_color, surface_of};
import package::public::lighting::throng_builtin;
import package::resident::tables::load_settings;
import package::views::jobs::load_job;
import package::views::samples::{SAMPLES, sample_position};
import package::views::shaded::{FULL_COVERAGE, POINT_STEPS, Shaded, pack_shaded};
import package::views::tiles::{Tiles, corner_index};
import package::views::view::view;
import package::views::visibility::{Visible, band_rows, clear_visibility, load_visibility};

// A pixel's samples become one colour and a coverage. Otherwise each has a layer, for MSAA.
override RESOLVES: bool = false;
// Nothing is lit. Each sample has a second layer, with its surface.
override STORES_SURFACES: bool = false;

@group(2) @binding(2) var shaded_pixels: texture_storage_2d_array<rgba32uint, write>;
@group(2) @binding(3) var<storage, read_write> tiles: Tiles;

var<workgroup> tile_is_covered: atomic<u32>;

fn list_tile(tile: vec2<u32>) {
    let first = atomicAdd(&tiles.index_count, 6u);
    atomicStore(&tiles.instance_count, 1u);
    // Mesa's software driver ignores an index buffer's own offset in an indirect draw.
    atomicStore(&tiles.first_index, 8u);
    for (var i = 0u; i < 6u; i++) {
        tiles.indices[first + i] = corner_index(tile + ((vec2(0x32u, 0x2cu) >> vec2(i)) & vec2(1u)));
    }
}

// The samples that show the triangle are given as bits. Unless that is all of them, its point is the first.
fn shade_triangle(pixel: vec2<u32>, visible: Visible, samples: u32) -> Shaded {
    let first = sample_position(firstTrailingBit(samples)) * (POINT_STEPS / 16u);
    let point = select(first, vec2(POINT_STEPS / 2u), countOneBits(samples) == SAMPLES);
    let job = load_job(visible.id >> JOB_TRIANGLE_BITS);
    var shaded = Shaded(visible.depth, visible.id, vec3(0.0), load_settings(job.lod_id / MAX_LODS).material, FULL_COVERAGE, point);
    if STORES_SURFACES {
        let stored = store_surface(surface_of(resolve(job, visible.id, pixel, point, SAMPLES > 1u)));
        for (var left = samples; left != 0u; left &= left - 1u) {
            textureStore(shaded_pixels, pixel, SAMPLES + firstTrailingBit(left), stored);
        }
    } else if shaded.material == 0u && (view.flags & VIEW_DEPTH_ONLY) == 0u {
        let fragment = resolve(job, visible.id, pixel, point, SAMPLES > 1u && !RESOLVES);
        let surface = surface_of(fragment);
        shaded.color = shown_color(throng_builtin(surface), fragment, surface).rgb;
    }
    return shaded;
}

fn shade_pixel(pixel: vec2<u32>, covered: u32) {
    var nearest: Shaded;
    // The built-in material's colours, and the number of its samples.
    var sum = vec4(0.0);
    var left = covered;
    while left != 0u {
        let visible = load_visibility(pixel, firstTrailingBit(left));
        var same = left & (~left + 1u);
        for (var others = left ^ same; others != 0u; others &= others - 1u) {
            let other = firstTrailingBit(others);
            same |= u32(load_visibility(pixel, other).id == visible.id) << other;
        }
        left ^= same;
        var shaded = shade_triangle(pixel, visible, same);
        sum += vec4(shaded.color, f32(shaded.material == 0u)) * f32(countOneBits(same));
        for (; same != 0u; same &= same - 1u) {
            let sample = firstTrailingBit(same);
            shaded.depth = load_visibility(pixel, sample).depth;
            clear_visibility(pixel, sample);
            if !RESOLVES {
                textureStore(shaded_pixels, pixel, sample, pack_shaded(shaded));
            } else if nearest.coverage == 0u || (shaded.depth > nearest.depth) == ((view.flags & VIEW_REVERSED_DEPTH) != 0u) {
                nearest = shaded;
            }
        }
    }
    if RESOLVES {
        nearest.color = sum.rgb / max(sum.a, 1.0);
        nearest.coverage = countOneBits(covered) * FULL_COVERAGE / SAMPLES;
        textureStore(shaded_pixels, pixel, 0u, pack_shaded(nearest));
    } else {
        for (var empty = ~covered & ((1u << SAMPLES) - 1u); empty != 0u; empty &= empty - 1u) {
            textureStore(shaded_pixels, pixel, firstTrailingBit(empty), vec4(0u));
        }
    }
}

// A thread takes four pixels, so that a workgroup is small enough for the registers that shading takes.
const GROUP_PX = TILE_PX / 2u;

@compute @workgroup_size(GROUP_PX, GROUP_PX)
fn shade(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let rows = band_rows();
    if tile.y * TILE_PX < rows.x || tile.y * TILE_PX >= rows.y {
        return;
    }
    if all(thread.xy == vec2(0u)) {
        atomicStore(&tile_is_covered, 0u);
    }
    workgroupBarrier();
    let corner = tile.xy * TILE_PX + thread.xy;
    var covered = vec4(0u);
    for (var i = 0u; i < 4u; i++) {
        let pixel = corner + vec2(i % 2u, i / 2u) * GROUP_PX;
        var samples = 0u;
        for (var sample = 0u; sample < SAMPLES && all(pixel < view.size_px); sample++) {
            samples |= u32(load_visibility(pixel, sample).is_covered) << sample;
        }
        covered = vec4(covered.yzw, samples);
    }
    if any(covered != vec4(0u)) && atomicExchange(&tile_is_covered, 1u) == 0u {
        list_tile(tile.xy);
    }
    workgroupBarrier();
    if atomicLoad(&tile_is_covered) == 0u {
        return;
    }
    for (var i = 0u; i < 4u; i++) {
        let pixel = corner + vec2(i % 2u, i / 2u) * GROUP_PX;
        if all(pixel < view.size_px) {
            shade_pixel(pixel, covered.x);
        }
        covered = covered.yzwx;
    }
}
