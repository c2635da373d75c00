//! A recipe is baked or refused, and any that is valid can be edited.

#![no_main]

use std::sync::Once;

use throng::bake::{BakeError, BakeOptions, RecipeEditor, RecipeEvent};
use throng_fuzz::{exercise, is_chosen, write};

/// An edit may be impossible for the model, but never for the way that the recipe is written.
fn check(outcome: Result<(), BakeError>) {
    if let Err(message) = outcome.map_err(|error| error.to_string()) {
        assert!(!message.contains("not TOML") && !message.contains("in its text"), "{message}");
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static SOURCES: Once = Once::new();
    SOURCES.call_once(|| {
        for name in ["a.glb", "b.glb"] {
            write(name, include_bytes!("../../crates/throng-bake/tests/cases/rigid-prop.glb"));
        }
        write("a.ktx2", include_bytes!("../../crates/throng-bake/tests/images/uastc.ktx2"));
    });
    let options = BakeOptions::new();
    let Ok(mut editor) = RecipeEditor::open(write("a.toml", input), &options) else { return };
    if is_chosen(input) {
        editor.bake(&options).iter().for_each(exercise);
    }
    check(editor.set_fps(editor.fps().xor(Some(24.0))));
    check(editor.set_root_motion(0, !editor.has_root_motion(0)));
    check(editor.add_event(0, &RecipeEvent::new("hit", 0.0)));
    check(editor.remove_event(0, 0));
    let (socket, part) =
        (editor.sockets().last().map(String::from), editor.parts().last().map(String::from));
    check(socket.map_or(Ok(()), |socket| editor.remove_socket(&socket)));
    check(part.map_or(Ok(()), |part| editor.set_left_out(&part, !editor.is_left_out(&part))));
});
