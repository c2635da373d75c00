// Whether a view sees an instance, and how large.

import package::abi::lists::{CULLED, TOO_FAR, VISIBLE};
import package::abi::model::{CASTS_SHADOWS, ModelInfo, Page, Settings};
import package::abi::view::{VIEW_CULLS, VIEW_DEPTH_ONLY, VIEW_FOLLOWS_CASCADE, VIEW_IS_CASCADE, VIEW_PARENT_SHIFT};
import package::resident::instances::transforms;
import package::resident::poses::{bounding_radius, load_pose, place_pose};
import package::resident::tables::load_lod;
import package::views::view::views;

// A unit must shrink this far below a LOD's threshold to leave a finer LOD for it.
const HYSTERESIS = 0.9;

struct Bounds {
    position: vec3<f32>,
    to_center: vec3<f32>,
    radius: f32,
    diagonal: f32,
}

fn load_bounds(slot: u32, model: ModelInfo, margin: f32) -> Bounds {
    let pose = load_pose(slot);
    let placed = place_pose(pose, transforms[slot]);
    let scale = placed.placement.scale;
    return Bounds(placed.placement.position, placed.to_center, bounding_radius(pose, model) * scale + margin, model.diagonal * scale);
}

// The largest diagonal in pixels at which a view may draw a LOD.
fn lod_limit_px(v: u32, page: Page, lod: u32) -> f32 {
    let error = load_lod(page.model_address, lod).error;
    return select(views[v].max_error_px / max(error, 1e-20), -error * views[v].biased_height_px, error < 0.0);
}

// Whether the camera that a view serves would draw a unit past its casting LODs, if it looked
// straight at it. Turning the camera so changes no shadow.
fn is_too_coarse_to_cast(v: u32, page: Page, settings: Settings, diagonal: f32, distance: f32) -> bool {
    if settings.coarsest_casting_lod + 1u >= page.lod_count {
        return false;
    }
    let camera = views[v].flags >> VIEW_PARENT_SHIFT;
    let w = length(views[camera].w_row.xyz) * distance + views[camera].w_row.w;
    return diagonal * views[camera].pixels_per_unit <= w * lod_limit_px(camera, page, settings.coarsest_casting_lod + 1u);
}

// Whether a caster's shadow falls only outside the camera's frustum, or only where lighting reads a
// finer cascade. The margin holds the filter, and the lift of the point that it is given.
fn is_needless_caster(v: u32, center: vec4<f32>, radius: f32) -> bool {
    let reach = radius + 16.0 / views[v].pixels_per_unit;
    let camera = views[v].flags >> VIEW_PARENT_SHIFT;
    var is_unseen = false;
    var inside_finer = 3e38;
    for (var i = 0; i < 4; i++) {
        let side = views[camera].planes[i];
        is_unseen |= dot(side, center) < -reach && dot(side.xyz, views[v].planes[5].xyz) <= 0.0;
        inside_finer = min(inside_finer, dot(views[v - 1u].planes[i], center));
    }
    // A map fades into the next over a twenty-fifth of its side.
    let fade = 0.04 * f32(views[v - 1u].size_px.x) / views[v - 1u].pixels_per_unit;
    let is_covered = (views[v].flags & VIEW_FOLLOWS_CASCADE) != 0u && inside_finer > reach + fade;
    return is_covered || (is_unseen && (views[camera].flags & VIEW_CULLS) != 0u);
}

struct Sight {
    status: u32,
    // In relative space.
    center: vec3<f32>,
    // Where it is nearest.
    pixels_per_unit: f32,
    // It is in the frustum, and wholly past both the near plane and the eye.
    is_clear: bool,
}

fn sight(v: u32, page: Page, settings: Settings, bounds: Bounds) -> Sight {
    let center = vec4((bounds.position - views[v].eye) + bounds.to_center, 1.0);
    let past_near = dot(views[v].planes[5], center);
    var inside = past_near;
    for (var i = 0; i < 5; i++) {
        inside = min(inside, dot(views[v].planes[i], center));
    }
    let in_frustum = inside >= -bounds.radius;
    var seen = Sight(CULLED, center.xyz, 0.0, false);
    if (views[v].flags & VIEW_CULLS) != 0u && !in_frustum {
        return seen;
    }
    if length(center.xyz) > views[v].draw_distance {
        seen.status = TOO_FAR;
        return seen;
    }
    if (views[v].flags & VIEW_DEPTH_ONLY) != 0u {
        let distance = length(center.xyz) - bounds.radius;
        if (settings.flags & CASTS_SHADOWS) == 0u || is_too_coarse_to_cast(v, page, settings, bounds.diagonal, distance) {
            return seen;
        }
    }
    if (views[v].flags & VIEW_IS_CASCADE) != 0u && is_needless_caster(v, center, bounds.radius) {
        return seen;
    }
    let w_row = views[v].w_row;
    let nearest_w = dot(w_row, center) - bounds.radius * length(w_row.xyz);
    let is_clear = in_frustum && past_near > bounds.radius && nearest_w > 0.0;
    return Sight(VISIBLE, center.xyz, views[v].pixels_per_unit / max(nearest_w, 1e-12), is_clear);
}
