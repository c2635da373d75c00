// What is the same for all views.

const PAGE_SLOTS = 256u;
const MAX_LODS = 16u;
const NONE = 0xffffffffu;

@group(0) @binding(0) var<uniform> frame: Frame;

// An address is an index into `tables`.
struct Frame {
    // The crowd's clock: low word, then high.
    tick: vec2<u32>,
    slot_capacity: u32,
    // A visit is the work of one workgroup: up to 256 slots of one model.
    visit_count: u32,
    view_count: u32,
    // The views that are culled together. Where all would not fit one buffer, there are several batches.
    first_view: u32,
    end_view: u32,
    visits_address: u32,
    // In a sparse crowd, the first visits have their slots listed. Each of the rest is a whole page.
    listed_visit_count: u32,
    first_whole_page: u32,
    pages_address: u32,
    settings_address: u32,
    models_address: u32,
    draws_address: u32,
    part_sets_address: u32,
    // A LOD's id is its model's index times MAX_LODS, plus its own.
    lod_id_count: u32,
    draw_count: u32,
    counts_per_view: u32,
    // Where the counters start in `counts`.
    first_counter: u32,
    // Where the visible slots start in `lists`, after each view's LOD lists.
    first_visible: u32,
    blend_count: u32,
    link_count: u32,
    // Most jobs that a view's pixel ids can tell apart.
    job_limit: u32,
    // Where this frame's parts start in `poses`. The histories' is NONE unless motion is tracked.
    first_pose: u32,
    first_history: u32,
    first_blend_record: u32,
    // Of the morph weights that the game has set, or NONE.
    first_controls: u32,
    // Where the last frame's did, for this many slots.
    previous_first_pose: u32,
    previous_first_history: u32,
    previous_first_controls: u32,
    previous_slot_capacity: u32,
    // Counts frames, wrapping.
    number: u32,
    // The lengths of the two sections of `extras`.
    dress_slots: u32,
    user_data_slots: u32,
    frozen_count: u32,
    // The slots whose transforms lie between two ticks', and the later one's share.
    interpolated_slots: u32,
    latest_share: f32,
    // The most units that are resolved for one view.
    resolved_capacity: u32,
}
