//! Occlusion culling drops hidden units, and only those.

use throng::glam::Vec3;
use throng::{DepthMode, Transform};
use throng_asset::data::Facing;

use crate::cameras::{Camera, project};
use crate::models::{card_data, post, strewn};
use crate::picture::Picture;
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [200, 150];

#[test]
fn the_hosts_wall_culls_what_it_hides() {
    let (crowd, _) = strewn(&[post()], 1000, 60.0);
    for (depth_mode, samples) in
        [(DepthMode::Standard, 1), (DepthMode::Reversed, 1), (DepthMode::Reversed, 4)]
    {
        let mut host = Host::with(Gpu::baseline(), SIZE, COLOR_FORMAT, depth_mode, samples);
        let camera = Camera { depth_mode, ..Camera::new([0.0, 5.0, 35.0], Vec3::ZERO, SIZE) };
        let view = camera.perspective();
        let wall = project(&view, Vec3::Z * 10.0).z;
        let [plain, culled]: [Picture; 2] = [false, true].map(|occludes| {
            host.pass(&[], Some(wall), |_| ());
            if occludes {
                host.renderer.occlude_with(view.id(), &host.depth, [0, 0]).unwrap();
            }
            host.prepare(&crowd, &[view]);
            host.draw(&[view], wall);
            host.gpu.picture(&host.color)
        });
        let units = host.renderer.stats().units;
        assert!(units.occluded > 3 * units.visible, "{units:?}");
        assert!(plain.drawn() > 1000 && plain == culled);
    }
}

#[test]
fn near_units_cull_far_ones_and_a_camera_cut_drops_nothing() {
    check_near_units(1);
}

#[test]
fn near_units_cull_far_ones_under_msaa() {
    check_near_units(4);
}

fn check_near_units(samples: u32) {
    let (mut crowd, _) = strewn(&[post()], 1000, 60.0);
    let card = crowd.add_model(throng::Model::from_data(card_data(Facing::Both)).unwrap());
    for x in [-3.0, 0.0, 3.0] {
        crowd.spawn(card, Transform::from_xyz(x, -2.0, 32.0).with_scale(3.5)).unwrap();
    }
    let [mut plain, mut culling] = [Gpu::full(), Gpu::full()]
        .map(|gpu| Host::with(gpu, SIZE, COLOR_FORMAT, DepthMode::Reversed, samples));
    for (eye, is_hidden) in
        [([0.0, 1.5, 45.0], true), ([0.0, 9.0, -45.0], false), ([1.0, 1.5, 45.0], true)]
    {
        // An occluded unit forgets its level, which may then differ near a threshold.
        let view = Camera::new(eye, Vec3::Y, SIZE).perspective().fixed_level(0);
        let expected = plain.on_both_paths(|host| host.render(&crowd, &[view]));
        let found = culling.on_both_paths(|host| {
            let picture = host.render(&crowd, &[view.occluder_size(40.0)]);
            assert_eq!(host.renderer.stats().units.occluded > 200, is_hidden);
            picture
        });
        assert!(expected == found);
    }
}
