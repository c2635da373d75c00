//! Who stands near whom.

use rayon::prelude::*;
use throng::glam::{IVec2, Vec2, ivec2};

const CELL_SIZE: f32 = 2.0;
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

    /// The living within `radius` of a point, and some beyond it.
    pub fn visit(&self, point: Vec2, radius: f32, mut visit: impl FnMut(usize, &Body)) {
        let (low, high) = (cell_of(point - radius), cell_of(point + radius));
        let cells = (low.x..high.x + 1).flat_map(|x| (low.y..high.y + 1).map(move |y| ivec2(x, y)));
        cells.for_each(|cell| {
            let mut index = self.first_in_cell[index_of(cell, self.first_in_cell.len())] as usize;
            while let Some(body) = self.bodies.get(index) {
                visit(index, body);
                index = self.next_in_cell[index] as usize;
            }
        });
    }
}

fn index_of(cell: IVec2, cell_count: usize) -> usize {
    cell.x.wrapping_mul(101).wrapping_add(cell.y) as usize & (cell_count - 1)
}

fn cell_of(point: Vec2) -> IVec2 {
    // Without SSE4, `floor` is a call. The grid wraps, so any offset past zero will do.
    (point / CELL_SIZE + 32768.0).as_ivec2()
}
