//! Changes a recipe from a program, as a person would in a text editor.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use throng_asset::Model;
use toml_edit::{InlineTable, Value};

use super::clips::Origin;
use super::starter::{starter_recipe, written_path};
use super::text::{self, Place, number};
use super::{Recipe, RecipeEvent, find_name, parse, read_recipe, recipe_path, recipe_text};
use crate::parts::Layout;
use crate::save::replace_file;
use crate::source::{Clip, Source};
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
    /// With the clips of the recipe's clip files.
    source: Arc<Source>,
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
    origins: Vec<Origin>,
    clips: Vec<Clip>,
    sockets: Vec<String>,
}

type Edited = Result<(), BakeError>;

impl State {
    fn new(path: &Path, text: String, source: &Source) -> Result<Self, BakeError> {
        let (recipe, none) = (parse::parse(path, &text)?, BakeOptions::new());
        let origins = recipe.clip_origins(source, source.clips.len())?;
        let mut clips = recipe.edit_clips(source, source.clips.len(), &none)?;
        clips.iter_mut().for_each(|clip| clip.tracks = Vec::new());
        let sockets =
            recipe.sockets(source, &none)?.into_iter().map(|socket| socket.name).collect();
        recipe.layout(source)?;
        Ok(Self { text, recipe, origins, clips, sockets })
    }

    /// The indices of a clip's events in order of time. Those from the source have the lowest.
    fn event_order(&self, clip: usize) -> Vec<usize> {
        let events = self.clips.get(clip).map_or(&[][..], |clip| &clip.events);
        let mut order = Vec::from_iter(0..events.len());
        order.sort_by(|&a, &b| events[a].time.total_cmp(&events[b].time));
        order
    }
}

impl RecipeEditor {
    /// Opens a recipe, or a model's [recipe](crate::recipe_beside). A model with none gets a
    /// [starter](crate::starter_recipe).
    ///
    /// What `options` set is written into the recipe, so that it alone bakes the same model.
    pub fn open(path: impl AsRef<Path>, options: &BakeOptions) -> Result<Self, BakeError> {
        let given = path.as_ref();
        let (path, saved, text): (PathBuf, _, _) = match recipe_path(given) {
            Some(path) => {
                let bytes = read_recipe(&path)?;
                let text = recipe_text(&bytes);
                (path, Some(bytes.into()), text)
            }
            None => (given.with_extension("toml"), None, starter_recipe(given, options)?),
        };
        Self::with_text(&path, text, saved, options)
    }

    /// The same recipe, with its unsaved edits, on its source as that is now.
    pub fn reopen(&self) -> Result<Self, BakeError> {
        let options =
            BakeOptions::new().allow_outside_files(self.allow_outside_files).cache(&self.cache);
        Self::with_text(self.path(), self.text().into(), self.saved.clone(), &options)
    }

