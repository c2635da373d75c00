//! A request to play a clip on a layer.

use super::fade::{check_fade, check_weight};
use super::play::ResolvedPlay;
use super::{Play, REST_CLIP};
use crate::ClipId;
use crate::error::{CrowdError, Result};
use crate::models::ModelEntry;
use crate::pose::MaskKey;

/// A clip to play over a unit's base, and the joints that it acts on.
///
/// ```
/// # use throng_crowd::LayerPlay;
/// let strike = LayerPlay::new("attack").below("spine").fade(0.1).fade_out(0.2);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LayerPlay<'a> {
    play: Play<'a>,
    mask: MaskKey<&'a str>,
    weight: f32,
    reference: Option<Reference>,
    fade_out_seconds: Option<f32>,
}

/// What an additive clip's change is measured from.
#[derive(Clone, Copy, Debug)]
enum Reference {
    FirstPose,
    RestPose,
}

/// A checked request.
pub(super) struct LayerStart {
    pub play: ResolvedPlay,
    pub mask: MaskKey<usize>,
    pub weight: f32,
    pub reference_clip: Option<u16>,
    pub fade_out_seconds: Option<f32>,
}

impl<'a> LayerPlay<'a> {
    /// Overrides every joint at full weight. Give a name, a handle, or a [`Play`] for the clip's
    /// start, speed and mode.
    pub fn new(play: impl Into<Play<'a>>) -> Self {
        let play = play.into();
        Self { play, mask: MaskKey::All, weight: 1.0, reference: None, fade_out_seconds: None }
    }

    /// Acts through the mask that has this name in the model's recipe.
    #[must_use]
    pub fn mask(self, name: &'a str) -> Self {
        Self { mask: MaskKey::Named(name), ..self }
    }

    /// Acts only on the joint with this name and all below it.
    #[must_use]
    pub fn below(self, joint: &'a str) -> Self {
        Self { mask: MaskKey::Below(joint), ..self }
    }

    /// Acts with this weight, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Adds how the clip differs from its own first pose, instead of overriding.
    #[must_use]
    pub fn additive(self) -> Self {
        Self { reference: Some(Reference::FirstPose), ..self }
    }

    /// Adds how the clip differs from the rest pose, instead of overriding.
    #[must_use]
    pub fn additive_from_rest(self) -> Self {
        Self { reference: Some(Reference::RestPose), ..self }
    }

    /// Fades in over this many seconds, while what the layer had fades out.
    #[must_use]
    pub fn fade(self, seconds: f32) -> Self {
        Self { play: self.play.fade(seconds), ..self }
    }

    /// Fades out over this many seconds when the clip has finished, instead of holding its end.
    #[must_use]
    pub fn fade_out(self, seconds: f32) -> Self {
        Self { fade_out_seconds: Some(seconds), ..self }
    }

    pub(super) fn resolve(self, entry: &ModelEntry) -> Result<LayerStart> {
        let Self { weight, fade_out_seconds, .. } = self;
        check_weight(weight)?;
        check_fade(fade_out_seconds.unwrap_or(0.0))?;
        let play = self.play.resolve(entry)?;
        if play.space.is_some() {
            return Err(CrowdError::BlendSpaceOnLayer);
        }
        let clip = entry.clip_index(play.clip)?;
        let reference_clip = self.reference.map(|reference| match reference {
            Reference::FirstPose => clip,
            Reference::RestPose => REST_CLIP,
        });
        let mask =
            self.mask.find(&entry.model.data().meta).map_err(|cause| entry.unknown(cause))?;
        Ok(LayerStart { play, mask, weight, reference_clip, fade_out_seconds })
    }
}

impl<'a> From<&'a str> for LayerPlay<'a> {
    fn from(clip: &'a str) -> Self {
        Self::new(clip)
    }
}

impl From<ClipId> for LayerPlay<'_> {
    fn from(clip: ClipId) -> Self {
        Self::new(clip)
    }
}
