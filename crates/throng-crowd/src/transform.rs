//! Where a unit stands.

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3};

use crate::error::{CrowdError, Result};

/// A position, a rotation and a uniform scale.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// Where the model's origin is.
    pub position: Vec3,
    /// World units for each model unit; 0 or more.
    pub scale: f32,
    /// A crowd normalises it if need be.
    pub rotation: Quat,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// At the origin, unturned, at the model's own size.
    pub const IDENTITY: Self = Self::from_position(Vec3::ZERO);

    /// At `position`, unturned, at the model's own size.
    #[inline]
    pub const fn from_position(position: Vec3) -> Self {
        Self { position, scale: 1.0, rotation: Quat::IDENTITY }
    }

    /// At (`x`, `y`, `z`), unturned, at the model's own size.
    #[inline]
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_position(Vec3::new(x, y, z))
    }

    /// With this rotation instead.
    #[inline]
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// With a rotation of `radians` about +Y instead.
    #[inline]
    #[must_use]
    pub fn with_yaw(self, radians: f32) -> Self {
        self.with_rotation(Quat::from_rotation_y(radians))
    }

    /// With this scale instead.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Carries a point from model space to world space.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (point * self.scale)
    }

    /// Carries a point from world space to model space. A unit of no size has none.
    pub(crate) fn inverse_point(&self, point: Vec3) -> Option<Vec3> {
        Some(self.rotation.conjugate() * (point - self.position) / self.scale)
            .filter(|it| it.is_finite())
    }

    /// The matrix `world_from_model`.
    pub fn to_mat4(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.position)
    }

    /// Keeps a matrix's origin, volume, X axis and XY plane. `placement_from_matrix` in the
    /// shaders does the same.
    pub(crate) fn from_affine(matrix: &Affine3A) -> Self {
        let axes = matrix.matrix3;
        let frame = axes.x_axis.try_normalize().and_then(|x| {
            let z = x.cross(axes.y_axis).try_normalize()?;
            Some(Quat::from_mat3a(&Mat3A::from_cols(x, z.cross(x), z)).normalize())
        });
        Self {
            position: matrix.translation.into(),
            scale: axes.determinant().abs().cbrt(),
            rotation: frame.unwrap_or(Quat::IDENTITY),
        }
    }

    /// As a crowd stores it.
    #[inline]
    pub(crate) fn checked(self) -> Result<Self> {
        let placed = self.position.extend(self.scale).is_finite() && self.scale >= 0.0;
        if placed && (self.rotation.length_squared() - 1.0).abs() < 1e-5 {
            return Ok(self);
        }
        // In doubles, since vector instructions sum in an order that depends on the processor.
        match glam::DVec4::from(self.rotation.as_dquat())
            .try_normalize()
            .filter(|_| self.rotation.length() > 0.0)
        {
            Some(unit) if placed => Ok(self.with_rotation(Quat::from_vec4(unit.as_vec4()))),
            _ => Err(CrowdError::InvalidTransform(self)),
        }
    }
}

/// `a * b` applies `b` first.
impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self {
            position: self.transform_point(inner.position),
            scale: self.scale * inner.scale,
            rotation: (self.rotation * inner.rotation).normalize(),
        }
    }
}
