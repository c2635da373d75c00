//! Compiles the Rust in the manual's pages. `build.rs` puts each block into `block.rs.in`.
#![cfg(test)]
#![allow(unused, clippy::all, reason = "the blocks are fragments")]

use std::time::Duration;

use throng::bake::*;
use throng::glam::{Mat4, Quat, Vec2, Vec3};
use throng::scatter::*;
use throng::sprite::*;
use throng::*;

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

const TICK_SECONDS: f64 = 0.05;

/// Stands for a value that the reader has.
fn any<T>() -> T {
    unreachable!("no block is run")
}

fn simulate(_: &mut Crowd) -> Result {
    any()
}

include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
