//! Brings the clips of another file onto the model. `docs/retargeting.md` describes how.
//!
//! Clips of the same rig are copied ([`same_rig`]). For another rig, joints are paired by their part
//! in a body ([`humanoid`]) or by name, and then posed in model space ([`solve`]).

mod feet;
mod humanoid;
mod links;
mod mirror;
mod morphs;
mod names;
mod same_rig;
mod scale_helpers;
mod shape;
mod skeleton;
mod solve;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use mirror::mirror;
pub(crate) use scale_helpers::adopt_scale_helpers;
pub(crate) use skeleton::Skeleton;

use crate::error::{Checked, ensure, list_names};
use crate::limits::{Budget, MAX_KEYS};
use crate::source::{Clip, Source};
use humanoid::Humanoid;
use links::Links;
use same_rig::{Conversion, Likeness};

/// When clips from another file are fitted to the model's skeleton, and not copied as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Retarget {
    /// Unless the two files have the same rig.
    #[default]
    Auto,
    /// Even then.
    Always,
    /// Tracks are copied to the nodes of the same names, whatever comes of that.
    Never,
}

impl Retarget {
    pub(crate) const WORDS: [(&str, Self); 3] =
        [("auto", Self::Auto), ("always", Self::Always), ("never", Self::Never)];
}

impl std::fmt::Display for Retarget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(Self::WORDS[*self as usize].0)
    }
}

/// For some of the model's nodes, the node of a clip file that it follows.
pub(crate) type Pairs = BTreeMap<usize, usize>;

/// What a recipe says of the model's nodes: which of a file's each follows, or that it follows none.
pub(crate) type GivenPairs = BTreeMap<usize, Option<usize>>;

/// How the clips of one file come onto the model.
pub(crate) struct Plan {
    pub pairs: Pairs,
    method: Method,
}

enum Method {
    Copy(Conversion),
    Retarget(Box<Links>),
}

impl Plan {
    pub fn new(
        model: &Skeleton,
        library: &Source,
        when: Retarget,
        given: &GivenPairs,
    ) -> Checked<Self> {
        ensure!(!library.clips.is_empty(), Invalid, "it has no animations to take");
        let mut lender = Skeleton::of(library);
        let mut pairs = names::pair(model, &lender, library);
        for (&node, &other) in given {
            pairs.remove(&node);
            pairs.extend(other.map(|other| (node, other)));
        }
        let animated = animated_nodes(library);
        let mut bodies = Humanoid::of(model).zip(Humanoid::of(&lender));
        if let Some((own, other)) = &mut bodies {
            own.correct(other, given);
        }
        let likeness = Likeness::new(model, library, &pairs);
        let is_named_alike =
            bodies.as_ref().is_none_or(|(own, other)| own.is_paired_by(other, &pairs));
        let is_same_rig = is_named_alike
            && likeness.is_same_rig()
            && bodies.as_ref().is_none_or(|(own, _)| likeness.has_same_legs(own));
        if when == Retarget::Never || (when == Retarget::Auto && is_same_rig) {
            check_any_paired(model, library, &animated, &pairs)?;
            let conversion = match when {
                Retarget::Never => Conversion::NONE,
                _ => likeness.conversion(model, library, &pairs),
            };
            return Ok(Self { pairs, method: Method::Copy(conversion) });
        }

        // A file with no bind pose may rest in any pose. Joints with the model's axes can take its own.
        let is_neutral = lender.has_bind_pose
            || bodies.as_ref().is_some_and(|(_, other)| other.is_symmetric(&lender));
        if !is_neutral && is_named_alike && likeness.has_same_axes() {
            lender.take_pose_of(model, &pairs);
        }
        let links = match &bodies {
            Some((own, other)) => Links::of_humanoids((model, own), (&lender, other), given),
            None => {
                check_any_paired(model, library, &animated, &pairs)?;
                if given.is_empty() {
                    check_most_paired(model, library, &animated, &pairs)?;
                }
                Links::of_pairs(model, &lender, &pairs)
            }
        };
        Ok(Self { pairs: links.pairs(), method: Method::Retarget(links.into()) })
    }

    pub fn is_retargeting(&self) -> bool {
        matches!(self.method, Method::Retarget(_))
    }

