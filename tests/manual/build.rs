//! Makes a function of each block of Rust in the README and in `docs`.

use std::path::{Path, PathBuf};

/// Its blocks need Bevy.
const BEVY_PAGE: &str = "bevy.md";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../docs\ncargo::rerun-if-changed=../../README.md");
    // A packaged copy has no pages. It must still build, so only its tests fail.
    let code =
        functions().unwrap_or_else(|error| format!("compile_error!({:?});", error.to_string()));
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("blocks.rs"), code)?)
}

fn functions() -> Result<String, Box<dyn std::error::Error>> {
    let mut pages = vec![PathBuf::from("../../README.md")];
    for entry in Path::new("../../docs").read_dir()? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension() == Some("md".as_ref()) && !page.ends_with(BEVY_PAGE));

    let mut functions = String::new();
    for page in pages {
        let name = page.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        let text = std::fs::read_to_string(&page)?.replace("\r\n", "\n");
        for (rest, number) in text.split("```rust\n").skip(1).zip(1..) {
            let (code, _) = rest.split_once("```").ok_or("a block has no end")?;
            let name = format!("{}_{number}", name.to_lowercase());
            functions += &include_str!("block.rs.in").replace("NAME", &name).replace("BLOCK", code);
        }
    }
    Ok(functions)
}
