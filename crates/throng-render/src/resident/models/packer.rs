//! Packs rectangles into the layers of an atlas, which grows round them so that none moves.

use guillotiere::{AllocId, AllocatorOptions, AtlasAllocator, Size, size2};
use throng_asset::data::MAX_TEXTURE_SIDE;
use throng_asset::data::blocks::BLOCK_SIDE;
use throng_gpu::internal::TooLarge;

/// Layers come only once they hold any texture, so that none forces them all to widen.
const MIN_LAYER_SIDE: u32 = MAX_TEXTURE_SIDE;
/// Layers grow past this only when the device allows no more of them.
const USUAL_MAX_SIDE: u32 = 2 * MAX_TEXTURE_SIDE;

/// Where a rectangle lies.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub origin: wgpu::Origin3d,
    texels: u64,
    id: AllocId,
}

pub(super) struct Packer {
    /// In texels. The allocators count in blocks.
    size: [u32; 2],
    layers: Vec<AtlasAllocator>,
    max_side: u32,
    max_layers: u32,
    /// The greatest width and height asked for so far.
    largest: [u32; 2],
    pub used_texels: u64,
}

/// What a rectangle takes.
pub(super) fn padded(size: [u32; 2]) -> [u32; 2] {
    size.map(|texels| texels.next_multiple_of(BLOCK_SIDE))
}

pub(super) fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

pub(super) fn enclosing(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    [a[0].max(b[0]), a[1].max(b[1])]
}

fn in_blocks([width, height]: [u32; 2]) -> Size {
    size2((width / BLOCK_SIDE) as i32, (height / BLOCK_SIDE) as i32)
}

impl Packer {
    pub fn new(limits: &wgpu::Limits) -> Self {
        Self {
            size: [0; 2],
            layers: Vec::new(),
            max_side: limits.max_texture_dimension_2d,
            max_layers: limits.max_texture_array_layers,
            largest: [0; 2],
            used_texels: 0,
        }
    }

    pub fn extent(&self) -> wgpu::Extent3d {
        let [width, height] = self.size;
        wgpu::Extent3d { width, height, depth_or_array_layers: self.layers.len() as u32 }
    }

    pub fn capacity_texels(&self) -> u64 {
        area(self.size) * self.layers.len() as u64
    }

    /// The largest of several should come first.
    pub fn allocate(&mut self, size: [u32; 2]) -> Result<Tile, TooLarge> {
        let size = padded(size);
        self.largest = enclosing(self.largest, size);
        loop {
            for (layer, z) in self.layers.iter_mut().zip(0..) {
                if let Some(found) = layer.allocate(in_blocks(size)) {
                    let [x, y] = found.rectangle.min.to_array().map(|at| at as u32 * BLOCK_SIDE);
                    self.used_texels += area(size);
                    let origin = wgpu::Origin3d { x, y, z };
                    return Ok(Tile { origin, texels: area(size), id: found.id });
                }
            }
            if !self.grow_for(size) {
                let (what, allowed) = ("the models' textures, in texels,", self.capacity_texels());
                return Err(TooLarge { what: what.into(), needed: allowed + area(size), allowed });
            }
        }
    }

    pub fn free(&mut self, tile: Tile) {
        self.layers[tile.origin.z as usize].deallocate(tile.id);
        self.used_texels -= tile.texels;
    }

    /// Grows to this many texels, in steps that suit rectangles up to `largest`, as far as the
    /// device lets it.
    pub fn reserve(&mut self, texels: u64, largest: [u32; 2]) {
        self.largest = enclosing(self.largest, padded(largest));
        self.expect(texels);
        while self.capacity_texels() < texels && self.grow_for(self.largest) {}
    }

    /// Adds the layers that this many texels in all would fill. Many small layers waste less than a
    /// few large ones.
    pub fn expect(&mut self, texels: u64) {
        let size = enclosing(self.size, [MIN_LAYER_SIDE; 2]);
        let layers = (texels / area(size)).min(self.max_layers.into()) as u32;
        if layers as usize > self.layers.len() {
            self.resize(size, layers);
        }
    }

