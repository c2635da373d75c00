//! What can go wrong in the 2D layer.

use std::path::{Path, PathBuf};

use throng_gpu::ViewId;
use throng_gpu::internal::TooLarge;

pub(crate) type Result<T, E = SpriteError> = std::result::Result<T, E>;

/// Why a call failed. It has changed nothing, unless it says otherwise.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpriteError {
    /// Something is wrong with a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: Box<SpriteError>,
    },
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The bytes are no picture.
    #[error("not a usable image: {0}")]
    InvalidImage(String),
    /// The bytes are no font.
    #[error("not a usable font: {0}")]
    InvalidFont(String),
    /// The bytes are no atlas, or a damaged one.
    #[error("not a usable atlas: {0}")]
    InvalidAtlas(String),
    /// An image and its padding do not fit a page.
    #[error(
        "image {name:?} is {}x{}, but a page of {page_size} holds at most {most_px} pixels a \
         side; use larger pages, or shrink or split the image", size[0], size[1]
    )]
    #[non_exhaustive]
    ImageTooLarge {
        /// The image.
        name: String,
        /// Its width and height, after any trimming.
        size: [u32; 2],
        /// The side of a page.
        page_size: u32,
        /// What padding leaves of that.
        most_px: u32,
    },
    /// The atlas has all the pages or images that it may.
    #[error("the atlas has no room for {0:?}; remove images, or allow more or larger pages")]
    AtlasFull(String),
    /// Names are unique in an atlas.
    #[error("the atlas already has an image named {0:?}")]
    DuplicateName(String),
    /// No image has that name.
    #[error("the atlas has no image named {name:?}; {hint}")]
    #[non_exhaustive]
    UnknownName {
        /// What was asked for.
        name: String,
        /// What there is.
        hint: String,
    },
    /// A handle's image, marker or font is gone.
    #[error("the {0} was removed, or belongs elsewhere")]
    Stale(&'static str),
    /// An option or argument is out of range.
    #[error("{0}")]
    InvalidArgument(String),
    /// A material's shader or texture cannot be used.
    #[error("material {name:?}: {cause}")]
    #[non_exhaustive]
    InvalidMaterial {
        /// The material.
        name: String,
        /// What is wrong.
        cause: String,
    },
    /// A view cannot be prepared or drawn.
    #[error("view {}: {cause}", view.0)]
    #[non_exhaustive]
    InvalidView {
        /// The view.
        view: ViewId,
        /// What is wrong.
        cause: &'static str,
    },
    /// The device cannot draw to such a target, or cannot hold so much.
    #[error("{0}")]
    Unsupported(String),
}

impl SpriteError {
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::File { path: path.into(), cause: Box::new(self) }
    }
}

pub(crate) fn too_large(error: TooLarge) -> SpriteError {
    SpriteError::Unsupported(error.to_string())
}

pub(crate) fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(SpriteError::InvalidArgument(complaint())) }
}

/// Parses a file's bytes, and names the file in any error.
pub(crate) fn read_with<T>(path: &Path, parse: impl FnOnce(Vec<u8>) -> Result<T>) -> Result<T> {
    std::fs::read(path).map_err(Into::into).and_then(parse).map_err(|error| error.in_file(path))
}
