// Chooses the blended units to pose from local tracks: those whose mix would show in some view, the
// largest first, as far as the budget goes.

import package::abi::frame::frame;
import package::abi::view::VIEW_CULLS;
import package::lib::grid::group_index;
import package::passes::animate::clips::GROUP_SIZE;
import package::passes::animate::steps::blends;
import package::resident::instances::looks;
import package::resident::poses::Placed;
import package::views::view::views;

@group(0) @binding(23) var<storage, read_write> choice: Choice;

const KEY_DIGITS = 4u;
const DIGIT_VALUES = 256u;
const SIZES_PER_OCTAVE = 8.0;

struct Tally {
    posed_units: atomic<u32>,
    refused_units: atomic<u32>,
    used_matrices: atomic<u32>,
    // Matrices in the budget that the digits found so far leave.
    room: u32,
    // The key of the first unit that does not fit, found a digit at a time; 0 if all do.
    cutoff: u32,
    digits_found: u32,
}

struct Demand {
    // The bits of the unit's diagonal as a multiple of the allowed error, where that is largest.
    size: atomic<u32>,
    error: f32,
    // Not this unit's: the nth job of the pose pass is a blend's index and its first matrix.
    job: vec2<u32>,
}

struct Choice {
    tally: Tally,
    matrices_by_digit: array<atomic<u32>, DIGIT_VALUES>,
    demands: array<Demand>,
}

// `reach` from the placement's position holds the unit, whichever way it is posed.
fn size_in_errors(slot: u32, placed: Placed, radius: f32, diagonal: f32, reach: f32) -> u32 {
    var size = 0.0;
    for (var v = 0u; v < frame.view_count; v++) {
        let origin = vec4(placed.placement.position - views[v].eye, 1.0);
        var inside = views[v].draw_distance - length(origin.xyz);
        if (views[v].flags & VIEW_CULLS) != 0u {
            for (var i = 0; i < 6; i++) {
                inside = min(inside, dot(views[v].planes[i], origin));
            }
        }
        if inside >= -reach && (looks[slot].layers & views[v].layers) != 0u {
            let w_row = views[v].w_row;
            let nearest_w = dot(w_row, origin + vec4(placed.to_center, 0.0)) - radius * placed.placement.scale * length(w_row.xyz);
            size = max(size, diagonal * views[v].pixels_per_unit / (max(nearest_w, 1e-6) * max(views[v].max_error_px, 1e-6)));
        }
    }
    return bitcast<u32>(size);
}

// Larger units have greater keys, and the slot settles ties the same way every frame. 0 is a unit
// that needs no posing.
fn key_of(index: u32) -> u32 {
    if index >= frame.blend_count {
        return 0u;
    }
    let size = bitcast<f32>(atomicLoad(&choice.demands[index].size));
    if size * choice.demands[index].error <= 1.0 {
        return 0u;
    }
    return (u32(clamp(log2(size) * SIZES_PER_OCTAVE, 1.0, 255.0)) << 24u) | (blends[index].slot & 0xffffffu);
}

fn digit_shift() -> u32 {
    return 8u * (KEY_DIGITS - 1u - choice.tally.digits_found);
}

@compute @workgroup_size(GROUP_SIZE)
fn count_digits(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    let key = key_of(index);
    let digit = (key ^ choice.tally.cutoff) >> digit_shift();
    if key != 0u && digit < DIGIT_VALUES {
        atomicAdd(&choice.matrices_by_digit[digit], blends[index].matrix_count);
    }
}

var<workgroup> digit_matrices: array<u32, DIGIT_VALUES>;

@compute @workgroup_size(DIGIT_VALUES)
fn find_digit(@builtin(local_invocation_index) thread: u32) {
    digit_matrices[thread] = atomicExchange(&choice.matrices_by_digit[thread], 0u);
    workgroupBarrier();
    if thread == 0u {
        var room = choice.tally.room;
        var digit = DIGIT_VALUES - 1u;
        while digit > 0u && digit_matrices[digit] <= room {
            room -= digit_matrices[digit];
            digit--;
        }
        choice.tally.room = room;
        choice.tally.cutoff |= digit << digit_shift();
        choice.tally.digits_found++;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn grant_poses(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    let key = key_of(index);
    if key > choice.tally.cutoff {
        let first_matrix = atomicAdd(&choice.tally.used_matrices, blends[index].matrix_count);
        choice.demands[atomicAdd(&choice.tally.posed_units, 1u)].job = vec2(index, first_matrix);
    } else if key != 0u {
        atomicAdd(&choice.tally.refused_units, 1u);
    }
}
