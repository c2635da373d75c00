//! What the examples share: the built-in models, and a device with no window that saves PNG files.
#![allow(dead_code, reason = "each example uses a part")]

mod pipelines;

#[allow(unused_imports, reason = "each example uses a part")]
pub use pipelines::*;
use throng::bake::{BakeOptions, bake_bytes, bake_bytes_with_recipe};
use throng::glam::Vec3;
use throng::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use throng::{Crowd, Model, Renderer, RendererOptions, View, ViewId, builtin, wgpu};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A row of this width is a multiple of 256 bytes, as a copy from a texture needs.
pub const SIZE: [u32; 2] = [1280, 720];
pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A game would bake ahead of time with `throng bake`, and call `Model::load`.
pub fn bake(name: &str, gltf: &[u8]) -> Result<Model> {
    Ok(bake_bytes(name, gltf, &BakeOptions::new())?)
}

pub fn soldier() -> Result<Model> {
    bake("soldier", builtin::SOLDIER)
}

/// The soldier with regions, skins and an outfit.
pub fn varied_soldier() -> Result<Model> {
    let (gltf, recipe) = (builtin::SOLDIER, builtin::SOLDIER_RECIPE);
    Ok(bake_bytes_with_recipe("soldier", gltf, recipe, &BakeOptions::new())?)
}

/// A perspective view of the whole canvas.
pub fn camera(eye: impl Into<Vec3>, target: impl Into<Vec3>) -> View {
    let clip_from_view = perspective(0.6, SIZE[0] as f32 / SIZE[1] as f32, 0.1, 2000.0);
    View::new(ViewId(0), look_at_mat4(eye.into(), target.into(), Vec3::Y), clip_from_view, SIZE)
}

/// Draws one frame of a crowd, and saves it.
pub fn photograph(crowd: &Crowd, view: View) -> Result {
    let canvas = Canvas::new()?;
    let (mut renderer, mut encoder) = (canvas.renderer()?, canvas.encoder());
    renderer.prepare(&canvas.device, &canvas.queue, &mut encoder, crowd, &[view])?;
    renderer.draw(&mut canvas.pass(&mut encoder), view.id())?;
    canvas.save(encoder)
}

/// Streams a scatter in, draws one frame of it with a crowd, and saves that.
pub fn photograph_scatter(
    canvas: &Canvas,
    (scatter, renderer): (&mut throng::scatter::Scatter, &mut Renderer),
    crowd: &Crowd,
    view: View,
) -> Result {
    let Canvas { device, queue, .. } = canvas;
    let mut encoder = canvas.encoder();
    // A game would draw each of these frames, with coarse chunks standing in for the missing.
    while !scatter.is_settled() {
        scatter.prepare(device, queue, &mut encoder, renderer, crowd, &[view])?;
        queue.submit([std::mem::replace(&mut encoder, canvas.encoder()).finish()]);
    }
    scatter.prepare(device, queue, &mut encoder, renderer, crowd, &[view])?;
    renderer.prepare(device, queue, &mut encoder, crowd, &[view])?;
    let mut pass = canvas.pass(&mut encoder);
    renderer.draw(&mut pass, view.id())?;
    scatter.draw(&mut pass, renderer, view.id())?;
    drop(pass);
    canvas.save(encoder)
}

/// A device and its targets: what a game's own renderer has already.
pub struct Canvas {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
}

impl Canvas {
    pub fn new() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&throng::device_descriptor(&adapter)))?;
        let [color, depth] = [COLOR_FORMAT, DEPTH_FORMAT].map(|format| target(&device, format));
        Ok(Self { device, queue, color, depth })
    }

    pub fn renderer(&self) -> Result<Renderer> {
        Ok(Renderer::new(&self.device, RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT))?)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Begins a pass that clears colour to a sky and depth to 1.
    pub fn pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        self.pass_into(&self.color, encoder)
    }

    /// The same, with another colour target.
    pub fn pass_into<'a>(
        &self,
        color: &wgpu::TextureView,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> wgpu::RenderPass<'a> {
        let (sky, store) = (wgpu::Color { r: 0.45, g: 0.55, b: 0.7, a: 1.0 }, wgpu::StoreOp::Store);
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(sky), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    /// Submits a frame, waits for it, and writes its colour to a file named after the example.
    pub fn save(&self, mut encoder: wgpu::CommandEncoder) -> Result {
        let ([width, height], texture) = (SIZE, self.color.texture());
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(4 * width * height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;

        let path = concat!(env!("CARGO_CRATE_NAME"), ".png");
        let png = image::codecs::png::PngEncoder::new(std::fs::File::create(path)?);
        let (pixels, rgba) = (buffer.get_mapped_range(..)?, image::ExtendedColorType::Rgba8);
        image::ImageEncoder::write_image(png, &pixels, width, height, rgba)?;
        println!("wrote {path}");
        Ok(())
    }
}

/// A texture of the canvas's size to draw into, read and copy from.
pub fn target(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}
