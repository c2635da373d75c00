//! Packs and welds the vertices of the source's own levels.

use std::collections::{HashMap, HashSet};

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec2, Vec3, Vec3A, Vec4};
use half::f16;
use throng_asset::data::{
    DrawRange, ExtraWeights, Facing, LevelData, ModelData, MorphDelta, Span, Vertex,
};

use crate::bind::BindSpace;
use crate::bones::BoneTable;
use crate::error::{Checked, ensure};
use crate::material::Surface;
use crate::parts::Placed;
use crate::source::{Joint, Mesh, Offset, Primitive, Source};

/// A distinct place on the full-detail mesh, as the source has it and as it is stored.
#[derive(Clone)]
pub(crate) struct SkinPoint {
    /// In bind space.
    pub position: Vec3A,
    /// Every bone that moves it, with weights that sum to 1.
    pub influences: Box<[(u16, f32)]>,
    pub stored: Vertex,
    pub extra: ExtraWeights,
    pub deltas: Box<[MorphDelta]>,
}

impl SkinPoint {
    /// Where the source puts it.
    #[inline]
    pub fn exact_position(&self, model_from_bind: &[Affine3A], morph_weights: &[f32]) -> Vec3A {
        let position = self.position + Vec3A::from(MorphDelta::sum(&self.deltas, morph_weights));
        let moved = |&(bone, weight): &(u16, f32)| {
            model_from_bind[usize::from(bone)].transform_point3a(position) * weight
        };
        self.influences.iter().map(moved).sum()
    }

    /// Where the renderer puts it.
    #[inline]
    pub fn stored_position(&self, model_from_bind: &[Affine3A], morph_weights: &[f32]) -> Vec3A {
        let offset = MorphDelta::sum(&self.deltas, morph_weights);
        self.extra.skin(&self.stored, offset, model_from_bind).into()
    }
}

/// Equal for vertices that coincide in every pose.
pub(crate) type Place = ([i16; 3], [u16; 4], [u8; 4]);

pub(crate) fn place(vertex: &Vertex) -> Place {
    (vertex.position, vertex.bones, vertex.weights)
}

pub(crate) struct MeshBuilder<'a> {
    pub source: &'a Source,
    pub bind: &'a BindSpace,
    /// One for each of the source's materials that is used.
    pub surfaces: &'a HashMap<usize, Surface>,
    pub bones: &'a mut BoneTable,
}

/// A point's position and bones, its exact weights if it loses some, and how it morphs.
type PointKey = (Vertex, Vec<(u16, u32)>, Vec<(u32, [u16; 3])>);

#[derive(Default)]
struct Level {
    vertices: Vec<Vertex>,
    deltas: Vec<MorphDelta>,
    /// For each vertex in turn, its colour in each later skin.
    skin_colors: Vec<[u8; 4]>,
    /// By a vertex and the bytes of its deltas and those colours.
    index_of: HashMap<(Vertex, Vec<u8>), u32>,
    triangles: [Vec<[u32; 3]>; Facing::ALL.len()],
    points: Vec<SkinPoint>,
    seen_points: HashSet<PointKey>,
    /// Only on a level that keeps more than four weights.
    extras: Option<HashMap<Place, ExtraWeights>>,
}

impl MeshBuilder<'_> {
    /// Appends one level to `data`, and returns its distinct points.
    ///
    /// Only the first may have `extra_weights`.
    pub fn add_level(
        &mut self,
        placed: &[Placed],
        extra_weights: bool,
        data: &mut ModelData,
    ) -> Checked<Vec<SkinPoint>> {
        let mut level = Level { extras: extra_weights.then(HashMap::new), ..Level::default() };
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
                    indices: Span::append(&mut data.indices, triangles.as_flattened()),
                });
            }
        }
        let later = data.meta.skins.len();
        for (index, skin) in data.meta.skins.iter_mut().enumerate() {
            skin.vertex_colors.extend(level.skin_colors.iter().skip(index).step_by(later));
        }
        let first = data.vertices.len() as u32;
        data.morph_deltas
            .extend(level.deltas.iter().map(|&it| MorphDelta { vertex: first + it.vertex, ..it }));
        let weights = level.vertices.iter().map(|vertex| vertex.influences().count()).max();
        data.meta.levels.push(LevelData {
            vertices: Span::append(&mut data.vertices, &level.vertices),
            draws,
            weights: weights.unwrap_or(1) as u8,
            textured: true,
            area: 1.0,
            ..LevelData::default()
        });
        if let Some(extras) = &level.extras {
            set_extra_weights(data, extras);
        }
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
        // Each vertex, whether it has a normal of its own, its deltas, and its later skins' colours.
        let mut packed =
            vec![(Vertex::default(), false, Vec::new(), Vec::new()); primitive.positions.len()];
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
            let none = ExtraWeights { bones: [vertex.bones[0]; 4], weights: [0; 4] };
            let extra = level.extras.as_mut().map_or(none, |extras| {
                *extras.entry(place(&vertex)).or_insert_with(|| next_heaviest(&influences, none))
            });
            vertex.bones.into_iter().chain(extra.bones).for_each(|bone| self.bones.store(bone));
            let normal = primitive.normals.as_ref().map_or(Vec3::ZERO, |normals| normals[index]);
            let normal = normal_matrix * normal.as_dvec3();
            let to_unit_normal =
                if normal == DVec3::ZERO { DMat3::ZERO } else { normal_matrix / normal.length() };
            let deltas =
                bind_deltas(primitive.offsets_of(index), bind_from_mesh.matrix3, to_unit_normal)?;
            let (position, influences) = (position(index).as_vec3a(), influences.into());
            level.add_point(SkinPoint {
                position,
                influences,
                stored: vertex,
                extra,
                deltas: deltas[..].into(),
            });

            vertex.part = part;
            let uv = primitive.uvs.as_ref().map_or(Vec2::ZERO, |uvs| uvs[index]);
            let color = primitive.colors.as_ref().map_or(Vec4::ONE, |colors| colors[index]);
            surface.write_vertex(&mut vertex, color, uv);
            let normal = normal.try_normalize();
            vertex.set_normal(normal.unwrap_or_default().as_vec3());
            let skin_colors = surface.vertex_colors(color).skip(1).collect();
            packed[index] = (vertex, normal.is_some(), deltas, skin_colors);
        }

        let is_mirrored = bind_from_mesh.matrix3.determinant() < 0.0;
        let triangles = primitive.triangles.iter().map(|&[a, b, c]| {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|i| i as usize);
            let [a, b, c] = corners.map(position);
            (corners, (b - a).cross(c - a))
        });
        // A flat-shaded surface's vertex normals serve only a material's `throng_displace`.
        let mut smooth: HashMap<Place, DVec3> = HashMap::new();
        for (corners, face) in triangles.clone().filter(|_| surface.flat_shaded) {
            corners.iter().for_each(|&i| *smooth.entry(place(&packed[i].0)).or_default() += face);
        }
        for (corners, face) in triangles {
            let triangle = corners.map(|index| {
                let (mut vertex, has_normal, ref deltas, ref skin_colors) = packed[index];
                if !has_normal {
                    let normal = smooth.get(&place(&vertex)).unwrap_or(&face);
                    vertex.set_normal(normal.normalize_or_zero().as_vec3());
                }
                level.weld(vertex, deltas, skin_colors)
            });
            level.triangles[surface.facing as usize].push(triangle);
        }
        Ok(())
    }
}

