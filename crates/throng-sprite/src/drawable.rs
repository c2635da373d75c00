//! What sprites, shapes and labels have in common.

use glam::Vec2;

use crate::Rgba;
use crate::records::{IS_ADDITIVE, IS_OPAQUE, Quad, pack_axis};

/// How something joins what is behind it. It never affects order or batching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Covers as much as its alpha says.
    #[default]
    Alpha,
    /// Covers all, with an image's clear parts black, unless they were trimmed away.
    Opaque,
    /// Adds its light, times its alpha.
    Additive,
}

/// A [`Sprite`](crate::Sprite), [`Shape`](crate::Shape) or [`Label`](crate::Label); or a pair of
/// drawables, of which the second lies on the first and takes its depth.
pub trait Drawable: Quads {}

impl<T: Quads> Drawable for T {}

/// Cannot be named outside the crate, which seals [`Drawable`].
pub trait Quads {
    #[doc(hidden)]
    fn sort_depth(&self) -> f32;

    /// Gives each quad, and its style if it has the flag for one.
    #[doc(hidden)]
    fn quads(&self, emit: &mut impl FnMut(Quad, [u32; 4]));
}

impl<T: Quads> Quads for &T {
    #[inline]
    fn sort_depth(&self) -> f32 {
        T::sort_depth(self)
    }

    #[inline]
    fn quads(&self, emit: &mut impl FnMut(Quad, [u32; 4])) {
        T::quads(self, emit);
    }
}

impl<A: Quads, B: Quads> Quads for (A, B) {
    fn sort_depth(&self) -> f32 {
        self.0.sort_depth()
    }

    fn quads(&self, emit: &mut impl FnMut(Quad, [u32; 4])) {
        self.0.quads(emit);
        self.1.quads(emit);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub position: Vec2,
    pub pivot: Vec2,
    pub axis: Vec2,
    pub packed_axis: u32,
    pub color: Rgba,
    pub depth: f32,
    pub blend_flags: u32,
}

impl Pose {
    #[inline]
    pub fn new(position: Vec2, pivot: Vec2) -> Self {
        let (axis, color) = (Vec2::X, Rgba::WHITE);
        let packed_axis = pack_axis(axis);
        Self { position, pivot, axis, packed_axis, color, depth: 0.0, blend_flags: 0 }
    }

    #[inline]
    pub fn set_axis(&mut self, axis: Vec2) {
        (self.axis, self.packed_axis) = (axis, pack_axis(axis));
    }

    #[inline]
    pub fn set_blend(&mut self, blend: Blend) {
        self.blend_flags = match blend {
            Blend::Alpha => 0,
            Blend::Opaque => IS_OPAQUE,
            Blend::Additive => IS_ADDITIVE,
        };
    }

    /// A quad whose corner is `from_pivot` away from the pivot, before rotation.
    #[inline]
    pub fn quad(&self, from_pivot: Vec2, size: Vec2, source: u32, flags: u32) -> Quad {
        Quad {
            origin: self.position + self.axis.rotate(from_pivot),
            size,
            axis: self.packed_axis,
            color: self.color.bits(),
            source,
            flags: flags | self.blend_flags,
        }
    }
}

/// The builders of a type with a field `pose`.
macro_rules! pose_builders {
    () => {
        /// Puts its pivot here.
        #[inline]
        #[must_use]
        pub fn at(mut self, position: impl Into<glam::Vec2>) -> Self {
            self.pose.position = position.into();
            self
        }

        /// Chooses the point that is placed and turned about, from (0, 0) at its top left to
        /// (1, 1) at its bottom right.
        #[inline]
        #[must_use]
        pub fn pivot(mut self, share: impl Into<glam::Vec2>) -> Self {
            self.pose.pivot = share.into();
            self
        }

        /// Turns it clockwise.
        #[inline]
        #[must_use]
        pub fn rotation(mut self, radians: f32) -> Self {
            self.pose.set_axis(glam::Vec2::from_angle(radians));
            self
        }

        /// Sets its colour, which multiplies an image's own. The default is white.
        #[inline]
        #[must_use]
        pub fn color(mut self, color: impl Into<$crate::Rgba>) -> Self {
            self.pose.color = color.into();
            self
        }

        /// Orders it in its layer: greater depths lie on top, and of equal ones the later drawn.
        #[inline]
        #[must_use]
        pub fn depth(mut self, depth: f32) -> Self {
            self.pose.depth = depth;
            self
        }

        /// Says how it joins what is behind it.
        #[inline]
        #[must_use]
        pub fn blend(mut self, blend: $crate::Blend) -> Self {
            self.pose.set_blend(blend);
            self
        }
    };
}

pub(crate) use pose_builders;
