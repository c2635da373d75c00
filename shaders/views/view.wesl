// The view that a pass draws, or all of them for a pass that culls.

import package::abi::view::{MAX_VIEWS, View};

@group(0) @binding(1) var<uniform> view: View;
@group(0) @binding(7) var<uniform> views: array<View, MAX_VIEWS>;
