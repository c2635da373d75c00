//! The files that lend clips: finding them, reading them, and bringing their clips onto the model.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::Recipe;
use super::table::{Located, Parsed, Value};
use crate::error::list_names;
use crate::import::{self, Wanted};
use crate::limits::MAX_CLIP_FILES;
use crate::retarget::{GivenPairs, Plan, Skeleton, adopt_scale_helpers};
use crate::source::Source;
use crate::storage::Storage;
use crate::{BakeError, BakeErrorKind, BakeOptions};

/// A file that lends clips.
pub(super) struct Library {
    pub path: PathBuf,
    pub source: Source,
    /// Whether the recipe names it, and not the options.
    pub is_listed: bool,
}

/// A joint of the model, and those of other rigs that it may follow. With none it follows nothing.
pub(super) struct PairEntry {
    pub joint: Located<String>,
    pub others: Vec<String>,
}

/// A file that lends clips to a model, as a [`RecipeEditor`](super::RecipeEditor) shows it.
#[derive(Clone, Debug)]
pub struct ClipFile {
    path: PathBuf,
    joints: Vec<String>,
    pairs: Vec<(String, String)>,
    is_retargeted: bool,
}

impl ClipFile {
    pub(super) fn new(library: &Library, model: &Skeleton, plan: &Plan) -> Self {
        let nodes = &library.source.nodes;
        let pair = |(&own, &other): (&usize, &usize)| {
            (model.nodes[own].name.clone(), nodes[other].name.clone())
        };
        Self {
            path: library.path.clone(),
            joints: nodes
                .iter()
                .map(|node| node.name.clone())
                .filter(|name| !name.is_empty())
                .collect(),
            pairs: plan.pairs.iter().map(pair).collect(),
            is_retargeted: plan.is_retargeting(),
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Names of its own joints, parents first.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &str> {
        self.joints.iter().map(String::as_str)
    }

    /// Its joint that the model's joint of this name follows, if any.
    pub fn pair_of(&self, joint: &str) -> Option<&str> {
        self.pairs.iter().find(|(own, _)| own == joint).map(|(_, other)| other.as_str())
    }

    /// Whether its clips are fitted to the model's skeleton, and not copied.
    pub fn is_retargeted(&self) -> bool {
        self.is_retargeted
    }
}

impl PairEntry {
    pub fn parse_all(value: Value<'_>) -> Parsed<Vec<Self>> {
        let others = |value: Value<'_>| match value.flag() {
            Ok(false) => Ok(Vec::new()),
            _ => value
                .list(Value::string)
                .map_err(|_| value.expected("a joint's name, a list of them, or false")),
        };
        Ok(value.named(others)?.into_iter().map(|(joint, others)| Self { joint, others }).collect())
    }
}

/// The models in a folder or that a pattern matches, by name; none if `path` is neither.
pub(super) fn matches_of(path: &Path, storage: &Storage) -> io::Result<Option<Vec<PathBuf>>> {
    let is_pattern = |part: &Path| part.to_string_lossy().contains(['*', '?']);
    // Brackets in the folders before the first wildcard are only brackets.
    let fixed =
        path.ancestors().find(|above| !is_pattern(above) || storage.exists(above)).unwrap_or(path);
    let wild = match path.strip_prefix(fixed) {
        _ if storage.is_folder(path) => "*".into(),
        Ok(rest) if is_pattern(rest) => rest.to_string_lossy(),
        _ => return Ok(None),
    };
    let is_model = |file: &PathBuf| import::is_source_file(file);
    let found =
        Vec::from_iter(storage.glob(fixed, &wild)?.filter(is_model).take(MAX_CLIP_FILES + 1));
    match found.len() {
        0 => Err(io::Error::new(io::ErrorKind::NotFound, "no glTF or FBX file is there")),
        1..=MAX_CLIP_FILES => Ok(Some(found)),
        _ => Err(io::Error::other(format!("it stands for over {MAX_CLIP_FILES} files"))),
    }
}

impl Recipe {
    /// The recipe's clip files, and then those of the options that it lacks.
    pub(super) fn libraries(&self, options: &BakeOptions) -> Result<Vec<Library>, BakeError> {
        let listed = self.clip_files.iter().map(|path| (&path.value, Some(path.line)));
        let given = self.unlisted_clip_files(options).into_iter().map(|path| (path, None));
        let mut seen: HashSet<PathBuf> =
            self.storage.canonical(self.source_path()).into_iter().collect();
        let mut libraries = Vec::new();
        for (written, line) in listed.chain(given) {
            let unreadable = |path: &Path, error: io::Error| match line {
                Some(line) => self.unreadable(&Located { value: path.into(), line }, &error),
                None => BakeErrorKind::Io(error).in_file(path),
            };
            let matches =
                matches_of(written, &self.storage).map_err(|error| unreadable(written, error))?;
            let is_named = matches.is_none();
            for path in matches.unwrap_or_else(|| vec![written.clone()]) {
                // A folder often holds the model too, and files with no clips.
                let is_new = self.storage.canonical(&path).is_ok_and(|it| seen.insert(it));
                if is_named || is_new {
                    let bytes =
                        self.storage.read(&path).map_err(|error| unreadable(&path, error))?;
                    let source = import::read(&bytes, self.files_of(&path, options), Wanted::Clips)
                        .map_err(|error| error.in_file(&path))?;
                    if is_named || !source.clips.is_empty() {
                        libraries.push(Library { path, source, is_listed: line.is_some() });
                    }
                }
            }
        }
        Ok(libraries)
    }

