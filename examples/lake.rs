//! A lake that reflects an army, through a mirrored camera whose near plane is the water.

mod common;

use common::{COLOR_FORMAT, Canvas, DEPTH_FORMAT};
use throng::glam::{Mat4, Vec3, Vec4};
use throng::{Color, Crowd, Lighting, Play, Shadows, Spawn, Transform, View, ViewId, wgpu};

const LAKE: &str = "
@group(0) @binding(0) var<uniform> clip_from_world: mat4x4<f32>;
@group(2) @binding(0) var reflection: texture_2d<f32>;

struct Corner {
    @builtin(position) pixel: vec4<f32>,
    @location(0) position: vec3<f32>,
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> Corner {
    let position = vec3(f32(index / 2u) - 0.5, 0.0, f32(index % 2u) - 0.5) * 600.0;
    return Corner(clip_from_world * vec4(position, 1.0), position);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4<f32> {
    let place = corner.position.xz;
    if place.y < 0.5 * sin(place.x * 0.4) - 0.6 {
        return throng_builtin(throng_surface(corner.position, vec3(0.0, 1.0, 0.0), vec3(0.2, 0.3, 0.08)));
    }
    let ripple = 1.5 * sin(place.y * 9.0 + sin(place.x * 2.0));
    let last = vec2<f32>(textureDimensions(reflection)) - 1.0;
    let pixel = clamp(corner.pixel.xy + vec2(ripple, 0.0), vec2(0.0), last);
    return vec4(mix(vec3(0.02, 0.07, 0.09), textureLoad(reflection, vec2<u32>(pixel), 0).rgb, 0.6), 1.0);
}";

/// What a camera sees in a mirror at Y = 0. Whatever is under that is clipped.
fn reflected(view: &View) -> View {
    let view_from_world = view.view_from_world() * Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    let water = view_from_world.inverse().transpose() * Vec4::Y;
    // The third row is the near plane. At this scale, nothing in view passes the far one.
    let mut rows = view.clip_from_view().transpose();
    rows.z_axis = 0.5 * water;
    View::new(ViewId(1), view_from_world, rows.transpose(), view.size())
}

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for index in 0..1200 {
        // The first row wades.
        let (column, row) = (index % 60, index / 60);
        let y = if row == 0 { -0.5 } else { 0.0 };
        let place = Transform::from_xyz(column as f32 * 1.3 - 39.0, y, 0.8 - 2.2 * row as f32);
        let play = Play::new(["cheer", "walk"][row % 2]).start((index as f32 * 0.618).fract());
        let unit = crowd.spawn(soldier, Spawn::new(place).play(play))?;
        if column / 5 % 2 == 0 {
            crowd.set_team_color(unit, Color::from_srgb(235, 60, 50))?;
        }
    }

    let canvas = Canvas::new()?;
    let (Canvas { device, queue, .. }, mut renderer) = (&canvas, canvas.renderer()?);
    renderer
        .set_lighting(Lighting::default().shadows(Shadows::default().distance(60.0).cascades(2)))?;
    let view = common::camera([5.0, 2.2, 12.0], [0.0, 0.2, 0.0]);
    let (mirrored, mut encoder) = (reflected(&view), canvas.encoder());
    renderer.prepare(device, queue, &mut encoder, &crowd, &[view, mirrored])?;

    let reflection = common::target(device, COLOR_FORMAT);
    renderer.draw(&mut canvas.pass_into(&reflection, &mut encoder), mirrored.id())?;

    let camera_layout = common::uniform_layout(device);
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let reflection_layout = common::layout(device, &[texture]);
    let layouts = [&camera_layout, renderer.lighting_layout(), &reflection_layout].map(Some);
    let module = common::shader(device, &(throng::lighting_wgsl(1) + LAKE));
    let lake = common::strip_pipeline(device, &module, &layouts, Some(COLOR_FORMAT), DEPTH_FORMAT);
    let clip_from_world = view.clip_from_view() * view.view_from_world();
    let camera = common::uniform(device, &camera_layout, bytemuck::bytes_of(&clip_from_world));
    let reflection = [wgpu::BindingResource::TextureView(&reflection)];

    let mut pass = canvas.pass(&mut encoder);
    renderer.draw(&mut pass, view.id())?;
    pass.set_pipeline(&lake);
    pass.set_bind_group(0, &camera, &[]);
    pass.set_bind_group(1, renderer.lighting_bind_group(view.id())?, &[]);
    pass.set_bind_group(2, &common::bind_group(device, &reflection_layout, reflection), &[]);
    pass.draw(0..4, 0..1);
    drop(pass);
    canvas.save(encoder)
}
