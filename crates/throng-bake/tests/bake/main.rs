//! The baker, tested through its public API.

mod bad_input;
mod files;
mod frames;
mod golden;
mod import;
mod levels;
mod maps;
mod masks;
mod materials;
mod recipe;
mod root_motion;
mod support;