    /// Appends the clips of `library`, which messages call `label`, and says what was done.
    pub fn add_clips(
        &self,
        source: &mut Source,
        model: &Skeleton,
        library: &Source,
        label: &str,
    ) -> Checked<()> {
        let (keys, morphs) =
            (Budget::new(MAX_KEYS, "animation keys"), morphs::pair(source, library, label));
        for (index, lent) in library.clips.iter().enumerate() {
            let tracks = match &self.method {
                Method::Copy(conversion) => conversion.tracks(lent, &self.pairs),
                Method::Retarget(links) => solve::tracks(model, library, links, lent, &keys)
                    .map_err(|error| error.within(lent.label(index)))?,
            };
            let morph_tracks = morphs::tracks(lent, &morphs);
            source.clips.push(Clip { tracks, morph_tracks, ..lent.clone() });
        }
        self.report(source, model, library, label);
        source
            .warnings
            .extend(library.warnings.iter().map(|warning| format!("{label}: {warning}")));
        Ok(())
    }

    fn report(&self, source: &mut Source, model: &Skeleton, library: &Source, label: &str) {
        let links = match &self.method {
            Method::Copy(conversion) => {
                let renamed = self
                    .pairs
                    .iter()
                    .any(|(&own, &other)| model.nodes[own].name != library.nodes[other].name);
                let changes = Vec::from_iter(
                    renamed
                        .then(|| "joint names matched".into())
                        .into_iter()
                        .chain(conversion.changes()),
                );
                if !changes.is_empty() {
                    source.notes.push(format!(
                        "{label} has the model's rig, so its clips are copied, with {}",
                        changes.join(", ")
                    ));
                }
                None
            }
            Method::Retarget(links) => Some(links),
        };
        if let Some(links) = links {
            let pair = |(&own, &other): (&usize, &usize)| {
                format!("{:?} = {:?}", model.nodes[own].name, library.nodes[other].name)
            };
            source.notes.push(format!(
                "{label} is retargeted {}; the joint pairs are {}",
                links.description(),
                Vec::from_iter(self.pairs.iter().map(pair)).join(", ")
            ));
            let stranded =
                Vec::from_iter(links.stranded(model).map(|node| &*model.nodes[node].name));
            if !stranded.is_empty() {
                source.warnings.push(format!(
                    "{label} moves nothing above the joints {}, so they stay behind; {ADVICE}",
                    list_names(stranded)
                ));
            }
        }
        // A humanoid's controls, twists and fingers are expected to be left over.
        let mut unpaired = unpaired_names(library, &animated_nodes(library), &self.pairs);
        // The recipe may have one of the model's follow something else, or nothing.
        unpaired.retain(|name| model.nodes.iter().all(|node| node.name != *name));
        if !unpaired.is_empty() && links.is_none_or(|links| links.legs.is_none()) {
            source.warnings.push(format!(
                "{label} animates nodes that the model does not have: {}",
                list_names(unpaired)
            ));
        }
    }
}

const ADVICE: &str = "pair them under [joint_pairs] in a recipe";

fn animated_nodes(library: &Source) -> BTreeSet<usize> {
    library.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node).collect()
}

fn unpaired_names<'a>(
    library: &'a Source,
    animated: &BTreeSet<usize>,
    pairs: &Pairs,
) -> BTreeSet<&'a str> {
    let paired = BTreeSet::from_iter(pairs.values().copied());
    animated.difference(&paired).map(|&node| library.nodes[node].name.as_str()).collect()
}

fn check_any_paired(
    model: &Skeleton,
    library: &Source,
    animated: &BTreeSet<usize>,
    pairs: &Pairs,
) -> Checked<()> {
    let moves_morphs = library.clips.iter().any(|clip| !clip.morph_tracks.is_empty());
    ensure!(
        animated.is_empty() || moves_morphs || pairs.values().any(|node| animated.contains(node)),
        Invalid,
        "its clips move no node of the model, since no name matches: they move {}, and the model has {}; {ADVICE}",
        list_names(unpaired_names(library, animated, pairs)),
        list_names(
            model.nodes.iter().map(|node| node.name.as_str()).filter(|name| !name.is_empty())
        )
    );
    Ok(())
}

/// A few names that two different rigs happen to share would make a heap.
fn check_most_paired(
    model: &Skeleton,
    library: &Source,
    animated: &BTreeSet<usize>,
    pairs: &Pairs,
) -> Checked<()> {
    let weighted = Vec::from_iter((0..model.nodes.len()).filter(|&node| model.is_weighted(node)));
    let own = Vec::from_iter(
        weighted
            .iter()
            .filter(|node| !pairs.contains_key(node))
            .map(|&node| &*model.nodes[node].name),
    );
    let others = unpaired_names(library, animated, pairs);
    ensure!(
        2 * own.len() <= weighted.len() || 2 * others.len() <= animated.len(),
        Invalid,
        "its rig is not the model's, and the two are not both humanoids: nothing is paired with its joints {}, or with the model's {}; {ADVICE}",
        list_names(others),
        list_names(own)
    );
    Ok(())
}