    /// Adds the fewest texels that are sure to hold a rectangle: a layer, rows or columns.
    fn grow_for(&mut self, rectangle: [u32; 2]) -> bool {
        let ([width, height], layers) = (enclosing(self.size, rectangle), self.layers.len() as u32);
        let can_add_layer = layers < self.max_layers;
        let max_side = if can_add_layer { USUAL_MAX_SIDE } else { self.max_side };
        let taller = [width, self.size[1] + rectangle[1]];
        let wider = [self.size[0] + rectangle[0], height];
        // A thin atlas would waste much once a large texture came.
        let suits = |long: u32, short: u32| long <= max_side && (long <= 2 * short || layers == 0);
        let choices = [
            can_add_layer.then_some((enclosing(self.size, [MIN_LAYER_SIDE; 2]), layers + 1)),
            suits(taller[1], width).then_some((taller, layers.max(1))),
            suits(wider[0], height).then_some((wider, layers.max(1))),
        ];
        let least =
            choices.into_iter().flatten().min_by_key(|&(size, n)| area(size) * u64::from(n));
        least.map(|(size, layers)| self.resize(size, layers)).is_some()
    }

    fn resize(&mut self, size: [u32; 2], layers: u32) {
        if std::mem::replace(&mut self.size, size) != size {
            self.layers.iter_mut().for_each(|layer| layer.grow(in_blocks(size)));
        }
        // Past its threshold, the allocator would take the worst fit.
        let options = AllocatorOptions { large_size_threshold: i32::MAX, ..Default::default() };
        let empty = || AtlasAllocator::with_options(in_blocks(size), &options);
        self.layers.resize_with(layers as usize, empty);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mips(side: u32) -> impl Iterator<Item = [u32; 2]> + Clone {
        (0..=side.ilog2()).map(move |mip| [side >> mip; 2])
    }

    #[test]
    fn one_models_textures_waste_under_a_third() {
        for (side, count) in
            [64, 256, 1024, 2048].into_iter().flat_map(|s| [1, 2, 3, 4, 7, 12, 17].map(|n| (s, n)))
        {
            let mut packer = Packer::new(&wgpu::Limits::default());
            packer.expect(count as u64 * mips(side).map(padded).map(area).sum::<u64>());
            for size in mips(side).flat_map(|size| std::iter::repeat_n(size, count)) {
                packer.allocate(size).unwrap();
            }
            let share = packer.capacity_texels() as f32 / packer.used_texels as f32;
            assert!(share < 4.0 / 3.0, "{count} of {side}: {share}");
        }
    }

    #[test]
    fn tiles_never_overlap_and_holes_are_used_again() {
        let mut packer = Packer::new(&wgpu::Limits::default());
        let mut held: Vec<(Tile, [u32; 2])> = Vec::new();
        for step in 0..3000_u32 {
            let random =
                |stream: u32| (step + stream).wrapping_pow(3).wrapping_mul(0x9e37_79b9) >> 8;
            if held.len() == 200 {
                packer.free(held.swap_remove(random(0) as usize % 200).0);
            }
            let size = [1, 2].map(|axis| 1 + random(axis << 20) % (8 << (random(77) % 9)));
            let tile = packer.allocate(size).unwrap();
            let (at, extent) = (tile.origin, packer.extent());
            assert!(at.x + size[0] <= extent.width && at.y + size[1] <= extent.height);
            for (Tile { origin: other, .. }, [width, height]) in &held {
                let apart_x = at.x + size[0] <= other.x || other.x + width <= at.x;
                let apart_y = at.y + size[1] <= other.y || other.y + height <= at.y;
                assert!(at.z != other.z || apart_x || apart_y);
            }
            held.push((tile, size));
        }
        assert!(packer.capacity_texels() < 4 * packer.used_texels);
    }

    #[test]
    fn a_full_atlas_refuses_more() {
        let mut packer =
            Packer::new(&wgpu::Limits { max_texture_array_layers: 2, ..Default::default() });
        let fitted = std::iter::from_fn(|| packer.allocate([2048; 2]).ok()).count();
        assert_eq!(fitted, 2 * 16);
    }
}
