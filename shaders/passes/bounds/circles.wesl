// A debug view: three circles round the sphere that each visible unit is culled by.

import package::abi::frame::{PAGE_SLOTS, frame};
import package::abi::lists::CIRCLE_SEGMENTS;
import package::resident::poses::bounding_radius;
import package::resident::skin::load_instance;
import package::resident::tables::{load_model_info, load_page, load_rig, load_settings};
import package::views::lists::{lists, lod_list_index};
import package::views::view::view;

@vertex
fn place_circles(@builtin(vertex_index) index: u32, @builtin(instance_index) instance_index: u32) -> @builtin(position) vec4<f32> {
    let slot = lists[lists[lod_list_index(view.index, frame.lod_id_count)] + instance_index];
    let page = load_page(slot / PAGE_SLOTS);
    let rig = load_rig(page.model_address);
    let instance = load_instance(slot, rig, view.eye);
    let radius = bounding_radius(instance.pose, load_model_info(page.model_address)) * instance.relative_from_pose.scale / rig.pose_scale + load_settings(page.model_index).bounds_margin;

    let angle = radians(360.0) * f32((index + 1u) / 2u) / f32(CIRCLE_SEGMENTS);
    let point = vec3(cos(angle), sin(angle), 0.0);
    let turned = array(point, point.yzx, point.zxy)[index / (2u * CIRCLE_SEGMENTS)];
    return view.clip_from_relative * vec4(instance.relative_from_pose.position + turned * radius, 1.0);
}

@fragment
fn color_circles() -> @location(0) vec4<f32> {
    return vec4(0.0, 1.0, 0.0, 1.0);
}
