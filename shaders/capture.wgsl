// Skins one unit's vertices into a buffer, so that the CPU can see what is drawn.

struct Request {
    slot: u32,
    first_vertex: u32,
    vertex_count: u32,
    unused: u32,
    // In the world, filled in here.
    positions: array<vec4<f32>>,
}

@group(1) @binding(0) var<storage, read_write> request: Request;
@group(1) @binding(1) var<storage, read> vertices: array<Vertex>;

const GROUP_SIZE = 64u;

@compute @workgroup_size(GROUP_SIZE)
fn capture(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index < request.vertex_count {
        let rig = load_rig(load_page(request.slot / PAGE_SLOTS).model_address);
        let unit = load_unit(request.slot, rig, vec3(0.0));
        let vertex = vertices[request.first_vertex + index];
        request.positions[index] = vec4(relative_position(unit, skin(rig, unit.pose, vertex), vertex), 1.0);
    }
}
