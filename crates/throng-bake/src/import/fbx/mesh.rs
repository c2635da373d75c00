//! Imports meshes with their skins and blend shapes.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use throng_asset::data::Map;

use super::material::{texture_of, uv_in};
use super::morphs::Shapes;
use super::{Scene, index_of, vector};
use crate::error::{Checked, ensure, list_names};
use crate::import::Wanted;
use crate::limits::{Budget, MAX_MESH_ELEMENTS, MAX_NUMBERS};
use crate::source::{Joint, Mesh, Offset, Primitive, Skinning, Source};

/// A vertex's lightest weights past these are dropped, since each vertex has room for as many.
const MOST_WEIGHTS: usize = 16;

/// One node's mesh. FBX calls its positions control points, and gives all else to polygon corners.
struct Geometry<'a> {
    file: &'a ufbx::Mesh,
    /// Into the skin's space if it has one, and otherwise into the node's.
    own_from_file: DAffine3,
    /// With the default weights of the blend shapes.
    points: Vec<DVec3>,
    /// Those of each control point.
    offsets: Vec<Vec<Offset>>,
    skin: Option<(usize, &'a ufbx::SkinDeformer)>,
}

pub(super) fn read_all(
    scene: &Scene<'_>,
    shapes: &Shapes<'_>,
    wanted: Wanted,
    source: &mut Source,
) -> Checked<()> {
    let triangles = Budget::new(MAX_MESH_ELEMENTS, "triangles");
    let vertices = Budget::new(MAX_MESH_ELEMENTS, "vertices");
    let numbers = Budget::new(MAX_NUMBERS, "numbers in meshes and clips");
    let (needs_morph, mut with_dual_quaternions) = (wanted.morphs(source), Vec::new());
    for node in scene.file.nodes.iter().filter(|node| is_shown(node)) {
        let Some(file) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) else {
            continue;
        };
        let names = [&*node.element.name, &*file.element.name];
        let name = names
            .into_iter()
            .find(|name| !name.is_empty())
            .map_or_else(|| format!("mesh{}", file.element.typed_id), String::from);
        let mut read = || {
            triangles.spend(file.num_triangles)?;
            vertices.spend(file.num_vertices)?;
            let mut geometry = Geometry::new(scene, node, file, source)?;
            geometry.add_shapes(index_of(node), shapes, &needs_morph, &numbers)?;
            geometry.primitives(node, scene.file.materials.len(), &numbers)
        };
        let primitives = read().map_err(|error| error.within(format_args!("mesh {name:?}")))?;
        if file.skin_deformers.iter().flat_map(|skin| &skin.vertices).any(|it| it.dq_weight > 0.0) {
            with_dual_quaternions.push(name.clone());
        }
        if file.skin_deformers.len() > 1 || !file.cache_deformers.is_empty() {
            source.warnings.push(format!(
                "mesh {name:?} has a second skin or a point cache, which is not baked"
            ));
        }
        source.meshes.extend((!primitives.is_empty()).then_some(Mesh {
            node: index_of(node),
            name,
            alternative: None,
            primitives,
        }));
    }
    let advice = if source.clips.is_empty() {
        ""
    } else {
        "; to use its animations, give it as a clip file of another model"
    };
    ensure!(!source.meshes.is_empty(), Invalid, "it has no triangles that show{advice}");
    if !with_dual_quaternions.is_empty() {
        source.warnings.push(format!(
            "dual-quaternion skinning is baked as linear, so twisted joints get thinner in {}",
            list_names(with_dual_quaternions.iter().map(String::as_str))
        ));
    }
    Ok(())
}

/// Artists hide a skeleton without meaning to hide what hangs on it.
fn is_shown(node: &ufbx::Node) -> bool {
    std::iter::successors(Some(node), |node| node.parent.as_deref())
        .all(|node| node.visible || node.bone.is_some())
}

/// The joints of a node's skin. The last is the node itself, which vertices without weights follow.
pub(super) fn skin(scene: &Scene<'_>, node: &ufbx::Node) -> Checked<Option<Vec<Joint>>> {
    let Some(skin) = node.mesh.as_ref().and_then(|mesh| mesh.skin_deformers.first()) else {
        return Ok(None);
    };
    let bones = skin
        .clusters
        .iter()
        .map(|it| (it.bone_node.as_deref().unwrap_or(node), &it.geometry_to_bone));
    let joint = |(node, matrix)| {
        Ok(Joint { node: index_of(node), node_from_mesh: scene.node_from(node, matrix)? })
    };
    bones.chain([(node, &node.geometry_to_node)]).map(joint).collect::<Checked<_>>().map(Some)
}

