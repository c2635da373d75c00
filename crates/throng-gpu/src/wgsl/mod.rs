//! Reading WGSL: a user's hooks, and Throng's own for the tests that compare it with Rust.

mod hooks;
mod twins;
mod usage;

pub use hooks::{Fault, Hooks, whole_source};
pub use twins::{RecordLayout, assert_twins};
