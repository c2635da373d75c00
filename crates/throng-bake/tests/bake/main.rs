//! The baker, tested through its public API.

mod bad_input;
mod cache;
mod corpus;
mod editor;
mod files;
mod frames;
mod golden;
mod images;
mod import;
mod levels;
mod limits;
mod maps;
mod masks;
mod materials;
mod mutations;
mod progress;
mod recipe;
mod root_motion;
mod support;
mod textures;
mod weights;
