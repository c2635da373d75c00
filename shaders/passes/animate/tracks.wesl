// Skeletons and their local tracks, and the arithmetic of local poses.

import package::abi::blend::{Bone, Node, Skeleton, Tracks};
import package::lib::placement::{rotate, slerp};
import package::passes::animate::clips::Moment;

@group(0) @binding(24) var<storage, read> skeletons: array<vec4<u32>>;

fn skeleton_floats(address: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(skeletons[address]);
}

fn load_node(skeleton: Skeleton, place: u32) -> Node {
    let a = skeletons[skeleton.nodes_address + min(place, skeleton.node_count - 1u)];
    return Node(a.x, a.y, a.z, a.w);
}

fn load_bone(at: u32) -> Bone {
    let rows = mat3x4(skeleton_floats(at), skeleton_floats(at + 1u), skeleton_floats(at + 2u));
    return Bone(rows, skeleton_floats(at + 3u), skeletons[at + 4u].x);
}

struct LocalPose {
    translation: vec3<f32>,
    rotation: vec4<f32>,
    scale: vec3<f32>,
}

const NO_ROTATION = vec4(0.0, 0.0, 0.0, 1.0);

fn blend_poses(a: LocalPose, b: LocalPose, share: f32) -> LocalPose {
    return LocalPose(mix(a.translation, b.translation, share), slerp(a.rotation, b.rotation, share), mix(a.scale, b.scale, share));
}

fn key_share(before: u32, after: u32, seconds: f32) -> f32 {
    let start = skeleton_floats(before).x;
    return saturate((seconds - start) / max(skeleton_floats(after).x - start, 1e-20));
}

fn key_rotation(address: u32) -> vec4<f32> {
    return normalize(vec4(unpack2x16snorm(skeletons[address].y), unpack2x16snorm(skeletons[address].z)));
}

fn sample_node(skeleton: Skeleton, place: u32, moment: Moment) -> LocalPose {
    let at = skeleton.tracks_address + 2u * (moment.clip * skeleton.node_count + place);
    let tracks = Tracks(skeletons[at].xyz, skeletons[at + 1u].xyz);
    // The last key at or before the moment. The three searches run together, to wait for memory once.
    var a = tracks.key_addresses;
    for (var left = tracks.key_counts; any(left > vec3(1u)); left -= left / 2u) {
        let middle = a + left / 2u;
        let times = vec3(skeleton_floats(middle.x).x, skeleton_floats(middle.y).x, skeleton_floats(middle.z).x);
        a = select(a, middle, times <= vec3(moment.seconds));
    }
    let b = min(a + 1u, tracks.key_addresses + tracks.key_counts - 1u);
    return LocalPose(
        mix(skeleton_floats(a.x).yzw, skeleton_floats(b.x).yzw, key_share(a.x, b.x, moment.seconds)),
        slerp(key_rotation(a.y), key_rotation(b.y), key_share(a.y, b.y, moment.seconds)),
        mix(skeleton_floats(a.z).yzw, skeleton_floats(b.z).yzw, key_share(a.z, b.z, moment.seconds)),
    );
}

// The rows of `parent_from_node`.
fn rows_of(pose: LocalPose) -> mat3x4<f32> {
    let x = rotate(pose.rotation, vec3(pose.scale.x, 0.0, 0.0));
    let y = rotate(pose.rotation, vec3(0.0, pose.scale.y, 0.0));
    let z = rotate(pose.rotation, vec3(0.0, 0.0, pose.scale.z));
    let w = pose.translation;
    return mat3x4(vec4(x.x, y.x, z.x, w.x), vec4(x.y, y.y, z.y, w.y), vec4(x.z, y.z, z.z, w.z));
}

// Applies `inner` first.
fn compose_rows(outer: mat3x4<f32>, inner: mat3x4<f32>) -> mat3x4<f32> {
    return mat4x4(inner[0], inner[1], inner[2], vec4(0.0, 0.0, 0.0, 1.0)) * outer;
}
