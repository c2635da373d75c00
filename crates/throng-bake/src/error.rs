//! What can go wrong in a bake.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a bake failed, and in which file. It prints as one paragraph.
#[derive(Debug)]
pub struct BakeError {
    path: PathBuf,
    line: Option<usize>,
    kind: BakeErrorKind,
}

/// The cause of a [`BakeError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeErrorKind {
    /// The file could not be read or written.
    #[error("{0}")]
    Io(std::io::Error),
    /// The file is damaged, or describes no possible model.
    #[error("{0}")]
    Invalid(String),
    /// The file needs something that the baker does not do.
    #[error("{0}")]
    Unsupported(String),
    /// The model is past one of the baker's limits.
    #[error("{0}")]
    TooLarge(String),
    /// The recipe or an option has a bad value, or names something that does not exist.
    #[error("{0}")]
    Setting(String),
}

impl BakeError {
    /// The file at fault, or the name given with the bytes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line of the recipe at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The cause.
    pub fn kind(&self) -> &BakeErrorKind {
        &self.kind
    }

    pub(crate) fn at_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path.display())?;
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        self.kind.fmt(f)
    }
}

impl std::error::Error for BakeError {}

impl BakeErrorKind {
    pub(crate) fn in_file(self, path: &Path) -> BakeError {
        BakeError { path: path.into(), line: None, kind: self }
    }

    /// Says where in the file the cause lies.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        if let Self::Invalid(cause) | Self::Unsupported(cause) | Self::TooLarge(cause) = &mut self {
            *cause = format!("{place}: {cause}");
        }
        self
    }
}

/// A result whose error has yet to be given its file.
pub(crate) type Checked<T> = Result<T, BakeErrorKind>;

/// Returns an error of this kind, with a formatted cause.
macro_rules! fail {
    ($kind:ident, $($cause:tt)+) => {
        return Err($crate::BakeErrorKind::$kind(format!($($cause)+)))
    };
}

/// Returns an error of this kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::fail!($kind, $($cause)+);
        }
    };
}

pub(crate) use {ensure, fail};

/// Quotes names for a message, and only counts those past the first few.
pub(crate) fn list_names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let mut names = names.into_iter();
    let listed: Vec<_> = names.by_ref().take(MOST_LISTED).map(|name| format!("{name:?}")).collect();
    match names.count() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}
