//! An FBX file is baked or refused, as a source and as its own clip file.

#![no_main]

use throng::bake::{BakeOptions, RecipeEditor, Retarget, bake, starter_recipe};
use throng_fuzz::{exercise, is_chosen, write};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let path = write("model.fbx", input);
    let options = BakeOptions::new().texture_size(64);
    if starter_recipe(&path, &options).is_ok() && is_chosen(input) {
        RecipeEditor::open(&path, &options).unwrap();
        bake(&path, &options).iter().for_each(exercise);
        bake(&path, &options.clips_from(&path).retarget(Retarget::Always)).iter().for_each(exercise);
    }
});
