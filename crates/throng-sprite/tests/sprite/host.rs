//! A host that draws lists and reads the picture back.

use std::sync::LazyLock;

use throng_sprite::wgpu::{self, TextureFormat};
use throng_sprite::*;

pub const SIDE: u32 = 128;
pub const RED: Rgba = Rgba::hex(0xff0000);
pub const GREEN: Rgba = Rgba::hex(0x00ff00);
pub const BLUE: Rgba = Rgba::hex(0x0000ff);
/// What the pass clears its depth target to.
pub const WALL_DEPTH: f32 = 0.5;

pub static GPU: LazyLock<(wgpu::Device, wgpu::Queue)> =
    LazyLock::new(|| open_device(Default::default()));

/// It panics on any validation error.
pub fn open_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle().with_env();
    let adapter = wgpu::Instance::new(descriptor).request_adapter(&Default::default());
    let adapter = pollster::block_on(adapter).expect("these tests need a GPU: run tools/test.sh");
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

pub fn view() -> SpriteView {
    SpriteView::new(ViewId(0), [SIDE; 2])
}

pub fn solid(size: [u32; 2], color: Rgba) -> Bitmap {
    Bitmap::from_fn(size, |_, _| color)
}

pub fn small_atlas() -> Atlas {
    Atlas::new(AtlasOptions::new().page_size(64)).unwrap()
}

pub fn light(byte: u8) -> f32 {
    let share = f32::from(byte) / 255.0;
    if share > 0.04045 { ((share + 0.055) / 1.055).powf(2.4) } else { share / 12.92 }
}

pub fn target(format: TextureFormat, sample_count: u32) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let is_read = sample_count == 1 && !format.has_depth_aspect();
    let read = if is_read { Usage::COPY_SRC | Usage::TEXTURE_BINDING } else { Usage::empty() };
    let texture = GPU.0.create_texture(&wgpu::TextureDescriptor {
        label: None,
        view_formats: &[],
        usage: Usage::RENDER_ATTACHMENT | read,
        format,
        sample_count,
        mip_level_count: 1,
        dimension: wgpu::TextureDimension::D2,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, ..Default::default() },
    });
    texture.create_view(&Default::default())
}

#[derive(PartialEq)]
pub struct Picture(pub Vec<[u8; 4]>);

impl Picture {
    pub fn at(&self, x: u32, y: u32) -> Rgba {
        self.0[(y * SIDE + x) as usize].into()
    }

    /// The pixels' worth of light in a channel.
    pub fn area(&self, channel: usize) -> f32 {
        self.0.iter().map(|pixel| light(pixel[channel])).sum()
    }

    /// Around the pixels that are more than half covered.
    pub fn ink(&self) -> Rect {
        let covered = (0..SIDE * SIDE).filter(|&index| self.0[index as usize][3] > 127);
        let corner = |index: u32| glam::uvec2(index % SIDE, index / SIDE).as_vec2();
        Rect::around(covered.map(corner).flat_map(|corner| [corner, corner + 1.0]))
    }
}

pub struct Host {
    pub renderer: SpriteRenderer,
    pub color: wgpu::TextureView,
    samples: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Host {
    pub fn new() -> Self {
        Self::with(TextureFormat::Rgba8UnormSrgb, 1, DepthMode::Standard)
    }

    pub fn with(format: TextureFormat, sample_count: u32, depth_mode: DepthMode) -> Self {
        let options = SpriteOptions::new(format).sample_count(sample_count);
        let options = options.depth_format(TextureFormat::Depth32Float).depth_mode(depth_mode);
        Self {
            renderer: SpriteRenderer::new(&GPU.0, options).unwrap(),
            color: target(format, 1),
            samples: (sample_count > 1).then(|| target(format, sample_count)),
            depth: target(TextureFormat::Depth32Float, sample_count),
        }
    }

    pub fn paint(&mut self, atlas: &Atlas, draw: impl FnOnce(&mut Canvas)) -> Picture {
        self.paint_in(&view(), atlas, draw)
    }

    pub fn paint_in(
        &mut self,
        view: &SpriteView,
        atlas: &Atlas,
        draw: impl FnOnce(&mut Canvas),
    ) -> Picture {
        let mut canvas = Canvas::new();
        draw(&mut canvas);
        self.show(atlas, &[(view, &canvas.record(&[view]))]).unwrap()
    }

    /// The views share the picture's width.
    pub fn show(
        &mut self,
        atlas: &Atlas,
        views: &[(&SpriteView, &DrawList)],
    ) -> Result<Picture, SpriteError> {
        let (device, queue) = &*GPU;
        let mut encoder = device.create_command_encoder(&Default::default());
        let prepared = self.renderer.prepare(device, queue, &mut encoder, atlas, views);
        let store = wgpu::StoreOp::Store;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.samples.as_ref().unwrap_or(&self.color),
                resolve_target: self.samples.as_ref().and(Some(&self.color)),
                depth_slice: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(WALL_DEPTH), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let width = SIDE as f32 / views.len() as f32;
        for (index, (view, _)) in views.iter().enumerate() {
            pass.set_viewport(index as f32 * width, 0.0, width, SIDE as f32, 0.0, 1.0);
            assert_eq!(self.renderer.draw(&mut pass, view.id()).is_ok(), prepared.is_ok());
        }
        drop(pass);

        let row_bytes = SIDE * self.color.texture().format().block_copy_size(None).unwrap();
        let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            size: (row_bytes * SIDE).into(),
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let (from, to) = (self.color.texture(), wgpu::TexelCopyBufferInfo { buffer, layout });
        encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |it| {
            sender.send(it).unwrap()
        });
        // Callbacks run on whichever thread polls, so tests take turns to see their own.
        static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        prepared.map(|()| Picture(buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()))
    }
}
