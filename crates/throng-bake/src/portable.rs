//! Arithmetic that gives the same bits on every platform.
//!
//! Each system's C library rounds `sin` or `ln` in its own way, and glam adds lanes in another order
//! on each kind of CPU. A last bit decides which edge collapses next, and so changes whole levels.
//! This crate's `clippy.toml` lists what to avoid.

use glam::{DQuat, DVec3, Quat, Vec2, Vec3A, Vec4};

// These go through `f64`, which rounds them better than libm's own for `f32`.

pub(crate) fn sin_cos(radians: f32) -> (f32, f32) {
    let (sine, cosine) = libm::sincos(radians.into());
    (sine as f32, cosine as f32)
}

pub(crate) fn ln(x: f32) -> f32 {
    libm::log(x.into()) as f32
}

pub(crate) fn log2(x: f32) -> f32 {
    libm::log2(x.into()) as f32
}

pub(crate) fn exp(x: f32) -> f32 {
    libm::exp(x.into()) as f32
}

pub(crate) fn pow(x: f32, power: f32) -> f32 {
    libm::pow(x.into(), power.into()) as f32
}

pub(crate) fn normalized(vector: Vec3A) -> Vec3A {
    vector / vector.length()
}

/// Of unit length in single precision.
pub(crate) fn narrowed(rotation: DQuat) -> Quat {
    let lanes = Vec4::from(rotation.as_quat());
    let [x, y, z, w] = (lanes * lanes).to_array();
    Quat::from_vec4(lanes / ((x + z) + (y + w)).sqrt())
}

pub(crate) fn direction(radians: f32) -> Vec2 {
    let (sine, cosine) = sin_cos(radians);
    Vec2::new(cosine, sine)
}

/// About an axis of unit length.
pub(crate) fn turn_about(axis: DVec3, radians: f64) -> DQuat {
    let (sine, cosine) = libm::sincos(radians / 2.0);
    DQuat::from_vec4((axis * sine).extend(cosine))
}

pub(crate) fn angle_between(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b))
}

/// Along the shorter arc, and not quite of unit length.
pub(crate) fn slerp(from: DQuat, to: DQuat, share: f64) -> DQuat {
    let cosine = from.dot(to);
    if cosine.abs() > 1.0 - f64::EPSILON {
        return from.lerp(to, share);
    }
    let radians = libm::acos(cosine.abs());
    let [own, other] = [1.0 - share, share].map(|share| libm::sin(radians * share));
    (from * own + to * (other * cosine.signum())) / libm::sin(radians)
}

pub(crate) fn sum_of(lanes: Vec4) -> f32 {
    (lanes.x + lanes.y) + (lanes.z + lanes.w)
}
