//! Imports the node hierarchy and the skins.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::Reader;
use super::document::{self, Document, lookup};
use crate::error::{Checked, ensure, fail};
use crate::limits::MAX_NODES;
use crate::source::{Joint, Node, ROOT_NODE};
use crate::transform::Trs;

/// The file's nodes, reordered so that parents come first.
pub(super) struct Hierarchy {
    pub nodes: Vec<Node>,
    /// Where each of the file's nodes went.
    pub new_index: Vec<usize>,
    /// The visible nodes of the default scene, depth first.
    pub scene_nodes: Vec<SceneNode>,
}

#[derive(Clone, Copy)]
pub(super) struct SceneNode {
    pub file_index: usize,
    /// See [`crate::source::Mesh::alternative`].
    pub alternative: Option<(usize, usize)>,
    pub is_visible: bool,
}

impl Hierarchy {
    pub fn read(document: &Document) -> Checked<Self> {
        let count = document.nodes.len();
        ensure!(count <= MAX_NODES, TooLarge, "it has {count} nodes; the limit is {MAX_NODES}");
        let has_parent = check_parents(document)?;
        let scene_roots = match document.scene {
            None if document.scenes.is_empty() => (0..count).filter(|&n| !has_parent[n]).collect(),
            scene => lookup(&document.scenes, scene.unwrap_or(0), "scene")?.nodes.clone(),
        };
        let mut listed = vec![false; count];
        for &root in &scene_roots {
            lookup(&document.nodes, root, "node").map_err(|error| error.within("the scene"))?;
            listed[root] = true;
        }

        let root = Node { name: String::new(), parent: None, rest: Trs::IDENTITY, in_scene: false };
        let mut hierarchy =
            Self { nodes: vec![root], new_index: vec![ROOT_NODE; count], scene_nodes: Vec::new() };
        for top in scene_roots.into_iter().chain(0..count).filter(|&node| !has_parent[node]) {
            hierarchy.add_tree(document, top, &listed)?;
        }
        if let Some(lost) = hierarchy.new_index.iter().position(|&index| index == ROOT_NODE) {
            fail!(Invalid, "its nodes form a cycle at or above node {lost}");
        }
        Ok(hierarchy)
    }

    fn add_tree(&mut self, document: &Document, top: usize, listed: &[bool]) -> Checked<()> {
        let mut pending = vec![(
            SceneNode { file_index: top, alternative: None, is_visible: true },
            ROOT_NODE,
            false,
        )];
        while let Some((mut scene_node, mut parent, parent_in_scene)) = pending.pop() {
            let index = scene_node.file_index;
            // A scene may list a root twice.
            if self.new_index[index] != ROOT_NODE {
                continue;
            }
            let node = &document.nodes[index];
            let in_scene = parent_in_scene || listed[index];
            scene_node.is_visible &= node.extensions.visibility.visible != Some(false);
            let siblings_parent = parent;
            let (outer, rest) =
                rest_pose(node).map_err(|e| e.within(format_args!("node {index}")))?;
            if let Some(rest) = outer {
                self.nodes.push(Node { name: String::new(), parent: Some(parent), rest, in_scene });
                parent = self.nodes.len() - 1;
            }
            let new_index = self.nodes.len();
            self.new_index[index] = new_index;
            self.nodes.push(Node { name: node.name.clone(), parent: Some(parent), rest, in_scene });

            for (rank, &file_index) in node.extensions.alternatives.ids.iter().enumerate().rev() {
                scene_node.alternative = Some((new_index, 0));
                let coarser = SceneNode {
                    file_index,
                    alternative: Some((new_index, rank + 1)),
                    ..scene_node
                };
                pending.push((coarser, siblings_parent, in_scene));
            }
            let child =
                |&file_index: &usize| (SceneNode { file_index, ..scene_node }, new_index, in_scene);
            pending.extend(node.children.iter().rev().map(child));
            if in_scene && scene_node.is_visible {
                self.scene_nodes.push(scene_node);
            }
        }
        Ok(())
    }

    pub fn read_skin(&self, reader: &Reader<'_>, skin: &document::Skin) -> Checked<Vec<Joint>> {
        let mut matrices = vec![DAffine3::IDENTITY; skin.joints.len()];
        if let Some(accessor) = skin.inverse_bind_matrices {
            let rows = reader.floats(accessor, &[16])?;
            ensure!(
                rows.len() >= matrices.len(),
                Invalid,
                "it has {} inverse bind matrices for {} joints",
                rows.len(),
                matrices.len()
            );
            for (matrix, row) in matrices.iter_mut().zip(rows.iter()) {
                *matrix = affine(std::array::from_fn(|i| row[i].into()));
            }
        }
        let joint = |(&node, node_from_mesh)| {
            Ok(Joint { node: *lookup(&self.new_index, node, "node")?, node_from_mesh })
        };
        skin.joints.iter().zip(matrices).map(joint).collect()
    }
}

/// Which nodes hang under another, as a child or as a coarser alternative.
fn check_parents(document: &Document) -> Checked<Vec<bool>> {
    let mut parents = vec![None; document.nodes.len()];
    for (index, node) in document.nodes.iter().enumerate() {
        for &other in node.children.iter().chain(&node.extensions.alternatives.ids) {
            lookup(&parents, other, "node").map_err(|e| e.within(format_args!("node {index}")))?;
        }
        for &child in &node.children {
            if let Some(first) = parents[child].replace(index).filter(|&first| first != index) {
                fail!(Invalid, "node {child} is a child of both node {first} and node {index}");
            }
        }
    }
    let mut has_parent: Vec<bool> = parents.iter().map(Option::is_some).collect();
    for &coarser in document.nodes.iter().flat_map(|node| &node.extensions.alternatives.ids) {
        has_parent[coarser] = true;
    }
    Ok(has_parent)
}

/// A node's transform, and another to go above it if its matrix has shear.
fn rest_pose(node: &document::Node) -> Checked<(Option<Trs>, Trs)> {
    let numbers = node.matrix.iter().flatten().chain(node.rotation.iter().flatten());
    let mut numbers = numbers.chain(node.translation.iter().chain(&node.scale).flatten());
    ensure!(numbers.all(|&x| (x as f32).is_finite()), Invalid, "its transform is out of range");
    let (outer, mut rest) =
        node.matrix.map_or((None, Trs::IDENTITY), |matrix| Trs::split_affine(affine(matrix)));
    rest.translation = node.translation.map_or(rest.translation, DVec3::from);
    rest.scale = node.scale.map_or(rest.scale, DVec3::from);
    if let Some(rotation) = node.rotation {
        let Some(unit) = DVec4::from(rotation).try_normalize() else {
            fail!(Invalid, "its rotation is a quaternion of no length");
        };
        rest.rotation = DQuat::from_vec4(unit);
    }
    Ok((outer, rest))
}

fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}
