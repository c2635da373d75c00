//! What lets the units of one model differ: regions to colour, skins and outfits.

use serde::{Deserialize, Serialize};

use super::{MaterialData, ModelData, Vertex};

/// Most regions in one model: a texel or a vertex holds a weight for each.
pub const MAX_REGIONS: usize = 4;
/// Most colours in a region's palette.
pub const MAX_REGION_COLORS: usize = 32;
/// Most skins in one model, its own included.
pub const MAX_SKINS: usize = 32;
/// Most options in one outfit group.
pub const MAX_OUTFIT_OPTIONS: usize = 32;
/// The bits in which a unit holds its choice from every outfit group. See [`OutfitData::bits`].
pub const OUTFIT_BITS: u32 = 23;
/// The region that takes a unit's team colour.
pub const TEAM_REGION: &str = "team";
/// What a model's own skin is called, unless its recipe names it.
pub const DEFAULT_SKIN: &str = "default";

/// A part of the surface that each unit can give a colour of its own.
///
/// Textured levels have its weights in their materials, and the others in their vertices. The
/// weights at a point sum to at most 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RegionData {
    /// What a game calls it.
    pub name: String,
    /// The sRGB colours that random dressing picks from. With none, it stays as painted.
    pub colors: Vec<[u8; 3]>,
    /// For each skin, the model's own first: see [`ModelData::painted_color`].
    pub painted: Vec<[f32; 4]>,
}

/// Other textures and material values for the same meshes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkinData {
    /// What a game calls it.
    pub name: String,
    /// One in the place of each of the model's, and drawn by the same pipeline.
    pub materials: Vec<MaterialData>,
    /// One in the place of each vertex's colour, or none if they are the same.
    pub vertex_colors: Vec<[u8; 4]>,
}

/// A group of alternatives, of which a unit shows one: by default the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutfitData {
    /// What a game calls it.
    pub name: String,
    /// A part may be in several of these, but in no other group.
    pub options: Vec<OutfitOption>,
}

/// One choice in an outfit group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutfitOption {
    /// What a game calls it.
    pub name: String,
    /// Indices of the parts that it shows. There may be none.
    pub parts: Vec<u32>,
}

impl OutfitData {
    /// The bits that hold the index of an option.
    pub fn bits(&self) -> u32 {
        self.options.len().next_power_of_two().ilog2()
    }

    /// The parts of all its options. One that is in several is repeated.
    pub fn parts(&self) -> impl Iterator<Item = u32> {
        self.options.iter().flat_map(|option| &option.parts).copied()
    }
}

impl Vertex {
    /// Its share in each region, in 255ths. Only the levels without textures of a model with
    /// regions have these, in place of UVs.
    pub fn region_weights(&self) -> [u8; MAX_REGIONS] {
        bytemuck::cast(self.uv)
    }

    /// Stores [`Self::region_weights`].
    pub fn set_region_weights(&mut self, weights: [u8; MAX_REGIONS]) {
        self.uv = bytemuck::cast(weights);
    }
}

impl ModelData {
    /// Number of skins. Skin 0 is the model's own.
    pub fn skin_count(&self) -> usize {
        1 + self.meta.skins.len()
    }

    fn later_skin(&self, skin: usize) -> Option<&SkinData> {
        skin.checked_sub(1).map(|later| &self.meta.skins[later])
    }

    /// What a game calls a skin.
    pub fn skin_name(&self, skin: usize) -> &str {
        let own = self.meta.own_skin.as_deref().unwrap_or(DEFAULT_SKIN);
        self.later_skin(skin).map_or(own, |skin| &skin.name)
    }

    /// A skin's materials, in the order of the model's.
    pub fn skin_materials(&self, skin: usize) -> &[MaterialData] {
        self.later_skin(skin).map_or(&self.meta.materials, |skin| &skin.materials)
    }

    /// A skin's [`Vertex::color`] for the vertex with this index in the model.
    pub fn skin_color(&self, skin: usize, vertex: usize) -> [u8; 4] {
        let own = self.later_skin(skin).and_then(|skin| skin.vertex_colors.get(vertex));
        *own.unwrap_or(&self.vertices[vertex].color)
    }

    /// A region's mean linear base colour in a skin, and then the mean of its largest channel.
    /// Both are weighted by area and by the region's weight.
    pub fn painted_color(&self, skin: usize, region: usize) -> [f32; 4] {
        self.meta.regions[region].painted[skin]
    }

    /// The distinct names of the materials, in order. Levels and regions make copies of a
    /// material, which keep its name.
    pub fn material_names(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let names = self.meta.materials.iter().map(|material| material.name.as_str());
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// Where the name of the material with this index is in [`Self::material_names`].
    pub fn named_material(&self, material: usize) -> usize {
        let name = &self.meta.materials[material].name;
        self.material_names().iter().take_while(|&other| other != name).count()
    }

    /// Whether a unit shows a part, given the index of its option in each outfit group.
    pub fn is_worn(&self, part: u32, options: &[usize]) -> bool {
        std::iter::zip(&self.meta.outfits, options).all(|(outfit, &option)| {
            outfit.options[option].parts.contains(&part) || outfit.parts().all(|it| it != part)
        })
    }
}
