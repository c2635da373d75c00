//! Turning a MODEL argument into a model.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use throng::bake::{self, BakeOptions, Retarget};
use throng::{Model, builtin};

use crate::output::{note, one_line};
use crate::progress::with_bar;

/// The soldier, baked by its recipe.
const VARIED_SOLDIER: &str = "varied-soldier";
const BUILTINS: [(&str, &[u8]); 5] = [
    ("soldier", builtin::SOLDIER),
    (VARIED_SOLDIER, builtin::SOLDIER),
    ("sword", builtin::SWORD),
    ("shield", builtin::SHIELD),
    ("torch", builtin::TORCH),
];

/// A model, and how to bake it unless it is baked already.
#[derive(clap::Args, Clone, Default)]
pub struct Source {
    /// A .throng, .glb, .gltf, .fbx or recipe .toml file, or builtin:soldier, builtin:varied-soldier, builtin:sword, builtin:shield or builtin:torch
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    #[command(flatten)]
    pub flags: BakeFlags,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct BakeFlags {
    /// Also take the clips of these files, folders or patterns
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Baking")]
    clips: Vec<PathBuf>,
    /// When those clips are fitted to the model's skeleton [default: auto, for another rig]
    #[arg(long, value_name = "WHEN", help_heading = "Baking")]
    retarget: Option<When>,
    /// Give those clips the names of their files
    #[arg(long, help_heading = "Baking")]
    name_clips_after_files: bool,
    /// Bake this many frames a second, instead of as many as the error budget needs
    #[arg(long, value_name = "N", value_parser = positive, help_heading = "Baking")]
    fps: Option<f32>,
    /// The error budget, as a share of the rest pose's diagonal [default: 0.005]
    #[arg(long, value_name = "SHARE", value_parser = positive, help_heading = "Baking")]
    max_error: Option<f32>,
    /// Make a socket of this node
    #[arg(long = "socket", value_name = "NODE", help_heading = "Baking")]
    sockets: Vec<String>,
    /// Scale larger textures down to this side: a power of two from 32 to 2048 [default: 2048]
    #[arg(long, value_name = "TEXELS", value_parser = texture_size, help_heading = "Baking")]
    texture_size: Option<u32>,
    /// Let the model refer to files outside its own folder tree
    #[arg(long, help_heading = "Baking")]
    allow_outside_files: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum When {
    Auto,
    Always,
    Never,
}

impl BakeFlags {
    /// Only what the user allows, which holds for any model.
    pub fn without_settings(&self) -> Self {
        Self { allow_outside_files: self.allow_outside_files, ..Self::default() }
    }
}

pub fn positive(text: &str) -> Result<f32, &'static str> {
    finite(text).ok().filter(|&value| value > 0.0).ok_or("expected a number above 0")
}

pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    finite(text).ok().filter(|&value| value >= 0.0).ok_or("expected a number of 0 or more")
}

pub fn share(text: &str) -> Result<f32, &'static str> {
    let value = finite(text).ok().filter(|value| (0.0..=1.0).contains(value));
    value.ok_or("expected a number from 0 to 1")
}

pub fn tick_rate_from(least_hz: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let hertz = finite(text).ok().filter(|hertz| (least_hz..=1000.0).contains(hertz));
        hertz.ok_or_else(|| format!("expected from {least_hz} to 1000 ticks a second"))
    }
}

pub fn finite(text: &str) -> Result<f32, &'static str> {
    text.trim().parse().ok().filter(|value: &f32| value.is_finite()).ok_or("expected a number")
}

