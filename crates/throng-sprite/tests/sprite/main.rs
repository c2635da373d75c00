//! The 2D layer, through its public API, on a device with WebGPU's defaults.

mod atlas;
mod batches;
mod compositor;
mod host;
mod markers;
mod overlap;
mod pixels;
mod text;
mod tiny_font;
mod uploads;
mod views;
