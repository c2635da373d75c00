//! Point and spot lights.

use std::f32::consts::PI;

use glam::Vec3;
use throng_gpu::Anchor;

use super::{RenderError, Result};

/// A light in a [`Renderer`](crate::Renderer).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LightId {
    pub(crate) index: u32,
    pub(crate) stamp: u64,
}

/// A point or spot light. It casts no shadows.
///
/// Its colour is linear, and is its light at a distance of 1, on the same scale as the sun's. That
/// falls with the square of the distance, and fades to nothing at its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub(crate) color: Vec3,
    pub(crate) range: f32,
    pub(crate) radius: f32,
    pub(crate) position: Vec3,
    pub(crate) cone: Option<Cone>,
    pub(crate) anchor: Option<Anchor>,
    pub(crate) layers: u32,
}

/// Angles are radians from the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cone {
    pub direction: Vec3,
    pub inner_angle: f32,
    pub outer_angle: f32,
}

impl Light {
    /// A light at the origin that shines all round, as far as `range` world units.
    pub fn point(color: Vec3, range: f32) -> Self {
        let (position, layers) = (Vec3::ZERO, u32::MAX);
        Self { color, range, radius: 0.01, position, cone: None, anchor: None, layers }
    }

    /// Makes it a spot light along `direction`. It is at its full within `inner_angle` of that, and
    /// gone at `outer_angle`, both in radians.
    #[must_use]
    pub fn spot(self, direction: Vec3, inner_angle: f32, outer_angle: f32) -> Self {
        let direction = direction.normalize();
        Self { cone: Some(Cone { direction, inner_angle, outer_angle }), ..self }
    }

    /// Puts it at a point of the world, or of its anchor's space.
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// Has it follow a [unit](crate::Renderer::anchor) or a [socket](crate::Renderer::socket_anchor)
    /// on the GPU. Its position and direction then turn with that, and its position has the unit's
    /// scale. It fades with the unit, and is out while that is hidden and once it is despawned.
    #[must_use]
    pub fn on(self, anchor: impl Into<Option<Anchor>>) -> Self {
        Self { anchor: anchor.into(), ..self }
    }

    /// Gives it another colour.
    #[must_use]
    pub fn color(self, color: Vec3) -> Self {
        Self { color, ..self }
    }

    /// Gives it another range, from 0.001 to a million world units.
    #[must_use]
    pub fn range(self, world_units: f32) -> Self {
        Self { range: world_units, ..self }
    }

    /// Within about this distance it hardly grows brighter, so a torch does not burn out the hand
    /// that holds it. The default is 0.01.
    #[must_use]
    pub fn radius(self, world_units: f32) -> Self {
        Self { radius: world_units, ..self }
    }

    /// It shines only in views that share a layer with `mask`, and with its unit if it has one. The
    /// default is all layers.
    #[must_use]
    pub fn view_layers(self, mask: u32) -> Self {
        Self { layers: mask, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let is_amount = |amount: &f32| (0.0..=1e15).contains(amount);
        let has_angles = |Cone { inner_angle, outer_angle, .. }: Cone| {
            (0.01..=PI).contains(&outer_angle) && (0.0..=outer_angle).contains(&inner_angle)
        };
        let checks = [
            (self.color.to_array().iter().all(is_amount), "its colour must be from 0 to 1e15"),
            ((1e-3..=1e6).contains(&self.range), "its range must be from 0.001 to a million"),
            (is_amount(&self.radius), "its radius must be from 0 to 1e15"),
            (self.position.is_finite(), "its position must be finite"),
            (self.cone.is_none_or(|it| it.direction.is_finite()), "a spot needs a direction"),
            (
                self.cone.is_none_or(has_angles),
                "a spot's outer angle must be from 0.01 to pi radians, and its inner from 0 to that",
            ),
        ];
        let fault = checks.into_iter().find(|(holds, _)| !holds);
        fault.map_or(Ok(self), |(_, cause)| Err(RenderError::InvalidLight(cause)))
    }
}
