//! The buffers and the bone texture that all models share.

use std::borrow::Cow;
use std::ops::Range;

use throng_asset::data::{BoneMatrix, ModelData, Vertex};
use throng_gpu::internal::{Recorder, TooLarge, create_copyable, max_binding_bytes};

use super::growth::{GrowingTexture, grow_buffer, with_spare};
use super::mesh::{Mesh, MeshLayout};
use super::ranges::Ranges;
use super::transfer::{Region, Transfer};
use crate::abi::{MATRICES_PER_ROW, Word};

const VERTEX_BYTES: u64 = size_of::<Vertex>() as u64;
const OWNER_BYTES: u64 = size_of::<[u32; 2]>() as u64;
const INDEX_BYTES: u64 = size_of::<u32>() as u64;
const WORD_BYTES: u64 = size_of::<Word>() as u64;
const BONE_ROW_BYTES: u64 = MATRICES_PER_ROW as u64 * size_of::<BoneMatrix>() as u64;

#[derive(Clone, Copy)]
pub(super) enum Pool {
    Vertices,
    Indices,
    /// Each model starts a new row of the bone texture.
    BoneRows,
    /// Of the tables.
    Words,
}

impl Pool {
    pub const ALL: [Self; 4] = [Self::Vertices, Self::Indices, Self::BoneRows, Self::Words];

    pub fn unit_bytes(self) -> u64 {
        [VERTEX_BYTES + OWNER_BYTES, 2 * INDEX_BYTES, BONE_ROW_BYTES, WORD_BYTES][self as usize]
    }

    /// What a model takes. Its words are known only once its clusters are.
    pub fn need(self, data: &ModelData, layout: &MeshLayout) -> Option<u64> {
        match self {
            Self::Vertices => Some(layout.vertex_count),
            Self::Indices => Some(layout.index_count),
            Self::BoneRows => Some(data.matrices.len().div_ceil(MATRICES_PER_ROW as usize) as u64),
            Self::Words => None,
        }
    }
}

/// A model's range of each pool, once it has one.
#[derive(Default)]
pub(super) struct Claims([Option<Range<u64>>; Pool::ALL.len()]);

impl Claims {
    pub fn start(&self, pool: Pool) -> u64 {
        self.0[pool as usize].as_ref().expect("a model is placed before it is written").start
    }
}

/// A model's mesh and records on their way to the pools.
pub(super) struct Staged {
    mesh: Mesh,
    words: Vec<Word>,
    sent_bytes: [usize; 5],
    sent_bone_rows: u32,
}

impl Staged {
    pub fn new(mesh: Mesh, words: Vec<Word>) -> Self {
        Self { mesh, words, sent_bytes: [0; _], sent_bone_rows: 0 }
    }

    pub fn unsent_bytes(&self, data: &ModelData) -> u64 {
        let all = self.mesh.vertices.len() * (VERTEX_BYTES + OWNER_BYTES) as usize
            + 2 * size_of_val(&self.mesh.indices[..])
            + size_of_val(&self.words[..])
            + size_of_val(&data.matrices[..]).next_multiple_of(BONE_ROW_BYTES as usize);
        (all - self.sent_bytes.iter().sum::<usize>()) as u64
            - u64::from(self.sent_bone_rows) * BONE_ROW_BYTES
    }
}

pub(crate) struct Pools {
    ranges: [Ranges; Pool::ALL.len()],
    /// Of each pool on the GPU; 0 until it is first used.
    capacities: [u64; Pool::ALL.len()],
    pub vertices: wgpu::Buffer,
    pub owners: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// Stands in for `indices` where only positions matter, and names fewer vertices.
    pub depth_indices: wgpu::Buffer,
    /// The models' words, and after them those that follow the crowd's layout.
    pub tables: wgpu::Buffer,
    layout_words: u64,
    pub(super) bones: GrowingTexture,
}

