//! Aims the clips of another file at the model's nodes of the same names.

use std::collections::{BTreeSet, HashMap};

use crate::error::{Checked, ensure, list_names};
use crate::source::{Node, Source, Track};

/// Appends the clips of `library`, which messages call `label`. Nothing is retargeted.
pub(crate) fn add_clips(source: &mut Source, library: Source, label: &str) -> Checked<()> {
    ensure!(!library.clips.is_empty(), Invalid, "it has no animations to take");
    let counterparts = counterparts(&library.nodes, &source.nodes);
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
        clip.set_tracks(tracks);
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

/// The node of `to` for each node of `from`. Nodes that share a name pair up in order.
fn counterparts(from: &[Node], to: &[Node]) -> Vec<Option<usize>> {
    let mut unpaired: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, node) in to.iter().enumerate().rev().filter(|(_, node)| !node.name.is_empty()) {
        unpaired.entry(&node.name).or_default().push(index);
    }
    from.iter().map(|node| unpaired.get_mut(node.name.as_str())?.pop()).collect()
}
