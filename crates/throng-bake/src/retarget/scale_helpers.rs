//! A file has a [`SCALE_HELPER`] only where its own clips scale a joint, so two files of one rig differ
//! in them.

use std::collections::HashMap;

use crate::source::{Joint, Node, SCALE_HELPER, Source};
use crate::transform::Trs;

/// Gives the model the library's helpers, for the joints that it has too.
pub(crate) fn adopt_scale_helpers(model: &mut Source, library: &Source) {
    let known: HashMap<&str, usize> = model.nodes.iter().map(|node| &*node.name).zip(0..).collect();
    let lacking = library.nodes.iter().filter(|node| !known.contains_key(&*node.name));
    let added = Vec::from_iter(lacking.filter_map(|helper| {
        let parent = Some(*known.get(helper.name.strip_suffix(SCALE_HELPER)?)?);
        Some(Node { parent, rest: Trs::IDENTITY, ..helper.clone() })
    }));
    let helpers: HashMap<_, _> =
        added.iter().map(|it| it.parent).zip(model.nodes.len()..).collect();
    for joint in model.skins.iter_mut().flatten() {
        joint.node = helpers.get(&Some(joint.node)).copied().unwrap_or(joint.node);
    }
    model.nodes.extend(added);
}

/// The skins, as if bound to the joints themselves.
pub(super) fn skins_without_scale_helpers(source: &Source) -> Vec<Vec<Joint>> {
    let plain = |&joint: &Joint| match &source.nodes[joint.node] {
        Node { name, parent: Some(node), rest, .. } if name.ends_with(SCALE_HELPER) => {
            Joint { node: *node, node_from_mesh: rest.to_affine() * joint.node_from_mesh }
        }
        _ => joint,
    };
    source.skins.iter().map(|skin| skin.iter().map(plain).collect()).collect()
}
