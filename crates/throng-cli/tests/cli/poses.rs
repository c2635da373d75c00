//! `pose --gpu` against the poses of an independent evaluator.

use std::path::Path;

use serde_json::Value;
use throng::glam::Vec3;

use crate::corpus::corpus;
use crate::support::*;

fn vertices(obj: &[u8]) -> Vec<Vec3> {
    let lines = str::from_utf8(obj).unwrap().lines().filter_map(|line| line.strip_prefix("v "));
    let numbers = |line: &str| Vec::from_iter(line.split(' ').map(|x| x.parse().unwrap()));
    lines.map(|line| Vec3::from_slice(&numbers(line))).collect()
}

/// Checks the last sample of each clip in a golden file, which lies between frames.
fn check(golden: &Path, models: &Path) {
    let golden: Value = serde_json::from_slice(&std::fs::read(golden).unwrap()).unwrap();
    let (folder, model) = (Folder::new(), models.join(golden["model"].as_str().unwrap()));
    folder.write("full.toml", format!("source = {model:?}\nlevels.automatic = false"));
    folder.json("bake full.toml");
    let clips = golden["clips"].as_array().unwrap();
    assert!(!clips.is_empty(), "{model:?}");
    for clip in clips {
        let sample = clip["samples"].as_array().unwrap().last().unwrap();
        let (index, time) = (&clip["index"], &sample["time"]);
        folder
            .json(&format!("pose full.throng --gpu --clip {index} --time {time} --obj posed.obj"));
        let posed = vertices(&folder.read("posed.obj"));
        for point in serde_json::from_value::<Vec<Vec3>>(sample["points"].clone()).unwrap() {
            let nearest =
                posed.iter().map(|vertex| vertex.distance(point)).fold(f32::MAX, f32::min);
            let error = f64::from(nearest) / golden["diagonal"].as_f64().unwrap();
            assert!(error <= 0.005, "{model:?} is {error} off in clip {index} at {time} s");
        }
    }
}

#[test]
fn generated_rigs_are_within_the_budget_on_the_gpu() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../throng-bake/tests/cases");
    for name in ["fast-spin", "long-travel", "rigid-prop"] {
        check(&cases.join(format!("{name}.json")), &cases);
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn corpus_characters_are_within_the_budget_on_the_gpu() {
    let corpus = corpus();
    for name in [
        "fox",
        "cesium-man",
        "kaykit-knight",
        "robot-expressive",
        "quaternius-cyberpunk",
        "gdquest-mannequiny",
        "kenney-platformer",
    ] {
        check(&corpus.join(format!("golden/{name}.json")), &corpus);
    }
}
