//! Views of other kinds than the renderer's, and frames that go wrong.

use throng_sprite::wgpu::TextureFormat;
use throng_sprite::*;

use crate::host::*;

fn red_square() -> (Atlas, DrawList) {
    let (mut atlas, mut canvas) = (small_atlas(), Canvas::new());
    canvas.draw(Sprite::new(atlas.add("red", &solid([8, 8], RED)).unwrap()).at([20.0, 20.0]));
    (atlas, canvas.record(&[]))
}

#[test]
fn a_view_of_no_size_draws_nothing_and_a_dropped_encoder_loses_nothing() {
    let (mut host, (atlas, list), (device, queue)) = (Host::new(), red_square(), &*GPU);
    let mut dropped = device.create_command_encoder(&Default::default());
    host.renderer.prepare(device, queue, &mut dropped, &atlas, &[(&view(), &list)]).unwrap();
    drop(dropped);
    let minimised = SpriteView::new(ViewId(0), [0, 9]);
    assert_eq!(host.show(&atlas, &[(&minimised, &list)]).unwrap().area(0), 0.0);
    assert_eq!(host.show(&atlas, &[(&view(), &list)]).unwrap().area(0), 64.0);
}

#[test]
fn a_view_has_its_own_targets_and_is_warmed_up_for_them() {
    let (atlas, list) = red_square();
    let mut host = Host::with(TextureFormat::Rgba8Unorm, 4, DepthMode::Standard);
    host.renderer = Host::new().renderer;
    let options = SpriteOptions::new(TextureFormat::Rgba8Unorm).sample_count(4);
    let view = view().options(options.depth_format(TextureFormat::Depth32Float));
    host.renderer.warm_up(&view, &[]).unwrap();
    let compiled = host.renderer.stats().compiled_pipelines;
    assert_eq!(host.show(&atlas, &[(&view, &list)]).unwrap().area(0), 64.0);
    assert_eq!(host.renderer.stats().compiled_pipelines, compiled);
}

#[test]
fn a_bursts_memory_goes_back_within_300_frames() {
    let (mut host, mut canvas, (atlas, list)) = (Host::new(), Canvas::new(), red_square());
    (0..50_000).for_each(|_| canvas.draw(Sprite::texture([1, 1]).at([-9.0, -9.0])));
    let burst = canvas.record(&[]);
    host.show(&atlas, &[(&view(), &burst)]).unwrap();
    host.show(&atlas, &[(&view(), &list)]).unwrap();
    assert!(host.renderer.stats().gpu_bytes > 3_000_000);
    drop((burst, canvas));
    for _ in 0..300 {
        assert_eq!(host.show(&atlas, &[(&view(), &list)]).unwrap().area(0), 64.0);
    }
    assert!(host.renderer.stats().gpu_bytes < 100_000, "{:?}", host.renderer.stats());
}
