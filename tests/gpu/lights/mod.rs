//! Point and spot lights, and the environment.

mod environment;
mod pictures;
mod values;

use throng::glam::Vec3;
use throng::wgpu::{self, util::DeviceExt};
use throng::{Crowd, Lighting, View};

use crate::cameras::Camera;
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [64, 64];

fn dark() -> Lighting {
    Lighting::default().sun_color(Vec3::ZERO).ambient_color(Vec3::ZERO)
}

#[track_caller]
fn assert_within(found: Vec3, expected: Vec3, share: f32) {
    let tolerance = share * expected.max_element() + 1e-6;
    assert!(found.abs_diff_eq(expected, tolerance), "{found}, not {expected}");
}

/// A host's own shader, which works out some light at points of the world. It takes all the storage
/// buffers and textures that default limits left it before there were lights.
struct Probe {
    host: Host,
    crowd: Crowd,
    view: View,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl Probe {
    /// `light` is an expression of `surface`, and of `point`, whose position and normal that has.
    fn new(light: &str) -> Self {
        let host = Host::new(Gpu::baseline(), SIZE);
        let device = &host.gpu.device;
        let wgsl = throng::lighting_wgsl(1)
            + "@group(0) @binding(0) var<storage, read_write> points: array<mat2x3f>;
            @compute @workgroup_size(1) fn probe(@builtin(global_invocation_id) id: vec3u) {
                let point = points[id.x];
                let surface = throng_surface(point[0], point[1], vec3(1.0));
                points[id.x][0] = "
            + light
            + "; }";
        let entry = |binding: u32| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: if binding < 8 {
                let ty = wgpu::BufferBindingType::Storage { read_only: false };
                wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
            } else {
                let (sample_type, view_dimension) = Default::default();
                wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
            },
            count: None,
        };
        let entries = &Vec::from_iter((0..8 + 14).map(entry));
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layout), Some(host.renderer.lighting_layout())],
                ..Default::default()
            })),
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let view = Camera::new([0.0, 1.0, 10.0], Vec3::Y, SIZE).perspective();
        Self { host, crowd: Crowd::new(), view, pipeline, layout }
    }

    /// Prepares a frame, and reads it.
    fn at(&mut self, points: &[[Vec3; 2]]) -> Vec<Vec3> {
        self.host.prepare(&self.crowd, &[self.view]);
        self.read(points)
    }

    fn one(&mut self, position: impl Into<Vec3>, normal: Vec3) -> Vec3 {
        self.at(&[[position.into(), normal]])[0]
    }

    fn read(&self, points: &[[Vec3; 2]]) -> Vec<Vec3> {
        let gpu = &self.host.gpu;
        let padded = Vec::from_iter(points.as_flattened().iter().map(|it| it.extend(0.0)));
        let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&padded),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        });
        let texture = wgpu::BindingResource::TextureView(&self.host.color);
        let entry = |binding: u32| {
            let resource = if binding < 8 { buffer.as_entire_binding() } else { texture.clone() };
            wgpu::BindGroupEntry { binding, resource }
        };
        let (layout, entries) = (&self.layout, &Vec::from_iter((0..8 + 14).map(entry)));
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        });
        let bytes = gpu.read(buffer.size(), |encoder, to| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_bind_group(
                1,
                self.host.renderer.lighting_bind_group(self.view.id()).unwrap(),
                &[],
            );
            pass.dispatch_workgroups(points.len() as u32, 1, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&buffer, 0, to, 0, None);
        });
        bytemuck::pod_collect_to_vec::<u8, f32>(&bytes).chunks(8).map(Vec3::from_slice).collect()
    }

    /// Prepares a frame whose encoder is never submitted.
    fn drop_a_frame(&mut self) {
        let Gpu { device, queue } = &self.host.gpu;
        let mut encoder = device.create_command_encoder(&Default::default());
        self.host.renderer.prepare(device, queue, &mut encoder, &self.crowd, &[self.view]).unwrap();
    }
}
