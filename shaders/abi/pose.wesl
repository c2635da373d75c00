// Where an instance's bones come from in this frame.

// Two neighbouring frames of the bone texture.
const POSE_FRAMES = 0u;
// Up to four such moments, by weight, in a blend record.
const POSE_MIX = 1u;
// Matrices of its own, from local tracks.
const POSE_MATRICES = 2u;
const POSE_KIND_SHIFT = 30u;

struct Pose {
    // Below the kind: the address of a frame in `tables`, or of the record or the matrices in `poses`.
    kind_and_address: u32,
    // For frames, the bits of the second one's share. Otherwise the address of its blend record.
    detail: u32,
}

// `poses` is counted in pairs of words.
const MATRIX_PAIRS = 6u;
// A placement; the way from there to the middle of the pose, in the world's axes and units, and the
// radius in the model's; four weights; four moments. An attachment's position is its top carrier's.
const BLEND_RECORD_PAIRS = 12u;
// A slot's transform, then its jumps and generation, then the frame's number.
const HISTORY_PAIRS = 4u;
