//! The recipe: a TOML file that says how to bake a source. `docs/recipe.md` describes it.

mod apply;
mod clip_files;
mod clips;
mod editor;
mod event;
mod inputs;
mod masks;
mod materials;
mod outfits;
mod parse;
mod regions;
mod skins;
mod sockets;
mod starter;
mod table;
mod text;

use std::path::{Path, PathBuf};

use throng_asset::UnknownName;
use throng_asset::data::EventData;

pub use clip_files::ClipFile;
pub use editor::{RecipeEditor, RegionSelection};
pub use event::RecipeEvent;
pub use inputs::input_files;
pub use sockets::SocketOffset;
pub use starter::starter_recipe;

use crate::input::decode_text;
use crate::levels::LevelSettings;
use crate::limits::MAX_RECIPE_BYTES;
use crate::storage::Storage;
use crate::{BakeError, BakeErrorKind, Retarget};
use clip_files::PairEntry;
use masks::MaskEntry;
use materials::MaterialEntry;
use outfits::OutfitEntry;
use regions::RegionEntry;
use skins::SkinEntry;
use sockets::SocketEntry;
use table::Located;

pub(crate) struct Recipe {
    /// The file that errors name.
    path: PathBuf,
    storage: Storage,
    source: Option<Located<PathBuf>>,
    clip_files: Vec<Located<PathBuf>>,
    part_files: Vec<Located<PathBuf>>,
    retarget: Retarget,
    joint_pairs: Vec<PairEntry>,
    names_clips_after_files: bool,
    max_error: Option<f32>,
    fps: Option<f32>,
    scale: f64,
    /// Where the source faces: about +Y, from +Z.
    facing_degrees: Option<f64>,
    uses_vertex_colors: bool,
    settable_morphs: Vec<Located<String>>,
    texture_side: Option<u32>,
    leave_out: Vec<Located<String>>,
    socket_prefix: String,
    only_listed_clips: bool,
    clips: Vec<ClipEntry>,
    sockets: Vec<SocketEntry>,
    masks: Vec<MaskEntry>,
    turnable: Vec<Located<String>>,
    materials: Vec<MaterialEntry>,
    regions: Vec<RegionEntry>,
    default_skin: Option<Located<String>>,
    skins: Vec<SkinEntry>,
    outfits: Vec<OutfitEntry>,
    levels: LevelsEntry,
}

struct ClipEntry {
    from: Located<ClipKey>,
    name: Option<String>,
    skip: bool,
    start: Option<Located<f32>>,
    end: Option<Located<f32>>,
    looping: Option<bool>,
    fps: Option<f32>,
    root_motion: Option<RootMotionEntry>,
    ground_speed: Option<f32>,
    mirror: bool,
    events: Vec<Located<EventData>>,
    /// Whether to keep the events in the animation's extras.
    source_events: bool,
}

enum ClipKey {
    Name(String),
    Index(usize),
}

#[derive(Default)]
struct RootMotionEntry {
    node: Option<Located<String>>,
    vertical: bool,
    turn: bool,
}

struct LevelsEntry {
    settings: LevelSettings,
    /// Whether to keep the source's own coarser meshes.
    artist: bool,
    screen_shares: Option<Located<Vec<f32>>>,
}

impl Recipe {
    /// The recipe of a source that has none.
    pub fn plain(source_path: &Path, storage: &Storage) -> Self {
        Self {
            path: source_path.into(),
            storage: storage.clone(),
            source: None,
            clip_files: Vec::new(),
            part_files: Vec::new(),
            retarget: Retarget::Auto,
            joint_pairs: Vec::new(),
            names_clips_after_files: false,
            max_error: None,
            fps: None,
            scale: 1.0,
            facing_degrees: None,
            uses_vertex_colors: true,
            settable_morphs: Vec::new(),
            texture_side: None,
            leave_out: Vec::new(),
            socket_prefix: "AP_".into(),
            only_listed_clips: false,
            clips: Vec::new(),
            sockets: Vec::new(),
            masks: Vec::new(),
            turnable: Vec::new(),
            materials: Vec::new(),
            regions: Vec::new(),
            default_skin: None,
            skins: Vec::new(),
            outfits: Vec::new(),
            levels: LevelsEntry {
                settings: LevelSettings::default(),
                artist: true,
                screen_shares: None,
            },
        }
    }

