//! The buffers and textures that all models share.

use throng_asset::Model;
use throng_asset::data::{
    BoneMatrix, ModelData, TEXTURE_SIDES, TextureData, Vertex, srgb8_from_linear,
};
use throng_gpu::internal::{Binding, Resources, TooLarge, max_binding_bytes};

use super::mesh::{Mesh, MeshLayout};
use crate::abi::MATRICES_PER_ROW;

const VERTEX_BYTES: u64 = size_of::<Vertex>() as u64;
const OWNER_BYTES: u64 = 8;
const BONE_ROW_BYTES: u64 = MATRICES_PER_ROW as u64 * size_of::<BoneMatrix>() as u64;

/// An amount of each pool, or a place in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extents {
    pub vertices: u64,
    pub indices: u64,
    /// Each model starts a new row of the bone texture.
    pub bone_rows: u64,
    layers: [u64; TEXTURE_SIDES.len()],
}

impl Extents {
    pub fn of(model: &Model) -> Self {
        let (data, layout) = (model.data(), MeshLayout::of(model.data()));
        let textures_of_side = |side: u32| {
            data.meta.textures.iter().filter(|texture| texture.side == side).count() as u64
        };
        Self {
            vertices: layout.vertex_count,
            indices: layout.index_count,
            bone_rows: data.matrices.len().div_ceil(MATRICES_PER_ROW as usize) as u64,
            layers: TEXTURE_SIDES.map(textures_of_side),
        }
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            vertices: combine(self.vertices, other.vertices),
            indices: combine(self.indices, other.indices),
            bone_rows: combine(self.bone_rows, other.bone_rows),
            layers: std::array::from_fn(|array| combine(self.layers[array], other.layers[array])),
        }
    }

    pub fn fits(&self, capacity: &Self) -> bool {
        self.zip(*capacity, u64::min) == *self
    }

    pub fn bytes(&self) -> u64 {
        let textures = std::iter::zip(TEXTURE_SIDES, self.layers)
            .map(|(side, layers)| u64::from(side).pow(2) * 16 / 3 * layers);
        self.vertices * (VERTEX_BYTES + OWNER_BYTES)
            + self.indices * 4
            + self.bone_rows * BONE_ROW_BYTES
            + textures.sum::<u64>()
    }

    /// Room for this much on a device, and with `spare` for half as much again.
    pub fn capacity(self, limits: &wgpu::Limits, spare: bool) -> Result<Self, TooLarge> {
        let most = Self {
            vertices: max_binding_bytes(limits) / VERTEX_BYTES,
            indices: max_binding_bytes(limits) / 4,
            bone_rows: limits.max_texture_dimension_2d.into(),
            layers: [limits.max_texture_array_layers.into(); _],
        };
        TooLarge::check("the models' mesh, in vertices,", self.vertices, most.vertices)?;
        TooLarge::check("the models' mesh, in indices,", self.indices, most.indices)?;
        TooLarge::check("the bone texture, in rows,", self.bone_rows, most.bone_rows)?;
        for (side, layers) in std::iter::zip(TEXTURE_SIDES, self.layers) {
            TooLarge::check(
                &format!("the array of {side}-texel textures, in layers,"),
                layers,
                most.layers[0],
            )?;
        }
        Ok(self
            .zip(most, |needed, most| if spare { (needed + needed / 2).min(most) } else { needed }))
    }

    /// The array and layer of each texture of a model that starts at this place.
    pub fn texture_layers(
        mut self,
        textures: &[TextureData],
    ) -> impl Iterator<Item = (usize, u32)> {
        textures.iter().map(move |texture| {
            let array = TEXTURE_SIDES
                .iter()
                .position(|&side| side == texture.side)
                .expect("loading checks the sides");
            self.layers[array] += 1;
            (array, self.layers[array] as u32 - 1)
        })
    }
}

impl std::ops::Add for Extents {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, std::ops::Add::add)
    }
}

