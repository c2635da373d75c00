//! Loads what a recipe names, and applies it and the options to make a job.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3};
use throng_asset::Model;
use throng_asset::data::MAX_LEVELS;

use super::table::Located;
use super::{Recipe, find_name};
use crate::import::{self, Files};
use crate::input::read_file;
use crate::parts::{Layout, unique_names};
use crate::pipeline::Job;
use crate::source::{ROOT_NODE, Socket, Source, model_from_nodes};
use crate::transform::largest_scale;
use crate::{BakeError, BakeErrorKind, BakeOptions, clip_library};

impl Recipe {
    /// Reads the source and bakes it, with `warning` added to its own.
    pub fn bake(&self, options: &BakeOptions, warning: Option<String>) -> Result<Model, BakeError> {
        let progress = options.start_progress();
        let mut job = self.job(self.import(options)?, options)?;
        job.source.warnings.extend(warning);
        job.run(&progress).map_err(|error| error.in_file(self.source_path()))
    }

    /// Reads the source from its file.
    pub fn import(&self, options: &BakeOptions) -> Result<Source, BakeError> {
        let path = self.source_path();
        let bytes = match &self.source {
            Some(source) => self.read(source)?,
            None => read(path)?,
        };
        import::model(&bytes, files_of(path, options)).map_err(|error| error.in_file(path))
    }

    pub fn job(&self, mut source: Source, options: &BakeOptions) -> Result<Job, BakeError> {
        options.check().map_err(|error| error.in_file(&self.path))?;
        let root = &mut source.nodes[ROOT_NODE].rest;
        root.scale = DVec3::splat(self.scale);
        root.rotation = DQuat::from_rotation_y(-self.facing_degrees.to_radians());

        let recipe_clip_count = self.add_clip_files(&mut source, options)?;
        source.clips = self.edit_clips(&source, recipe_clip_count, options)?;
        for entry in &self.materials {
            self.override_material(entry, &mut source)?;
        }
        if let Some(shares) = &self.levels.screen_shares {
            source.screen_shares.clone_from(&shares.value);
        }
        Ok(Job {
            name: self.source_path().file_stem().unwrap_or_default().to_string_lossy().into(),
            layout: self.layout(&source)?,
            sockets: self.sockets(&source, options)?,
            masks: self.masks(&source.nodes)?,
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
        read_file(&path.value).map_err(|error| {
            let cause =
                std::io::Error::new(error.kind(), format!("cannot read {:?}: {error}", path.value));
            BakeErrorKind::Io(cause).in_file(&self.path).at_line(Some(path.line))
        })
    }

    /// Adds the recipe's clip files and then the options'. Returns the count of clips between them.
    pub(super) fn add_clip_files(
        &self,
        source: &mut Source,
        options: &BakeOptions,
    ) -> Result<usize, BakeError> {
        let add = |source: &mut Source, path: &Path, bytes: Vec<u8>| {
            let label = format!("{:?}", path.file_name().unwrap_or_default());
            import::clips(&bytes, files_of(path, options))
                .and_then(|library| clip_library::add_clips(source, library, &label))
                .map_err(|error| error.in_file(path))
        };
        for path in &self.clip_files {
            add(source, &path.value, self.read(path)?)?;
        }
        let count = source.clips.len();
        for path in self.unlisted_clip_files(options) {
            add(source, path, read(path)?)?;
        }
        Ok(count)
    }

    /// The command that wrote a starter recipe may well be run again beside it.
    pub(super) fn unlisted_clip_files<'a>(&self, options: &'a BakeOptions) -> Vec<&'a PathBuf> {
        let listed: Vec<_> =
            self.clip_files.iter().filter_map(|path| path.value.canonicalize().ok()).collect();
        let is_listed = |path: &Path| path.canonicalize().is_ok_and(|path| listed.contains(&path));
        options.clip_files.iter().filter(|path| !is_listed(path)).collect()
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

    /// Nodes with the prefix, then the recipe's sockets, then the options'.
    pub(super) fn sockets(
        &self,
        source: &Source,
        options: &BakeOptions,
    ) -> Result<Vec<Socket>, BakeError> {
        let nodes = &source.nodes;
        let names = nodes.iter().map(|node| node.name.as_str());
        let plain =
            |name: String, node: usize| Socket { name, node, node_from_socket: DAffine3::IDENTITY };
        let prefix = &self.socket_prefix;
        let prefixed = (0..nodes.len()).filter(|&node| {
            !prefix.is_empty() && nodes[node].in_scene && nodes[node].name.starts_with(prefix)
        });
        let unique = unique_names(prefixed.clone().map(|node| nodes[node].name.clone()));
        let mut sockets: Vec<Socket> =
            unique.into_iter().zip(prefixed).map(|(name, node)| plain(name, node)).collect();

        let rest = model_from_nodes(nodes, |node| nodes[node].rest.to_affine());
        let mut listed = Vec::new();
        for entry in &self.sockets {
            let node = self.find("node", &entry.node, names.clone())?;
            let name = entry.name.as_ref().unwrap_or(&entry.node.value);
            if name.is_empty() || listed.contains(&name) {
                let cause = format!(
                    "each socket needs a `name` of its own, and {name:?} is taken or empty"
                );
                return Err(self.error(entry.node.line, cause));
            }
            listed.push(name);
            // An armature's own units are often a hundredth of the model's, and nobody sees them.
            let node_scale = Some(largest_scale(rest[node].matrix3)).filter(|&scale| scale > 0.0);
            let mut node_from_socket = entry.node_from_socket;
            node_from_socket.translation /= node_scale.unwrap_or(self.scale);
            let socket = Socket { name: name.clone(), node, node_from_socket };
            match sockets.iter_mut().find(|other| other.name == *name) {
                Some(prefixed) => *prefixed = socket,
                None => sockets.push(socket),
            }
        }
        for name in &options.sockets {
            if sockets.iter().all(|socket| socket.name != *name) {
                let node = find_name("node", name, names.clone()).map_err(|unknown| {
                    BakeErrorKind::Setting(format!("for a socket, {unknown}"))
                        .in_file(self.source_path())
                })?;
                sockets.push(plain(name.clone(), node));
            }
        }
        Ok(sockets)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, BakeError> {
    read_file(path).map_err(|error| BakeErrorKind::Io(error).in_file(path))
}

pub(super) fn files_of<'a>(source_path: &'a Path, options: &BakeOptions) -> Files<'a> {
    let folder = source_path.parent().unwrap_or(Path::new(""));
    if options.allow_outside_files { Files::From(folder) } else { Files::Under(folder) }
}
