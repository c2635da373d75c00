//! A model's records in the tables.

use glam::{Mat4, Vec3};
use throng_asset::data::{FrameSample, LevelData, ModelData, Vertex};

use super::clusters::push_clusters;
use super::materials::material_record;
use super::pools::Extents;
use crate::records::{self, Word, push_records};

/// Appends the records of a model whose meshes, bones and textures start at `place`. With
/// `vertices`, the compute rasteriser's too.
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
    let rest = records::Clip {
        frames_address,
        frame_count: 1,
        radius: meta.rest_radius,
        ..Default::default()
    };
    let clips = meta.clips.iter().map(|clip| records::Clip {
        frames_address: frames_address + clip.frames.first,
        frame_count: clip.frames.count,
        start: clip.start,
        duration: clip.duration,
        radius: clip.radius,
    });
    let clips_address = push_records(tables, std::iter::once(rest).chain(clips));
    let sockets = meta.sockets.iter().map(|socket| {
        let matrix = Mat4::from(socket.bind_from_socket);
        records::Socket {
            rows: [0, 1, 2].map(|row| matrix.row(row).into()),
            bone: socket.bone,
            unused: [0; 3],
        }
    });
    let sockets_address = push_records(tables, sockets);
    let layers: Vec<u32> = std::iter::zip(&meta.textures, place.texture_layers(&meta.textures))
        .map(|(texture, (_, layer))| texture.side.ilog2() << records::MAP_SIDE_SHIFT | layer)
        .collect();
    let materials_address = push_records(
        tables,
        meta.materials.iter().map(|material| material_record(material, &layers)),
    );

    let bone_count = meta.bones.len() as u32;
    let first_matrix = place.bone_rows as u32 * records::MATRICES_PER_ROW;
    let matrix_bias = first_matrix.wrapping_sub(frames_address.wrapping_mul(bone_count));
    let mut header: Vec<Word> = Vec::new();
    push_records(
        &mut header,
        [records::Rig { matrix_bias, bone_count, pose_scale: meta.pose_scale, materials_address }],
    );
    let team_color = Vec3::from(meta.team_color).extend(1.0).into();
    let level_count = meta.levels.len() as u32;
    push_records(
        &mut header,
        [records::ModelInfo {
            diagonal: meta.diagonal(),
            level_count,
            clips_address,
            sockets_address,
            team_color,
        }],
    );
    // Here too, so that resolving a pixel takes no storage buffer from a host's material.
    let vertices =
        vertices.map(|vertices| (vertices, push_records(tables, vertices.iter().copied())));
    for level in &meta.levels {
        let mut record = records::Level {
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
