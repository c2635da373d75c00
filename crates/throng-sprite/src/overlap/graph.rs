//! Orders a graph topologically, without recursion, and breaks its cycles.
//!
//! Tarjan's search finds each knot of cycles. Every edge between knots is kept, and the order in a
//! knot depends on nothing outside it, so it stays the same from frame to frame.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Graph {
    /// Each says that its first node comes before its second.
    pub edges: Vec<(u32, u32)>,
    /// The nodes, last first.
    pub reversed: Vec<u32>,
    /// The stretches of `reversed` that are knots.
    pub knots: Vec<Range<usize>>,
    starts: Vec<u32>,
    successors: Vec<u32>,
    /// When each node was reached, and then the earliest open node that it is known to reach.
    lowest: Vec<u32>,
    open: Vec<u32>,
    path: Vec<Visit>,
}

struct Visit {
    node: u32,
    reached_at: u32,
    edges: Range<u32>,
}

impl Graph {
    /// Nodes from `first_rule` on stand for explicit rules, whose edges are the last to be broken.
    /// In a knot, `prefer` says which node goes first when none is free to.
    pub fn sort(&mut self, count: u32, first_rule: u32, prefer: impl Fn(u32, u32) -> Ordering) {
        self.link(count as usize);
        self.reversed.clear();
        self.knots.clear();
        self.lowest.clear();
        self.lowest.resize(count as usize, UNSEEN);
        let mut clock = 0;
        for root in (0..count).rev() {
            if self.lowest[root as usize] == UNSEEN {
                self.search(root, &mut clock);
            }
        }
        for index in 0..self.knots.len() {
            let knot = self.knots[index].clone();
            let mut members = self.reversed[knot.clone()].to_vec();
            members.sort_by(|&a, &b| match a.max(b) < first_rule {
                true => prefer(a, b),
                false => a.cmp(&b),
            });
            let order = self.untie(&members, first_rule);
            self.reversed[knot].iter_mut().rev().zip(order).for_each(|(to, node)| *to = node);
        }
    }

    fn link(&mut self, count: usize) {
        self.starts.clear();
        self.starts.resize(count + 1, 0);
        self.edges.iter().for_each(|&(from, _)| self.starts[from as usize] += 1);
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        self.successors.resize(self.edges.len(), 0);
        for &(from, to) in &self.edges {
            self.starts[from as usize] -= 1;
            self.successors[self.starts[from as usize] as usize] = to;
        }
    }

    #[inline]
    fn edges_of(&self, node: u32) -> Range<u32> {
        self.starts[node as usize]..self.starts[node as usize + 1]
    }

    #[inline]
    fn enter(&mut self, node: u32, clock: &mut u32) -> Visit {
        *clock += 1;
        self.lowest[node as usize] = *clock;
        Visit { node, reached_at: *clock, edges: self.edges_of(node) }
    }

    fn search(&mut self, root: u32, clock: &mut u32) {
        let mut visit = self.enter(root, clock);
        loop {
            let reached = if let Some(edge) = visit.edges.next() {
                let next = self.successors[edge as usize];
                if self.lowest[next as usize] == UNSEEN {
                    let deeper = self.enter(next, clock);
                    self.path.push(std::mem::replace(&mut visit, deeper));
                    continue;
                }
                next
            } else {
                self.leave(&visit);
                let Some(parent) = self.path.pop() else { return };
                std::mem::replace(&mut visit, parent).node
            };
            let lowest = self.lowest[reached as usize].min(self.lowest[visit.node as usize]);
            self.lowest[visit.node as usize] = lowest;
        }
    }

    #[inline]
    fn leave(&mut self, visit: &Visit) {
        if self.lowest[visit.node as usize] < visit.reached_at {
            return self.open.push(visit.node);
        }
        let start = self.reversed.len();
        let mut next = Some(visit.node);
        while let Some(node) = next {
            self.lowest[node as usize] = PLACED;
            self.reversed.push(node);
            next = self.open.pop_if(|open| self.lowest[*open as usize] >= visit.reached_at);
        }
        if self.reversed.len() > start + 1 {
            self.knots.push(start..self.reversed.len());
        }
    }

    /// Takes the first member that waits for nothing, or else the first that waits for no rule.
    fn untie(&self, members: &[u32], first_rule: u32) -> Vec<u32> {
        let local: FxHashMap<u32, usize> = members.iter().copied().zip(0..).collect();
        let edges_from = |from: u32| {
            let targets = self.edges_of(from).map(|edge| self.successors[edge as usize]);
            let local = &local;
            targets.filter_map(move |to| Some((*local.get(&to)?, from.max(to) >= first_rule)))
        };
        // What each waits for: bodies, and rules.
        let mut waits = vec![[0u32; 2]; members.len()];
        for (to, is_rule) in members.iter().flat_map(|&from| edges_from(from)) {
            waits[to][usize::from(is_rule)] += 1;
        }
        let turn =
            |[bodies, rules]: [u32; 2], index: usize| Reverse((rules > 0, bodies > 0, index));
        let mut queue: BinaryHeap<_> = waits.iter().zip(0..).map(|(it, i)| turn(*it, i)).collect();
        let (mut order, mut is_placed) = (Vec::new(), vec![false; members.len()]);
        while let Some(Reverse((.., index))) = queue.pop() {
            if !std::mem::replace(&mut is_placed[index], true) {
                order.push(members[index]);
                for (to, is_rule) in edges_from(members[index]) {
                    waits[to][usize::from(is_rule)] -= 1;
                    queue.push(turn(waits[to], to));
                }
            }
        }
        order
    }
}
