//! A small game on a canvas: click a soldier, and those round him fall. `loop.js` runs its loop.

use throng::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use throng::glam::{Vec2, Vec3};
use throng::{
    Crowd, Model, Play, Renderer, RendererOptions, Screen, Spawn, Transform, View, ViewId, wgpu,
};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::HtmlCanvasElement;

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SKY: wgpu::Color = wgpu::Color { r: 0.2, g: 0.3, b: 0.15, a: 1.0 };
const SIDE: i32 = 20;

fn main() {}

#[wasm_bindgen]
pub struct Game {
    crowd: Crowd,
    renderer: Renderer,
    view: View,
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    color_format: wgpu::TextureFormat,
    depth: wgpu::TextureView,
}

#[wasm_bindgen]
impl Game {
    /// `soldier` is a baked file.
    pub async fn start(canvas: HtmlCanvasElement, soldier: Vec<u8>) -> Result<Game, JsError> {
        let (width, height) = (canvas.width(), canvas.height());
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let adapter = instance.request_adapter(&Default::default()).await?;
        let (device, queue) = adapter.request_device(&throng::device_descriptor(&adapter)).await?;

        // A canvas has no sRGB format, but a view of it can.
        let configuration = surface.get_default_config(&adapter, width, height);
        let mut configuration = configuration.ok_or(JsError::new("cannot draw to the canvas"))?;
        let color_format = configuration.format.add_srgb_suffix();
        configuration.view_formats.push(color_format);
        surface.configure(&device, &configuration);
        let depth = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("depth"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH_FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });

        let mut crowd = Crowd::new();
        let model = crowd.add_model(Model::from_bytes(&soldier)?);
        for index in 0..SIDE * SIDE {
            let [x, z] = [index % SIDE, index / SIDE].map(|cell| 1.6 * (cell - SIDE / 2) as f32);
            let cheer = Play::new("cheer").start((0.618 * index as f32).fract());
            crowd.spawn(model, Spawn::new(Transform::from_xyz(x, 0.0, z)).play(cheer))?;
        }
        let view_from_world = look_at_mat4(Vec3::new(0.0, 14.0, 26.0), 5.0 * Vec3::Z, Vec3::Y);
        let clip_from_view = perspective(0.7, width as f32 / height as f32, 0.1, 200.0);
        Ok(Self {
            crowd,
            renderer: Renderer::new(&device, RendererOptions::new(color_format, DEPTH_FORMAT))?,
            view: View::new(ViewId(0), view_from_world, clip_from_view, [width, height]),
            depth: depth.create_view(&Default::default()),
            device,
            queue,
            surface,
            color_format,
        })
    }

    /// Takes shares of the canvas's width and height, and gives the number of soldiers hit.
    pub fn click(&mut self, x: f32, y: f32) -> Result<usize, JsError> {
        let screen =
            Screen::new(self.view.view_from_world(), self.view.clip_from_view(), Vec2::ONE);
        let hit = self.crowd.pick(screen.ray(Vec2::new(x, y)), u32::MAX);
        let near = hit.map(|hit| self.crowd.units_within(hit.position, 3.0, u32::MAX));
        for &unit in near.iter().flatten() {
            self.crowd.crossfade(unit, "die", 0.15)?;
        }
        Ok(near.map_or(0, |units| units.len()))
    }

    pub fn frame(&mut self, seconds: f64) -> Result<(), JsError> {
        self.crowd.advance(seconds)?;
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Ok(());
        };
        let srgb =
            wgpu::TextureViewDescriptor { format: Some(self.color_format), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.prepare(
            &self.device,
            &self.queue,
            &mut encoder,
            &self.crowd,
            &[self.view],
        )?;
        let store = wgpu::StoreOp::Store;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &frame.texture.create_view(&srgb),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        self.renderer.draw(&mut pass, self.view.id())?;
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}
