//! The crowd through its public API, on a post with one arm whose motion is known exactly.

mod attachments;
mod bulk;
mod errors;
mod events;
mod fades;
mod layers;
mod memory;
mod models;
mod morphs;
mod picking;
mod playback;
mod random_calls;
mod reference;
mod root_motion;
mod spaces;
mod support;
mod turns;
