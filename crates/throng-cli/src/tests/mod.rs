//! Tests that look inside the viewer and the demo, as this program hosts them.

mod battle;
mod viewer;