pub fn texture_size(text: &str) -> Result<u32, &'static str> {
    let side = text
        .trim()
        .parse()
        .ok()
        .filter(|side: &u32| side.is_power_of_two() && (32..=2048).contains(side));
    side.ok_or("expected a power of two from 32 to 2048")
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    pub fn builtin_name(&self) -> Option<&str> {
        throng_app::builtin_name(&self.path)
    }

    /// By its extension or its first bytes, so that a damaged or renamed file gets the right error.
    pub fn is_baked(&self) -> bool {
        let has_magic = || {
            let mut magic = [0; 6];
            let read = File::open(&self.path).and_then(|mut file| file.read_exact(&mut magic));
            read.is_ok() && &magic == b"THRONG"
        };
        // Opening a pipe would wait for its writer.
        has_baked_extension(&self.path) || (self.path.is_file() && has_magic())
    }

    pub fn options(&self) -> BakeOptions {
        let flags = &self.flags;
        let options = BakeOptions::new().allow_outside_files(flags.allow_outside_files);
        let options = flags.clips.iter().fold(options, BakeOptions::clips_from);
        let options = options.name_clips_after_files(flags.name_clips_after_files);
        let retarget = flags.retarget.map(|when| match when {
            When::Auto => Retarget::Auto,
            When::Always => Retarget::Always,
            When::Never => Retarget::Never,
        });
        let options = retarget.into_iter().fold(options, BakeOptions::retarget);
        let options = flags.sockets.iter().fold(options, BakeOptions::socket);
        let options = flags.fps.into_iter().fold(options, BakeOptions::fps);
        let options = flags.texture_size.into_iter().fold(options, BakeOptions::texture_size);
        flags.max_error.into_iter().fold(options, BakeOptions::max_error)
    }

    /// The files that loading it reads or looks for.
    pub fn input_files(&self) -> Vec<PathBuf> {
        match self.builtin_name() {
            None if self.is_baked() => vec![self.path.clone()],
            _ => bake::input_files(&self.path, &self.options()),
        }
    }

    /// Opens or bakes the model, and prints the warnings of a bake.
    pub fn load(&self) -> Result<Model> {
        self.load_with_sockets(&[])
    }

    /// The same, making sockets of the nodes with these names if it has to bake.
    pub fn load_with_sockets(&self, names: &[&str]) -> Result<Model> {
        self.load_with(names, self.options())
    }

    /// The same, with other options if it has to bake.
    pub fn load_with(&self, names: &[&str], options: BakeOptions) -> Result<Model> {
        if self.is_baked() {
            return self.open_baked();
        }
        if let Some(recipe) = bake::recipe_beside(&self.path) {
            note(&one_line(&format!("using the recipe {}", recipe.display())));
        }
        let label = self.path.file_name().unwrap_or_default().to_string_lossy();
        let options = with_bar(options, &label);
        let baked = self.bake(&names.iter().copied().fold(options.clone(), BakeOptions::socket));
        // A recipe may give a socket a name that no node has.
        let model = if baked.is_err() && !names.is_empty() { self.bake(&options) } else { baked }?;
        self.print_warnings(&model);
        Ok(model)
    }

    pub fn print_warnings(&self, model: &Model) {
        for warning in model.warnings() {
            note(&one_line(&format!("warning: {}: {warning}", self.path.display())));
        }
        for said in model.notes() {
            note(&one_line(&format!("note: {}: {said}", self.path.display())));
        }
    }

    /// Bakes it without printing anything.
    pub fn bake(&self, options: &BakeOptions) -> Result<Model> {
        let Some(name) = self.builtin_name() else {
            return Ok(bake::bake(&self.path, options)?);
        };
        let bytes = self.builtin_bytes().with_context(|| {
            let names = BUILTINS.map(|builtin| builtin.0).join(", ");
            format!("nothing built in is named {name:?}; there are {names}")
        })?;
        Ok(match name {
            VARIED_SOLDIER => {
                bake::bake_bytes_with_recipe(name, bytes, builtin::SOLDIER_RECIPE, options)
            }
            _ => bake::bake_bytes(name, bytes, options),
        }?)
    }

    pub fn builtin_bytes(&self) -> Option<&'static [u8]> {
        BUILTINS.iter().find(|builtin| Some(builtin.0) == self.builtin_name()).map(|found| found.1)
    }

    fn open_baked(&self) -> Result<Model> {
        let (model, flags) = (Model::load(&self.path)?, &self.flags);
        let lacks_socket = flags.sockets.iter().any(|name| model.socket_index(name).is_err());
        let has_setting = flags.fps.or(flags.max_error).is_some() || flags.texture_size.is_some();
        ensure!(
            flags.clips.is_empty() && !has_setting && !lacks_socket,
            "{} is baked already; give its source to change its clips, frames, textures or sockets",
            self.path.display()
        );
        Ok(model)
    }
}

pub fn has_baked_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("throng"))
}
