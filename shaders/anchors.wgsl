// Places the anchors of units and sockets. It follows `blend.wgsl`, whose poses and sockets it uses.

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

fn world_from_unit(slot: u32) -> Placement {
    if (playbacks[slot].clip_and_flags & IS_ATTACHED) == 0u {
        return unpack_placement(transforms[slot]);
    }
    // An attachment's record holds the way to the middle of its pose, and not to its origin.
    let address = load_pose(slot).x - POSE_IS_BLENDED;
    var placement = blended_placement(address);
    placement.position += blended_sphere(address).xyz - place_offset(placement, pose_of(slot).to_center);
    return placement;
}

@compute @workgroup_size(GROUP_SIZE)
fn place_anchors(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index >= min(arrayLength(&anchor_sources), arrayLength(&anchors)) {
        return;
    }
    let source = anchor_sources[index];
    let is_same_unit = (playbacks[source.slot].clip_and_flags ^ (source.generation << GENERATION_SHIFT)) >> GENERATION_SHIFT == 0u;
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
    let placement = world_from_unit(source.slot);
    var point = placement.position;
    if source.socket != NONE {
        point += place_offset(placement, model_from_socket(Link(source.slot, source.slot, source.socket, NONE)).position);
    }
    anchors[index] = Anchor(point.x, point.y, point.z, placement.scale, source.stamp, layers);
}
