//! Checks regions, skins and outfits.

use super::{Checked, is_size, material};
use crate::data::{
    MAX_OUTFIT_OPTIONS, MAX_PARTS, MAX_REGION_COLORS, MAX_REGIONS, MAX_SKINS, MaterialData,
    ModelData, OUTFIT_BITS, OutfitData,
};

pub(super) fn variety(data: &ModelData) -> Checked {
    skins(data)?;
    regions(data)?;
    outfits(data)
}

fn skins(data: &ModelData) -> Checked {
    let own = &data.meta.materials;
    ensure!(data.skin_count() <= MAX_SKINS, "it has over {MAX_SKINS} skins");
    for skin in &data.meta.skins {
        let name = &skin.name;
        ensure!(
            skin.materials.len() == own.len()
                && [0, data.vertices.len()].contains(&skin.vertex_colors.len()),
            "skin {name:?} lacks some of the materials or vertices"
        );
        let pipeline = |it: &MaterialData| (it.facing(), it.flat_shaded, it.is_atlas);
        for (checked, own) in skin.materials.iter().zip(own) {
            let what = || format!("material {:?} of skin {name:?}", checked.name);
            material(data, checked).map_err(|cause| format!("{} {cause}", what()))?;
            ensure!(pipeline(checked) == pipeline(own), "{} is of another kind", what());
        }
    }
    Ok(())
}

fn regions(data: &ModelData) -> Checked {
    let meta = &data.meta;
    let count = meta.regions.len();
    ensure!(count <= MAX_REGIONS, "it has over {MAX_REGIONS} regions");
    for region in &meta.regions {
        ensure!(
            region.colors.len() <= MAX_REGION_COLORS
                && region.painted.len() == data.skin_count()
                && region.painted.as_flattened().iter().copied().all(is_size),
            "region {:?} has too many colours, or lacks a valid one for each skin",
            region.name
        );
    }
    let total = |weights: [u8; 4]| weights.map(u32::from).iter().sum::<u32>();
    let are_known = |weights: [u8; 4]| weights[count..].iter().all(|&weight| weight == 0);
    for checked in (0..data.skin_count()).flat_map(|skin| data.skin_materials(skin)) {
        let weights = checked.region_weights;
        let fits = checked.region_texture.map_or(total(weights) <= 255, |_| count > 0);
        ensure!(
            fits && are_known(weights),
            "material {:?} has the region weights {weights:?}",
            checked.name
        );
    }
    let plain = meta.levels.iter().filter(|level| count > 0 && !level.textured);
    for vertex in plain.flat_map(|level| data.level_vertices(level)) {
        let weights = vertex.region_weights();
        ensure!(
            total(weights) <= 255 && are_known(weights),
            "a vertex has the region weights {weights:?}"
        );
    }
    Ok(())
}

fn outfits(data: &ModelData) -> Checked {
    let outfits = &data.meta.outfits;
    let mut groups = [None; MAX_PARTS];
    for (index, outfit) in outfits.iter().enumerate() {
        let name = &outfit.name;
        ensure!(
            (2..=MAX_OUTFIT_OPTIONS).contains(&outfit.options.len()),
            "outfit {name:?} does not have 2 to {MAX_OUTFIT_OPTIONS} options"
        );
        for part in outfit.parts().map(|part| part as usize) {
            ensure!(
                part < data.meta.parts.len() && *groups[part].get_or_insert(index) == index,
                "outfit {name:?} has a part that does not exist, or is another's"
            );
        }
    }
    let bits: u32 = outfits.iter().map(OutfitData::bits).sum();
    ensure!(bits <= OUTFIT_BITS, "its outfits take {bits} bits, and a unit has {OUTFIT_BITS}");
    Ok(())
}
