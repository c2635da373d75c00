//! Which material each model has.

use std::collections::HashMap;

use throng_crowd::{Crowd, ModelId};

use super::Material;

#[derive(Default)]
pub(crate) struct Assignment {
    /// Changes whenever the rest does.
    pub version: u64,
    default: Option<Material>,
    by_model: HashMap<ModelId, Material>,
}

impl Assignment {
    pub fn set_default(&mut self, material: Option<Material>) {
        self.version += u64::from(self.default != material);
        self.default = material;
    }

    pub fn set(&mut self, model: ModelId, material: Option<Material>) {
        let old = match material {
            Some(material) => self.by_model.insert(model, material),
            None => self.by_model.remove(&model),
        };
        self.version += u64::from(old.as_ref() != self.by_model.get(&model));
    }

    /// The material of each of a crowd's models in turn, or none for the built-in one. Those of
    /// models that it no longer has are let go.
    pub fn of_models(&mut self, crowd: &Crowd) -> Vec<Option<Material>> {
        self.by_model.retain(|&model, _| crowd.model(model).is_ok());
        crowd
            .models()
            .map(|model| self.by_model.get(&model).or(self.default.as_ref()).cloned())
            .collect()
    }
}
