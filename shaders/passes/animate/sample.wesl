// Gives every slot the frames of the clip that it plays. A workgroup takes one visit.

import package::abi::frame::{NONE, PAGE_SLOTS, frame};
import package::abi::instance::{JUMPS_SHIFT, Playback};
import package::abi::pose::{HISTORY_PAIRS, POSE_FRAMES};
import package::lib::grid::group_index;
import package::passes::animate::clips::{moment_of, sample_clip};
import package::passes::animate::store::store_pose;
import package::resident::instances::{looks, playbacks, transforms};
import package::resident::poses::poses;
import package::resident::tables::load_model_info;
import package::resident::visits::{load_visit, visited_slot};

fn store_history(slot: u32, playback: Playback) {
    let transform = transforms[slot];
    let address = frame.first_history + HISTORY_PAIRS * slot;
    poses[address] = bitcast<vec2<u32>>(transform.position_xy);
    poses[address + 1u] = bitcast<vec2<u32>>(transform.position_z_and_scale);
    poses[address + 2u] = transform.rotation;
    poses[address + 3u] = vec2(playback.clip_and_flags >> JUMPS_SHIFT, frame.number);
}

@compute @workgroup_size(PAGE_SLOTS)
fn sample_clips(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) offset: u32) {
    let visit = group_index(group, groups);
    let page = load_visit(visit);
    let slot = visited_slot(visit, offset);
    if slot == NONE {
        return;
    }
    if page.lod_count == 0u {
        // Its model is still loading. Its units are hidden, but attachments follow their poses' addresses.
        if page.count_stride > 0u {
            store_pose(slot, POSE_FRAMES, 0u, 0u);
        }
        return;
    }
    let playback = playbacks[slot];
    if frame.first_history != NONE && looks[slot].layers != 0u {
        store_history(slot, playback);
    }
    let model = load_model_info(page.model_address);
    let sample = sample_clip(model, moment_of(playback, model));
    store_pose(slot, POSE_FRAMES, sample.address, bitcast<u32>(sample.fraction));
}
