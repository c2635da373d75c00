//! Random scenes, against a compositor on the CPU.

use fastrand::Rng;
use throng_sprite::glam::{IVec2, UVec2, Vec2, Vec4, vec2};
use throng_sprite::*;

use crate::host::*;

/// The rasteriser snaps corners, so a pixel this near an edge may go either way.
const DOUBT_PX: f32 = 0.02;

struct Drawn {
    image: usize,
    layer: Layer,
    depth: f32,
    batch_id: u16,
    position: Vec2,
    /// Negative where flipped.
    scale: Vec2,
    pivot: Vec2,
    rotation: f32,
    color: [u8; 4],
    blend: Blend,
    sampling: Sampling,
    clip: Option<Rect>,
}

fn noise(rng: &mut Rng) -> Bitmap {
    let (size, margin, is_opaque) = ([rng.u32(1..24), rng.u32(1..24)], rng.u32(0..4), rng.bool());
    Bitmap::from_fn(size, |x, y| {
        let alpha = if is_opaque { 255 } else { rng.u8(..) };
        [rng.u8(..), rng.u8(..), rng.u8(..), if x.min(y) < margin { 0 } else { alpha }]
    })
}

fn any_sprite(rng: &mut Rng, images: usize, blends: &[Blend]) -> Drawn {
    let whole = |rng: &mut Rng| IVec2::new(rng.i32(-10..80), rng.i32(-10..80)).as_vec2();
    let shares = |rng: &mut Rng| vec2(rng.f32(), rng.f32());
    let signs = |rng: &mut Rng| Vec2::from([(); 2].map(|()| if rng.bool() { 1.0 } else { -1.0 }));
    let exact = Drawn {
        image: rng.usize(..images),
        layer: if rng.bool() { Layer::world(rng.u8(..2)) } else { Layer::screen(rng.u8(..2)) },
        depth: [-2.5, -0.0, 0.0, 1.0, 1e9][rng.usize(..5)],
        batch_id: rng.u16(..2),
        position: whole(rng),
        scale: signs(rng) * f32::from(rng.u8(1..3)),
        pivot: shares(rng).round(),
        rotation: 0.0,
        color: [rng.u8(100..), rng.u8(100..), rng.u8(100..), rng.u8(..)],
        blend: blends[rng.usize(..blends.len())],
        sampling: Sampling::PixelExact,
        clip: (rng.u8(..4) == 0).then(|| Rect::new(whole(rng) - 20.0, [50.0, 40.0])),
    };
    if rng.bool() {
        return exact;
    }
    Drawn {
        position: exact.position + shares(rng),
        scale: signs(rng) * (1.2 + shares(rng)),
        pivot: shares(rng),
        rotation: rng.f32() * 7.0,
        sampling: Sampling::Smooth,
        ..exact
    }
}

fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    Vec4::new(light(red), light(green), light(blue), 1.0) * f32::from(alpha) / 255.0
}

fn sample(bitmap: &Bitmap, at: Vec2, sampling: Sampling) -> Vec4 {
    let size = UVec2::from(bitmap.size());
    let texel = |place: Vec2| {
        let place = place.as_uvec2().min(size - 1);
        premultiplied(bitmap.bytes().as_chunks().0[(place.y * size.x + place.x) as usize])
    };
    if sampling == Sampling::PixelExact {
        return texel(at);
    }
    let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
    let row = |y: f32| texel(corner + vec2(0.0, y)).lerp(texel(corner + vec2(1.0, y)), share.x);
    row(0.0).lerp(row(1.0), share.y)
}

/// The colour at a point of the screen and of the world, unless that is in doubt.
fn composite(sorted: &[Drawn], bitmaps: &[Bitmap], screen: Vec2, world: Vec2) -> Option<Vec4> {
    let mut color = Some(Vec4::ZERO);
    for drawn in sorted {
        let point = if drawn.layer == Layer::world(drawn.layer.number()) { world } else { screen };
        let size = UVec2::from(bitmaps[drawn.image].size()).as_vec2();
        let unturned = Vec2::from_angle(-drawn.rotation).rotate(point - drawn.position);
        let at = unturned / drawn.scale + drawn.pivot * size;
        let inset = at.min(size - at).min_element();
        if inset < -DOUBT_PX || drawn.clip.is_some_and(|clip| !clip.contains(point)) {
            continue;
        }
        let texel = sample(&bitmaps[drawn.image], at, drawn.sampling);
        let ([red, green, blue, _], tinted) = (drawn.color, texel * premultiplied(drawn.color));
        color = match drawn.blend {
            _ if inset < DOUBT_PX => None,
            Blend::Opaque => Some((texel * premultiplied([red, green, blue, 255])).with_w(1.0)),
            Blend::Additive => color.map(|under| under + tinted.with_w(0.0)),
            _ => color.map(|under| tinted + under * (1.0 - tinted.w)),
        };
    }
    color
}

