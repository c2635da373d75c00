//! Changes a recipe from a program, as a person would in a text editor.

mod clip_files;
mod clips;
mod regions;
mod sockets;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use throng_asset::Model;

pub use regions::RegionSelection;

use super::apply::Inputs;
use super::clip_files::{ClipFile, Library};
use super::clips::Origin;
use super::starter::{starter_recipe, written_path};
use super::text::{self, Place, number};
use super::{Recipe, find_name, parse, read_recipe, recipe_path, recipe_text};
use crate::parts::Layout;
use crate::retarget::Skeleton;
use crate::source::{Clip, Source};
use crate::storage::Storage;
use crate::{BakeCache, BakeError, BakeErrorKind, BakeOptions};

/// Edits a model's recipe, and keeps the comments and layout that its author gave it.
///
/// An edit is checked at once, and one that fails changes nothing. Clips are given by their index
/// in the baked model. The file changes only on [`save`](Self::save). Clones are cheap, so one can
/// bake on another thread. [Reopen](Self::reopen) it if the source changes.
///
/// ```no_run
/// use throng_bake::{BakeOptions, RecipeEditor, RecipeEvent};
///
/// let mut recipe = RecipeEditor::open("Knight.glb", &BakeOptions::new())?;
/// recipe.add_event(3, &RecipeEvent::new("hit", 0.55).int(12))?;
/// let preview = recipe.bake(&BakeOptions::new())?;
/// recipe.save()?;
/// # Ok::<(), throng_bake::BakeError>(())
/// ```
#[derive(Clone)]
pub struct RecipeEditor {
    source: Arc<Source>,
    skeleton: Arc<Skeleton>,
    libraries: Vec<Arc<Library>>,
    /// All of the source's, whether baked or not.
    parts: Arc<[String]>,
    state: Arc<State>,
    /// The file as it was read or last saved, if there was one.
    saved: Option<Arc<[u8]>>,
    allow_outside_files: bool,
    cache: BakeCache,
}

/// A text that has been checked, and what it comes to.
struct State {
    text: String,
    recipe: Recipe,
    /// The clips of the source and the clip files, without their tracks.
    offered: Vec<Clip>,
    origins: Vec<Origin>,
    /// Those to bake, likewise.
    clips: Vec<Clip>,
    clip_files: Vec<ClipFile>,
    sockets: Vec<String>,
}

type Edited = Result<(), BakeError>;

impl State {
    fn new(
        recipe: Recipe,
        text: String,
        (source, skeleton): (&Source, &Skeleton),
        libraries: &[Arc<Library>],
    ) -> Result<Self, BakeError> {
        let (none, libraries) =
            (BakeOptions::new(), Vec::from_iter(libraries.iter().map(|it| &**it)));
        let plans = recipe.plans(skeleton, &libraries, &none)?;
        let clip_files = std::iter::zip(&libraries, &plans)
            .map(|(it, plan)| ClipFile::new(it, skeleton, plan))
            .collect();
        let own = source.clips.iter().map(|clip| (clip, clip.name.clone()));
        let lent = libraries.iter().flat_map(|it| {
            it.source.clips.iter().zip(it.clip_names(recipe.names_clips_after_files))
        });
        let outline = |(clip, name): (&Clip, String)| Clip {
            name,
            start: clip.start,
            end: clip.end,
            events: clip.events.clone(),
            looping: clip.looping,
            ..Clip::default()
        };
        let offered = Vec::from_iter(own.chain(lent).map(outline));
        let origins = recipe.clip_origins(&offered, offered.len())?;
        let clips = recipe.edit_clips(&offered, &source.nodes, &origins, &none)?;
        let sockets =
            recipe.sockets(source, &none)?.into_iter().map(|socket| socket.name).collect();
        recipe.outfits(source, &recipe.layout(source)?)?;
        recipe.regions(source)?;
        recipe.morph_controls(source)?;
        Ok(Self { text, recipe, offered, origins, clips, clip_files, sockets })
    }
}

impl RecipeEditor {
    /// Opens a recipe, or a model's [recipe](crate::recipe_beside). A model with none gets a
    /// [starter](crate::starter_recipe).
    ///
    /// What `options` set is written into the recipe, so that it alone bakes the same model.
    pub fn open(path: impl AsRef<Path>, options: &BakeOptions) -> Result<Self, BakeError> {
        let given = path.as_ref();
        let (path, saved, text): (PathBuf, _, _) = match recipe_path(given, &options.storage) {
            Some(path) => {
                let bytes = read_recipe(&path, &options.storage)?;
                let text = recipe_text(&bytes);
                (path, Some(bytes.into()), text)
            }
            None => (given.with_extension("toml"), None, starter_recipe(given, options)?),
        };
        Self::with_text(&path, text, saved, options)
    }

