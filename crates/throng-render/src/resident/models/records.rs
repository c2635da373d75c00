//! A model's records in the tables.

use glam::{Mat4, Vec3};
use throng_asset::data::{FrameSample, LevelData, ModelData, Vertex};

use super::clusters::push_clusters;
use super::materials::material_record;
use super::pools::Extents;
use crate::abi::{self, Word, push_records};

/// Appends the records of a model whose meshes, bones and textures start at `place`. With
/// `vertices`, the software rasteriser's too.
pub(super) fn push_model(
    tables: &mut Vec<Word>,
    data: &ModelData,
    place: &Extents,
    vertices: Option<&[Vertex]>,
) {
    let meta = &data.meta;
    // The header comes first but holds the addresses of all the rest.
    let header_start = tables.len();
    tables.resize(header_start + 3 + 2 * meta.levels.len(), [0; 4]);

    let frames_address = push_records(tables, data.frames.iter().copied());
    let radii_address = push_records(tables, frame_radii(data).as_chunks::<4>().0.iter().copied());
    let rest = abi::Clip { frames_address, frame_count: 1, ..Default::default() };
    let clips = meta.clips.iter().map(|clip| abi::Clip {
        frames_address: frames_address + clip.frames.first,
        frame_count: clip.frames.count,
        start: clip.start,
        duration: clip.duration,
    });
    let clips_address = push_records(tables, std::iter::once(rest).chain(clips));
    let sockets = meta.sockets.iter().map(|socket| {
        let matrix = Mat4::from(socket.bind_from_socket);
        abi::Socket {
            rows: [0, 1, 2].map(|row| matrix.row(row).into()),
            bone: socket.bone,
            unused: [0; 3],
        }
    });
    let sockets_address = push_records(tables, sockets);
    let layers: Vec<u32> = std::iter::zip(&meta.textures, place.texture_layers(&meta.textures))
        .map(|(texture, (_, layer))| texture.side.ilog2() << abi::MAP_SIDE_SHIFT | layer)
        .collect();
    let materials_address = push_records(
        tables,
        meta.materials.iter().map(|material| material_record(material, &layers)),
    );

    let bone_count = meta.bones.len() as u32;
    let first_matrix = place.bone_rows as u32 * abi::MATRICES_PER_ROW;
    let matrix_bias = first_matrix.wrapping_sub(frames_address.wrapping_mul(bone_count));
    let mut header: Vec<Word> = Vec::new();
    push_records(
        &mut header,
        [abi::Rig { matrix_bias, bone_count, pose_scale: meta.pose_scale, materials_address }],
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
    let vertices =
        vertices.map(|vertices| (vertices, push_records(tables, vertices.iter().copied())));
    for level in &meta.levels {
        let mut record = abi::Lod {
            error: level.screen_share.map_or(level.error, |share| -share.max(f32::MIN_POSITIVE)),
            triangle_count: level.triangle_count() as f32,
            textured: level.textured.into(),
            ..Default::default()
        };
        if let Some(vertices) = vertices {
            record.mean_edge = mean_edge(data, level);
            push_clusters(tables, data, level, vertices, &mut record);
        }
        push_records(&mut header, [record]);
    }
    tables[header_start..][..header.len()].copy_from_slice(&header);
}

/// For each frame, the radius that holds its whole clip, padded to whole words.
fn frame_radii(data: &ModelData) -> Vec<f32> {
    let mut radii = vec![0.0_f32; data.frames.len().next_multiple_of(4)];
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