fn draw(canvas: &mut Canvas, drawn: &Drawn, image: Image) {
    canvas.set_layer(drawn.layer);
    canvas.set_batch_id(drawn.batch_id);
    canvas.set_clip(drawn.clip);
    let sprite = Sprite::new(image)
        .at(drawn.position)
        .size(UVec2::from(image.size()).as_vec2() * drawn.scale.abs())
        .flip(drawn.scale.x < 0.0, drawn.scale.y < 0.0)
        .pivot(drawn.pivot)
        .rotation(drawn.rotation);
    canvas.draw(
        sprite.color(drawn.color).blend(drawn.blend).sampling(drawn.sampling).depth(drawn.depth),
    );
}

#[test]
fn random_scenes_match_and_take_one_draw() {
    // Eight bits would round at every layer of the overdraw.
    let mut host = Host::with(wgpu::TextureFormat::Rgba16Float, 1, DepthMode::Standard);
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let is_trimmed = seed % 2 == 1;
        let mut atlas = Atlas::new(AtlasOptions::new().page_size(64).trim(is_trimmed)).unwrap();
        let bitmaps: Vec<Bitmap> = (0..24).map(|_| noise(rng)).collect();
        let add =
            |(index, bitmap): (usize, &Bitmap)| atlas.add(&index.to_string(), bitmap).unwrap();
        let images: Vec<Image> = bitmaps.iter().enumerate().map(add).collect();
        assert!(atlas.page_count() > 2);

        let blends =
            &[Blend::Alpha, Blend::Additive, Blend::Opaque][..if is_trimmed { 2 } else { 3 }];
        let count = [20, 100, 400][seed as usize % 3];
        let mut scene: Vec<Drawn> =
            (0..count).map(|_| any_sprite(rng, images.len(), blends)).collect();
        let (scale_factor, zoom) = (f32::from(rng.u8(1..3)), f32::from(rng.u8(1..3)));
        let center = vec2(40.0, 25.0);
        let view = view().scale_factor(scale_factor).camera(Camera2d::new(center).zoom(zoom));

        // Every other part is static.
        let picture = host.paint_in(&view, &atlas, |canvas| {
            for (index, part) in scene.chunks(count / 10 * 3).enumerate() {
                let mut builder = Canvas::new();
                let is_static = index % 2 == 1;
                let to = if is_static { &mut builder } else { &mut *canvas };
                part.iter().for_each(|drawn| draw(to, drawn, images[drawn.image]));
                canvas.draw_static(&builder.build_static());
            }
        });
        assert_eq!(host.renderer.stats().draws, 1);

        let key = |drawn: &Drawn| (drawn.layer, drawn.depth, drawn.batch_id);
        scene.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
        let mut compared = 0;
        for (bytes, index) in picture.0.as_flattened().chunks(8).zip(0..) {
            let pixel = UVec2::new(index % SIDE, index / SIDE).as_vec2() + 0.5;
            let world = center + (pixel - SIDE as f32 / 2.0) / scale_factor / zoom;
            assert!(view.world_from_screen(pixel / scale_factor).abs_diff_eq(world, 1e-4));
            if let Some(expected) = composite(&scene, &bitmaps, pixel / scale_factor, world) {
                let got: [half::f16; 4] = bytemuck::pod_read_unaligned(bytes);
                let got = Vec4::from(got.map(f32::from));
                assert!(
                    got.abs_diff_eq(expected, 0.02),
                    "seed {seed} at {pixel}: {got} for {expected}"
                );
                compared += 1;
            }
        }
        assert!(compared > SIDE * SIDE * 3 / 4, "seed {seed}: {compared}");
    }
}
