//! The shift that temporal anti-aliasing adds to a projection.

use glam::{DMat4, DVec2};
use throng_gpu::View;

/// What a view's jitter does to clip space.
pub(crate) fn jitter_matrix(view: &View) -> DMat4 {
    let settings = view.settings();
    let shift = settings.jitter_px.as_dvec2() / settings.size_px.as_dvec2() * DVec2::new(2.0, -2.0);
    DMat4::from_translation(shift.extend(0.0))
}

pub(crate) fn unjittered(view: &View, projection: DMat4) -> DMat4 {
    jitter_matrix(view).inverse() * projection
}
