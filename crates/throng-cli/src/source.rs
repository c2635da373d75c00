//! Turning a MODEL argument into a model.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use throng::bake::{self, BakeOptions};
use throng::{Clip, Model, builtin};

use crate::output::note;

const BUILTINS: [(&str, &[u8]); 3] =
    [("soldier", builtin::SOLDIER), ("sword", builtin::SWORD), ("shield", builtin::SHIELD)];

/// A model, and how to bake it unless it is baked already.
#[derive(clap::Args, Clone, Default)]
pub struct Source {
    /// A .throng, .glb, .gltf or recipe .toml file, or builtin:soldier, builtin:sword or builtin:shield
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    /// Also take the clips of these files, matched by node name
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Baking")]
    clips: Vec<PathBuf>,
    /// Bake this many frames a second, instead of as many as the error budget needs
    #[arg(long, value_name = "N", value_parser = positive, help_heading = "Baking")]
    fps: Option<f32>,
    /// The error budget, as a share of the rest pose's diagonal [default: 0.005]
    #[arg(long, value_name = "SHARE", value_parser = positive, help_heading = "Baking")]
    max_error: Option<f32>,
    /// Make a socket of this node
    #[arg(long = "socket", value_name = "NODE", help_heading = "Baking")]
    sockets: Vec<String>,
    /// Let the model refer to files outside its own folder tree
    #[arg(long, help_heading = "Baking")]
    allow_outside_files: bool,
}

pub fn positive(text: &str) -> Result<f32, &'static str> {
    finite(text).ok().filter(|&value| value > 0.0).ok_or("expected a number above 0")
}

pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    finite(text).ok().filter(|&value| value >= 0.0).ok_or("expected a number of 0 or more")
}

pub fn finite(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|value: &f32| value.is_finite()).ok_or("expected a number")
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    pub fn builtin_name(&self) -> Option<&str> {
        self.path.to_str()?.strip_prefix("builtin:")
    }

    /// By its extension or its first bytes, so that a damaged or renamed file gets the right error.
    pub fn is_baked(&self) -> bool {
        let mut magic = [0; 6];
        let has_magic = std::fs::File::open(&self.path)
            .and_then(|mut file| file.read_exact(&mut magic))
            .is_ok()
            && &magic == b"THRONG";
        has_magic
            || self
                .path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("throng"))
    }

    pub fn options(&self) -> BakeOptions {
        let options = BakeOptions::new().allow_outside_files(self.allow_outside_files);
        let options = self.clips.iter().fold(options, BakeOptions::clips_from);
        let options = self.sockets.iter().fold(options, BakeOptions::socket);
        let options = self.fps.into_iter().fold(options, BakeOptions::fps);
        self.max_error.into_iter().fold(options, BakeOptions::max_error)
    }

    /// Opens or bakes the model, and prints the warnings of a bake.
    pub fn load(&self) -> Result<Model> {
        self.load_with_sockets(&[])
    }

    /// The same, making sockets of the nodes with these names if it has to bake.
    pub fn load_with_sockets(&self, names: &[&str]) -> Result<Model> {
        if self.is_baked() {
            let model = Model::load(&self.path)?;
            let lacks_socket = self.sockets.iter().any(|name| model.socket_index(name).is_err());
            if !self.clips.is_empty()
                || self.fps.is_some()
                || self.max_error.is_some()
                || lacks_socket
            {
                bail!(
                    "{} is baked already; give its source to change its clips, frames or sockets",
                    self.path.display()
                );
            }
            return Ok(model);
        }
        if let Some(recipe) = bake::recipe_beside(&self.path) {
            note(&format!("using the recipe {}", recipe.display()));
        }
        let model =
            match self.bake(&names.iter().copied().fold(self.options(), BakeOptions::socket)) {
                // A recipe may give a socket a name that no node has.
                Err(_) if !names.is_empty() => self.bake(&self.options()),
                baked => baked,
            }?;
        for warning in model.warnings() {
            note(&format!("warning: {}: {warning}", self.path.display()));
        }
        Ok(model)
    }

    fn bake(&self, options: &BakeOptions) -> Result<Model> {
        let Some(name) = self.builtin_name() else {
            return Ok(bake::bake(&self.path, options)?);
        };
        let (_, bytes) =
            (BUILTINS.iter().find(|builtin| builtin.0 == name)).with_context(|| {
                format!("nothing built in is named {name:?}; there are soldier, sword and shield")
            })?;
        Ok(bake::bake_bytes(name, bytes, options)?)
    }
}

/// The first clip with this name, or else the one with this index.
pub fn find_clip<'a>(model: &'a Model, path: &Path, key: &str) -> Result<Clip<'a>> {
    let by_index = || model.clip_at(key.parse().ok()?);
    let found = model.clip(key).or_else(|unknown| by_index().ok_or(unknown));
    found.with_context(|| {
        format!("{} has {} clips, counted from 0", path.display(), model.clips().len())
    })
}

pub fn check_level(model: &Model, path: &Path, level: usize) -> Result<()> {
    let count = model.levels().len();
    anyhow::ensure!(
        level < count,
        "{} has no level {level}; its levels are 0 to {}",
        path.display(),
        count - 1
    );
    Ok(())
}
