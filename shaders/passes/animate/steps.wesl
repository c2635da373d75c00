// Reading a blended unit's steps.

import package::abi::blend::{Blend, Step};
import package::abi::frame::frame;
import package::abi::instance::Playback;
import package::abi::model::ModelInfo;
import package::passes::animate::clips::{Moment, moment_of};

@group(0) @binding(20) var<storage, read> blends: array<Blend>;
@group(0) @binding(22) var<storage, read> steps: array<Step>;

fn kind_of(at: u32) -> u32 {
    return steps[at].kind_and_more & 0xffu;
}

fn weight_of(at: u32) -> f32 {
    let start = steps[at].start_tick;
    let high = frame.tick.y - start.y - u32(frame.tick.x < start.x);
    // Between ticks, the moment drawn may come before the start.
    let ticks = select(f32(high) * 4294967296.0 + f32(frame.tick.x - start.x), 0.0, high >= 0x80000000u);
    return mix(steps[at].weights.x, steps[at].weights.y, min(ticks * steps[at].share_per_tick, 1.0));
}

fn step_moment(at: u32, model: ModelInfo) -> Moment {
    let payload = steps[at].payload;
    return moment_of(Playback(payload.x, payload.y, payload.zw), model);
}
