//! What the viewer, the demo and the benchmarks share, in a window or on a web page.
//!
//! Nothing here blocks a page, starts a thread or touches a file. It serves Throng's own front
//! ends, and is outside the compatibility promise.
#![doc(hidden)]

mod app;
pub mod benchmark;
mod camera;
mod gpu;
mod lookup;
mod painter;
pub mod scene;
mod targets;
mod ticker;
mod timing;
mod window;
mod words;

pub use app::{App, Step, is_narrow};
pub use camera::{Camera, Viewport};
pub use gpu::{Gpu, InFlight, shader_module};
pub use lookup::{builtin_name, check_level, find_clip, masked};
pub use painter::{Pace, Painter, Requests};
pub use targets::{COLOR_FORMAT, DEPTH_FORMAT, DEPTH_MODE, Targets};
pub use ticker::Ticker;
pub use timing::{Pacer, STEP_SECONDS, Samples};
pub use window::{AppWindow, Surface};
pub use words::bytes_in_words;
