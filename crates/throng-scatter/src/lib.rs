//! Grass, props and spectators, generated in chunks on the GPU round any number of cameras.
//!
//! A [`Scatter`] holds [`Map`]s and fields. A field has a [`Layout`] of chunks and [`Rules`] that
//! say where its items go, and shows them as [`Grass`] or as [`Props`] of a baked model.
//!
//! ```no_run
//! # use throng_scatter::*;
//! # fn frame(
//! #     (device, queue): (wgpu::Device, wgpu::Queue),
//! #     (mut encoder, mut pass): (wgpu::CommandEncoder, wgpu::RenderPass<'_>),
//! #     mut renderer: throng_render::Renderer,
//! #     crowd: throng_crowd::Crowd,
//! #     view: throng_gpu::View,
//! # ) -> Result<(), Box<dyn std::error::Error>> {
//! let mut scatter = Scatter::new(&device);
//! let hills = scatter.add_map(Map::from_fn([256, 256], 1.0, |at| (at.x * 0.1).sin())?)?;
//! let layout = Layout::new(0.08, 200.0).thin_from(12.0);
//! scatter.add_grass(layout, Rules::meadow().height_map(hills), Grass::new())?;
//!
//! // Each frame:
//! scatter.prepare(&device, &queue, &mut encoder, &mut renderer, &crowd, &[view])?;
//! renderer.prepare(&device, &queue, &mut encoder, &crowd, &[view])?;
//! renderer.draw(&mut pass, view.id())?;
//! scatter.draw(&mut pass, &renderer, view.id())?;
//! # Ok(())
//! # }
//! ```
#![cfg_attr(
    target_family = "wasm",
    allow(clippy::arc_with_non_send_sync, reason = "wgpu's types are both on every other target")
)]

mod area;
mod capture;
mod chunks;
mod drape;
mod error;
mod field;
mod generate;
mod grass;
mod heat;
mod hooks;
mod layout;
mod map;
mod programs;
mod props;
mod records;
mod rules;
mod scatter;
mod stats;

pub use area::Area;
pub use capture::{ChunkCapture, Item};
pub use chunks::{ChunkId, ChunkState};
pub use drape::Ground;
pub use error::ScatterError;
pub use field::FieldId;
pub use grass::{Grass, GrassShader};
pub use heat::Heat;
pub use layout::{Compaction, Layout};
pub use map::{Map, MapId};
pub use props::Props;
pub use rules::Rules;
pub use scatter::Scatter;
pub use stats::{ChunkError, ChunkStats, FieldStats, GrassStats, PassStats, ScatterStats};
