//! Between Bevy's types and Throng's, whose glam is of another version.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use throng::glam;

/// Turns one of Bevy's values into Throng's.
pub trait ToThrong {
    /// Throng's type.
    type Output;

    /// The same value.
    fn to_throng(&self) -> Self::Output;
}

/// Turns one of Throng's values into Bevy's.
pub trait ToBevy {
    /// Bevy's type.
    type Output;

    /// The same value.
    fn to_bevy(&self) -> Self::Output;
}

macro_rules! convert {
    ($($trait:ident::$method:ident($value:ident: $from:ty) -> $to:ty = $body:expr;)*) => {$(
        impl $trait for $from {
            type Output = $to;

            #[inline]
            fn $method(&self) -> $to {
                let $value = self;
                $body
            }
        }
    )*};
}

convert! {
    ToThrong::to_throng(it: Vec2) -> glam::Vec2 = it.to_array().into();
    ToThrong::to_throng(it: Vec3) -> glam::Vec3 = it.to_array().into();
    ToThrong::to_throng(it: Quat) -> glam::Quat = glam::Quat::from_array(it.to_array());
    ToThrong::to_throng(it: Mat4) -> glam::Mat4 = glam::Mat4::from_cols_array(&it.to_cols_array());
    ToThrong::to_throng(it: Ray3d) -> throng::Ray =
        throng::Ray::new(it.origin.to_throng(), it.direction.as_vec3().to_throng());
    ToThrong::to_throng(it: Color) -> throng::Color = {
        let LinearRgba { red, green, blue, .. } = it.to_linear();
        throng::Color::from_linear(red, green, blue)
    };
    ToThrong::to_throng(it: Transform) -> throng::Transform = throng::Transform {
        position: it.translation.to_throng(),
        rotation: it.rotation.to_throng(),
        scale: uniform(it.scale),
    };
    ToThrong::to_throng(it: GlobalTransform) -> throng::Transform = {
        let (scale, rotation, translation) = it.to_scale_rotation_translation();
        // A matrix of no size has no rotation.
        let rotation = if rotation.is_finite() { rotation } else { Quat::IDENTITY };
        Transform { translation, rotation, scale }.to_throng()
    };
    // A mask has 32 bits, so the layers from 31 up share the last.
    ToThrong::to_throng(it: RenderLayers) -> u32 = it.iter().fold(0, |mask, layer| mask | 1 << layer.min(31));

    ToBevy::to_bevy(it: glam::Vec2) -> Vec2 = it.to_array().into();
    ToBevy::to_bevy(it: glam::Vec3) -> Vec3 = it.to_array().into();
    ToBevy::to_bevy(it: glam::Quat) -> Quat = Quat::from_array(it.to_array());
    ToBevy::to_bevy(it: glam::Mat4) -> Mat4 = Mat4::from_cols_array(&it.to_cols_array());
    ToBevy::to_bevy(it: throng::Transform) -> Transform = Transform {
        translation: it.position.to_bevy(),
        rotation: it.rotation.to_bevy(),
        scale: Vec3::splat(it.scale),
    };
}

/// It keeps the volume.
#[inline]
fn uniform(scale: Vec3) -> f32 {
    let size = scale.abs();
    if size.max_element() - size.min_element() <= 1e-5 * size.x {
        size.x
    } else {
        size.element_product().cbrt()
    }
}
