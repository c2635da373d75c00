//! How differences of colour are weighed.

use glam::Vec3A;

/// What a change of each channel is relative to. A channel that is nearly black hardly shows.
pub(crate) fn color_scale(color: Vec3A) -> Vec3A {
    color.max(Vec3A::splat((0.2 * color.max_element()).max(0.005)))
}
