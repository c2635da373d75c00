// What the CPU sends of each instance, besides its transform.

const PLAYS_FROM_ZERO = 0x10000u;
const PLAYS_BACK = 0x20000u;
const IS_ATTACHED = 0x80000u;
// Above the flags: four bits that change when a unit jumps, then the low eight of its generation.
const JUMPS_SHIFT = 20u;
const GENERATION_SHIFT = 24u;

struct Playback {
    // The top 32 bits of `rate * tick`, plus this, run over two laps of the clip.
    phase: u32,
    // The low 16 bits index the model's clips, of which 0 is the rest pose.
    clip_and_flags: u32,
    rate: vec2<u32>,
}

const HAS_TEAM_COLOR = 0x80000000u;
const TRANSPARENCY_SHIFT = 24u;

// Colours are square roots of linear light, ten bits a channel.
struct Look {
    layers: u32,
    // The index of its set of hidden parts, and above that 255 less its opacity.
    parts_and_transparency: u32,
    tint: u32,
    team_color: u32,
}

struct Link {
    slot: u32,
    parent_slot: u32,
    socket: u32,
    parent_link: u32,
}
