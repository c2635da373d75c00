//! One frame of an app with its egui on top, in textures of our own.
//!
//! A window gets a copy, so the picture is the same whatever formats its surface has.

use anyhow::Result;
use throng::wgpu;
use web_time::Instant;

use crate::targets::PLAIN_COLOR_FORMAT;
use crate::{App, Gpu, Step, Targets};

const FIXED_STEP_SECONDS: f64 = 1.0 / 60.0;
/// After a stall, or a time spent minimised, the world goes on from where it was.
const MAX_STEP_SECONDS: f64 = 0.25;

/// How far the world moves on in a frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    RealTime,
    /// A sixtieth of a second, so that every run gives the same pictures.
    FixedStep,
}

/// What egui and the app ask of the window.
pub struct Requests {
    pub platform: egui::PlatformOutput,
    pub commands: Vec<egui::ViewportCommand>,
}

pub struct Painter<A> {
    pub app: A,
    pub context: egui::Context,
    pub gpu: Gpu,
    msaa: u32,
    pace: Pace,
    egui_renderer: egui_wgpu::Renderer,
    targets: Option<Targets>,
    opened: Instant,
    last_start: Instant,
    step: Step,
    frames: u64,
}

impl<A: App> Painter<A> {
    pub fn new(
        gpu: Gpu,
        msaa: u32,
        pace: Pace,
        start: impl FnOnce(&Gpu) -> Result<A>,
    ) -> Result<Self> {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        // egui's own greys and red are hard to read beside a bright picture.
        context.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(205);
            style.visuals.weak_text_alpha = 0.7;
            style.visuals.error_fg_color = egui::Color32::from_rgb(255, 125, 115);
        });
        if pace == Pace::FixedStep {
            // Or the screenshot would catch windows fading in.
            context.all_styles_mut(|style| style.animation_time = 0.0);
        }
        Ok(Self {
            app: start(&gpu)?,
            context,
            msaa,
            pace,
            egui_renderer: egui_wgpu::Renderer::new(
                &gpu.device,
                PLAIN_COLOR_FORMAT,
                Default::default(),
            ),
            gpu,
            targets: None,
            opened: Instant::now(),
            last_start: Instant::now(),
            step: Step::default(),
            frames: 0,
        })
    }

    pub fn frame_count(&self) -> u64 {
        self.frames
    }

    /// What the last frame was drawn into.
    pub fn targets(&self) -> Option<&Targets> {
        self.targets.as_ref()
    }

    /// Makes and submits a frame. `present` records what becomes of its sRGB bytes.
    pub fn paint(
        &mut self,
        mut input: egui::RawInput,
        size_px: [u32; 2],
        present: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::TextureView),
    ) -> Result<(Requests, wgpu::SubmissionIndex)> {
        let started = Instant::now();
        let elapsed = started - std::mem::replace(&mut self.last_start, started);
        self.step.seconds = match self.pace {
            Pace::FixedStep => FIXED_STEP_SECONDS,
            Pace::RealTime => elapsed.as_secs_f64().min(MAX_STEP_SECONDS),
        };
        let targets = match self.targets.take().filter(|targets| targets.size() == size_px) {
            Some(targets) => targets,
            None => Targets::for_window(&self.gpu.device, size_px, self.msaa)?,
        };
        self.app.advance(self.step)?;

        input.time = Some((started - self.opened).as_secs_f64());
        let mut outcome = Ok(());
        let mut output = self.context.run_ui(input, |ui| {
            // The shell never rests, and egui trusts its frame times only if it knows that.
            ui.ctx().request_repaint();
            if outcome.is_ok() {
                outcome = self.app.ui(ui);
            }
        });
        let (device, queue) = (&self.gpu.device, &self.gpu.queue);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas {
                self.egui_renderer.update_texture(device, queue, id, &delta);
            }
        }
        let freed = std::mem::take(&mut output.textures_delta.free);
        outcome?;

        let mut encoder = self.gpu.encoder();
        self.app.draw(&self.gpu, &mut encoder, &targets)?;
        let picture = targets.plain_color();
        let meshes = self.context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size_px,
            pixels_per_point: output.pixels_per_point,
        };
        self.draw_egui(&mut encoder, &picture, &meshes, &screen);
        present(&mut encoder, &picture);
        self.step.cpu_time = started.elapsed();
        let submission = self.gpu.submit(encoder)?;
        freed.iter().for_each(|id| self.egui_renderer.free_texture(id));

        self.targets = Some(targets);
        self.frames += 1;
        let viewports = output.viewport_output.into_values();
        let commands = viewports.flat_map(|viewport| viewport.commands).collect();
        Ok((Requests { platform: output.platform_output, commands }, submission))
    }

    fn draw_egui(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        meshes: &[egui::ClippedPrimitive],
        screen: &egui_wgpu::ScreenDescriptor,
    ) {
        // It returns only the commands of paint callbacks, of which there are none.
        self.egui_renderer.update_buffers(
            &self.gpu.device,
            &self.gpu.queue,
            encoder,
            meshes,
            screen,
        );
        let color = wgpu::RenderPassColorAttachment {
            view: picture,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("egui"),
            color_attachments: &[Some(color)],
            ..Default::default()
        });
        self.egui_renderer.render(&mut pass.forget_lifetime(), meshes, screen);
    }
}
