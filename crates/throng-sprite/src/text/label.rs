//! Laid-out text, and how it is drawn.

use std::sync::Arc;

use glam::Vec2;

use crate::drawable::{Pose, Quads, pose_builders};
use crate::records::{IS_STYLED, KIND_GLYPH, Quad, TRUE_REACH};
use crate::{Rect, Rgba};

/// Text that is shaped and laid out, with its glyphs in one atlas. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// Each glyph's image and place.
    pub(super) glyphs: Arc<[(u32, Rect)]>,
    pub(super) size: Vec2,
    pub(super) units_per_texel: f32,
    pub(super) line_count: usize,
    pub(super) missing_count: usize,
}

impl Text {
    /// The width and height of its lines.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Its lines, after wrapping.
    pub fn line_count(&self) -> usize {
        self.line_count
    }

    /// How many glyphs no loaded font has. Each shows as the font's sign for that.
    pub fn missing_count(&self) -> usize {
        self.missing_count
    }
}

/// A [`Text`] to draw, sharp at any size. Its pivot starts at its top left.
#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    text: &'a Text,
    pose: Pose,
    scale: f32,
    thickening: f32,
    outline: Option<(f32, Rgba)>,
}

impl<'a> Label<'a> {
    /// White, at the size that it was laid out for.
    pub fn new(text: &'a Text) -> Self {
        let pose = Pose::new(Vec2::ZERO, Vec2::ZERO);
        Self { text, pose, scale: 1.0, thickening: 0.0, outline: None }
    }

    pose_builders!();

    /// Multiplies its size, and that of its outline.
    #[must_use]
    pub fn scale(self, factor: f32) -> Self {
        Self { scale: self.scale * factor, ..self }
    }

    /// Moves each stroke's edges out by this many units, which makes a light font bolder.
    #[must_use]
    pub fn thicken(self, units: f32) -> Self {
        Self { thickening: units, ..self }
    }

    /// Puts an outline behind it. With any thickening, that reaches a seventh of an em at most.
    #[must_use]
    pub fn outline(self, width: f32, color: impl Into<Rgba>) -> Self {
        Self { outline: Some((width, color.into())), ..self }
    }
}

impl Quads for Label<'_> {
    fn sort_depth(&self) -> f32 {
        self.pose.depth
    }

    fn quads(&self, emit: &mut impl FnMut(Quad, [u32; 4])) {
        let pivot = self.pose.pivot * self.text.size;
        // Every outline comes first, so that none covers a neighbouring letter.
        for (width, color) in self.outline.into_iter().chain([(0.0, self.pose.color)]) {
            let texels = (self.thickening + width) / self.text.units_per_texel;
            let growth = if texels.is_nan() { 0.0 } else { texels.clamp(-2.0, TRUE_REACH - 1.0) };
            let flags = KIND_GLYPH | if growth == 0.0 { 0 } else { IS_STYLED };
            let pose = Pose { color, ..self.pose };
            for &(image, place) in self.text.glyphs.iter() {
                let (corner, size) = ((place.min - pivot) * self.scale, place.size() * self.scale);
                emit(pose.quad(corner, size, image, flags), [growth.to_bits(), 0, 0, 0]);
            }
        }
    }
}
