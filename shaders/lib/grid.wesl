// A dispatch has at most 65,535 workgroups a side, so long ones are laid out in rows.
fn group_index(group: vec3<u32>, groups: vec3<u32>) -> u32 {
    return group.y * groups.x + group.x;
}

fn group_grid(count: u32) -> vec2<u32> {
    let rows = max(1u, (count + 65534u) / 65535u);
    return vec2((count + rows - 1u) / rows, rows);
}
