//! Markers, on anchors of the host's own.

use throng_sprite::glam::camera::rh::{proj::directx, view::look_at_mat4};
use throng_sprite::glam::{Mat4, Vec3, vec2, vec3};
use throng_sprite::wgpu::util::DeviceExt;
use throng_sprite::*;

use crate::host::*;

/// Looks along -Z. At a distance of 8, a unit is 8 pixels and the depth is under `WALL_DEPTH`.
fn scene() -> View {
    let projection = directx::perspective(90f32.to_radians(), 1.0, 5.0, 1000.0);
    View::new(ViewId(0), Mat4::IDENTITY, projection, [SIDE; 2])
}

/// Each has the stamp 7 and is on layer 0.
fn anchors(places: &[(Vec3, f32)]) -> wgpu::Buffer {
    let record = |&(place, scale): &(Vec3, f32)| {
        let [x, y, z, scale] = place.extend(scale).to_array().map(f32::to_bits);
        [x, y, z, scale, 7, 1]
    };
    GPU.0.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&places.iter().map(record).collect::<Vec<_>>()),
        usage: wgpu::BufferUsages::STORAGE,
    })
}

fn square(side: f32) -> Shape {
    Shape::rect(Rect::centered([0.0, 0.0], [side; 2]))
}

fn show(host: &mut Host, view: &SpriteView, markers: &Markers) -> Picture {
    host.paint_in(view, &Atlas::default(), |canvas| canvas.draw_markers(markers, 0.0))
}

#[test]
fn markers_are_placed_sized_and_culled() {
    let mut host = Host::new();
    let buffer =
        anchors(&[(vec3(2.0, 0.0, -8.0), 2.0), (vec3(0.0, 0.0, -64.0), 1.0), (Vec3::Z * 8.0, 1.0)]);
    let [near, far, behind, missing] = [0, 1, 2, 3].map(|index| Marker::on(Anchor::new(index, 7)));
    let at = |x: f32, y: f32, side: f32| Some(Rect::centered([x, y], [side; 2]));
    for (scene, marker, expected) in [
        (scene(), near, at(80.0, 64.0, 2.0)),
        (scene(), near.lift(1.0), at(80.0, 48.0, 2.0)),
        (scene(), near.space(MarkerSpace::Facing), at(80.0, 64.0, 32.0)),
        (scene(), near.hidden_by_depth(true), at(80.0, 64.0, 2.0)),
        (scene(), Marker::at(vec3(-1.0, -1.0, -8.0)), at(56.0, 72.0, 2.0)),
        (scene(), far, at(64.0, 64.0, 2.0)),
        (scene(), far.hidden_by_depth(true), None),
        (scene(), far.max_distance(60.0), None),
        (scene().draw_distance(60.0), far, None),
        (scene().layers(2), near, None),
        (scene(), Marker::on(Anchor::new(0, 8)), None),
        (scene(), behind, None),
        (scene(), missing, None),
    ] {
        let mut markers = Markers::new();
        markers.add(marker, square(2.0));
        let picture = show(&mut host, &SpriteView::over(&scene).anchors(&buffer), &markers);
        assert_eq!((picture.area(0) > 0.0).then(|| picture.ink()), expected, "{marker:?}");
    }
}

#[test]
fn a_ring_lies_on_the_ground_in_each_view() {
    let mut markers = Markers::new();
    let ring = Shape::circle([0.0, 0.0], 2.0).color(Rgba::TRANSPARENT).border(0.5, GREEN);
    markers.add(Marker::at(Vec3::ZERO).space(MarkerSpace::Ground), ring);
    let half = |id: u32, eye: Vec3| {
        let projection = directx::orthographic(-4.0, 4.0, -8.0, 8.0, 0.0, 100.0);
        let view_from_world = look_at_mat4(eye, Vec3::ZERO, Vec3::NEG_Z);
        SpriteView::over(&View::new(ViewId(id), view_from_world, projection, [SIDE / 2, SIDE]))
    };
    let (above, slanting) = (half(0, Vec3::Y), half(1, vec3(0.0, 1.0, 3f32.sqrt())));
    let mut canvas = Canvas::new();
    canvas.draw_markers(&markers, 0.0);
    let list = canvas.record(&[]);
    let picture =
        Host::new().show(&Atlas::default(), &[(&above, &list), (&slanting, &list)]).unwrap();
    assert_eq!(picture.ink(), Rect::around([vec2(16.0, 48.0), vec2(112.0, 80.0)]));
    let from_above = std::f32::consts::PI * (256.0 - 144.0);
    assert!((picture.area(1) / from_above - 1.5).abs() < 0.02, "{}", picture.area(1));
}

