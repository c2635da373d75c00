//! The pose pass against the CPU's blend of local poses.

use throng::bake::{BakeOptions, bake};
use throng::glam::{Quat, Vec3, vec3};
use throng::{BlendClip, Crowd, LayerPlay, Play, PlayMode, Transform, Turn, UnitId, View};
use throng_asset::data::{LocalPose, NodeData, Span, Track};

use crate::cameras::Camera;
use crate::models::{SOLDIER, SWORD, alone, post, post_data};
use crate::support::{Gpu, Host, furthest, noise};

const SIZE: [u32; 2] = [128, 128];

/// Every blend shows in it, wherever the unit is.
fn exacting_view() -> View {
    Camera::new([0.0, 1.0, 6.0], Vec3::Y, SIZE).perspective().culling(false).max_error(0.0)
}

/// How far the last frame drew a unit from where the crowd says.
fn error_of(host: &mut Host, crowd: &Crowd, unit: UnitId) -> f32 {
    furthest(&host.capture(crowd, unit, 0), &crowd.posed_vertices(unit, 0).unwrap())
}

fn bent(crowd: &mut Crowd, place: Transform) -> UnitId {
    let model = crowd.models().next().unwrap();
    let unit = crowd.spawn(model, place).unwrap();
    crowd.play_layer(unit, 0, LayerPlay::new(Play::new("bow").start(1.0)).below("arm")).unwrap();
    unit
}

fn posts() -> Crowd {
    let mut crowd = Crowd::new();
    crowd.add_model(post());
    crowd
}

#[test]
fn fades_spaces_layers_turns_and_attachments_match_the_cpu_a_month_in() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let mut crowd = Crowd::new();
    crowd.advance(30.0 * 86_400.0).unwrap();
    let [soldier, sword] = [&SOLDIER, &SWORD].map(|model| crowd.add_model((*model).clone()));
    let clips = Vec::from_iter(crowd.clips(soldier).unwrap());
    let place = Transform::from_xyz(3.0, 0.0, -2.0).with_yaw(2.0).with_scale(1.5);
    let giant = crowd.spawn(soldier, place).unwrap();
    let imp = crowd.spawn_attached(soldier, giant, "AP_hand_l").unwrap();
    crowd.set_transform(imp, Transform::IDENTITY.with_scale(0.3)).unwrap();
    let blade = crowd.spawn_attached(sword, imp, "AP_hand_r").unwrap();

    for step in 0..120 {
        let random = |stream| noise(step, stream);
        let clip = |stream| clips[(random(stream) * clips.len() as f32) as usize];
        let mode = [PlayMode::Once, PlayMode::Loop, PlayMode::PingPong][step / 2 % 3];
        let play = Play::new(clip(0)).mode(mode).start(random(1)).speed(4.0 * random(2) - 1.5);
        let space = [3, 4, 5, 6]
            .map(|i| BlendClip::new(clip(i)).weight(random(i + 4)).offset(random(i + 8)));
        let layer =
            LayerPlay::new(play).below(["spine", "pelvis", "neck"][step % 3]).weight(random(3));
        let point = 12.0 * vec3(random(4), random(5), random(6)) - 6.0;
        let unit = [giant, imp][step % 2];
        match step / 2 % 8 {
            0 | 1 => crowd.crossfade(unit, play, 9.0),
            2 => crowd.crossfade(unit, Play::blend(&space), 1.5),
            3 | 4 => crowd.play_layer(unit, 0, layer.fade(1.0).fade_out(2.0)),
            5 if random(7) < 0.5 => crowd.play_layer(unit, 1, layer.additive().fade(0.5)),
            5 => crowd.play_layer(unit, 1, layer.additive_from_rest()),
            6 => crowd.turn_joint(unit, "chest", Turn::rotate(Quat::from_scaled_axis(point / 9.0))),
            _ => crowd.turn_joint(unit, "spine", Turn::look_at(point).weight(random(7)).fade(0.4)),
        }
        .unwrap();
        crowd.advance(0.3 * random(9)).unwrap();
        host.prepare(&crowd, &[exacting_view()]);
        // Before its first call the imp plays from the bone texture, which is less exact.
        for unit in [giant, imp, blade].into_iter().filter(|_| step > 0) {
            let error = error_of(&mut host, &crowd, unit);
            assert!(error < 1e-3, "step {step}, {unit:?}: {error}");
        }
    }
}

