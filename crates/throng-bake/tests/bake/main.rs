//! The baker, tested through its public API.
#![allow(clippy::disallowed_methods, reason = "only a bake must be portable")]

mod bad_input;
mod cache;
mod corpus;
mod editor;
mod exports;
#[cfg(feature = "fbx")]
mod fbx;
mod files;
mod frames;
mod golden;
mod humanoids;
mod images;
mod import;
mod levels;
mod limits;
mod maps;
mod masks;
mod materials;
mod morphs;
mod mutations;
mod progress;
mod recipe;
mod retargeting;
mod root_motion;
mod support;
mod textures;
mod variety;
mod weights;
