//! Adds the meshes of another file on the same rig to a source.

use std::collections::HashMap;

use crate::error::{Checked, ensure, fail};
use crate::limits::{MAX_MESH_ELEMENTS, MAX_NODES};
use crate::source::{
    ImageContent, Joint, Mesh, Node, ROOT_NODE, Source, Variant, self_and_ancestors,
};

/// The share by which the bones of two rigs may differ in all.
const MOST_MISFIT: f64 = 0.15;

/// Nodes are matched by name. Those that the model lacks are added under their parents.
///
/// `label` is what warnings call the file.
pub(crate) fn graft(model: &mut Source, mut other: Source, label: &str) -> Checked<()> {
    let mut nodes = matches(model, &other);
    for mesh in &other.meshes {
        let is_held = |node| {
            self_and_ancestors(&other.nodes, node)
                .any(|above| above != ROOT_NODE && nodes[above].is_some())
        };
        match weighted_joints(&other, mesh).find(|&joint| !is_held(joint)) {
            Some(joint) => fail!(
                Invalid,
                "its mesh {:?} follows the joint {:?}, and the model has neither that nor one above it",
                mesh.name,
                other.nodes[joint].name
            ),
            None if weighted_joints(&other, mesh).next().is_none() && !is_held(mesh.node) => {
                model.warnings.push(format!(
                    "{label}: its mesh {:?} is on none of the model's joints, so no clip moves it",
                    mesh.name
                ));
            }
            None => {}
        }
    }
    check_fit(model, &other, &nodes)?;

    let mut is_needed = vec![false; other.nodes.len()];
    let joints = other.skins.iter().flatten().map(|joint| joint.node);
    joints.chain(other.meshes.iter().map(|mesh| mesh.node)).for_each(|node| is_needed[node] = true);
    for (index, node) in other.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent.filter(|_| is_needed[index] && nodes[index].is_none()) {
            is_needed[parent] = true;
        }
    }
    for (index, node) in other.nodes.iter().enumerate() {
        if is_needed[index] && nodes[index].is_none() {
            nodes[index] = Some(model.nodes.len());
            model.nodes.push(Node { parent: node.parent.and_then(|it| nodes[it]), ..node.clone() });
        }
    }
    let node = |old: usize| nodes[old].unwrap_or(ROOT_NODE);

    let (first_skin, first_material) = (model.skins.len(), model.materials.len());
    let skin = |joints: &Vec<Joint>| {
        joints.iter().map(|&it| Joint { node: node(it.node), ..it }).collect()
    };
    model.skins.extend(other.skins.iter().map(skin));
    add_materials(model, &mut other);
    let places: Vec<Option<usize>> =
        model.variants.iter().map(|name| other.variants.iter().position(|it| it == name)).collect();
    for mut mesh in other.meshes {
        mesh.node = node(mesh.node);
        mesh.alternative = mesh.alternative.map(|(owner, rank)| (node(owner), rank));
        for primitive in &mut mesh.primitives {
            let own =
                Variant { material: primitive.material, other_uvs: primitive.other_uvs.clone() };
            let variants = places
                .iter()
                .map(|at| at.and_then(|at| primitive.variants.get(at)).unwrap_or(&own));
            primitive.variants = variants
                .map(|it| Variant { material: first_material + it.material, ..it.clone() })
                .collect();
            primitive.material += first_material;
            primitive.skinning.iter_mut().for_each(|skinning| skinning.skin += first_skin);
            primitive.offsets.clear();
        }
        model.meshes.push(mesh);
    }
    if !other.morphs.is_empty() {
        model
            .warnings
            .push(format!("{label}: the morph targets of a file of parts stay at their defaults"));
    }
    model.warnings.extend(other.warnings.iter().map(|warning| format!("{label}: {warning}")));
    let primitives = || model.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let vertices: usize = primitives().map(|it| it.positions.len()).sum();
    ensure!(
        vertices.max(primitives().map(|it| it.triangles.len()).sum()) <= MAX_MESH_ELEMENTS
            && model.nodes.len() <= MAX_NODES,
        TooLarge,
        "with its parts, the model is over the limit of {MAX_MESH_ELEMENTS} vertices or triangles, or of {MAX_NODES} nodes"
    );
    Ok(())
}

/// The model's node for each of the other's, if it has one.
fn matches(model: &Source, other: &Source) -> Vec<Option<usize>> {
    let mut moves = vec![false; model.nodes.len()];
    let animated = model.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
    animated
        .chain(model.skins.iter().flatten().map(|joint| joint.node))
        .for_each(|node| moves[node] = true);
    // A mesh is often named after its joint.
    let mut by_name: HashMap<&str, usize> = HashMap::new();
    for (index, node) in model.nodes.iter().enumerate().filter(|(_, node)| !node.name.is_empty()) {
        let first = by_name.entry(&node.name).or_insert(index);
        *first = if moves[index] && !moves[*first] { index } else { *first };
    }
    let mut found =
        Vec::from_iter(other.nodes.iter().map(|node| by_name.get(&*node.name).copied()));
    // A prop keeps its own place, though the model has one of its name.
    for mesh in &other.meshes {
        found[mesh.node] = found[mesh.node].filter(|&node| moves[node]);
    }
    found[ROOT_NODE] = Some(ROOT_NODE);
    found
}

fn weighted_joints<'a>(source: &'a Source, mesh: &'a Mesh) -> impl Iterator<Item = usize> {
    let skinnings = mesh.primitives.iter().filter_map(|primitive| primitive.skinning.as_ref());
    skinnings.flat_map(|skinning| {
        let mut is_used = vec![false; source.skins[skinning.skin].len()];
        skinning
            .slots
            .iter()
            .filter(|slot| slot.1 > 0.0)
            .for_each(|slot| is_used[slot.0 as usize] = true);
        source.skins[skinning.skin].iter().zip(is_used).filter(|it| it.1).map(|it| it.0.node)
    })
}

/// Joints of the same names may still have other units or axes, which would misplace every part.
fn check_fit(model: &Source, other: &Source, nodes: &[Option<usize>]) -> Checked<()> {
    let (mut misfit, mut length) = (0.0, 0.0);
    for (node, own) in
        other.nodes.iter().zip(nodes).filter_map(|(node, own)| Some((node, &model.nodes[(*own)?])))
    {
        // A root's offset is a pose, and not a bone.
        if own.parent.is_some_and(|it| it != ROOT_NODE)
            && node.parent.and_then(|it| nodes[it]) == own.parent
        {
            misfit += node.rest.translation.distance(own.rest.translation);
            length += own.rest.translation.length();
        }
    }
    ensure!(
        misfit <= MOST_MISFIT * length + 1e-6,
        Invalid,
        "its joints have the model's names, but other lengths, units or axes; export both from one rig in the same way"
    );
    Ok(())
}

/// Moves the other's materials and variants over. An image that the model has is shared.
fn add_materials(model: &mut Source, other: &mut Source) {
    let images = Vec::from_iter(other.images.drain(..).map(|image| {
        let known = model.images.iter().position(|own| {
            matches!((&own.content, &image.content), (ImageContent::Encoded(a), ImageContent::Encoded(b)) if a == b)
        });
        known.unwrap_or_else(|| {
            model.images.push(image);
            model.images.len() - 1
        })
    }));
    for mut material in other.materials.drain(..) {
        material.maps.iter_mut().flatten().for_each(|used| used.image = images[used.image]);
        model.materials.push(material);
    }
    for name in &other.variants {
        if !model.variants.contains(name) {
            model.variants.push(name.clone());
        }
    }
}