#[test]
fn awkward_rigs_blend_as_on_the_cpu() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/throng-bake/tests/cases");
    for name in [
        "centimetre-armature",
        "long-travel",
        "mirrored-prop",
        "quaternion-flips",
        "several-roots",
        "squash-and-stretch",
        "stepped",
        "two-skins-share-joints",
    ] {
        let model = bake(format!("{cases}/{name}.glb"), &BakeOptions::new()).unwrap();
        let (mut crowd, unit) = alone(model.data().clone());
        let clip = crowd.clips(crowd.model_of(unit).unwrap()).unwrap().next().unwrap();
        crowd.crossfade(unit, Play::new(clip).start(0.37).speed(0.0), 1.0).unwrap();
        crowd.advance(0.6).unwrap();
        host.prepare(&crowd, &[exacting_view()]);
        let error = error_of(&mut host, &crowd, unit) / model.bounds().diagonal();
        assert!(error < 1e-3 && host.renderer.stats().posed_units == 1, "{name}: {error}");
    }
}

#[test]
fn a_skeleton_of_many_batches_hands_its_parents_on() {
    // The post's arm, at the end of a chain whose every link follows the arm's own track.
    let mut data = post_data();
    let link = data.meta.nodes[1].clone();
    for parent in 1..100 {
        let rest = LocalPose { translation: Vec3::Y / 50.0, ..link.rest };
        data.meta.nodes.push(NodeData { parent: Some(parent), rest, ..link.clone() });
        data.meta.masks[0].weights.push(1.0);
        let tracks = &mut data.meta.clips[1].tracks;
        let first_key = data.rotation_keys.len();
        data.rotation_keys.extend_from_within(tracks[0].keys.range());
        let keys = Span::new(first_key..data.rotation_keys.len());
        tracks.push(Track { node: parent + 1, keys, ..tracks[0] });
    }
    data.meta.bones[1].node = 100;
    let (mut crowd, unit) = alone(data);
    crowd.play_layer(unit, 0, LayerPlay::new(Play::new("bow").start(0.1)).weight(0.2)).unwrap();
    let mut host = Host::new(Gpu::baseline(), SIZE);
    host.prepare(&crowd, &[exacting_view()]);
    assert!(error_of(&mut host, &crowd, unit) < 1e-3);
    assert!(crowd.posed_bounds(unit).unwrap().min.x < -1.0);
}

#[test]
fn a_fade_interrupted_twice_is_continuous_for_every_vertex() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, unit) = alone(SOLDIER.data().clone());
    let view = Camera::new([0.0, 1.0, 3.0], Vec3::Y, [1024, 1024]).perspective();
    crowd.play(unit, "run").unwrap();
    let mut drawn = |crowd: &Crowd| {
        host.prepare(crowd, &[view]);
        host.capture(crowd, unit, 0)
    };
    // The last fade runs out, so the unit enters the pose pass and leaves it.
    for (clip, seconds) in [("attack", 0.2), ("die", 0.3), ("run", 0.4999), ("", 0.0)] {
        let before = drawn(&crowd);
        if !clip.is_empty() {
            crowd.crossfade(unit, clip, 0.5).unwrap();
        }
        crowd.advance(2e-4).unwrap();
        // The bone texture is within the baked error of the local tracks.
        let is_switch = matches!(clip, "attack" | "");
        let allowed =
            2e-3 + f32::from(is_switch) * SOLDIER.max_error() * SOLDIER.bounds().diagonal();
        let jump = furthest(&before, &drawn(&crowd));
        assert!(jump < allowed, "to {clip:?}: {jump}");
        crowd.advance((seconds - 2e-4_f64).max(0.0)).unwrap();
    }
    assert_eq!(crowd.fading_count(), 0);
}

