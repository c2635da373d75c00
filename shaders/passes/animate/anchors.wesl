// Places the anchors of units and sockets.

import package::abi::anchor::{Anchor, AnchorState};
import package::abi::frame::{NONE, frame};
import package::abi::instance::{GENERATION_SHIFT, IS_ATTACHED};
import package::lib::grid::group_index;
import package::lib::placement::{Placement, compose, place_offset, unpack_placement};
import package::passes::animate::clips::GROUP_SIZE;
import package::passes::animate::sockets::model_from_socket;
import package::passes::animate::store::record_center;
import package::resident::instances::{instance_opacity, looks, playbacks, transforms};
import package::resident::poses::{load_pose, record_placement, record_sphere};

// Its stamp is 0 while it is unused.
struct AnchorSource {
    slot: u32,
    generation: u32,
    // NONE for the unit's origin.
    socket: u32,
    stamp: u32,
}

@group(0) @binding(30) var<storage, read_write> anchor_sources: array<AnchorSource>;
@group(0) @binding(31) var<storage, read_write> anchors: array<Anchor>;
// It is short unless a light follows an anchor.
@group(0) @binding(32) var<storage, read_write> anchor_states: array<AnchorState>;

fn world_from_instance(slot: u32) -> Placement {
    if (playbacks[slot].clip_and_flags & IS_ATTACHED) == 0u {
        return unpack_placement(transforms[slot]);
    }
    // An attachment's record holds the way to the middle of its pose, and not to its origin.
    let record = load_pose(slot).detail;
    var placement = record_placement(record);
    placement.position += record_sphere(record).xyz - place_offset(placement, record_center(record));
    return placement;
}

@compute @workgroup_size(GROUP_SIZE)
fn place_anchors(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index >= min(arrayLength(&anchor_sources), arrayLength(&anchors)) {
        return;
    }
    let source = anchor_sources[index];
    let marks = playbacks[source.slot].clip_and_flags ^ (source.generation << GENERATION_SHIFT);
    let is_same_unit = source.slot < frame.slot_capacity && (marks >> GENERATION_SHIFT) == 0u;
    if !is_same_unit {
        // For good, since a slot's few bits of generation come round again.
        anchor_sources[index].stamp = 0u;
    }
    // An empty slot is on no layer.
    let layers = looks[source.slot].layers;
    if source.stamp == 0u || !is_same_unit || layers == 0u {
        anchors[index] = Anchor();
        return;
    }
    let placement = world_from_instance(source.slot);
    var point = placement;
    if source.socket != NONE {
        point = compose(placement, model_from_socket(source.slot, source.socket));
    }
    anchors[index] = Anchor(point.position.x, point.position.y, point.position.z, placement.scale, source.stamp, layers);
    if index < arrayLength(&anchor_states) {
        let rotation = vec2(pack2x16snorm(point.rotation.xy), pack2x16snorm(point.rotation.zw));
        anchor_states[index] = AnchorState(rotation, instance_opacity(looks[source.slot].parts_and_transparency), 0u);
    }
}
