//! Animation by a series of images.

use crate::Image;
use crate::error::{Result, require};

/// Images that are shown in turn. The caller brings the time.
#[derive(Clone, Debug, PartialEq)]
pub struct FlipBook {
    frames: Vec<Image>,
    frames_per_second: f64,
    is_looping: bool,
}

impl FlipBook {
    /// A book that loops.
    pub fn new(frames: impl Into<Vec<Image>>, frames_per_second: f64) -> Result<Self> {
        let frames = frames.into();
        require(!frames.is_empty(), || "a flip book needs a frame".into())?;
        require(frames_per_second > 0.0 && frames_per_second.is_finite(), || {
            format!("a flip book cannot show {frames_per_second} frames a second")
        })?;
        Ok(Self { frames, frames_per_second, is_looping: true })
    }

    /// Without looping, it holds its first frame before time 0 and its last at the end.
    #[must_use]
    pub fn looping(self, is_looping: bool) -> Self {
        Self { is_looping, ..self }
    }

    /// The seconds that one pass takes.
    pub fn duration(&self) -> f64 {
        self.frames.len() as f64 / self.frames_per_second
    }

    /// The image to show at this time.
    #[inline]
    pub fn frame(&self, seconds: f64) -> Image {
        let (step, count) = ((seconds * self.frames_per_second).floor() as i64, self.frames.len());
        let index = if self.is_looping { step.rem_euclid(count as i64) } else { step.max(0) };
        self.frames[index.min(count as i64 - 1) as usize]
    }
}
