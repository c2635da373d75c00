//! The points that markers follow.

use throng::glam::Vec3;
use throng::{Anchor, Crowd, Play, Transform};
use throng_asset::test_models::{post, post_data};

use crate::cameras::Camera;
use crate::models::alone;
use crate::support::{Gpu, Host};

/// Each anchor's position, scale and layers after a frame, unless it is hidden or has ended.
fn placed<const N: usize>(
    host: &mut Host,
    crowd: &Crowd,
    anchors: [Anchor; N],
) -> [Option<(Vec3, f32, u32)>; N] {
    host.prepare(crowd, &[Camera::new([0.0, 1.0, 5.0], Vec3::Y, [8, 8]).perspective()]);
    let buffer = host.renderer.anchors();
    let copy = |encoder: &mut throng::wgpu::CommandEncoder, to: &_| {
        encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None)
    };
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&host.gpu.read(buffer.size(), copy));
    anchors.map(|anchor| {
        let [place @ .., stamp, layers] = words.as_chunks::<6>().0[anchor.index() as usize];
        let [x, y, z, scale] = place.map(f32::from_bits);
        (stamp == anchor.stamp()).then_some((Vec3::new(x, y, z), scale, layers))
    })
}

#[test]
fn anchors_follow_units_and_sockets_through_moves_fades_and_attachments() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let (mut crowd, carrier) = alone(post_data());
    let carried = crowd.spawn_attached(crowd.model_of(carrier).unwrap(), carrier, "tip").unwrap();
    crowd.set_transform(carried, Transform::from_xyz(0.1, 0.0, 0.0).with_scale(0.7)).unwrap();
    crowd.play(carrier, Play::new("bow").start(0.3)).unwrap();
    crowd.play(carried, "wave").unwrap();
    let (units, rest) = ([carrier, carried], post().rest_pose().positions(0).unwrap());
    let origins = units.map(|unit| host.renderer.anchor(&crowd, unit).unwrap());
    let tips = units.map(|unit| host.renderer.socket_anchor(&crowd, unit, "tip").unwrap());

    for step in 0..8 {
        if let Some(&unit) = units.get(step / 3).filter(|_| step % 3 == 2) {
            crowd.crossfade(unit, "still", 1.0).unwrap();
        }
        let moved =
            Transform::from_xyz(step as f32, 2.0, 1.0).with_yaw(step as f32).with_scale(1.5);
        crowd.set_transform(carrier, moved).unwrap();
        crowd.advance(0.17).unwrap();
        let (origins, tips) = (placed(&mut host, &crowd, origins), placed(&mut host, &crowd, tips));
        for ((unit, origin), tip) in units.into_iter().zip(origins).zip(tips) {
            // The origin is in the middle of the post's foot, and the socket in that of its end.
            let drawn = host.capture(&crowd, unit, 0);
            for (anchor, height) in [(origin, 0.0), (tip, 2.0)] {
                let face = drawn.iter().zip(&rest).filter(|(_, at)| (at.y - height).abs() < 0.01);
                let middle = face.clone().map(|(it, _)| it).sum::<Vec3>() / face.count() as f32;
                let (position, scale, _) = anchor.unwrap();
                assert!(position.distance(middle) < 0.005, "step {step}: {position} for {middle}");
                assert!((scale - crowd.world_transform(unit).unwrap().scale).abs() < 0.005);
            }
        }
    }
}

