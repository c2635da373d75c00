//! Keeps an output from replacing an input, or a user's file of another kind.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use throng::bake;

/// What a file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Source,
    Baked,
    Obj,
    Recipe,
    Png,
    OtherImage,
    Atlas,
}

/// A kind, its name, the ways that its files start, and their extensions.
type Signs = (Kind, &'static str, &'static [&'static [u8]], &'static [&'static str]);

const KINDS: [Signs; 7] = [
    (
        Kind::Source,
        "a model",
        &[b"glTF", b"Kaydara FBX", b"; FBX", b"BLENDER"],
        &["glb", "gltf", "vrm", "fbx", "blend"],
    ),
    (Kind::Baked, "a baked model", &[b"THRONG"], &["throng"]),
    (Kind::Obj, "an OBJ mesh", &[], &["obj"]),
    (Kind::Recipe, "a recipe", &[], &["toml"]),
    (Kind::Png, "a PNG image", &[b"\x89PNG"], &["png"]),
    (
        Kind::OtherImage,
        "an image",
        &[b"\xff\xd8\xff", b"\xabKTX", b"#?RADIANCE"],
        &["jpg", "jpeg", "webp", "ktx2", "hdr", "exr", "tga", "psd"],
    ),
    (Kind::Atlas, "an atlas", &[b"THRATLAS"], &["atlas"]),
];

/// Fails if writing a file of this kind would lose one of `inputs`, or a file of another kind.
pub fn check_output(path: &Path, kind: Kind, inputs: &[PathBuf]) -> Result<()> {
    let (shown, written) = (path.display(), identity(path));
    ensure!(
        inputs.iter().all(|input| identity(input) != written),
        "{shown} is an input of this command; give the output another name"
    );
    match kind_of(path) {
        Some((own, name)) if own != kind => {
            bail!("{shown} is {name}, which the output would replace; give that another name")
        }
        _ => Ok(()),
    }
}

/// Writes an output whole or not at all.
pub fn write_output(path: &Path, kind: Kind, contents: &[u8]) -> Result<()> {
    check_output(path, kind, &[])?;
    bake::replace_file(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// By its first bytes, or else its extension. None if it holds nothing to lose.
fn kind_of(path: &Path) -> Option<(Kind, &'static str)> {
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?;
    let mut start = Vec::new();
    // One that cannot be read could still be replaced, so it goes by its extension.
    _ = std::fs::File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
    let extension = path.extension().unwrap_or_default();
    let by_start = KINDS.iter().find(|kind| kind.2.iter().any(|magic| start.starts_with(magic)));
    let by_name =
        || KINDS.iter().find(|kind| kind.3.iter().any(|it| extension.eq_ignore_ascii_case(it)));
    by_start.or_else(by_name).map(|&(kind, name, ..)| (kind, name))
}

/// Equal for two ways of writing one file's path, whether it exists yet or not.
pub fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(path.with_file_name(".").canonicalize().ok()?.join(path.file_name()?));
    let resolved = path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into());
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { resolved.to_string_lossy().to_lowercase().into() } else { resolved }
}
