// What a blended unit plays: a list of steps whose times and weights follow from the clock.

struct Blend {
    slot: u32,
    first_step: u32,
    // In `skeletons`.
    skeleton_address: u32,
    // The room that posing it takes.
    matrix_count: u32,
    // Distance from the model's origin that holds any pose of it.
    reach: f32,
}

// The kinds of step. Those with a clip come first, and one that aims follows one with its target.
const STEP_BASE = 0u;
const STEP_OVERRIDE = 1u;
const STEP_ADD = 2u;
const STEP_ROTATE = 3u;
const STEP_TARGET = 4u;
const STEP_AIM = 5u;
const STEP_SHIFT = 6u;
const STEP_GIVEN = 7u;

struct Step {
    // A `Playback`; a run of given joints; or the bits of a rotation, a shift, a target, or an axis and
    // the largest angle.
    payload: vec4<u32>,
    // The weight goes evenly from the first of `weights` to the second, from this tick on.
    start_tick: vec2<u32>,
    weights: vec2<f32>,
    share_per_tick: f32,
    // Above the kind's eight bits: an overriding clip's layer, or an added one's reference clip.
    kind_and_more: u32,
    // In `skeletons`, a layer's mask, or for given joints each place's node; or a turned node's place.
    subject: u32,
    next: u32,
}

// It holds the nodes that move a bone, by depth. A mask is a float for each.
struct Skeleton {
    nodes_address: u32,
    node_count: u32,
    // A `Tracks` for each clip and node.
    tracks_address: u32,
    // A posed unit's matrices that hold its bones and morph weights. Those of early nodes follow.
    shown_count: u32,
}

// One for each morph target follows the skeleton.
struct Morph {
    range: vec2<f32>,
    // Of the node whose masks it follows.
    place: u32,
    unused: u32,
}

struct Node {
    parent: u32,
    depth: u32,
    bones_address: u32,
    bone_count: u32,
}

const BONE_WORDS = 5u;

struct Bone {
    // Rows of `node_from_bind`.
    rows: mat3x4<f32>,
    // Round its vertices, in bind space. The radius is negative if it has none.
    sphere: vec4<f32>,
    index: u32,
}

// Of translation, rotation and scale. A key is a word: the time, then three floats or a packed
// quaternion.
struct Tracks {
    key_addresses: vec3<u32>,
    key_counts: vec3<u32>,
}

// A workgroup poses this many nodes at a time.
const BATCH_NODES = 32u;

// A node's local pose, as the game has set it.
struct GivenJoint {
    translation: vec3<f32>,
    // Its index in the model. A run is in order of these.
    node: u32,
    rotation: vec4<f32>,
    scale: vec3<f32>,
    unused: u32,
}

// A unit whose matrices stay at the start of `poses`.
struct Frozen {
    slot: u32,
    matrices_address: u32,
    // From the middle of the rest pose, in model units.
    radius: f32,
}
