//! The shape and colour of the hills, and the pipelines that draw them and the sky.

use anyhow::Result;
use throng::glam::{Mat3, Mat4, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use throng::wgpu::{self, util::DeviceExt};
use throng::{Ray, Renderer, View};
use throng_app::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE};

/// Each is radians a metre along X and Z, a phase, and a height.
const WAVES: [[f32; 4]; 4] = [
    [0.0071, 0.0033, 4.3, 13.0],
    [-0.0052, 0.0153, 0.9, 6.0],
    [0.031, 0.017, 2.0, 2.1],
    [-0.043, 0.052, 5.0, 0.7],
];
/// Under the armies, the mesh is within about 3 cm of [`on_ground`].
const CELL_SIZE: f32 = 5.0;
/// Past the field, each cell is this much larger than the last, for this many cells.
const GROWTH: f32 = 1.12;
const OUTER_CELLS: i32 = 40;

const LUSH: Vec3 = Vec3::new(0.075, 0.15, 0.025);
const DRY: Vec3 = Vec3::new(0.19, 0.2, 0.045);

pub fn on_ground(place: Vec2) -> Vec3 {
    let wave =
        |[x, z, phase, height]: [f32; 4]| height * (place.dot(Vec2::new(x, z)) + phase).sin();
    Vec3::new(place.x, WAVES.map(wave).iter().sum(), place.y)
}

/// Where a ray first goes under the ground.
pub fn hit_ground(ray: Ray) -> Option<Vec2> {
    let mut point = ray.origin();
    for _ in 0..500 {
        let clearance = point.y - on_ground(point.xz()).y;
        if clearance < 0.05 {
            return Some(point.xz());
        }
        // No slope is steep enough to come nearer than this.
        point += ray.direction() * 0.7 * clearance;
    }
    None
}

fn color_at(place: Vec2) -> Vec3 {
    let patches = on_ground(place.yx() * 2.3).y / 30.0 + on_ground(place).y / 50.0;
    LUSH.lerp(DRY, (0.45 + patches).clamp(0.0, 1.0))
}

/// The mesh's lines along one axis.
fn lines(half_size: f32) -> Vec<f32> {
    let inner = (half_size / CELL_SIZE).ceil() as i32;
    let line = |index: i32| {
        let outer = (index.abs() - inner).max(0);
        let cells = index.abs().min(inner) as f32 + (GROWTH.powi(outer) - 1.0) / (GROWTH - 1.0);
        CELL_SIZE * cells * index.signum() as f32
    };
    (-inner - OUTER_CELLS..=inner + OUTER_CELLS).map(line).collect()
}

pub struct Land {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    ground: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
    /// For each view, by its id.
    cameras: [(wgpu::Buffer, wgpu::BindGroup); 2],
}

impl Land {
    pub fn new(device: &wgpu::Device, renderer: &Renderer, half_size: Vec2, msaa: u32) -> Self {
        let (xs, zs) = (lines(half_size.x), lines(half_size.y));
        let vertex = |place: Vec2| {
            let [here, east, south] =
                [Vec2::ZERO, Vec2::X, Vec2::Y].map(|step| on_ground(place + step));
            [here, (south - here).cross(east - here).normalize(), color_at(place)]
        };
        let vertices: Vec<[Vec3; 3]> =
            zs.iter().flat_map(|&z| xs.iter().map(move |&x| vertex(Vec2::new(x, z)))).collect();
        let width = xs.len() as u32;
        let cells = (0..vertices.len() as u32 - width).filter(|corner| corner % width < width - 1);
        let indices: Vec<u32> =
            cells.flat_map(|a| [a, a + width, a + 1, a + 1, a + width, a + width + 1]).collect();
        let buffer = |contents: &[u8], usage: wgpu::BufferUsages| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("Land"),
                contents,
                usage,
            })
        };

        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let entries = &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::VERTEX,
            ty,
            count: None,
        }];
        let layout = &device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let cameras = [(); 2].map(|()| {
            let uniform = buffer(
                &[0; 2 * size_of::<Mat4>()],
                wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            );
            let entries =
                &[wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }];
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries,
            });
            (uniform, group)
        });
        let [ground, sky] =
            pipelines(device, &[Some(layout), Some(renderer.lighting_layout())], msaa);
        Self {
            vertices: buffer(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX),
            ground,
            sky,
            cameras,
        }
    }

    /// Draws the ground, and the sky wherever nothing else is.
    pub fn draw(
        &self,
        queue: &wgpu::Queue,
        pass: &mut wgpu::RenderPass<'_>,
        renderer: &Renderer,
        view: &View,
    ) -> Result<()> {
        let (uniform, camera) = &self.cameras[view.id().0 as usize];
        let turn = Mat4::from_mat3(Mat3::from_mat4(view.view_from_world()));
        let matrices = [
            view.clip_from_view() * view.view_from_world(),
            (view.clip_from_view() * turn).inverse(),
        ];
        queue.write_buffer(uniform, 0, bytemuck::bytes_of(&matrices));
        pass.set_bind_group(0, camera, &[]);
        pass.set_bind_group(1, renderer.lighting_bind_group(view.id())?, &[]);
        pass.set_pipeline(&self.ground);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..(self.indices.size() / 4) as u32, 0, 0..1);
        pass.set_pipeline(&self.sky);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

fn pipelines(
    device: &wgpu::Device,
    bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    msaa: u32,
) -> [wgpu::RenderPipeline; 2] {
    let wgsl = throng::lighting_wgsl(1) + include_str!("land.wgsl");
    let module = &throng_app::shader_module(device, "land", &wgsl);
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts,
        ..Default::default()
    });
    let vertices = [Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<[Vec3; 3]>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3],
    })];
    [("place_ground", "shade_ground", &vertices[..]), ("place_sky", "shade_sky", &[])].map(
        |(vertex, fragment, buffers)| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(COLOR_FORMAT.into())],
                }),
                primitive: wgpu::PrimitiveState {
                    cull_mode: Some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(DEPTH_MODE.compare()),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: msaa, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        },
    )
}
