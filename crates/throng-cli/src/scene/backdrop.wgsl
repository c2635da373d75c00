struct Corner {
    @builtin(position) @invariant position: vec4<f32>,
    @location(0) @interpolate(flat) grey: f32,
}

@vertex
fn place(@location(0) clip_position: vec4<f32>, @location(1) grey: f32) -> Corner {
    return Corner(clip_position, grey);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
    return vec4(vec3(corner.grey), 1.0);
}
