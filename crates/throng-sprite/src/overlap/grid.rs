//! Finds the rectangles that overlap, through a uniform grid.
//!
//! The grid repeats, so far-flung rectangles need no more cells. Those that are too large for it
//! wait in a list of their own, and get a coarser grid in the next round. Where pairs would be too
//! many to list, it gives a pile instead.

use glam::{DVec2, UVec2};

use crate::Rect;

/// A rectangle over more cells than this on a side is large.
const MAX_SPAN: u32 = 4;
/// The grid repeats no sooner, so that two rectangles that overlap share no cell twice.
const MIN_SIDE: u32 = 2 * MAX_SPAN;
/// A cell with more members than this is a pile.
const MAX_CELL_MEMBERS: usize = 128;
/// The cells and members that large rectangles may visit: so many for each rectangle, and some more.
const LARGE_VISITS_PER_RECT: usize = 256;
const FREE_LARGE_VISITS: usize = 1 << 20;
const SIZE_SAMPLES: usize = 64;
const IN_FIRST_COLUMN: u32 = 1 << 30;
const IN_FIRST_ROW: u32 = 1 << 31;
const IN_FIRST_CELL: u32 = IN_FIRST_COLUMN | IN_FIRST_ROW;

/// Keeps its memory from one search to the next.
#[derive(Default)]
pub(super) struct Grid {
    /// Where each cell's members end.
    ends: Vec<u32>,
    members: Vec<Member>,
    /// The first round's cell, and the rectangles that were too large for it.
    pub cell_size: DVec2,
    pub large: Vec<u32>,
    /// Rectangles that may all overlap one another.
    pub piles: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, Default)]
struct Member {
    rect: Rect,
    /// The rectangle's index, and whether this cell is in its first column and first row.
    bits: u32,
}

#[derive(Clone, Copy)]
struct Cells {
    per_unit: DVec2,
    /// Powers of two.
    sides: UVec2,
}

impl Grid {
    /// Lists each pair that overlaps once, unless some pile holds both, and returns how many pairs it
    /// tested. Every rectangle must be finite and have an area.
    pub fn pairs(&mut self, rects: &[Rect], pairs: &mut Vec<(u32, u32)>) -> usize {
        pairs.clear();
        self.large.clear();
        self.piles.clear();
        self.cell_size = DVec2::ZERO;
        let (mut tested, mut waiting) = (0, Vec::from_iter(0..rects.len() as u32));
        let (mut visits, most_visits) =
            (0, LARGE_VISITS_PER_RECT * rects.len() + FREE_LARGE_VISITS);
        while !waiting.is_empty() {
            let cells = Cells::fit(rects, &waiting);
            let large = self.fill(cells, rects, &waiting);
            if waiting.len() == rects.len() {
                (self.cell_size, self.large) = (cells.per_unit.recip(), large.clone());
            }
            tested += self.pair_members(pairs);
            for &index in &large {
                let found = |other| pairs.push((index, other));
                tested += self.pair_large(cells, rects[index as usize], &mut visits, found);
                if visits > most_visits {
                    pairs.clear();
                    self.piles = vec![Vec::from_iter(0..rects.len() as u32)];
                    return tested;
                }
            }
            waiting = large;
        }
        tested
    }

    /// Returns those that are too large.
    fn fill(&mut self, cells: Cells, rects: &[Rect], indices: &[u32]) -> Vec<u32> {
        let Self { ends, members, .. } = self;
        ends.clear();
        ends.resize(cells.sides.element_product() as usize, 0);
        let mut large = Vec::new();
        for &index in indices {
            if !cells.visit(rects[index as usize], |cell, _| ends[cell] += 1) {
                large.push(index);
            }
        }
        let total = ends.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
        members.resize(total as usize, Member::default());
        for &index in indices {
            let rect = rects[index as usize];
            cells.visit(rect, |cell, bits| {
                members[ends[cell] as usize] = Member { rect, bits: index | bits };
                ends[cell] += 1;
            });
        }
        large
    }

    fn pair_members(&mut self, pairs: &mut Vec<(u32, u32)>) -> usize {
        let (mut tested, mut start) = (0, 0);
        let mut hits = Vec::new();
        for &end in &self.ends {
            let mut rest = &self.members[std::mem::replace(&mut start, end) as usize..end as usize];
            if rest.len() > MAX_CELL_MEMBERS {
                self.piles.push(rest.iter().map(|member| member.bits & !IN_FIRST_CELL).collect());
                continue;
            }
            hits.resize(hits.len().max(rest.len()), 0);
            while let Some(a) = rest.split_off_first() {
                // Counted without a branch, which would be mispredicted half the time.
                let mut hit_count = 0;
                for b in rest {
                    // A pair belongs to the first cell that both are in.
                    let is_ours = (a.bits | b.bits) & IN_FIRST_CELL == IN_FIRST_CELL;
                    tested += usize::from(is_ours);
                    hits[hit_count] = b.bits;
                    hit_count += usize::from(is_ours & a.rect.overlaps(b.rect));
                }
                for bits in &hits[..hit_count] {
                    pairs.push((a.bits & !IN_FIRST_CELL, bits & !IN_FIRST_CELL));
                }
            }
        }
        tested
    }

