// What a blended unit plays: a list of steps whose times and weights follow from the clock.

@group(0) @binding(20) var<storage, read> blends: array<Blend>;
@group(0) @binding(22) var<storage, read> steps: array<Step>;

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

// The kinds of step, in the order that they come. A step that aims follows one with its target.
const STEP_BASE = 0u;
const STEP_OVERRIDE = 1u;
const STEP_ADD = 2u;
const STEP_ROTATE = 3u;
const STEP_TARGET = 4u;
const STEP_AIM = 5u;

struct Step {
    // A `Playback`; or the bits of a rotation, of a target, or of an axis and the largest angle.
    payload: vec4<u32>,
    // The weight goes evenly from the first of `weights` to the second, from this tick on.
    start_tick: vec2<u32>,
    weights: vec2<f32>,
    share_per_tick: f32,
    // Above the kind's eight bits: an overriding clip's layer, or an added one's reference clip.
    kind_and_more: u32,
    // A layer's mask in `skeletons`, or a turned node's place.
    subject: u32,
    next: u32,
}

fn kind_of(at: u32) -> u32 {
    return steps[at].kind_and_more & 0xffu;
}

fn weight_of(at: u32) -> f32 {
    let start = steps[at].start_tick;
    let high = frame.tick.y - start.y - u32(frame.tick.x < start.x);
    let ticks = f32(high) * 4294967296.0 + f32(frame.tick.x - start.x);
    return mix(steps[at].weights.x, steps[at].weights.y, min(ticks * steps[at].share_per_tick, 1.0));
}

struct Moment {
    clip: u32,
    seconds: f32,
}

fn moment_of(at: u32, model: ModelInfo) -> Moment {
    let payload = steps[at].payload;
    let clip = payload.y & 0xffffu;
    return Moment(clip, clip_seconds(Playback(payload.x, payload.y, payload.zw), load_clip(model, clip)));
}

// What the bone texture gives of a blend: its four heaviest base clips, mixed as matrices.
struct RoughPose {
    clips: vec4<u32>,
    seconds: vec4<f32>,
    weights: vec4<f32>,
    // A generous estimate of how far that is from the true pose, as a share of the diagonal.
    error: f32,
}

fn rough_pose(blend: Blend, model: ModelInfo) -> RoughPose {
    var pose: RoughPose;
    for (var at = blend.first_step; at != NONE; at = steps[at].next) {
        let weight = weight_of(at);
        if kind_of(at) != STEP_BASE {
            pose.error += weight;
            continue;
        }
        pose.error += weight - weight * weight;
        var lightest = 0u;
        for (var i = 1u; i < 4u; i++) {
            lightest = select(lightest, i, pose.weights[i] < pose.weights[lightest]);
        }
        if weight > pose.weights[lightest] {
            let moment = moment_of(at, model);
            pose.clips[lightest] = moment.clip;
            pose.seconds[lightest] = moment.seconds;
            pose.weights[lightest] = weight;
        }
    }
    pose.weights /= dot(pose.weights, vec4(1.0));
    return pose;
}
