//! Block compression, which stores each square of four by four texels on its own.

/// Texels along a block's side.
pub const BLOCK_SIDE: u32 = 4;

/// The texels of a block, row by row.
pub type BlockTexels = [[u8; 4]; 16];
/// Four channels in a byte a texel.
pub type Bc7Block = [u8; 16];
/// Three channels in half a byte a texel.
pub type Etc2Block = [u8; 8];

/// Cuts an image into blocks, row by row. Those at its edges repeat its last row and column.
pub fn split(texels: &[[u8; 4]], size: [u32; 2]) -> impl Iterator<Item = BlockTexels> {
    let [width, height] = size.map(|texels| texels as usize);
    let corners =
        (0..height).step_by(4).flat_map(move |y| (0..width).step_by(4).map(move |x| (x, y)));
    corners.map(move |(x, y)| {
        std::array::from_fn(|i| {
            texels[(y + i / 4).min(height - 1) * width + (x + i % 4).min(width - 1)]
        })
    })
}

/// Decodes blocks to an image.
pub fn join<B>(blocks: &[B], size: [u32; 2], decode: impl Fn(&B) -> BlockTexels) -> Vec<[u8; 4]> {
    let [width, height] = size.map(|texels| texels as usize);
    let mut texels = vec![[0; 4]; width * height];
    for (rows, blocks) in texels.chunks_mut(4 * width).zip(blocks.chunks(width.div_ceil(4))) {
        for (x, block) in (0..width).step_by(4).zip(blocks) {
            let count = (width - x).min(4);
            for (row, decoded) in rows.chunks_mut(width).zip(decode(block).chunks(4)) {
                row[x..x + count].copy_from_slice(&decoded[..count]);
            }
        }
    }
    texels
}

/// Any sixteen bytes decode to something.
pub fn decode_bc7(block: &Bc7Block) -> BlockTexels {
    let mut texels: BlockTexels = Default::default();
    bcdec_rs::bc7(block, texels.as_flattened_mut(), 16);
    texels
}

/// Encodes blocks again for a device that has no BC, without their alpha.
#[cfg(feature = "etc2")]
pub fn etc2_from_bc7(blocks: &[Bc7Block]) -> Vec<Etc2Block> {
    use basisu::fastenc::etc1f::{PackEtc1State, pack_etc1};

    let (mut made, mut state) = (Vec::with_capacity(blocks.len()), PackEtc1State::new());
    for run in blocks.chunk_by(PartialEq::eq) {
        // Every ETC1 block is an ETC2 block.
        let mut block = Etc2Block::default();
        pack_etc1(&mut block, &decode_bc7(&run[0]), &mut state);
        made.extend(std::iter::repeat_n(block, run.len()));
    }
    made
}
