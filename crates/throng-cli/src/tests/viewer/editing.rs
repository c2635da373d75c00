//! From an open file to a saved recipe, and what happens when files change.

use std::path::Path;
use std::sync::Arc;

use throng::Model;

use super::*;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Desk {
    fn drop_file(&mut self, name: &str) {
        let file = Arc::new(Dropped(self.path(name)));
        self.harness.input_mut().dropped_files.push(file);
        self.settle();
    }

    fn model(&self) -> &Model {
        self.viewer().stage.model()
    }

    fn leave_out_helmet(&mut self) {
        self.click("Bake settings");
        self.click("helmet");
        let stage = &self.viewer().stage;
        // It is gone at once: hidden, unless the bake has been quicker still.
        assert_ne!(stage.crowd().is_part_hidden(stage.focus().unwrap(), "helmet"), Ok(false));
        self.finish_baking();
        assert!(self.model().part_index("helmet").is_err());
    }
}

fn events(model: &Model, clip: &str) -> Vec<String> {
    let events = model.clip(clip).unwrap().events();
    events
        .map(|event| format!("{} {:.2} {}", event.name(), event.time(), event.payload().int))
        .collect()
}

#[test]
fn edits_are_baked_and_saved_with_the_recipes_comments() {
    let mut desk = Desk::new("--clip attack");
    desk.drag(PointerButton::Primary, desk.on_timeline(0.25), desk.on_timeline(0.25));
    desk.type_into("Event integer", "12");
    desk.type_into("Event name", "whoosh");
    assert!(desk.says("whoosh at 0.300 s"));
    desk.click("Bake settings");
    desk.click("Loop");
    desk.click("Root motion");
    desk.type_into("Frame rate", "10");
    desk.type_into("Find a node", "hea");
    desk.click("Add head");
    desk.click("helmet");
    // It has to wait for the bake.
    desk.click("Save baked file");
    desk.finish_baking();
    assert_eq!(desk.read("soldier.toml"), RECIPE);
    assert_eq!(desk.playhead().0, "attack");
    assert!((desk.playhead().1 - 0.3).abs() < 0.005);

    let baked = Model::load(desk.path("soldier.throng")).unwrap();
    let attack = baked.clip("attack").unwrap();
    assert_eq!(events(&baked, "attack"), ["whoosh 0.30 12", "strike 0.53 0"]);
    assert_eq!(
        (attack.is_looping(), attack.has_root_motion(), attack.frame_count()),
        (true, true, 13)
    );
    assert!(baked.socket_index("head").is_ok() && baked.part_index("helmet").is_err());
    assert_eq!(desk.model().to_bytes(), baked.to_bytes());

    desk.press(Modifiers::COMMAND, Key::S);
    assert!(RECIPE.lines().all(|line| desk.read("soldier.toml").contains(line)));
    let again = throng::bake::bake(desk.path("soldier.glb"), &Default::default()).unwrap();
    assert_eq!(again.to_bytes(), baked.to_bytes());
    desk.finish_baking();
    assert!(desk.says("Saved ") && !desk.says("Reloaded"));
}

#[test]
fn an_event_is_moved_changed_and_removed_and_undo_works_across_a_save() {
    let mut desk = Desk::new("--clip attack");
    let mark = desk.widget("strike at 0.533 s").rect().center();
    desk.drag(PointerButton::Primary, mark, egui::pos2(desk.on_timeline(0.75).x, mark.y));
    desk.type_into("Event name", "slash");
    desk.finish_baking();
    assert_eq!(events(desk.model(), "attack"), ["slash 0.90 0"]);

    desk.click("Remove event");
    desk.click("Save recipe");
    assert!(!desk.says("slash at"));
    for _ in 0..3 {
        desk.press(Modifiers::COMMAND, Key::Z);
    }
    desk.click("Save recipe");
    assert_eq!(desk.read("soldier.toml"), RECIPE);
    desk.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert!(desk.says("strike at 0.900 s"));
}

#[test]
fn a_changed_file_reloads_and_a_broken_one_leaves_the_old_model() {
    let mut desk = Desk::new("--clip run");
    desk.write("soldier.toml", format!("scael = 2\n{RECIPE}"));
    desk.finish_baking();
    assert!(desk.says("soldier.toml") && desk.says("scael"));
    let height = desk.model().bounds().size().y;

    desk.write("soldier.toml", format!("scale = 2\n{RECIPE}"));
    let shows_progress = |_| {
        desk.harness.step();
        desk.says("Baking: ")
    };
    assert!((0..16).any(shows_progress));
    desk.finish_baking();
    assert!(!desk.says("scael") && (desk.model().bounds().size().y / height - 2.0).abs() < 1e-3);
    assert_eq!(desk.playhead().0, "run");

    // An export that fails and is done again loses no unsaved edit.
    desk.leave_out_helmet();
    desk.write("soldier.glb", &throng::builtin::SOLDIER[..5000]);
    desk.finish_baking();
    assert!(desk.says("The last good bake is shown") && desk.says("soldier.glb"));
    assert_eq!(desk.draw().units.visible, 1);
    desk.write("soldier.glb", throng::builtin::SOLDIER);
    desk.finish_baking();
    assert!(desk.says("Reloaded soldier.glb") && !desk.says("The last good bake"));
    assert!(
        desk.model().part_index("helmet").is_err() && desk.viewer().document.has_unsaved_edits()
    );
}

