//! One module for each command.

pub mod adapter;
pub mod atlas;
pub mod bake;
pub mod bench_all;
pub mod bench_crowd;
pub mod bench_demo;
pub mod bench_overlap;
pub mod bench_scatter;
pub mod bench_sim;
pub mod bench_sprites;
pub mod bench_stream;
pub mod demo;
mod frames;
pub mod inspect;
pub mod pose;
pub mod render;
mod timing;
pub mod view;
