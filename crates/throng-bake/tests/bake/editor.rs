//! Editing a recipe from a program.

use proptest::prelude::*;
use throng_asset::Model;
use throng_bake::{BakeOptions, RecipeEditor, RecipeEvent, bake};

use crate::recipe::{dressed, library};
use crate::support::*;

/// One recipe in each way that TOML allows, with a comment wherever one can go.
const STYLES: [&str; 5] = [
    "",
    "# 1\nfps = 30 # 2\n# 3\nleave_out = [ # 4\n  'hat' # 5\n  # 6\n] # 7\n\n# 8\n[[clip]] # 9\n\
     name = 'wave' # 10\n# 11\n[[clip.events]] # 12\n# 13\nname = 'a' # 14\ntime = 1\n\
     [clip.root_motion] # 15\nturn = true # 16\n\n# 17\n[[socket]] # 18\n# 19\nnode = 'arm' # 20\n# 21",
    "max-error = 0.01 # 1\nleave-out = 'hat' # 2\nsocket = 'arm' # 3\nonly_listed_clips = true\n\
     clip = [ # 4\n{ from = 2 }, # 5\n{ from = 0, start = 0.5, root-motion.turn = true }, # 6\n\
     { from = 0, events = { name = 'a', time = 1 } } # 7\n]\n",
    "socket = ['hips', { node = 'arm' }] # 1\n# 2\n[clip] # 3\nname = 'wave'\n# 4\n\
     root_motion.turn = true # 5\n# 6\nevents.name = 'a' # 7\nevents.time = 1\n[levels] # 8\n",
    "# 1\nclip.name = 'wave' # 2\n# 3\nclip.loop = true # 4\n# 5\nsocket.node = 'arm' # 6\nfps = 9\n",
];

fn open(folder: &Folder, recipe: &str) -> RecipeEditor {
    folder.write("figure.toml", format!("source = 'figure.glb'\n{recipe}"));
    RecipeEditor::open(folder.write("figure.glb", dressed().glb()), &BakeOptions::new()).unwrap()
}

fn comments(text: &str) -> Vec<&str> {
    let mut found = Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once('#')?.1)));
    found.sort_unstable();
    found
}

/// All that the editor shows.
#[derive(Debug, PartialEq)]
struct Settings {
    fps: Option<f32>,
    max_error: f32,
    clips: Vec<(Option<bool>, bool, Vec<RecipeEvent>)>,
    sockets: Vec<String>,
    has_hat: bool,
}

impl Settings {
    fn of(editor: &RecipeEditor) -> Self {
        let clip = |clip| (editor.looping(clip), editor.has_root_motion(clip), editor.events(clip));
        Self {
            fps: editor.fps(),
            max_error: editor.max_error(),
            clips: (0..3).map(clip).collect(),
            sockets: editor.sockets().map(String::from).collect(),
            has_hat: !editor.is_left_out("hat"),
        }
    }

