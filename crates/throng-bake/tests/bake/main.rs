//! The baker, tested through its public API.

mod levels;
