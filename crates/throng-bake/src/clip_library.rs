//! Binds the clips of another file to the model's nodes of the same names.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::error::{Checked, ensure, list_names};
use crate::source::{Source, Track, ordered_tracks};

/// Appends the clips of `library`, which messages call `label`. Nothing is retargeted.
pub(crate) fn add_clips(source: &mut Source, library: Source, label: &str) -> Checked<()> {
    ensure!(!library.clips.is_empty(), Invalid, "it has no animations to take");
    let counterparts = counterparts(&library, source);
    let (mut matched, mut unmatched) = (0, BTreeSet::new());
    for mut clip in library.clips {
        let mut tracks = Vec::new();
        for Track { node, curve } in std::mem::take(&mut clip.tracks) {
            match counterparts[node] {
                Some(node) => tracks.push(Track { node, curve }),
                None => _ = unmatched.insert(library.nodes[node].name.as_str()),
            }
        }
        matched += tracks.len();
        clip.tracks = ordered_tracks(tracks);
        source.clips.push(clip);
    }
    if !unmatched.is_empty() {
        let missing = list_names(unmatched);
        let own =
            source.nodes.iter().map(|node| node.name.as_str()).filter(|name| !name.is_empty());
        ensure!(
            matched > 0,
            Invalid,
            "its clips move no node of the model, since no name matches: they move {missing}, and the model has {}",
            list_names(own)
        );
        source
            .warnings
            .push(format!("{label} animates nodes that the model does not have: {missing}"));
    }
    source.warnings.extend(library.warnings.iter().map(|warning| format!("{label}: {warning}")));
    Ok(())
}

/// The node of `model` for each node of `library`. Nodes that share a name pair up in order.
fn counterparts(library: &Source, model: &Source) -> Vec<Option<usize>> {
    let tracks = library.clips.iter().flat_map(|clip| &clip.tracks);
    let animated: HashSet<usize> = tracks.map(|track| track.node).collect();
    let with_mesh: HashSet<usize> = model.meshes.iter().map(|mesh| mesh.node).collect();
    let mut own = nodes_by_name(model);
    let mut counterparts = vec![None; library.nodes.len()];
    for (name, mut from) in nodes_by_name(library) {
        let mut to = own.remove(name).unwrap_or_default();
        // A mesh is often named after its joint, and a library often has no meshes.
        if from.len() != to.len() {
            from.retain(|node| animated.contains(node));
            to.sort_by_key(|node| with_mesh.contains(node));
        }
        from.into_iter().zip(to).for_each(|(from, to)| counterparts[from] = Some(to));
    }
    counterparts
}

fn nodes_by_name(source: &Source) -> HashMap<&str, Vec<usize>> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, node) in source.nodes.iter().enumerate().filter(|(_, node)| !node.name.is_empty()) {
        by_name.entry(&node.name).or_default().push(index);
    }
    by_name
}
