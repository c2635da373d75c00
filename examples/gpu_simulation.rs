//! A simulation that runs on the GPU, and moves 50,000 units with no work on the CPU.

mod common;

use throng::{Crowd, Play, Spawn, Transform, wgpu};

/// Turns each unit round the origin, facing the way that it goes. Outer rings take longer.
const STEP: &str = "
@group(0) @binding(0) var<storage, read_write> transforms: array<ThrongTransform>;

@compute @workgroup_size(256)
fn circle(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&transforms) {
        let old = throng_position(transforms[id.x]);
        let radius = max(length(old.xz), 1.0);
        let angle = atan2(old.z, old.x) + 3.0 / 60.0 / radius;
        let position = vec3(cos(angle), 0.0, sin(angle)) * radius;
        let rotation = vec4(0.0, -sin(angle / 2.0), 0.0, cos(angle / 2.0));
        transforms[id.x] = throng_transform(position, rotation, throng_scale(transforms[id.x]));
    }
}";

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for index in 0..50_000 {
        let (radius, angle) = ((30.0 + index as f32).sqrt(), index as f32 * 2.399_963);
        let place = Transform::from_xyz(radius * angle.cos(), 0.0, radius * angle.sin());
        crowd.spawn(
            soldier,
            Spawn::new(place).play(Play::new("run").start((index as f32 * 0.37).fract())),
        )?;
    }

    let canvas = common::Canvas::new()?;
    let (common::Canvas { device, queue, .. }, mut renderer) = (&canvas, canvas.renderer()?);
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &common::shader(device, &[throng::TRANSFORM_WGSL, STEP].concat()),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });

    let view = common::camera([0.0, 16.0, 34.0], [0.0, 0.0, 0.0]);
    for frame in 1..=3 {
        crowd.advance(1.0 / 60.0)?;
        let mut encoder = canvas.encoder();
        // The buffer is replaced when the crowd grows, so ask for it each frame.
        let transforms = renderer.transform_buffer(device, queue, &mut encoder, &crowd)?;
        let group = common::bind_group(
            device,
            &pipeline.get_bind_group_layout(0),
            [transforms.as_entire_binding()],
        );
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(crowd.capacity().div_ceil(256) as u32, 1, 1);
        drop(pass);

        // The crowd itself still has each unit where it was spawned.
        renderer.prepare(device, queue, &mut encoder, &crowd, &[view])?;
        renderer.draw(&mut canvas.pass(&mut encoder), view.id())?;
        if frame == 3 {
            return canvas.save(encoder);
        }
        queue.submit([encoder.finish()]);
    }
    Ok(())
}
