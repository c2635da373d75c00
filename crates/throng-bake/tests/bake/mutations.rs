//! Files with a few seeded, random changes are baked or refused, and never panic.

use proptest::prelude::*;
use proptest::sample::Index;
use throng_bake::{BakeOptions, bake, starter_recipe};

use crate::recipe::dressed;
use crate::support::*;

const RECIPE: &str = "source = 'figure.glb'\nscale = 0.5\nleave_out = ['hat']\nlevels.automatic = false\n\
    [[clip]]\nfrom = 0\nstart = 0.25\nend = 1.5\nfps = 10\nroot_motion = { turn = true }\n\
    events = [{ name = 'hit', time = 0.5, int = 2 }]\n\
    [[socket]]\nnode = 'arm'\ntranslation = [0, 1, 0]\n[[material]]\nname = 'cloth'\ncolor = '#ff8000'\n";

/// Mostly the bytes that numbers and structure are made of.
fn changes() -> impl Strategy<Value = Vec<(Index, u8)>> {
    let byte =
        prop_oneof![3 => prop::sample::select(&b"0123456789-.e,'\"[]{}\n"[..]), 1 => any::<u8>()];
    prop::collection::vec((any::<Index>(), byte), 1..3)
}

fn changed(mut bytes: Vec<u8>, changes: &[(Index, u8)]) -> Vec<u8> {
    changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
    bytes
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_changed_model_is_baked_or_named_in_an_error(changes in changes()) {
        let folder = Folder::new();
        let source = folder.write("figure.glb", changed(dressed().glb(), &changes));
        if let Err(error) = starter_recipe(source, &BakeOptions::new()) {
            assert_says(error, &["figure.glb"]);
        }
    }

    #[test]
    #[cfg(feature = "fbx")]
    fn a_changed_fbx_file_is_baked_or_named_in_an_error(changes in changes()) {
        let folder = Folder::new();
        let source = folder.write("flag.fbx", changed(crate::fbx::FLAG.into(), &changes));
        if let Err(error) = starter_recipe(source, &BakeOptions::new()) {
            assert_says(error, &["flag.fbx"]);
        }
    }

    #[test]
    fn a_changed_recipe_is_baked_or_named_in_an_error(changes in changes()) {
        let folder = Folder::new();
        folder.write("figure.glb", dressed().glb());
        let recipe = folder.write("figure.toml", changed(RECIPE.into(), &changes));
        if let Err(error) = bake(recipe, &BakeOptions::new()) {
            assert_says(error, &["figure."]);
        }
    }
}