    /// The same recipe, with its unsaved edits, on its source as that is now.
    pub fn reopen(&self) -> Result<Self, BakeError> {
        Self::with_text(self.path(), self.text().into(), self.saved.clone(), &self.options())
    }

    fn options(&self) -> BakeOptions {
        let options = BakeOptions { storage: self.storage().clone(), ..BakeOptions::new() };
        options.allow_outside_files(self.allow_outside_files).cache(&self.cache)
    }

    fn storage(&self) -> &Storage {
        &self.state.recipe.storage
    }

    fn with_text(
        path: &Path,
        text: String,
        saved: Option<Arc<[u8]>>,
        options: &BakeOptions,
    ) -> Result<Self, BakeError> {
        let recipe = parse::parse(path, &text, &options.storage)?;
        let Inputs { source, libraries } = recipe.import(options)?;
        let listed = libraries.iter().filter(|library| library.is_listed);
        let own_clip_count =
            source.clips.len() + listed.map(|it| it.source.clips.len()).sum::<usize>();
        let (skeleton, libraries) =
            (Skeleton::of(&source), Vec::from_iter(libraries.into_iter().map(Arc::new)));
        let recipe = Recipe { retarget: options.retarget.unwrap_or(recipe.retarget), ..recipe };
        let mut editor = Self {
            state: State::new(recipe, text, (&source, &skeleton), &libraries)?.into(),
            skeleton: skeleton.into(),
            libraries,
            parts: Layout::new(&source).parts.into(),
            source: source.into(),
            saved,
            allow_outside_files: options.allow_outside_files,
            cache: options.cache.clone().unwrap_or_default(),
        };
        editor.adopt(options, own_clip_count)?;
        Ok(editor)
    }

    /// The recipe's file, which may not exist yet.
    pub fn path(&self) -> &Path {
        &self.state.recipe.path
    }

    /// The recipe as it stands.
    pub fn text(&self) -> &str {
        &self.state.text
    }

    /// Whether [`save`](Self::save) has anything to write.
    pub fn is_modified(&self) -> bool {
        self.saved.as_ref().is_none_or(|saved| recipe_text(saved) != self.state.text)
    }

    /// Whether something else has written the file since it was read, so that
    /// [`save`](Self::save) would refuse.
    pub fn has_file_changed(&self) -> bool {
        let path = self.path();
        self.storage().exists(path)
            && read_recipe(path, self.storage())
                .is_ok_and(|now| Some(&now[..]) != self.saved.as_deref())
    }

    /// Goes back to what a clone holds, for an undo that works across saves.
    pub fn restore(&mut self, clone: &Self) {
        let saved = if self.path() == clone.path() { &self.saved } else { &clone.saved };
        *self = Self { saved: saved.clone(), ..clone.clone() };
    }

    /// Bakes the recipe as it stands, saved or not. As ever, `options` win over it.
    ///
    /// The editor and its clones share a [`BakeCache`], so an edit of events, sockets or loop flags
    /// bakes quickly.
    pub fn bake(&self, options: &BakeOptions) -> Result<Model, BakeError> {
        let allow = self.allow_outside_files || options.allow_outside_files;
        let cache = options.cache.as_ref().unwrap_or(&self.cache);
        self.state.recipe.bake(&options.clone().allow_outside_files(allow).cache(cache), None)
    }

    /// Writes the file atomically, in UTF-8 and with the line endings that it had.
    ///
    /// It fails rather than replace what something else has written there since it was read.
    pub fn save(&mut self) -> Edited {
        let path = self.path();
        if self.storage().exists(path)
            && Some(&read_recipe(path, self.storage())?[..]) != self.saved.as_deref()
        {
            let cause = "it is not the file that was opened, so saving would lose what it holds";
            let error = io::Error::new(io::ErrorKind::AlreadyExists, cause);
            return Err(BakeErrorKind::Io(error).in_file(path));
        }
        let has_returns = self.saved.as_ref().is_some_and(|saved| saved.contains(&b'\r'));
        let text = self.text().replace('\n', if has_returns { "\r\n" } else { "\n" });
        self.storage()
            .write(path, text.as_bytes())
            .map_err(|error| BakeErrorKind::Io(error).in_file(path))?;
        self.saved = Some(text.as_bytes().into());
        Ok(())
    }

    /// The fixed frame rate, unless frames are chosen by error.
    pub fn fps(&self) -> Option<f32> {
        self.state.recipe.fps
    }

    /// Fixes the frame rate of every clip without one of its own, or has frames chosen by error.
    pub fn set_fps(&mut self, frames_per_second: Option<f32>) -> Edited {
        self.edit(|text| match frames_per_second {
            Some(fps) => text::set(text, Place::top("fps"), number(fps)),
            None => text::unset(text, "fps"),
        })
    }

