//! Who stands near whom.

use rayon::prelude::*;
use throng::glam::{IVec2, Vec2};

/// All within this distance of a point are found, and some beyond it.
pub const CELL_SIZE: f32 = 2.0;
const END: u32 = u32::MAX;

/// A soldier as others see him during one step.
#[derive(Clone, Copy, Default)]
pub struct Body {
    pub position: Vec2,
    pub team: u8,
    pub is_alive: bool,
}

/// A grid that wraps, so the field needs no edge.
#[derive(Default)]
pub struct Neighbors {
    pub bodies: Vec<Body>,
    first_in_cell: Vec<u32>,
    /// By body.
    next_in_cell: Vec<u32>,
}

impl Neighbors {
    pub fn rebuild(&mut self, bodies: impl IndexedParallelIterator<Item = Body>) {
        let cell_count = bodies.len().next_power_of_two();
        let cell = |body: Body| body.is_alive.then(|| index_of(cell_of(body.position), cell_count));
        let in_cells = bodies.map(|body| (body, cell(body).map_or(END, |cell| cell as u32)));
        in_cells.unzip_into_vecs(&mut self.bodies, &mut self.next_in_cell);

        // One thread links them, so that every run has the same order.
        self.first_in_cell.clear();
        self.first_in_cell.resize(cell_count, END);
        for (index, cell_then_next) in self.next_in_cell.iter_mut().enumerate() {
            if let Some(first) = self.first_in_cell.get_mut(*cell_then_next as usize) {
                *cell_then_next = std::mem::replace(first, index as u32);
            }
        }
    }

    /// The living in the nine cells round a point, and in any that wrap onto them.
    pub fn visit(&self, point: Vec2, mut visit: impl FnMut(usize, &Body)) {
        let middle = cell_of(point);
        for offset in 0..9 {
            let cell = middle + IVec2::new(offset % 3 - 1, offset / 3 - 1);
            let mut index = self.first_in_cell[index_of(cell, self.first_in_cell.len())] as usize;
            while let Some(body) = self.bodies.get(index) {
                visit(index, body);
                index = self.next_in_cell[index] as usize;
            }
        }
    }
}

fn index_of(cell: IVec2, cell_count: usize) -> usize {
    cell.x.wrapping_mul(101).wrapping_add(cell.y) as usize & (cell_count - 1)
}

fn cell_of(point: Vec2) -> IVec2 {
    (point / CELL_SIZE).floor().as_ivec2()
}
