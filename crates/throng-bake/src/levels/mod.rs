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
mod quadrics;
mod radius;
mod raster;
mod seeds;
mod settings;
mod shading;
mod simplify;
mod subject;
mod surface;
mod survey;
#[cfg(test)]
mod tests;
mod totals;
mod transfer;
mod unwrap;

use rayon::prelude::*;
use throng_asset::data::{LevelData, ModelData, MorphDelta};

use self::judge::{Judge, Level};
use self::morphs::{Morphed, Morphs};
pub(crate) use self::settings::LevelSettings;
use self::subject::Subject;
use self::survey::{Purpose, Survey};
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
    let mut levels = reuse_or(cache, &subject, || measured_levels(&subject, progress)).to_vec();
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
}

/// Returns the deltas of all the levels' vertices, in a row.
fn add_morphs(data: &ModelData, poses: &SampledPoses, levels: &mut [Level]) -> Vec<MorphDelta> {
    let morphs = Morphs::new(data, poses);
    let of_level = |(index, Level { mesh, measurement }): (usize, &mut Level)| {
        let Morphed { vertices, deltas, loss } = morphs.of_level(index, mesh, measurement.error);
        (mesh.vertices, measurement.error) = (vertices, measurement.error.hypot(loss));
        deltas
    };
    let by_vertex = levels.par_iter_mut().enumerate().map(of_level).collect::<Vec<_>>().concat();
    let numbered = |(own, vertex): (Vec<MorphDelta>, u32)| {
        own.into_iter().map(move |delta| MorphDelta { vertex, ..delta })
    };
    by_vertex.into_iter().zip(0..).flat_map(numbered).collect()
}

/// The source's levels, followed by the automatic ones.
fn measured_levels(subject: &Subject, progress: &Reporter) -> Vec<Level> {
    let Subject { data, given, poses, settings, .. } = subject;
    let [full, coarser @ ..] = &given[..] else { return Vec::new() };
    let judging = Survey::new(data, poses, full, Purpose::Judging);
    let judge = Judge::new(&judging, &data.meta);
    let mut levels = vec![Level { mesh: full.clone(), measurement: judging.measure_full() }];
    levels.par_extend(coarser.par_iter().map(|mesh| judge.measure(mesh.clone())));

    // What never shows gives nothing to fit to.
    if settings.automatic && judging.mean_area() > 0.0 {
        progress.report(Stage::Levels, 0.05);
        let fitting = Survey::new(data, poses, full, Purpose::Fitting);
        let last = (given.len(), coarser.last().unwrap_or(full).triangles.len());
        levels.extend(chain::automatic(&fitting, &judge, settings, last, progress));
    }
    levels.par_iter_mut().for_each(|level| order::optimize(&mut level.mesh));
    levels
}
