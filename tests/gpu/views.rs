//! Cameras as games really make them, and what each view may have of its own.

use throng::glam::camera::lh;
use throng::glam::{Mat4, Vec3, Vec4};
use throng::{Crowd, DepthMode, Lighting, Pass, Raster, Shadows, Transform, View, ViewId, wgpu};
use throng_asset::data::Facing;

use crate::cameras::{Camera, project};
use crate::models::{SOLDIER, alone, army, card_data, post, strewn};
use crate::picture::Picture;
use crate::shadows::add_floor;
use crate::support::{COLOR_FORMAT, DEPTH_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [128, 128];
const FLIP_X: Mat4 = Mat4::from_diagonal(Vec4::new(-1.0, 1.0, 1.0, 1.0));

fn shadowed_army() -> (Crowd, Host) {
    let (mut crowd, mut host) = (army(60, 12.0), Host::new(Gpu::full(), SIZE));
    add_floor(&mut crowd);
    let shadows = Shadows::default().distance(40.0).resolution(256).cascades(2);
    host.renderer.set_lighting(Lighting::default().shadows(shadows)).unwrap();
    (crowd, host)
}

fn with_matrices(view: &View, view_from_world: Mat4, clip_from_view: Mat4) -> View {
    View::new(view.id(), view_from_world, clip_from_view, view.size())
}

#[test]
fn a_mirrored_camera_gives_the_mirror_image_with_its_shadows() {
    let (crowd, mut host) = shadowed_army();
    let (eye, target) = (Vec3::new(1.0, 4.0, 11.0), Vec3::ZERO);
    let view = Camera::new(eye, target, SIZE).perspective();
    let left_handed = with_matrices(
        &view,
        lh::view::look_at_mat4(eye, target, Vec3::Y),
        lh::proj::directx::perspective_infinite_reverse(std::f32::consts::FRAC_PI_4, 1.0, 0.5),
    );
    host.on_both_paths(|host| {
        let expected = host.render(&crowd, &[view]).mirrored();
        assert!(
            expected.differing(&host.render(&crowd, &[view.shadows(false)]).mirrored(), 8) > 0.1
        );
        for mirrored in [
            with_matrices(&view, view.view_from_world(), FLIP_X * view.clip_from_view()),
            with_matrices(&view, FLIP_X * view.view_from_world(), view.clip_from_view()),
            left_handed,
        ] {
            assert!(expected.differing(&host.render(&crowd, &[mirrored]), 8) < 0.01);
        }
    });
}

#[test]
fn a_mirrored_camera_sees_the_front_of_a_card_and_turns_the_backs_normal() {
    let mut host = Host::new(Gpu::full(), SIZE);
    for (facing, z) in [(Facing::Front, 1.0), (Facing::Both, -1.0), (Facing::Cutout, -1.0)] {
        let view = Camera::new([0.0, 1.0, 9.0 * z], Vec3::Y, SIZE).orthographic(2.0);
        let view = with_matrices(&view, view.view_from_world(), FLIP_X * view.clip_from_view());
        for normals in host.on_both_paths(|host| host.normals(&alone(card_data(facing)).0, view)) {
            assert!(
                Vec4::from(normals.at([64, 64])).abs_diff_eq(Vec4::new(0.0, 0.0, z, 1.0), 1e-2)
            );
        }
    }
}

/// With reversed depth, and a near plane at this height that keeps what is above it.
fn above(height: f32, view: &View) -> View {
    let plane = view.view_from_world().inverse().transpose() * Vec4::new(0.0, 1.0, 0.0, -height);
    let mut rows = view.clip_from_view().transpose();
    rows.z_axis = rows.w_axis - 0.5 * plane;
    with_matrices(view, view.view_from_world(), rows.transpose())
}

#[test]
fn an_oblique_near_plane_clips_whichever_way_the_camera_looks() {
    let (mut crowd, mut host) = shadowed_army();
    let floor = crowd.models().last().unwrap();
    crowd.remove_model(floor).unwrap();
    for target_y in [-2.0, 1.0] {
        let view = Camera::new([0.0, -1.0, 11.0], [0.0, target_y, 0.0], SIZE).perspective();
        host.on_both_paths(|host| {
            let whole = host.render(&crowd, &[view]);
            let hidden = host.render(&crowd, &[above(-0.5, &view).occluder_size(20.0)]);
            assert!(whole.differing(&hidden, 8) < 0.02);
            let cut = host.render(&crowd, &[above(0.6, &view)]);
            assert!(cut.drawn() > whole.drawn() / 3 && cut.drawn() < whole.drawn() * 9 / 10);
            host.prepare(&crowd, &[above(-0.5, &view)]);
        });
    }
}

fn depths(host: &Host, view: &View, [min, max]: [f32; 2]) -> Picture<f32> {
    host.pass(&[], Some(host.depth_mode.clear_value()), |pass| {
        pass.set_viewport(0.0, 0.0, SIZE[0] as f32, SIZE[1] as f32, min, max);
        host.renderer.draw_pass(pass, view.id(), Pass::depth()).unwrap();
    });
    host.gpu.picture(&host.depth)
}

#[test]
fn both_rasterizers_and_occlusion_keep_to_a_viewports_depth_range() {
    let (crowd, _) = alone(card_data(Facing::Front));
    let view = Camera::new([0.0, 1.0, 4.0], Vec3::Y, SIZE).perspective().depth_range(0.25, 0.75);
    let expected = 0.25 + 0.5 * project(&view, Vec3::Y).z;
    let mut host = Host::new(Gpu::full(), SIZE);
    host.on_both_paths(|host| {
        for (wall, occluded) in [(expected + 0.1, 1), (expected - 0.01, 0)] {
            host.pass(&[], Some(wall), |_| ());
            host.renderer.occlude_with(view.id(), &host.depth, [0, 0]).unwrap();
            host.prepare(&crowd, &[view]);
            assert_eq!(host.renderer.stats().units.occluded, occluded);
        }
        assert!((depths(host, &view, [0.25, 0.75]).at([64, 64]) - expected).abs() < 1e-6);
    });
}

#[test]
fn a_depth_only_view_clamps_the_casters_before_its_near_plane() {
    let (crowd, _) = alone(card_data(Facing::Front));
    for depth_mode in [DepthMode::Standard, DepthMode::Reversed] {
        let mut host = Host::with(Gpu::full(), SIZE, COLOR_FORMAT, depth_mode, 1);
        let (far, near) = (depth_mode.clear_value(), 1.0 - depth_mode.clear_value());
        let from = |eye: Vec3, ahead: Vec3| {
            let camera = Camera { depth_mode, ..Camera::new(eye, eye + ahead, SIZE) };
            camera.orthographic(2.0).depth_only(true)
        };
        let (past, across) = (
            from(Vec3::new(0.0, 1.0, -9.0), Vec3::NEG_Z),
            from(Vec3::Y, Vec3::new(1.0, 0.0, -1.0)),
        );
        host.on_both_paths(|host| {
            let mut depths_of = |view: View| {
                host.prepare(&crowd, &[view]);
                depths(host, &view, [0.0, 1.0])
            };
            assert_eq!(depths_of(past).at([64, 64]), far);
            assert!((depths_of(past.clamp_depth(true)).at([64, 64]) - near).abs() < 1e-6);
            // A triangle that crosses the plane keeps its true depth behind it.
            let (clipped, clamped) = (depths_of(across), depths_of(across.clamp_depth(true)));
            assert!(clipped.at([54, 64]) == far && (clamped.at([54, 64]) - near).abs() < 1e-6);
            assert!((clamped.at([74, 64]) - clipped.at([74, 64])).abs() < 1e-5);
            assert!((clamped.at([74, 64]) - near).abs() > 1e-3);
        });
    }
}

#[test]
fn each_view_has_its_own_format_samples_and_light() {
    let (crowd, gpu) = (army(30, 8.0), Gpu::full());
    let camera = Camera::new([0.0, 4.0, 9.0], Vec3::ZERO, SIZE);
    let shadows = |texels| Shadows::default().distance(30.0).resolution(texels).cascades(1);
    let day = Lighting::default().shadows(shadows(256));
    let night = Lighting::default().exposure(0.1).shadows(shadows(64));
    let kinds = [(COLOR_FORMAT, 1, day), (wgpu::TextureFormat::Bgra8Unorm, 4, night)];
    let mut shared = Host::new(gpu.clone(), SIZE);
    shared.renderer.set_lighting(day).unwrap();
    shared.renderer.set_view_lighting(ViewId(1), night).unwrap();
    let views = [0, 1].map(|id| {
        let (format, samples, _) = kinds[id as usize];
        Camera { id, ..camera }.perspective().color_format(format).sample_count(samples)
    });
    for raster in [Raster::Hardware, Raster::Compute] {
        shared.renderer.set_raster(raster);
        shared.prepare(&crowd, &views);
        for ((format, samples, lighting), view) in kinds.into_iter().zip(views) {
            let mut own = Host::with(gpu.clone(), SIZE, format, DepthMode::Reversed, samples);
            own.renderer.set_raster(raster);
            own.renderer.set_lighting(lighting).unwrap();
            let expected = own.render(&crowd, &[camera.perspective()]);
            own.pass(&[&own.color], Some(0.0), |pass| {
                shared.renderer.draw(pass, view.id()).unwrap()
            });
            assert!(expected.drawn() > 500 && expected == gpu.picture(&own.color));
        }
    }
    let Gpu { device, queue } = &gpu;
    let bad = [views[0].color_format(DEPTH_FORMAT)];
    assert!(gpu.run(|it| shared.renderer.prepare(device, queue, it, &crowd, &bad)).is_err());
}

#[test]
fn a_triangle_budget_coarsens_at_once_and_holds_still() {
    let (crowd, _) = strewn(std::slice::from_ref(&SOLDIER), 900, 40.0);
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let mut stats = |z: f32, budget: Option<u32>| {
        let view = Camera::new([0.0, 4.0, z], Vec3::ZERO, [1024; 2]).perspective();
        host.prepare(&crowd, &[view.triangle_budget(budget)]);
        host.renderer.stats().views.remove(0)
    };
    let free = stats(30.0, None);
    let budget = free.triangles as u32 / 3;
    let kept = stats(30.0, Some(budget));
    assert!((u64::from(budget) * 6 / 10..=budget.into()).contains(&kept.triangles), "{kept:?}");
    assert_eq!(kept.units.visible, free.units.visible);

    let swaying = (0..12).map(|frame| stats(30.0 + 0.3 * (frame % 3) as f32, Some(budget)));
    let biases = Vec::from_iter(swaying.map(|it| (it.budget_bias(), it.triangles)));
    assert!(biases.iter().all(|&(_, triangles)| triangles <= budget.into()));
    assert!(biases.is_sorted_by_key(|it| it.0) && biases[0].0 > 0.0, "{biases:?}");

    let least = stats(30.0, Some(1));
    assert_eq!(least.units.levels.last(), Some(&free.units.visible));
    assert_eq!(stats(30.0, Some(u32::MAX)).budget_bias(), 0.0);
}

#[test]
fn a_view_of_no_size_draws_nothing_and_is_no_error() {
    let (mut crowd, unit) = alone(throng_asset::test_models::post_data());
    let (mut host, model) = (Host::new(Gpu::baseline(), SIZE), crowd.add_model(post()));
    let view = Camera::new([0.0, 1.0, 6.0], Vec3::Y, SIZE).perspective();
    let before = host.render(&crowd, &[view]);
    crowd.despawn(unit).unwrap();
    crowd.spawn(model, Transform::from_xyz(1.0, 0.0, 0.0)).unwrap();
    let minimised = Camera::new([0.0, 1.0, 6.0], Vec3::Y, [0, 0]).perspective();
    host.prepare(&crowd, &[minimised]);
    host.pass(&[&host.color], Some(0.0), |pass| host.renderer.draw(pass, view.id()).unwrap());
    assert_eq!(host.gpu.picture::<[u8; 4]>(&host.color).drawn(), 0);
    assert!(host.renderer.lighting_bind_group(view.id()).is_ok());
    let after = host.render(&crowd, &[view]);
    assert!(after != before && after == Host::new(host.gpu.clone(), SIZE).render(&crowd, &[view]));
}
