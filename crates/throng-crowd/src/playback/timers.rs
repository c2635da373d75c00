//! The tick at which each slot next needs attention.
//!
//! A tree of minima finds the slots that are due in the order that they lie in memory, and holds
//! no stale entries however often a timer is set.

use crate::slots::grow;

const FAN_OUT: usize = 8;
const NEVER: u64 = u64::MAX;

#[derive(Clone, Default)]
pub(crate) struct Timers {
    /// Level 0 has each slot's tick. A node above is at most the lowest of its children.
    levels: Vec<Vec<u64>>,
}

impl Timers {
    pub fn grow(&mut self, slots: usize) {
        let mut len = slots;
        for depth in 0.. {
            if depth == self.levels.len() {
                // A new top starts as due, and the next search corrects it.
                self.levels.push(vec![if depth == 0 { NEVER } else { 0 }]);
            }
            grow(&mut self.levels[depth], len.max(1), NEVER);
            if len <= 1 {
                break;
            }
            len = len.div_ceil(FAN_OUT);
        }
    }

    #[inline]
    pub fn set(&mut self, slot: usize, tick: Option<u64>) {
        let tick = tick.unwrap_or(NEVER);
        self.levels[0][slot] = tick;
        let mut index = slot;
        for level in &mut self.levels[1..] {
            index /= FAN_OUT;
            if level[index] <= tick {
                break;
            }
            level[index] = tick;
        }
    }

    /// Clears the timers that are due by `now`, and returns their (slot, tick) in order of slot.
    pub(super) fn take_due(&mut self, now: u64) -> Vec<(usize, u64)> {
        let mut due = Vec::new();
        if self.levels.last().is_some_and(|top| top[0] <= now) {
            take_below(&mut self.levels, 0, now, &mut due);
        }
        due
    }
}

/// Visits a due node in the last of `levels`, and leaves it exact.
fn take_below(levels: &mut [Vec<u64>], index: usize, now: u64, due: &mut Vec<(usize, u64)>) {
    let (level, below) = levels.split_last_mut().expect("the tree has a level");
    let Some(width) = below.last().map(Vec::len) else {
        due.push((index, std::mem::replace(&mut level[index], NEVER)));
        return;
    };
    let (depth, mut earliest) = (below.len() - 1, NEVER);
    for child in index * FAN_OUT..width.min((index + 1) * FAN_OUT) {
        if below[depth][child] <= now {
            take_below(below, child, now, due);
        }
        earliest = earliest.min(below[depth][child]);
    }
    level[index] = earliest;
}
