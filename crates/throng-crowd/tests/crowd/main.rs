//! The crowd through its public API, on a post with one arm whose motion is known exactly.

mod attachments;
mod bulk;
mod dress;
mod errors;
mod events;
mod fades;
mod joints;
mod layers;
mod limbs;
mod long_steps;
mod memory;
mod models;
mod morphs;
mod picking;
mod playback;
mod random_calls;
mod reference;
mod root_motion;
mod saves;
mod spaces;
mod support;
mod turns;
