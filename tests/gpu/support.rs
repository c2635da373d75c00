//! A host for the renderer.

use throng::glam::Vec3;
use throng::{Crowd, DepthMode, Pass, Raster, Renderer, RendererOptions, UnitId, View, wgpu};

use crate::picture::Picture;

pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const COMPRESSION: wgpu::Features =
    wgpu::Features::TEXTURE_COMPRESSION_BC.union(wgpu::Features::TEXTURE_COMPRESSION_ETC2);

/// Each is of a new instance.
pub fn adapter() -> wgpu::Adapter {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
    pollster::block_on(instance.request_adapter(&Default::default()))
        .expect("these tests need a GPU adapter: run tools/test.sh, or install mesa-vulkan-drivers")
}

/// A device that panics on any validation error.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// With all that the renderer can use, even where that is slower.
    pub fn full() -> Self {
        Self::open(|adapter| {
            let mut descriptor = throng::device_descriptor(adapter);
            descriptor.required_features.insert(adapter.features() & COMPRESSION);
            descriptor
        })
    }

    /// As [`Self::full`], with the exact textures of [`Self::baseline`]: blocks filter with other rounding.
    pub fn uncompressed() -> Self {
        Self::open(|adapter| {
            let mut descriptor = throng::device_descriptor(adapter);
            descriptor.required_features.remove(COMPRESSION);
            descriptor
        })
    }

    /// With WebGPU's default limits and no optional feature.
    pub fn baseline() -> Self {
        Self::open(|_| Default::default())
    }

    /// As [`Self::baseline`], but a shader sees at most 1 MiB of a buffer.
    pub fn cramped() -> Self {
        Self::open(|_| wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: 1 << 20,
                ..Default::default()
            },
            ..Default::default()
        })
    }

    pub fn open(describe: fn(&wgpu::Adapter) -> wgpu::DeviceDescriptor<'static>) -> Self {
        let adapter = adapter();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&describe(&adapter))).unwrap();
        Self { device, queue }
    }

    /// Records, submits and waits.
    pub fn run<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        result
    }

    pub fn target(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
    ) -> wgpu::TextureView {
        use wgpu::TextureUsages as Usage;
        let copied = if sample_count == 1 { Usage::COPY_SRC } else { Usage::empty() };
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | copied,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// The bytes that `copy` puts into a buffer.
    pub fn read(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        self.run(|encoder| {
            copy(encoder, &buffer);
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        });
        buffer.get_mapped_range(..).unwrap().to_vec()
    }

    pub fn picture<T: bytemuck::Pod>(&self, target: &wgpu::TextureView) -> Picture<T> {
        let texture = target.texture();
        let row_bytes = texture.width() as usize * size_of::<T>();
        let stride = row_bytes.next_multiple_of(256);
        let bytes = self.read(stride as u64 * u64::from(texture.height()), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(stride as u32),
                ..Default::default()
            };
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        });
        let rows = bytes.chunks(stride).map(|row| bytemuck::pod_collect_to_vec(&row[..row_bytes]));
        Picture { width: texture.width() as usize, pixels: rows.flatten().collect() }
    }
}

/// A renderer and its targets.
pub struct Host {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub depth_mode: DepthMode,
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    samples: Option<wgpu::TextureView>,
}

impl Host {
    /// With reversed depth, no MSAA and the hardware rasteriser.
    pub fn new(gpu: Gpu, size: [u32; 2]) -> Self {
        Self::with(gpu, size, COLOR_FORMAT, DepthMode::Reversed, 1)
    }

    pub fn with(
        gpu: Gpu,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        depth_mode: DepthMode,
        sample_count: u32,
    ) -> Self {
        let options = RendererOptions::new(format, DEPTH_FORMAT)
            .depth_mode(depth_mode)
            .sample_count(sample_count);
        let mut renderer = Renderer::new(&gpu.device, options).unwrap();
        renderer.set_raster(Raster::Hardware);
        Self {
            renderer,
            depth_mode,
            color: gpu.target(size, format, 1),
            depth: gpu.target(size, DEPTH_FORMAT, sample_count),
            samples: (sample_count > 1).then(|| gpu.target(size, format, sample_count)),
            gpu,
        }
    }

