//! What one bake leaves for the next.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

/// Keeps the slowest results of a bake, for [`BakeOptions::cache`](crate::BakeOptions::cache).
///
/// After a change of events, sockets or loop flags alone, the next bake reuses the levels of
/// detail and the compressed textures. A cache holds those of one model, and its clones share them.
#[derive(Clone, Default)]
pub struct BakeCache {
    /// The latest result of each type, with the hash of what it was made from.
    latest: Arc<Mutex<HashMap<TypeId, (u64, Made)>>>,
}

type Made = Arc<dyn Any + Send + Sync>;

impl BakeCache {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }
}

impl fmt::Debug for BakeCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BakeCache").finish_non_exhaustive()
    }
}

/// What `make` gives, which must depend on nothing but `input`. Each step has a type of its own.
pub(crate) fn reuse_or<T: Any + Send + Sync>(
    cache: Option<&BakeCache>,
    input: &impl Hash,
    make: impl FnOnce() -> T,
) -> Arc<T> {
    let Ok(made) = reuse_or_try(cache, input, || Ok::<T, Infallible>(make()));
    made
}

/// The same for a step that may fail.
pub(crate) fn reuse_or_try<T: Any + Send + Sync, E>(
    cache: Option<&BakeCache>,
    input: &impl Hash,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<Arc<T>, E> {
    let Some(cache) = cache else { return make().map(Arc::new) };
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    let (step, key) = (TypeId::of::<T>(), hasher.finish());
    // Not held while making, so that a bake which has been given up delays no other.
    let latest = || cache.latest.lock().unwrap_or_else(PoisonError::into_inner);
    let known = latest().get(&step).filter(|(own, _)| *own == key).map(|(_, made)| made.clone());
    if let Some(known) = known.and_then(|made| made.downcast().ok()) {
        return Ok(known);
    }
    let made = Arc::new(make()?);
    latest().insert(step, (key, made.clone()));
    Ok(made)
}
