//! An image, placed.

use glam::{BVec2, UVec2, Vec2};

use crate::drawable::{Pose, Quads, pose_builders};
use crate::records::{IS_PIXEL_EXACT, IS_STYLED, KIND_IMAGE, KIND_TEXTURE, Quad};
use crate::{Image, Rect};

/// How an image's texels become pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sampling {
    /// Filtered, with mipmaps.
    #[default]
    Smooth,
    /// The nearest texel, with the sprite's corners on whole pixels.
    PixelExact,
}

/// An image to draw. Its pivot starts in its middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    pose: Pose,
    size: Vec2,
    source: u32,
    flags: u32,
    source_size_px: Vec2,
    flip: BVec2,
    crop_px: Option<Rect>,
    /// The borders in texels, and the units that one of those texels takes.
    slices: Option<([f32; 4], f32)>,
}

impl Sprite {
    /// An image of the atlas, one unit to a texel.
    #[inline]
    pub fn new(image: Image) -> Self {
        Self::of(image.id, KIND_IMAGE, image.size())
    }

    /// The texture of the canvas's [`SpriteMaterial`](crate::SpriteMaterial), which has this size.
    pub fn texture(size_px: [u32; 2]) -> Self {
        Self::of(0, KIND_TEXTURE, size_px)
    }

    #[inline]
    fn of(source: u32, flags: u32, size_px: [u32; 2]) -> Self {
        let (pose, size) =
            (Pose::new(Vec2::ZERO, Vec2::splat(0.5)), UVec2::from(size_px).as_vec2());
        let flip = BVec2::FALSE;
        Self { pose, size, source, flags, source_size_px: size, flip, crop_px: None, slices: None }
    }

    pose_builders!();

    /// Stretches it to this width and height.
    #[inline]
    #[must_use]
    pub fn size(mut self, size: impl Into<Vec2>) -> Self {
        self.size = size.into();
        self
    }

    /// Multiplies the size that it has so far.
    #[inline]
    #[must_use]
    pub fn scale(mut self, factor: f32) -> Self {
        self.size *= factor;
        self
    }

    /// Mirrors it about its pivot: left for right, and top for bottom.
    #[inline]
    #[must_use]
    pub fn flip(mut self, x: bool, y: bool) -> Self {
        self.flip = BVec2::new(x, y);
        self
    }

    /// Says how texels become pixels.
    #[inline]
    #[must_use]
    pub fn sampling(mut self, sampling: Sampling) -> Self {
        self.flags &= !IS_PIXEL_EXACT;
        self.flags |= if sampling == Sampling::PixelExact { IS_PIXEL_EXACT } else { 0 };
        self
    }

    /// Shows only these texels of the untrimmed image, and takes their size.
    #[must_use]
    pub fn crop(mut self, texels: Rect) -> Self {
        (self.crop_px, self.size) = (Some(texels), texels.size());
        self
    }

    /// Stretches only the middle, and keeps borders of this many texels (left, top, right,
    /// bottom) at `units_per_texel`. They shrink if the sprite is too small for them.
    #[must_use]
    pub fn nine_slice(mut self, borders_px: [f32; 4], units_per_texel: f32) -> Self {
        self.slices = Some((borders_px.map(|border| border.max(0.0)), units_per_texel));
        self
    }

    fn cut_quads(&self, size: Vec2, emit: &mut impl FnMut(Quad, [u32; 4])) {
        let crop = self.crop_px.unwrap_or(Rect::new(Vec2::ZERO, self.source_size_px));
        let ([left, top, right, bottom], units_per_texel) = self.slices.unwrap_or_default();
        let (before, after) = (Vec2::new(left, top), Vec2::new(right, bottom));
        let borders = (before + after).max(Vec2::splat(f32::MIN_POSITIVE));
        let scale = (size.abs() / borders).min(Vec2::splat(units_per_texel)) * size.signum();
        let cuts = [Vec2::ZERO, before * scale, size - after * scale, size];
        let shares = [crop.min, crop.min + before, crop.max - after, crop.max]
            .map(|texel| texel / self.source_size_px);
        let cell = |lines: &[Vec2; 4], column: usize, row: usize| Rect {
            min: Vec2::new(lines[column].x, lines[row].y),
            max: Vec2::new(lines[column + 1].x, lines[row + 1].y),
        };
        for (column, row) in (0..9).map(|index| (index % 3, index / 3)) {
            let (place, share) = (cell(&cuts, column, row), cell(&shares, column, row));
            if share.has_area() {
                let corner = place.min - self.pose.pivot * size;
                let quad =
                    self.pose.quad(corner, place.size(), self.source, self.flags | IS_STYLED);
                emit(quad, share.bits());
            }
        }
    }
}

impl Quads for Sprite {
    #[inline]
    fn sort_depth(&self) -> f32 {
        self.pose.depth
    }

    #[inline(always)]
    fn quads(&self, emit: &mut impl FnMut(Quad, [u32; 4])) {
        let size = Vec2::select(self.flip, -self.size, self.size);
        if self.crop_px.is_none() && self.slices.is_none() {
            emit(self.pose.quad(-self.pose.pivot * size, size, self.source, self.flags), [0; 4]);
        } else {
            self.cut_quads(size, emit);
        }
    }
}
