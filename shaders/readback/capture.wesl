// Skins one unit's vertices into a buffer, so that the CPU can see what is drawn.

import package::abi::frame::PAGE_SLOTS;
import package::abi::model::Vertex;
import package::lib::grid::group_index;
import package::resident::morph::bind_point;
import package::resident::skin::{load_instance, relative_position, skin};
import package::resident::tables::{load_page, load_rig};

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
        let instance = load_instance(request.slot, rig, vec3(0.0));
        let vertex = vertices[request.first_vertex + index];
        let point = bind_point(rig, instance.pose, instance.controls, vertex);
        request.positions[index] = vec4(relative_position(instance, skin(rig, instance.pose, vertex), point), 1.0);
    }
}
