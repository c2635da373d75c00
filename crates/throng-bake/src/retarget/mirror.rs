//! Mirrors a clip, so that the left side does what the right did.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3};

use super::names::{Meaning, Side};
use super::skeleton::{Skeleton, decompose, pose};
use super::solve::{Recording, moments};
use crate::error::{Checked, fail, list_names};
use crate::limits::Budget;
use crate::source::{Clip, Source};
use crate::transform::try_inverse;

/// How far a joint may be from the mirror image of its twin, as a share of the rig's size.
const SYMMETRY: f64 = 0.05;

/// Returns a warning if the rig is not symmetric.
pub(crate) fn mirror(
    clip: &mut Clip,
    source: &Source,
    model: &Skeleton,
    keys: &Budget,
) -> Checked<Option<String>> {
    let twins = twins(model);
    let lefts =
        (0..twins.len()).filter(|&node| Meaning::of(&model.nodes[node].name).side == Side::Left);
    let sided = Vec::from_iter(
        lefts.filter_map(|node| Some([node, twins[node]?].map(|it| model.position(it)))),
    );
    let normal = sided.iter().map(|[left, right]| left - right).sum::<DVec3>().try_normalize();
    let Some(normal) = normal else {
        fail!(
            Setting,
            "it cannot be mirrored, since no joints are named as left and right twins, such as \"hand.L\" and \"hand.R\""
        )
    };
    let middle =
        sided.iter().map(|[left, right]| left.midpoint(*right)).sum::<DVec3>() / sided.len() as f64;
    let [x, y, z] = DVec3::AXES.map(|axis| axis.reflect(normal));
    let reflection = DAffine3::from_mat3_translation(
        DMat3::from_cols(x, y, z),
        2.0 * middle.project_onto_normalized(normal),
    );

    let moments = moments(clip);
    keys.spend(moments.len() * model.nodes.len())?;
    let mut recording = Recording::new(model);
    for moment in moments {
        let posed = pose(&model.nodes, clip, moment);
        recording.add(moment.seconds, |node, parent| {
            let own = model.nodes[node].posed(clip.tracks_of(node), moment);
            let mirrored = twins[node].and_then(|twin| {
                let change =
                    reflection * posed[twin] * try_inverse(model.reference[twin])? * reflection;
                Some(decompose(try_inverse(parent)? * change * model.reference[node], own.scale))
            });
            Some(mirrored.unwrap_or(own))
        });
    }
    clip.tracks = recording.finish();

    let meaning =
        |morph: usize| (source.morphs[morph].node, Meaning::of(&source.morphs[morph].label()));
    let morphs: HashMap<_, usize> =
        (0..source.morphs.len()).map(|morph| (meaning(morph), morph)).collect();
    for track in &mut clip.morph_tracks {
        let (node, own) = meaning(track.morph);
        let twin = (own.side != Side::Middle)
            .then(|| morphs.get(&(node, Meaning { side: own.side.opposite(), ..own })));
        track.morph = twin.flatten().copied().unwrap_or(track.morph);
    }

    let size = model.size();
    let is_lopsided = |node: &usize| {
        twins[*node].is_some_and(|twin| {
            twin != *node
                && reflection.transform_point3(model.position(twin)).distance(model.position(*node))
                    > SYMMETRY * size
        })
    };
    let lopsided = Vec::from_iter(
        (0..twins.len())
            .filter(|&it| model.is_weighted(it))
            .filter(is_lopsided)
            .map(|node| &*model.nodes[node].name),
    );
    Ok((!lopsided.is_empty()).then(|| {
        format!(
            "its mirror image is rough, since these joints are not bound opposite their twins: {}",
            list_names(lopsided)
        )
    }))
}

/// The node that each takes its motion from. One with none, such as a sword in a hand, keeps its own.
fn twins(model: &Skeleton) -> Vec<Option<usize>> {
    let mut meanings = Vec::from_iter(model.nodes.iter().map(|node| Meaning::of(&node.name)));
    // Numbers are left to the order of the nodes, since some exporters count every node.
    meanings.iter_mut().for_each(|meaning| meaning.numbers.clear());
    let mut namesakes: HashMap<(&Meaning, bool), Vec<usize>> = HashMap::new();
    for (node, meaning) in meanings.iter().enumerate() {
        namesakes.entry((meaning, model.is_joint[node])).or_default().push(node);
    }
    let mut twins = vec![None; meanings.len()];
    for ((meaning, is_joint), nodes) in &namesakes {
        let opposite = Meaning { side: meaning.side.opposite(), ..(*meaning).clone() };
        let others =
            namesakes.get(&(&opposite, *is_joint)).filter(|others| others.len() == nodes.len());
        std::iter::zip(nodes, others.into_iter().flatten())
            .for_each(|(&node, &twin)| twins[node] = Some(twin));
    }
    let mut is_sided = vec![false; meanings.len()];
    for (node, own) in model.nodes.iter().enumerate() {
        let is_carried = own.parent.is_some_and(|parent| is_sided[parent]);
        is_sided[node] = is_carried || meanings[node].side != Side::Middle;
        twins[node] = twins[node].filter(|&twin| {
            twin != node || !(is_carried || (model.has_mesh[node] && !model.is_joint[node]))
        });
    }
    twins
}
