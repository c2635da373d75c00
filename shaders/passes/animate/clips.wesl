// From the clock to a moment of a clip, and to the frames round it.

import package::abi::frame::frame;
import package::abi::instance::{PLAYS_BACK, PLAYS_FROM_ZERO, Playback};
import package::abi::model::{Clip, ModelInfo};
import package::lib::math::multiply_high;
import package::resident::tables::{FrameSample, float_word, load_clip, tables};

const GROUP_SIZE = 64u;

// Integer arithmetic keeps this as fine after a month as in the first second.
fn clip_seconds(playback: Playback, clip: Clip) -> f32 {
    let rate = playback.rate;
    let phase = playback.phase + multiply_high(rate.x, frame.tick.x) + rate.x * frame.tick.y + rate.y * frame.tick.x;
    let is_once = (playback.clip_and_flags & PLAYS_FROM_ZERO) != 0u;
    let turns_back = (playback.clip_and_flags & PLAYS_BACK) != 0u && phase >= 0x80000000u;
    var share = f32(select(phase, ~phase, turns_back) & 0x7fffffffu) / 2147483648.0;
    // A clip that plays once holds each end for half a lap beyond it.
    share = select(share, round(share), is_once && turns_back);
    let start = select(clip.start, 0.0, is_once);
    return select(start + share * (clip.duration - start), clip.duration, share >= 1.0);
}

// The last frame at or before `seconds`. Of two with the same time that is the second, so jumps hold.
fn sample_frames(clip: Clip, seconds: f32) -> FrameSample {
    var address = clip.frames_address;
    for (var left = clip.frame_count; left > 1u; left -= left / 2u) {
        let middle = address + left / 2u;
        address = select(address, middle, bitcast<f32>(tables[middle].w) <= seconds);
    }
    let before = float_word(address).w;
    if address + 1u == clip.frames_address + clip.frame_count || seconds <= before {
        return FrameSample(address, 0.0);
    }
    return FrameSample(address, (seconds - before) / (float_word(address + 1u).w - before));
}

struct Moment {
    clip: u32,
    seconds: f32,
}

fn moment_of(playback: Playback, model: ModelInfo) -> Moment {
    let clip = playback.clip_and_flags & 0xffffu;
    return Moment(clip, clip_seconds(playback, load_clip(model, clip)));
}

fn sample_clip(model: ModelInfo, moment: Moment) -> FrameSample {
    return sample_frames(load_clip(model, moment.clip), moment.seconds);
}
