//! A recipe's `[[region]]` entries: reading them, and looking up what they name.

use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};
use throng_asset::data::{MAX_REGION_COLORS, MAX_REGIONS, RegionData, srgb8_from_linear};

use super::Recipe;
use super::materials::color;
use super::table::{Located, Parsed, Value};
use crate::BakeError;
use crate::limits::MAX_REGION_ENTRIES;
use crate::parts::Layout;
use crate::regions::{Near, Regions, Selection};
use crate::source::Source;

pub(super) const DEFAULT_TOLERANCE: f32 = 0.1;

pub(super) struct RegionEntry {
    pub name: Located<String>,
    pub parts: Vec<Located<String>>,
    pub materials: Vec<Located<String>>,
    pub joints: Vec<Located<String>>,
    pub mask: Option<Located<PathBuf>>,
    channel: Option<usize>,
    /// Linear.
    pub near: Vec<Vec3>,
    pub tolerance: f32,
    colors: Vec<Vec3>,
}

impl RegionEntry {
    pub fn parse(value: Value<'_>, folder: &Path) -> Parsed<Self> {
        let table = value.table(&[
            "name",
            "parts",
            "materials",
            "joints",
            "mask",
            "channel",
            "near",
            "tolerance",
            "colors",
        ])?;
        let channels = [("red", 0), ("green", 1), ("blue", 2), ("alpha", 3)];
        let tolerance = |value: Value<'_>| {
            value.number_where("a number from 0.001 to 2", |x| (0.001..=2.0).contains(&x))
        };
        let tolerance = table.optional("tolerance", tolerance)?;
        let entry = Self {
            name: table.required("name", Value::given_name)?,
            parts: table.list("parts", Value::name)?,
            materials: table.list("materials", Value::name)?,
            joints: table.list("joints", Value::name)?,
            mask: table.optional("mask", |value| value.file_path(folder))?,
            channel: table.optional("channel", |value| value.choice(&channels))?,
            near: table.optional("near", colors)?.unwrap_or_default(),
            tolerance: tolerance.map_or(DEFAULT_TOLERANCE, |x| x as f32),
            colors: table.optional("colors", colors)?.unwrap_or_default(),
        };
        let Self { parts, materials, joints, mask, channel, near, .. } = &entry;
        if [parts, materials, joints].iter().all(|it| it.is_empty())
            && mask.is_none()
            && near.is_empty()
        {
            Err(table
                .error("selects nothing; give it `parts`, `materials`, `joints`, `mask` or `near`"))
        } else if channel.is_some() && mask.is_none() {
            Err(table.error("has a `channel`, which needs a `mask`"))
        } else if tolerance.is_some() && near.is_empty() {
            Err(table.error("has a `tolerance`, which needs `near`"))
        } else if near.len() > MAX_REGION_COLORS {
            Err(table.error(&format!("has over {MAX_REGION_COLORS} colours in `near`")))
        } else {
            Ok(entry)
        }
    }
}

/// One colour, which may be a list of numbers, or a list of colours.
fn colors(value: Value<'_>) -> Parsed<Vec<Vec3>> {
    let all = color(value).map(|one| vec![one]).or_else(|_| value.list(color))?;
    Ok(all.into_iter().map(Vec4::truncate).collect())
}

impl Recipe {
    /// The regions without their masks, which [`Self::add_masks`] reads.
    pub(super) fn regions(&self, source: &Source) -> Result<Regions, BakeError> {
        let (layout, mut regions) = (Layout::new(source), Regions::default());
        for entry in &self.regions {
            let Located { value: name, line } = &entry.name;
            let known = regions.data.iter().position(|region| region.name == *name);
            let region = known.unwrap_or(regions.data.len());
            regions.data.extend(
                known.is_none().then(|| RegionData { name: name.clone(), ..RegionData::default() }),
            );
            let palette = &mut regions.data[region].colors;
            palette
                .extend(entry.colors.iter().map(|color| color.to_array().map(srgb8_from_linear)));
            for (count, most, what) in [
                (region + 1, MAX_REGIONS, "regions"),
                (palette.len(), MAX_REGION_COLORS, "`colors` for one region"),
                (regions.selections.len() + 1, MAX_REGION_ENTRIES, "[[region]] entries"),
            ] {
                if count > most {
                    return Err(self.error(*line, format!("a model has at most {most} {what}")));
                }
            }

            let part = |name| self.find("part", name, layout.parts.iter().map(String::as_str));
            let parts: Vec<usize> = entry.parts.iter().map(part).collect::<Result<_, _>>()?;
            let placed = layout.levels.iter().flatten().filter(|it| parts.contains(&it.part));
            for name in &entry.materials {
                self.find(
                    "material",
                    name,
                    source.materials.iter().map(|it| it.data.name.as_str()),
                )?;
            }
            let mut nodes = vec![false; source.nodes.len()];
            self.nodes_named(&entry.joints, &source.nodes)?
                .into_iter()
                .for_each(|it| nodes[it] = true);
            for (index, node) in source.nodes.iter().enumerate() {
                nodes[index] |= node.parent.is_some_and(|parent| nodes[parent]);
            }
            regions.selections.push(Selection {
                region,
                line: *line,
                meshes: (!parts.is_empty()).then(|| placed.map(|it| it.mesh).collect()),
                materials: entry.materials.iter().map(|name| name.value.clone()).collect(),
                nodes: (!entry.joints.is_empty()).then_some(nodes),
                mask: None,
                near: (!entry.near.is_empty()).then(|| Near::new(&entry.near, entry.tolerance)),
            });
        }
        Ok(regions)
    }

    pub(super) fn add_masks(
        &self,
        mut regions: Regions,
        source: &mut Source,
    ) -> Result<Regions, BakeError> {
        for (selection, entry) in regions.selections.iter_mut().zip(&self.regions) {
            if let Some(path) = &entry.mask {
                selection.mask = Some((self.add_image(path, &mut source.images)?, entry.channel));
            }
        }
        Ok(regions)
    }
}
