//! Pairs a clip file's morph targets with the model's.

use std::collections::{BTreeSet, HashMap};

use crate::error::list_names;
use crate::source::{Clip, MorphTrack, Source};

/// For each of the model's morph targets, the library's that it follows: the one of the same mesh
/// node, or else any of the same name.
pub(super) fn pair(model: &mut Source, library: &Source, label: &str) -> Vec<Option<usize>> {
    let tracks = library.clips.iter().flat_map(|clip| &clip.morph_tracks);
    let moved = tracks.filter(|track| library.morphs[track.morph].is_moved_by(&track.curve));
    let mut unused = BTreeSet::from_iter(moved.map(|track| track.morph));
    let (mut by_name, mut by_place) = (HashMap::new(), HashMap::new());
    for (index, morph) in library.morphs.iter().enumerate().rev() {
        let node = library.nodes[morph.node].name.as_str();
        by_place.insert((node, morph.index), index);
        for owner in [Some(node), None] {
            by_name.extend(morph.name.as_deref().map(|name| ((owner, name), index)));
        }
    }
    let pairs = Vec::from_iter(model.morphs.iter().map(|morph| {
        let (node, name) = (model.nodes[morph.node].name.as_str(), morph.name.as_deref());
        let named = [Some(node), None].into_iter().find_map(|owner| by_name.get(&(owner, name?)));
        let placed = by_place
            .get(&(node, morph.index))
            .filter(|&&it| name.is_none() || library.morphs[it].name.is_none());
        named.or(placed).copied()
    }));
    pairs.iter().flatten().for_each(|morph| _ = unused.remove(morph));
    if !unused.is_empty() {
        let names =
            BTreeSet::from_iter(unused.into_iter().map(|morph| library.morphs[morph].label()));
        model.warnings.push(format!(
            "{label} animates morph targets that the model does not have: {}",
            list_names(names.iter().map(String::as_str))
        ));
    }
    pairs
}

pub(super) fn tracks(lent: &Clip, pairs: &[Option<usize>]) -> Vec<MorphTrack> {
    let curves: HashMap<_, _> = lent.morph_tracks.iter().map(|it| (it.morph, &it.curve)).collect();
    let track = |(morph, other): (usize, &Option<usize>)| {
        Some(MorphTrack { morph, curve: (*curves.get(&(*other)?)?).clone() })
    };
    pairs.iter().enumerate().filter_map(track).collect()
}
