//! A request to play a clip.

use serde::{Deserialize, Serialize};

use super::Playhead;
use super::fade::check_fade;
use super::space::BlendSpace;
use crate::error::{Result, check_number};
use crate::models::ModelEntry;
use crate::{BlendClip, ClipId};

pub(super) const MAX_SPEED: f32 = 1e6;

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// And whether they lie in a plane.
    Blend(&'a [BlendClip], bool),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Settings {
    start_share: Option<f32>,
    speed: f32,
    mode: Option<PlayMode>,
    pub fade_seconds: f32,
}

impl Settings {
    const DEFAULT: Self = Self { start_share: None, speed: 1.0, mode: None, fade_seconds: 0.0 };

    #[inline]
    fn check(&self) -> Result<()> {
        check_number("a start", self.start_share.unwrap_or(0.0), 0.0..=1.0, "a share from 0 to 1")?;
        check_fade(self.fade_seconds)?;
        check_speed(self.speed)
    }
}

/// A checked request, which can wait in a queue.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ResolvedPlay {
    /// The clip, or the one that leads the blend space.
    pub(super) clip: ClipId,
    pub(super) space: Option<Box<BlendSpace>>,
    pub(super) settings: Settings,
}

impl ResolvedPlay {
    /// The playhead that it starts with at `tick`.
    #[inline]
    pub(super) fn playhead(&self, entry: &ModelEntry, tick: u64) -> Playhead {
        let clip = entry.clip_index(self.clip).expect("queues hold only clips that exist");
        let data = &entry.model.data().meta.clips[usize::from(clip)];
        let Settings { start_share, speed, mode, .. } = self.settings;
        let mode = mode.unwrap_or(if data.looping { PlayMode::Loop } else { PlayMode::Once });
        let timeline = entry.cache.timelines.get(clip, mode);
        let share = start_share.unwrap_or(f32::from(speed < 0.0));
        let (speed, seconds) = match &self.space {
            Some(space) => (
                space.lead_speed(&entry.cache.timelines, mode),
                timeline.from_seconds + space.lead_share(share) * timeline.lap_seconds,
            ),
            None => (speed, f64::from(share) * f64::from(data.duration)),
        };
        let mut playhead = Playhead::new(clip, timeline, speed);
        playhead.seek(timeline, seconds, tick);
        playhead
    }

    pub(super) fn is_sound(&self, entry: &ModelEntry) -> bool {
        entry.clip_index(self.clip).is_ok()
            && self.settings.check().is_ok()
            && self.space.as_ref().is_none_or(|space| space.is_sound(entry))
    }

    /// Finds its clips in a model that replaces its own, and says whether all are there.
    pub(super) fn move_to(&mut self, new: &ModelEntry) -> bool {
        new.clip_index(self.clip).is_ok()
            && self.space.as_mut().is_none_or(|space| space.move_to(new))
    }
}

impl<'a> Play<'a> {
    /// Plays a clip, given by name or handle, from its start at speed 1 with no fade. It loops
    /// if it was baked as a loop.
    pub fn new(clip: impl Into<Self>) -> Self {
        clip.into()
    }

    /// Plays a blend space: from one to four clips by weight, all at the same share of their laps.
    /// It loops unless given another mode, and the heaviest clip fires its events.
    ///
    /// Steer it with [`Crowd::set_blend_weights`](crate::Crowd::set_blend_weights) or
    /// [`Crowd::set_ground_speed`](crate::Crowd::set_ground_speed).
    pub fn blend(clips: &'a [BlendClip]) -> Self {
        Self { clip: ClipChoice::Blend(clips, false), settings: Settings::DEFAULT }
            .mode(PlayMode::Loop)
    }

    /// Plays a blend space of up to [`MAX_BLEND_POINTS`](crate::MAX_BLEND_POINTS) clips that each lie
    /// [`at`](BlendClip::at) a point, such as the velocity that it walks with. The four that weigh
    /// most play at once.
    ///
    /// It starts at the origin. Steer it with [`Crowd::set_blend_point`](crate::Crowd::set_blend_point).
    pub fn blend_2d(clips: &'a [BlendClip]) -> Self {
        Self { clip: ClipChoice::Blend(clips, true), ..Self::blend(clips) }
    }

    /// Starts at this share of the duration, from 0 to 1. The default is 0, or 1 at a negative speed.
    #[inline]
    #[must_use]
    pub fn start(mut self, share: f32) -> Self {
        self.settings.start_share = Some(share);
        self
    }

    /// Plays this many times as fast; backwards if negative.
    #[inline]
    #[must_use]
    pub fn speed(mut self, speed: f32) -> Self {
        self.settings.speed = speed;
        self
    }

    /// Overrides the baked loop flag. A clip of no length always plays once.
    #[inline]
    #[must_use]
    pub fn mode(mut self, mode: PlayMode) -> Self {
        self.settings.mode = Some(mode);
        self
    }

    /// Fades from the unit's present pose over this many seconds.
    #[inline]
    #[must_use]
    pub fn fade(mut self, seconds: f32) -> Self {
        self.settings.fade_seconds = seconds;
        self
    }

    #[inline]
    pub(crate) fn resolve(self, entry: &ModelEntry) -> Result<ResolvedPlay> {
        let settings = self.settings;
        settings.check()?;
        let clip = match self.clip {
            ClipChoice::Name(name) => entry.clip_named(name)?,
            ClipChoice::Id(clip) => entry.clip_index(clip).map(|_| clip)?,
            ClipChoice::Blend(clips, is_plane) => {
                let space = BlendSpace::new(
                    (clips, is_plane),
                    settings.speed,
                    settings.mode.unwrap_or_default(),
                    entry,
                )?;
                return Ok(ResolvedPlay {
                    clip: space.lead_clip(),
                    space: Some(Box::new(space)),
                    settings,
                });
            }
        };
        Ok(ResolvedPlay { clip, space: None, settings })
    }
}

#[inline]
pub(super) fn check_speed(speed: f32) -> Result<()> {
    let most = f64::from(MAX_SPEED);
    check_number("a speed", speed, -most..=most, "at most a million in either direction")
}

impl From<ClipId> for Play<'_> {
    #[inline]
    fn from(clip: ClipId) -> Self {
        Self { clip: ClipChoice::Id(clip), settings: Settings::DEFAULT }
    }
}

impl<'a> From<&'a str> for Play<'a> {
    #[inline]
    fn from(name: &'a str) -> Self {
        Self { clip: ClipChoice::Name(name), settings: Settings::DEFAULT }
    }
}