    /// Prepares a frame and waits for it, so that the statistics are this frame's.
    pub fn prepare(&mut self, crowd: &Crowd, views: &[View]) {
        let Gpu { device, queue } = &self.gpu;
        self.gpu
            .run(|encoder| self.renderer.prepare(device, queue, encoder, crowd, views))
            .unwrap();
    }

    /// Runs a pass into cleared colour targets, with depth cleared to a value or else kept.
    pub fn pass(
        &self,
        colors: &[&wgpu::TextureView],
        depth: Option<f32>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        self.pass_with_gaps(&Vec::from_iter(colors.iter().copied().map(Some)), depth, draw);
    }

    pub fn pass_with_gaps(
        &self,
        colors: &[Option<&wgpu::TextureView>],
        depth: Option<f32>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let attachment = |view| wgpu::RenderPassColorAttachment {
            view: self.samples.as_ref().unwrap_or(view),
            depth_slice: None,
            resolve_target: self.samples.as_ref().map(|_| view),
            ops: Default::default(),
        };
        let load = depth.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        self.gpu.run(|encoder| {
            draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &Vec::from_iter(colors.iter().map(|view| view.map(attachment))),
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &self.depth,
                    depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                    stencil_ops: None,
                }),
                ..Default::default()
            }));
        });
    }

    /// Prepares and draws the views side by side.
    pub fn render(&mut self, crowd: &Crowd, views: &[View]) -> Picture {
        self.prepare(crowd, views);
        self.draw(views, self.depth_mode.clear_value());
        self.gpu.picture(&self.color)
    }

    /// Draws the prepared views side by side, over a wall at this depth.
    pub fn draw(&self, views: &[View], depth: f32) {
        self.pass(&[&self.color], Some(depth), |pass| {
            let mut left = 0.0;
            for view in views {
                let [width, height] = view.size().map(|side| side as f32);
                pass.set_viewport(left, 0.0, width, height, 0.0, 1.0);
                self.renderer.draw(pass, view.id()).unwrap();
                left += width;
            }
        });
    }

    /// Draws a prepared view into a new target of this format, over cleared depth.
    pub fn draw_pass<T: bytemuck::Pod>(
        &self,
        view: &View,
        format: wgpu::TextureFormat,
        kind: Pass,
    ) -> Picture<T> {
        let target = self.gpu.target(view.size(), format, 1);
        let clear = Some(self.depth_mode.clear_value());
        self.pass(&[&target], clear, |pass| {
            self.renderer.draw_pass(pass, view.id(), kind).unwrap()
        });
        self.gpu.picture(&target)
    }

    /// Prepares a view, and gives the normal at each of its pixels.
    pub fn normals(&mut self, crowd: &Crowd, view: View) -> Picture<[f32; 4]> {
        let format = wgpu::TextureFormat::Rgba32Float;
        self.prepare(crowd, &[view]);
        self.draw_pass(&view, format, Pass::normals(format))
    }

    /// A unit's vertices in the world, as the last frame skinned them.
    pub fn capture(&mut self, crowd: &Crowd, unit: UnitId, level: usize) -> Vec<Vec3> {
        let Gpu { device, queue } = &self.gpu;
        let capture = self
            .gpu
            .run(|encoder| self.renderer.capture_mesh(device, queue, encoder, crowd, unit, level));
        capture.unwrap().positions().unwrap().to_vec()
    }

    /// The same frame by hardware, then by compute.
    pub fn on_both_paths<T>(&mut self, mut frame: impl FnMut(&mut Self) -> T) -> [T; 2] {
        [Raster::Hardware, Raster::Compute].map(|raster| {
            self.renderer.set_raster(raster);
            let result = frame(self);
            let computed = self.renderer.stats().views.iter().any(|view| view.compute_units > 0);
            assert_eq!(computed, raster == Raster::Compute);
            result
        })
    }
}

/// The largest distance between two lists of points.
pub fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    assert!(a.iter().chain(b).all(|point| point.is_finite()));
    std::iter::zip(a, b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// A number from 0 to 1 that looks random.
pub fn noise(index: usize, stream: u64) -> f32 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ stream << 40;
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32 / (1 << 24) as f32
}