    fn with_text(
        path: &Path,
        text: String,
        saved: Option<Arc<[u8]>>,
        options: &BakeOptions,
    ) -> Result<Self, BakeError> {
        let recipe = parse::parse(path, &text)?;
        let mut source = recipe.import(options)?;
        let own_clip_count = recipe.add_clip_files(&mut source, options)?;
        let mut editor = Self {
            state: State::new(path, text, &source)?.into(),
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
        path.exists() && read_recipe(path).is_ok_and(|now| Some(&now[..]) != self.saved.as_deref())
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
        if path.exists() && Some(&read_recipe(path)?[..]) != self.saved.as_deref() {
            let cause = "it is not the file that was opened, so saving would lose what it holds";
            let error = io::Error::new(io::ErrorKind::AlreadyExists, cause);
            return Err(BakeErrorKind::Io(error).in_file(path));
        }
        let has_returns = self.saved.as_ref().is_some_and(|saved| saved.contains(&b'\r'));
        let text = self.text().replace('\n', if has_returns { "\r\n" } else { "\n" });
        replace_file(path, text.as_bytes())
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

    /// Whether a clip loops, unless that is left to its poses or there is no such clip.
    pub fn looping(&self, clip: usize) -> Option<bool> {
        self.state.clips.get(clip)?.looping
    }

    /// Sets whether a clip loops.
    pub fn set_looping(&mut self, clip: usize, looping: bool) -> Edited {
        self.edit_clip(clip, |text, entry| {
            text::set(text, Place::in_clip(entry, "loop"), looping.into())
        })
    }

    /// Whether a clip's travel is taken out of its poses.
    pub fn has_root_motion(&self, clip: usize) -> bool {
        self.state.clips.get(clip).is_some_and(|clip| clip.root_motion.is_some())
    }

    /// Takes a clip's horizontal travel out of its poses, or leaves all its root motion in.
    pub fn set_root_motion(&mut self, clip: usize, enabled: bool) -> Edited {
        // A table of settings must not be flattened to `true`.
        if enabled && self.has_root_motion(clip) {
            return Ok(());
        }
        self.edit_clip(clip, |text, entry| {
            text::set(text, Place::in_clip(entry, "root_motion"), enabled.into())
        })
    }

    /// A clip's events, the source's included, in the order that the baked clip has them.
    pub fn events(&self, clip: usize) -> Vec<RecipeEvent> {
        let event = |index: usize| RecipeEvent(self.state.clips[clip].events[index].clone());
        self.state.event_order(clip).into_iter().map(event).collect()
    }

    /// Adds an event to a clip.
    pub fn add_event(&mut self, clip: usize, event: &RecipeEvent) -> Edited {
        self.edit_clip(clip, |text, entry| push_event(text, entry, event))
    }

    /// Removes the event with this index in [`events`](Self::events).
    ///
    /// If it comes from the source, the clip's others from there are copied into the recipe.
    pub fn remove_event(&mut self, clip: usize, event: usize) -> Edited {
        let state = Arc::clone(&self.state);
        let Some(&index) = state.event_order(clip).get(event) else {
            return Err(self.error(format!("clip {clip} has no event {event}")));
        };
        let (events, entry) = (&state.clips[clip].events, state.origins[clip].entry);
        let from_source = events.len() - entry.map_or(0, |at| state.recipe.clips[at].events.len());
        self.edit_clip(clip, |text, entry| {
            if let Some(own) = index.checked_sub(from_source) {
                return text::remove(text, Place::in_clip(entry, "events"), own);
            }
            let text = text::set(text, Place::in_clip(entry, "source_events"), false.into())?;
            (0..from_source).filter(|&other| other != index).try_fold(text, |text, other| {
                push_event(&text, entry, &RecipeEvent(events[other].clone()))
            })
        })
    }

    /// Names of the sockets, those found by their prefix included.
    pub fn sockets(&self) -> impl ExactSizeIterator<Item = &str> {
        self.state.sockets.iter().map(String::as_str)
    }

    /// Makes the node with this name a socket, unless there is a socket of that name.
    pub fn add_socket(&mut self, node_name: &str) -> Edited {
        if self.sockets().any(|socket| socket == node_name) {
            return Ok(());
        }
        let entry = InlineTable::from_iter([("node", node_name)]);
        self.edit(|text| text::push(text, Place::top("socket"), entry.into()))
    }

    /// Removes a socket that the recipe lists. One that is found by its prefix is an error.
    pub fn remove_socket(&mut self, name: &str) -> Edited {
        let known = self.state.sockets.iter().map(String::as_str);
        find_name("socket", name, known).map_err(|unknown| self.error(unknown))?;
        let mut entries = self.state.recipe.sockets.iter();
        let Some(index) =
            entries.position(|own| own.name.as_ref().unwrap_or(&own.node.value) == name)
        else {
            return Err(self.error(format!("{name:?} is a socket by `socket_prefix`; change that")));
        };
        self.edit(|text| text::remove(text, Place::top("socket"), index))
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
        for file in state.recipe.unlisted_clip_files(options) {
            let written = written_path(file, self.path())?;
            self.edit(|text| text::push(text, Place::top("clips_from"), written.into()))?;
        }
        for clip in own_clip_count..self.source.clips.len() {
            if self.state.origins.iter().all(|origin| origin.clip != clip) {
                let entry = self.new_entry(clip);
                self.edit(|text| text::push(text, Place::top("clip"), entry))?;
            }
        }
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

    /// An entry that stands for the source's clip with this index.
    fn new_entry(&self, clip: usize) -> Value {
        let clips = &self.source.clips;
        let name = clips[clip].name.as_str();
        let field: (_, Value) = match find_name("clip", name, clips.iter().map(|clip| &*clip.name))
        {
            Ok(first) if first == clip => ("name", name.into()),
            _ => ("from", (clip as i64).into()),
        };
        InlineTable::from_iter([field]).into()
    }

    /// Edits a baked clip's entry, which is added if there is none.
    fn edit_clip(
        &mut self,
        clip: usize,
        edit: impl FnOnce(&str, usize) -> Option<String>,
    ) -> Edited {
        let count = self.state.origins.len();
        let Some(&origin) = self.state.origins.get(clip) else {
            return Err(
                self.error(format!("there is no clip {clip}; there are {count}, counted from 0"))
            );
        };
        let (new_entry, next) = (self.new_entry(origin.clip), self.state.recipe.clips.len());
        self.edit(|text| match origin.entry {
            Some(entry) => edit(text, entry),
            None => edit(&text::push(text, Place::top("clip"), new_entry)?, next),
        })
    }

    fn edit(&mut self, edit: impl FnOnce(&str) -> Option<String>) -> Edited {
        let text = edit(self.text()).ok_or_else(|| self.error("make this change in its text"))?;
        // A line number would be of a text that nobody has seen.
        let state =
            State::new(self.path(), text, &self.source).map_err(|error| error.at_line(None))?;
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

fn push_event(text: &str, entry: usize, event: &RecipeEvent) -> Option<String> {
    text::push(text, Place::in_clip(entry, "events"), event.to_table().into())
}
