//! Cameras, clips, the crowd's size and the overlays.

use egui::vec2;
use throng::Sighting;

use super::*;

#[test]
fn the_camera_frames_a_model_of_any_size_and_follows_the_mouse_and_keys() {
    for scale in ["0.001", "1000"] {
        let mut desk = Desk::new(&format!("--scale {scale}"));
        let (stage, viewport) = (&desk.viewer().stage, desk.viewer().views.viewports[0]);
        let vertices = stage.crowd().posed_vertices(stage.focus().unwrap(), 0).unwrap();
        let points = Vec::from_iter(vertices.iter().map(|&at| viewport.project(at).unwrap()));
        let seen = egui::Rect::from_points(&points);
        assert!(viewport.rect.contains_rect(seen) && seen.height() > 0.5 * viewport.rect.height());

        let (middle, start) = (viewport.rect.center(), *desk.viewer().views.camera());
        desk.drag(PointerButton::Primary, middle, middle + vec2(100.0, 0.0));
        let orbited = *desk.viewer().views.camera();
        assert!(orbited.yaw < start.yaw - 0.3 && orbited.target == start.target);

        // What was under the pointer stays under it.
        desk.drag(PointerButton::Middle, middle, middle + vec2(60.0, 40.0));
        let moved = desk.viewer().views.viewports[0].project(start.target).unwrap();
        assert!(moved.distance(middle + vec2(60.0, 40.0)) < 1.0, "{moved:?}");

        let eye = desk.viewer().views.camera().eye();
        desk.drag(PointerButton::Secondary, middle, middle + vec2(80.0, 0.0));
        let looked = *desk.viewer().views.camera();
        assert!(looked.eye().distance(eye) < 1e-3 * start.distance && looked.yaw < orbited.yaw);

        desk.harness.key_down(Key::W);
        desk.settle();
        desk.harness.key_up(Key::W);
        desk.harness.event(Event::Zoom(2.0));
        desk.settle();
        let flown = *desk.viewer().views.camera();
        assert!(
            (flown.target - looked.target).normalize().dot((looked.target - eye).normalize())
                > 0.99
        );
        assert!((flown.distance / start.distance - 0.5).abs() < 1e-3);

        desk.press(Modifiers::NONE, Key::Home);
        let framed = desk.viewer().views.camera();
        assert_eq!((framed.target, framed.distance), (start.target, start.distance));
    }
}

#[test]
fn clips_fade_into_each_other_and_the_timeline_scrubs_them() {
    let mut desk = Desk::new("");
    assert_eq!(desk.playhead().0, "idle");
    desk.type_into("Fade", "2");
    desk.click("attack");
    assert_eq!(desk.playhead().0, "attack");
    assert!(desk.viewer().stage.playback().unwrap().weight < 0.5 && desk.says("fading in"));
    desk.click("Fade back");
    assert_eq!(desk.playhead().0, "idle");
    desk.press(Modifiers::NONE, Key::ArrowDown);
    assert_eq!(desk.playhead().0, "walk");

    desk.drag(PointerButton::Primary, desk.on_timeline(0.1), desk.on_timeline(0.5));
    let walk = desk.viewer().stage.model().clip("walk").unwrap();
    let (half, scrubbed) = (walk.duration() / 2.0, desk.playhead().1);
    let next_frame = walk.frame_times().find(|&time| time > half + 0.01).unwrap();
    assert!((scrubbed - half).abs() < 0.005, "{scrubbed}");
    desk.press(Modifiers::NONE, Key::ArrowLeft);
    assert!((desk.playhead().1 - 31.0 / 60.0).abs() < 1e-4);
    desk.press(Modifiers::NONE, Key::ArrowRight);
    desk.press(Modifiers::SHIFT, Key::ArrowRight);
    assert!((desk.playhead().1 - next_frame).abs() < 1e-4);
    desk.click("footstep at 0.800 s");
    assert!((desk.playhead().1 - 0.8).abs() < 1e-3);
    desk.press(Modifiers::NONE, Key::Space);
    assert!((desk.playhead().1 - 0.8).abs() > 0.05);

    desk.type_into("Search clips", "CHE");
    assert_eq!(desk.playhead().0, "cheer");
    assert!(desk.harness.query_by_label("run").is_none());
}

