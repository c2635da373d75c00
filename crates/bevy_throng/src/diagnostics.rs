//! Throng's statistics among Bevy's diagnostics.

use bevy::diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;

use crate::ThrongCrowd;

/// The paths of Throng's diagnostics. [`ThrongPlugin`](crate::ThrongPlugin) adds it.
#[non_exhaustive]
pub struct ThrongDiagnosticsPlugin;

impl ThrongDiagnosticsPlugin {
    /// All units, with or without entities.
    pub const UNITS: DiagnosticPath = DiagnosticPath::const_new("throng/units");
    /// Those that any camera draws.
    pub const VISIBLE_UNITS: DiagnosticPath = DiagnosticPath::const_new("throng/visible_units");
    /// Their triangles, over all cameras and shadow maps.
    pub const TRIANGLES: DiagnosticPath = DiagnosticPath::const_new("throng/triangles");
    /// The GPU memory that Throng holds, in MiB.
    pub const GPU_MEMORY: DiagnosticPath = DiagnosticPath::const_new("throng/gpu_memory");
    /// The GPU's time in Throng's compute passes, in milliseconds, where the device can tell.
    pub const GPU_TIME: DiagnosticPath = DiagnosticPath::const_new("throng/gpu_time");
}

impl Plugin for ThrongDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for (path, suffix) in [
            (Self::UNITS, ""),
            (Self::VISIBLE_UNITS, ""),
            (Self::TRIANGLES, ""),
            (Self::GPU_MEMORY, " MiB"),
            (Self::GPU_TIME, " ms"),
        ] {
            app.register_diagnostic(Diagnostic::new(path).with_suffix(suffix));
        }
        app.add_systems(Update, count_units);
        #[cfg(feature = "render")]
        app.add_systems(Update, measure_drawing.run_if(resource_exists::<crate::ThrongStats>));
    }
}

fn count_units(mut diagnostics: Diagnostics, crowd: Res<ThrongCrowd>) {
    diagnostics.add_measurement(&ThrongDiagnosticsPlugin::UNITS, || crowd.len() as f64);
}

#[cfg(feature = "render")]
fn measure_drawing(mut diagnostics: Diagnostics, stats: Res<crate::ThrongStats>) {
    use ThrongDiagnosticsPlugin as Paths;
    let triangles: u64 = stats.views.iter().map(|view| view.triangles).sum();
    let mebibytes = stats.memory.total_bytes() as f64 / f64::from(1 << 20);
    diagnostics.add_measurement(&Paths::VISIBLE_UNITS, || stats.units.visible as f64);
    diagnostics.add_measurement(&Paths::TRIANGLES, || triangles as f64);
    diagnostics.add_measurement(&Paths::GPU_MEMORY, || mebibytes);
    if !stats.passes.is_empty() {
        diagnostics.add_measurement(&Paths::GPU_TIME, || stats.passes.iter().map(|it| it.ms).sum());
    }
}
