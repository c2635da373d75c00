//! A model's records in the tables.

use glam::{Mat4, Vec3};
use throng_asset::data::{FrameSample, LevelData, ModelData, Vertex};

use super::clusters::Clusters;
use super::materials::{MATERIAL_WORDS, material_words, push_materials};
use super::textures::Shared;
use super::{long_vertices, wardrobe};
use crate::abi::{self, Word, push_records};

/// A model's words, which will lie at an address.
pub(super) struct Words {
    address: u32,
    count: u64,
    words: Vec<Word>,
}

impl Words {
    /// The header comes first but holds the addresses of all the rest, so it is written last.
    pub fn with_header(data: &ModelData, address: u32, count: u64) -> Self {
        let mut words = Vec::with_capacity(count as usize);
        words.resize(header_words(data), [0; 4]);
        Self { address, count, words }
    }

    /// Appends records, and gives the first one's address.
    pub fn push<T: bytemuck::Pod>(&mut self, records: impl IntoIterator<Item = T>) -> u32 {
        self.address + push_records(&mut self.words, records)
    }

    /// The same for floats or integers, four to a word.
    pub fn push_numbers<T: bytemuck::Pod>(&mut self, numbers: &[T]) -> u32 {
        let word = |some: &[T]| -> [T; 4] {
            std::array::from_fn(|lane| some.get(lane).copied().unwrap_or(T::zeroed()))
        };
        self.push(numbers.chunks(4).map(word))
    }
}

fn header_words(data: &ModelData) -> usize {
    4 + 2 * data.meta.levels.len()
}

/// What a model takes of the tables.
pub(super) fn word_count(data: &ModelData, clusters: &Clusters) -> u64 {
    let (meta, frames) = (&data.meta, data.frames.len());
    let motion = frames
        + frames.div_ceil(4)
        + 1
        + meta.clips.len()
        + 4 * meta.sockets.len()
        + data.morph_weights.len().div_ceil(4);
    let software = 2 * data.vertices.len() + clusters.word_count();
    (header_words(data)
        + long_vertices::word_count(data)
        + motion
        + material_words(data)
        + wardrobe::word_count(data)
        + software) as u64
}

/// Adds the records of a model whose bones start at `first_matrix`, given the image of each of its
/// textures.
pub(super) fn finish(
    mut tables: Words,
    data: &ModelData,
    first_matrix: u32,
    images: &[&Shared],
    (clusters, vertices): (&Clusters, &[Vertex]),
) -> Vec<Word> {
    let meta = &data.meta;
    let frames_address = tables.push(data.frames.iter().copied());
    let radii_address = tables.push_numbers(&frame_radii(data));
    let weights_address = tables.push_numbers(&data.morph_weights);
    let rest = abi::Clip { frames_address, frame_count: 1, ..Default::default() };
    let clips = meta.clips.iter().map(|clip| abi::Clip {
        frames_address: frames_address + clip.frames.first,
        frame_count: clip.frames.count,
        start: clip.start,
        duration: clip.duration,
    });
    let clips_address = tables.push(std::iter::once(rest).chain(clips));
    let sockets = meta.sockets.iter().map(|socket| {
        let matrix = Mat4::from(socket.bind_from_socket);
        abi::Socket {
            rows: [0, 1, 2].map(|row| matrix.row(row).into()),
            bone: socket.bone,
            unused: [0; 3],
        }
    });
    let sockets_address = tables.push(sockets);
    let materials_address = push_materials(&mut tables, data, images);
    let wardrobe_address = wardrobe::push(&mut tables, data);

    let bone_count = meta.bones.len() as u32;
    let matrix_bias = first_matrix.wrapping_sub(frames_address.wrapping_mul(bone_count));
    let morph_count = meta.morphs.len() as u32;
    let weight_bias = (4 * weights_address).wrapping_sub(frames_address.wrapping_mul(morph_count));
    let mut header: Vec<Word> = Vec::new();
    push_records(
        &mut header,
        [abi::Rig {
            matrix_bias,
            bone_count,
            pose_scale: meta.pose_scale,
            materials_address,
            weight_bias,
            morph_count,
            wardrobe_address,
            skin_words: (meta.materials.len() * MATERIAL_WORDS) as u32,
        }],
    );
    let team_color = meta.team_color;
    let lod_count = meta.levels.len() as u32;
    push_records(
        &mut header,
        [abi::ModelInfo {
            diagonal: meta.diagonal(),
            lod_count,
            clips_address,
            sockets_address,
            team_color,
            radius_bias: (4 * radii_address).wrapping_sub(frames_address),
        }],
    );
    // Here too, so that resolving a pixel takes no storage buffer from a host's material.
    let vertices_address = tables.push(vertices.iter().copied());
    for (index, level) in meta.levels.iter().enumerate() {
        let mut record = abi::Lod {
            error: level.screen_share.map_or(level.error, |share| -share.max(f32::MIN_POSITIVE)),
            triangle_count: level.triangle_count() as f32,
            mean_edge: mean_edge(data, level),
            textured: level.textured.into(),
            ..Default::default()
        };
        let own = (&vertices[level.vertices.range()], vertices_address + 2 * level.vertices.first);
        clusters.push_level(&mut tables, index, own, &mut record);
        push_records(&mut header, [record]);
    }
    tables.words[..header.len()].copy_from_slice(&header);
    assert_eq!(tables.words.len() as u64, tables.count, "the words must fill their range");
    tables.words
}

/// For each frame, the radius that holds its whole clip.
fn frame_radii(data: &ModelData) -> Vec<f32> {
    let mut radii = vec![0.0_f32; data.frames.len()];
    radii[0] = data.meta.rest_radius;
    for clip in &data.meta.clips {
        radii[clip.frames.range()].iter_mut().for_each(|radius| *radius = radius.max(clip.radius));
    }
    radii
}

/// The side of a right triangle of the mean area in the rest pose, as a share of the diagonal.
fn mean_edge(data: &ModelData, level: &LevelData) -> f32 {
    let model_from_bind = data.model_from_bind(&[(FrameSample::REST, 1.0)]);
    let points: Vec<Vec3> =
        data.level_vertices(level).iter().map(|vertex| vertex.skin(&model_from_bind)).collect();
    let corners =
        data.level_triangles(level).map(|corners| corners.map(|corner| points[corner as usize]));
    let twice_area: f32 = corners.map(|[a, b, c]| (b - a).cross(c - a).length()).sum();
    (twice_area / level.triangle_count() as f32).sqrt()
        / data.meta.diagonal().max(f32::MIN_POSITIVE)
}
