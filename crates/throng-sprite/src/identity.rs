//! Lets a renderer recognise what it has uploaded, and see when that is gone.

use std::sync::{Arc, Weak};

/// Equal only to its own clones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity(Arc<()>);

/// While this is held, no other identity gets the same key.
#[derive(Default)]
pub(crate) struct Watch(Weak<()>);

impl Identity {
    pub fn key(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn watch(&self) -> Watch {
        Watch(Arc::downgrade(&self.0))
    }
}

impl Watch {
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub fn is_of(&self, identity: &Identity) -> bool {
        self.0.as_ptr().addr() == identity.key()
    }
}