#[test]
fn a_recipe_changed_under_unsaved_edits_loses_neither() {
    let mut desk = Desk::new("");
    desk.leave_out_helmet();
    let theirs = format!("fps = 12\n{RECIPE}");
    desk.write("soldier.toml", &theirs);
    desk.finish_baking();
    desk.click("Save recipe");
    assert!(desk.says("saving would lose"));
    desk.click("Save mine under a new name");
    desk.finish_baking();
    assert_eq!(desk.read("soldier.toml"), theirs);
    assert!(desk.read("soldier.1.toml").contains("helmet"));
    assert_eq!(desk.viewer().document.path(), desk.path("soldier.1.toml"));
}

#[test]
fn another_file_opens_only_once_the_edits_are_dealt_with() {
    let mut desk = Desk::new("");
    desk.write("sword.glb", throng::builtin::SWORD);
    desk.write("notes.glb", "not a model");
    desk.leave_out_helmet();
    assert!(!desk.harness.state_mut().may_close());
    desk.settle();
    desk.click("Cancel");

    desk.drop_file("notes.glb");
    desk.click("Open it");
    desk.click("Discard");
    desk.finish_baking();
    assert!(desk.says("notes.glb") && desk.viewer().document.has_unsaved_edits());

    desk.drop_file("sword.glb");
    desk.click("Open it");
    desk.click("Save");
    desk.finish_baking();
    assert!(desk.read("soldier.toml").contains("helmet"));
    assert_eq!((desk.draw().units.visible, desk.model().name()), (1, "sword"));

    desk.press(Modifiers::COMMAND, Key::O);
    desk.click("soldier.glb");
    desk.finish_baking();
    assert_eq!(desk.playhead().0, "idle");
    assert!(desk.harness.state_mut().may_close());
}

#[test]
fn clips_are_dropped_chosen_renamed_trimmed_and_paired_without_typing_toml() {
    let mut desk = Desk::new("--clip attack");
    desk.write("moves.glb", throng::builtin::SOLDIER);
    let own_clips = desk.model().clips().len();
    desk.click("Bake settings");
    desk.type_into("Clip name", "thrust");
    desk.type_into("Trim end", "0.8");
    desk.type_into("Model scale", "2");
    desk.click("Faces -Z");
    desk.finish_baking();
    assert!((desk.model().clip("thrust").unwrap().duration() - 0.8).abs() < 1e-3);

    desk.drop_file("moves.glb");
    desk.click("Add its clips");
    desk.finish_baking();
    desk.click("Clips");
    desk.click("Name clips after their files");
    desk.click("always");
    desk.click("Bake moves|run");
    desk.finish_baking();
    assert!(desk.says("moves.glb: retargeted") && desk.says("Notes: 1"));
    assert!(
        desk.model().clips().len() == 2 * own_clips - 1 && desk.model().clip("moves|run").is_err()
    );

    desk.click("Clips to bake");
    desk.harness.run_steps(10);
    desk.click("Pair of head");
    desk.click("(none)");
    desk.click("Save recipe");
    let recipe = desk.read("soldier.toml");
    for line in ["head = false", "scale = 2.0", "facing = 180.0", "retarget = \"always\""] {
        assert!(recipe.contains(line), "{recipe}");
    }
}

#[test]
fn a_socket_is_moved_with_a_prop_on_it() {
    let mut desk = Desk::new("");
    let hand = |desk: &Desk| desk.model().rest_pose().socket(1).unwrap().w_axis;
    let before = hand(&desk);
    desk.click("Bake settings");
    desk.click("AP_hand_r");
    desk.harness.run_steps(10);
    desk.click("Prop: none");
    desk.click("The built-in sword");
    desk.finish_baking();
    desk.click("The model's axes");
    desk.type_into("Move Y of AP_hand_r", "0.25");
    desk.finish_baking();
    assert!((hand(&desk) - before).abs_diff_eq(0.25 * throng::glam::Vec4::Y, 2e-3));
    assert!(desk.says("Prop: sword") && desk.draw().units.visible == 2);
}