    /// Makes one change here and in the editor. No two events of a run have the same `seconds`.
    fn change(
        &mut self,
        editor: &mut RecipeEditor,
        (kind, clip, on): (u8, usize, bool),
        seconds: f32,
    ) {
        let (looping, root_motion, events) = &mut self.clips[clip];
        let node = ["arm", "hips", "hat"][clip];
        match kind {
            0 => {
                self.fps = on.then_some(29.97);
                editor.set_fps(self.fps)
            }
            1 => {
                self.max_error = seconds;
                editor.set_max_error(seconds)
            }
            2 => editor.set_looping(clip, *looping.insert(on)),
            3 => {
                *root_motion = on;
                editor.set_root_motion(clip, on)
            }
            4 => {
                let event = RecipeEvent::new("a\"]\n", seconds).int(-3).float(0.1).string("é\\");
                events
                    .insert(events.partition_point(|other| other.time() < seconds), event.clone());
                editor.add_event(clip, &event)
            }
            5 if !events.is_empty() => {
                let index = if on { events.len() - 1 } else { 0 };
                _ = events.remove(index);
                editor.remove_event(clip, index)
            }
            6 if self.sockets.iter().any(|socket| socket == node) => {
                self.sockets.retain(|socket| socket != node);
                editor.remove_socket(node)
            }
            6 => {
                self.sockets.push(node.into());
                editor.add_socket(node)
            }
            _ => {
                self.has_hat = on;
                editor.set_left_out("hat", !on)
            }
        }
        .unwrap_or_else(|error| panic!("{error} after\n{}", editor.text()));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_edits_do_what_they_say_and_keep_every_comment(
        style in 0..STYLES.len(),
        changes in prop::collection::vec((0..8_u8, 0..3_usize, any::<bool>()), 1..12),
    ) {
        let mut editor = open(&Folder::new(), STYLES[style]);
        let mut expected = Settings::of(&editor);
        for (step, change) in changes.into_iter().enumerate() {
            expected.change(&mut editor, change, 0.013 + 0.07 * step as f32);
            prop_assert_eq!(&Settings::of(&editor), &expected, "{}", editor.text());
            prop_assert_eq!(comments(editor.text()), comments(STYLES[style]), "{}", editor.text());
        }
    }
}

#[test]
fn edits_read_as_if_typed() {
    let mut editor = open(
        &Folder::new(),
        "# fps = 30\nleave_out = [\n    # \"hat\",\n]\n\n[[clip]]  # Ours.\nname = 'wave'\nloop = false  # Why.\n",
    );
    let before = editor.text().to_string();
    editor.set_fps(Some(24.0)).unwrap();
    editor.set_left_out("hat", true).unwrap();
    editor.add_socket("arm").unwrap();
    let mut undone = editor.clone();
    editor.set_looping(0, true).unwrap();
    editor.add_event(0, &RecipeEvent::new("hit", 0.55).int(12)).unwrap();
    editor.set_root_motion(2, true).unwrap();
    let expected = r#"source = 'figure.glb'
# fps = 30
fps = 24.0
leave_out = [
    # "hat",
    "hat",
]

[[clip]]  # Ours.
name = 'wave'
loop = true  # Why.
events = [
    { name = "hit", time = 0.55, int = 12 },
]

[[socket]]
node = "arm"

[[clip]]
from = 2
root_motion = true
"#;
    assert_eq!(editor.text(), expected);

    undone.set_fps(None).unwrap();
    undone.set_left_out("hat", false).unwrap();
    undone.remove_socket("arm").unwrap();
    assert!(undone.text() == before && !undone.is_modified(), "{}", undone.text());
}

#[test]
fn an_edit_that_fails_says_why_and_changes_nothing() {
    let mut editor = open(&Folder::new(), "leave_out = 'hat'");
    for (outcome, cause) in [
        (editor.set_fps(Some(f32::NAN)), "a number"),
        (editor.set_max_error(0.0), "above 0"),
        (editor.set_looping(3, true), "no clip 3"),
        (editor.add_event(1, &RecipeEvent::new("late", 1.5)), "past the clip's end"),
        (editor.remove_event(1, 0), "no event 0"),
        (editor.add_socket("hip"), "nearest is \"hips\""),
        (editor.remove_socket("AP_hand"), "socket_prefix"),
        (editor.set_left_out("body", true), "no part to bake"),
        (editor.set_left_out("hats", false), "nearest is \"hat\""),
    ] {
        assert_says(outcome.unwrap_err(), &["figure.toml", cause]);
    }
    assert!(!editor.is_modified());
}

#[test]
fn the_preview_is_what_the_saved_recipe_bakes_and_options_are_written_in() {
    let event_names = |model: &Model| {
        Vec::from_iter(model.clip_at(0).unwrap().events().map(|event| event.name().to_string()))
    };
    for recipe in [None, Some("only_listed_clips = true\nclip = { name = 'wave', fps = 3 }")] {
        let folder = Folder::new();
        let source = folder.write("figure.glb", dressed().glb());
        recipe.map(|text| folder.write("figure.toml", format!("source = 'figure.glb'\n{text}")));
        let clips = folder.write("clips/more.glb", library().glb());
        let options = BakeOptions::new().fps(20.0).socket("arm").clips_from(clips);
        let mut editor = RecipeEditor::open(&source, &options).unwrap();
        let preview = editor.bake(&BakeOptions::new()).unwrap();
        assert!(preview.to_bytes() == bake(&source, &options).unwrap().to_bytes());

        editor.add_event(0, &RecipeEvent::new("hit", 1.0)).unwrap();
        editor.remove_event(0, 0).unwrap();
        let preview = editor.bake(&BakeOptions::new()).unwrap();
        assert_eq!(event_names(&preview), ["hit", "late"]);
        assert_eq!(editor.path().exists(), recipe.is_some());
        editor.save().unwrap();
        assert!(preview.to_bytes() == bake(&source, &BakeOptions::new()).unwrap().to_bytes());
        assert!(!editor.is_modified());
    }
}

#[test]
fn saving_keeps_line_endings_and_what_others_have_written() {
    let folder = Folder::new();
    let mut editor = open(&folder, "fps = 1\r\n");
    editor.set_fps(Some(2.0)).unwrap();
    editor.save().unwrap();
    let read = || std::fs::read_to_string(folder.path("figure.toml")).unwrap();
    assert_eq!(read(), "source = 'figure.glb'\r\nfps = 2.0\r\n");

    folder.write("figure.toml", "# Theirs.");
    assert_says(editor.save().unwrap_err(), &["figure.toml", "would lose"]);
    assert_eq!(read(), "# Theirs.");
}
