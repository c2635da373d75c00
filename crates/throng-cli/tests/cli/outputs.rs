//! What every command that writes must keep.

use throng::sprite::{Bitmap, Rgba};

use crate::support::*;

fn png() -> Vec<u8> {
    Bitmap::from_fn([4, 2], |_, _| Rgba::WHITE).to_png().unwrap()
}

#[test]
fn no_output_replaces_an_input_or_a_file_of_another_kind() {
    let folder = folder_with_triangles(&["a", "b"]);
    folder.json("bake a.gltf -o baked.throng");
    folder.write("x.glb", throng::builtin::SWORD);
    folder.write("no_extension", throng::builtin::SWORD);
    folder.write("b.toml", "source = 'b.gltf'");
    folder.write("art/sky.png", png());
    folder.write("photo.JPG", b"\xff\xd8\xff");
    for (command, kept, why) in [
        ("bake -o x.glb a.gltf", "x.glb", "is a model"),
        ("bake -o b.gltf a.gltf", "b.gltf", "is a model"),
        ("bake -o no_extension a.gltf", "no_extension", "is a model"),
        ("bake -o b.toml a.gltf", "b.toml", "is a recipe"),
        ("bake -o art/sky.png a.gltf", "art/sky.png", "is a PNG"),
        ("pose x.glb --obj x.glb", "x.glb", "an input"),
        ("pose a.gltf --obj a.bin", "a.bin", "an input"),
        ("pose a.gltf --obj baked.throng", "baked.throng", "is a baked model"),
        ("render x.glb -o ./x.glb", "x.glb", "an input"),
        ("render a.gltf -o photo.JPG", "photo.JPG", "is an image"),
        ("render a.gltf --environment art/sky.png -o art/sky.png", "art/sky.png", "an input"),
        ("render x.glb --attach hand=a.gltf -o a.bin", "a.bin", "an input"),
        ("view a.gltf --screenshot a.gltf", "a.gltf", "an input"),
        ("bench crowd a.gltf --screenshot x.glb", "x.glb", "is a model"),
        ("bench sprites --count 1 --size 8x8 --frames 1 --screenshot x.glb", "x.glb", "is a model"),
        ("atlas art -o x.glb", "x.glb", "is a model"),
        ("atlas art -o baked.throng", "baked.throng", "is a baked model"),
    ] {
        let before = folder.read(kept);
        folder.fails(command, 1, &[kept, why]);
        assert!(folder.read(kept) == before, "{command}");
    }
}

#[test]
fn an_output_replaces_an_earlier_one_whatever_its_name() {
    let folder = folder_with_triangles(&["a"]);
    folder.write("empty.png", "");
    for command in ["bake a.gltf -o odd.glb", "pose a.gltf --obj a.obj", "bake a.gltf -o empty.png"]
    {
        assert_eq!(folder.json(command), folder.json(command));
    }
}

#[test]
fn an_atlas_does_not_pack_its_own_preview() {
    let folder = Folder::new();
    folder.write("art/hero.1.png", png());
    let pack = || folder.json("atlas art -o art/game.atlas --page-size 64 --preview");
    assert_eq!(pack(), pack());
    assert_eq!(pack()["images"][0]["name"], "hero.1");
}

#[test]
fn an_atlas_stops_at_an_image_that_is_too_large_before_it_reads_the_rest() {
    let folder = Folder::new();
    folder.write("art/a.png", Bitmap::from_fn([100, 9], |_, _| Rgba::WHITE).to_png().unwrap());
    folder.write("art/b.png", "damaged");
    folder.fails("atlas art -o out --page-size 64", 1, &["a.png", "100x9"]);
}

#[test]
fn a_socket_name_cannot_forge_a_line() {
    let folder = folder_with_triangles(&["a"]);
    folder.write("a.gltf", triangle("AP_x\nwrote evil", "a.bin"));
    let said = folder.command("pose a.gltf").output().unwrap().stdout;
    assert!(String::from_utf8(said).unwrap().contains("socket AP_x\u{fffd}wrote evil at"));
}

#[test]
fn a_failed_bake_still_prints_json() {
    let output = Folder::new().fails("bake gone.glb --json", 1, &["gone.glb"]);
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["source"] == "gone.glb" && report["error"].is_string(), "{report}");
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Folder::new().json(&format!("completions {shell}"))["script"].to_string();
        assert!(script.contains("bake") && script.contains("write-recipe"), "{shell}");
    }
}
