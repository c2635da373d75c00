//! A host with its own terrain and depth buffer, whose hills and crowd shade each other.

mod common;

use common::{COLOR_FORMAT, Canvas, DEPTH_FORMAT};
use throng::glam::{Mat4, Vec3};
use throng::wgpu;
use throng::{Crowd, Fog, Lighting, Play, ShadowCascade, Shadows, Spawn, ToneMapping, Transform};

const TERRAIN: &str = "
@group(0) @binding(0) var<uniform> clip_from_world: mat4x4<f32>;

fn ground(place: vec2<f32>) -> vec3<f32> {
    return vec3(place.x, 3.0 * sin(place.x * 0.11) * cos(place.y * 0.08), place.y);
}

struct Corner {
    @builtin(position) @invariant clip_position: vec4<f32>,
    @location(0) position: vec3<f32>,
}

// Each instance is a strip of one-metre squares.
@vertex
fn place(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Corner {
    let position = ground(vec2<f32>(vec2(index / 2u, row + index % 2u)) - 200.0);
    return Corner(clip_from_world * vec4(position, 1.0), position);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
    let here = ground(corner.position.xz);
    let normal = cross(ground(here.xz + vec2(0.0, 0.1)) - here, ground(here.xz + vec2(0.1, 0.0)) - here);
    return throng_builtin(throng_surface(corner.position, normal, vec3(0.2, 0.3, 0.08)));
}";

fn height(x: f32, z: f32) -> f32 {
    3.0 * (x * 0.11).sin() * (z * 0.08).cos()
}

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for index in 0..6000 {
        let (x, z) = ((index % 60) as f32 * 1.7 - 50.0, (index / 60) as f32 * -1.7);
        let play = Play::new("walk").start((index as f32 * 0.618).fract());
        crowd.spawn(soldier, Spawn::new(Transform::from_xyz(x, height(x, z), z)).play(play))?;
    }

    let canvas = Canvas::new()?;
    let (Canvas { device, queue, .. }, mut renderer) = (&canvas, canvas.renderer()?);
    let lighting = Lighting::default()
        .sun_direction(Vec3::new(1.0, 0.27, 0.5))
        .sun_color(Vec3::new(1.9, 1.5, 1.0))
        .sky_and_ground(Vec3::new(0.3, 0.38, 0.55), Vec3::new(0.12, 0.13, 0.07))
        .fog(Fog::new(Vec3::new(0.45, 0.55, 0.7), 90.0).start(20.0))
        .tone_mapping(ToneMapping::Soft)
        .shadows(Shadows::default().distance(150.0));
    renderer.set_lighting(lighting)?;
    let terrain = Terrain::new(device, renderer.lighting_layout());

    // The host's casters go in first, since `prepare` shades the small units.
    let (view, mut encoder) =
        (common::camera([9.0, 8.0, 17.0], [0.0, 1.0, -8.0]), canvas.encoder());
    for cascade in renderer.open_shadows(device, queue, &mut encoder, &[view])? {
        terrain.draw(
            device,
            &mut cascade.begin_pass(&mut encoder),
            cascade.clip_from_world(),
            None,
        );
    }
    renderer.prepare(device, queue, &mut encoder, &crowd, &[view])?;

    let mut pass = canvas.pass(&mut encoder);
    renderer.draw(&mut pass, view.id())?;
    let clip_from_world = view.clip_from_view() * view.view_from_world();
    terrain.draw(
        device,
        &mut pass,
        clip_from_world,
        Some(renderer.lighting_bind_group(view.id())?),
    );
    drop(pass);
    canvas.save(encoder)
}

/// The host's own geometry.
struct Terrain {
    camera_layout: wgpu::BindGroupLayout,
    lit: wgpu::RenderPipeline,
    caster: wgpu::RenderPipeline,
}

impl Terrain {
    fn new(device: &wgpu::Device, lighting: &wgpu::BindGroupLayout) -> Self {
        let module = &common::shader(device, &(throng::lighting_wgsl(1) + TERRAIN));
        let camera_layout = common::uniform_layout(device);
        let pipeline = |lighting: Option<&wgpu::BindGroupLayout>,
                        depth_format: wgpu::TextureFormat| {
            let layouts = [Some(&camera_layout), lighting];
            common::strip_pipeline(
                device,
                module,
                &layouts,
                lighting.map(|_| COLOR_FORMAT),
                depth_format,
            )
        };
        let (lit, caster) =
            (pipeline(Some(lighting), DEPTH_FORMAT), pipeline(None, ShadowCascade::FORMAT));
        Self { camera_layout, lit, caster }
    }

    /// Without the lighting, it draws only depth.
    fn draw(
        &self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass<'_>,
        clip_from_world: Mat4,
        lighting: Option<&wgpu::BindGroup>,
    ) {
        let camera =
            common::uniform(device, &self.camera_layout, bytemuck::bytes_of(&clip_from_world));
        pass.set_pipeline(if lighting.is_some() { &self.lit } else { &self.caster });
        pass.set_bind_group(0, &camera, &[]);
        pass.set_bind_group(1, lighting, &[]);
        pass.draw(0..802, 0..400);
    }
}
