//! The timestamp queries that all timers on a device share. Metal loses a device when its process
//! has more than 32 sets of them.

use std::sync::{Arc, Mutex, Weak};

use crate::faults::is_same_device;
use crate::lock;

/// Their timestamps fill the 256 bytes that a resolve must be aligned to.
pub(crate) const BLOCK_QUERIES: u32 = 32;
const MAX_SETS: usize = 4;

pub(crate) struct QueryPool {
    device: wgpu::Device,
    state: Mutex<Blocks>,
}

#[derive(Default)]
struct Blocks {
    set_count: usize,
    /// A set, and the first query of a block in it.
    free: Vec<(wgpu::QuerySet, u32)>,
}

/// Queries that go back to their pool when this is dropped.
pub(crate) struct Block {
    pool: Arc<QueryPool>,
    pub set: wgpu::QuerySet,
    pub first: u32,
}

impl Drop for Block {
    fn drop(&mut self) {
        lock(&self.pool.state).free.push((self.set.clone(), self.first));
    }
}

type Pools = Mutex<Vec<Weak<QueryPool>>>;

#[cfg(not(target_family = "wasm"))]
fn with_pools<T>(work: impl FnOnce(&Pools) -> T) -> T {
    static POOLS: Pools = Mutex::new(Vec::new());
    work(&POOLS)
}

/// A browser's device stays on its thread.
#[cfg(target_family = "wasm")]
fn with_pools<T>(work: impl FnOnce(&Pools) -> T) -> T {
    thread_local!(static POOLS: Pools = const { Mutex::new(Vec::new()) });
    POOLS.with(work)
}

impl QueryPool {
    pub fn of(device: &wgpu::Device) -> Arc<Self> {
        with_pools(|pools| {
            let mut pools = lock(pools);
            pools.retain(|pool| pool.strong_count() > 0);
            let mut living = pools.iter().filter_map(Weak::upgrade);
            living.find(|pool| is_same_device(&pool.device, device)).unwrap_or_else(|| {
                let pool = Arc::new(Self { device: device.clone(), state: Mutex::default() });
                pools.push(Arc::downgrade(&pool));
                pool
            })
        })
    }

    /// None once all are taken.
    pub fn take(self: &Arc<Self>) -> Option<Block> {
        let mut state = lock(&self.state);
        if state.free.is_empty() && state.set_count < MAX_SETS {
            let count = wgpu::QUERY_SET_MAX_QUERIES;
            let set = self.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("QueryPool::set"),
                ty: wgpu::QueryType::Timestamp,
                count,
            });
            let firsts = (0..count).step_by(BLOCK_QUERIES as usize);
            state.free.extend(firsts.map(|first| (set.clone(), first)));
            state.set_count += 1;
        }
        state.free.pop().map(|(set, first)| Block { pool: Arc::clone(self), set, first })
    }
}
