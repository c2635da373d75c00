//! What can go wrong with a baked model.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a baked model could not be opened, and which file it was.
#[derive(Debug)]
pub struct LoadError {
    path: Option<PathBuf>,
    kind: LoadErrorKind,
}

/// The cause of a [`LoadError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// The file could not be read.
    #[error("{0}")]
    Io(std::io::Error),
    /// The bytes are some other kind of file.
    #[error("not a baked Throng model; make one with `throng bake`")]
    NotAModel,
    /// A later release of Throng wrote the file.
    #[error("format version {0} is newer than this release reads ({newest}); update Throng or bake the model again", newest = crate::FORMAT_VERSION)]
    NewerVersion(u32),
    /// The bytes are cut short or differ from those written.
    #[error("the file is damaged ({0}); bake it again")]
    Damaged(String),
    /// The bytes are intact, but describe no possible model.
    #[error("impossible contents: {0}")]
    Invalid(String),
}

impl LoadError {
    /// The file, unless the model came from bytes.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The cause.
    pub fn kind(&self) -> &LoadErrorKind {
        &self.kind
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }
}

impl From<LoadErrorKind> for LoadError {
    fn from(kind: LoadErrorKind) -> Self {
        Self { path: None, kind }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl std::error::Error for LoadError {}

/// A name that a model does not have. The message offers the nearest one and lists what exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    what: &'static str,
    name: String,
    known: Vec<String>,
}

impl UnknownName {
    /// Names past this many are only counted, to keep the message a paragraph.
    const MOST_LISTED: usize = 100;

    /// `what` is the kind of thing, such as `"clip"`.
    #[doc(hidden)]
    pub fn new<'a>(
        what: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut seen = std::collections::HashSet::new();
        let known = known.into_iter().filter(|name| !name.is_empty() && seen.insert(*name));
        Self { what, name: name.into(), known: known.map(String::from).collect() }
    }

    /// The name that was asked for.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The existing name that is most like it.
    pub fn nearest(&self) -> Option<&str> {
        let wanted = self.name.to_lowercase();
        let likeness = |name: &&String| strsim::jaro_winkler(&wanted, &name.to_lowercase());
        let nearest = self.known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        nearest.map(String::as_str)
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no {} is named {:?}", self.what, self.name)?;
        let Some(nearest) = self.nearest() else {
            return write!(f, "; there are no named {}s", self.what);
        };
        write!(f, "; the nearest is {nearest:?}")?;
        for (index, name) in self.known.iter().take(Self::MOST_LISTED).enumerate() {
            write!(f, "{} {name:?}", if index == 0 { ". There are:" } else { "," })?;
        }
        match self.known.len().saturating_sub(Self::MOST_LISTED) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

impl std::error::Error for UnknownName {}
