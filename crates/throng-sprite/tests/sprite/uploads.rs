//! What goes to the GPU, and when.

use throng_sprite::glam::vec2;
use throng_sprite::*;

use crate::host::*;

fn tiles(image: Image) -> StaticBatch {
    let mut canvas = Canvas::new();
    for index in 0..10_000 {
        let place = 16.0 * vec2((index % 100) as f32, (index / 100) as f32);
        canvas.draw(Sprite::new(image).at(place).pivot([0.0, 0.0]).depth((index % 8) as f32));
    }
    canvas.build_static()
}

#[test]
fn a_static_batch_is_uploaded_once_and_drawn_only_where_it_shows() {
    let (mut host, mut atlas) = (Host::new(), small_atlas());
    let batch = tiles(atlas.add("tile", &solid([16, 16], GREEN)).unwrap());
    for frame in 0..3 {
        let view = view().camera(Camera2d::new([200.0 + 320.0 * frame as f32, 200.0]));
        let picture = host.paint_in(&view, &atlas, |canvas| {
            canvas.draw_static(&batch);
            canvas.set_layer(Layer::screen(0));
            canvas.draw(Shape::rect(Rect::new([0.0, 0.0], [4.0, 4.0])).color(RED));
        });
        assert_eq!((picture.area(0), picture.area(1)), (16.0, 128.0 * 128.0 - 16.0));
        let stats = host.renderer.stats();
        assert_eq!((stats.draws, stats.quads, stats.visible_quads), (1, 10_001, 9 * 9 + 1));
        assert_eq!(stats.upload_bytes < 512, frame > 0, "{stats:?}");
    }
}

#[test]
fn dropped_batches_give_their_memory_back() {
    let (mut host, mut atlas) = (Host::new(), small_atlas());
    let image = atlas.add("tile", &solid([16, 16], GREEN)).unwrap();
    let gpu_bytes = [(); 4].map(|()| {
        assert_eq!(host.paint(&atlas, |canvas| canvas.draw_static(&tiles(image))).at(9, 9), GREEN);
        host.renderer.stats().gpu_bytes
    });
    assert_eq!(gpu_bytes, [gpu_bytes[0]; 4]);
}

#[test]
fn a_kept_list_serves_many_frames_and_views() {
    let (mut host, atlas, mut canvas) = (Host::new(), Atlas::default(), Canvas::new());
    (0..100).for_each(|_| canvas.draw(Shape::rect(Rect::centered([0.0, 0.0], [8.0, 8.0]))));
    let list = canvas.record(&[]);
    canvas.draw(Shape::circle([0.0, 0.0], 50.0));
    let half = |id: u32, zoom: f32| {
        SpriteView::new(ViewId(id), [SIDE / 2, SIDE]).camera(Camera2d::new([0.0, 0.0]).zoom(zoom))
    };
    for frame in 0..2 {
        let picture = host.show(&atlas, &[(&half(4, 1.0), &list), (&half(7, 2.0), &list)]).unwrap();
        assert_eq!(picture.area(0), 64.0 + 256.0);
        assert_eq!(picture.ink(), Rect::around([vec2(28.0, 56.0), vec2(104.0, 72.0)]));
        assert_eq!(host.renderer.stats().upload_bytes < 512, frame > 0);
    }
}

#[test]
fn images_come_and_go_between_frames() {
    let (mut host, mut atlas) = (Host::new(), small_atlas());
    let mut shown = |atlas: &Atlas, image: Image| {
        let picture = host.paint(atlas, |canvas| canvas.draw(Sprite::new(image).scale(0.2)));
        (picture.at(1, 1), host.renderer.stats().stale_quads)
    };
    let red = atlas.add("red", &solid([50, 50], RED)).unwrap();
    assert_eq!(shown(&atlas, red), (RED, 0));
    let green = atlas.add("green", &solid([50, 50], GREEN)).unwrap();
    assert_eq!([shown(&atlas, red), shown(&atlas, green)], [(RED, 0), (GREEN, 0)]);

    atlas.remove(red).unwrap();
    let blue = atlas.add("blue", &solid([50, 50], BLUE)).unwrap();
    assert_eq!(atlas.page_count(), 2);
    assert_eq!([shown(&atlas, red), shown(&atlas, blue)], [(Rgba::TRANSPARENT, 1), (BLUE, 0)]);
    assert_eq!(shown(&Atlas::default(), green), (Rgba::TRANSPARENT, 1));
    assert_eq!(shown(&atlas, green), (GREEN, 0));
}

#[test]
fn a_resync_makes_up_for_a_dropped_encoder() {
    let (mut host, mut atlas, mut canvas) = (Host::new(), small_atlas(), Canvas::new());
    canvas.draw_static(&tiles(atlas.add("tile", &solid([16, 16], GREEN)).unwrap()));
    let ((device, queue), views) = (&*GPU, [(&view(), &canvas.record(&[]))]);
    let mut dropped = device.create_command_encoder(&Default::default());
    host.renderer.prepare(device, queue, &mut dropped, &atlas, &views).unwrap();
    drop(dropped);
    host.renderer.resync();
    assert_eq!(host.show(&atlas, &views).unwrap().area(1), 128.0 * 128.0);
}

#[test]
fn more_than_the_device_holds_is_an_error_and_kept_batches_make_way() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 19, ..Default::default() };
    let (device, queue) = &open_device(limits);
    let options = SpriteOptions::new(wgpu::TextureFormat::Rgba8UnormSrgb);
    let (mut renderer, mut atlas) = (SpriteRenderer::new(device, options).unwrap(), small_atlas());
    let image = atlas.add("tile", &solid([16, 16], GREEN)).unwrap();
    let mut prepare = |batches: &[StaticBatch]| {
        let (mut canvas, mut encoder) =
            (Canvas::new(), device.create_command_encoder(&Default::default()));
        batches.iter().for_each(|batch| canvas.draw_static(batch));
        let list = canvas.record(&[]);
        let prepared = renderer.prepare(device, queue, &mut encoder, &atlas, &[(&view(), &list)]);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        prepared.map(|()| renderer.stats().visible_quads).map_err(|error| error.to_string())
    };
    let batches = [tiles(image), tiles(image)];
    let error = prepare(&batches).unwrap_err();
    assert!(error.contains("needs 720000") && error.contains("allows 524288"), "{error}");
    assert_eq!([prepare(&batches[1..]), prepare(&batches[..1])], [Ok(64), Ok(64)]);
}
