//! `throng atlas`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde_json::json;
use throng::sprite::{ATLAS_FORMAT_VERSION, Atlas, AtlasOptions, Bitmap};
use throng_app::bytes_in_words;

use crate::guard::{Kind, check_output, identity, write_output};
use crate::output::{Report, number};

/// The most images that are held decoded at once, besides what the atlas keeps of them.
const BATCH_IMAGES: usize = 8;
/// What the images may take in all, once they are trimmed.
const MAX_KEPT_BYTES: u64 = 4 << 30;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  throng atlas art/units icons/sword.png -o game.atlas")]
pub struct Args {
    /// PNG, JPEG or WebP files, or folders of them. Each is named after its file, without the
    /// extension; in a folder, after its path from there, such as hero/walk_1
    #[arg(required = true)]
    images: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A page's side: a power of two from 64 to 8192
    #[arg(long, value_name = "PIXELS", default_value_t = 2048)]
    page_size: u32,
    /// Mip levels, from 1 to 6. More need more padding
    #[arg(long, value_name = "N", default_value_t = 4)]
    mip_levels: u32,
    /// Keep each image's clear margins
    #[arg(long)]
    no_trim: bool,
    /// Also write each page as a picture, to OUT.0.png and so on
    #[arg(long)]
    preview: bool,
}

pub fn run(args: &Args) -> Result<Report> {
    let output = args.output.display();
    ensure!(!is_image(&args.output), "{output} is an image's name; give -o one such as game.atlas");
    ensure!(args.output.is_file() || !args.output.exists(), "{output} is not a plain file");
    let files = find_images(&args.images, &args.output)?;
    check_output(&args.output, Kind::Atlas, &Vec::from_iter(files.values().cloned()))?;
    let options = AtlasOptions::new().page_size(args.page_size).mip_levels(args.mip_levels);
    let atlas = pack(&files, options.trim(!args.no_trim))?;
    let bytes = atlas.to_bytes().with_context(|| format!("cannot make {output}"))?;
    write_output(&args.output, Kind::Atlas, &bytes)?;

    let mut text = format!("{} images on pages of {} pixels a side\n", files.len(), args.page_size);
    let mut pages = Vec::new();
    for (index, page) in atlas.usage().iter().enumerate() {
        let percent = 100.0 * page.occupancy;
        text += &format!("  page {index}: {} images cover {percent:.1}%\n", page.images);
        pages.push(json!({"images": page.images, "occupancy": number(page.occupancy), "reserved": number(page.reserved)}));
        if args.preview {
            let path = args.output.with_added_extension(format!("{index}.png"));
            write_output(&path, Kind::Png, &atlas.page_picture(index)?.to_png()?)?;
        }
    }
    text += &format!("wrote {output}, {}\n", bytes_in_words(bytes.len()));
    let mut images = Vec::new();
    for (name, image) in atlas.images() {
        let region = atlas.region(image)?;
        images.push(json!({
            "name": name, "size": image.size(), "page": region.page, "position": region.position,
            "kept_size": region.size, "trimmed": region.trimmed,
        }));
    }
    let json = json!({
        "output": args.output.to_string_lossy(),
        "format_version": ATLAS_FORMAT_VERSION,
        "bytes": bytes.len(),
        "page_size": args.page_size,
        "pages": pages,
        "images": images,
    });
    Ok(Report { text, json })
}

/// Measures every image and then adds them, tallest first, so that few are ever decoded at once.
fn pack(files: &BTreeMap<String, PathBuf>, options: AtlasOptions) -> Result<Atlas> {
    let mut atlas = Atlas::new(options)?;
    let (mut measured, mut kept_bytes) = (Vec::new(), 0);
    for batch in Vec::from_iter(files).chunks(BATCH_IMAGES) {
        let sizes: Vec<_> =
            batch.par_iter().map(|file| kept_size(file.0, file.1, options)).collect();
        for (&(name, path), size) in batch.iter().zip(sizes) {
            let [width, height] = size?;
            kept_bytes += 4 * u64::from(width) * u64::from(height);
            ensure!(
                kept_bytes <= MAX_KEPT_BYTES,
                "with {}, the images pass the limit of {} GiB of pixels; make several atlases",
                path.display(),
                MAX_KEPT_BYTES >> 30
            );
            measured.push((Reverse((height, width)), name, path));
        }
    }
    measured.sort();
    for batch in measured.chunks(BATCH_IMAGES) {
        let bitmaps: Vec<_> = batch.par_iter().map(|(.., path)| Bitmap::load(path)).collect();
        for ((_, name, _), bitmap) in batch.iter().zip(bitmaps) {
            atlas.add(name, &bitmap?)?;
        }
    }
    Ok(atlas)
}

/// What an atlas would keep of an image. Fails if that fits no page.
fn kept_size(name: &str, path: &Path, options: AtlasOptions) -> Result<[u32; 2]> {
    let mut alone = Atlas::new(options)?;
    let image =
        alone.add(name, &Bitmap::load(path)?).with_context(|| path.display().to_string())?;
    Ok(alone.region(image)?.size)
}

/// Whether `--preview` wrote it, in an earlier run.
fn is_preview(path: &Path, output: &Path) -> bool {
    let stem = path.with_extension("");
    let is_numbered =
        stem.extension().and_then(|page| page.to_str()?.parse::<u32>().ok()).is_some();
    is_numbered && identity(&stem.with_extension("")) == identity(output)
}

fn is_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["png", "jpg", "jpeg", "webp"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Each image's file, by its name.
fn find_images(given: &[PathBuf], output: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let (folders, files): (Vec<_>, Vec<_>) = given.iter().cloned().partition(|path| path.is_dir());
    let mut found: Vec<(String, PathBuf)> = files.into_iter().map(|it| (stem(&it), it)).collect();
    let mut folders: Vec<(String, PathBuf)> =
        folders.into_iter().map(|it| (String::new(), it)).collect();
    while let Some((prefix, folder)) = folders.pop() {
        let unreadable = || format!("cannot read {}", folder.display());
        for entry in folder.read_dir().with_context(unreadable)? {
            let entry = entry.with_context(unreadable)?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with('.') {
                continue;
            }
            // A link to a folder is not followed, as it may lead back here.
            if entry.file_type().with_context(unreadable)?.is_dir() {
                folders.push((format!("{prefix}{name}/"), path));
            } else if is_image(&path) {
                found.push((prefix.clone() + &stem(&path), path));
            }
        }
    }
    found.retain(|(_, path)| !is_preview(path, output));
    ensure!(!found.is_empty(), "there is no PNG, JPEG or WebP file in {}", given[0].display());
    let mut named = BTreeMap::new();
    for (name, path) in found {
        if let Some(other) = named.insert(name.clone(), path.clone()) {
            bail!("{} and {} would both be named {name:?}", other.display(), path.display());
        }
    }
    Ok(named)
}