impl<'a> Geometry<'a> {
    /// Adds the node's skin to `source`.
    fn new(
        scene: &Scene<'_>,
        node: &ufbx::Node,
        file: &'a ufbx::Mesh,
        source: &mut Source,
    ) -> Checked<Self> {
        let skin = file.skin_deformers.first().map(|skin| (source.skins.len(), &**skin));
        source.skins.extend(self::skin(scene, node)?);
        let own_from_file = match skin {
            Some(_) => DAffine3::IDENTITY,
            None => scene.node_from(node, &node.geometry_to_node)?,
        };
        let points = Vec::from_iter(
            file.vertices.iter().map(|&point| own_from_file.transform_point3(vector(point))),
        );
        Ok(Self { file, own_from_file, offsets: vec![Vec::new(); points.len()], points, skin })
    }

    fn add_shapes(
        &mut self,
        node: usize,
        shapes: &Shapes<'_>,
        is_wanted: &[bool],
        numbers: &Budget,
    ) -> Checked<()> {
        let first = shapes.0.partition_point(|shape| shape.morph.node < node);
        let own = || {
            shapes
                .0
                .iter()
                .enumerate()
                .skip(first)
                .take_while(|(_, shape)| shape.morph.node == node)
        };
        let own_from_file = self.own_from_file;
        let moved = |points: &[DVec3], shape: &ufbx::BlendShape, weight: f64| {
            numbers.spend(3 * points.len() + self.file.num_indices)?;
            let mut points = points.to_vec();
            for (place, (&point, &offset)) in
                shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
            {
                let weight = weight * shape.offset_weights.get(place).unwrap_or(&1.0);
                if let Some(point) = points.get_mut(point as usize) {
                    *point += own_from_file.transform_vector3(vector(offset)) * weight;
                }
            }
            Ok(points)
        };
        for (_, shape) in own().filter(|(_, shape)| shape.morph.default != 0.0) {
            self.points = moved(&self.points, &shape.key.shape, shape.morph.default.into())?;
        }
        // Most exporters write no normals for a shape, so their change is found from its faces.
        let normals = self.smooth_normals(&self.points);
        for (morph, shape) in own().filter(|&(morph, _)| is_wanted[morph]) {
            let points = moved(&self.points, &shape.key.shape, 1.0)?;
            for (index, normal) in self.smooth_normals(&points).into_iter().enumerate() {
                let [position, normal] =
                    [points[index] - self.points[index], normal - normals[index]]
                        .map(|it| it.as_vec3());
                ensure!(position.is_finite(), Invalid, "a blend shape is out of range");
                if position != Vec3::ZERO || normal.length() > 1e-3 {
                    self.offsets[index].push(Offset {
                        vertex: 0,
                        morph: morph as u32,
                        position,
                        normal,
                    });
                }
            }
        }
        Ok(())
    }

    fn smooth_normals(&self, points: &[DVec3]) -> Vec<DVec3> {
        let mut normals = vec![DVec3::ZERO; points.len()];
        for face in &self.file.faces {
            let corners = &self.file.vertex_indices.as_ref()[face.index_begin as usize..]
                [..face.num_indices as usize];
            let at = |corner: usize| points[corners[corner] as usize];
            let area: DVec3 =
                (2..corners.len()).map(|it| (at(it - 1) - at(0)).cross(at(it) - at(0))).sum();
            corners.iter().for_each(|&point| normals[point as usize] += area);
        }
        let side = self.own_from_file.matrix3.determinant().signum();
        normals.into_iter().map(|normal| normal.normalize_or_zero() * side).collect()
    }

    /// One for each material. Faces with none get the one at index `plain`.
    fn primitives(
        &self,
        node: &ufbx::Node,
        plain: usize,
        numbers: &Budget,
    ) -> Checked<Vec<Primitive>> {
        let (mut by_slot, mut triangles): (BTreeMap<u32, Vec<u32>>, _) = Default::default();
        for (index, &face) in self.file.faces.iter().enumerate() {
            let count = ufbx::triangulate_face_vec(&mut triangles, self.file, face) as usize;
            let slot = self.file.face_material.get(index).copied().unwrap_or(0);
            by_slot.entry(slot).or_default().extend(&triangles[..3 * count]);
        }
        by_slot.retain(|_, corners| !corners.is_empty());
        let primitive = |(slot, corners): (u32, Vec<u32>)| {
            let material = node.materials.get(slot as usize).map(|material| &**material);
            self.primitive(&corners, material, plain, numbers)
        };
        by_slot.into_iter().map(primitive).collect()
    }

