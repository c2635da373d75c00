//! Loads what a recipe names, and applies it and the options to make a job.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use glam::DVec3;
use throng_asset::Model;
use throng_asset::data::{MAX_LEVELS, MAX_MORPH_CONTROLS};

use super::Recipe;
use super::clip_files::{Library, matches_of};
use super::table::Located;
use crate::graft::graft;
use crate::import::{self, Files, Wanted};
use crate::parts::Layout;
use crate::pipeline::Job;
use crate::portable::turn_about;
use crate::source::{Morph, ROOT_NODE, Source};
use crate::{BakeError, BakeErrorKind, BakeOptions};

/// The files of a bake, as they were read.
pub(crate) struct Inputs {
    pub(super) source: Source,
    pub(super) libraries: Vec<Library>,
}

impl Recipe {
    /// Reads the source and bakes it, with `warning` added to its own.
    pub fn bake(&self, options: &BakeOptions, warning: Option<String>) -> Result<Model, BakeError> {
        let progress = options.start_progress();
        let mut job = self.job(self.import(options)?, options)?;
        job.source.warnings.extend(warning);
        job.run(&progress).map_err(|error| error.in_file(self.source_path()))
    }

    /// Reads the source and the clip files.
    pub fn import(&self, options: &BakeOptions) -> Result<Inputs, BakeError> {
        let path = self.source_path();
        let bytes = match &self.source {
            Some(source) => self.read(source)?,
            None => {
                self.storage.read(path).map_err(|error| BakeErrorKind::Io(error).in_file(path))?
            }
        };
        self.inputs_with(&bytes, self.files_of(path, options), options)
    }

    /// The same, given the source's bytes.
    pub fn inputs_with(
        &self,
        bytes: &[u8],
        files: Files<'_>,
        options: &BakeOptions,
    ) -> Result<Inputs, BakeError> {
        let libraries = self.libraries(options);
        let mut lent = libraries.iter().flatten().flat_map(|library| &library.source.clips);
        let needs_morphs =
            !self.settable_morphs.is_empty() || lent.any(|it| !it.morph_tracks.is_empty());
        let wanted = if needs_morphs { Wanted::ModelWithAllMorphs } else { Wanted::Model };
        let mut source = import::read(bytes, files, wanted)
            .map_err(|error| error.in_file(self.source_path()))?;
        self.add_parts(&mut source, options)?;
        Ok(Inputs { source, libraries: libraries? })
    }

    /// Adds the meshes of the files in `parts_from`.
    fn add_parts(&self, source: &mut Source, options: &BakeOptions) -> Result<(), BakeError> {
        // A folder often holds the model too.
        let mut seen = HashSet::<_>::from_iter(self.storage.canonical(self.source_path()));
        for written in &self.part_files {
            let matches = matches_of(&written.value, &self.storage)
                .map_err(|error| self.unreadable(written, &error))?;
            for path in matches.unwrap_or_else(|| vec![written.value.clone()]) {
                if self.storage.canonical(&path).is_ok_and(|it| !seen.insert(it)) {
                    continue;
                }
                let bytes = self.read(&Located { value: path.clone(), line: written.line })?;
                let label = format!("{:?}", path.file_name().unwrap_or_default());
                import::read(&bytes, self.files_of(&path, options), Wanted::Model)
                    .and_then(|other| graft(source, other, &label))
                    .map_err(|error| error.in_file(&path))?;
            }
        }
        Ok(())
    }

