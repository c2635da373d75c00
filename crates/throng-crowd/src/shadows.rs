//! Which models cast and receive shadows.

use crate::error::Result;
use crate::{Crowd, ModelId};

/// How a model's units take part in shadows, when a renderer draws any.
///
/// ```
/// # use throng_crowd::ModelShadows;
/// let near_only = ModelShadows::new().cast_to_level(1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelShadows {
    casts: bool,
    receives: bool,
    coarsest_casting_level: Option<usize>,
}

impl Default for ModelShadows {
    fn default() -> Self {
        Self::new()
    }
}

impl ModelShadows {
    /// Casts at every level, and receives.
    pub const fn new() -> Self {
        Self { casts: true, receives: true, coarsest_casting_level: None }
    }

    /// Whether the units cast shadows.
    #[must_use]
    pub const fn cast(self, casts: bool) -> Self {
        Self { casts, ..self }
    }

    /// Whether shadows fall on the units.
    #[must_use]
    pub const fn receive(self, receives: bool) -> Self {
        Self { receives, ..self }
    }

    /// Only units that are seen at this level of detail, or a finer one, cast.
    #[must_use]
    pub const fn cast_to_level(self, level: usize) -> Self {
        Self { coarsest_casting_level: Some(level), ..self }
    }

    /// See [`cast`](Self::cast).
    pub const fn casts(self) -> bool {
        self.casts
    }

    /// See [`receive`](Self::receive).
    pub const fn receives(self) -> bool {
        self.receives
    }

    /// See [`cast_to_level`](Self::cast_to_level). None if every level casts.
    pub const fn coarsest_casting_level(self) -> Option<usize> {
        self.coarsest_casting_level
    }
}

impl Crowd {
    /// How a model's units take part in shadows.
    pub fn model_shadows(&self, model: ModelId) -> Result<ModelShadows> {
        Ok(self.state.models.get(model)?.shadows)
    }

    /// Sets how a model's units take part in shadows. Replacing the model keeps this.
    pub fn set_model_shadows(&mut self, model: ModelId, shadows: ModelShadows) -> Result<()> {
        if std::mem::replace(&mut self.state.models.get_mut(model)?.shadows, shadows) != shadows {
            self.changes.models_version += 1;
        }
        Ok(())
    }
}
