//! Holds the crate's imports to one direction.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The word after each `start` in a file's code.
fn words_after(file: &Path, start: &str) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap();
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let word = |rest: &str| rest.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    code.flat_map(|line| line.split(start).skip(1).map(word)).collect()
}

#[test]
fn a_module_imports_only_from_those_before_it_and_no_pass_from_another() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut layers = words_after(&root.join("lib.rs"), "mod ");
    layers.truncate(layers.iter().position(|name| name == "internal").unwrap());
    assert!(layers.len() > 8, "{layers:?}");
    for (index, layer) in layers.iter().enumerate() {
        for file in sources(&root.join(layer)) {
            for used in words_after(&file, "crate::") {
                assert!(layers[..index].contains(&used), "{} uses `{used}`", file.display());
            }
            if layer == "passes" && file.ends_with("mod.rs") {
                assert_eq!(words_after(&file, "super::"), [""; 0], "{}", file.display());
            }
        }
    }
}