    fn pair_large(
        &self,
        cells: Cells,
        rect: Rect,
        visits: &mut usize,
        mut found: impl FnMut(u32),
    ) -> usize {
        let first = cells.at(rect.min);
        let last = first + (cells.at(rect.max) - first).min(cells.sides - 1);
        let mut tested = 0;
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let cell = cells.index(UVec2::new(x, y));
            let start = cell.checked_sub(1).map_or(0, |before| self.ends[before]);
            *visits += 1 + (self.ends[cell] - start) as usize;
            for member in &self.members[start as usize..self.ends[cell] as usize] {
                if cells.index(cells.at(member.rect.min).max(first)) == cell {
                    tested += 1;
                    if member.rect.overlaps(rect) {
                        found(member.bits & !IN_FIRST_CELL);
                    }
                }
            }
        }
        tested
    }
}

impl Cells {
    /// Twice as wide as three in four of a sample, and likewise high, so half of it is not large.
    fn fit(rects: &[Rect], indices: &[u32]) -> Self {
        let sample = indices.iter().step_by(indices.len().div_ceil(SIZE_SAMPLES));
        let usual_side = |axis: usize| {
            let side = |&index: &u32| rects[index as usize].size()[axis];
            let mut sides: Vec<f32> = sample.clone().map(side).collect();
            let rank = sides.len() * 3 / 4;
            f64::from(*sides.select_nth_unstable_by(rank, f32::total_cmp).1)
        };
        let per_unit = 0.5 / DVec2::new(usual_side(0), usual_side(1));
        let bounds = indices.iter().fold(Rect::NOTHING, |all, &it| all.union(rects[it as usize]));
        let wanted = (bounds.size().as_dvec2() * per_unit).as_uvec2();
        let mut sides = wanted.map(|side| (side.min(1 << 24) + 2).next_power_of_two());
        let most = 2 * indices.len() as u64 + u64::from(MIN_SIDE.pow(2));
        while sides.as_u64vec2().element_product() > most {
            let longer = sides.max_position();
            sides[longer] /= 2;
        }
        Self { per_unit, sides }
    }

    /// The world's origin is in the middle of the range, so that a cast rounds down.
    #[inline]
    fn at(self, point: glam::Vec2) -> UVec2 {
        (point.as_dvec2() * self.per_unit + f64::from(1u32 << 31)).as_uvec2()
    }

    #[inline]
    fn index(self, cell: UVec2) -> usize {
        let cell = cell & (self.sides - 1);
        (cell.y * self.sides.x + cell.x) as usize
    }

    /// Gives each cell of a rectangle, with a member's bits; or returns false if it is large.
    #[inline]
    fn visit(self, rect: Rect, mut visit: impl FnMut(usize, u32)) -> bool {
        let first = self.at(rect.min);
        let steps = self.at(rect.max) - first;
        if steps.max_element() >= MAX_SPAN {
            return false;
        }
        for y in 0..steps.y + 1 {
            for x in 0..steps.x + 1 {
                let bits = u32::from(x == 0) * IN_FIRST_COLUMN + u32::from(y == 0) * IN_FIRST_ROW;
                visit(self.index(first + UVec2::new(x, y)), bits);
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Mostly small and close, with some that touch, some that are huge and some far away.
    fn any_rect() -> impl Strategy<Value = Rect> {
        let place = || prop_oneof![8 => -90f32..90.0, 3 => (-9..9).prop_map(|it| it as f32 * 8.0), 1 => -1e5f32..1e5];
        let side = || prop_oneof![8 => 0.5f32..12.0, 3 => Just(8.0f32), 1 => 12f32..400.0, 1 => 1e3f32..1e30];
        ([place(), place()], [side(), side()]).prop_map(|(min, size)| Rect::new(min, size))
    }

    proptest! {
        #[test]
        fn finds_exactly_the_pairs_that_brute_force_finds(
            scenes in prop::collection::vec(prop::collection::vec(any_rect(), 0..300), 2),
        ) {
            let mut grid = Grid::default();
            for rects in scenes {
                let count = rects.len() as u32;
                let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
                let overlaps = |&(a, b): &(u32, u32)| rects[a as usize].overlaps(rects[b as usize]);
                let mut found = Vec::new();
                grid.pairs(&rects, &mut found);
                found.iter_mut().for_each(|(a, b)| (*a, *b) = (u32::min(*a, *b), u32::max(*a, *b)));
                found.sort_unstable();
                let is_listed = |pair: &(u32, u32)| {
                    found.binary_search(pair).is_ok()
                        || !grid.piles.iter().any(|it| it.contains(&pair.0) && it.contains(&pair.1))
                };
                prop_assert_eq!(&found, &all.filter(overlaps).filter(is_listed).collect::<Vec<_>>());
            }
        }
    }
}
