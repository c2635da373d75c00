//! Throng's 2D layer: sprites, text, shapes and markers, drawn as one batch in your render pass.
//!
//! Put images in an [`Atlas`], draw on a [`Canvas`], record it into a [`DrawList`], and let a
//! [`SpriteRenderer`] draw that. X runs right and Y down, and angles are clockwise radians.
//!
//! ```no_run
//! use throng_sprite::*;
//!
//! # fn frame(device: &wgpu::Device, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder,
//! #     pass: &mut wgpu::RenderPass<'_>) -> Result<(), SpriteError> {
//! let mut atlas = Atlas::default();
//! let hero = atlas.add("hero", &Bitmap::load("hero.png")?)?;
//! let options = SpriteOptions::new(wgpu::TextureFormat::Bgra8UnormSrgb);
//! let mut renderer = SpriteRenderer::new(device, options)?;
//! let mut canvas = Canvas::new();
//!
//! // Each frame:
//! let view = SpriteView::new(ViewId(0), [1280, 720]);
//! canvas.draw(Sprite::new(hero).at([640.0, 360.0]));
//! let list = canvas.record(&[&view]);
//! renderer.prepare(device, queue, encoder, &atlas, &[(&view, &list)])?;
//! renderer.draw(pass, view.id())?;
//! # Ok(())
//! # }
//! ```
#![cfg_attr(
    target_family = "wasm",
    allow(clippy::arc_with_non_send_sync, reason = "wgpu's types are both on every other target")
)]

mod atlas;
mod canvas;
mod color;
mod drawable;
mod error;
mod flip_book;
mod ground;
mod identity;
mod layer;
mod list;
mod markers;
mod material;
mod overlap;
mod prefetch;
mod records;
mod rect;
mod render;
mod shape;
mod sprite;
mod text;
mod view;

pub use atlas::{ATLAS_FORMAT_VERSION, Atlas, AtlasOptions, Bitmap, Image, PageUsage, Region};
pub use canvas::{Canvas, StaticBatch};
pub use color::Rgba;
pub use drawable::{Blend, Drawable};
pub use error::SpriteError;
pub use flip_book::FlipBook;
pub use ground::GroundHeights;
pub use layer::Layer;
pub use list::{Batch, BatchBreak, BreakCause, DrawList, QuadInfo};
pub use markers::{Marker, MarkerId, MarkerSpace, Markers};
pub use material::SpriteMaterial;
pub use overlap::{Body, OverlapStats};
pub use rect::Rect;
pub use render::{SpriteOptions, SpriteRenderer, SpriteStats};
pub use shape::Shape;
pub use sprite::{Sampling, Sprite};
pub use text::{Align, Font, Fonts, Label, Text, TextStyle};
pub use throng_gpu::{Anchor, DepthMode, PassTime, PassTimer, View, ViewId};
pub use view::{Camera2d, SpriteView};
pub use {glam, wgpu};
