// What culling hands to the passes that draw.

// A slot's state in a view is its rank among its page's units in the same bucket (8 bits), that
// bucket (5 bits: LOD times two, plus one for the software rasteriser), and one of these.
const STATUS_SHIFT = 13u;
const CULLED = 0u;
const VISIBLE = 1u;
const TOO_FAR = 2u;
const OCCLUDED = 3u;

// Counters of each view. Those of all views together come after the last view's, followed by
// one for each LOD.
const COUNT_TOO_FAR = 0u;
const COUNT_OCCLUDED = 1u;
const COUNT_SAVING = 2u;
const COUNT_OVERFLOW = 3u;
const COUNTERS = 4u;
const SAVING_UNIT_NS = 4u;

// One LOD's visible units in one view: first the hardware's, then the software rasteriser's.
struct LodList {
    first_visible: u32,
    instance_count: u32,
    compute_count: u32,
    first_job: u32,
    // The first of the hardware's units have a resolved record each. The address counts quads of words.
    first_resolved: u32,
    resolved_count: u32,
    unused: vec2<u32>,
}

const LIST_WORDS = 8u;

// A resolved record has a unit's look, and then its instance. While motion is tracked, another
// instance follows, from a frame ago.
const RESOLVED_QUADS = 4u;
const INSTANCE_QUADS = 3u;
const RESOLVED_PER_GROUP = 256u;

// Words from the start of a view's arguments.
const RASTER_ARGUMENTS = 0u;
const SHADE_ARGUMENTS = 4u;
// Of a cascade: which map holds its shadows, and the draw that clears its depth map.
const SHADOW_SOURCE = 7u;
const CLEAR_ARGUMENTS = 8u;
const BOUNDS_ARGUMENTS = 12u;
const DRAW_ARGUMENTS = 16u;
const DRAW_WORDS = 5u;

// The side of a tile that is shaded, and composited if anything covers it.
const TILE_PX = 16u;
// Of the circles that show bounds.
const CIRCLE_SEGMENTS = 24u;
