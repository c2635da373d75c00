// Places each unit between where the last two ticks left it. A workgroup takes one visit.

import package::abi::frame::{PAGE_SLOTS, frame};
import package::abi::instance::{JUMPS_SHIFT, Playback};
import package::lib::grid::group_index;
import package::lib::placement::{slerp, unpack_placement};
import package::public::transform::{ThrongTransform, throng_transform};
import package::resident::instances::playbacks;
import package::resident::visits::{load_visit, visited_slot};

@group(0) @binding(40) var<storage, read> latest_transforms: array<ThrongTransform>;
@group(0) @binding(41) var<storage, read> earlier_transforms: array<ThrongTransform>;
@group(0) @binding(42) var<storage, read> earlier_playbacks: array<Playback>;
@group(0) @binding(43) var<storage, read_write> drawn_transforms: array<ThrongTransform>;

@compute @workgroup_size(PAGE_SLOTS)
fn interpolate_ticks(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) offset: u32) {
    let visit = group_index(group, groups);
    let slot = visited_slot(visit, offset);
    if load_visit(visit).count_stride == 0u || slot >= frame.interpolated_slots {
        return;
    }
    var drawn = latest_transforms[slot];
    let has_jumped = ((playbacks[slot].clip_and_flags ^ earlier_playbacks[slot].clip_and_flags) >> JUMPS_SHIFT) != 0u;
    if !has_jumped && frame.latest_share < 1.0 {
        let a = unpack_placement(earlier_transforms[slot]);
        let b = unpack_placement(drawn);
        let share = frame.latest_share;
        // A sum of differences leaves a unit that stands still exactly where it is.
        let between = throng_transform(a.position + (b.position - a.position) * share, slerp(a.rotation, b.rotation, share), a.scale + (b.scale - a.scale) * share);
        let is_turning = any(earlier_transforms[slot].rotation != drawn.rotation);
        drawn = ThrongTransform(between.position_xy, between.position_z_and_scale, select(drawn.rotation, between.rotation, is_turning));
    }
    drawn_transforms[slot] = drawn;
}
