//! The records of a model's regions, skins and outfits.
//!
//! Where a model has several skins, a vertex has no colour of its own. In its place is the index,
//! among the numbers of the tables, of its colour in the first skin. The other skins' follow.

use std::borrow::Cow;

use throng_asset::data::{ModelData, TEAM_REGION, Vertex};
use throng_crowd::sync::outfit_choices;

use super::records::Words;
use crate::abi::{self, MAX_REGIONS, has_variety};

fn color_count(data: &ModelData) -> usize {
    if data.skin_count() > 1 { data.skin_count() * data.vertices.len() } else { 0 }
}

fn part_count(data: &ModelData) -> usize {
    if data.meta.outfits.is_empty() { 0 } else { data.meta.parts.len() }
}

/// The words that [`push_colors`] and [`push`] add.
pub(super) fn word_count(data: &ModelData) -> usize {
    let painted = data.skin_count() * data.meta.regions.len();
    color_count(data).div_ceil(4) + part_count(data) + usize::from(has_variety(data)) + painted
}

/// Adds each skin's vertex colours, and points the vertices to them.
pub(super) fn push_colors(tables: &mut Words, data: &ModelData, vertices: &mut Cow<'_, [Vertex]>) {
    let skins = data.skin_count();
    let color = |at: usize| u32::from_le_bytes(data.skin_color(at % skins, at / skins));
    let first = 4 * tables.push_numbers(&Vec::from_iter((0..color_count(data)).map(color)));
    if skins > 1 {
        for (vertex, index) in vertices.to_mut().iter_mut().zip((first..).step_by(skins)) {
            vertex.color = index.to_le_bytes();
        }
    }
}

/// Adds the rest, and gives the address of the model's [`abi::Wardrobe`], or 0 if it needs none.
pub(super) fn push(tables: &mut Words, data: &ModelData) -> u32 {
    if !has_variety(data) {
        return 0;
    }
    let meta = &data.meta;
    let always_shown = abi::OutfitPart { options: 1, ..Default::default() };
    let mut parts = vec![always_shown; part_count(data)];
    for (choice, outfit) in outfit_choices(meta).zip(&meta.outfits) {
        for part in outfit.parts() {
            let shows = outfit.options.iter().map(|option| u32::from(option.parts.contains(&part)));
            let options = shows.rev().fold(0, |bits, bit| bits << 1 | bit);
            parts[part as usize] =
                abi::OutfitPart { shift: choice.shift, mask: choice.mask, options, unused: 0 };
        }
    }
    let team_region = meta.regions.iter().position(|region| region.name == TEAM_REGION);
    let wardrobe = abi::Wardrobe {
        skin_count: data.skin_count() as u32,
        region_count: meta.regions.len() as u32,
        team_region: team_region.map_or(MAX_REGIONS, |index| index as u32),
        parts_address: if parts.is_empty() { 0 } else { tables.push(parts) },
    };
    let address = tables.push([wardrobe]);
    for skin in 0..data.skin_count() {
        tables.push((0..meta.regions.len()).map(|region| data.painted_color(skin, region)));
    }
    address
}
