//! A stable radix sort that looks only at the bits in which the keys differ.
//!
//! Most of a key is the same for a whole frame, so a few layers and depths take one pass.

use crate::layer::Key;

const DIGIT_BITS: u32 = 11;
const BUCKETS: usize = 1 << DIGIT_BITS;
/// Below this, clearing the buckets costs more than comparing.
const FEW_KEYS: usize = 256;

#[derive(Default)]
pub(crate) struct Sorter {
    spare: Vec<u32>,
}

impl Sorter {
    /// Fills `order` with the slots that hold quads, by key and then by slot. Returns the bits
    /// that any key has.
    pub fn sort(&mut self, keys: &[Key], order: &mut Vec<u32>) -> Key {
        let (any, all) = keys.iter().fold((0, !0), |(any, all), key| (any | key.0, all & key.0));
        let mut differing = any & !all & !Key::EXTENSION;
        let quads = (0..).zip(keys.iter().copied()).filter(|(_, key)| key.is_quad());
        if differing == 0 || keys.len() < FEW_KEYS {
            order.clear();
            order.extend(quads.map(|(slot, _)| slot));
            if differing != 0 {
                order.sort_by_key(|&slot| keys[slot as usize]);
            }
            return Key(any);
        }

        sort_by_next_digit(keys, &mut differing, quads, order);
        while differing != 0 {
            let quads = order.iter().map(|&slot| (slot, keys[slot as usize]));
            sort_by_next_digit(keys, &mut differing, quads, &mut self.spare);
            std::mem::swap(order, &mut self.spare);
        }
        Key(any)
    }

    /// The inverse of `order`.
    pub fn positions_of_slots(&mut self, order: &[u32], slot_count: usize) -> &[u32] {
        self.spare.resize(slot_count, 0);
        order.iter().zip(0..).for_each(|(&slot, position)| self.spare[slot as usize] = position);
        &self.spare
    }
}

/// Orders `quads`, each a slot and its key, by the lowest digit of `differing`, which it clears.
fn sort_by_next_digit(
    keys: &[Key],
    differing: &mut u64,
    quads: impl Iterator<Item = (u32, Key)>,
    sorted: &mut Vec<u32>,
) {
    let shift = differing.trailing_zeros();
    *differing &= !((BUCKETS as u64 - 1) << shift);
    let bucket = |key: Key| (key.0 >> shift) as usize % BUCKETS;
    let mut starts = [0u32; BUCKETS];
    keys.iter().for_each(|&key| starts[bucket(key)] += u32::from(key.is_quad()));
    let count = starts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
    sorted.resize(count as usize, 0);
    let sorted = sorted.as_mut_slice();
    for (slot, key) in quads {
        let start = &mut starts[bucket(key)];
        sorted[std::mem::replace(start, *start + 1) as usize] = slot;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_stable_comparison_sort() {
        let (mut rng, mut sorter) = (fastrand::Rng::with_seed(1), Sorter::default());
        // Kept from case to case, as a canvas keeps it.
        let mut order = Vec::new();
        for varying in [0, 7 << 20, 3 << 50 | 3 << 16, u64::MAX >> 6] {
            for extension in [0, Key::EXTENSION] {
                for len in [3000, 0, FEW_KEYS - 1, FEW_KEYS] {
                    let keys: Vec<_> =
                        (0..len).map(|_| Key(rng.u64(..) & (varying | extension) | 1)).collect();
                    let mut expected: Vec<_> =
                        (0..len as u32).filter(|&slot| keys[slot as usize].is_quad()).collect();
                    expected.sort_by_key(|&slot| keys[slot as usize]);
                    sorter.sort(&keys, &mut order);
                    assert_eq!(order, expected, "{varying:x} {extension:x} {len}");
                }
            }
        }
    }
}
