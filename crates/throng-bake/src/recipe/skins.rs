//! A recipe's `[[skin]]` entries: reading them, and adding them to the source's variants.

use std::path::Path;

use throng_asset::data::{DEFAULT_SKIN, MAX_SKINS};

use super::Recipe;
use super::materials::MaterialEntry;
use super::table::{Located, Parsed, Value};
use crate::BakeError;
use crate::source::Source;

pub(super) struct SkinEntry {
    name: Located<String>,
    pub materials: Vec<MaterialEntry>,
}

impl SkinEntry {
    pub fn parse(value: Value<'_>, folder: &Path) -> Parsed<Self> {
        let table = value.table(&["name", "material"])?;
        let materials = table.list("material", |value| MaterialEntry::parse(value, folder))?;
        if materials.is_empty() {
            return Err(table.error("changes nothing; put a [[skin.material]] under it"));
        }
        if materials.iter().any(|material| material.team_weight.is_some()) {
            return Err(
                table.error("sets `team_color`, which all skins share; set it in a [[material]]")
            );
        }
        Ok(Self { name: table.required("name", Value::given_name)?, materials })
    }
}

impl Recipe {
    pub(super) fn add_skins(&self, source: &mut Source) -> Result<(), BakeError> {
        source.gather_variants();
        if let Some(Located { value: name, line }) = &self.default_skin {
            if source.variants.contains(name) {
                let cause =
                    format!("`default_skin` names the model's own look, and {name:?} is another");
                return Err(self.error(*line, cause));
            }
            source.own_variant = Some(name.clone());
        }
        for SkinEntry { name: Located { value: name, line }, materials } in &self.skins {
            if name == source.own_variant.as_deref().unwrap_or(DEFAULT_SKIN) {
                let cause =
                    format!("{name:?} is the model's own skin; change that with a [[material]]");
                return Err(self.error(*line, cause));
            }
            let variant = source.variants.iter().take_while(|&other| other != name).count();
            if variant + 1 >= MAX_SKINS {
                let cause = format!("a model has at most {MAX_SKINS} skins, its own included");
                return Err(self.error(*line, cause));
            } else if variant == source.variants.len() {
                source.add_variant(name);
            }
            for entry in materials {
                self.override_material(entry, Some(variant), source)?;
            }
        }
        source.unify_variants();
        Ok(())
    }
}
