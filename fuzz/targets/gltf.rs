//! A glTF file is baked or refused, and its starter recipe is valid.

#![no_main]

use throng::bake::{BakeOptions, RecipeEditor, bake, starter_recipe};
use throng_fuzz::{exercise, glb, is_chosen, write};

/// Mends a `.glb` file's lengths, which most changes to its JSON would break.
fn mended(input: &[u8]) -> Option<Vec<u8>> {
    let chunks = input.strip_prefix(b"glTF\x02")?.get(15..)?;
    let tag = chunks.windows(4).position(|word| word == b"BIN\0")?;
    Some(glb(&chunks[..tag.checked_sub(4)?], &chunks[tag + 4..]))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let path = write("model.glb", mended(input).as_deref().unwrap_or(input));
    let options = BakeOptions::new().texture_size(64);
    if starter_recipe(&path, &options).is_ok() && is_chosen(input) {
        RecipeEditor::open(&path, &options).unwrap();
        bake(&path, &options).iter().for_each(exercise);
    }
});
