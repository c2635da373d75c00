//! Sets of hidden parts. Units share them, so a unit holds one index however many parts it has.

use rustc_hash::FxHashMap;
use throng_asset::data::MAX_PARTS;

/// One bit for each part of a model, set where the part is hidden.
pub type PartSet = [u32; MAX_PARTS / 32];

pub(crate) fn holds(set: &PartSet, part: usize) -> bool {
    set[part / 32] >> (part % 32) & 1 == 1
}

pub(crate) fn put(set: &mut PartSet, part: usize, hidden: bool) {
    set[part / 32] = set[part / 32] & !(1 << (part % 32)) | u32::from(hidden) << (part % 32);
}

/// Index 0 is always the empty set.
#[derive(Clone)]
pub(crate) struct PartSets {
    pub sets: Vec<PartSet>,
    users: Vec<u32>,
    index_of: FxHashMap<PartSet, u32>,
    unused: Vec<u32>,
    /// Changes whenever `sets` does.
    pub version: u64,
}

impl Default for PartSets {
    fn default() -> Self {
        Self {
            sets: vec![PartSet::default()],
            users: vec![0],
            index_of: FxHashMap::default(),
            unused: Vec::new(),
            version: 0,
        }
    }
}

impl PartSets {
    pub fn acquire(&mut self, set: PartSet) -> u32 {
        if set == PartSet::default() {
            return 0;
        }
        let index = *self.index_of.entry(set).or_insert_with(|| {
            let index = self.unused.pop().unwrap_or_else(|| {
                self.sets.push(set);
                self.users.push(0);
                self.sets.len() as u32 - 1
            });
            self.sets[index as usize] = set;
            self.version += 1;
            index
        });
        self.users[index as usize] += 1;
        index
    }

    pub fn release(&mut self, index: u32) {
        if index == 0 {
            return;
        }
        self.users[index as usize] -= 1;
        if self.users[index as usize] == 0 {
            self.index_of.remove(&self.sets[index as usize]);
            self.unused.push(index);
        }
    }
}
