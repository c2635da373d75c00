//! A model's records in the tables.

use glam::{Mat4, Vec3};
use throng_asset::data::{AlphaMode, FrameSample, LevelData, MaterialData, ModelData, Wrap};

use super::clusters::push_clusters;
use super::pools::Extents;
use crate::records::{self, Word, push_records};

/// Blended materials are drawn as masks with this cutoff.
const BLEND_CUTOFF: f32 = 0.5;

/// Appends the records of a model whose meshes, bones and textures start at `place`.
pub(super) fn push_model(
    tables: &mut Vec<Word>,
    data: &ModelData,
    place: &Extents,
    with_clusters: bool,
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
        .map(|(texture, (_, layer))| texture.side.ilog2() << 16 | layer)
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
    for level in &meta.levels {
        let mut record = records::Level {
            error: level.screen_share.map_or(level.error, |share| -share.max(f32::MIN_POSITIVE)),
            triangle_count: level.triangle_count() as f32,
            textured: level.textured.into(),
            ..Default::default()
        };
        if with_clusters {
            [record.mean_edge, record.longest_edge] = edge_shares(data, level);
            push_clusters(tables, data, level, place.vertices as u32, &mut record);
        }
        push_records(&mut header, [record]);
    }
    tables[header_start..][..header.len()].copy_from_slice(&header);
}

fn material_record(material: &MaterialData, layers: &[u32]) -> records::Material {
    let mut record = records::Material {
        uv_min: material.uv_min,
        uv_extent: material.uv_extent,
        alpha_cutoff: match material.alpha_mode {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => BLEND_CUTOFF,
        },
        flags: records::DOUBLE_SIDED * u32::from(material.double_sided),
        ..Default::default()
    };
    if let Some(used) = material.base_color_texture {
        let [wrap_u, wrap_v] = used.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 0,
            Wrap::Clamp => records::CLAMP_U,
            Wrap::Mirror => records::MIRROR_U,
        });
        record.texture = layers[used.texture as usize];
        record.max_mip = u32::from(used.max_mip).min(record.texture >> 16) as f32;
        record.flags |= wrap_u | wrap_v << 1 | (records::MAGNIFY_NEAREST * u32::from(used.nearest));
    }
    record
}

/// In the rest pose, as shares of the diagonal: the side of a right triangle of the mean area,
/// and the longest edge.
fn edge_shares(data: &ModelData, level: &LevelData) -> [f32; 2] {
    let model_from_bind = data.model_from_bind(&[(FrameSample::REST, 1.0)]);
    let points: Vec<Vec3> =
        data.level_vertices(level).iter().map(|vertex| vertex.skin(&model_from_bind)).collect();
    let (mut twice_area, mut longest) = (0.0, 0.0_f32);
    for [a, b, c] in
        data.level_triangles(level).map(|corners| corners.map(|corner| points[corner as usize]))
    {
        twice_area += (b - a).cross(c - a).length();
        longest = longest.max(a.distance(b)).max(b.distance(c)).max(c.distance(a));
    }
    [(twice_area / level.triangle_count() as f32).sqrt(), longest]
        .map(|length| length / data.meta.diagonal().max(f32::MIN_POSITIVE))
}
