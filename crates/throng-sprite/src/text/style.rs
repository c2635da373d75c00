//! How text is laid out.

use crate::Font;
use crate::error::{Result, require};

/// Where a line sits in its text's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Align {
    /// On the side that its script starts from.
    #[default]
    Start,
    /// On the left.
    Left,
    /// In the middle.
    Center,
    /// On the right.
    Right,
    /// Stretched to both sides, except at the end of a paragraph.
    Justified,
}

/// The font, size and shape of a [`Text`](crate::Text).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    pub(super) font: Font,
    pub(super) size: f32,
    pub(super) line_height: f32,
    pub(super) width: Option<f32>,
    pub(super) align: Align,
}

impl TextStyle {
    /// The default font, with an em of `size` units, and no wrapping.
    pub fn new(size: f32) -> Self {
        Self { font: Font::DEFAULT, size, line_height: 1.25, width: None, align: Align::Start }
    }

    /// Uses this font. Any other that is loaded fills in the characters that it lacks.
    #[must_use]
    pub fn font(self, font: Font) -> Self {
        Self { font, ..self }
    }

    /// Sets the step from line to line, in ems. The default is 1.25.
    #[must_use]
    pub fn line_height(self, ems: f32) -> Self {
        Self { line_height: ems, ..self }
    }

    /// Makes the text this wide, and breaks longer lines: between words where it can.
    #[must_use]
    pub fn wrap(self, width: impl Into<Option<f32>>) -> Self {
        Self { width: width.into(), ..self }
    }

    /// Aligns each line, within the wrapping width or else the longest line.
    #[must_use]
    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let measures = [("size", self.size), ("line height", self.line_height)];
        measures.into_iter().chain(self.width.map(|width| ("width", width))).try_for_each(
            |(what, value)| {
                require((1e-6..=1e9).contains(&value), || {
                    format!("a text's {what} must be a positive number, not {value}")
                })
            },
        )
    }
}
