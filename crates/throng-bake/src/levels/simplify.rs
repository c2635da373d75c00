//! Simplification by meshoptimizer, which keeps a subset of the source's vertices as they are.

use glam::Vec3A;
use meshopt::{SimplifyOptions, SimplifyVertex};
use throng_asset::data::{Facing, Vertex};

use super::mesh::{Mesh, area_normal, box_round, first_alike, limit_weights, place};
use super::surface::perceptual;
use super::survey::Survey;

/// Poses whose displacement from rest is an attribute, so that joints keep their edge loops.
const POSES: usize = 3;
const ATTRIBUTES: usize = 9 + 3 * POSES;
/// What a change of 1 in each attribute costs, in the model's extents.
const NORMAL_WEIGHT: f32 = 0.03;
const COLOR_WEIGHT: f32 = 0.1;
const UV_WEIGHT: f32 = 0.2;
const POSE_WEIGHT: f32 = 0.5;

/// How far dropping weights may move one vertex, as a multiple of how far it may move the average.
const WORST_STRAY: f32 = 10.0;

/// About `triangles` of full detail. It keeps the seams of textures, colours, materials and parts.
pub(super) fn full_detail(survey: &Survey, triangles: usize) -> Mesh {
    let mesh = survey.full;
    let has_uvs = |vertex: &Vertex| survey.materials.is_textured(vertex);
    let mut attributes = motion(survey, mesh);
    let albedos = survey.materials.vertex_albedos(mesh);
    for ((row, vertex), albedo) in attributes.iter_mut().zip(&mesh.vertices).zip(albedos) {
        (vertex.normal() * NORMAL_WEIGHT).write_to_slice(row);
        (perceptual(albedo) * COLOR_WEIGHT).write_to_slice(&mut row[3..]);
        row[6] = f32::from(vertex.team_weight) / 255.0 * COLOR_WEIGHT;
        if has_uvs(vertex) {
            row[7..9].copy_from_slice(&vertex.uv.map(|x| f32::from(x) / 65535.0 * UV_WEIGHT));
        }
    }

    let positions = rest_positions(survey, mesh);
    let coincident = first_alike(positions.iter().map(|position| position.map(f32::to_bits)));
    let alike = first_alike(mesh.vertices.iter().enumerate().map(|(index, v)| {
        let in_skins = Vec::from_iter(mesh.skins.iter().map(|skin| skin.colors[index]));
        let look = (v.material(), v.color, v.team_weight, in_skins);
        (place(v), v.part, look, has_uvs(v).then_some(v.uv))
    }));
    let is_seam = alike.iter().zip(&coincident).map(|(alike, coincident)| alike != coincident);
    let locks: Vec<_> = is_seam
        .map(|is_seam| if is_seam { SimplifyVertex::Protect } else { SimplifyVertex::None })
        .collect();
    let mut kept = collapse(mesh, &positions, &attributes, &locks, triangles);
    repick_normals(mesh, &alike, &mut kept);

    let mut vertex_facings = vec![Facing::Front; mesh.vertices.len()];
    for (triangle, &facing) in mesh.triangles.iter().zip(&mesh.facings) {
        for &vertex in triangle {
            vertex_facings[vertex as usize] = facing.max(vertex_facings[vertex as usize]);
        }
    }
    let owner = |&index: &u32| {
        let vertex = &mesh.vertices[index as usize];
        (vertex.part, vertex.material())
    };
    kept.retain(|triangle| triangle.iter().all(|vertex| owner(vertex) == owner(&triangle[0])));
    let facings = kept.iter().map(|triangle| vertex_facings[triangle[0] as usize]).collect();
    let mut level = Mesh { triangles: kept, facings, ..mesh.clone() };
    level.keep_used_vertices();
    level
}

/// At most `triangles` of a bare shape. It may come out empty.
pub(super) fn shape(survey: &Survey, mesh: Mesh, triangles: usize) -> Mesh {
    if mesh.triangles.len() <= triangles {
        return mesh;
    }
    let positions = rest_positions(survey, &mesh);
    let locks = vec![SimplifyVertex::None; mesh.vertices.len()];
    let mut kept = collapse(&mesh, &positions, &motion(survey, &mesh), &locks, triangles);
    if kept.len() > triangles {
        // Tangled topology stops edge collapses, but not vertex clustering.
        let indices = kept.as_flattened();
        let clustered =
            meshopt::simplify_sloppy_decoder(indices, &positions, 3 * triangles, 1.0, None);
        kept = clustered.as_chunks().0.to_vec();
    }
    Mesh::shape(&mesh.vertices, kept)
}