#[test]
fn an_anchor_has_its_units_layers_and_ends_with_it() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let (mut crowd, unit) = alone(post_data());
    let (model, first) =
        (crowd.model_of(unit).unwrap(), host.renderer.anchor(&crowd, unit).unwrap());
    assert_eq!(host.renderer.anchor(&crowd, unit).unwrap(), first);
    let error = host.renderer.socket_anchor(&crowd, unit, "toe").unwrap_err().to_string();
    assert!(error.contains("toe") && error.contains("tip"), "{error}");

    crowd.set_view_layers(unit, 6).unwrap();
    assert_eq!(placed(&mut host, &crowd, [first]), [Some((Vec3::ZERO, 1.0, 6))]);
    crowd.set_hidden(unit, true).unwrap();
    assert_eq!(placed(&mut host, &crowd, [first]), [None]);
    crowd.set_hidden(unit, false).unwrap();

    // So many that the GPU must notice before the CPU does.
    let others = crowd.spawn_many(model, (0..500).map(|_| Transform::default())).unwrap();
    let anchors: Vec<Anchor> =
        others.iter().map(|&it| host.renderer.anchor(&crowd, it).unwrap()).collect();
    assert!(placed(&mut host, &crowd, [anchors[250]])[0].is_some());
    for round in 0..2 {
        for index in (0..500).filter(|index| index % 2 == round) {
            crowd.despawn(others[index]).unwrap();
        }
        crowd.spawn_many(model, (0..250 * round).map(|_| Transform::default())).unwrap();
        let some = [0, 100, 200, 300, 400].map(|index| anchors[index + round]);
        assert_eq!(placed(&mut host, &crowd, some), [None; 5]);
    }
    assert!(host.renderer.anchor(&crowd, others[0]).is_err());

    for _ in 0..5000 {
        let brief = crowd.spawn(model, Transform::default()).unwrap();
        assert!(host.renderer.anchor(&crowd, brief).unwrap().index() < 1000);
        crowd.despawn(brief).unwrap();
    }
    assert_eq!(
        placed(&mut host, &crowd, [anchors[0], first]).map(|it| it.is_some()),
        [false, true]
    );
}

#[test]
fn a_sockets_anchor_follows_its_name_when_the_model_is_replaced() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let (mut crowd, unit) = alone(post_data());
    let tip = host.renderer.socket_anchor(&crowd, unit, "tip").unwrap();
    let before = placed(&mut host, &crowd, [tip]);

    let mut bare = post_data();
    bare.meta.sockets.clear();
    for (model, expected) in [(throng::Model::from_data(bare).unwrap(), [None]), (post(), before)] {
        crowd.replace_model(crowd.model_of(unit).unwrap(), model).unwrap();
        assert_eq!(placed(&mut host, &crowd, [tip]), expected);
    }
    assert!(before[0].unwrap().0.y > 0.5);
}

#[test]
fn an_anchor_never_passes_to_a_later_unit_in_its_slot() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let (mut crowd, first) = alone(post_data());
    let model = crowd.model_of(first).unwrap();
    let units = crowd.spawn_many(model, (0..500).map(|_| Transform::IDENTITY)).unwrap();
    let anchors = Vec::from_iter(units.iter().map(|&it| host.renderer.anchor(&crowd, it).unwrap()));
    let (mut unit, anchor) = (units[400], anchors[400]);
    assert!(placed(&mut host, &crowd, [anchor])[0].is_some());
    for _ in 0..4 {
        for _ in 0..64 {
            crowd.despawn(unit).unwrap();
            unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
        }
        assert_eq!(unit.index(), units[400].index());
        assert_eq!(placed(&mut host, &crowd, [anchor]), [None]);
    }
}

#[test]
fn an_anchor_comes_back_with_its_unit_after_a_rollback() {
    let mut host = Host::new(Gpu::baseline(), [8, 8]);
    let (mut crowd, unit) = alone(post_data());
    let (model, saved) = (crowd.model_of(unit).unwrap(), crowd.save());
    let anchor = host.renderer.socket_anchor(&crowd, unit, "tip").unwrap();
    let before = placed(&mut host, &crowd, [anchor]);
    crowd.despawn(unit).unwrap();
    for later in crowd.spawn_many(model, [Transform::IDENTITY; 50]).unwrap() {
        host.renderer.anchor(&crowd, later).unwrap();
    }
    assert!(before[0].is_some() && placed(&mut host, &crowd, [anchor]) == [None]);
    crowd.restore(&saved).unwrap();
    assert_eq!(placed(&mut host, &crowd, [anchor]), before);
    assert_eq!(host.renderer.socket_anchor(&crowd, unit, "tip").unwrap(), anchor);
}
