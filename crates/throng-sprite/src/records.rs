//! What the shaders read. `shaders/sprite/records.wesl` explains each field.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::Rect;

pub const KIND_MASK: u32 = 3;
pub const KIND_IMAGE: u32 = 0;
pub const KIND_TEXTURE: u32 = 1;
pub const KIND_GLYPH: u32 = 2;
pub const KIND_SHAPE: u32 = 3;
pub const IS_ADDITIVE: u32 = 4;
pub const IS_OPAQUE: u32 = 8;
pub const IS_PIXEL_EXACT: u32 = 16;
pub const IS_CLIPPED: u32 = 32;
pub const IS_STYLED: u32 = 64;
pub const IS_ON_SCREEN: u32 = 128;
pub const IS_MARKER: u32 = 256;
pub const IS_WORLD_SIZED: u32 = 512;
pub const IS_ON_GROUND: u32 = 1024;
pub const IS_DEPTH_TESTED: u32 = 2048;
pub const IS_AT_POINT: u32 = 4096;
pub const HAS_NORMAL: u32 = 8192;
pub const NORMAL_SHIFT: u32 = 14;

pub const IMAGE_INDEX_MASK: u32 = 0xf_ffff;
pub const NO_ORDER: u32 = u32::MAX;
pub const SHARP_REACH: f32 = 2.0;
pub const TRUE_REACH: f32 = 10.0;

/// Holds a quad, an extension, or eight entries of an order.
pub type Slot = [u32; 8];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    pub origin: Vec2,
    pub size: Vec2,
    pub axis: u32,
    pub color: u32,
    pub source: u32,
    pub flags: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Extension {
    pub style: [u32; 4],
    pub place: [u32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ImageRecord {
    pub kept: Vec4,
    pub uv_origin: Vec2,
    pub uv_size: Vec2,
    pub page: u32,
    pub id: u32,
    pub is_opaque: u32,
    pub unused: u32,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    pub first_candidate: u32,
    pub order_address: u32,
    pub base_slot: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ViewRecord {
    pub clip_from_relative: Mat4,
    pub eye: Vec3,
    pub pixels_per_unit: f32,
    pub size_px: Vec2,
    pub camera_center: Vec2,
    pub camera_turn: Vec2,
    pub camera_center_px: Vec2,
    pub scale_factor: f32,
    pub near_depth: f32,
    pub draw_distance: f32,
    pub layers: u32,
    pub candidate_count: u32,
    pub run_count: u32,
    pub batch_count: u32,
    pub ground_repeats: u32,
    pub ground_origin: Vec2,
    pub ground_texels_per_unit: f32,
    pub unused: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Counters {
    pub visible: u32,
    pub stale: u32,
}

const AXIS_ONE: f32 = i16::MAX as f32;

#[inline]
pub fn pack_axis(axis: Vec2) -> u32 {
    let half = |part: f32| u32::from((part * AXIS_ONE + 0.5f32.copysign(part)) as i16 as u16);
    half(axis.x) | half(axis.y) << 16
}

impl Quad {
    #[inline]
    pub fn bounds(&self) -> Rect {
        let halves = [self.axis as i16, (self.axis >> 16) as i16];
        let axis = Vec2::from(halves.map(f32::from)) / AXIS_ONE;
        let (across, down) = (axis * self.size.x, axis.perp() * self.size.y);
        Rect {
            min: self.origin + across.min(Vec2::ZERO) + down.min(Vec2::ZERO),
            max: self.origin + across.max(Vec2::ZERO) + down.max(Vec2::ZERO),
        }
    }
}

#[cfg(test)]
mod tests {
    use wgpu::naga::{Expression, Literal, TypeInner, front::wgsl};

    use super::*;

    #[test]
    fn structs_and_constants_match_the_shaders() {
        let module = wgsl::parse_str(throng_shaders::SPRITE_RECORDS.wgsl).unwrap();
        let layout = |name: &str| {
            let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
            let TypeInner::Struct { members, span } = &found.expect(name).1.inner else { panic!() };
            let fields = members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize));
            (*span as usize, fields.collect::<Vec<_>>())
        };
        macro_rules! same_layout {
            ($name:ident: $($field:ident)+) => {
                let fields = vec![$((stringify!($field), std::mem::offset_of!($name, $field))),+];
                assert_eq!(layout(stringify!($name)), (size_of::<$name>(), fields));
            };
        }
        same_layout!(Quad: origin size axis color source flags);
        same_layout!(Extension: style place);
        same_layout!(ImageRecord: kept uv_origin uv_size page id is_opaque unused);
        same_layout!(Run: first_candidate order_address base_slot);
        same_layout!(Counters: visible stale);
        same_layout!(ViewRecord: clip_from_relative eye pixels_per_unit size_px camera_center
            camera_turn camera_center_px scale_factor near_depth draw_distance layers
            candidate_count run_count batch_count ground_repeats ground_origin
            ground_texels_per_unit unused);
        assert_eq!(layout("Anchor").0 as u64, throng_gpu::internal::ANCHOR_BYTES);

        let value = |name: &str| {
            let found = module.constants.iter().find(|(_, it)| it.name.as_deref() == Some(name));
            module.global_expressions[found.expect(name).1.init].clone()
        };
        macro_rules! same_value {
            ($kind:ident: $($name:ident)+) => {
                $(assert_eq!(value(stringify!($name)), Expression::Literal(Literal::$kind($name)));)+
            };
        }
        same_value!(U32: KIND_MASK KIND_IMAGE KIND_TEXTURE KIND_GLYPH KIND_SHAPE IS_ADDITIVE
            IS_OPAQUE IS_PIXEL_EXACT IS_CLIPPED IS_STYLED IS_ON_SCREEN IS_MARKER IS_WORLD_SIZED
            IS_ON_GROUND IS_DEPTH_TESTED IS_AT_POINT HAS_NORMAL NORMAL_SHIFT IMAGE_INDEX_MASK NO_ORDER);
        same_value!(F32: SHARP_REACH TRUE_REACH);
    }
}
