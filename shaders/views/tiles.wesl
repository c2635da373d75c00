// The tiles of a view that the software rasteriser has drawn in, as an indirect indexed draw.

struct Tiles {
    index_count: atomic<u32>,
    instance_count: atomic<u32>,
    first_index: atomic<u32>,
    unused: array<u32, 5>,
    // Two triangles for each. An index is a corner of the grid of tiles.
    indices: array<u32>,
}

fn corner_index(corner: vec2<u32>) -> u32 {
    return corner.x | (corner.y << 12u);
}

fn indexed_corner(index: u32) -> vec2<u32> {
    return vec2(index & 0xfffu, index >> 12u);
}
