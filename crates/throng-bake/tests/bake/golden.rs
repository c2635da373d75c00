//! Baked poses against those of an independent evaluator.

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::Deserialize;
use throng_asset::Pose;
use throng_bake::{BakeOptions, bake};

use crate::corpus::corpus;
use crate::support::{assert_says, baked, furthest};

#[derive(Deserialize)]
struct Golden {
    model: PathBuf,
    clips_from: Option<PathBuf>,
    triangles: usize,
    clip_count: usize,
    diagonal: Option<f32>,
    rest: Option<Shape>,
    clips: Vec<Clip>,
}

#[derive(Deserialize)]
struct Clip {
    name: Option<String>,
    index: usize,
    start: f32,
    duration: f32,
    samples: Vec<Shape>,
}

#[derive(Deserialize)]
struct Shape {
    #[serde(default)]
    time: f32,

    aabb: Aabb,
    points: Vec<Vec3>,
}

#[derive(Deserialize)]
struct Aabb {
    min: Vec3,
    max: Vec3,
}

#[test]
fn the_generated_cases_match_their_expected_poses() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    assert_eq!(check_folder(&folder, &folder), 28);
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn the_corpus_matches_its_golden_poses() {
    let corpus = corpus();
    assert!(check_folder(&corpus.join("golden"), &corpus) > 0, "{corpus:?} has no golden poses");
}

/// Checks every golden file in a folder, and returns how many there were.
fn check_folder(folder: &Path, models: &Path) -> usize {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let paths = entries.map(|entry| entry.unwrap().path());
    let goldens =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    goldens
        .map(|path| check(&serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap(), models))
        .count()
}

fn check(golden: &Golden, models: &Path) {
    let name = &golden.model;
    let (path, options) = (models.join(name), BakeOptions::new());
    let (Some(rest), Some(diagonal)) = (&golden.rest, golden.diagonal) else {
        return assert_says(bake(path, &options).unwrap_err(), &["no triangles"]);
    };
    let model = match &golden.clips_from {
        Some(file) => bake(path, &options.clips_from(models.join(file))).unwrap(),
        None => baked(&path),
    };
    let meta = &model.data().meta;
    assert!(model.max_error() <= BakeOptions::DEFAULT_MAX_ERROR, "{name:?}: {}", model.max_error());
    assert!((meta.diagonal() / diagonal - 1.0).abs() < 1e-4, "{name:?}");
    assert_eq!(
        (meta.levels[0].triangle_count(), meta.clips.len()),
        (golden.triangles, golden.clip_count),
        "{name:?}"
    );

    // The error that the bake reports must hold too. Positions have six digits.
    let check_shape = |pose: Pose<'_>, shape: &Shape, reported: f32| {
        let error = distance(pose, shape) / diagonal;
        let allowed = (reported + 5e-5).min(BakeOptions::DEFAULT_MAX_ERROR);
        assert!(
            error <= allowed,
            "{name:?} at {} s is {error} off, and reports {reported}",
            shape.time
        );
    };
    check_shape(model.rest_pose(), rest, model.max_error());
    for expected in &golden.clips {
        let clip = &meta.clips[expected.index];
        assert_eq!(clip.name, expected.name.clone().unwrap_or_default(), "{name:?}");
        assert!(
            (clip.start - expected.start).abs() + (clip.duration - expected.duration).abs() < 1e-4,
            "{name:?}"
        );
        for shape in &expected.samples {
            check_shape(model.clip_at(expected.index).unwrap().pose(shape.time), shape, clip.error);
        }
    }
}

/// Points catch missing or misplaced parts, and the box catches stray vertices.
fn distance(pose: Pose<'_>, shape: &Shape) -> f32 {
    let posed = pose.positions(0).unwrap();
    let low = posed.iter().copied().fold(Vec3::MAX, Vec3::min);
    let high = posed.iter().copied().fold(Vec3::MIN, Vec3::max);
    let box_error = (low - shape.aabb.min).abs().max((high - shape.aabb.max).abs()).max_element();
    furthest(&shape.points, &posed).max(box_error)
}
