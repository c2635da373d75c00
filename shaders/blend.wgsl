// Gives each blended unit its rough pose, and places the attached ones. Others cost nothing here.

@group(0) @binding(6) var<storage, read_write> poses: array<vec2<u32>>;
@group(0) @binding(21) var<storage, read> links: array<Link>;

const GROUP_SIZE = 64u;

fn model_address_of(slot: u32) -> u32 {
    return load_page(slot / PAGE_SLOTS).model_address;
}

fn store_quad(address: u32, quad: vec4<f32>) {
    poses[address] = bitcast<vec2<u32>>(quad.xy);
    poses[address + 1u] = bitcast<vec2<u32>>(quad.zw);
}

// The fades' records come first, then the attachments'. Returns this one's address.
fn store_blended(index: u32, pose: Blended) -> u32 {
    let address = frame.first_blended + BLENDED_PAIRS * index;
    store_quad(address, vec4(pose.placement.position, pose.placement.scale));
    store_quad(address + 2u, pose.placement.rotation);
    store_quad(address + 4u, vec4(pose.to_center, pose.radius));
    store_quad(address + 6u, pose.mix.weights);
    for (var i = 0u; i < 4u; i++) {
        poses[address + 8u + i] = vec2(pose.mix.frames[i], bitcast<u32>(pose.mix.fractions[i]));
    }
    return address;
}

fn load_blended(address: u32) -> Blended {
    let sphere = blended_sphere(address);
    var pose = Blended(blended_placement(address), sphere.xyz, sphere.w, Mix(blended_weights(address), vec4(0u), vec4(0.0)));
    for (var i = 0u; i < 4u; i++) {
        let sample = blended_sample(address, i);
        pose.mix.frames[i] = sample.address;
        pose.mix.fractions[i] = sample.fraction;
    }
    return pose;
}

// A pose before it is placed: `to_center` and `radius` are in model space.
fn mix_clips(model: ModelInfo, clips: vec4<u32>, seconds: vec4<f32>, weights: vec4<f32>) -> Blended {
    var pose: Blended;
    pose.mix.weights = weights;
    for (var i = 0; i < 4; i++) {
        if weights[i] > 0.0 {
            let clip = load_clip(model, clips[i]);
            let sample = sample_frames(clip, seconds[i]);
            pose.mix.frames[i] = sample.address;
            pose.mix.fractions[i] = sample.fraction;
            pose.to_center += pose_center(sample) * weights[i];
            pose.radius += clip.radius * weights[i];
        }
    }
    return pose;
}

@compute @workgroup_size(GROUP_SIZE)
fn blend_roughly(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index >= frame.fade_count {
        return;
    }
    let blend = blends[index];
    let model = load_model_info(model_address_of(blend.slot));
    let rough = rough_pose(blend, model);
    var pose = mix_clips(model, rough.clips, rough.seconds, rough.weights);

    // The attachments' passes size and place an attached unit, and want its pose in model space.
    var size = 0u;
    if (playbacks[blend.slot].clip_and_flags & IS_ATTACHED) == 0u {
        pose.placement = unpack_placement(transforms[blend.slot]);
        pose.to_center = place_offset(pose.placement, pose.to_center);
        size = size_in_errors(blend.slot, pose, model.diagonal * pose.placement.scale, blend.reach * pose.placement.scale);
    }
    atomicStore(&choice.demands[index].size, size);
    choice.demands[index].error = rough.error;
    let address = store_blended(index, pose);
    poses[frame.first_pose + blend.slot] = vec2(POSE_IS_BLENDED | address, address);
}

fn pose_of(slot: u32) -> Blended {
    let playback = playbacks[slot];
    if (playback.clip_and_flags & IS_FADING) != 0u {
        return load_blended(poses[frame.first_pose + slot].y);
    }
    let model = load_model_info(model_address_of(slot));
    let clip = playback.clip_and_flags & 0xffffu;
    return mix_clips(model, vec4(clip), vec4(clip_seconds(playback, load_clip(model, clip))), vec4(1.0, 0.0, 0.0, 0.0));
}

// In a rough pose, its origin blends as the mesh does. Its rotation and scale blend apart, so a prop never shrinks.
fn model_from_socket(link: Link) -> Placement {
    let model_address = model_address_of(link.parent_slot);
    let rig = load_rig(model_address);
    let socket = load_socket(load_model_info(model_address), link.socket);
    // Multiplied as rows and transposed last: Mesa 22 crashes on a product of two transposes.
    let socket_rows = mat4x4(socket.rows[0], socket.rows[1], socket.rows[2], vec4(0.0, 0.0, 0.0, 1.0));
    var mix = pose_of(link.parent_slot).mix;
    if mix.weights.x == POSED_WEIGHT {
        let posed = placement_from_matrix(transpose(socket_rows * (posed_rows(mix.frames.x, socket.bone) * rig.pose_scale)));
        return Placement(mix.weights.yzw + posed.position, posed.scale, posed.rotation);
    }
    var sum: Placement;
    for (var i = 0; i < 4; i++) {
        let weight = mix.weights[i];
        if weight > 0.0 {
            let sample = FrameSample(mix.frames[i], mix.fractions[i]);
            let next = placement_from_matrix(transpose(socket_rows * weighted_bone(rig, sample, socket.bone, rig.pose_scale)));
            sum.position += (pose_center(sample) + next.position) * weight;
            sum.scale += next.scale * weight;
            sum.rotation += next.rotation * select(weight, -weight, dot(sum.rotation, next.rotation) < 0.0);
        }
    }
    sum.rotation = normalize(sum.rotation);
    return sum;
}

// Each attachment walks up its own chain, so one dispatch serves any nesting.
fn place_attachment(index: u32) -> Blended {
    let slot = links[index].slot;
    var link = links[index];
    var carrier_from_model = unpack_placement(transforms[slot]);
    loop {
        carrier_from_model = compose(model_from_socket(link), carrier_from_model);
        if link.parent_link == NONE {
            break;
        }
        carrier_from_model = compose(unpack_placement(transforms[link.parent_slot]), carrier_from_model);
        link = links[link.parent_link];
    }

    // The top carrier's position stays out of the sum, or a sword would shake far from the origin.
    let top = unpack_placement(transforms[link.parent_slot]);
    let turned = compose(Placement(vec3(0.0), top.scale, top.rotation), carrier_from_model);
    var pose = pose_of(slot);
    pose.to_center = turned.position + place_offset(turned, pose.to_center);
    pose.placement = Placement(top.position, turned.scale, turned.rotation);
    return pose;
}

@compute @workgroup_size(GROUP_SIZE)
fn place_attachments(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index < frame.link_count {
        let address = store_blended(frame.fade_count + index, place_attachment(index));
        poses[frame.first_pose + links[index].slot].x = POSE_IS_BLENDED | address;
    }
}
