// The view that a pass draws, or all of them for a pass that culls.

import package::abi::view::{MAX_VIEWS, View};

@group(0) @binding(1) var<uniform> view: View;
@group(0) @binding(7) var<uniform> views: array<View, MAX_VIEWS>;

// What the hardware makes of a depth from 0 to 1.
fn viewport_depth(depth: f32) -> f32 {
    return view.depth_range.x + view.depth_range.y * depth;
}
