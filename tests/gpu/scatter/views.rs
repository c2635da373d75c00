//! A scatter under the views and the mishaps that the renderer takes.

use throng::glam::{Mat4, Vec3};
use throng::scatter::{Grass, Ground, Layout, Props, Rules};
use throng::{DepthMode, View, wgpu};

use super::{SIZE, Stage, along_x};
use crate::cameras::Camera;
use crate::models::post;
use crate::support::{Gpu, Host};

fn meadow(gpu: Gpu) -> Stage {
    let mut stage = Stage::new(gpu);
    let model = stage.crowd.add_model(post());
    let Stage { scatter, crowd, .. } = &mut stage;
    scatter
        .add_grass(Layout::new(0.3, 12.0), Rules::meadow(), Grass::new().size(0.5, 0.1))
        .unwrap();
    scatter.add_props(crowd, Layout::new(4.0, 20.0), Rules::new(), Props::new(model)).unwrap();
    scatter.set_ground(Ground::new(50.0)).unwrap();
    stage
}

#[test]
fn a_mirrored_view_and_one_with_its_own_targets_show_the_same_meadow() {
    let (mut stage, view) = (meadow(Gpu::baseline()), along_x(0.0));
    let expected = stage.settled_picture(view);
    let flipped = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)) * view.clip_from_view();
    let mirrored = View::new(view.id(), view.view_from_world(), flipped, SIZE);
    assert!(expected.mirrored().differing(&stage.render(&[mirrored]), 8) < 0.01);

    let format = wgpu::TextureFormat::Rgba8Unorm;
    let mut other = Host::with(stage.host.gpu.clone(), SIZE, format, DepthMode::Reversed, 4);
    std::mem::swap(&mut other.renderer, &mut stage.host.renderer);
    stage.host = other;
    let smooth = stage.render(&[view.color_format(format).sample_count(4)]);
    assert!(expected != smooth && expected.differing(&smooth, 60) < 0.05);
}

#[test]
fn two_halves_a_dropped_encoder_and_an_empty_view_all_give_the_same_meadow() {
    let (gpu, view) = (Gpu::baseline(), along_x(0.0));
    let expected = meadow(gpu.clone()).settled_picture(view);
    let (Gpu { device, queue }, mut stage) = (&gpu, meadow(gpu.clone()));
    stage.record(&mut device.create_command_encoder(&Default::default()), &[view]);
    assert_eq!(
        stage.render(&[Camera::new(Vec3::ONE, Vec3::ZERO, [0, 0]).perspective()]).drawn(),
        0
    );

    let Stage { host, scatter, crowd } = &mut stage;
    scatter.warm_up(&host.renderer, &[view]).unwrap();
    let compiled = scatter.stats().compiled_pipelines;
    gpu.run(|it| scatter.upload(device, queue, it, &mut host.renderer, crowd)).unwrap();
    for _ in 0..20 {
        gpu.run(|it| scatter.prepare_views(device, queue, it, &host.renderer, &[view])).unwrap();
    }
    gpu.run(|it| host.renderer.prepare_views(device, queue, it, &[view])).unwrap();
    host.pass(&[&host.color], Some(0.0), |pass| {
        host.renderer.draw(pass, view.id()).unwrap();
        scatter.draw(pass, &host.renderer, view.id()).unwrap();
    });
    assert!(expected.differing(&gpu.picture(&host.color), 0) < 0.002);
    assert_eq!(scatter.stats().compiled_pipelines, compiled);
}
