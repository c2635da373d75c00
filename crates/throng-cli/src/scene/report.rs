//! What a frame drew, in words and as JSON.

use serde_json::json;
use throng::{RenderStats, Renderer, ViewStats};
use throng_app::Gpu;
use throng_app::scene::Scene;

use crate::output::Report;

/// What the last finished frame drew.
pub fn report(gpu: &Gpu, renderer: &Renderer) -> Report {
    let RenderStats {
        units, views, draws, posed_units, pose_overflow, lights, thinned_lights, ..
    } = renderer.stats();
    let sum = |of_view: fn(&ViewStats) -> u64| views.iter().map(of_view).sum::<u64>();
    let (triangles, compute_units) =
        (sum(|view| view.triangles), sum(|view| view.compute_units as u64));
    let per_view = views.iter().map(|view| {
            let units = &view.units;
            json!({"visible": units.visible, "culled": units.culled, "too_far": units.too_far, "lod_units": units.levels})
        });
    let mut text = format!(
        "{}\n{} units: {} visible, {} culled ({} occluded), {} too far\nby level: {:?}\n{triangles} triangles in {draws} draws; {compute_units} units by compute; {posed_units} on the pose pass\n",
        gpu.adapter_name,
        units.total,
        units.visible,
        units.culled,
        units.occluded,
        units.too_far,
        units.levels
    );
    if lights > 0 {
        text += &format!("{lights} lights, {thinned_lights} of them thinned\n");
    }
    let json = json!({
        "adapter": gpu.adapter_name,
        "units": units.total,
        "visible": units.visible,
        "culled": units.culled,
        "occluded": units.occluded,
        "too_far": units.too_far,
        "lod_units": units.levels,
        "triangles": triangles,
        "vertices": sum(|view| view.vertices),
        "draws": draws,
        "compute_units": compute_units,
        "posed_units": posed_units,
        "pose_overflow": pose_overflow,
        "compute_overflow": sum(|view| view.compute_overflow as u64),
        "shadow_casters": sum(|view| view.shadow_casters as u64),
        "shadow_compute_units": sum(|view| view.shadow_compute_units as u64),
        "shadow_triangles": sum(|view| view.shadow_triangles),
        "lights": lights,
        "thinned_lights": thinned_lights,
        "views": per_view.collect::<Vec<_>>(),
    });
    Report { text, json }
}

pub fn with_health_bars(report: Report, scene: &Scene) -> Report {
    let health_bars = scene.health_bar_renderer().map(|renderer| {
        let stats = renderer.stats();
        json!({"visible": stats.visible_quads, "draws": stats.draws, "upload_bytes": stats.upload_bytes})
    });
    report.with_fields(json!({"health_bars": health_bars}))
}
