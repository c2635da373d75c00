//! An event as an editor sees it.

use throng_asset::Payload;
use throng_asset::data::EventData;
use toml_edit::InlineTable;

use super::text::number;

/// A named moment in a clip, for a [`RecipeEditor`](super::RecipeEditor).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct RecipeEvent(pub(super) EventData);

impl RecipeEvent {
    /// An event with no payload, at this time in the baked clip.
    pub fn new(name: impl Into<String>, seconds: f32) -> Self {
        Self(EventData { name: name.into(), time: seconds, ..EventData::default() })
    }

    /// Sets the payload's integer.
    pub fn int(self, int: i64) -> Self {
        Self(EventData { int, ..self.0 })
    }

    /// Sets the payload's float.
    pub fn float(self, float: f32) -> Self {
        Self(EventData { float, ..self.0 })
    }

    /// Sets the payload's string.
    pub fn string(self, string: impl Into<String>) -> Self {
        Self(EventData { string: string.into(), ..self.0 })
    }

    /// What a game subscribes to.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Clip time in seconds.
    pub fn time(&self) -> f32 {
        self.0.time
    }

    /// The values that come with it.
    pub fn payload(&self) -> Payload<'_> {
        let mut payload = Payload::default();
        (payload.int, payload.float, payload.string) = (self.0.int, self.0.float, &self.0.string);
        payload
    }

    /// As a recipe writes it, without the payloads that are unset.
    pub(super) fn to_table(&self) -> InlineTable {
        let EventData { name, time, int, float, string } = &self.0;
        let fields = [
            Some(("name", name.into())),
            Some(("time", number(*time))),
            (*int != 0).then(|| ("int", (*int).into())),
            (*float != 0.0).then(|| ("float", number(*float))),
            (!string.is_empty()).then(|| ("string", string.into())),
        ];
        fields.into_iter().flatten().collect()
    }
}
