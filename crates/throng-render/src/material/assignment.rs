//! Which material each model has.

use std::collections::HashMap;

use throng_crowd::sync::model_origin;
use throng_crowd::{Crowd, ModelId};

use super::Material;

#[derive(Default)]
pub(crate) struct Assignment {
    /// Changes whenever the rest does.
    pub version: u64,
    default: Option<Material>,
    /// Each with its model's origin, from the first crowd that is drawn after it was set.
    by_model: HashMap<ModelId, (Material, Option<u64>)>,
}

impl Assignment {
    pub fn set_default(&mut self, material: Option<Material>) {
        self.version += u64::from(self.default != material);
        self.default = material;
    }

    pub fn set(&mut self, model: ModelId, material: Option<Material>) {
        let old = match material.clone() {
            Some(material) => self.by_model.insert(model, (material, None)),
            None => self.by_model.remove(&model),
        };
        self.version += u64::from(old.map(|(old, _)| old) != material);
    }

    /// Lets go of the materials of models that a crowd no longer has, or that were another's.
    pub fn follow(&mut self, crowd: &Crowd) {
        let count = self.by_model.len();
        self.by_model.retain(|&model, (_, known)| {
            model_origin(crowd, model).is_some_and(|origin| *known.get_or_insert(origin) == origin)
        });
        self.version += u64::from(self.by_model.len() != count);
    }

    /// The material of each of a crowd's models in turn, or none for the built-in one.
    pub fn of_models(&self, crowd: &Crowd) -> Vec<Option<Material>> {
        crowd
            .models()
            .map(|model| {
                self.by_model.get(&model).map(|own| &own.0).or(self.default.as_ref()).cloned()
            })
            .collect()
    }
}
