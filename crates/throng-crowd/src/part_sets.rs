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

/// Finds and counts the users of the crowd's sets, of which the first is always the empty one.
#[derive(Clone, Default)]
pub(crate) struct PartSetIndex {
    /// Each set in use, with its index and its number of users.
    used: FxHashMap<PartSet, (u32, u32)>,
    unused: Vec<u32>,
}

impl PartSetIndex {
    /// The index of `set`, which is stored in `sets` if it is new. `version` counts those stores.
    pub fn acquire(&mut self, sets: &mut Vec<PartSet>, set: PartSet, version: &mut u64) -> u32 {
        if set == PartSet::default() {
            return 0;
        }
        let (index, users) = self.used.entry(set).or_insert_with(|| {
            let index = self.unused.pop().unwrap_or_else(|| {
                sets.push(set);
                sets.len() as u32 - 1
            });
            sets[index as usize] = set;
            *version += 1;
            (index, 0)
        });
        *users += 1;
        *index
    }

    pub fn release(&mut self, sets: &[PartSet], index: u32) {
        if index == 0 {
            return;
        }
        let set = &sets[index as usize];
        let (_, users) = self.used.get_mut(set).expect("it was acquired");
        *users -= 1;
        if *users == 0 {
            self.used.remove(set);
            self.unused.push(index);
        }
    }
}
