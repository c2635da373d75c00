//! Lists the morph targets of each node.

use std::collections::HashMap;
use std::ops::Range;

use super::document::Document;
use super::extras;
use crate::error::Checked;
use crate::limits::{Budget, MAX_PRIMITIVES};
use crate::source::Morph;

/// In order of node. `new_index` says where each of the file's nodes went.
pub(super) fn read_all(document: &Document, new_index: &[usize]) -> Checked<Vec<Morph>> {
    let (mut morphs, budget) =
        (Vec::new(), Budget::new(MAX_PRIMITIVES, "primitives and morph targets"));
    let animated = animated_counts(document);
    for (file_index, node) in document.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh.and_then(|mesh| document.meshes.get(mesh)) else {
            let count = animated.get(&file_index).copied().unwrap_or(0);
            budget.spend(count)?;
            morphs.extend((0..count).map(|index| Morph {
                node: new_index[file_index],
                index,
                name: None,
                default: 0.0,
            }));
            continue;
        };
        let Some(first) = mesh.primitives.first() else { continue };
        budget.spend(first.targets.len())?;
        // VRM's exporters put the names on the primitives.
        let names = [&mesh.extras, &first.extras].map(|own| extras::field(own, "targetNames"));
        morphs.extend((0..first.targets.len()).map(|index| Morph {
            node: new_index[file_index],
            index,
            name: names.iter().find_map(|names| names[index].as_str()).map(String::from),
            default:
                node.weights.as_ref().unwrap_or(&mesh.weights).get(index).copied().unwrap_or(0.0),
        }));
    }
    morphs.sort_by_key(|morph| morph.node);
    Ok(morphs)
}

/// The number of weights that clips give each node. A clip file may have no mesh to say so.
fn animated_counts(document: &Document) -> HashMap<usize, usize> {
    let mut counts = HashMap::new();
    for animation in &document.animations {
        let of_weights =
            animation.channels.iter().filter(|channel| channel.target.path == "weights");
        counts.extend(of_weights.filter_map(|channel| {
            let sampler = animation.samplers.get(channel.sampler)?;
            let count = |accessor: usize| Some(document.accessors.get(accessor)?.count);
            let per_key =
                if sampler.interpolation.as_deref() == Some("CUBICSPLINE") { 3 } else { 1 };
            Some((
                channel.target.node?,
                count(sampler.output)?.checked_div(count(sampler.input)?)? / per_key,
            ))
        }));
    }
    counts
}

pub(super) fn of_node(morphs: &[Morph], node: usize) -> Range<usize> {
    let start = |node: usize| morphs.partition_point(|morph| morph.node < node);
    start(node)..start(node + 1)
}