#[test]
fn a_crowd_is_split_picked_and_held_at_a_level() {
    let mut desk = Desk::new("");
    let set_count = |desk: &mut Desk, count: f64| {
        desk.harness.get_by_role_and_label(Role::Slider, "Units").set_value_accesskit(count);
        desk.settle();
    };
    set_count(&mut desk, 1e6);
    assert_eq!(desk.viewer().stage.crowd().len(), 1_000_000);
    set_count(&mut desk, 9.0);
    desk.click("Split in 2");
    desk.click("Level 1");
    let views = desk.draw().views;
    assert_eq!(Vec::from_iter(views.iter().map(|view| &view.units.levels[..])), [[0, 9]; 2]);

    desk.click("Rest pose");
    let stage = &desk.viewer().stage;
    let chest = stage.crowd().transform(stage.grid.units[2]).unwrap().position.with_y(1.2);
    let point = desk.viewer().views.viewports[1].project(chest).unwrap();
    desk.drag(PointerButton::Primary, point, point);
    assert_eq!(desk.draw().views[1].sighting, Some(Sighting::Visible(1)));
    assert!(desk.says("3 of 9") && desk.says("at level 1; at level 1"));

    desk.press(Modifiers::NONE, Key::F1);
    assert!(desk.says("Units: 9") && desk.says("Level 1: 9"));
}

#[test]
fn each_overlay_adds_to_the_picture() {
    let mut desk = Desk::new("");
    let shapes = |desk: &Desk| {
        let viewport = desk.viewer().views.viewports[0].rect;
        desk.harness.output().shapes.iter().filter(|shape| shape.clip_rect == viewport).count()
    };
    assert_eq!(shapes(&desk), 0);
    desk.click("Bounds");
    assert_eq!(shapes(&desk), 12);
    // Three axes and a name on its plate, for each hand.
    desk.click("Sockets");
    assert_eq!(shapes(&desk), 12 + 2 * 5);
    desk.click("Skeleton");
    let joints = desk.viewer().stage.model().joint_count();
    assert!(shapes(&desk) >= 22 + 2 * joints);

    desk.click("Bone texture");
    let frames = desk.viewer().stage.model().clip("idle").unwrap().frame_count();
    assert!(desk.says(&format!("{frames} frames across, {joints} joints down")));
    let textures = desk.harness.ctx.tex_manager();
    assert!(textures.read().allocated().any(|(_, meta)| meta.resolution == [frames, 3 * joints]));
}

#[test]
fn the_picture_follows_the_scale_factor_and_survives_having_no_room() {
    let mut desk = Desk::new("--wall 1");
    desk.harness.set_pixels_per_point(1.5).set_size(vec2(800.0, 500.0));
    desk.settle();
    let viewport = desk.viewer().views.viewports[0];
    let size_px = egui::Vec2::from(viewport.view.size().map(|side| side as f32));
    assert!((size_px - 1.5 * viewport.rect.size()).length() < 1.5);
    assert_eq!(desk.draw().units.visible, 1);

    desk.harness.set_size(vec2(40.0, 30.0));
    desk.settle();
    assert!(desk.viewer().views.viewports.is_empty());
    desk.draw();
}

#[test]
fn the_timeline_is_clear_of_the_panels_in_a_small_window() {
    let mut desk = Desk::new("");
    desk.harness.set_size(egui::vec2(960.0, 540.0));
    desk.settle();
    let (timeline, tab) = (desk.widget("Timeline").rect(), desk.widget("Bake settings").rect());
    assert!(timeline.left() >= 0.0 && timeline.right() <= 960.0 && timeline.bottom() <= 540.0);
    desk.drag(PointerButton::Primary, desk.on_timeline(0.98), desk.on_timeline(0.98));
    let (clip, seconds) = desk.viewer().stage.playhead().unwrap();
    assert!((seconds / clip.duration() - 0.98).abs() < 0.01 && timeline.right() > tab.left());
}
