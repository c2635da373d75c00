//! Who stands near whom.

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
    next_in_cell: u32,
}

/// A grid that wraps, so the field needs no edge.
#[derive(Default)]
pub struct Neighbors {
    pub bodies: Vec<Body>,
    first_in_cell: Vec<u32>,
}

impl Neighbors {
    /// From each soldier's position, team and whether he lives.
    pub fn rebuild(&mut self, soldiers: impl ExactSizeIterator<Item = (Vec2, u8, bool)>) {
        self.first_in_cell.clear();
        self.first_in_cell.resize(soldiers.len().next_power_of_two(), END);
        self.bodies.clear();
        for (index, (position, team, is_alive)) in soldiers.enumerate() {
            let mut next_in_cell = END;
            if is_alive {
                let cell = self.index_of(cell_of(position));
                next_in_cell = std::mem::replace(&mut self.first_in_cell[cell], index as u32);
            }
            self.bodies.push(Body { position, team, is_alive, next_in_cell });
        }
    }

    /// The living in the nine cells round a point, and in any that wrap onto them.
    pub fn visit(&self, point: Vec2, mut visit: impl FnMut(usize, &Body)) {
        let middle = cell_of(point);
        for offset in 0..9 {
            let mut index = self.first_in_cell
                [self.index_of(middle + IVec2::new(offset % 3 - 1, offset / 3 - 1))];
            while let Some(body) = self.bodies.get(index as usize) {
                visit(index as usize, body);
                index = body.next_in_cell;
            }
        }
    }

    fn index_of(&self, cell: IVec2) -> usize {
        cell.x.wrapping_mul(101).wrapping_add(cell.y) as usize & (self.first_in_cell.len() - 1)
    }
}

fn cell_of(point: Vec2) -> IVec2 {
    (point / CELL_SIZE).floor().as_ivec2()
}