    fn primitive(
        &self,
        corners: &[u32],
        material: Option<&ufbx::Material>,
        plain: usize,
        numbers: &Budget,
    ) -> Checked<Primitive> {
        // Equal corners are welded later. This only joins those that share their values in the file.
        let file = self.file;
        let (mut kept, mut known) = (Vec::new(), HashMap::new());
        let mut indices = Vec::from_iter(corners.iter().map(|&corner| {
            let lists =
                [&file.vertex_indices, &file.vertex_normal.indices, &file.vertex_color.indices];
            let lists =
                lists.into_iter().chain(file.uv_sets.iter().map(|set| &set.vertex_uv.indices));
            let key = Vec::from_iter(lists.map(|list| list.get(corner as usize).copied()));
            *known.entry(key).or_insert_with(|| {
                kept.push(corner as usize);
                kept.len() as u32 - 1
            })
        }));
        let triangles = indices.as_chunks_mut::<3>().0;
        if self.own_from_file.matrix3.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let points =
            Vec::from_iter(kept.iter().map(|&corner| file.vertex_indices[corner] as usize));
        numbers.spend(points.iter().map(|&point| 8 + 6 * self.offsets[point].len()).sum())?;

        let normal_matrix = self.own_from_file.matrix3.inverse().transpose();
        let normal = |&corner: &usize| {
            (normal_matrix * vector(file.vertex_normal[corner])).normalize_or_zero().as_vec3()
        };
        let color = |&corner: &usize| {
            let ufbx::Vec4 { x, y, z, w } = file.vertex_color[corner];
            Vec4::from([x, y, z, w].map(|it| it as f32)).max(Vec4::ZERO).min(Vec4::ONE)
        };
        let uvs_of = |texture: Option<&ufbx::Texture>| -> Option<Vec<Vec2>> {
            let named =
                file.uv_sets.iter().find(|set| texture.is_some_and(|it| *it.uv_set == *set.name));
            let set = named.map_or(&file.vertex_uv, |set| &set.vertex_uv);
            set.exists.then(|| kept.iter().map(|&corner| uv_in(texture, set[corner])).collect())
        };
        let textures =
            Map::ALL.into_iter().filter_map(|map| Some((map, texture_of(material?, map)?)));
        let uvs = uvs_of(textures.clone().next().map(|(_, texture)| texture));
        let other_uvs = Vec::from_iter(textures.filter_map(|(map, texture)| {
            Some((map, uvs_of(Some(texture)).filter(|own| Some(own) != uvs.as_ref())?))
        }));
        let positions = Vec::from_iter(points.iter().map(|&point| self.points[point].as_vec3()));
        let all_uvs = uvs.iter().chain(other_uvs.iter().map(|(_, own)| own)).flatten();
        ensure!(
            positions.iter().all(|it| it.is_finite()) && all_uvs.copied().all(Vec2::is_finite),
            Invalid,
            "it holds NaN or infinity"
        );
        let offsets = points.iter().zip(0..).flat_map(|(&point, vertex)| {
            self.offsets[point].iter().map(move |&offset| Offset { vertex, ..offset })
        });
        Ok(Primitive {
            material: material.map_or(plain, |material| material.element.typed_id as usize),
            triangles: triangles.to_vec(),
            normals: file.vertex_normal.exists.then(|| kept.iter().map(normal).collect()),
            tangents: None,
            colors: file.vertex_color.exists.then(|| kept.iter().map(color).collect()),
            skinning: self.skin.map(|(index, skin)| skinning(index, skin, &points)),
            offsets: offsets.collect(),
            positions,
            uvs,
            other_uvs,
            variants: Vec::new(),
        })
    }
}

fn skinning(index: usize, skin: &ufbx::SkinDeformer, points: &[usize]) -> Skinning {
    let slots_per_vertex = skin.max_weights_per_vertex.clamp(4, MOST_WEIGHTS);
    let mut slots = Vec::with_capacity(points.len() * slots_per_vertex);
    for &point in points {
        // ufbx lists the heaviest first.
        let given = skin.vertices.get(point).map_or(&[][..], |it| {
            &skin.weights.as_ref()[it.weight_begin as usize..][..it.num_weights as usize]
        });
        let given =
            given.iter().filter(|it| it.weight > 0.0 && it.weight < 1e30).take(slots_per_vertex);
        let (total, end): (f64, _) =
            (given.clone().map(|it| it.weight).sum(), slots.len() + slots_per_vertex);
        slots.extend(given.map(|it| (it.cluster_index, (it.weight / total) as f32)));
        slots.extend((total == 0.0).then_some((skin.clusters.len() as u32, 1.0)));
        slots.resize(end, (0, 0.0));
    }
    Skinning { skin: index, slots_per_vertex, slots }
}
