// A debug view: three circles round the sphere that each visible unit is culled by.

@group(2) @binding(0) var<storage, read> playbacks: array<Playback>;

@vertex
fn place_circles(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4<f32> {
    let slot = lists[lists[level_list_index(view.index, frame.level_id_count)] + instance];
    let page = load_page(slot / PAGE_SLOTS);
    let rig = load_rig(page.model_address);
    let unit = load_unit(slot, rig, view.eye);
    var radius = load_clip(load_model_info(page.model_address), playbacks[slot].clip_and_flags & 0xffffu).radius;
    if unit.pose.x >= POSE_IS_BLENDED {
        radius = blended_sphere(unit.pose.x - POSE_IS_BLENDED).w;
    }
    radius = radius * RADIUS_MARGIN * unit.relative_from_pose.scale / rig.pose_scale + load_settings(page.model_index).bounds_margin;

    let angle = radians(360.0) * f32((index + 1u) / 2u) / f32(CIRCLE_SEGMENTS);
    let point = vec3(cos(angle), sin(angle), 0.0);
    let turned = array(point, point.yzx, point.zxy)[index / (2u * CIRCLE_SEGMENTS)];
    return view.clip_from_relative * vec4(unit.relative_from_pose.position + turned * radius, 1.0);
}

@fragment
fn color_circles() -> @location(0) vec4<f32> {
    return vec4(0.0, 1.0, 0.0, 1.0);
}
