//! Levels of detail: builds the automatic chain, and orders and measures every level.
//!
//! Near levels are plain simplifications ([`simplify`]). Far ones are new shapes ([`far`]), fitted
//! to pictures of full detail ([`survey`]). `docs/levels.md` gives the reasons.

mod area;
mod chain;
mod decimate;
mod extra_weights;
mod far;
mod fit;
mod least_change;
mod light;
mod measure;
mod mesh;
mod nearest;
mod order;
mod owners;
mod paint;
mod pairs;
mod radius;
mod raster;
mod seeds;
mod settings;
mod shading;
mod simplify;
mod surface;
mod survey;
#[cfg(test)]
mod tests;
mod totals;

use rayon::prelude::*;
use throng_asset::data::{LevelData, ModelData};

use self::chain::{Level, Surveys};
use self::mesh::Mesh;
pub(crate) use self::settings::LevelSettings;
use self::survey::{Purpose, Survey};
use crate::mesh::set_extra_weights;
use crate::progress::{Reporter, Stage};

/// Orders and measures the levels of `data`, and appends the automatic chain.
pub(crate) fn build(data: &mut ModelData, settings: &LevelSettings, progress: &Reporter) {
    let mut levels = measured_levels(data, settings, progress);
    let (extras, loss) = (extra_weights::by_place(data), extra_weights::loss(data));
    levels.iter_mut().skip(1).for_each(|level| level.measurement.error += loss);
    levels.par_iter_mut().for_each(|level| order::optimize(&mut level.mesh));

    let given = std::mem::take(&mut data.meta.levels);
    data.vertices.clear();
    data.indices.clear();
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

/// The source's levels, followed by the automatic ones.
fn measured_levels(data: &ModelData, settings: &LevelSettings, progress: &Reporter) -> Vec<Level> {
    progress.report(Stage::Levels, 0.0);
    let given: Vec<Mesh> = data.meta.levels.iter().map(|l| Mesh::from_level(data, l)).collect();
    let (Some(full), Some(last)) = (given.first(), given.last()) else { return Vec::new() };
    let judging = Survey::new(data, full, Purpose::Judging);
    let measure = |(index, mesh): (usize, &Mesh)| Level {
        measurement: if index == 0 { judging.measure_full() } else { judging.measure(mesh) },
        mesh: mesh.clone(),
    };
    let mut levels: Vec<Level> = given.iter().enumerate().map(measure).collect();

    // What never shows gives nothing to fit to.
    if settings.automatic && judging.mean_area() > 0.0 {
        progress.report(Stage::Levels, 0.05);
        let fitting = Survey::new(data, full, Purpose::Fitting);
        let surveys = Surveys { fitting: &fitting, judging: &judging };
        levels.extend(chain::automatic(
            &surveys,
            settings,
            given.len(),
            last.triangles.len(),
            progress,
        ));
    }
    levels
}
