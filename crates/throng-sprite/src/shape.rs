//! Rounded rectangles, circles, lines and bars: each is one quad, with soft edges at any size.

use glam::Vec2;

use crate::drawable::{Pose, Quads, pose_builders};
use crate::records::{IS_STYLED, KIND_SHAPE, Quad};
use crate::{Rect, Rgba};

/// A shape to draw. Its pivot starts in its middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pose: Pose,
    size: Vec2,
    radius: f32,
    border_width: f32,
    border_color: Rgba,
    track_color: Rgba,
    filled_share: f32,
}

impl Shape {
    /// A filled rectangle.
    #[inline]
    pub fn rect(rect: Rect) -> Self {
        Self::sized(rect.center(), rect.size())
    }

    /// A disc. With a border and a transparent colour, it is a ring.
    #[inline]
    pub fn circle(center: impl Into<Vec2>, radius: f32) -> Self {
        Self::sized(center.into(), Vec2::splat(2.0 * radius)).radius(radius)
    }

    /// A line with round ends, which reach half its width past the points.
    pub fn line(from: impl Into<Vec2>, to: impl Into<Vec2>, width: f32) -> Self {
        let (from, to) = (from.into(), to.into());
        let mut line = Self::sized(from.midpoint(to), Vec2::new(from.distance(to) + width, width));
        line.pose.set_axis((to - from).normalize_or(Vec2::X));
        line.radius(width / 2.0)
    }

    /// A rectangle that has its colour from the left up to a share from 0 to 1, and then `track`.
    #[inline]
    pub fn bar(rect: Rect, filled_share: f32, track: impl Into<Rgba>) -> Self {
        Self { filled_share, track_color: track.into(), ..Self::rect(rect) }
    }

    #[inline]
    fn sized(center: Vec2, size: Vec2) -> Self {
        Self {
            pose: Pose::new(center, Vec2::splat(0.5)),
            size,
            radius: 0.0,
            border_width: 0.0,
            border_color: Rgba::TRANSPARENT,
            track_color: Rgba::TRANSPARENT,
            filled_share: 1.0,
        }
    }

    pose_builders!();

    /// Rounds its corners.
    #[inline]
    #[must_use]
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Gives it a border, inside its edge.
    #[inline]
    #[must_use]
    pub fn border(self, width: f32, color: impl Into<Rgba>) -> Self {
        Self { border_width: width, border_color: color.into(), ..self }
    }
}

/// A share as the shader wants it. NaN is empty.
#[inline]
pub(crate) fn share_bits(share: f32) -> u32 {
    if share > 0.0 { share.min(1.0).to_bits() } else { 0 }
}

impl Quads for Shape {
    #[inline]
    fn sort_depth(&self) -> f32 {
        self.pose.depth
    }

    #[inline]
    fn quads(&self, emit: &mut impl FnMut(Quad, [u32; 4])) {
        let (corner, share) = (-self.pose.pivot * self.size, share_bits(self.filled_share));
        let [radius, border] = [self.radius, self.border_width].map(|size| size.max(0.0).to_bits());
        emit(
            self.pose.quad(corner, self.size, share, KIND_SHAPE | IS_STYLED),
            [radius, border, self.border_color.bits(), self.track_color.bits()],
        );
    }
}
