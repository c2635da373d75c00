//! The `throng` program, run as a user would run it.

mod bad_input;
mod bake;
#[path = "../../../throng-bake/tests/bake/corpus.rs"]
mod corpus;
mod demo;
mod far_crowds;
mod likeness;
mod many_files;
mod outputs;
mod poses;
mod render;
mod scatter;
mod sprites;
mod stream;
mod support;
#[cfg(target_os = "linux")]
mod window;