impl Level {
    fn weld(&mut self, vertex: Vertex, deltas: &[MorphDelta], skin_colors: &[[u8; 4]]) -> u32 {
        let rest = [bytemuck::cast_slice(deltas), skin_colors.as_flattened()].concat();
        *self.index_of.entry((vertex, rest)).or_insert_with(|| {
            self.skin_colors.extend(skin_colors);
            let index = self.vertices.len() as u32;
            self.vertices.push(vertex);
            self.deltas.extend(deltas.iter().map(|&delta| MorphDelta { vertex: index, ..delta }));
            index
        })
    }

    fn add_point(&mut self, point: SkinPoint) {
        let exact = point.influences.iter().filter(|_| point.influences.len() > 4);
        let exact = exact.map(|&(bone, weight)| (bone, weight.to_bits())).collect();
        let moves = point.deltas.iter().map(|it| (it.morph, it.position.map(f16::to_bits)));
        if self.seen_points.insert((point.stored, exact, moves.collect())) {
            self.points.push(point);
        }
    }
}

/// One vertex's offsets in bind space.
fn bind_deltas(
    offsets: &[Offset],
    position_matrix: DMat3,
    normal_matrix: DMat3,
) -> Checked<Vec<MorphDelta>> {
    let delta = |offset: &Offset| {
        let moved = [
            position_matrix * offset.position.as_dvec3(),
            normal_matrix * offset.normal.as_dvec3(),
        ];
        let delta = MorphDelta::new(0, offset.morph as usize, moved.map(|it| it.as_vec3()));
        ensure!(
            delta.offsets().iter().all(|it| it.is_finite()),
            TooLarge,
            "a morph target moves a vertex beyond the half-float range"
        );
        Ok(delta)
    };
    offsets.iter().map(delta).collect()
}

/// Puts the fifth to eighth heaviest of `influences` into the empty slots of `extra`.
fn next_heaviest(influences: &[(u16, f32)], mut extra: ExtraWeights) -> ExtraWeights {
    let mut kept = influences.to_vec();
    kept.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    kept.truncate(8);
    let total: f32 = kept.iter().map(|(_, weight)| weight).sum();
    let rounded =
        kept.iter().skip(4).map(|&(bone, weight)| (bone, (weight / total * 255.0).round()));
    for (slot, (bone, weight)) in rounded.filter(|&(_, weight)| weight > 0.0).enumerate() {
        (extra.bones[slot], extra.weights[slot]) = (bone, weight as u8);
    }
    extra
}

/// Gives each vertex of level 0 the extra weights of its place.
pub(crate) fn set_extra_weights(data: &mut ModelData, extras: &HashMap<Place, ExtraWeights>) {
    let vertices = data.level_vertices(&data.meta.levels[0]);
    data.extra_weights = vertices.iter().map(|vertex| extras[&place(vertex)]).collect();
    let most = data.extra_weights.iter().map(|extra| extra.influences().count()).max();
    data.meta.levels[0].weights += most.unwrap_or(0) as u8;
}

/// Gives vertices and points the final indices of their bones.
pub(crate) fn renumber_bones(data: &mut ModelData, points: &mut [SkinPoint], new_index: &[u16]) {
    let renumber = |bone: &mut u16| *bone = new_index[usize::from(*bone)];
    data.vertices.iter_mut().flat_map(|vertex| &mut vertex.bones).for_each(renumber);
    data.extra_weights.iter_mut().flat_map(|extra| &mut extra.bones).for_each(renumber);
    for point in points {
        point.stored.bones.iter_mut().chain(&mut point.extra.bones).for_each(renumber);
        point.influences.iter_mut().for_each(|(bone, _)| renumber(bone));
    }
}
