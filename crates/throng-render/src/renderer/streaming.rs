//! How a host paces the models that come and go.

use throng_asset::Model;
use throng_crowd::sync::model_index;
use throng_crowd::{Crowd, ModelId};

use super::Renderer;

impl Renderer {
    /// The bytes of models that may be uploaded in one frame.
    pub fn upload_budget(&self) -> u64 {
        self.state.scene.resident.models.budget_bytes
    }

    /// Spreads new and replaced models over frames, at this many bytes in each, or 64 KiB if that is
    /// more. The default is `u64::MAX`, so that a model shows in the frame that adds it.
    ///
    /// A model's units and all that they carry are hidden until it is
    /// [ready](Self::is_model_ready). Models that have units go first.
    pub fn set_upload_budget(&mut self, bytes: u64) {
        self.state.scene.resident.models.budget_bytes = bytes;
    }

    /// Whether all of a crowd's model has been uploaded, so that its units show.
    pub fn is_model_ready(&self, crowd: &Crowd, model: ModelId) -> bool {
        let models = &self.state.scene.resident.models;
        let held = model_index(crowd, model).and_then(|index| models.whole(index));
        held.zip(crowd.model(model).ok()).is_some_and(|(held, model)| held.is(model))
    }

    /// Keeps room on the GPU for all of these models at once, or for others like them, so that
    /// adding them allocates nothing. It uploads none, and may be given one model many times.
    ///
    /// The room is made in the next [`prepare`](Self::prepare), as far as the device has it. A
    /// later call replaces it, and one with no models gives it back.
    pub fn reserve_models<'a>(&mut self, models: impl IntoIterator<Item = &'a Model>) {
        self.state.scene.resident.models.reserve(models);
    }
}
