//! Sorts a source's meshes into parts and the artist's own levels of detail.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use throng_asset::data::{MAX_LEVELS, MAX_PARTS};

use crate::source::{Mesh, Primitive, Source};

/// What is drawn at each of the artist's levels. Most models have only the first.
pub(crate) struct Layout {
    /// Unique names.
    pub parts: Vec<String>,
    pub levels: Vec<Vec<Placed>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub mesh: usize,
    pub part: usize,
}

/// The versions of one part, by their level's number.
struct Chain {
    name: String,
    meshes: BTreeMap<usize, usize>,
    /// Whether the file gives any of them a level.
    is_numbered: bool,
    /// Under `MSFT_lod`, the node whose alternatives hold the meshes.
    alternatives_of: Option<usize>,
}

impl Layout {
    pub fn new(source: &Source) -> Self {
        let mut chains = chains(source);
        // Without a `_LOD0`, a lone `Sword_LOD1` is just a sword.
        if !chains.iter().any(|chain| chain.is_numbered && chain.meshes.contains_key(&0)) {
            for chain in &mut chains {
                if let Some((_, finest)) = chain.meshes.pop_first() {
                    chain.meshes.insert(0, finest);
                }
                chain.is_numbered = chain.meshes.len() > 1;
            }
        }
        let numbers: BTreeSet<usize> =
            chains.iter().flat_map(|chain| chain.meshes.keys()).copied().collect();
        // One more than the format holds is enough to warn about.
        let levels =
            numbers.into_iter().take(MAX_LEVELS + 1).map(|number| level(&chains, number)).collect();
        Self { parts: unique_names(chains.into_iter().map(|chain| chain.name)), levels }
    }

    /// Drops these parts, and every level from the first that is left empty.
    pub fn leave_out(&mut self, parts: &[usize]) {
        for level in &mut self.levels {
            level.retain(|placed| !parts.contains(&placed.part));
        }
        self.keep_levels(self.levels.iter().take_while(|level| !level.is_empty()).count());
    }

    /// Drops all but the finest levels, and the parts that are in none of those.
    pub fn keep_levels(&mut self, count: usize) {
        self.levels.truncate(count);
        let used: BTreeSet<usize> =
            self.levels.iter().flatten().map(|placed| placed.part).collect();
        let used = Vec::from_iter(used);
        for placed in self.levels.iter_mut().flatten() {
            placed.part = used.partition_point(|&part| part < placed.part);
        }
        self.parts = used.into_iter().map(|part| std::mem::take(&mut self.parts[part])).collect();
    }

    /// Brings the counts within what a baked model holds.
    pub fn fit_format(&mut self, warnings: &mut Vec<String>) {
        if self.levels.len() > MAX_LEVELS {
            warnings.push(format!("only the finest {MAX_LEVELS} of the source's levels are baked"));
            self.keep_levels(MAX_LEVELS);
        }
        if self.parts.len() > MAX_PARTS {
            warnings.push(format!(
                "a model has at most {MAX_PARTS} parts, so the last {} meshes show and hide with {:?}",
                self.parts.len() - MAX_PARTS,
                self.parts[MAX_PARTS - 1]
            ));
            self.parts.truncate(MAX_PARTS);
            self.levels
                .iter_mut()
                .flatten()
                .for_each(|placed| placed.part = placed.part.min(MAX_PARTS - 1));
        }
    }

    /// The primitives of every level.
    pub fn primitives<'a>(
        &'a self,
        source: &'a Source,
    ) -> impl Iterator<Item = (&'a Mesh, &'a Primitive)> {
        self.levels.iter().flat_map(|level| primitives_of(level, source))
    }
}

/// The primitives of one level.
pub(crate) fn primitives_of<'a>(
    level: &'a [Placed],
    source: &'a Source,
) -> impl Iterator<Item = (&'a Mesh, &'a Primitive)> {
    let meshes = level.iter().map(|placed| &source.meshes[placed.mesh]);
    meshes.flat_map(|mesh| mesh.primitives.iter().map(move |primitive| (mesh, primitive)))
}

