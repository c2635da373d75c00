//! A request to play a clip.

use super::clock::ticks_from_seconds;
use crate::ClipId;
use crate::error::{Result, check_number};
use crate::models::ModelEntry;

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PlayMode {
    /// It holds its last pose, and is finished.
    #[default]
    Once,
    /// It wraps to its first key.
    Loop,
    /// It plays back to its first key, then forwards again.
    PingPong,
}

/// A clip and how to play it. A clip's name or handle converts to one.
///
/// ```
/// # use throng_crowd::{Play, PlayMode};
/// let stroll = Play::new("walk").start(0.25).speed(0.8).mode(PlayMode::Loop).fade(0.2);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Play<'a> {
    clip: ClipChoice<'a>,
    settings: Settings,
}

#[derive(Clone, Copy, Debug)]
enum ClipChoice<'a> {
    Name(&'a str),
    Id(ClipId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub start_share: Option<f32>,
    pub speed: f32,
    pub mode: Option<PlayMode>,
    fade_seconds: f32,
}

impl Settings {
    const DEFAULT: Self = Self { start_share: None, speed: 1.0, mode: None, fade_seconds: 0.0 };

    pub fn fade_ticks(&self) -> u64 {
        ticks_from_seconds(self.fade_seconds.into())
    }
}

/// A checked request, which can wait in a queue.
#[derive(Clone, Copy)]
pub(crate) struct Queued {
    pub(super) clip: ClipId,
    pub(super) settings: Settings,
}

impl<'a> Play<'a> {
    /// Plays a clip, given by name or handle, from its start at speed 1 with no fade. It loops
    /// if it was baked as a loop.
    pub fn new(clip: impl Into<Self>) -> Self {
        clip.into()
    }

    /// Starts at this share of the duration, from 0 to 1. The default is 0, or 1 at a negative speed.
    #[must_use]
    pub fn start(mut self, share: f32) -> Self {
        self.settings.start_share = Some(share);
        self
    }

    /// Plays this many times as fast; backwards if negative.
    #[must_use]
    pub fn speed(mut self, speed: f32) -> Self {
        self.settings.speed = speed;
        self
    }

    /// Overrides the baked loop flag. A clip of no length always plays once.
    #[must_use]
    pub fn mode(mut self, mode: PlayMode) -> Self {
        self.settings.mode = Some(mode);
        self
    }

    /// Fades from the unit's present pose over this many seconds.
    #[must_use]
    pub fn fade(mut self, seconds: f32) -> Self {
        self.settings.fade_seconds = seconds;
        self
    }

    #[inline]
    pub(crate) fn resolve(self, entry: &ModelEntry) -> Result<Queued> {
        let settings = self.settings;
        check_number(
            "a start",
            settings.start_share.unwrap_or(0.0),
            0.0..=1.0,
            "a share from 0 to 1",
        )?;
        check_number("a fade", settings.fade_seconds, 0.0..=f32::MAX.into(), "0 or more seconds")?;
        check_speed(settings.speed)?;
        let clip = match self.clip {
            ClipChoice::Name(name) => entry.clip_named(name)?,
            ClipChoice::Id(clip) => entry.clip_index(clip).map(|_| clip)?,
        };
        Ok(Queued { clip, settings })
    }
}

pub(super) fn check_speed(speed: f32) -> Result<()> {
    check_number("a speed", speed, f32::MIN.into()..=f32::MAX.into(), "finite")
}

impl From<ClipId> for Play<'_> {
    fn from(clip: ClipId) -> Self {
        Self { clip: ClipChoice::Id(clip), settings: Settings::DEFAULT }
    }
}

impl<'a> From<&'a str> for Play<'a> {
    fn from(name: &'a str) -> Self {
        Self { clip: ClipChoice::Name(name), settings: Settings::DEFAULT }
    }
}
