// Gives each blended unit what the bone texture can: its four heaviest base clips, mixed as matrices.

import package::abi::blend::{STEP_BASE, STEP_GIVEN};
import package::abi::frame::{NONE, frame};
import package::abi::instance::IS_ATTACHED;
import package::abi::pose::POSE_MIX;
import package::lib::grid::group_index;
import package::lib::placement::{place_offset, unpack_placement};
import package::passes::animate::choose::{choice, size_in_errors};
import package::passes::animate::clips::{GROUP_SIZE, sample_clip};
import package::passes::animate::steps::{blends, kind_of, step_moment, steps, weight_of};
import package::passes::animate::store::{blend_record, store_placed, store_pose, store_sample, store_weights};
import package::resident::instances::{playbacks, transforms};
import package::resident::poses::Placed;
import package::resident::tables::{load_model_info, model_address_of, pose_center, pose_radius};

@compute @workgroup_size(GROUP_SIZE)
fn mix_blends(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, groups) * GROUP_SIZE + thread;
    if index >= frame.blend_count {
        return;
    }
    let blend = blends[index];
    // There was no room for its steps, so it keeps the frames of its clip.
    if blend.first_step == NONE {
        atomicStore(&choice.demands[index].size, 0u);
        return;
    }
    let model = load_model_info(model_address_of(blend.slot));

    // A generous estimate of how far the mix is from the true pose, as a share of the diagonal.
    var error = 0.0;
    var weights = vec4(0.0);
    var heaviest = vec4(0u);
    for (var at = blend.first_step; at != NONE; at = steps[at].next) {
        let weight = weight_of(at);
        if kind_of(at) != STEP_BASE {
            // The game may have put its joints far from where any clip does.
            error += weight * select(1.0, max(1.0, blend.reach / model.diagonal), kind_of(at) == STEP_GIVEN);
            continue;
        }
        error += weight - weight * weight;
        var lightest = 0u;
        for (var i = 1u; i < 4u; i++) {
            lightest = select(lightest, i, weights[i] < weights[lightest]);
        }
        if weight > weights[lightest] {
            // DirectX's older compiler cannot assign to a component that is chosen at run time.
            let is_replaced = vec4(0u, 1u, 2u, 3u) == vec4(lightest);
            heaviest = select(heaviest, vec4(at), is_replaced);
            weights = select(weights, vec4(weight), is_replaced);
        }
    }
    weights /= dot(weights, vec4(1.0));

    let record = blend_record(index);
    var placed: Placed;
    var radius = 0.0;
    store_weights(record, weights);
    for (var i = 0u; i < 4u; i++) {
        if weights[i] > 0.0 {
            let sample = sample_clip(model, step_moment(heaviest[i], model));
            store_sample(record, i, sample);
            placed.to_center += pose_center(sample) * weights[i];
            radius += pose_radius(model, sample) * weights[i];
        }
    }

    // An attachment is sized and placed once its carriers have poses.
    var size = 0u;
    if (playbacks[blend.slot].clip_and_flags & IS_ATTACHED) == 0u {
        placed.placement = unpack_placement(transforms[blend.slot]);
        placed.to_center = place_offset(placed.placement, placed.to_center);
        let scale = placed.placement.scale;
        size = size_in_errors(blend.slot, placed, radius, model.diagonal * scale, blend.reach * scale);
    }
    atomicStore(&choice.demands[index].size, size);
    choice.demands[index].error = error;
    store_placed(record, placed, radius);
    store_pose(blend.slot, POSE_MIX, record, record);
}
