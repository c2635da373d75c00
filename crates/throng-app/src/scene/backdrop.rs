//! The scene's floor and wall: the geometry that a host would draw itself.

use throng::glam::Vec3;
use throng::wgpu::{self, util::DeviceExt};
use throng::{Renderer, View};

use super::SceneSettings;
use super::cameras::Column;
use crate::{COLOR_FORMAT, DEPTH_FORMAT};

const FLOOR_GREY: f32 = 0.18;
const WALL_GREY: f32 = 0.12;
/// A clip position, a position in the world, a normal, a grey and the lines to a world unit.
const CORNER_NUMBERS: usize = 4 + 3 + 3 + 2;
const WALL_DISTANCE_FROM_EDGE: f32 = 30.0;

pub struct Backdrop {
    /// In clip space, for each column in turn. None if there is nothing to draw.
    corners: Option<wgpu::Buffer>,
    corners_per_column: u32,
    color: wgpu::RenderPipeline,
    depth_only: wgpu::RenderPipeline,
}

impl Backdrop {
    /// None if the scene has neither.
    pub fn new(
        device: &wgpu::Device,
        renderer: &Renderer,
        settings: &SceneSettings,
        columns: &[Column],
    ) -> Option<Self> {
        (settings.floor || settings.wall.is_some()).then(|| {
            let mut backdrop = Self::empty(device, renderer, settings.msaa);
            let views = Vec::from_iter(columns.iter().map(|column| column.view));
            backdrop.place(device, settings, &views, f32::INFINITY);
            backdrop
        })
    }

    pub fn empty(device: &wgpu::Device, renderer: &Renderer, msaa: u32) -> Self {
        let wgsl = throng::lighting_wgsl(0) + include_str!("backdrop.wgsl");
        let module = crate::shader_module(device, "backdrop", &wgsl);
        Self {
            corners: None,
            corners_per_column: 0,
            color: pipeline(device, &module, msaa, Some(renderer.lighting_layout())),
            depth_only: pipeline(device, &module, msaa, None),
        }
    }

    /// Puts the floor and the wall before these cameras, ruled every `line_spacing` world units.
    pub fn place(
        &mut self,
        device: &wgpu::Device,
        settings: &SceneSettings,
        views: &[View],
        line_spacing: f32,
    ) {
        // Each is a middle, two half sides and a grey.
        let half = settings.extent() / 2.0 + settings.spacing;
        let floor =
            settings.floor.then_some((Vec3::ZERO, Vec3::X * half, Vec3::NEG_Z * half, FLOOR_GREY));
        let wall_z = (settings.extent() / 2.0 - WALL_DISTANCE_FROM_EDGE).max(0.0);
        let wall = settings.wall.map(|height| {
            (
                Vec3::new(0.0, height / 2.0, wall_z),
                Vec3::X * half,
                Vec3::Y * height / 2.0,
                WALL_GREY,
            )
        });

        let mut numbers: Vec<f32> = Vec::new();
        for view in views {
            for (middle, across, along, grey) in floor.into_iter().chain(wall) {
                for (u, v) in
                    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                {
                    let position = middle + across * u + along * v;
                    let clip =
                        view.clip_from_view() * (view.view_from_world() * position.extend(1.0));
                    numbers.extend(clip.to_array());
                    numbers.extend(position.to_array());
                    numbers.extend(across.cross(along).normalize().to_array());
                    numbers.extend([grey, line_spacing.recip()]);
                }
            }
        }
        let contents: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.corners_per_column = (numbers.len() / CORNER_NUMBERS / views.len()) as u32;
        self.corners = (!contents.is_empty()).then(|| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("Backdrop::corners"),
                contents: &contents,
                usage: wgpu::BufferUsages::VERTEX,
            })
        });
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, column: usize, lighting: &wgpu::BindGroup) {
        pass.set_bind_group(0, lighting, &[]);
        self.draw_with(pass, &self.color, column as u32);
    }

    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass<'_>, column: usize) {
        self.draw_with(pass, &self.depth_only, column as u32);
    }

    fn draw_with(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        column: u32,
    ) {
        let Some(corners) = &self.corners else { return };
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, corners.slice(..));
        pass.draw(column * self.corners_per_column..(column + 1) * self.corners_per_column, 0..1);
    }
}

/// Without the lighting, it writes only depth.
fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    sample_count: u32,
    lighting: Option<&wgpu::BindGroupLayout>,
) -> wgpu::RenderPipeline {
    let attributes =
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Float32x3, 3 => Float32x2];
    let corners = wgpu::VertexBufferLayout {
        array_stride: 4 * CORNER_NUMBERS as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &attributes,
    };
    let targets = [Some(COLOR_FORMAT.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("Backdrop::pipeline"),
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[lighting],
            ..Default::default()
        })),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(corners)],
        },
        fragment: lighting.map(|_| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &targets,
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            // Depth is reversed, and the colour pass meets the depth pass's own values.
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: sample_count, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
