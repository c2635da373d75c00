//! Transforms in double precision, so that a model far from the origin loses nothing.

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};
use throng_asset::data::{Channel, LocalPose};

use crate::portable::{narrowed, turn_about};

/// A node's transform relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trs {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Trs {
    pub const IDENTITY: Self =
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    pub fn to_affine(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn to_local_pose(self) -> LocalPose {
        LocalPose {
            translation: self.translation.as_vec3(),
            rotation: narrowed(self.rotation),
            scale: self.scale.as_vec3(),
        }
    }

    /// One property, as a curve holds it.
    pub fn get(&self, channel: Channel) -> DVec4 {
        match channel {
            Channel::Translation => self.translation.extend(0.0),
            Channel::Rotation => self.rotation.into(),
            Channel::Scale => self.scale.extend(0.0),
        }
    }

    pub fn set(&mut self, channel: Channel, value: DVec4) {
        match channel {
            Channel::Translation => self.translation = value.truncate(),
            Channel::Rotation => self.rotation = DQuat::from_vec4(value),
            Channel::Scale => self.scale = value.truncate(),
        }
    }

    /// The nearest transform to a matrix, exact unless it has shear. A mirror goes into the X scale.
    pub fn from_affine(matrix: DAffine3) -> Self {
        let columns = columns(matrix.matrix3);
        let mut scale = DVec3::from(columns.map(DVec3::length));
        if matrix.matrix3.determinant() < 0.0 {
            scale.x = -scale.x;
        }
        // An axis scaled to zero has no direction of its own, so build on the longest two.
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| scale[b].abs().total_cmp(&scale[a].abs()));
        let [first, second, third] = order;
        let direction = |axis: usize| columns[axis] * scale[axis].signum();
        let mut axes = DVec3::AXES;
        axes[first] = direction(first).normalize_or(axes[first]);
        let across = direction(second).reject_from_normalized(axes[first]);
        axes[second] = if across.length() > 1e-9 * scale[second].abs() {
            across.normalize_or(axes[first].any_orthonormal_vector())
        } else {
            axes[first].any_orthonormal_vector()
        };
        axes[third] = axes[(third + 1) % 3].cross(axes[(third + 2) % 3]);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2])).normalize();
        Self { translation: matrix.translation, rotation, scale }
    }

    /// A matrix as one transform, or, if it has shear, as an outer and an inner one.
    pub fn split_affine(matrix: DAffine3) -> (Option<Self>, Self) {
        let single = Self::from_affine(matrix);
        let tolerance = 1e-4 * largest_scale(matrix.matrix3);
        if single.to_affine().matrix3.abs_diff_eq(matrix.matrix3, tolerance) {
            return (None, single);
        }
        // One-sided Jacobi SVD: turn pairs of columns until all are at right angles.
        let mut turned = DMat3::IDENTITY;
        for (a, b) in [(0, 1), (1, 2), (2, 0)].into_iter().cycle().take(24) {
            let columns = columns(matrix.matrix3 * turned);
            let difference = columns[a].length_squared() - columns[b].length_squared();
            let angle = 0.5 * libm::atan(2.0 * columns[a].dot(columns[b]) / difference);
            if angle.is_finite() {
                turned *= DMat3::from_quat(turn_about(DVec3::AXES[3 - a - b], angle));
            }
        }
        let outer = Self::from_affine(matrix * DAffine3::from_mat3(turned));
        let rotation = DQuat::from_mat3(&turned.transpose()).normalize();
        (Some(outer), Self { rotation, ..Self::IDENTITY })
    }
}

fn columns(matrix: DMat3) -> [DVec3; 3] {
    [matrix.x_axis, matrix.y_axis, matrix.z_axis]
}

/// The length of a matrix's longest axis.
pub(crate) fn largest_scale(matrix: DMat3) -> f64 {
    columns(matrix).map(DVec3::length).into_iter().fold(0.0, f64::max)
}

/// The inverse, unless the matrix flattens space.
pub(crate) fn try_inverse(matrix: DAffine3) -> Option<DAffine3> {
    let volume = matrix.matrix3.determinant().abs();
    (volume > 1e-15 * largest_scale(matrix.matrix3).powi(3))
        .then(|| matrix.inverse())
        .filter(|inverse| inverse.is_finite())
}

/// The box round some points, as its lowest and highest corner.
pub(crate) fn bounds_of(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    points.into_iter().fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_matrix_splits_into_transforms_with_the_same_product() {
        let turn = DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.7), DVec3::X);
        let scaled = |x, y, z| DAffine3::from_scale(DVec3::new(x, y, z));
        let cases = [
            (turn * scaled(2.0, -3.0, 0.5), false),
            (turn * scaled(0.0, 3.0, 1.0), false),
            (turn * scaled(0.0, 0.0, 1.0), false),
            (scaled(0.0, 0.0, 0.0), false),
            (scaled(1.0, 3.0, -0.5) * turn * DAffine3::from_rotation_z(0.4), true),
        ];
        for (matrix, sheared) in cases {
            let (outer, inner) = Trs::split_affine(matrix);
            assert_eq!(outer.is_some(), sheared);
            let product = outer.unwrap_or(Trs::IDENTITY).to_affine() * inner.to_affine();
            assert!(product.abs_diff_eq(matrix, 1e-9), "{product} is not {matrix}");
        }
    }
}
