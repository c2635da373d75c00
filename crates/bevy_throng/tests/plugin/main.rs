//! The plug-in, in apps with no window.

mod assets;
mod entities;
mod pictures;
mod support;