#[test]
fn a_unit_leaves_the_pose_pass_only_where_that_is_within_a_pixel() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, unit) = alone(SOLDIER.data().clone());
    crowd.play(unit, Play::new("die").start(1.0)).unwrap();
    crowd.crossfade(unit, "cheer", 1.0).unwrap();
    let mut frames_by_posed_units = [0; 2];
    for step in [0.01, 0.1, 0.39, 0.45] {
        crowd.advance(step).unwrap();
        for height in (0..12).map(|octave| 2_f32.powi(octave)) {
            host.prepare(
                &crowd,
                &[Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(height)],
            );
            frames_by_posed_units[host.renderer.stats().posed_units] += 1;
            let error_px = error_of(&mut host, &crowd, unit) * SIZE[1] as f32 / height;
            assert!(error_px < 1.0, "{error_px} pixels in a view {height} high");
        }
    }
    assert!(frames_by_posed_units.iter().all(|&frames| frames > 10), "{frames_by_posed_units:?}");
}

#[test]
fn past_the_budget_the_smallest_fall_back_and_are_counted() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let mut crowd = posts();
    // Of 600 in view, 30 are larger than the rest, which tie. Two more cannot be seen.
    let place = |index| Transform::IDENTITY.with_scale(if index % 20 == 7 { 2.0 } else { 1.0 });
    let units = Vec::from_iter((0..600).map(|index| bent(&mut crowd, place(index))));
    bent(&mut crowd, Transform::from_xyz(99.0, 0.0, 0.0).with_scale(3.0));
    let hidden = bent(&mut crowd, Transform::IDENTITY.with_scale(3.0));
    crowd.set_hidden(hidden, true).unwrap();
    let view = Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(8.0);
    for room in [0, 30, 333, 600, 601] {
        // A post has two joints.
        host.renderer.set_pose_budget(room * 2 * 48);
        host.prepare(&crowd, &[view]);
        let (stats, posed) = (host.renderer.stats(), room.min(600) as usize);
        assert_eq!(
            (stats.posed_units, stats.pose_overflow, stats.units.visible),
            (posed, 600 - posed, 600)
        );
        for (index, &unit) in units.iter().enumerate().filter(|_| room == 30).take(60) {
            assert_eq!(error_of(&mut host, &crowd, unit) < 1e-3, index % 20 == 7);
        }
    }
}

#[test]
fn what_only_the_true_pose_brings_into_view_is_drawn_by_both_rasterizers() {
    let mut host = Host::new(Gpu::full(), SIZE);
    let mut crowd = posts();
    let model = crowd.models().next().unwrap();
    let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
    crowd.turn_joint(unit, "post", Turn::rotate(Quat::from_rotation_z(1.5))).unwrap();
    let held = crowd.spawn_attached(model, unit, "tip").unwrap();
    // The end of the fallen post; then the end of what it carries, with the post out of view.
    for (x, hide_held) in [(-1.8, true), (-3.8, false)] {
        crowd.set_hidden(held, hide_held).unwrap();
        let view = Camera::new([x, 0.0, 9.0], [x, 0.0, 0.0], [16, 16]).orthographic(1.0);
        let pictures = host.on_both_paths(|host| host.render(&crowd, &[view.fixed_level(0)]));
        assert!(pictures[0].drawn() > 40 && pictures[0].differing(&pictures[1], 2) < 0.05);
    }
}

#[test]
fn a_blend_is_uploaded_once_and_other_units_pay_nothing_for_it() {
    let [few, many] = [300, 30_000].map(|count| {
        let mut host = Host::new(Gpu::baseline(), SIZE);
        let (mut crowd, unit) = alone(post_data());
        crowd.spawn_many(crowd.model_of(unit).unwrap(), vec![Transform::IDENTITY; count]).unwrap();
        let frame = |host: &mut Host, crowd: &mut Crowd| {
            crowd.advance(0.01).unwrap();
            host.prepare(crowd, &[exacting_view()]);
            host.renderer.stats()
        };
        frame(&mut host, &mut crowd);
        let plain = frame(&mut host, &mut crowd);
        for unit in Vec::from_iter(crowd.units().take(200)) {
            crowd.crossfade(unit, "march", 9.0).unwrap();
            crowd.set_root_motion(unit, throng::RootMotion::Ignore).unwrap();
        }
        frame(&mut host, &mut crowd);
        let blended = frame(&mut host, &mut crowd);
        assert!(blended.posed_units == 200 && blended.upload_bytes < plain.upload_bytes + 64);
        blended.memory.total_bytes() - plain.memory.total_bytes()
    });
    assert!(few.abs_diff(many) < 4096, "{few}, {many}");
}
