//! A deferred renderer: the crowd fills the host's G-buffer, and the host lights it with torches.

mod common;

use common::{COLOR_FORMAT, Canvas, DEPTH_FORMAT};
use throng::wgpu::TextureFormat::{Rgba8UnormSrgb, Rgba16Float};
use throng::{Crowd, MaterialDescriptor, Play, Spawn, Transform, wgpu};

const FORMATS: [wgpu::TextureFormat; 3] = [Rgba8UnormSrgb, Rgba16Float, Rgba16Float];

const FILL: &str = "
struct GBuffer {
    @location(0) color_and_roughness: vec4<f32>,
    @location(1) normal: vec4<f32>,
    @location(2) position: vec4<f32>,
}

fn throng_shade(surface: ThrongSurface) -> GBuffer {
    return GBuffer(vec4(surface.base_color.rgb, surface.roughness), vec4(surface.normal, 0.0), vec4(surface.position, 1.0));
}";

const LIGHT: &str = "
@group(0) @binding(0) var colors: texture_2d<f32>;
@group(0) @binding(1) var normals: texture_2d<f32>;
@group(0) @binding(2) var positions: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2<f32>(vec2(index % 2u, index / 2u)) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn light(@builtin(position) place: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<u32>(place.xy);
    let position = textureLoad(positions, pixel, 0).xyz;
    var light = vec3(0.02, 0.03, 0.06);
    for (var torch = 0; torch < 64; torch++) {
        let to_torch = vec3(f32(torch % 8) * 11.0 - 38.5, 3.2, f32(torch / 8) * -11.0) - position;
        let facing = max(dot(textureLoad(normals, pixel, 0).xyz, normalize(to_torch)), 0.0);
        light += vec3(9.0, 4.5, 1.5) * facing / pow(dot(to_torch, to_torch) + 1.0, 1.3);
    }
    return vec4(textureLoad(colors, pixel, 0).rgb * light, 1.0);
}";

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for index in 0..3600 {
        let place =
            Transform::from_xyz((index % 60) as f32 * 1.4 - 42.0, 0.0, (index / 60) as f32 * -1.4);
        crowd.spawn(
            soldier,
            Spawn::new(place).play(Play::new("cheer").start((index as f32 * 0.618).fract())),
        )?;
    }

    let canvas = Canvas::new()?;
    let (Canvas { device, queue, .. }, mut renderer) = (&canvas, canvas.renderer()?);
    let targets = FORMATS.map(|format| Some(format.into()));
    let fill =
        renderer.create_material(MaterialDescriptor::new("G-buffer", FILL).targets(&targets))?;
    renderer.set_default_material(Some(&fill))?;

    let (view, mut encoder) =
        (common::camera([4.0, 9.0, 11.0], [0.0, 0.0, -14.0]), canvas.encoder());
    renderer.prepare(device, queue, &mut encoder, &crowd, &[view])?;
    let g_buffer = FORMATS.map(|format| common::target(device, format));
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &g_buffer.each_ref().map(|view| {
            let ops = Default::default();
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        }),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &canvas.depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                ..Default::default()
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    renderer.draw_material(&mut pass, view.id(), &fill)?;
    drop(pass);

    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let (layout, module) = (common::layout(device, &[texture; 3]), common::shader(device, LIGHT));
    let mut pass = canvas.pass(&mut encoder);
    pass.set_pipeline(&common::strip_pipeline(
        device,
        &module,
        &[Some(&layout)],
        Some(COLOR_FORMAT),
        DEPTH_FORMAT,
    ));
    pass.set_bind_group(
        0,
        &common::bind_group(
            device,
            &layout,
            g_buffer.iter().map(wgpu::BindingResource::TextureView),
        ),
        &[],
    );
    pass.draw(0..4, 0..1);
    drop(pass);
    canvas.save(encoder)
}