/// Drops the lightest weights for as long as the root mean square of how far that moves a vertex
/// stays within `tolerance` diagonals. No vertex may move by many times that.
pub(super) fn drop_weights(survey: &Survey, mesh: &mut Mesh, tolerance: f32) {
    let suffices = |&most: &usize| {
        let (mut sum, mut worst) = (0.0, 0.0_f32);
        let poses = || survey.poses.iter().step_by(3);
        for vertex in mesh.vertices.iter().filter(|vertex| vertex.influences().count() > most) {
            let limited = limit_weights(vertex, most);
            for pose in poses() {
                let squared = limited.skin(&pose.bones).distance_squared(vertex.skin(&pose.bones));
                (sum, worst) = (sum + squared, worst.max(squared));
            }
        }
        let mean = sum / (mesh.vertices.len() * poses().count()) as f32;
        mean.sqrt() <= tolerance && worst.sqrt() <= WORST_STRAY * tolerance
    };
    if let Some(most) = (1..mesh.weights()).find(suffices) {
        mesh.limit_weights(most);
    }
}

/// Where hard edges were crossed, gives each corner the normal there that best suits its triangle.
///
/// Vertices with the same entry in `alike` differ only in their normals.
fn repick_normals(mesh: &Mesh, alike: &[u32], triangles: &mut [[u32; 3]]) {
    let mut choices = vec![Vec::new(); alike.len()];
    for (&first, index) in alike.iter().zip(0_u32..) {
        choices[first as usize].push((index, Vec3A::from(mesh.vertices[index as usize].normal())));
    }
    for triangle in triangles {
        let face = area_normal(triangle.map(|v| mesh.vertices[v as usize].bind_position().into()));
        for corner in triangle {
            let choices = choices[alike[*corner as usize] as usize].iter();
            let best = choices.max_by(|a, b| a.1.dot(face).total_cmp(&b.1.dot(face)));
            *corner = best.map_or(*corner, |best| best.0);
        }
    }
}

fn rest_positions(survey: &Survey, mesh: &Mesh) -> Vec<[f32; 3]> {
    mesh.positions(&survey.rest).into_iter().map(Into::into).collect()
}

/// Attribute rows that hold nothing yet but each vertex's displacement in a few poses.
fn motion(survey: &Survey, mesh: &Mesh) -> Vec<[f32; ATTRIBUTES]> {
    let rest = mesh.positions(&survey.rest);
    let [low, high] = box_round(rest.iter().copied());
    let weight = POSE_WEIGHT / (high - low).max_element().max(0.1);
    let mut rows = vec![[0.0; ATTRIBUTES]; rest.len()];
    for slot in 0..POSES {
        let pose = &survey.poses[(2 * slot + 1) * survey.poses.len() / (2 * POSES)];
        for ((row, posed), &rest) in rows.iter_mut().zip(mesh.positions(&pose.bones)).zip(&rest) {
            let moved: Vec3A = (posed - rest) * weight;
            moved.write_to_slice(&mut row[ATTRIBUTES - 3 * (slot + 1)..]);
        }
    }
    rows
}

fn collapse(
    mesh: &Mesh,
    positions: &[[f32; 3]],
    attributes: &[[f32; ATTRIBUTES]],
    locks: &[SimplifyVertex],
    triangles: usize,
) -> Vec<[u32; 3]> {
    // An attribute with no weight costs no time.
    let weights: [f32; ATTRIBUTES] = std::array::from_fn(|column| {
        f32::from(attributes.iter().any(|row| row[column] != attributes[0][column]))
    });
    let indices = meshopt::simplify_with_attributes_and_locks_decoder(
        mesh.triangles.as_flattened(),
        positions,
        attributes.as_flattened(),
        &weights,
        size_of::<[f32; ATTRIBUTES]>(),
        locks,
        3 * triangles.min(mesh.triangles.len()),
        1.0,
        SimplifyOptions::Permissive
            | SimplifyOptions::PreserveFolds
            | SimplifyOptions::ErrorClamped,
        None,
    );
    indices.as_chunks().0.to_vec()
}
