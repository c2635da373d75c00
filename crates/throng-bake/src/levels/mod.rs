//! Levels of detail: builds the automatic chain, and orders and measures every level.
//!
//! Near levels are plain simplifications ([`simplify`]), middle ones have an atlas of their own
//! ([`middle`]), and far ones have painted vertices ([`far`]). All are fitted to pictures of full
//! detail ([`survey`], [`closeups`]). `docs/levels.md` gives the reasons.

mod area;
mod atlas;
mod chain;
mod closeups;
mod collapse;
mod decimate;
mod exposure;
mod extra_weights;
mod far;
mod fit;
mod judge;
mod kinds;
mod least_change;
mod light;
mod likeness;
mod measure;
mod mesh;
mod middle;
mod morphs;
mod nearest;
mod order;
mod outline;
mod owners;
mod paint;
mod pairs;
mod part_set;
mod quadrics;
mod radius;
mod raster;
mod regions;
mod seeds;
mod settings;
mod shading;
mod simplify;
mod skins;
mod subject;
mod surface;
mod survey;
#[cfg(test)]
mod tests;
mod totals;
mod transfer;
mod tuck;
mod unwrap;
mod wardrobe;

use rayon::prelude::*;
use throng_asset::data::{LevelData, ModelData, MorphDelta};

use self::judge::{Judge, Level};
use self::morphs::{Morphed, Morphs};
pub(crate) use self::settings::LevelSettings;
use self::subject::Subject;
use self::survey::{Purpose, Survey};
use self::wardrobe::Wardrobe;
use crate::cache::{BakeCache, reuse_or};
use crate::mesh::set_extra_weights;
use crate::motion::SampledPoses;
use crate::progress::{Reporter, Stage};

/// Orders and measures the levels of `data`, and appends the automatic chain.
pub(crate) fn build(
    data: &mut ModelData,
    poses: &SampledPoses,
    settings: &LevelSettings,
    cache: Option<&BakeCache>,
    progress: &Reporter,
) {
    progress.report(Stage::Levels, 0.0);
    let subject = Subject::new(data, poses, settings);
    let built = reuse_or(cache, &subject, || measured_levels(&subject, progress));
    let mut levels = built.levels.clone();
    levels.iter_mut().for_each(|level| subject.restore_bones(&mut level.mesh));
    let (extras, loss) = (extra_weights::by_place(data), extra_weights::loss(data));
    levels.iter_mut().skip(1).for_each(|level| level.measurement.error += loss);

    let deltas = if data.morph_deltas.is_empty() {
        Vec::new()
    } else {
        add_morphs(data, poses, &mut levels)
    };
    let given = std::mem::take(&mut data.meta.levels);
    data.vertices.clear();
    data.indices.clear();
    data.meta.skins.iter_mut().for_each(|skin| skin.vertex_colors.clear());
    data.morph_deltas = deltas;
    let mut error = 0.0;
    for (index, Level { mesh, measurement }) in levels.iter().enumerate() {
        error = measurement.error.max(error);
        let level = LevelData {
            error,
            area: measurement.area,
            color: measurement.color,
            screen_share: given.get(index).and_then(|level| level.screen_share),
            ..order::append(data, mesh)
        };
        data.meta.levels.push(level);
    }
    if !extras.is_empty() {
        set_extra_weights(data, &extras);
    }
    radius::widen(data);
    add_variety(data, &built);
}

struct Built {
    /// The source's levels, followed by the automatic ones.
    levels: Vec<Level>,
    wardrobe: Wardrobe,
    /// Each region's colour, in each skin.
    painted: Vec<Vec<[f32; 4]>>,
}

fn add_variety(data: &mut ModelData, Built { wardrobe, painted, .. }: &Built) {
    let ModelData { meta, vertices, .. } = data;
    for (index, region) in meta.regions.iter_mut().enumerate() {
        region.painted = painted.iter().map(|skin| skin[index]).collect();
    }
    for skin in &mut meta.skins {
        if vertices.iter().map(|vertex| &vertex.color).eq(&skin.vertex_colors) {
            skin.vertex_colors = Vec::new();
        }
    }
    if vertices.iter().any(|vertex| usize::from(vertex.part) >= meta.parts.len()) {
        meta.parts.resize(wardrobe.part_count, String::new());
        // The cache holds the names that the groups and options had when the levels were made.
        let options = meta.outfits.iter_mut().flat_map(|outfit| &mut outfit.options);
        for (option, made) in options.zip(wardrobe.outfits.iter().flat_map(|it| &it.options)) {
            option.parts.clone_from(&made.parts);
        }
    }
}

/// Returns the deltas of all the levels' vertices, in a row.
fn add_morphs(data: &ModelData, poses: &SampledPoses, levels: &mut [Level]) -> Vec<MorphDelta> {
    let morphs = Morphs::new(data, poses);
    let of_level = |(index, Level { mesh, measurement }): (usize, &mut Level)| {
        let Morphed { vertices, deltas, loss } = morphs.of_level(index, mesh, measurement.error);
        (mesh.vertices, measurement.error) = (vertices, libm::hypotf(measurement.error, loss));
        deltas
    };
    let by_vertex = levels.par_iter_mut().enumerate().map(of_level).collect::<Vec<_>>().concat();
    let numbered = |(own, vertex): (Vec<MorphDelta>, u32)| {
        own.into_iter().map(move |delta| MorphDelta { vertex, ..delta })
    };
    by_vertex.into_iter().zip(0..).flat_map(numbered).collect()
}

fn measured_levels(subject: &Subject, progress: &Reporter) -> Built {
    let Subject { data, given, settings, .. } = subject;
    let (full, coarser) = (&given[0], &given[1..]);
    let mut wardrobe = Wardrobe::new(&data.meta, full.vertices.iter().map(|it| it.part).collect());
    if settings.automatic && !wardrobe.outfits.is_empty() {
        wardrobe = kinds::sorted(&Survey::new(subject, &wardrobe, (full, 0), Purpose::Judging));
    }
    let judging = Survey::new(subject, &wardrobe, (full, 0), Purpose::Judging);
    let judge = Judge::new(&judging, &data.meta);
    let mut painted = vec![regions::painted_colors(&judging)];
    let mut levels = vec![Level { mesh: full.clone(), measurement: judging.measure_full() }];
    levels.par_extend(coarser.par_iter().map(|mesh| judge.measure(mesh.clone())));

    // What never shows gives nothing to fit to.
    if settings.automatic && judging.mean_area() > 0.0 {
        progress.report(Stage::Levels, 0.05);
        let fitting = Survey::new(subject, &wardrobe, (full, 0), Purpose::Fitting);
        let last = (given.len(), coarser.last().unwrap_or(full).triangles.len());
        levels.extend(chain::automatic(&fitting, &judge, settings, last, progress));
        let far = levels.par_iter_mut().filter(|it| !it.mesh.textured && !painted[0].is_empty());
        far.for_each(|level| regions::match_weights(&fitting, &mut level.mesh, &painted[0]));
    }
    painted
        .extend((1..data.skin_count()).map(|it| skins::paint(subject, &wardrobe, it, &mut levels)));
    levels.par_iter_mut().for_each(|level| order::optimize(&mut level.mesh));
    Built { levels, wardrobe: wardrobe.clone(), painted }
}
