//! What single sprites and shapes look like.

use std::f32::consts::{FRAC_PI_2, PI};

use throng_sprite::glam::vec2;
use throng_sprite::wgpu::TextureFormat;
use throng_sprite::*;

use crate::host::*;

#[test]
fn no_mip_level_bleeds_into_a_neighbor() {
    for (mip_levels, sample_count) in [(1, 1), (2, 1), (4, 1), (4, 4), (5, 1)] {
        let mut host = Host::with(TextureFormat::Rgba8UnormSrgb, sample_count, DepthMode::Standard);
        let mut atlas =
            Atlas::new(AtlasOptions::new().page_size(256).mip_levels(mip_levels)).unwrap();
        let mut add = |index: u32| {
            let color = if index == 10 { GREEN } else { RED };
            atlas.add(&index.to_string(), &solid([23, 24], color)).unwrap()
        };
        let images: Vec<Image> = (0..25).map(&mut add).collect();
        let picture = host.paint(&atlas, |canvas| {
            for step in 0..64 {
                let place = vec2((step % 8) as f32, (step / 8) as f32) * 15.37 + 8.0;
                let sprite = Sprite::new(images[10]).at(place).rotation(step as f32);
                canvas.draw(sprite.scale(0.03 + step as f32 / 150.0));
            }
        });
        assert_eq!(picture.area(0), 0.0, "{mip_levels} levels");
        assert!(picture.area(1) > 1000.0);
        assert!(sample_count > 1 || picture.0.iter().all(|pixel| [0, 255].contains(&pixel[1])));
    }
}

#[test]
fn mipmaps_average_light_and_ignore_the_color_of_clear_pixels() {
    let mut atlas = small_atlas();
    let checks = |x: u32, y: u32| if (x + y).is_multiple_of(2) { GREEN } else { RED.alpha(0.0) };
    let image = atlas.add("checks", &Bitmap::from_fn([48, 48], checks)).unwrap();
    let picture =
        Host::new().paint(&atlas, |it| it.draw(Sprite::new(image).at([20.3, 20.1]).scale(0.23)));
    let [red, green, _, alpha] = picture.at(20, 20).to_array();
    assert!(red == 0 && green.abs_diff(188) <= 1 && alpha.abs_diff(128) <= 1, "{green} {alpha}");
}

#[test]
fn nine_slices_keep_their_borders_and_crops_their_texels() {
    let mut atlas = small_atlas();
    let band = |at: u32| [0, 0, 100, 100, 100, 200, 200, 200][at as usize];
    let image = atlas.add("frame", &Bitmap::from_fn([8, 8], |x, y| [band(x), band(y), 9])).unwrap();
    let sprite = Sprite::new(image).pivot([0.0, 0.0]).sampling(Sampling::PixelExact);
    let picture = Host::new().paint(&atlas, |canvas| {
        canvas.draw(sprite.size([100.0, 60.0]).nine_slice([2.0, 2.0, 3.0, 3.0], 2.0));
        canvas.draw(sprite.crop(Rect::new([4.0, 1.0], [2.0, 2.0])).at([0.0, 100.0]).scale(5.0));
    });
    let stretched = |at: u32, side: u32| 100 * (u8::from(at >= 4) + u8::from(at >= side - 6));
    for (x, y) in (0..100 * 60).map(|index| (index % 100, index / 100)) {
        assert_eq!(picture.at(x, y), [stretched(x, 100), stretched(y, 60), 9].into(), "{x}, {y}");
    }
    let cropped = [(4, 104), (5, 105), (10, 105)].map(|(x, y)| picture.at(x, y).to_array());
    assert_eq!(cropped, [[100, 0, 9, 255], [200, 100, 9, 255], [0; 4]]);
}

#[test]
fn pixel_exact_tiles_meet_at_any_zoom() {
    let (mut host, mut atlas) = (Host::new(), small_atlas());
    let tile = atlas.add("tile", &solid([8, 8], Rgba::WHITE.alpha(0.5))).unwrap();
    for zoom in [0.93, 1.37, 2.71] {
        let view = view().camera(Camera2d::new([80.21, 79.43]).zoom(zoom));
        let picture = host.paint_in(&view, &atlas, |canvas| {
            for place in (0..441).map(|index| vec2((index % 21) as f32, (index / 21) as f32)) {
                canvas.draw(Sprite::new(tile).at(8.0 * place).sampling(Sampling::PixelExact));
            }
        });
        assert!(picture.0.iter().all(|pixel| pixel[3] == 128), "zoom {zoom}");
    }
}