    /// The command that wrote a starter recipe may well be run again beside it.
    pub(super) fn unlisted_clip_files<'a>(&self, options: &'a BakeOptions) -> Vec<&'a PathBuf> {
        let listed = Vec::from_iter(
            self.clip_files.iter().filter_map(|path| self.storage.resolved(&path.value).ok()),
        );
        let is_listed =
            |path: &Path| self.storage.resolved(path).is_ok_and(|path| listed.contains(&path));
        options.clip_files.iter().filter(|path| !is_listed(path)).collect()
    }

    /// How each library's clips come onto the model.
    pub(super) fn plans(
        &self,
        model: &Skeleton,
        libraries: &[&Library],
        options: &BakeOptions,
    ) -> Result<Vec<Plan>, BakeError> {
        let mut given = vec![GivenPairs::new(); libraries.len()];
        for PairEntry { joint, others } in &self.joint_pairs {
            let node =
                self.find("joint", joint, model.nodes.iter().map(|node| node.name.as_str()))?;
            for other in others {
                let names =
                    libraries.iter().flat_map(|it| &it.source.nodes).map(|it| it.name.as_str());
                self.find(
                    "clip file's joint",
                    &Located { value: other.clone(), line: joint.line },
                    names,
                )?;
            }
            for (given, library) in given.iter_mut().zip(libraries) {
                let other = others
                    .iter()
                    .find_map(|name| library.source.nodes.iter().position(|it| it.name == *name));
                if other.is_some() || others.is_empty() {
                    given.insert(node, other);
                }
            }
        }
        let when = options.retarget.unwrap_or(self.retarget);
        let plan = |(library, given): (&&Library, _)| {
            Plan::new(model, &library.source, when, &given)
                .map_err(|error| error.in_file(&library.path))
        };
        libraries.iter().zip(given).map(plan).collect()
    }

    /// Appends the libraries' clips. Returns the count of clips before those of the options.
    pub(super) fn add_clips(
        &self,
        source: &mut Source,
        libraries: &[&Library],
        options: &BakeOptions,
    ) -> Result<usize, BakeError> {
        if libraries.is_empty() && self.joint_pairs.is_empty() {
            return Ok(source.clips.len());
        }
        libraries.iter().for_each(|library| adopt_scale_helpers(source, &library.source));
        let (model, mut listed_count) = (Skeleton::of(source), source.clips.len());
        let renames = self.names_clips_after_files || options.names_clips_after_files;
        let mut owners: BTreeMap<String, HashSet<&Path>> = BTreeMap::new();
        for (library, plan) in libraries.iter().zip(self.plans(&model, libraries, options)?) {
            let (label, first) =
                (format!("{:?}", library.path.file_name().unwrap_or_default()), source.clips.len());
            plan.add_clips(source, &model, &library.source, &label)
                .map_err(|error| error.in_file(&library.path))?;
            for (clip, name) in source.clips[first..].iter_mut().zip(library.clip_names(renames)) {
                owners.entry(name.clone()).or_default().insert(&library.path);
                clip.name = name;
            }
            listed_count = if library.is_listed { source.clips.len() } else { listed_count };
        }
        owners.retain(|_, files| files.len() > 1);
        if !owners.is_empty() {
            source.warnings.push(format!(
                "several clip files have a clip named {}; tell them apart with --name-clips-after-files, or `name_clips_after_files = true` in a recipe",
                list_names(owners.keys().map(String::as_str))
            ));
        }
        Ok(listed_count)
    }
}

impl Library {
    pub fn clip_names(&self, after_file: bool) -> Vec<String> {
        let (clips, file) =
            (&self.source.clips, self.path.file_stem().unwrap_or_default().to_string_lossy());
        let name = |own: &String| match clips.len() {
            _ if !after_file => own.clone(),
            1 => file.to_string(),
            _ => format!("{file}|{own}"),
        };
        clips.iter().map(|clip| name(&clip.name)).collect()
    }
}
