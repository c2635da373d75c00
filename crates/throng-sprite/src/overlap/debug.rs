//! Shows an overlap layer's cells, groups and cycles.

use glam::Vec2;

use super::OverlapSorter;
use crate::{Canvas, Rect, Rgba, Shape};

const CELL: Rgba = Rgba::new(255, 255, 255, 40);
const GROUP: Rgba = Rgba::hex(0x30e070);
const LARGE: Rgba = Rgba::hex(0x40a0ff);
const CYCLE: Rgba = Rgba::hex(0xff2020);
/// Closer lines would hide the scene.
const MIN_CELL_POINTS: f32 = 4.0;
const MAX_LINES: usize = 4096;

impl OverlapSorter {
    pub(super) fn draw_debug(&self, canvas: &mut Canvas) {
        let (cell, thin) = (self.grid.cell_size.as_vec2(), self.units_per_point);
        let used = self.rects.iter().fold(Rect::NOTHING, |all, &rect| all.union(rect));
        let whole = [used];
        for window in if self.windows.is_empty() { &whole } else { &self.windows[..] } {
            let area = window.intersection(used);
            if area.has_area() && cell.min_element() >= MIN_CELL_POINTS * thin {
                draw_cells(canvas, area, cell, thin);
            }
        }

        let mut outline = |index: u32, width: f32, color: Rgba| {
            let shape = Shape::rect(self.rects[index as usize]).color(Rgba::TRANSPARENT);
            canvas.draw(shape.border(width * thin, color));
        };
        let is_group = |&index: &u32| {
            let stretch = self.items[index as usize].stretch;
            stretch.end - stretch.start > 1
        };
        self.grid.large.iter().for_each(|&index| outline(index, 1.0, LARGE));
        (0..self.items.len() as u32).filter(is_group).for_each(|index| outline(index, 1.0, GROUP));
        let knotted = self.graph.knots.iter().flat_map(|knot| &self.graph.reversed[knot.clone()]);
        for &index in knotted.filter(|&&index| (index as usize) < self.items.len()) {
            outline(index, 2.0, CYCLE);
        }
    }
}

fn draw_cells(canvas: &mut Canvas, area: Rect, cell: Vec2, width: f32) {
    for axis in 0..2 {
        let first = (area.min[axis] / cell[axis]).ceil();
        let places = (0..MAX_LINES).map(|line| (first + line as f32) * cell[axis]);
        for place in places.take_while(|&place| place <= area.max[axis]) {
            let (mut from, mut to) = (area.min, area.max);
            (from[axis], to[axis]) = (place, place);
            canvas.draw(Shape::line(from, to, width).color(CELL));
        }
    }
}
