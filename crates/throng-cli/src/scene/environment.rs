//! The image of `--environment`.

use std::path::Path;

use anyhow::{Context, Result};
use image::{DynamicImage, GenericImageView, ImageReader};
use throng::Environment;

use super::SceneArgs;

pub fn load_environment(args: &SceneArgs) -> Result<Option<Environment>> {
    let load = |path: &Path| decode(path).with_context(|| path.display().to_string());
    args.environment.as_deref().map(load).transpose()
}

fn decode(path: &Path) -> Result<Environment> {
    let image = ImageReader::open(path)?.with_guessed_format()?.decode()?;
    let size = image.dimensions().into();
    Ok(match image {
        DynamicImage::ImageRgb32F(light) => Environment::from_equirectangular(size, &light)?,
        other => Environment::from_equirectangular_srgba(size, &other.into_rgba8())?,
    })
}
