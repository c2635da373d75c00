//! Shapes on the ground, in the world's X and Z.

use glam::Vec2;

use crate::error::{Result, require};
use crate::records;

/// A part of the ground. Its points are the world's X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    center: Vec2,
    axis: Vec2,
    half_size: Vec2,
    radius: f32,
}

impl Area {
    /// A disc.
    pub fn circle(center: impl Into<Vec2>, radius: f32) -> Self {
        Self { center: center.into(), axis: Vec2::X, half_size: Vec2::ZERO, radius }
    }

    /// A rectangle along the axes, between two opposite corners.
    pub fn rect(corner: impl Into<Vec2>, opposite: impl Into<Vec2>) -> Self {
        let (a, b) = (corner.into(), opposite.into());
        Self { half_size: (b - a).abs() / 2.0, ..Self::circle(a.midpoint(b), 0.0) }
    }

    /// A straight path with round ends.
    pub fn path(from: impl Into<Vec2>, to: impl Into<Vec2>, width: f32) -> Self {
        let (a, b) = (from.into(), to.into());
        let (axis, half_size) = ((b - a).normalize_or(Vec2::X), Vec2::X * a.distance(b) / 2.0);
        Self { axis, half_size, ..Self::circle(a.midpoint(b), width / 2.0) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_finite = self.center.is_finite() && self.half_size.is_finite();
        let holds = is_finite && (0.0..f32::INFINITY).contains(&self.radius);
        require(holds, "an excluded area", "finite, with a radius or width of 0 or more")
    }

    pub(crate) fn bounds(&self) -> Rect {
        let axis = self.axis.abs();
        let reach = axis * self.half_size.x + Vec2::new(axis.y, axis.x) * self.half_size.y;
        Rect { min: self.center - reach, max: self.center + reach }.grown(self.radius)
    }

    pub(crate) fn record(&self) -> records::Exclusion {
        records::Exclusion {
            center: self.center.into(),
            axis: self.axis.into(),
            half_size: self.half_size.into(),
            radius: self.radius,
            unused: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    pub const EVERYWHERE: Self = Self { min: Vec2::MIN, max: Vec2::MAX };

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Touching is not enough.
    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    pub fn distance(self, point: Vec2) -> f32 {
        (self.min - point).max(point - self.max).max(Vec2::ZERO).length()
    }
}