fn chains(source: &Source) -> Vec<Chain> {
    // A suffix on a group counts for everything below it.
    let mut node_numbers: Vec<Option<usize>> = Vec::with_capacity(source.nodes.len());
    for node in &source.nodes {
        let own = split_level(&node.name).map(|(_, number)| number);
        node_numbers.push(own.or_else(|| node_numbers[node.parent?]));
    }
    let mut chains: Vec<Chain> = Vec::new();
    let mut by_key = HashMap::new();
    // Meshes that share a name and a level pair up with those of other levels in order.
    let mut seen: HashMap<_, usize> = HashMap::new();
    for (index, mesh) in source.meshes.iter().enumerate() {
        let suffix = split_level(&mesh.name);
        let name = suffix.map_or(mesh.name.as_str(), |(name, _)| name);
        let (family, number) = match mesh.alternative {
            Some((node, rank)) => ((Some(node), ""), Some(rank)),
            None => ((None, name), suffix.map(|(_, number)| number).or(node_numbers[mesh.node])),
        };
        let repeats = seen.entry((family, number.unwrap_or(0))).or_default();
        *repeats += 1;
        let chain = *by_key.entry((family, *repeats)).or_insert_with(|| {
            let (name, alternatives_of) = (name.into(), family.0);
            chains.push(Chain {
                name,
                meshes: BTreeMap::new(),
                is_numbered: false,
                alternatives_of,
            });
            chains.len() - 1
        });
        let chain = &mut chains[chain];
        chain.meshes.insert(number.unwrap_or(0), index);
        chain.is_numbered |= number.is_some();
    }
    chains
}

/// The meshes of the level with this number. A part that has none of that number keeps its last.
fn level(chains: &[Chain], number: usize) -> Vec<Placed> {
    let latest =
        |chain: &Chain| chain.meshes.range(..=number).next_back().map(|(&n, &mesh)| (n, mesh));
    // An alternative replaces a whole tree of meshes, and a new name replaces the numbered parts.
    let mut replaced_below: HashMap<Option<usize>, usize> = HashMap::new();
    for chain in chains {
        let arrival = match chain.alternatives_of {
            Some(_) => latest(chain).map(|(found, _)| found),
            None => chain.meshes.keys().next().copied().filter(|&first| first <= number),
        };
        let below = replaced_below.entry(chain.alternatives_of).or_default();
        *below = arrival.unwrap_or(0).max(*below);
    }
    let place = |(part, chain): (usize, &Chain)| {
        let (found, mesh) = latest(chain)?;
        let is_replaced = chain.is_numbered && found < replaced_below[&chain.alternatives_of];
        (!is_replaced).then_some(Placed { mesh, part })
    };
    chains.iter().enumerate().filter_map(place).collect()
}

/// Splits `Body_LOD2` into `Body` and 2.
fn split_level(name: &str) -> Option<(&str, usize)> {
    let before_digits = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = name[before_digits.len()..].parse().ok().filter(|&number| number < 100)?;
    let (stem, marker) = before_digits.split_at_checked(before_digits.len().checked_sub(4)?)?;
    (marker.eq_ignore_ascii_case("_LOD") && !stem.is_empty()).then_some((stem, number))
}

/// Gives the second `Wheel` the name `Wheel.2`, and so on.
pub(crate) fn unique_names(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut names: Vec<String> = names.collect();
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut counts: HashMap<String, usize> = HashMap::new();
    for name in &mut names {
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{name}.{count}")) {
                *count += 1;
            }
            *name = format!("{name}.{count}");
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Node;
    use crate::transform::Trs;

    /// The meshes of each level, by name.
    fn levels_of(names: &[&str]) -> Vec<String> {
        let mesh = |name: &&str| Mesh {
            node: 0,
            name: name.to_string(),
            alternative: None,
            primitives: Vec::new(),
        };
        let root = Node { name: String::new(), parent: None, rest: Trs::IDENTITY, in_scene: true };
        let source = Source {
            nodes: vec![root],
            meshes: names.iter().map(mesh).collect(),
            ..Source::default()
        };
        let list = |level: &Vec<Placed>| {
            Vec::from_iter(level.iter().map(|placed| names[placed.mesh])).join(" ")
        };
        Layout::new(&source).levels.iter().map(list).collect()
    }

    #[test]
    fn a_part_without_a_coarser_mesh_keeps_its_last() {
        assert_eq!(
            levels_of(&["a_LOD1", "a", "hat", "b_LOD0", "b_lod1", "b_LOD3"]),
            ["a hat b_LOD0", "a_LOD1 hat b_lod1", "a_LOD1 hat b_LOD3"]
        );
    }

    #[test]
    fn a_merged_level_replaces_the_numbered_parts() {
        assert_eq!(
            levels_of(&["a_LOD0", "b_LOD0", "hat", "all_LOD1"]),
            ["a_LOD0 b_LOD0 hat", "hat all_LOD1"]
        );
    }

    #[test]
    fn a_lone_suffix_is_only_a_name() {
        assert_eq!(levels_of(&["body", "sword_LOD1", "é_LOD"]), ["body sword_LOD1 é_LOD"]);
    }

    #[test]
    fn repeated_names_avoid_those_that_exist() {
        let names = ["a", "a", "a.2", "a"].map(String::from);
        assert_eq!(unique_names(names.into_iter()), ["a", "a.3", "a.2", "a.4"]);
    }
}