#[test]
fn a_marker_follows_the_slope_of_the_ground_or_of_its_normal() {
    // From the side and a little above, 8 pixels to a unit. The marker is 4 wide and 2 high there.
    let projection = directx::orthographic(-8.0, 8.0, -8.0, 8.0, 0.0, 100.0);
    let middle = vec3(6.0, 3.0, -2.0);
    let view_from_world = look_at_mat4(middle + vec3(0.0, 1.0, 3f32.sqrt()) * 9.0, middle, Vec3::Y);
    let buffer = anchors(&[(middle, 2.0)]);
    let level = SpriteView::over(&View::new(ViewId(0), view_from_world, projection, [SIDE; 2]))
        .anchors(&buffer);
    let over = |height: fn(f32, f32) -> f32| {
        let heights = Vec::from_iter(
            (0..21 * 21).map(|i| height((i % 21 - 10) as f32, (i / 21 - 10) as f32)),
        );
        level.clone().ground(&GroundHeights::new(&GPU.0, &GPU.1, [21, 21], 1.0, &heights).unwrap())
    };
    let (mut host, mut markers) = (Host::new(), Markers::new());
    let marker = Marker::on(Anchor::new(0, 7)).space(MarkerSpace::Ground);
    let id = markers.add(marker.ground_normal(Vec3::NAN), square(2.0));
    // Each corner must be drawn at its height, which the camera shortens.
    let mut check = |view: &SpriteView, markers: &Markers, rise: fn(f32, f32) -> f32| {
        let picture = show(&mut host, view, markers);
        let is_drawn = |x: f32, z: f32, beyond_px: f32| {
            let y = 64.0 + 4.0 * z - 6.93 * rise(x, z) + beyond_px * z.signum();
            picture.at((64.0 + 8.0 * x) as u32, y as u32) == Rgba::WHITE
        };
        for (x, z) in [(-1.7, -2.0), (1.7, -2.0), (-1.7, 2.0), (1.7, 2.0)] {
            assert!(is_drawn(x, z, -2.0) && !is_drawn(x, z, 1.5), "{x}, {z}");
        }
    };
    check(&over(|x, _| x), &markers, |_, _| 0.0);
    markers.set_ground_normal(id, vec3(-0.5, 1.0, 0.25)).unwrap();
    check(&level, &markers, |x, z| 0.5 * x - 0.25 * z);
    markers.set_ground_normal(id, None).unwrap();
    check(&level, &markers, |_, _| 0.0);
    check(&over(|x, z| 40.0 - 0.6 * x - 0.5 * z), &markers, |x, z| -0.6 * x - 0.5 * z);
    // It rests on a hollow's sides, and on a ridge.
    check(&over(|x, _| (x - 6.0).abs()), &markers, |_, _| 2.0);
    check(&over(|x, _| -(x - 6.0).abs()), &markers, |_, _| 0.0);

    for (size, spacing, heights) in
        [([2, 1], 1.0, [0.0]), ([1, 1], 0.0, [0.0]), ([1, 1], 1.0, [f32::NAN])]
    {
        let refusal = GroundHeights::new(&GPU.0, &GPU.1, size, spacing, &heights).unwrap_err();
        assert!(refusal.to_string().contains("ground"));
    }
}

#[test]
fn only_changed_markers_are_uploaded_however_their_anchors_move() {
    let (mut host, mut markers) = (Host::new(), Markers::new());
    let bar = Shape::bar(Rect::new([0.0, 0.0], [4.0, 1.0]), 1.0, RED).color(GREEN);
    let mut add = |index: u32| markers.add(Marker::on(Anchor::new(index, 7)), bar);
    let ids: Vec<MarkerId> = (0..1000).map(&mut add).collect();
    let mut frame = |markers: &Markers, x: f32| {
        let place = |i: u32| (vec3(x + (i % 10 * 5) as f32, (i / 10) as f32 - 50.0, -64.0), 1.0);
        let buffer = anchors(&Vec::from_iter((0..1000).map(place)));
        let picture = show(&mut host, &SpriteView::over(&scene()).anchors(&buffer), markers);
        let areas = [0, 1, 2].map(|channel| picture.area(channel).round());
        (picture.ink().min.x, areas, host.renderer.stats().upload_bytes < 4096)
    };
    assert_eq!(frame(&markers, 0.0), (64.0, [0.0, 4000.0, 0.0], false));
    assert_eq!(frame(&markers, -20.0), (44.0, [0.0, 4000.0, 0.0], true));

    ids.iter().step_by(50).for_each(|&id| markers.set_filled(id, 0.25).unwrap());
    markers.set_color(ids[1], BLUE).unwrap();
    markers.remove(ids[2]).unwrap();
    assert_eq!(frame(&markers, 0.0), (64.0, [60.0, 3932.0, 4.0], true));
    assert!(markers.remove(ids[2]).is_err() && markers.set_filled(ids[2], 1.0).is_err());

    // More changes than are remembered, and more markers than there was room for.
    for (&id, index) in ids.iter().zip(0..).skip(3) {
        markers.replace(id, Marker::on(Anchor::new(index, 7)), (bar, bar.color(BLUE))).unwrap();
    }
    assert_eq!(frame(&markers, 0.0), (64.0, [3.0, 1.0, 3992.0], false));
    assert_eq!(markers.len(), 999);
}

#[test]
fn markers_take_their_place_in_the_order_and_the_batch() {
    let (mut host, mut markers) = (Host::new(), Markers::new());
    markers.add(Marker::at(Vec3::NEG_Z * 8.0), square(20.0).color(GREEN));
    let picture = host.paint_in(&SpriteView::over(&scene()), &Atlas::default(), |canvas| {
        canvas.draw(square(10.0).at([64.0, 64.0]).color(RED).depth(2.0));
        canvas.draw_markers(&markers, 1.0);
        canvas.draw_markers(&Markers::new(), 1.0);
        canvas.draw(square(30.0).at([64.0, 64.0]).color(BLUE));
    });
    assert_eq!([64, 71, 76].map(|x| picture.at(x, 64)), [RED, GREEN, BLUE]);
    assert_eq!(host.renderer.stats().draws, 1);
}