    /// The recipe at `path`, or else that of the model there.
    pub fn of(path: &Path, storage: &Storage) -> Result<Self, BakeError> {
        match recipe_path(path, storage) {
            Some(path) => parse::parse(&path, &recipe_text(&read_recipe(&path, storage)?), storage),
            None => Ok(Self::plain(path, storage)),
        }
    }

    /// A recipe that is not in a file. Its paths are relative to `path`, and errors name that.
    pub fn from_text(path: &Path, text: &str, storage: &Storage) -> Result<Self, BakeError> {
        if text.len() > MAX_RECIPE_BYTES {
            let cause = format!("its recipe is over the limit of {} MiB", MAX_RECIPE_BYTES >> 20);
            return Err(BakeErrorKind::TooLarge(cause).in_file(path));
        }
        Ok(Self { source: None, ..parse::parse(path, &recipe_text(text.as_bytes()), storage)? })
    }

    /// The model that it bakes.
    pub fn source_path(&self) -> &Path {
        self.source.as_ref().map_or(&self.path, |source| &source.value)
    }

    fn error(&self, line: usize, cause: impl ToString) -> BakeError {
        BakeErrorKind::Setting(cause.to_string()).in_file(&self.path).at_line(Some(line))
    }

    /// The index of the first of `names` that the recipe means.
    fn find<'a>(
        &self,
        what: &'static str,
        wanted: &Located<String>,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize, BakeError> {
        find_name(what, &wanted.value, names).map_err(|unknown| self.error(wanted.line, unknown))
    }
}

fn find_name<'a>(
    what: &'static str,
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, UnknownName> {
    names
        .clone()
        .position(|name| name == wanted && !name.is_empty())
        .ok_or_else(|| UnknownName::new(what, wanted, names))
}

/// `path` if it is a recipe, or else the recipe beside it.
fn recipe_path(path: &Path, storage: &Storage) -> Option<PathBuf> {
    is_recipe(path).then(|| path.into()).or_else(|| find_recipe_beside(path, storage))
}

fn read_recipe(path: &Path, storage: &Storage) -> Result<Vec<u8>, BakeError> {
    storage
        .read_up_to(path, MAX_RECIPE_BYTES)
        .map_err(|error| BakeErrorKind::Io(error).in_file(path))
}

fn recipe_text(bytes: &[u8]) -> String {
    let text = decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n");
    // Text pasted from a web page has no-break spaces, which TOML allows only in strings.
    let is_pasted = text.contains('\u{a0}') && toml::de::DeTable::parse(&text).is_err();
    if is_pasted { text.replace('\u{a0}', " ") } else { text }
}

fn is_recipe(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// The recipe that [`bake`](crate::bake) uses for this model, if it has one.
///
/// That is the `.toml` file of the same name in the same folder, provided that its `source` is
/// this model: `Knight.toml` for `Knight.glb`.
pub fn recipe_beside(model_path: impl AsRef<Path>) -> Option<PathBuf> {
    find_recipe_beside(model_path.as_ref(), &Storage::Disk)
}

fn find_recipe_beside(model_path: &Path, storage: &Storage) -> Option<PathBuf> {
    let (recipe, source) = toml_beside(model_path, storage)?;
    (source? == storage.canonical(model_path).ok()?).then_some(recipe)
}

/// A warning if the `.toml` file beside a model is the recipe of no model, and so may be mistyped.
pub(crate) fn warn_of_stray_recipe(model_path: &Path, storage: &Storage) -> Option<String> {
    let (recipe, None) = toml_beside(model_path, storage)? else { return None };
    let (recipe, model) = (recipe.file_name()?, model_path.file_name()?);
    Some(format!("{recipe:?} is not used as a recipe, since it lacks the line source = {model:?}"))
}

/// The `.toml` file with a model's name, and the existing file that it gives as its source.
fn toml_beside(model_path: &Path, storage: &Storage) -> Option<(PathBuf, Option<PathBuf>)> {
    names_beside(model_path).find_map(|path| {
        let source = parse::source_of(&path, &recipe_text(&read_recipe(&path, storage).ok()?));
        Some((path, source.and_then(|source| storage.canonical(&source).ok())))
    })
}

/// Where a model's recipe would be.
fn names_beside(model_path: &Path) -> impl Iterator<Item = PathBuf> {
    let extensions = ["toml", "TOML"].into_iter().filter(|_| !is_recipe(model_path));
    extensions.map(|extension| model_path.with_extension(extension))
}
