//! Editing regions.

use std::path::PathBuf;

use throng_asset::data::srgb8_from_linear;
use toml_edit::{InlineTable, Value};

use super::{Edited, RecipeEditor};
use crate::recipe::find_name;
use crate::recipe::regions::DEFAULT_TOLERANCE;
use crate::recipe::starter::written_path;
use crate::recipe::table::Located;
use crate::recipe::text::{self, Place, number};

/// One `[[region]]` entry of a recipe: the surface that passes all of its tests.
///
/// A test that is empty lets anything pass. Entries of one name add up to one region.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionSelection {
    /// The name of the region.
    pub region: String,
    /// It is in one of these parts.
    pub parts: Vec<String>,
    /// It has one of these materials.
    pub materials: Vec<String>,
    /// It follows one of these joints, or one below them.
    pub joints: Vec<String>,
    /// It is white in this image.
    pub mask: Option<PathBuf>,
    /// Its colour is near one of these, which are sRGB.
    pub near: Vec<[u8; 3]>,
    /// How near.
    pub tolerance: f32,
}

impl RegionSelection {
    /// For the region with this name. It needs a test before it can be added.
    pub fn new(region: impl Into<String>) -> Self {
        Self {
            region: region.into(),
            parts: Vec::new(),
            materials: Vec::new(),
            joints: Vec::new(),
            mask: None,
            near: Vec::new(),
            tolerance: DEFAULT_TOLERANCE,
        }
    }
}

impl RecipeEditor {
    /// The recipe's `[[region]]` entries, in order. A later one wins over an earlier.
    pub fn region_selections(&self) -> impl ExactSizeIterator<Item = RegionSelection> {
        let names = |all: &[Located<String>]| all.iter().map(|it| it.value.clone()).collect();
        self.state.recipe.regions.iter().map(move |entry| RegionSelection {
            region: entry.name.value.clone(),
            parts: names(&entry.parts),
            materials: names(&entry.materials),
            joints: names(&entry.joints),
            mask: entry.mask.as_ref().map(|path| path.value.clone()),
            near: entry.near.iter().map(|color| color.to_array().map(srgb8_from_linear)).collect(),
            tolerance: entry.tolerance,
        })
    }

    /// Adds to a region, which it makes if there is none of that name.
    pub fn add_region_selection(&mut self, selection: &RegionSelection) -> Edited {
        let RegionSelection { region, parts, materials, joints, mask, near, tolerance } = selection;
        let near = near.iter().map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
        let mut entry = InlineTable::from_iter([("name", region)]);
        for (key, list) in [
            ("parts", parts),
            ("materials", materials),
            ("joints", joints),
            ("near", &near.collect()),
        ] {
            entry.extend((!list.is_empty()).then(|| (key, Value::from_iter(list))));
        }
        entry.extend((*tolerance != DEFAULT_TOLERANCE).then(|| ("tolerance", number(*tolerance))));
        if let Some(mask) = mask {
            entry.insert("mask", written_path(mask, self.path(), self.storage())?.into());
        }
        self.edit(|text| text::push(text, Place::top("region"), entry.into()))
    }

    /// Removes the entry with this index. A region goes with its last.
    pub fn remove_region_selection(&mut self, index: usize) -> Edited {
        self.check_region_selection(index)?;
        self.edit(|text| text::remove(text, Place::top("region"), index))
    }

    /// Sets how near a colour must be, in the entry with this index.
    pub fn set_region_tolerance(&mut self, index: usize, tolerance: f32) -> Edited {
        self.check_region_selection(index)?;
        self.edit(|text| {
            text::set(text, Place::in_list("region", index, "tolerance"), number(tolerance))
        })
    }

    /// Renames a region. Under the name of another, it joins that one.
    pub fn rename_region(&mut self, name: &str, new_name: &str) -> Edited {
        let mut entries = self.entries_of_region(name)?.into_iter();
        self.edit(|text| {
            entries.try_fold(text.into(), |text: String, index| {
                text::set(&text, Place::in_list("region", index, "name"), new_name.into())
            })
        })
    }

    /// Removes every entry of the region with this name.
    pub fn remove_region(&mut self, name: &str) -> Edited {
        let mut entries = self.entries_of_region(name)?.into_iter().rev();
        self.edit(|text| {
            entries.try_fold(text.into(), |text: String, index| {
                text::remove(&text, Place::top("region"), index)
            })
        })
    }

    fn entries_of_region(&self, name: &str) -> Result<Vec<usize>, crate::BakeError> {
        let names = self.state.recipe.regions.iter().map(|entry| entry.name.value.as_str());
        find_name("region", name, names.clone()).map_err(|unknown| self.error(unknown))?;
        Ok(names.enumerate().filter(|&(_, own)| own == name).map(|(index, _)| index).collect())
    }

    fn check_region_selection(&self, index: usize) -> Edited {
        match self.state.recipe.regions.len() {
            count if index < count => Ok(()),
            count => Err(self.error(format!("there is no region entry {index}; it has {count}"))),
        }
    }
}
