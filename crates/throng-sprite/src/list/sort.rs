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
        order.clear();
        let slots = 0..keys.len() as u32;
        if any & Key::EXTENSION == 0 {
            order.extend(slots);
        } else {
            order.extend(slots.filter(|&slot| keys[slot as usize].is_quad()));
        }
        if order.len() < FEW_KEYS {
            order.sort_by_key(|&slot| keys[slot as usize]);
            return Key(any);
        }

        self.spare.resize(order.len(), 0);
        while differing != 0 {
            let shift = differing.trailing_zeros();
            differing &= !((BUCKETS as u64 - 1) << shift);
            let bucket = |key: Key| (key.0 >> shift) as usize % BUCKETS;
            let mut starts = [0u32; BUCKETS];
            keys.iter().for_each(|&key| starts[bucket(key)] += u32::from(key.is_quad()));
            starts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
            for &slot in order.iter() {
                let start = &mut starts[bucket(keys[slot as usize])];
                self.spare[*start as usize] = slot;
                *start += 1;
            }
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
