//! Chooses, cuts and annotates clips as a recipe says.

use std::cell::OnceCell;

use throng_asset::data::EventData;

use super::table::Located;
use super::{ClipEntry, ClipKey, Recipe};
use crate::limits::{Budget, MAX_KEYS};
use crate::retarget::{Skeleton, mirror};
use crate::source::{Clip, Node, RootMotion, Source, TIME_ROUNDING_SECONDS};
use crate::{BakeError, BakeOptions};

/// Where a baked clip comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// Index into the source's clips.
    pub clip: usize,
    /// Index into the recipe's `[[clip]]` entries.
    pub entry: Option<usize>,
}

impl Recipe {
    /// The clips to bake.
    pub(super) fn edit_clips(
        &self,
        clips: &[Clip],
        nodes: &[Node],
        origins: &[Origin],
        options: &BakeOptions,
    ) -> Result<Vec<Clip>, BakeError> {
        // Many entries may each take a copy of one long clip.
        let keys = Budget::new(MAX_KEYS, "animation keys to bake");
        let edit = |&Origin { clip, entry }| {
            let clip = match entry {
                Some(entry) => self.edit_clip(&self.clips[entry], &clips[clip], nodes)?,
                None => clips[clip].clone(),
            };
            let count = clip.key_times().count();
            keys.spend(count).map_err(|error| error.in_file(&self.path))?;
            Ok(Clip { fps: options.fps.or(clip.fps).or(self.fps), ..clip })
        };
        origins.iter().map(edit).collect()
    }

    /// `origins` are those of the source's clips, which are edited already.
    pub(super) fn mirror_clips(
        &self,
        source: &mut Source,
        origins: &[Origin],
    ) -> Result<(), BakeError> {
        let (model, keys) = (OnceCell::new(), Budget::new(MAX_KEYS, "animation keys to bake"));
        for (index, origin) in origins.iter().enumerate() {
            let Some(entry) = origin.entry.map(|it| &self.clips[it]).filter(|it| it.mirror) else {
                continue;
            };
            let (mut clip, model) = (
                std::mem::take(&mut source.clips[index]),
                model.get_or_init(|| Skeleton::of(source)),
            );
            let label = clip.label(index);
            let warning = mirror(&mut clip, source, model, &keys)
                .map_err(|cause| self.error(entry.from.line, format!("{label}: {cause}")))?;
            source.warnings.extend(warning.map(|warning| format!("{label}: {warning}")));
            source.clips[index] = clip;
        }
        Ok(())
    }

    /// One for each clip to bake, in order. Those from `recipe_clip_count` on come from the options'
    /// clip files.
    pub(super) fn clip_origins(
        &self,
        clips: &[Clip],
        recipe_clip_count: usize,
    ) -> Result<Vec<Origin>, BakeError> {
        let mut is_listed = vec![false; clips.len()];
        let mut origins = Vec::new();
        for (index, entry) in self.clips.iter().enumerate() {
            let clip = self.find_clip(&entry.from, clips)?;
            is_listed[clip] = true;
            if !entry.skip {
                origins.push(Origin { clip, entry: Some(index) });
            }
        }
        let first_kept = if self.only_listed_clips { recipe_clip_count } else { 0 };
        let unlisted = (first_kept..clips.len()).filter(|&clip| !is_listed[clip]);
        origins.extend(unlisted.map(|clip| Origin { clip, entry: None }));
        if !self.only_listed_clips {
            origins.sort_by_key(|origin| origin.clip);
        }
        Ok(origins)
    }

    pub(super) fn find_clip(
        &self,
        key: &Located<ClipKey>,
        clips: &[Clip],
    ) -> Result<usize, BakeError> {
        let (line, count) = (key.line, clips.len());
        match &key.value {
            ClipKey::Index(index) if *index < count => Ok(*index),
            ClipKey::Index(index) => Err(self.error(
                line,
                format!("there is no clip {index}; there are {count}, counted from 0"),
            )),
            ClipKey::Name(name) => {
                let names = clips.iter().map(|clip| clip.name.as_str());
                self.find("clip", &Located { value: name.clone(), line }, names)
            }
        }
    }

    fn edit_clip(
        &self,
        entry: &ClipEntry,
        original: &Clip,
        nodes: &[Node],
    ) -> Result<Clip, BakeError> {
        let mut clip = original.clone();
        if !entry.source_events {
            clip.events.clear();
        }
        self.trim(entry, &mut clip)?;
        clip.name = entry.name.clone().unwrap_or(clip.name);
        clip.looping = entry.looping.or(clip.looping);
        (clip.fps, clip.ground_speed) = (entry.fps, entry.ground_speed);
        for Located { value: event, line } in &entry.events {
            if event.time > clip.end + TIME_ROUNDING_SECONDS {
                let from = if entry.start.is_some() { ", counted from its `start`" } else { "" };
                let (name, time, end) = (&event.name, event.time, clip.end);
                return Err(self.error(
                    *line,
                    format!("event {name:?} at {time} s is past the clip's end at {end} s{from}"),
                ));
            }
            clip.events.push(EventData { time: event.time.min(clip.end), ..event.clone() });
        }
        if let Some(wanted) = &entry.root_motion {
            let names = nodes.iter().map(|node| node.name.as_str());
            let node =
                wanted.node.as_ref().map(|name| self.find("node", name, names)).transpose()?;
            clip.root_motion =
                Some(RootMotion { node, vertical: wanted.vertical, turn: wanted.turn });
        }
        Ok(clip)
    }

    fn trim(&self, entry: &ClipEntry, clip: &mut Clip) -> Result<(), BakeError> {
        let Some(last_given) = entry.end.as_ref().or(entry.start.as_ref()) else { return Ok(()) };
        let time = |given: &Located<f32>| {
            let seconds = nearest_key(clip, given.value);
            if seconds > clip.end {
                let cause = format!(
                    "{seconds} s is past the clip's end at {} s; times are in seconds",
                    clip.end
                );
                return Err(self.error(given.line, cause));
            }
            Ok(seconds)
        };
        let start = entry.start.as_ref().map(time).transpose()?;
        let end = entry.end.as_ref().map(time).transpose()?.unwrap_or(clip.end);
        let shift = start.unwrap_or(0.0);
        if end < shift {
            return Err(self.error(
                last_given.line,
                format!("`end` at {end} s is before `start` at {shift} s"),
            ));
        }
        // An exporter's lead-in stays one, so that a loop still wraps to the first key.
        let first_key = clip.start.clamp(shift, end);
        if first_key > clip.start || end < clip.end {
            // The animation's own flag was about the whole take.
            clip.looping = None;
        }
        clip.trim(first_key, end, shift);
        Ok(())
    }
}

/// The key that a typed time stands for, such as 1/3 for 0.333, or else that time.
fn nearest_key(clip: &Clip, seconds: f32) -> f32 {
    let distance = |key: &f32| (key - seconds).abs();
    let nearest =
        clip.key_times().chain([clip.end]).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.filter(|key| distance(key) <= TIME_ROUNDING_SECONDS).unwrap_or(seconds)
}