    /// The error budget, as a share of the diagonal.
    pub fn max_error(&self) -> f32 {
        self.state.recipe.max_error.unwrap_or(BakeOptions::DEFAULT_MAX_ERROR)
    }

    /// Sets the error budget, as a share of the diagonal.
    pub fn set_max_error(&mut self, share: f32) -> Edited {
        self.edit(|text| text::set(text, Place::top("max_error"), number(share)))
    }

    /// What the whole model is multiplied by.
    pub fn scale(&self) -> f32 {
        self.state.recipe.scale as f32
    }

    /// Sets what the whole model is multiplied by.
    pub fn set_scale(&mut self, scale: f32) -> Edited {
        self.edit(|text| text::set(text, Place::top("scale"), number(scale)))
    }

    /// Where the source faces, in degrees about +Y from +Z.
    pub fn facing_degrees(&self) -> f32 {
        self.state.recipe.facing_degrees.unwrap_or(0.0) as f32
    }

    /// Says where the source faces, so that the bake turns it to face +Z.
    pub fn set_facing_degrees(&mut self, degrees: f32) -> Edited {
        self.edit(|text| text::set(text, Place::top("facing"), number(degrees)))
    }

    /// Names of all the source's parts, those that are left out included.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.parts.iter().map(String::as_str)
    }

    /// Whether the part with this name is left out of the bake.
    pub fn is_left_out(&self, part: &str) -> bool {
        self.state.recipe.leave_out.iter().any(|name| name.value == part)
    }

    /// Leaves a part out of the bake, or puts it back.
    pub fn set_left_out(&mut self, part: &str, left_out: bool) -> Edited {
        let known = self.parts.iter().map(String::as_str);
        find_name("part", part, known).map_err(|unknown| self.error(unknown))?;
        let (state, list) = (Arc::clone(&self.state), Place::top("leave_out"));
        if left_out && !self.is_left_out(part) {
            return self.edit(|text| text::push(text, list, part.into()));
        }
        let names = &state.recipe.leave_out;
        let mut unwanted =
            (0..names.len()).rev().filter(|&at| !left_out && names[at].value == part);
        self.edit(|text| {
            unwanted.try_fold(text.into(), |text: String, at| text::remove(&text, list, at))
        })
    }

    /// Writes the options into the recipe. The clips from `own_clip_count` on are from their files.
    fn adopt(&mut self, options: &BakeOptions, own_clip_count: usize) -> Edited {
        let state = Arc::clone(&self.state);
        options.retarget.map_or(Ok(()), |when| self.set_retarget(when))?;
        if options.names_clips_after_files && !self.name_clips_after_files() {
            self.set_name_clips_after_files(true)?;
        }
        for file in state.recipe.unlisted_clip_files(options) {
            let written = written_path(file, self.path(), self.storage())?;
            self.edit(|text| text::push(text, Place::top("clips_from"), written.into()))?;
        }
        self.list_clips_from(own_clip_count)?;
        if let Some(side) = options.texture_side {
            self.edit(|text| text::set(text, Place::top("texture_size"), i64::from(side).into()))?;
        }
        if let Some(fps) = options.fps {
            self.set_fps(Some(fps))?;
            for entry in
                (0..state.recipe.clips.len()).filter(|&at| state.recipe.clips[at].fps.is_some())
            {
                self.edit(|text| text::set(text, Place::in_clip(entry, "fps"), number(fps)))?;
            }
        }
        options.max_error.map_or(Ok(()), |share| self.set_max_error(share))?;
        options.sockets.iter().try_for_each(|node| self.add_socket(node))
    }

    /// Has the clips from this one on baked, though the recipe bakes only those that it lists.
    fn list_clips_from(&mut self, first: usize) -> Edited {
        (first..self.state.offered.len()).try_for_each(|clip| self.set_skipped(clip, false))
    }

    fn edit(&mut self, edit: impl FnOnce(&str) -> Option<String>) -> Edited {
        let text = edit(self.text()).ok_or_else(|| self.error("make this change in its text"))?;
        // A line number would be of a text that nobody has seen.
        let state = parse::parse(self.path(), &text, self.storage()).and_then(|recipe| {
            State::new(recipe, text, (&self.source, &self.skeleton), &self.libraries)
        });
        let state = state.map_err(|error| error.at_line(None))?;
        self.state = state.into();
        Ok(())
    }

    fn error(&self, cause: impl ToString) -> BakeError {
        BakeErrorKind::Setting(cause.to_string()).in_file(self.path())
    }
}

impl std::fmt::Debug for RecipeEditor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RecipeEditor").field("path", &self.path()).finish_non_exhaustive()
    }
}