    pub fn job(
        &self,
        Inputs { mut source, libraries }: Inputs,
        options: &BakeOptions,
    ) -> Result<Job, BakeError> {
        options.check().map_err(|error| error.in_file(&self.path))?;
        let root = &mut source.nodes[ROOT_NODE].rest;
        root.scale = DVec3::splat(self.scale);
        root.rotation = turn_about(DVec3::Y, -self.facing_degrees.unwrap_or(0.0).to_radians());
        if source.faces_back && self.facing_degrees.is_none() {
            source.warnings.push("it is a VRM 0 avatar, which faces -Z; to turn it to +Z, set `facing = \"-z\"` in a recipe".into());
        }
        let recipe_clip_count =
            self.add_clips(&mut source, &Vec::from_iter(&libraries), options)?;
        let origins = self.clip_origins(&source.clips, recipe_clip_count)?;
        source.clips = self.edit_clips(&source.clips, &source.nodes, &origins, options)?;
        self.mirror_clips(&mut source, &origins)?;
        for material in &mut source.materials {
            material.uses_vertex_colors &= self.uses_vertex_colors;
        }
        for entry in &self.materials {
            self.override_material(entry, None, &mut source)?;
        }
        self.add_skins(&mut source)?;
        if let Some(shares) = &self.levels.screen_shares {
            source.screen_shares.clone_from(&shares.value);
        }
        let layout = self.layout(&source)?;
        Ok(Job {
            name: self.source_path().file_stem().unwrap_or_default().to_string_lossy().into(),
            regions: self.add_masks(self.regions(&source)?, &mut source)?,
            outfits: self.outfits(&source, &layout)?,
            layout,
            sockets: self.sockets(&source, options)?,
            masks: self.masks(&source.nodes)?,
            morph_controls: self.morph_controls(&source)?,
            turnable_nodes: self.nodes_named(&self.turnable, &source.nodes)?,
            source,
            max_error: options
                .max_error
                .or(self.max_error)
                .unwrap_or(BakeOptions::DEFAULT_MAX_ERROR),
            texture_side: options.texture_side.or(self.texture_side),
            levels: self.levels.settings,
            cache: options.cache.clone(),
        })
    }

    pub(super) fn read(&self, path: &Located<PathBuf>) -> Result<Vec<u8>, BakeError> {
        self.storage.read(&path.value).map_err(|error| self.unreadable(path, &error))
    }

    pub(super) fn unreadable(&self, path: &Located<PathBuf>, error: &io::Error) -> BakeError {
        let cause = io::Error::new(error.kind(), format!("cannot read {:?}: {error}", path.value));
        BakeErrorKind::Io(cause).in_file(&self.path).at_line(Some(path.line))
    }

    pub(super) fn morph_controls(&self, source: &Source) -> Result<Vec<String>, BakeError> {
        let (known, mut names) =
            (Vec::from_iter(source.morphs.iter().map(Morph::label)), Vec::new());
        for wanted in &self.settable_morphs {
            self.find("morph target", wanted, known.iter().map(String::as_str))?;
            if !names.contains(&wanted.value) {
                names.push(wanted.value.clone());
            }
            if names.len() > MAX_MORPH_CONTROLS {
                return Err(self.error(
                    wanted.line,
                    format!("a game can set at most {MAX_MORPH_CONTROLS} morphs of a model"),
                ));
            }
        }
        Ok(names)
    }

    pub(super) fn layout(&self, source: &Source) -> Result<Layout, BakeError> {
        let mut layout = Layout::new(source);
        let part = |name| self.find("part", name, layout.parts.iter().map(String::as_str));
        let left_out: Vec<usize> = self.leave_out.iter().map(part).collect::<Result<_, _>>()?;
        layout.leave_out(&left_out);
        if let Some(last) = self.leave_out.last().filter(|_| layout.levels.is_empty()) {
            return Err(self.error(last.line, "`leave_out` leaves no part to bake"));
        }
        if !self.levels.artist {
            layout.keep_levels(1);
        }
        if let Some(shares) = &self.levels.screen_shares {
            let (given, coarser) = (shares.value.len(), layout.levels.len() - 1);
            if given > coarser {
                let cause = format!(
                    "`screen_shares` has {given} shares, but there are {coarser} of the artist's own levels after the first; \
                     name their meshes Body_LOD1, Body_LOD2 and so on"
                );
                return Err(self.error(shares.line, cause));
            }
        }
        // The format's own limit is left to the bake, which warns about it.
        if self.levels.settings.max_levels < MAX_LEVELS {
            layout.keep_levels(self.levels.settings.max_levels);
        }
        Ok(layout)
    }

    /// Those that the model at this path may refer to.
    pub(super) fn files_of<'a>(&'a self, path: &'a Path, options: &BakeOptions) -> Files<'a> {
        let scope = if options.allow_outside_files { Files::From } else { Files::Under };
        scope(path.parent().unwrap_or(Path::new("")), &self.storage)
    }
}
