//! What reaches the GPU, and when.

use throng::glam::Vec3;
use throng::{Color, Crowd, RenderError, Transform, wgpu};

use crate::cameras::Camera;
use crate::models::{SOLDIER, army, post, strewn};
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [96, 96];

#[test]
fn only_changes_are_uploaded_and_a_unit_takes_under_96_bytes() {
    let (mut crowd, units) = strewn(&[post()], 100_000, 900.0);
    // Past every clip's lead-in.
    crowd.advance(2.0).unwrap();
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let view = Camera::new([0.0, 3.0, 9.0], Vec3::ZERO, SIZE).perspective();
    host.prepare(&crowd, &[view]);
    assert!(host.renderer.stats().memory.unit_bytes <= 96 * 100_000);
    crowd.advance(0.1).unwrap();
    host.prepare(&crowd, &[view]);
    assert!(host.renderer.stats().upload_bytes < 2048);
    for &unit in units.iter().step_by(1000) {
        crowd.set_transform(unit, Transform::from_xyz(0.0, 0.0, 1.0)).unwrap();
    }
    host.prepare(&crowd, &[view]);
    assert!(host.renderer.stats().upload_bytes < 2048 + 100 * 64);
}

#[test]
fn any_history_of_frames_gives_the_picture_of_a_new_renderer() {
    let mut crowd = army(600, 30.0);
    let view = Camera::new([0.0, 9.0, 20.0], Vec3::ZERO, SIZE).perspective().fixed_level(3);
    let gpu = Gpu::baseline();
    let [mut always, mut seldom, mut dropping] = [(); 3].map(|()| Host::new(gpu.clone(), SIZE));
    for frame in 0..8 {
        let model = crowd.add_model(if frame % 2 == 0 { post() } else { SOLDIER.clone() });
        for index in 0..300 {
            crowd.spawn(model, Transform::from_xyz(index as f32, 0.0, frame as f32)).unwrap();
        }
        for unit in Vec::from_iter(crowd.units().skip(frame).step_by(17)) {
            crowd.set_tint(unit, Color::from_srgb(30 * frame as u8, 255, 0)).unwrap();
        }
        if frame % 3 == 1 {
            crowd.remove_model(model).unwrap();
        }
        crowd.advance(0.03).unwrap();
        always.prepare(&crowd, &[view]);
        if frame == 2 {
            seldom.prepare(&crowd, &[view]);
        }
        let mut dropped = gpu.device.create_command_encoder(&Default::default());
        dropping.renderer.prepare(&gpu.device, &gpu.queue, &mut dropped, &crowd, &[view]).unwrap();
        dropping.renderer.resync();
    }
    // A new device too, as after losing one.
    let expected = Host::new(Gpu::baseline(), SIZE).render(&crowd, &[view]);
    assert!(expected.drawn() > 1000);
    let differing =
        [always, seldom, dropping].map(|mut it| it.render(&crowd, &[view]).differing(&expected, 0));
    assert_eq!(differing, [0.0; 3]);
}

#[test]
fn many_scattered_changes_and_long_runs_all_arrive() {
    let (mut crowd, units) = strewn(&[post()], 120_000, 900.0);
    let gpu = Gpu::baseline();
    let transforms = |host: &mut Host, crowd: &Crowd| {
        let bytes = 24 * units.len() as u64;
        gpu.read(bytes, |encoder, to| {
            let from = host.renderer.transform_buffer(&gpu.device, &gpu.queue, encoder, crowd);
            encoder.copy_buffer_to_buffer(from.unwrap(), 0, to, 0, bytes);
        })
    };
    let mut host = Host::new(gpu.clone(), SIZE);
    let before = transforms(&mut host, &crowd);
    // More than two passes of patches, with a long run among them.
    for (index, &unit) in units.iter().enumerate() {
        if index % 3 != 0 || (50_000..55_000).contains(&index) {
            crowd.set_transform(unit, Transform::from_xyz(index as f32, 1.0, 2.0)).unwrap();
        }
    }
    let after = transforms(&mut host, &crowd);
    assert!(after != before && after == transforms(&mut Host::new(gpu.clone(), SIZE), &crowd));
}

#[test]
fn a_shader_can_move_units_in_place() {
    let (mut crowd, units) = strewn(&[post()], 10, 6.0);
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let Gpu { device, queue } = &host.gpu.clone();
    let source = format!(
        "{}
        @group(0) @binding(0) var<storage, read_write> transforms: array<ThrongTransform>;
        @compute @workgroup_size(1) fn lift(@builtin(global_invocation_id) id: vec3<u32>) {{
            let old = transforms[id.x];
            let position = throng_position(old) + vec3(0.0, 1.0, 0.0);
            transforms[id.x] = throng_transform(position, throng_rotation(old), throng_scale(old));
        }}",
        throng::TRANSFORM_WGSL
    );
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let view = Camera::new([0.0, 3.0, 9.0], Vec3::ZERO, SIZE).perspective();
    let before = host.render(&crowd, &[view]);
    host.gpu.run(|encoder| {
        let buffer = host.renderer.transform_buffer(device, queue, encoder, &crowd).unwrap();
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(10, 1, 1);
    });
    let by_shader = host.render(&crowd, &[view]);
    for unit in units {
        let mut transform = crowd.world_transform(unit).unwrap();
        transform.position.y += 1.0;
        crowd.set_transform(unit, transform).unwrap();
    }
    assert!(by_shader.differing(&before, 0) > 0.3);
    assert!(by_shader.differing(&host.render(&crowd, &[view]), 1) < 0.01);
}

#[test]
fn a_crowd_past_the_devices_limit_is_an_error() {
    let gpu = Gpu::cramped();
    let mut host = Host::new(gpu.clone(), SIZE);
    let view = Camera::new([0.0, 3.0, 9.0], Vec3::ZERO, SIZE).perspective();
    let most = host.renderer.max_units();
    let (crowd, _) = strewn(&[post()], most + 1, 900.0);
    let result = gpu.run(|e| host.renderer.prepare(&gpu.device, &gpu.queue, e, &crowd, &[view]));
    assert!(matches!(result, Err(RenderError::TooLarge { .. })));
    host.prepare(&strewn(&[post()], most, 900.0).0, &[view]);
    assert_eq!(host.renderer.stats().units.total, most);
}