#[test]
fn shapes_cover_their_true_area() {
    let (mut host, atlas) = (Host::new(), Atlas::default());
    let (rect, middle) = (Rect::new([10.3, 20.6], [80.0, 40.0]), [60.2, 60.7]);
    let ring = Shape::circle(middle, 30.0).color(Rgba::TRANSPARENT).border(4.0, GREEN);
    for (shape, red, green) in [
        (Shape::rect(rect).color(RED), 3200.0, 0.0),
        (Shape::rect(rect).radius(15.0).color(RED), 3200.0 - 225.0 * (4.0 - PI), 0.0),
        (Shape::rect(rect).color(RED).border(2.0, GREEN), 76.0 * 36.0, 3200.0 - 76.0 * 36.0),
        (Shape::circle(middle, 30.0).color(RED), 900.0 * PI, 0.0),
        (ring, 0.0, (900.0 - 676.0) * PI),
        (Shape::line([10.0, 10.0], [70.0, 90.0], 4.0).color(RED), 400.0 + 4.0 * PI, 0.0),
        (Shape::bar(rect, 0.3, GREEN).color(RED), 960.0, 2240.0),
        (Shape::bar(rect, f32::NAN, GREEN).color(RED), 0.0, 3200.0),
    ] {
        let picture = host.paint(&atlas, |canvas| canvas.draw(shape));
        for (got, expected) in [(picture.area(0), red), (picture.area(1), green)] {
            assert!((got - expected).abs() <= 0.01 * expected, "{got} for {expected}: {shape:?}");
        }
    }
}

#[test]
fn a_turned_camera_turns_the_world_and_its_clips_but_not_the_screen() {
    let view = view().camera(Camera2d::new([0.0, 0.0]).zoom(2.0).rotation(FRAC_PI_2));
    assert!(view.screen_from_world(vec2(10.0, 0.0)).abs_diff_eq(vec2(64.0, 44.0), 1e-4));
    let (mut host, rect) = (Host::new(), Rect::new([0.0, 0.0], [20.0, 5.0]));
    let mut ink = |layer: Layer| {
        let draw = |canvas: &mut Canvas| {
            canvas.set_layer(layer);
            canvas.set_clip(Rect::new([-50.0, -50.0], [60.0, 100.0]));
            canvas.draw(Shape::rect(rect));
        };
        host.paint_in(&view, &Atlas::default(), draw).ink()
    };
    assert_eq!(ink(Layer::world(0)), Rect::new([64.0, 44.0], [10.0, 20.0]));
    assert_eq!(ink(Layer::screen(0)), Rect::new([0.0, 0.0], [10.0, 5.0]));
}

#[test]
fn a_target_without_srgb_gets_the_same_bytes() {
    let (mut atlas, color) = (small_atlas(), Rgba::hex(0x3080c0));
    let image = atlas.add("image", &solid([8, 8], color)).unwrap();
    let mut host = Host::with(TextureFormat::Rgba8Unorm, 1, DepthMode::Reversed);
    let picture = host.paint(&atlas, |canvas| {
        canvas.draw((Sprite::new(image), Shape::circle([50.0, 50.0], 5.0).color(color)));
    });
    assert_eq!([picture.at(1, 1), picture.at(50, 50)], [color; 2]);
}

#[test]
fn empty_clips_and_numbers_that_are_not_finite_spoil_nothing_else() {
    let (mut host, mut atlas) = (Host::new(), small_atlas());
    let sprite = Sprite::new(atlas.add("image", &solid([8, 8], RED)).unwrap()).at([20.0, 20.0]);
    for layer in [Layer::world(0), Layer::overlap(0)] {
        let picture = host.paint(&atlas, |canvas| {
            canvas.set_layer(layer);
            canvas.set_clip(Rect::new([90.0, 90.0], [-80.0, -80.0]));
            canvas.draw(sprite.at([50.0, 50.0]));
            canvas.set_clip(None);
            for bad in [f32::NAN, f32::INFINITY] {
                canvas.draw(sprite.at([bad, 0.0]));
                canvas.draw(sprite.size([bad, 4.0]));
                canvas.draw(sprite.rotation(bad));
                canvas.draw(Shape::circle([9.0, 9.0], bad));
                canvas.draw_body(Body::upright([bad, bad], bad..bad), sprite.depth(bad));
            }
        });
        assert_eq!((picture.area(0), picture.area(1)), (64.0, 0.0));
    }
}

#[test]
fn unusable_views_and_targets_are_errors() {
    let (mut host, atlas, list) = (Host::new(), Atlas::default(), DrawList::default());
    for (views, cause) in [
        (vec![view().scale_factor(0.0)], "scale factor"),
        (vec![view().camera(Camera2d::new([0.0, 0.0]).zoom(f32::NAN))], "camera"),
        (vec![view(), view()], "twice"),
    ] {
        let views: Vec<_> = views.iter().map(|view| (view, &list)).collect();
        let error = host.show(&atlas, &views).err().unwrap().to_string();
        assert!(error.starts_with("view 0") && error.contains(cause), "{error}");
    }
    assert_eq!(host.show(&atlas, &[(&view(), &list)]).unwrap().area(3), 0.0);

    let color = SpriteOptions::new(TextureFormat::Rgba8Unorm);
    let unblendable = SpriteOptions::new(TextureFormat::Rgba8Uint);
    for options in [unblendable, color.sample_count(3), color.depth_format(TextureFormat::R8Unorm)]
    {
        assert!(matches!(SpriteRenderer::new(&GPU.0, options), Err(SpriteError::Unsupported(_))));
    }
}
