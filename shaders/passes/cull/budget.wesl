// Finds how far each view's allowed error must grow for it to keep to its triangle budget. Each step
// multiplies that error by the same factor, for every unit alike.

import package::abi::frame::{NONE, PAGE_SLOTS, frame};
import package::abi::lists::VISIBLE;
import package::abi::model::Page;
import package::abi::view::{VIEW_HAS_BUDGET, VIEW_HAS_HISTORY};
import package::lib::grid::group_index;
import package::passes::cull::sight::{Bounds, HYSTERESIS, load_bounds, lod_limit_px, sight};
import package::resident::instances::looks;
import package::resident::tables::{load_lod, load_model_info, load_settings};
import package::resident::visits::{load_visit, visited_slot};
import package::views::view::views;

const BUDGET_STEPS = 128u;
const BUDGET_STEPS_PER_BIAS = 8u;
// A view gets finer again only where that leaves this much of its budget unused, so it cannot flicker.
const SLACK = 0.2;

struct Budget {
    triangles: u32,
    step: u32,
    // What the view's record is to have.
    max_error_px: f32,
    biased_height_px: f32,
    // Every step below this one has more triangles than 32 bits count.
    least_step: atomic<u32>,
    // Element N is the triangles that step N has and the next has not. The last is those that all have.
    triangles_by_step: array<atomic<u32>, BUDGET_STEPS>,
}

@group(0) @binding(20) var<storage, read_write> budgets: array<Budget>;

var<workgroup> visit_triangles: array<atomic<u32>, BUDGET_STEPS>;

// As if the unit were keeping a finer LOD through hysteresis.
fn tally_triangles(v: u32, page: Page, diagonal_px: f32) {
    var counted = 0u;
    var steps = f32(BUDGET_STEPS);
    for (var left = page.lod_count; left > 0u && steps >= 1.0; left--) {
        let triangles = max(u32(load_lod(page.model_address, left - 1u).triangle_count), counted);
        atomicAdd(&visit_triangles[u32(steps) - 1u], triangles - counted);
        counted = triangles;
        let excess = diagonal_px / max(lod_limit_px(v, page, left - 1u) * HYSTERESIS, 1e-20);
        steps = min(steps, ceil(log2(clamp(excess, 1.0, 1e20)) * f32(BUDGET_STEPS_PER_BIAS)));
    }
}

@compute @workgroup_size(PAGE_SLOTS)
fn count_triangles(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) offset: u32) {
    let visit = group_index(group, groups);
    let page = load_visit(visit);
    if page.lod_count == 0u {
        return;
    }
    let slot = visited_slot(visit, offset);
    let settings = load_settings(page.model_index);
    var layers = 0u;
    var bounds: Bounds;
    if slot != NONE && looks[slot].layers != 0u {
        layers = looks[slot].layers;
        bounds = load_bounds(slot, load_model_info(page.model_address), settings.bounds_margin);
    }
    for (var v = 0u; v < frame.view_count; v++) {
        if (views[v].flags & VIEW_HAS_BUDGET) == 0u {
            continue;
        }
        if offset < BUDGET_STEPS {
            atomicStore(&visit_triangles[offset], 0u);
        }
        workgroupBarrier();
        if (layers & views[v].layers) != 0u {
            let seen = sight(v, page, settings, bounds);
            if seen.status == VISIBLE {
                tally_triangles(v, page, bounds.diagonal * seen.pixels_per_unit);
            }
        }
        workgroupBarrier();
        if offset < BUDGET_STEPS {
            let added = atomicLoad(&visit_triangles[offset]);
            if added > 0u && atomicAdd(&budgets[v].triangles_by_step[offset], added) > ~added {
                atomicMax(&budgets[v].least_step, offset + 1u);
            }
        }
    }
}

// A workgroup of one thread takes one view.
@compute @workgroup_size(1)
fn choose_step(@builtin(workgroup_id) group: vec3<u32>) {
    let v = group.x;
    if (views[v].flags & VIEW_HAS_BUDGET) == 0u {
        return;
    }
    let least_step = atomicExchange(&budgets[v].least_step, 0u);
    let coarsest = f32(atomicExchange(&budgets[v].triangles_by_step[BUDGET_STEPS - 1u], 0u));
    let budget = f32(budgets[v].triangles);
    // The finest steps that fit, and that fit with slack. Where none does, that is the first that
    // has every unit at its last LOD.
    var fitting = vec2(BUDGET_STEPS - 1u);
    var total = coarsest;
    for (var left = BUDGET_STEPS - 1u; left > 0u; left--) {
        total += f32(atomicExchange(&budgets[v].triangles_by_step[left - 1u], 0u));
        let fits = vec2(total) <= max(vec2(budget, budget * (1.0 - SLACK)), vec2(coarsest));
        fitting = select(fitting, vec2(left - 1u), fits & vec2(left > least_step));
    }
    let previous = select(0u, budgets[v].step, (views[v].flags & VIEW_HAS_HISTORY) != 0u);
    let step = clamp(previous, fitting.x, fitting.y);
    let factor = exp2(f32(step) / f32(BUDGET_STEPS_PER_BIAS));
    budgets[v].step = step;
    budgets[v].max_error_px = views[v].max_error_px * factor;
    budgets[v].biased_height_px = views[v].biased_height_px * factor;
}
