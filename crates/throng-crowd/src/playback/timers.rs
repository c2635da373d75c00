//! The tick at which each slot next needs attention.
//!
//! A tree of minima finds the slots that are due in the order that they lie in memory, and holds
//! no stale entries however often a timer is set.

use crate::prefetch::prefetch;
use crate::slots::grow;

const FAN_OUT: usize = 8;
/// How far a search asks for memory ahead of itself.
const GROUPS_AHEAD: usize = 16;
/// Later than the clock can go.
pub(super) const NEVER: u64 = u64::MAX;

#[derive(Clone, Default)]
struct Level {
    /// A whole number of groups of [`FAN_OUT`].
    ticks: Vec<u64>,
    /// The nodes that the last search found due.
    due: Vec<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct Timers {
    /// Level 0 has each slot's tick. A node above is at most the lowest of its children.
    levels: Vec<Level>,
}

impl Timers {
    pub fn grow(&mut self, slots: usize) {
        let mut len = slots.max(1);
        for depth in 0.. {
            if depth == self.levels.len() {
                // A new top starts as due, and the next search corrects it.
                let ticks = vec![if depth == 0 { NEVER } else { 0 }];
                self.levels.push(Level { ticks, due: Vec::new() });
            }
            grow(&mut self.levels[depth].ticks, len.next_multiple_of(FAN_OUT), NEVER);
            if len <= FAN_OUT {
                break;
            }
            len = len.div_ceil(FAN_OUT);
        }
    }

    #[inline]
    pub fn get(&self, slot: usize) -> u64 {
        self.levels[0].ticks[slot]
    }

    #[inline]
    pub(super) fn prefetch(&self, slot: usize) {
        prefetch(&self.levels[0].ticks[slot]);
    }

    pub fn clear(&mut self, slot: usize) {
        self.levels[0].ticks[slot] = NEVER;
    }

    #[inline]
    pub fn set(&mut self, slot: usize, tick: u64) {
        self.levels[0].ticks[slot] = tick;
        let mut index = slot;
        for level in &mut self.levels[1..] {
            index /= FAN_OUT;
            if level.ticks[index] <= tick {
                break;
            }
            level.ticks[index] = tick;
        }
    }

    /// The slots that are due by `now`, in order. Set their timers, and then call [`Self::settle`].
    pub(super) fn find_due(&mut self, now: u64) -> Vec<u32> {
        let mut groups: &[u32] = &[0];
        for Level { ticks, due } in self.levels.iter_mut().rev() {
            due.clear();
            let ticks = ticks.as_chunks::<FAN_OUT>().0;
            for (index, &group) in groups.iter().enumerate() {
                if let Some(&later) = groups.get(index + GROUPS_AHEAD) {
                    prefetch(&ticks[later as usize]);
                }
                // Which are due is as good as random, so this keeps them without a branch.
                let (mut found, mut count) = ([0; FAN_OUT], 0);
                for (place, &tick) in ticks[group as usize].iter().enumerate() {
                    found[count % FAN_OUT] = group * FAN_OUT as u32 + place as u32;
                    count += usize::from(tick <= now);
                }
                due.extend_from_slice(&found);
                due.truncate(due.len() - FAN_OUT + count);
            }
            groups = due;
        }
        self.levels.first_mut().map(|slots| std::mem::take(&mut slots.due)).unwrap_or_default()
    }

    /// Makes the nodes above the slots that were due exact, and takes their list back to reuse.
    pub(super) fn settle(&mut self, due: Vec<u32>) {
        let Some((slots, above)) = self.levels.split_first_mut() else { return };
        slots.due = due;
        let mut groups = slots.ticks.as_chunks::<FAN_OUT>().0;
        for Level { ticks, due } in above {
            for &node in &*due {
                ticks[node as usize] = groups[node as usize].into_iter().fold(NEVER, u64::min);
            }
            groups = ticks.as_chunks().0;
        }
    }
}
