//! A tree of boxes round the units, so that a query costs what it touches.
//!
//! It is made by the first query, and each later one refits what has changed since. Its leaves hold
//! units that are not attached, each with all that it carries. No result depends on its shape.

use std::sync::{Mutex, PoisonError};

use glam::{UVec3, Vec3};

use crate::Crowd;
use crate::flags::UnitBits;
use crate::sync::Cursor;

const FAN_OUT: usize = 8;
/// Sorting a slot takes about as long as testing this many boxes.
const TESTS_PER_SORTED_SLOT: usize = 8;

/// Its lowest corner, then its highest.
type Aabb = [Vec3; 2];
const EMPTY: Aabb = [Vec3::INFINITY, Vec3::NEG_INFINITY];

/// A clone starts empty.
#[derive(Default)]
pub(crate) struct SharedBvh(Mutex<Bvh>);

impl Clone for SharedBvh {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Default)]
struct Bvh {
    cursor: Cursor,
    models_version: u64,
    /// Every slot, with neighbours in space together.
    slots: Vec<u32>,
    /// Where each slot is in that order.
    places: Vec<u32>,
    /// The first level has a box for each place, and each later one for [`FAN_OUT`] of the one before.
    levels: Vec<Vec<Aabb>>,
    /// Since it was sorted: the slots that were refitted, and the boxes that were tested to no avail.
    refitted: usize,
    wasted_tests: usize,
}

impl Bvh {
    fn follow(&mut self, crowd: &Crowd) {
        let update = self.cursor.read(crowd);
        let is_worn =
            self.refitted > 0 && self.wasted_tests > TESTS_PER_SORTED_SLOT * self.slots.len();
        let version = std::mem::replace(&mut self.models_version, crowd.changes.models_version);
        if update.is_first()
            || is_worn
            || version != self.models_version
            || self.slots.len() != crowd.capacity()
        {
            return self.build(crowd);
        }
        let slots = [update.changed_transforms(), update.changed_playback()]
            .into_iter()
            .flatten()
            .flatten();
        let blends = update.changed_blends().into_iter().chain(update.changed_given_joints());
        let blended = blends.flatten().map(|index| crowd.state.blends[index].0);
        let mut stale = Vec::new();
        for slot in slots.chain(blended) {
            let carrier = crowd.carrier_slot(slot);
            for slot in std::iter::once(slot).chain((carrier != slot).then_some(carrier)) {
                let (place, new) = (self.places[slot] as usize, crowd.loose_box(slot));
                if std::mem::replace(&mut self.levels[0][place], new) != new {
                    stale.push((place / FAN_OUT) as u32);
                }
            }
        }
        self.refitted += stale.len();
        if stale.len() > self.slots.len() / FAN_OUT {
            stale = (0..self.levels[1].len() as u32).collect();
        }
        radsort::sort(&mut stale);
        for depth in 1..self.levels.len() {
            stale.dedup();
            for node in &mut stale {
                let children =
                    self.levels[depth - 1][*node as usize * FAN_OUT..].iter().take(FAN_OUT);
                self.levels[depth][*node as usize] = enclosing(children);
                *node /= FAN_OUT as u32;
            }
        }
    }

    fn build(&mut self, crowd: &Crowd) {
        let boxes = Vec::from_iter((0..crowd.capacity()).map(|slot| crowd.loose_box(slot)));
        let [low, high] = enclosing(boxes.iter().filter(|[low, high]| (high - low).is_finite()));
        let steps_per_unit = f64::from(1 << 21) / f64::from((high - low).max_element());
        let key =
            |[corner, _]: &Aabb| morton((((corner - low).as_dvec3()) * steps_per_unit).as_uvec3());
        let mut order = Vec::from_iter(boxes.iter().map(key).zip(0_u32..));
        radsort::sort_by_key(&mut order, |&(key, _)| key);
        self.slots = order.into_iter().map(|(_, slot)| slot).collect();
        self.places = vec![0; boxes.len()];
        self.slots.iter().zip(0..).for_each(|(&slot, place)| self.places[slot as usize] = place);
        let leaves = Vec::from_iter(self.slots.iter().map(|&slot| boxes[slot as usize]));
        let above = |below: &Vec<Aabb>| {
            (below.len() > 1)
                .then(|| below.chunks(FAN_OUT).map(|it| enclosing(it.iter())).collect())
        };
        self.levels = std::iter::successors(Some(leaves), above).collect();
        (self.refitted, self.wasted_tests) = (0, 0);
    }

    fn search(&mut self, touches: impl Fn(Aabb) -> bool) -> Vec<usize> {
        let (mut found, mut tests) = (vec![0], 0);
        for level in self.levels.iter().rev() {
            tests += found.len() * FAN_OUT;
            let children =
                found.iter().flat_map(|node| node * FAN_OUT..level.len().min((node + 1) * FAN_OUT));
            found = children
                .filter(|&it| level[it][0].x <= level[it][1].x && touches(level[it]))
                .collect();
        }
        self.wasted_tests += tests.saturating_sub(FAN_OUT * (found.len() + 4 * self.levels.len()));
        found.into_iter().map(|place| self.slots[place] as usize).collect()
    }
}

fn enclosing<'a>(boxes: impl Iterator<Item = &'a Aabb>) -> Aabb {
    boxes.fold(EMPTY, |[low, high], it| [low.min(it[0]), high.max(it[1])])
}

/// Interleaves 21 bits of each coordinate.
fn morton(steps: UVec3) -> u64 {
    let spread = |steps: u32| {
        let masks = [
            0x1f_0000_0000_ffff,
            0x1f_0000_ff00_00ff,
            0x100f_00f0_0f00_f00f,
            0x10c3_0c30_c30c_30c3,
            0x1249_2492_4924_9249,
        ];
        let shifts = [32, 16, 8, 4, 2].into_iter().zip(masks);
        shifts.fold(u64::from(steps.min((1 << 21) - 1)), |bits, (shift, mask): (u32, u64)| {
            (bits | bits << shift) & mask
        })
    };
    spread(steps.x) | spread(steps.y) << 1 | spread(steps.z) << 2
}

impl Crowd {
    /// The slots, in no order, of the units that are not attached and whose boxes `touches` accepts.
    /// It must accept any box round one that it accepts.
    pub(crate) fn carriers_touching(&self, touches: impl Fn([Vec3; 2]) -> bool) -> Vec<usize> {
        let mut bvh = self.cache.bvh.0.lock().unwrap_or_else(PoisonError::into_inner);
        bvh.follow(self);
        bvh.search(touches)
    }

    fn loose_box(&self, slot: usize) -> Aabb {
        if !self.state.slots.is_living(slot) || self.state.flags[slot].is(UnitBits::ATTACHED) {
            return EMPTY;
        }
        let (center, radius) =
            (self.state.transforms[slot].position, self.loose_radius(slot).min(f32::MAX));
        [center - radius, center + radius]
    }

    /// The distance from a unit's position that holds it and all that it carries in any pose, in the
    /// space that its transform is in.
    pub(crate) fn loose_radius(&self, slot: usize) -> f32 {
        let radii = &self.entry(slot).cache.radii;
        let own = if self.state.flags[slot].has_own_pose() {
            self.blended_radius(slot)
        } else {
            radii.baked
        };
        let carried = self.state.attachments.children_of(slot).iter().map(|&child| {
            let socket = radii.sockets[self.state.attachments.links[&child].socket]
                .widened(self.excess(slot));
            socket
                .enclose(self.state.transforms[child].position.length() + self.loose_radius(child))
        });
        carried.fold(own, f32::max) * self.state.transforms[slot].scale
    }
}
