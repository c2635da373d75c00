//! A recipe's `[[material]]` entries: reading them, and overriding the source's materials.

use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};
use throng_asset::data::{AlphaMode, Map, Wrap, linear_from_srgb8};

use super::Recipe;
use super::table::{Located, Parsed, Table, Value};
use crate::source::{Image, ImageContent, Material, Source, TextureUse};
use crate::{BakeError, texture};

/// The key of each map, in the order of [`Map::ALL`].
const MAP_KEYS: [&str; Map::ALL.len()] = [
    "texture",
    "normal_texture",
    "metallic_roughness_texture",
    "emissive_texture",
    "occlusion_texture",
];
const OTHER_KEYS: [&str; 16] = [
    "name",
    "color",
    "filter",
    "wrap",
    "team_color",
    "metallic",
    "roughness",
    "normal_scale",
    "occlusion_strength",
    "emissive",
    "emissive_strength",
    "unlit",
    "alpha",
    "alpha_cutoff",
    "double_sided",
    "vertex_colors",
];

pub(super) struct MaterialEntry {
    name: Located<String>,
    color: Option<Vec4>,
    /// The maps to change. One without a path is removed.
    maps: Vec<(Map, Option<Located<PathBuf>>)>,
    nearest: Option<bool>,
    wrap: Option<[Wrap; 2]>,
    pub team_weight: Option<f32>,
    metallic: Option<f32>,
    roughness: Option<f32>,
    normal_scale: Option<f32>,
    occlusion_strength: Option<f32>,
    emissive: Option<Vec4>,
    emissive_strength: Option<f32>,
    unlit: Option<bool>,
    alpha_mode: Option<AlphaMode>,
    double_sided: Option<bool>,
    uses_vertex_colors: Option<bool>,
}

impl MaterialEntry {
    pub fn parse(value: Value<'_>, folder: &Path) -> Parsed<Self> {
        let table = value.table(&[&OTHER_KEYS[..], &MAP_KEYS].concat())?;
        let texture = |value: Value<'_>| match value.flag() {
            Ok(false) => Ok(None),
            _ if value.is_string() => value.file_path(folder).map(Some),
            _ => Err(value.expected("an image's path, or false")),
        };
        let mut maps = Vec::new();
        for (map, key) in Map::ALL.into_iter().zip(MAP_KEYS) {
            maps.extend(table.optional(key, texture)?.map(|path| (map, path)));
        }
        let share = |key: &str| {
            table.optional(key, |value| value.flag().map(f32::from).or_else(|_| value.share()))
        };
        let strength = |value: Value<'_>| {
            Ok(value.number_where("a number from 0 to 10000", |x| (0.0..=1e4).contains(&x))? as f32)
        };
        Ok(Self {
            name: table.required("name", Value::name)?,
            color: table.optional("color", color)?,
            maps,
            nearest: table.optional("filter", |value| {
                value.choice(&[("linear", false), ("nearest", true)])
            })?,
            wrap: table.optional("wrap", wrap)?,
            team_weight: share("team_color")?,
            metallic: share("metallic")?,
            roughness: share("roughness")?,
            normal_scale: table.optional("normal_scale", Value::number)?.map(|x| x as f32),
            occlusion_strength: share("occlusion_strength")?,
            emissive: table.optional("emissive", color)?,
            emissive_strength: table.optional("emissive_strength", strength)?,
            unlit: table.optional("unlit", Value::flag)?,
            alpha_mode: alpha_mode(&table)?,
            uses_vertex_colors: table.optional("vertex_colors", Value::flag)?,
            double_sided: table.optional("double_sided", Value::flag)?,
        })
    }

    pub fn image_files(&self) -> impl Iterator<Item = &Located<PathBuf>> {
        self.maps.iter().flat_map(|(_, path)| path)
    }

    /// Sets everything but the maps.
    fn set_factors(&self, material: &mut Material) {
        material.color = self.color.unwrap_or(material.color);
        material.team_weight = self.team_weight.unwrap_or(material.team_weight);
        material.uses_vertex_colors =
            self.uses_vertex_colors.unwrap_or(material.uses_vertex_colors);
        let data = &mut material.data;
        data.metallic = self.metallic.unwrap_or(data.metallic);
        data.roughness = self.roughness.unwrap_or(data.roughness);
        data.normal_scale = self.normal_scale.unwrap_or(data.normal_scale);
        data.occlusion_strength = self.occlusion_strength.unwrap_or(data.occlusion_strength);
        data.unlit = self.unlit.unwrap_or(data.unlit);
        data.alpha_mode = self.alpha_mode.unwrap_or(data.alpha_mode);
        data.double_sided = self.double_sided.unwrap_or(data.double_sided);

        // A new emissive map is meant to show, though the source's factor is black.
        let adds_glow = self.maps.iter().any(|(map, path)| *map == Map::Emissive && path.is_some());
        let own =
            if adds_glow && data.emissive == [0.0; 3] { Vec3::ONE } else { data.emissive.into() };
        let emissive = self.emissive.map_or(own, Vec4::truncate);
        data.emissive = (emissive * self.emissive_strength.unwrap_or(1.0)).into();
    }
}

