//! A crowd in a window of a game's own, with winit, and with Throng's panels in the game's egui.
//!
//! It takes the path of a baked model, or else shows the built-in soldier.

mod common;

use std::sync::Arc;
use std::time::Instant;

use common::{DEPTH_FORMAT, Result};
use throng::glam::Vec3;
use throng::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use throng::panels::{Panels, Sources};
use throng::{
    Crowd, Model, Play, PlayMode, Renderer, RendererOptions, RootMotion, Spawn, Transform, View,
    ViewId, wgpu,
};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const SIDE: usize = 50;
const SKY: wgpu::Color = wgpu::Color { r: 0.2, g: 0.27, b: 0.36, a: 1.0 };

fn main() -> Result {
    let model = match std::env::args_os().nth(1) {
        Some(path) => Model::load(path)?,
        None => common::soldier()?,
    };
    let mut shell = Shell { model, game: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut shell)?;
    shell.outcome
}

/// A square of units, each about two metres tall and with a clip and a phase of its own.
fn fill_crowd(model: &Model) -> Result<Crowd> {
    let mut crowd = Crowd::new();
    let id = crowd.add_model(model.clone());
    let clips = Vec::from_iter(crowd.clips(id)?);
    let scale = 2.4 / model.bounds().diagonal();
    for index in 0..SIDE * SIDE {
        let [x, z] = [index % SIDE, index / SIDE].map(|cell| 2.0 * cell as f32 - SIDE as f32);
        let unit = crowd.spawn(id, Spawn::new(Transform::from_xyz(x, 0.0, z).with_scale(scale)))?;
        crowd.set_root_motion(unit, RootMotion::Ignore)?;
        if let Some(clip) = index.checked_rem(clips.len()) {
            let phase = (0.618 * index as f32).fract();
            crowd.play(unit, Play::new(clips[clip]).mode(PlayMode::Loop).start(phase))?;
        }
    }
    Ok(crowd)
}

struct Game {
    crowd: Crowd,
    renderer: Renderer,
    panels: Panels,
    last_frame: Instant,

    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// None until the surface is set up for the window's size.
    depth: Option<wgpu::TextureView>,
    egui_input: egui_winit::State,
    egui_renderer: egui_wgpu::Renderer,
}

impl Game {
    async fn new(event_loop: &ActiveEventLoop, model: &Model) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes())?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(Arc::clone(&window))?;
        let wishes = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wishes).await?;
        let (device, queue) = adapter.request_device(&throng::device_descriptor(&adapter)).await?;
        let mut configuration = surface.get_default_config(&adapter, 1, 1).ok_or("no format")?;
        // Throng writes linear light, which an sRGB target encodes.
        configuration.format = configuration.format.add_srgb_suffix();

        let (format, context) = (configuration.format, egui::Context::default());
        Ok(Self {
            crowd: fill_crowd(model)?,
            renderer: Renderer::new(&device, RendererOptions::new(format, DEPTH_FORMAT))?,
            panels: Panels::new().adapter(&adapter.get_info()),
            last_frame: Instant::now(),
            egui_input: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                &window,
                None,
                None,
                None,
            ),
            egui_renderer: egui_wgpu::Renderer::new(&device, format, Default::default()),
            window,
            surface,
            configuration,
            device,
            queue,
            depth: None,
        })
    }

    fn frame(&mut self) -> Result {
        let started = Instant::now();
        let seconds = (started - std::mem::replace(&mut self.last_frame, started)).as_secs_f64();
        self.crowd.advance(seconds.min(0.25))?;
        let Some((frame, depth)) = self.next_targets() else { return Ok(()) };
        let (color, size) = (frame.texture.create_view(&Default::default()), frame.texture.size());

        let eye = Vec3::new(0.0, 9.0, 62.0).rotate_y(0.05 * self.crowd.time() as f32);
        let clip_from_view = perspective(0.8, size.width as f32 / size.height as f32, 0.1, 1000.0);
        let view_from_world = look_at_mat4(eye, 0.5 * eye.with_y(0.0), Vec3::Y);
        let view = View::new(ViewId(0), view_from_world, clip_from_view, [size.width, size.height]);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let views = [self.panels.adjust(view)];
        self.renderer.prepare(&self.device, &self.queue, &mut encoder, &self.crowd, &views)?;
        let mut pass = begin_pass(&mut encoder, &color, wgpu::LoadOp::Clear(SKY), Some(&depth));
        self.renderer.draw(&mut pass, view.id())?;
        drop(pass);
        self.draw_panels(&mut encoder, &color, view.size());
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }

    /// None if this frame must be left out, as while the window is minimised.
    fn next_targets(&mut self) -> Option<(wgpu::SurfaceTexture, wgpu::TextureView)> {
        let size = Some(self.window.inner_size()).filter(|it| it.width > 0 && it.height > 0)?;
        let depth = self.depth.take().unwrap_or_else(|| {
            (self.configuration.width, self.configuration.height) = size.into();
            self.surface.configure(&self.device, &self.configuration);
            let texture = self.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("depth"),
                size: wgpu::Extent3d {
                    width: size.width,
                    height: size.height,
                    depth_or_array_layers: 1,
                },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: DEPTH_FORMAT,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        });
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) => {
                Some((frame, self.depth.insert(depth).clone()))
            }
            wgpu::CurrentSurfaceTexture::Suboptimal(frame) => Some((frame, depth)),
            _ => None,
        }
    }

    fn draw_panels(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        color: &wgpu::TextureView,
        size_px: [u32; 2],
    ) {
        let (context, input) =
            (self.egui_input.egui_ctx().clone(), self.egui_input.take_egui_input(&self.window));
        let mut output = context.run_ui(input, |ui| {
            self.panels.show(ui, Sources::new().crowd(&mut self.crowd, &mut self.renderer));
        });
        self.egui_input.handle_platform_output(&self.window, output.platform_output);

        let (device, queue, renderer) = (&self.device, &self.queue, &mut self.egui_renderer);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }
        let pixels_per_point = output.pixels_per_point;
        let meshes = context.tessellate(output.shapes, pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size_px, pixels_per_point };
        renderer.update_buffers(device, queue, encoder, &meshes, &screen);
        let pass = begin_pass(encoder, color, wgpu::LoadOp::Load, None);
        renderer.render(&mut pass.forget_lifetime(), &meshes, &screen);
        std::mem::take(&mut output.textures_delta.free)
            .iter()
            .for_each(|id| renderer.free_texture(id));
    }
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Takes winit's events.
struct Shell {
    model: Model,
    game: Option<Game>,
    outcome: Result,
}

impl ApplicationHandler for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match pollster::block_on(Game::new(event_loop, &self.model)) {
            Ok(game) => self.game = Some(game),
            Err(error) => self.outcome = Err(error),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.game else { return };
        _ = game.egui_input.on_window_event(&game.window, &event);
        match event {
            WindowEvent::Resized(_) => game.depth = None,
            WindowEvent::RedrawRequested => self.outcome = game.frame(),
            WindowEvent::CloseRequested => self.game = None,
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match (&self.game, &self.outcome) {
            (Some(game), Ok(())) => game.window.request_redraw(),
            _ => event_loop.exit(),
        }
    }
}
