//! `bake` and `inspect` on one source.

use serde_json::json;

use crate::support::*;

#[test]
fn bake_says_what_inspect_finds_in_its_output() {
    let folder = Folder::new();
    let baked = folder.json("bake builtin:soldier --socket head");
    let inspected = folder.json("inspect soldier.throng");
    for (field, value) in inspected.as_object().unwrap() {
        assert_eq!(&baked[field], value, "{field}");
    }
    assert_eq!(inspected["bytes"], folder.read("soldier.throng").len());
    assert_eq!((&inspected["format_version"], &inspected["warnings"]), (&json!(2), &json!([])));
    assert_eq!(inspected["sockets"], json!(["AP_hand_l", "AP_hand_r", "head"]));
    assert!(inspected["max_error"].as_f64().unwrap() <= 0.005);
    let walk = &inspected["clips"][1];
    assert_eq!((&walk["name"], &walk["looping"]), (&json!("walk"), &json!(true)));
    assert_eq!(walk["events"][0]["name"], "footstep");
    let last = inspected["lods"].as_array().unwrap().last().unwrap();
    assert!(last["triangles"].as_u64().unwrap() <= 16 && last["error"].as_f64().unwrap() > 0.0);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_starter_recipe_is_written_once_and_then_used() {
    let folder = folder_with_triangles(&["a"]);
    assert_eq!(folder.json("bake a.gltf --write-recipe --socket sail")["recipe"], "a.toml");
    let (first, recipe) = (folder.read("a.throng"), folder.read("a.toml"));
    folder.json("bake a.toml");
    assert!(folder.read("a.throng") == first);

    folder.write("a.toml", [b"scale = 2\n", &recipe[..]].concat());
    folder.fails("bake a.gltf --write-recipe", 1, &["a.toml exists already"]);
    assert_eq!(folder.json("bake a.gltf")["bounds"]["max"], json!([2.0, 2.0, 0.0]));
}

#[test]
fn no_overwrite_keeps_what_is_there() {
    let folder = folder_with_triangles(&["a"]);
    folder.json("bake a.gltf --no-overwrite");
    folder.write("a.throng", "earlier");
    folder.fails("bake a.gltf --no-overwrite", 1, &["a.throng", "--no-overwrite"]);
    assert_eq!(folder.read("a.throng"), b"earlier");
}

#[test]
fn the_output_never_replaces_an_input() {
    let folder = folder_with_triangles(&["a"]);
    folder.write("big.toml", "source = 'a.gltf'");
    for input in ["big.toml", "./a.gltf", "a.bin"] {
        let before = folder.read(input);
        folder.fails(&format!("bake big.toml -o {input}"), 1, &[input, "an input"]);
        assert_eq!(folder.read(input), before);
    }
}

#[test]
fn each_example_in_the_help_is_valid_usage() {
    let folder = Folder::new();
    for command in ["bake", "inspect"] {
        let help = folder.command(&format!("{command} --help")).output().unwrap().stdout;
        let help = String::from_utf8(help).unwrap();
        let examples =
            Vec::from_iter(help.lines().filter_map(|line| line.strip_prefix("  throng ")));
        assert!(examples.len() >= 3, "{help}");
        for example in examples.into_iter().filter(|example| !example.contains("--watch")) {
            let status =
                folder.command(example.split("  ").next().unwrap()).output().unwrap().status;
            assert!(matches!(status.code(), Some(0 | 1)), "{example}");
        }
    }
}

/// A limit on file size stops the program in the middle of its write: by a signal that kills it,
/// or, with that ignored, by the kind of error that a full disk gives.
#[cfg(unix)]
#[test]
fn a_bake_that_is_killed_or_runs_out_of_room_leaves_the_earlier_output_whole() {
    let folder = Folder::new();
    folder.write("out.throng", "earlier");
    for (prelude, code) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let script = format!(
            "{prelude} ulimit -c 0; ulimit -f 1; exec \"$0\" bake builtin:sword -o out.throng"
        );
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.current_dir(folder.path("")).args(["-c", &script, PROGRAM]).output().unwrap();
        assert_eq!((output.status.code(), folder.read("out.throng")), (code, b"earlier".into()));
        if code.is_some() {
            assert!(String::from_utf8_lossy(&output.stderr).contains("out.throng"));
            assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
        }
    }
    folder.json("bake builtin:sword -o out.throng");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1, "the killed one's is gone");
}