impl Recipe {
    /// In a variant, an entry may name its own material or the one that it replaces.
    pub(super) fn override_material(
        &self,
        entry: &MaterialEntry,
        variant: Option<usize>,
        source: &mut Source,
    ) -> Result<(), BakeError> {
        let names = source.materials.iter().map(|material| material.data.name.as_str());
        self.find("material", &entry.name, names)?;
        let mut images = Vec::new();
        for (map, path) in &entry.maps {
            let image =
                path.as_ref().map(|path| self.add_image(path, &mut source.images)).transpose()?;
            images.push((*map as usize, image));
        }
        for own in &mut source.materials {
            let (replaces, uv_mapping) = (own.data.name == entry.name.value, own.uv_mapping);
            let material = match variant {
                Some(variant) => &mut own.variants[variant],
                None => own,
            };
            if !replaces && material.data.name != entry.name.value {
                continue;
            }

            entry.set_factors(material);
            // A new kind of map is sampled as the material's first is.
            let first = material.maps.into_iter().flatten().next().unwrap_or_default();
            let first = TextureUse { uv_mapping, ..first };
            for &(map, image) in &images {
                let sampler = material.maps[map].unwrap_or(first);
                material.maps[map] = image.map(|image| TextureUse { image, ..sampler });
            }
            for used in material.maps.iter_mut().flatten() {
                used.nearest = entry.nearest.unwrap_or(used.nearest);
                used.wrap = entry.wrap.unwrap_or(used.wrap);
            }
        }
        Ok(())
    }

    pub(super) fn add_image(
        &self,
        path: &Located<PathBuf>,
        images: &mut Vec<Image>,
    ) -> Result<usize, BakeError> {
        let (label, bytes) = (format!("{:?}", path.value), self.read(path)?);
        let is_same = |image: &Image| matches!(&image.content, ImageContent::Encoded(known) if *known == bytes);
        let known = images.iter().position(is_same);
        texture::decode(&bytes)
            .map_err(|cause| self.error(path.line, format!("{label}: {cause}")))?;
        Ok(known.unwrap_or_else(|| {
            images.push(Image { label, content: ImageContent::Encoded(bytes) });
            images.len() - 1
        }))
    }
}

fn alpha_mode(table: &Table<'_>) -> Parsed<Option<AlphaMode>> {
    let modes = [
        ("opaque", AlphaMode::Opaque),
        ("mask", AlphaMode::Mask(0.5)),
        ("blend", AlphaMode::Blend),
    ];
    match (
        table.optional("alpha", |value| value.choice(&modes))?,
        table.optional("alpha_cutoff", Value::share)?,
    ) {
        (mode, None) => Ok(mode),
        (None | Some(AlphaMode::Mask(_)), Some(cutoff)) => Ok(Some(AlphaMode::Mask(cutoff))),
        _ => Err(table.error(r#"has an `alpha_cutoff`, which needs alpha = "mask""#)),
    }
}

fn wrap(value: Value<'_>) -> Parsed<[Wrap; 2]> {
    let modes = [("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp), ("mirror", Wrap::Mirror)];
    match value.list(|mode| mode.choice(&modes))?[..] {
        [both] => Ok([both; 2]),
        [along_u, along_v] => Ok([along_u, along_v]),
        _ => Err(value.expected(r#"one mode, or two as in ["repeat", "clamp"] for U and V"#)),
    }
}

pub(super) fn color(value: Value<'_>) -> Parsed<Vec4> {
    let channels = match value.string() {
        Ok(text) => hex_channels(text.trim().trim_start_matches('#')),
        Err(_) => value.list(Value::share).ok(),
    };
    match channels.as_deref() {
        Some(&[red, green, blue]) => Ok(Vec4::new(red, green, blue, 1.0)),
        Some(&[red, green, blue, alpha]) => Ok(Vec4::new(red, green, blue, alpha)),
        _ => Err(value.expected(r##""#rrggbb", or three or four linear numbers from 0 to 1"##)),
    }
}

fn hex_channels(digits: &str) -> Option<Vec<f32>> {
    let digits: Vec<u32> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let (pairs, []) = digits.as_chunks() else { return None };
    let channel = |(index, &[high, low]): (usize, &[u32; 2])| {
        let byte = (16 * high + low) as u8;
        if index < 3 { linear_from_srgb8(byte) } else { f32::from(byte) / 255.0 }
    };
    Some(pairs.iter().enumerate().map(channel).collect())
}
