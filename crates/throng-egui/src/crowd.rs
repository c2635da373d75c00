//! The crowd panel: what became of the units in each view.

use egui::{Color32, Ui};
use throng_crowd::Crowd;
use throng_render::{RenderStats, UnitCounts, ViewStats};

use crate::widgets::{BLUE, ORANGE, bar, count, row, section, share, warning};

/// Between one level's hue and the next in `Show::Level`, as a share of the colour wheel.
const HUE_STEP: f32 = 1.0 / 7.5;

#[derive(Default)]
pub struct CrowdPanel {
    /// On the crowd's clock: when the count began, and the last step that it has.
    counted_seconds: Option<(f64, f64)>,
    events: usize,
    /// Over the last whole second.
    events_per_second: Option<f64>,
}

impl CrowdPanel {
    pub fn count_events(&mut self, crowd: &Crowd) {
        let now = crowd.time();
        match self.counted_seconds {
            Some((_, last)) if now == last => {}
            Some((start, last)) if now > last => {
                self.events += crowd.events().len();
                let is_whole = now - start >= 1.0;
                if is_whole {
                    let events = std::mem::take(&mut self.events);
                    self.events_per_second = Some(events as f64 / (now - start));
                }
                self.counted_seconds = Some((if is_whole { now } else { start }, now));
            }
            // The first crowd, or another one.
            _ => *self = Self { counted_seconds: Some((now, now)), ..Self::default() },
        }
    }

    pub fn show(&self, ui: &mut Ui, crowd: &Crowd, stats: &RenderStats) {
        row(ui, "Units", &count(stats.units.total));
        row(ui, "Fading", &count(stats.fading_units));
        let rate = self.events_per_second.map(|rate| count(rate.round() as u64));
        row(ui, "Events a second", rate.as_deref().unwrap_or("counting"));
        if stats.lights > 0 {
            row(
                ui,
                "Lights shining",
                &format!("{} of {}", count(stats.shining_lights), count(stats.lights)),
            );
        }
        if stats.thinned_lights > 0 {
            warning(
                ui,
                format!(
                    "Over the light budget: {} lights are thinned",
                    count(stats.thinned_lights)
                ),
            );
        }
        section(ui, "Models", &count(crowd.models().count()), false, |ui| {
            egui::ScrollArea::vertical().max_height(120.0).show(ui, |ui| {
                for model in crowd.models().filter_map(|id| crowd.model(id).ok()) {
                    let triangles = model.levels().next().map_or(0, |level| level.triangle_count());
                    row(ui, model.name(), &format!("{} triangles", count(triangles)));
                }
            });
        });
        for (units, lack) in [
            (stats.blend_overflow, "show no blend"),
            (stats.motion_overflow, "have no motion of their own"),
        ] {
            if units > 0 {
                warning(ui, format!("Overflow: for lack of room, {} units {lack}", count(units)));
            }
        }
        if stats.views.len() > 1 {
            section(ui, "All views", "", false, |ui| {
                show_fates(ui, &stats.units);
                show_levels(ui, &stats.units);
            });
        }
        for (index, view) in stats.views.iter().enumerate() {
            let title = format!("View {}", view.id.0);
            section(ui, &title, "", index == 0, |ui| show_view(ui, view));
            // Outside the section, so that folding it hides no trouble.
            if view.triangle_budget.is_some_and(|budget| view.triangles > u64::from(budget)) {
                warning(ui, "Over the triangle budget, with every unit at its last level".into());
            }
            if view.compute_overflow > 0 {
                let units = count(view.compute_overflow);
                warning(ui, format!("Overflow: the hardware drew {units} units meant for compute"));
            }
        }
    }
}

fn show_view(ui: &mut Ui, view: &ViewStats) {
    show_fates(ui, &view.units);
    let visible = view.units.visible;
    for (name, units, color) in [
        ("By hardware", visible.saturating_sub(view.compute_units), ORANGE),
        ("By compute", view.compute_units, BLUE),
    ] {
        bar(ui, name, &count(units), share(units as f64, visible as f64), color);
    }
    if let Some(budget) = view.triangle_budget {
        let used = share(view.triangles as f64, budget.into());
        let text = format!("{} of {}", count(view.triangles), count(u64::from(budget)));
        bar(ui, "Triangle budget", &text, used, Color32::GRAY);
        row(ui, "Its level bias", &format!("{:.2}", view.budget_bias()));
    }
    if view.shadow_casters > 0 {
        row(ui, "Shadow casters", &count(view.shadow_casters));
    }
    show_levels(ui, &view.units);
}

fn show_fates(ui: &mut Ui, counts: &UnitCounts) {
    for (name, units) in [
        ("Visible", counts.visible),
        ("Culled", counts.culled),
        ("Of those, occluded", counts.occluded),
        ("Too far", counts.too_far),
    ] {
        bar(ui, name, &count(units), share(units as f64, counts.total as f64), Color32::GRAY);
    }
}

fn show_levels(ui: &mut Ui, counts: &UnitCounts) {
    let most = counts.levels.iter().copied().max().unwrap_or(0);
    for (level, &units) in counts.levels.iter().enumerate() {
        let color = egui::ecolor::Hsva::new((level as f32 * HUE_STEP).fract(), 0.9, 0.7, 1.0);
        let name = format!("Level {level}");
        bar(ui, &name, &count(units), share(units as f64, most as f64), color.into());
    }
}