impl Pools {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        use wgpu::BufferUsages as Usage;
        let limits = device.limits();
        let most_bytes = max_binding_bytes(&limits);
        let buffer =
            |label: &str, usage: Usage| create_copyable(device, label, VERTEX_BYTES, usage);
        let (format, flat) = (wgpu::TextureFormat::Rgba16Float, wgpu::TextureViewDimension::D2);
        Self {
            ranges: [
                Ranges::new("the models' mesh, in vertices,", most_bytes / VERTEX_BYTES),
                Ranges::new("the models' mesh, in indices,", most_bytes / INDEX_BYTES),
                Ranges::new("the bone texture, in rows,", limits.max_texture_dimension_2d.into()),
                // The rest is for the crowd's layout.
                Ranges::new(
                    "the models' records, in 16-byte words,",
                    most_bytes / WORD_BYTES / 16 * 15,
                ),
            ],
            capacities: [0; _],
            vertices: buffer("Pools::vertices", Usage::VERTEX | Usage::STORAGE),
            owners: buffer("Pools::owners", Usage::VERTEX),
            indices: buffer("Pools::indices", Usage::INDEX),
            depth_indices: buffer("Pools::depth_indices", Usage::INDEX),
            tables: buffer("Pools::tables", Usage::STORAGE),
            layout_words: 0,
            bones: GrowingTexture::new(device, "Pools::bones", format, flat),
        }
    }

    /// Gives a model its range of a pool, unless it has one.
    pub(super) fn claim(
        &mut self,
        claims: &mut Claims,
        pool: Pool,
        length: u64,
    ) -> Result<(), TooLarge> {
        if claims.0[pool as usize].is_none() {
            claims.0[pool as usize] = Some(self.ranges[pool as usize].allocate(length)?);
        }
        Ok(())
    }

    pub(super) fn release(&mut self, claims: Claims) {
        for (ranges, claim) in self.ranges.iter_mut().zip(claims.0) {
            claim.into_iter().for_each(|range| ranges.free(range));
        }
    }

    pub(super) fn reserve(&mut self, lengths: [u64; Pool::ALL.len()]) {
        self.ranges.iter_mut().zip(lengths).for_each(|(ranges, length)| ranges.reserve(length));
    }

    /// Has the GPU hold all that has been claimed or reserved.
    pub(super) fn grow(&mut self, recorder: &mut Recorder<'_>) {
        for (ranges, capacity) in self.ranges.iter_mut().zip(&mut self.capacities) {
            if ranges.capacity() > *capacity && (ranges.used() > 0 || ranges.capacity() > 1) {
                ranges.reserve(with_spare(*capacity));
                *capacity = ranges.capacity();
            }
        }
        let [vertices, indices, bone_rows, words] = self.capacities;
        grow_buffer(recorder, "Pools::vertices", &mut self.vertices, vertices * VERTEX_BYTES);
        grow_buffer(recorder, "Pools::owners", &mut self.owners, vertices * OWNER_BYTES);
        grow_buffer(recorder, "Pools::indices", &mut self.indices, indices * INDEX_BYTES);
        grow_buffer(
            recorder,
            "Pools::depth_indices",
            &mut self.depth_indices,
            indices * INDEX_BYTES,
        );
        let table_bytes = (words + self.layout_words) * WORD_BYTES;
        let table_bytes = table_bytes.min(max_binding_bytes(&recorder.device.limits()));
        grow_buffer(recorder, "Pools::tables", &mut self.tables, table_bytes);
        if bone_rows > 0 {
            let (width, height) = (3 * MATRICES_PER_ROW, bone_rows as u32);
            self.bones.grow(recorder, wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
        }
    }

    /// Where the crowd's layout starts in the tables.
    pub fn layout_address(&self) -> u32 {
        self.capacities[Pool::Words as usize] as u32
    }

    /// Makes room for a layout that ends at this address.
    pub fn reserve_layout(
        &mut self,
        recorder: &mut Recorder<'_>,
        end: u64,
    ) -> Result<(), TooLarge> {
        let most = max_binding_bytes(&recorder.device.limits()) / WORD_BYTES;
        TooLarge::check("the models' and the crowd's records, in 16-byte words,", end, most)?;
        let words = end - u64::from(self.layout_address());
        if words > self.layout_words {
            // Growing copies the models' words too, so it leaves room in proportion to them.
            self.layout_words = with_spare(words) + end / 32;
            self.grow(recorder);
        }
        Ok(())
    }

    /// Sends as much of a model as the budget allows, and says whether all has now gone.
    pub(super) fn upload(
        &self,
        transfer: &mut Transfer<'_>,
        data: &ModelData,
        claims: &Claims,
        staged: &mut Staged,
    ) -> bool {
        use bytemuck::cast_slice;
        let Staged { mesh, words, sent_bytes, sent_bone_rows } = staged;
        let [vertex, index, bone_row, word] = Pool::ALL.map(|pool| claims.start(pool));
        let pieces = [
            (&self.vertices, vertex * VERTEX_BYTES, cast_slice(&mesh.vertices)),
            (&self.owners, vertex * OWNER_BYTES, cast_slice(&mesh.owners)),
            (&self.indices, index * INDEX_BYTES, cast_slice(&mesh.indices)),
            (&self.depth_indices, index * INDEX_BYTES, cast_slice(&mesh.depth_indices)),
            (&self.tables, word * WORD_BYTES, cast_slice(words)),
        ];
        let matrices: &[u8] = cast_slice(&data.matrices);
        let row_bytes = BONE_ROW_BYTES as usize;
        let region = Region {
            texture: self.bones.view.texture(),
            origin: wgpu::Origin3d { x: 0, y: bone_row as u32, z: 0 },
            size: [3 * MATRICES_PER_ROW, matrices.len().div_ceil(row_bytes) as u32],
            strip_rows: 1,
            strip_bytes: BONE_ROW_BYTES,
        };
        let bytes_of_rows = |rows: Range<u32>| {
            let [start, end] = [rows.start, rows.end].map(|row| row as usize * row_bytes);
            let mut bytes = Cow::Borrowed(&matrices[start..end.min(matrices.len())]);
            if end > matrices.len() {
                bytes.to_mut().resize(end - start, 0);
            }
            bytes
        };
        std::iter::zip(pieces, sent_bytes)
            .all(|((target, offset, bytes), sent)| transfer.buffer(target, offset, bytes, sent))
            && transfer.texture(&region, sent_bone_rows, bytes_of_rows)
    }

    pub(super) fn used_bytes(&self) -> u64 {
        Pool::ALL.map(|pool| self.ranges[pool as usize].used() * pool.unit_bytes()).iter().sum()
    }

    pub(super) fn capacity_bytes(&self) -> u64 {
        Pool::ALL.map(|pool| self.capacities[pool as usize] * pool.unit_bytes()).iter().sum()
    }

    pub(super) fn layout_bytes(&self) -> u64 {
        self.layout_words * WORD_BYTES
    }
}
