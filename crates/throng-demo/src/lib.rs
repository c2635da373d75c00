//! A battle on grassy hills, for a window or a web page. It uses only the library's public API.
//!
//! It serves Throng's own front ends, and is outside the compatibility promise.
#![doc(hidden)]

mod battle;
mod controls;
mod hud;
mod land;
mod meadow;
mod night;
mod stage;

use anyhow::{Result, ensure};
use throng::glam::{Vec2, Vec3};
use throng::panels::{Panel, Panels, Sources};
use throng::{ViewId, wgpu};
use throng_app::{App, Camera, Gpu, Step, Targets, is_narrow};

use battle::UNITS_PER_SOLDIER;
pub use battle::{Battle, Cast};
use controls::Controls;
use hud::Hud;
pub use land::on_ground;
pub use stage::Quality;
use stage::Stage;

const MAIN_VIEW: ViewId = ViewId(0);
const MAP_VIEW: ViewId = ViewId(1);

pub struct Demo {
    pub battle: Battle,
    pub stage: Stage,
    pub camera: Camera,
    hud: Hud,
    controls: Controls,
    panels: Panels,
    is_new: bool,
}

impl Demo {
    /// A battle that has gone on for `seconds`.
    pub fn new(
        gpu: &Gpu,
        quality: &Quality,
        seconds: f64,
        load_cast: impl FnOnce() -> Result<Cast>,
    ) -> Result<Self> {
        let renderer = stage::renderer(gpu, quality)?;
        let most = renderer.max_units() / UNITS_PER_SOLDIER;
        ensure!(
            quality.count <= most,
            "{} soldiers are more than the {most} that the device can hold",
            quality.count
        );
        let mut battle = Battle::new(&load_cast()?, quality.count, quality.tick_rate.into())?;
        battle.skip(seconds)?;
        let stage = Stage::new(gpu, renderer, quality, battle.half_size)?;

        let (eye, target) =
            (land::on_ground(Vec2::new(-21.0, 2.0)), land::on_ground(Vec2::new(4.0, -2.5)));
        let mut camera = Camera::looking_at(eye + 6.2 * Vec3::Y, target + 1.6 * Vec3::Y);
        camera.orbit_button = egui::PointerButton::Secondary;
        let mut panels = Panels::new().adapter(&gpu.adapter.get_info());
        for panel in [Panel::Crowd, Panel::Sprites, Panel::Scatter, Panel::Switches] {
            panels.set_open(panel, false);
        }
        Ok(Self {
            hud: Hud::new(gpu, quality.msaa, &stage.map.color, &stage.ground)?,
            controls: Controls::default(),
            battle,
            stage,
            camera,
            panels,
            is_new: true,
        })
    }

    pub fn set_night(&mut self, is_night: bool) -> Result<()> {
        self.controls.is_night = is_night;
        night::set_night(&mut self.stage.renderer, &mut self.battle, is_night)
    }
}

impl App for Demo {
    fn advance(&mut self, step: Step) -> Result<()> {
        self.panels.set_cpu_time(step.cpu_time);
        if !self.controls.is_paused {
            self.battle.advance(step.seconds)?;
        }
        self.hud.show_wounds(&mut self.battle, &mut self.stage.renderer)
    }

    fn ui(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let (was_night, is_narrow) = (self.controls.is_night, is_narrow(ui.ctx()));
        if std::mem::take(&mut self.is_new) && is_narrow {
            self.panels.set_visible(false);
        }
        if self.controls.follow(ui, &mut self.camera, &mut self.battle) {
            self.hud.show_selection(
                &self.battle,
                &self.controls.selection,
                &mut self.stage.renderer,
            )?;
        }
        self.hud.scale_factor = ui.pixels_per_point();
        let sources = Sources::new().crowd(&mut self.battle.crowd, &mut self.stage.renderer);
        self.panels.show(ui, self.hud.add_to(sources.scatter(&mut self.stage.scatter)));
        egui::Area::new(egui::Id::unique("menu"))
            .anchor(egui::Align2::RIGHT_BOTTOM, [-12.0, if is_narrow { -76.0 } else { -12.0 }])
            .show(ui.ctx(), |ui| {
                ui.horizontal(|ui| {
                    let switch = egui::Button::new("Night (N)").selected(was_night);
                    self.controls.is_night ^= ui.add(switch).clicked();
                    ui.menu_button("Panels (F1)", |ui| self.panels.menu(ui));
                });
            });
        if self.controls.is_night != was_night {
            self.set_night(!was_night)?;
        }
        Ok(())
    }

    fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) -> Result<()> {
        let view = self.panels.adjust(self.camera.view(MAIN_VIEW, targets.size()));
        let map = hud::map_view(&self.camera);
        self.stage.renderer.set_tick_share(self.battle.ticker.share());
        self.stage.prepare(gpu, encoder, &self.battle.crowd, [view, map])?;
        // Not sooner, since the upload wants the same threads.
        self.battle.think_ahead();
        self.hud.prepare(
            gpu,
            encoder,
            &self.stage.renderer,
            &view,
            (&self.battle, &self.controls, &self.camera),
        )?;
        self.hud.draw(&mut self.stage.draw(gpu, encoder, targets, &view)?)
    }
}
