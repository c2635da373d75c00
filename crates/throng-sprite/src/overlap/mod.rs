//! The order of a 2.5D layer, which no single key can give.

mod body;
mod debug;
mod graph;
mod grid;
mod pile;

use std::cmp::Ordering;

pub use body::Body;
pub(crate) use body::Node;
use graph::Graph;
use grid::Grid;
use rustc_hash::FxHashMap;

use crate::list::{Block, Source, Stretch, rank};
use crate::{Canvas, Layer, Rect, SpriteView};

/// What sorting a list's overlap layers took. A group counts as one body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OverlapStats {
    /// The bodies that were sorted.
    pub bodies: usize,
    /// Those that no view shows, which were left out.
    pub off_screen: usize,
    /// Those that were too large for the grid.
    pub large: usize,
    /// The pairs whose rectangles were tested.
    pub pairs_tested: usize,
    /// The pairs that overlap, and so were put in order.
    pub pairs_overlapping: usize,
    /// The cycles that had to be broken. Those that share a body count as one.
    pub cycles: usize,
    /// The places where bodies lay too thickly to be compared in pairs, and were sorted as a list.
    pub piles: usize,
}

#[derive(Default)]
pub(crate) struct OverlapSorter {
    /// What each view shows.
    windows: Vec<Rect>,
    units_per_point: f32,
    overlay: Option<Box<Canvas>>,
    stats: OverlapStats,
    rects: Vec<Rect>,
    items: Vec<Item>,
    grid: Grid,
    graph: Graph,
}

#[derive(Clone, Copy)]
struct Item {
    body: Body,
    stretch: Stretch,
}

impl OverlapSorter {
    pub fn begin(&mut self, views: &[&SpriteView], shows_debug: bool) {
        self.units_per_point = views.first().map_or(1.0, |view| view.world_units_per_point());
        self.windows.clear();
        self.windows.extend(views.iter().map(|view| {
            // Soft edges and snapping reach a little past a rectangle.
            let (Rect { min, max }, margin) = (view.visible_world(), view.world_units_per_point());
            Rect { min: min - margin, max: max + margin }
        }));
        self.overlay = shows_debug.then(Box::default);
        self.stats = OverlapStats::default();
    }

    pub fn stats(&self) -> OverlapStats {
        self.stats
    }

    pub fn take_overlay(&mut self) -> Option<Block> {
        self.overlay.take().map(|mut canvas| canvas.take_block())
    }

    /// Gives the layer's visible bodies, from all sources, in the order of drawing.
    pub fn sort(&mut self, sources: &[Source], layer: Layer, emit: &mut impl FnMut(Stretch)) {
        self.gather(sources, layer);
        let blocks = sources.iter().filter_map(Source::block);
        let mut rules: Vec<(u32, u32)> = blocks.flat_map(|it| &it.content.rules).copied().collect();
        rules.retain(|(first, second)| first != second);
        rules.sort_unstable();
        rules.dedup();

        let Self { rects, items, grid, graph, stats, .. } = self;
        let by_rank = |a: &Item, b: &Item| {
            let rank = |item: &Item| rank(sources, item.stretch.source, item.stretch.start);
            rank(a).cmp(&rank(b)).then(a.stretch.start.cmp(&b.stretch.start))
        };
        stats.pairs_tested += grid.pairs(rects, &mut graph.edges);
        stats.pairs_overlapping += graph.edges.len();
        let by_rules = |a: &Item, b: &Item| {
            let has = |rule: (u32, u32)| rules.binary_search(&rule).is_ok();
            let (a, b) = a.body.tag.zip(b.body.tag)?;
            (has((a, b)) || has((b, a))).then(|| has((b, a)).cmp(&has((a, b))))
        };
        let by_place = |a: &Item, b: &Item| a.body.compare(&b.body).then_with(|| by_rank(a, b));
        if !rules.is_empty() {
            graph
                .edges
                .retain(|&(a, b)| by_rules(&items[a as usize], &items[b as usize]).is_none());
        }
        for edge in &mut graph.edges {
            let order = by_place(&items[edge.0 as usize], &items[edge.1 as usize]);
            let is_reversed = order == Ordering::Greater;
            *edge = std::hint::select_unpredictable(is_reversed, (edge.1, edge.0), *edge);
        }
        for pile in &mut grid.piles {
            pile::sort_pile(pile, &|a, b| {
                let (a, b) = (&items[a as usize], &items[b as usize]);
                by_rules(a, b).unwrap_or_else(|| by_place(a, b)).is_lt()
            });
            graph.edges.extend(pile.windows(2).map(|pair| (pair[0], pair[1])));
        }
        link_rules(items, &rules, &mut graph.edges);

        let count = items.len() as u32;
        graph.sort(count + rules.len() as u32, count, |a, b| {
            let (a, b) = (&items[a as usize], &items[b as usize]);
            a.body.compare_in_cycle(&b.body).then_with(|| by_rank(a, b))
        });
        let ordered = graph.reversed.iter().rev().filter_map(|&node| items.get(node as usize));
        ordered.for_each(|item| emit(item.stretch));
        stats.bodies += items.len();
        stats.large += grid.large.len();
        stats.cycles += graph.knots.len();
        stats.piles += grid.piles.len();

        if let Some(mut overlay) = self.overlay.take() {
            self.draw_debug(&mut overlay);
            self.overlay = Some(overlay);
        }
    }

    fn gather(&mut self, sources: &[Source], layer: Layer) {
        self.rects.clear();
        self.items.clear();
        for (block, source) in sources.iter().zip(0..).filter_map(|(it, i)| Some((it.block()?, i)))
        {
            for node in block.content.nodes.iter().filter(|node| node.key.layer() == layer) {
                if self.windows.is_empty() || self.windows.iter().any(|it| it.overlaps(node.rect)) {
                    let (start, end) = (node.position, node.position + node.quad_count);
                    let stretch = Stretch { source, start, end };
                    self.rects.push(node.rect);
                    self.items.push(Item { body: node.body_or_default(), stretch });
                } else {
                    self.stats.off_screen += 1;
                }
            }
        }
    }
}

/// Makes each rule a node between the bodies of its two tags, so its edges grow with their sum.
fn link_rules(items: &[Item], rules: &[(u32, u32)], edges: &mut Vec<(u32, u32)>) {
    if rules.is_empty() {
        return;
    }
    let mut tagged: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    for (tag, index) in items.iter().zip(0..).filter_map(|(item, i)| Some((item.body.tag?, i))) {
        tagged.entry(tag).or_default().push(index);
    }
    for ((first, second), rule) in rules.iter().zip(items.len() as u32..) {
        edges.extend(tagged.get(first).into_iter().flatten().map(|&body| (body, rule)));
        edges.extend(tagged.get(second).into_iter().flatten().map(|&body| (rule, body)));
    }
}
