// Rows of units that are smaller than a pixel beat against the pixels as moire, however many samples
// those have. So a supersampled view moves each such unit along its own ground, by a fixed part of a
// pixel, which turns the pattern into fine grain.

import package::abi::model::Rig;
import package::abi::view::VIEW_SUPERSAMPLED;
import package::lib::math::stir;
import package::lib::placement::{Placement, rotate};
import package::resident::tables::load_model_info;
import package::views::view::view;

// A unit moves fully up to the first of these diagonals, and not at all from the second.
const SPREAD_DIAGONALS_PX = vec2(1.5, 2.5);
const SPREAD_RADIUS_PX = 0.65;

fn spread_offset(relative_from_pose: Placement, slot: u32, model_address: u32, rig: Rig) -> vec3<f32> {
    if (view.flags & VIEW_SUPERSAMPLED) == 0u {
        return vec3(0.0);
    }
    let pixel_size = dot(view.w_row, vec4(relative_from_pose.position, 1.0)) / view.pixels_per_unit;
    let diagonal_px = load_model_info(model_address).diagonal * relative_from_pose.scale / rig.pose_scale / pixel_size;
    let share = 1.0 - smoothstep(SPREAD_DIAGONALS_PX.x, SPREAD_DIAGONALS_PX.y, diagonal_px);
    let bits = stir(slot);
    let angle = radians(360.0) * f32(bits >> 16u) / 65536.0;
    let radius = SPREAD_RADIUS_PX * sqrt(f32(bits & 0xffffu) / 65536.0) * share * pixel_size;
    return rotate(relative_from_pose.rotation, vec3(cos(angle), 0.0, sin(angle)) * radius);
}
