//! Exit codes and messages for bad files and bad usage.

use crate::support::*;

#[test]
fn a_bad_file_is_exit_1_with_its_name_and_the_cause() {
    let folder = folder_with_triangles(&["a"]);
    folder.json("bake a.gltf");
    folder.write("cut.throng", &folder.read("a.throng")[..300]);
    let mut newer = folder.read("a.throng");
    newer[8] = 3;
    folder.write("newer.throng", newer);
    folder.write("hero.fbx", "Kaydara FBX Binary  ");
    folder.write("packed.blend", b"\x28\xb5\x2f\xfd");
    folder.write("art/reach.gltf", triangle("sail", "../a.bin"));
    folder.write("typo.toml", "source = 'a.gltf'\nscael = 1");
    for (file, cause) in [
        ("gone.glb", "os error 2"),
        ("art", "not a file"),
        ("cut.throng", "cut short"),
        ("newer.throng", "format version 3 is newer"),
        ("hero.fbx", "cut short"),
        ("packed.blend", "Export > glTF 2.0"),
        ("art/reach.gltf", "--allow-outside-files"),
        ("typo.toml", "line 2"),
    ] {
        let output = folder.fails(&format!("inspect {file} --json"), 1, &[file, cause]);
        assert!(
            output.stdout.is_empty() && output.stderr.split(|&byte| byte == b'\n').count() == 2
        );
    }
    assert_eq!(folder.json("inspect art/reach.gltf --allow-outside-files")["name"], "reach");
    folder.fails("bake a.throng -o b.throng", 1, &["a.throng", "baked already"]);
}

#[test]
fn bad_usage_is_exit_2() {
    for flags in ["", "a.glb --fps 0", "a.glb --texture-size 100", "a.glb --watch --no-overwrite"] {
        Folder::new().fails(&format!("bake {flags}"), 2, &["--help"]);
    }
}

#[test]
fn names_from_a_file_stay_text() {
    let name = "AP_\u{1b}[2J\u{9b}\u{202e}\"\nwrote /x\nv 9 9 9\n[[clip]]";
    let folder = folder_with_triangles(&["a"]);
    folder.write("a.gltf", triangle(name, "a.bin"));
    for command in ["bake a.gltf --write-recipe", "inspect a.toml", "inspect a.throng --json"] {
        let output = folder.command(command).output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{shown}");
        assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !shown.contains("\nwrote /x"));
    }
    assert_eq!(folder.json("inspect a.toml")["sockets"][0], name);
    assert!(folder.json("pose a.throng --obj a.obj")["sockets"][name].is_array());
    assert!(!String::from_utf8(folder.read("a.obj")).unwrap().contains("9 9 9"));
}
