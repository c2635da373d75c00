// How another crate's kernel fills the slots that the renderer keeps for it.

import package::abi::instance::{GENERATION_SHIFT, HAS_TEAM_COLOR, JUMPS_SHIFT, Look, Playback};
import package::lib::placement::Placement;
import package::public::transform::{ThrongTransform, throng_transform};

const MAX_EXTERNAL_CLIPS = 16u;
const EXTERNAL_DRESSES = 256u;

struct ExternalBatch {
    // Each clip's playback at phase 0.
    clips: array<vec4<u32>, MAX_EXTERNAL_CLIPS>,
    dresses: array<vec4<u32>, EXTERNAL_DRESSES>,
    first_slot: u32,
    layers: u32,
    colors_team_area: u32,
    is_dressed: u32,
}

@group(1) @binding(0) var<uniform> external_batch: ExternalBatch;
@group(1) @binding(1) var<storage, read_write> external_transforms: array<ThrongTransform>;
@group(1) @binding(2) var<storage, read_write> external_playbacks: array<Playback>;
@group(1) @binding(3) var<storage, read_write> external_looks: array<Look>;
@group(1) @binding(4) var<storage, read_write> external_dresses: array<vec4<u32>>;

struct ExternalInstance {
    placement: Placement,
    // Square roots of linear light.
    color_roots: vec3<f32>,
    // An index into the batch's clips, and the share of that played at time 0.
    clip: u32,
    phase: f32,
    // Chooses its dress.
    seed: u32,
    // From 1 to 2047. An instance with another stamp than its slot's last leaves no motion vectors.
    stamp: u32,
}

const WHITE = 0x3fffffffu;

fn write_instance(index: u32, instance: ExternalInstance) {
    let slot = external_batch.first_slot + index;
    let placement = instance.placement;
    external_transforms[slot] = throng_transform(placement.position, placement.rotation, placement.scale);

    // The generation stays even, which no crowd unit's is.
    let marks = ((instance.stamp & 15u) << JUMPS_SHIFT) | ((instance.stamp >> 4u) << (GENERATION_SHIFT + 1u));
    let clip = external_batch.clips[instance.clip];
    external_playbacks[slot] = Playback(clip.x + u32(instance.phase * 2147483648.0), clip.y | marks, clip.zw);

    let roots = vec3<u32>(instance.color_roots * 1023.0 + 0.5);
    let color = roots.r | (roots.g << 10u) | (roots.b << 20u);
    let colors = select(vec2(color, 0u), vec2(WHITE, color | HAS_TEAM_COLOR), external_batch.colors_team_area != 0u);
    external_looks[slot] = Look(external_batch.layers, 0u, colors.x, colors.y);
    if external_batch.is_dressed != 0u {
        external_dresses[slot] = external_batch.dresses[instance.seed % EXTERNAL_DRESSES];
    }
}

fn clear_instance(index: u32) {
    external_looks[external_batch.first_slot + index] = Look();
}
