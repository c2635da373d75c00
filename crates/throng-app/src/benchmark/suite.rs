//! The fixed scenes of `bench all`, for a model about two units tall.

use throng::Raster;

use crate::scene::{CameraPreset, SceneSettings};

/// A device gets the first of these that takes it `SLOW_FRAME_MS` in the first scene, or the last.
pub const SUITE_COUNTS: [usize; 5] = [100, 1000, 10_000, 100_000, 1_000_000];
/// Ten times the units would then take too long to measure.
pub const SLOW_FRAME_MS: f64 = 8.0;

pub struct SuiteScene {
    pub name: &'static str,
    pub settings: SceneSettings,
    /// On WebGPU's default limits, with no optional feature.
    pub baseline: bool,
}

pub fn suite(count: usize, size: [u32; 2]) -> Vec<SuiteScene> {
    let field = || SceneSettings { count, size, ..Default::default() };
    let ground = || SceneSettings { camera: CameraPreset::Ground, ..field() };
    let shadows = || SceneSettings { shadows: true, floor: true, ..ground() };
    let by = |raster, scene| SceneSettings { raster, ..scene };
    let detailed = || SceneSettings { count: count / 100, lod: Some(0), ..field() };
    let scenes = [
        ("field", field()),
        ("field, compute", by(Raster::Compute, field())),
        ("field, hardware", by(Raster::Hardware, field())),
        ("field, 4x MSAA", SceneSettings { msaa: 4, ..field() }),
        ("field, 16 supersamples", SceneSettings { supersamples: 16, ..field() }),
        ("field, moving", SceneSettings { moving: true, ..field() }),
        ("full detail, compute", by(Raster::Compute, detailed())),
        ("full detail, hardware", by(Raster::Hardware, detailed())),
        ("ground", ground()),
        ("ground, shadows", shadows()),
        ("ground, shadows, 4x MSAA", SceneSettings { msaa: 4, ..shadows() }),
    ];
    let on_defaults =
        [("field, WebGPU's defaults", field()), ("ground, shadows, WebGPU's defaults", shadows())];
    let scene = |baseline| move |(name, settings)| SuiteScene { name, settings, baseline };
    scenes.into_iter().map(scene(false)).chain(on_defaults.map(scene(true))).collect()
}
