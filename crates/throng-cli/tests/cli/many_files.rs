//! `bake` on several sources, and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::*;

/// The outputs that a round wrote afresh.
fn written(report: &Value) -> Vec<&str> {
    let models = report["models"].as_array().unwrap().iter();
    let fresh = models.filter(|model| model["skipped"] == false);
    fresh
        .map(|model| model["output"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap())
        .collect()
}

#[test]
fn only_what_has_changed_is_baked_again() {
    let folder = folder_with_triangles(&["a", "art/b", "c"]);
    let bake = |flags: &str| {
        written(&folder.json(&format!("bake a.gltf art/b.gltf c.gltf ./a.gltf -o out {flags}")))
            .join(" ")
    };
    let all = "a.throng b.throng c.throng";
    assert_eq!(bake(""), all);
    folder.json("bake a.gltf");
    assert!(folder.read("a.throng") == folder.read("out/a.throng"));

    folder.write("a.bin", triangle_buffer(1.0));
    assert_eq!(bake(""), "", "the same contents at a later time");
    folder.write("art/b.bin", triangle_buffer(2.0));
    assert_eq!(bake(""), "b.throng");
    folder.write("c.toml", "source = 'c.gltf'\nscale = 2");
    assert_eq!(bake(""), "c.throng");
    std::fs::remove_file(folder.path("c.toml")).unwrap();
    folder.json("bake a.gltf --socket sail -o out/a.throng");
    assert_eq!(bake(""), "a.throng c.throng");
    assert_eq!(bake("--no-overwrite"), "");
    assert_eq!(bake("--force"), all);
    assert_eq!(bake("--socket sail"), all);
    folder.write("out/.throng-stamps", "{ damaged");
    assert_eq!(bake("--socket sail"), all);
}

#[test]
fn two_sources_with_one_output_name_write_nothing() {
    let folder = folder_with_triangles(&["a", "b", "art/a"]);
    folder.write("a.toml", "source = 'a.gltf'");
    folder.fails("bake b.gltf a.gltf art/a.gltf -o out", 1, &["a.gltf and art/a.gltf", "a.throng"]);
    folder.fails("bake b.gltf a.gltf ./a.toml", 1, &["a.gltf and ./a.toml"]);
    folder.fails("bake a.gltf b.gltf -o both.throng", 1, &["both.throng", "not a folder"]);
    assert!(["out", "b.throng", "both.throng"].iter().all(|name| !folder.path(name).exists()));
    assert_eq!(folder.json("bake a.gltf art/a.gltf")["baked"], 2);
}

#[test]
fn a_bad_source_does_not_stop_the_others() {
    let folder = folder_with_triangles(&["a", "c"]);
    folder.write("b.glb", "glTF");
    let output =
        folder.fails("bake a.gltf b.glb c.gltf --json", 1, &["b.glb", "cut short", "1 of 3"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(written(&report), ["a.throng", "c.throng"]);
    assert!(report["failed"] == 1 && report["models"][1]["error"].is_string());
}

#[test]
fn a_folder_stands_for_its_recipes_and_the_models_that_they_leave() {
    let folder = folder_with_triangles(&["my[art]/a", "my[art]/b", "my[art]/boss/a"]);
    folder.write("my[art]/big.toml", "source = 'b.gltf'\nscale = 2");
    folder.write("my[art]/Cargo.toml", "[package]");
    folder.write("my[art]/._a.gltf", "a resource fork");
    let report = folder.json("bake ./my[art] -o out");
    assert_eq!(written(&report), ["a.throng", "big.throng", "a.throng"]);
    assert!(folder.path("out/boss/a.throng").is_file());
    assert_eq!(folder.json("bake ./my[art] -o out")["skipped"], 3);
    folder.fails("bake out", 1, &["no model or recipe in out"]);
}

#[test]
fn a_pattern_needs_no_shell() {
    let folder = folder_with_triangles(&["a1", "a2", "b"]);
    assert_eq!(written(&folder.json("bake a*.gltf")), ["a1.throng", "a2.throng"]);
    assert_eq!(written(&folder.json("bake ?.gltf -o out")), ["b.throng"]);
    assert!(folder.path("out/b.throng").is_file());
    folder.fails("bake c*.gltf", 1, &["no file matches c*.gltf"]);
}

#[test]
fn bakes_into_one_folder_keep_each_others_stamps() {
    let names = Vec::from_iter((0..24).map(|index| format!("m{}{index}", index % 4)));
    let folder = folder_with_triangles(&Vec::from_iter(names.iter().map(String::as_str)));
    std::thread::scope(|scope| {
        for group in 0..4 {
            let folder = &folder;
            scope.spawn(move || folder.json(&format!("bake m{group}*.gltf -o out")));
        }
    });
    assert_eq!(folder.json("bake *.gltf -o out")["skipped"], 24);
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn watch_bakes_each_change_and_outlives_a_broken_one() {
    let folder = folder_with_triangles(&["a", "b"]);
    let mut command = folder.command("bake a.gltf b.gltf -o out --watch --json");
    let mut running =
        Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let (sender, receiver) = std::sync::mpsc::channel();
    let lines = BufReader::new(running.0.stdout.take().unwrap()).lines();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    // Renamed into place, so that each save is one change. The limit only keeps a fault from hanging.
    let after = |name: &str, contents: &[u8]| -> Value {
        folder.write("saving", contents);
        std::fs::rename(folder.path("saving"), folder.path(name)).unwrap();
        serde_json::from_str(&receiver.recv_timeout(Duration::from_secs(120)).unwrap()).unwrap()
    };
    assert_eq!(written(&after("unrelated.txt", b"")), ["a.throng", "b.throng"]);
    let taller = after("b.bin", &[triangle_buffer(3.0), vec![0; 4]].concat());
    assert_eq!(written(&taller), ["b.throng"]);
    assert_eq!(taller["models"][0]["bounds"]["max"][1], 3.0);

    let good = folder.read("out/a.throng");
    assert_eq!(after("a.toml", b"source = 'a.gltf'\nscael = 2")["failed"], 1);
    assert!(folder.read("out/a.throng") == good);
    std::fs::remove_dir_all(folder.path("out")).unwrap();
    assert_eq!(written(&after("a.toml", b"source = 'a.gltf'\nscale = 2.0")), ["a.throng"]);
    assert_eq!(folder.json("inspect out/a.throng")["bounds"]["max"][1], 2.0);

    std::fs::remove_file(folder.path("b.bin")).unwrap();
    assert_eq!(after("unrelated.txt", b"")["failed"], 1);
    assert_eq!(written(&after("B.BIN", &triangle_buffer(4.0))), ["b.throng"]);
}
