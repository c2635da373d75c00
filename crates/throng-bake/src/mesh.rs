//! Packs and welds the vertices of the source's own levels.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, Vec2, Vec3, Vec3A, Vec4};
use throng_asset::data::{DrawRange, Facing, LevelData, ModelData, Span, Vertex};

use crate::bind::BindSpace;
use crate::bones::BoneTable;
use crate::error::Checked;
use crate::material::Surface;
use crate::parts::Placed;
use crate::source::{Joint, Mesh, Primitive, Source};

/// A distinct place on the full-detail mesh, as the source has it and as it is stored.
#[derive(Clone)]
pub(crate) struct SkinPoint {
    /// In bind space.
    pub position: Vec3A,
    /// Every bone that moves it, with weights that sum to 1.
    pub influences: Box<[(u16, f32)]>,
    pub stored: Vertex,
}

pub(crate) struct MeshBuilder<'a> {
    pub source: &'a Source,
    pub bind: &'a BindSpace,
    /// One for each of the source's materials that is used.
    pub surfaces: &'a HashMap<usize, Surface>,
    pub bones: &'a mut BoneTable,
}

#[derive(Default)]
struct Level {
    vertices: Vec<Vertex>,
    index_of: HashMap<Vertex, u32>,
    triangles: [Vec<[u32; 3]>; Facing::ALL.len()],
    points: Vec<SkinPoint>,
    /// Position and bones of each point, and the exact weights of those that lose some.
    seen_points: HashSet<(Vertex, Vec<(u16, u32)>)>,
}

impl MeshBuilder<'_> {
    /// Appends one level to `data`, and returns its distinct points.
    pub fn add_level(
        &mut self,
        placed: &[Placed],
        data: &mut ModelData,
    ) -> Checked<Vec<SkinPoint>> {
        let mut level = Level::default();
        for &Placed { mesh, part } in placed {
            let mesh = &self.source.meshes[mesh];
            for primitive in &mesh.primitives {
                self.add_primitive(mesh, primitive, part as u8, &mut level)?;
            }
        }
        let mut draws = Vec::new();
        for (facing, triangles) in Facing::ALL.into_iter().zip(&level.triangles) {
            if !triangles.is_empty() {
                draws.push(DrawRange {
                    facing,
                    indices: append(&mut data.indices, triangles.as_flattened()),
                });
            }
        }
        let weights = level.vertices.iter().map(|vertex| vertex.influences().count()).max();
        data.meta.levels.push(LevelData {
            vertices: append(&mut data.vertices, &level.vertices),
            draws,
            weights: weights.unwrap_or(1) as u8,
            textured: true,
            area: 1.0,
            ..LevelData::default()
        });
        Ok(level.points)
    }

    fn add_primitive(
        &mut self,
        mesh: &Mesh,
        primitive: &Primitive,
        part: u8,
        level: &mut Level,
    ) -> Checked<()> {
        let surface = &self.surfaces[&primitive.material];
        let bind_from_mesh = self.bind.bind_from_mesh(mesh, primitive);
        let mesh_from_bind = bind_from_mesh.inverse();
        let normal_matrix = mesh_from_bind.matrix3.transpose();
        let position =
            |vertex: usize| bind_from_mesh.transform_point3(primitive.positions[vertex].as_dvec3());

        let rigid = [Joint { node: mesh.node, node_from_mesh: DAffine3::IDENTITY }];
        let skinning = primitive.skinning.as_ref();
        let joints = skinning.map_or(&rigid[..], |skinning| &self.source.skins[skinning.skin]);
        let mut bone_of_joint = vec![None; joints.len()];
        // Each vertex, and whether it has a normal of its own.
        let mut packed = vec![(Vertex::default(), false); primitive.positions.len()];
        for index in primitive.used_vertices() {
            let weighted =
                skinning.map_or(vec![(0, 1.0)], |skinning| skinning.influences(index).collect());
            let mut influences: Vec<(u16, f32)> = Vec::with_capacity(weighted.len());
            for (joint, weight) in weighted {
                let Joint { node, node_from_mesh } = joints[joint];
                let bone = match bone_of_joint[joint] {
                    Some(bone) => bone,
                    None => self.bones.find_or_add(node, node_from_mesh * mesh_from_bind)?,
                };
                bone_of_joint[joint] = Some(bone);
                match influences.iter_mut().find(|(other, _)| *other == bone) {
                    Some((_, sum)) => *sum += weight,
                    None => influences.push((bone, weight)),
                }
            }

            let mut vertex = Vertex::default();
            vertex.set_bind_position(position(index).as_vec3());
            vertex.set_influences(&influences, 4);
            vertex.bones.into_iter().for_each(|bone| self.bones.store(bone));
            level.add_point(position(index).as_vec3a(), influences, vertex);

            vertex.part = part;
            let uv = primitive.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[index]);
            let color = primitive.colors.as_ref().map_or(Vec4::ONE, |colors| colors[index]);
            surface.paint(&mut vertex, color, uv);
            let normal = primitive.normals.as_ref().map_or(Vec3::ZERO, |normals| normals[index]);
            let normal = (normal_matrix * normal.as_dvec3()).try_normalize();
            vertex.set_normal(normal.unwrap_or_default().as_vec3());
            packed[index] = (vertex, normal.is_some());
        }

        let is_mirrored = bind_from_mesh.matrix3.determinant() < 0.0;
        for &[a, b, c] in &primitive.triangles {
            let corners =
                if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| index as usize);
            let triangle = corners.map(|index| {
                let (mut vertex, has_normal) = packed[index];
                if !has_normal {
                    let [a, b, c] = corners.map(position);
                    vertex.set_normal((b - a).cross(c - a).normalize_or_zero().as_vec3());
                }
                level.weld(vertex)
            });
            level.triangles[surface.facing as usize].push(triangle);
        }
        Ok(())
    }
}

impl Level {
    fn weld(&mut self, vertex: Vertex) -> u32 {
        *self.index_of.entry(vertex).or_insert_with(|| {
            self.vertices.push(vertex);
            self.vertices.len() as u32 - 1
        })
    }

    fn add_point(&mut self, position: Vec3A, influences: Vec<(u16, f32)>, stored: Vertex) {
        let exact = influences.iter().filter(|_| influences.len() > 4);
        let exact = exact.map(|&(bone, weight)| (bone, weight.to_bits())).collect();
        if self.seen_points.insert((stored, exact)) {
            self.points.push(SkinPoint { position, influences: influences.into(), stored });
        }
    }
}

/// Gives vertices and points the final indices of their bones.
pub(crate) fn renumber_bones(vertices: &mut [Vertex], points: &mut [SkinPoint], new_index: &[u16]) {
    let renumber = |bone: &mut u16| *bone = new_index[usize::from(*bone)];
    vertices.iter_mut().flat_map(|vertex| &mut vertex.bones).for_each(renumber);
    for point in points {
        point.stored.bones.iter_mut().for_each(renumber);
        point.influences.iter_mut().for_each(|(bone, _)| renumber(bone));
    }
}

/// Adds items to one of a model's arrays, and says where they went.
pub(crate) fn append<T: Clone>(array: &mut Vec<T>, items: &[T]) -> Span {
    array.extend_from_slice(items);
    Span::new(array.len() - items.len()..array.len())
}
