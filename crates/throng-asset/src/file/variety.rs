//! The sections of regions, skins and outfits. A reader must know them: without them, it would
//! draw every outfit at once.

use serde::{Deserialize, Serialize};

use super::additions;
use crate::LoadErrorKind;
use crate::data::{
    MAX_REGIONS, MaterialData, Metadata, OutfitData, RegionData, SkinData, TextureRef,
};

/// `VARY`, in bincode. Its layout never changes.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Variety {
    regions: Vec<RegionData>,
    outfits: Vec<OutfitData>,
    own_skin: Option<String>,
    /// For each of the model's own materials, if it has regions.
    weights: Vec<Weights>,
    skins: Vec<Skin>,
}

type Weights = ([u8; MAX_REGIONS], Option<TextureRef>);

#[derive(PartialEq, Serialize, Deserialize)]
struct Skin {
    name: String,
    /// Each with the flags that `MATI` would give it.
    materials: Vec<(MaterialData, u32, Weights)>,
    /// How many elements of `SCOL` are its own.
    color_count: u32,
}

fn weights(material: &MaterialData) -> Weights {
    (material.region_weights, material.region_texture)
}

impl Variety {
    /// `None` for a model whose units are all alike.
    pub fn of(meta: &Metadata) -> Option<Self> {
        let material = |it: &MaterialData| (it.clone(), additions::material_flags(it), weights(it));
        let skin = |skin: &SkinData| Skin {
            name: skin.name.clone(),
            materials: skin.materials.iter().map(material).collect(),
            color_count: skin.vertex_colors.len() as u32,
        };
        let weighted = meta.materials.iter().filter(|_| !meta.regions.is_empty());
        let variety = Self {
            regions: meta.regions.clone(),
            outfits: meta.outfits.clone(),
            own_skin: meta.own_skin.clone(),
            weights: weighted.map(weights).collect(),
            skins: meta.skins.iter().map(skin).collect(),
        };
        (variety != Self::default()).then_some(variety)
    }

    pub fn apply(self, meta: &mut Metadata, mut colors: &[[u8; 4]]) -> Result<(), LoadErrorKind> {
        let weighted = if self.regions.is_empty() { 0 } else { meta.materials.len() };
        let color_count: u64 = self.skins.iter().map(|skin| u64::from(skin.color_count)).sum();
        if self.weights.len() != weighted || color_count != colors.len() as u64 {
            let cause = "its sections disagree on the number of materials or of skins' colours";
            return Err(LoadErrorKind::Invalid(cause.into()));
        }
        for (material, weights) in meta.materials.iter_mut().zip(self.weights) {
            (material.region_weights, material.region_texture) = weights;
        }
        for Skin { name, materials, color_count } in self.skins {
            let whole = |(mut material, flags, weights): (MaterialData, u32, Weights)| {
                (material.region_weights, material.region_texture) = weights;
                additions::apply_material_flags(&mut material, flags).map(|()| material)
            };
            let materials = materials.into_iter().map(whole).collect::<Result<_, _>>()?;
            let (own, rest) = colors.split_at(color_count as usize);
            meta.skins.push(SkinData { name, materials, vertex_colors: own.to_vec() });
            colors = rest;
        }
        (meta.regions, meta.outfits, meta.own_skin) = (self.regions, self.outfits, self.own_skin);
        Ok(())
    }
}