impl std::ops::AddAssign for Extents {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

pub(crate) struct Pools {
    pub capacity: Extents,
    pub vertices: wgpu::Buffer,
    pub owners: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    bones: wgpu::TextureView,
    /// One array for each of [`TEXTURE_SIDES`].
    textures: [wgpu::TextureView; TEXTURE_SIDES.len()],
}

impl Pools {
    pub fn new(device: &wgpu::Device, capacity: Extents) -> Self {
        use wgpu::BufferUsages as Usage;
        let buffer = |label: &str, bytes: u64, usage: Usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size: bytes.max(VERTEX_BYTES),
                usage: usage | Usage::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let texture = |label: &str,
                       [width, height, layers]: [u32; 3],
                       mip_level_count: u32,
                       format: wgpu::TextureFormat| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size: wgpu::Extent3d {
                    width,
                    height: height.max(1),
                    depth_or_array_layers: layers.max(1),
                },
                mip_level_count,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
            })
        };
        let array = |array: usize| {
            let layers = capacity.layers[array] as u32;
            let side = if layers == 0 { 1 } else { TEXTURE_SIDES[array] };
            texture(
                "Pools::textures",
                [side, side, layers],
                side.ilog2() + 1,
                wgpu::TextureFormat::Rgba8UnormSrgb,
            )
            .create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2Array),
                ..Default::default()
            })
        };
        let bone_size = [3 * MATRICES_PER_ROW, capacity.bone_rows as u32, 1];
        Self {
            capacity,
            vertices: buffer(
                "Pools::vertices",
                capacity.vertices * VERTEX_BYTES,
                Usage::VERTEX | Usage::STORAGE,
            ),
            owners: buffer("Pools::owners", capacity.vertices * OWNER_BYTES, Usage::VERTEX),
            indices: buffer("Pools::indices", capacity.indices * 4, Usage::INDEX),
            bones: texture("Pools::bones", bone_size, 1, wgpu::TextureFormat::Rgba16Float)
                .create_view(&Default::default()),
            textures: std::array::from_fn(array),
        }
    }

    /// Its textures.
    pub fn resources(&self) -> Resources<'_> {
        use Binding::{Textures64, Textures256, Textures512, Textures1024, Textures2048};
        let arrays = [Textures64, Textures256, Textures512, Textures1024, Textures2048];
        let bones = Resources::default().with(Binding::BoneTexture, &self.bones);
        std::iter::zip(arrays, &self.textures).fold(bones, |all, (name, view)| all.with(name, view))
    }

    /// Writes a model at `place`.
    pub(super) fn upload(
        &self,
        queue: &wgpu::Queue,
        data: &ModelData,
        place: &Extents,
        mesh: &Mesh,
    ) {
        queue.write_buffer(
            &self.vertices,
            place.vertices * VERTEX_BYTES,
            bytemuck::cast_slice(&mesh.vertices),
        );
        queue.write_buffer(
            &self.owners,
            place.vertices * OWNER_BYTES,
            bytemuck::cast_slice(&mesh.owners),
        );
        queue.write_buffer(&self.indices, place.indices * 4, bytemuck::cast_slice(&mesh.indices));

        let (whole_rows, rest) = data.matrices.as_chunks::<{ MATRICES_PER_ROW as usize }>();
        let (first_row, row_count) = (place.bone_rows as u32, whole_rows.len() as u32);
        write_texels(
            queue,
            &self.bones,
            0,
            [first_row, 0],
            [3 * MATRICES_PER_ROW, row_count],
            bytemuck::cast_slice(whole_rows.as_flattened()),
        );
        write_texels(
            queue,
            &self.bones,
            0,
            [first_row + row_count, 0],
            [3 * rest.len() as u32, 1],
            bytemuck::cast_slice(rest),
        );

        for (texture, (array, layer)) in
            data.meta.textures.iter().zip(place.texture_layers(&data.meta.textures))
        {
            for mip in 0..texture.mip_count() {
                let texels = &data.texels[texture.mip_range(mip)];
                let encoded = (!texture.srgb).then(|| encode_as_srgb(texels));
                let texels = encoded.as_deref().unwrap_or(texels).as_flattened();
                write_texels(
                    queue,
                    &self.textures[array],
                    mip,
                    [0, layer],
                    [texture.side >> mip; 2],
                    texels,
                );
            }
        }
    }
}

/// Data shares the colours' arrays, which halves the textures that every pass binds.
fn encode_as_srgb(texels: &[[u8; 4]]) -> Vec<[u8; 4]> {
    let table: [u8; 256] = std::array::from_fn(|byte| srgb8_from_linear(byte as f32 / 255.0));
    let encode = |byte: u8| table[usize::from(byte)];
    texels.iter().map(|&[r, g, b, a]| [encode(r), encode(g), encode(b), a]).collect()
}

fn write_texels(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    mip_level: u32,
    [row, layer]: [u32; 2],
    [width, height]: [u32; 2],
    bytes: &[u8],
) {
    if bytes.is_empty() {
        return;
    }
    let origin = wgpu::Origin3d { x: 0, y: row, z: layer };
    queue.write_texture(
        wgpu::TexelCopyTextureInfo {
            texture: view.texture(),
            mip_level,
            origin,
            aspect: wgpu::TextureAspect::All,
        },
        bytes,
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some((bytes.len() / height as usize) as u32),
            rows_per_image: None,
        },
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
    );
}
