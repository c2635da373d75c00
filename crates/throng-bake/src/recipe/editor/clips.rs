//! Editing clips and their events.

use std::ops::Range;
use std::sync::Arc;

use toml_edit::{InlineTable, Value};

use super::{Edited, RecipeEditor, State};
use crate::BakeError;
use crate::recipe::text::{self, Place, number};
use crate::recipe::{RecipeEvent, find_name};

impl State {
    /// The indices of a clip's events in order of time. Those from the source have the lowest.
    fn event_order(&self, clip: usize) -> Vec<usize> {
        let events = self.clips.get(clip).map_or(&[][..], |clip| &clip.events);
        let mut order = Vec::from_iter(0..events.len());
        order.sort_by(|&a, &b| events[a].time.total_cmp(&events[b].time));
        order
    }
}

impl RecipeEditor {
    /// Names of the clips that the source and the clip files offer, whether they are baked or not.
    pub fn source_clips(&self) -> impl ExactSizeIterator<Item = &str> {
        self.state.offered.iter().map(|clip| clip.name.as_str())
    }

    /// The index among [`source_clips`](Self::source_clips) of the one that a baked clip is made from.
    pub fn source_clip_of(&self, clip: usize) -> Option<usize> {
        Some(self.state.origins.get(clip)?.clip)
    }

    /// Whether nothing is baked of the one with this index in [`source_clips`](Self::source_clips).
    pub fn is_skipped(&self, source_clip: usize) -> bool {
        self.state.origins.iter().all(|origin| origin.clip != source_clip)
    }

    /// Leaves one of the [`source_clips`](Self::source_clips) out of the bake, or puts it back.
    pub fn set_skipped(&mut self, source_clip: usize, skipped: bool) -> Edited {
        let (state, count) = (Arc::clone(&self.state), self.state.offered.len());
        if source_clip >= count {
            return Err(self.no_such_clip(source_clip, count));
        }
        if skipped == self.is_skipped(source_clip) {
            return Ok(());
        }
        let is_own = |entry: &usize| {
            state.recipe.find_clip(&state.recipe.clips[*entry].from, &state.offered).ok()
                == Some(source_clip)
        };
        let (mut entries, new_entry) = (
            Vec::from_iter((0..state.recipe.clips.len()).filter(is_own)),
            self.new_entry(source_clip),
        );
        self.edit(|text| {
            let mut text = text.to_string();
            if entries.is_empty() {
                text = text::push(&text, Place::top("clip"), new_entry)?;
                entries.push(state.recipe.clips.len());
            }
            entries.into_iter().try_fold(text, |text, entry| {
                text::set(&text, Place::in_clip(entry, "skip"), skipped.into())
            })
        })
    }

    /// A clip's name in the baked model.
    pub fn clip_name(&self, clip: usize) -> Option<&str> {
        Some(&self.state.clips.get(clip)?.name)
    }

    /// Gives a clip another name in the baked model.
    pub fn rename_clip(&mut self, clip: usize, name: &str) -> Edited {
        let from = self.source_clip_of(clip).map(|source_clip| self.key_of(source_clip));
        self.edit_clip(clip, |text, entry| {
            text::set(
                &text::set(text, Place::in_clip(entry, "from"), from?)?,
                Place::in_clip(entry, "name"),
                name.into(),
            )
        })
    }

    /// The part of its source clip that a clip plays, in that one's seconds.
    pub fn trim(&self, clip: usize) -> Option<Range<f32>> {
        let entry =
            self.state.origins.get(clip)?.entry.map(|entry| &self.state.recipe.clips[entry]);
        let start = entry.and_then(|entry| entry.start.as_ref()).map_or(0.0, |start| start.value);
        Some(
            start
                ..entry
                    .and_then(|entry| entry.end.as_ref())
                    .map_or(self.untrimmed_seconds(clip)?, |end| end.value),
        )
    }

    /// The length of the source clip that a clip is cut from.
    pub fn untrimmed_seconds(&self, clip: usize) -> Option<f32> {
        Some(self.state.offered[self.source_clip_of(clip)?].end)
    }

    /// Has a clip play only this part of its source clip. The recipe's events stay as far from its start.
    pub fn set_trim(&mut self, clip: usize, seconds: Range<f32>) -> Edited {
        self.edit_clip(clip, |text, entry| {
            let text = text::set(text, Place::in_clip(entry, "start"), number(seconds.start))?;
            text::set(&text, Place::in_clip(entry, "end"), number(seconds.end))
        })
    }

    /// Whether a clip has its left and right swapped.
    pub fn is_mirrored(&self, clip: usize) -> bool {
        let entry = self.state.origins.get(clip).and_then(|origin| origin.entry);
        entry.is_some_and(|entry| self.state.recipe.clips[entry].mirror)
    }

    /// Swaps a clip's left and right, or stops that.
    pub fn set_mirrored(&mut self, clip: usize, mirrored: bool) -> Edited {
        self.edit_clip(clip, |text, entry| {
            text::set(text, Place::in_clip(entry, "mirror"), mirrored.into())
        })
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

    /// An entry that stands for the source's clip with this index.
    pub(super) fn new_entry(&self, clip: usize) -> Value {
        let key = self.key_of(clip);
        InlineTable::from_iter([(if key.is_str() { "name" } else { "from" }, key)]).into()
    }

    /// The name of the source's clip with this index, or that index where the name means another.
    fn key_of(&self, clip: usize) -> Value {
        let name = self.state.offered[clip].name.as_str();
        match find_name("clip", name, self.state.offered.iter().map(|clip| &*clip.name)) {
            Ok(first) if first == clip => name.into(),
            _ => (clip as i64).into(),
        }
    }

    /// Edits a baked clip's entry, which is added if there is none.
    fn edit_clip(
        &mut self,
        clip: usize,
        edit: impl FnOnce(&str, usize) -> Option<String>,
    ) -> Edited {
        let count = self.state.origins.len();
        let Some(&origin) = self.state.origins.get(clip) else {
            return Err(self.no_such_clip(clip, count));
        };
        let (new_entry, next) = (self.new_entry(origin.clip), self.state.recipe.clips.len());
        self.edit(|text| match origin.entry {
            Some(entry) => edit(text, entry),
            None => edit(&text::push(text, Place::top("clip"), new_entry)?, next),
        })
    }

    fn no_such_clip(&self, clip: usize, count: usize) -> BakeError {
        self.error(format!("there is no clip {clip}; there are {count}, counted from 0"))
    }
}

fn push_event(text: &str, entry: usize, event: &RecipeEvent) -> Option<String> {
    text::push(text, Place::in_clip(entry, "events"), event.to_table().into())
}
