//! What joints' names say.

use std::collections::{HashMap, HashSet};

use super::skeleton::Skeleton;
use super::{Pairs, animated_nodes};
use crate::source::Source;

/// Words that naming schemes put before every joint's name.
const FILLERS: [&str; 14] = [
    "mixamorig",
    "def",
    "org",
    "bip",
    "j",
    "c",
    "b",
    "f",
    "cc",
    "base",
    "jnt",
    "joint",
    "bone",
    "skeleton",
];

/// Words of the nodes that steer, end or twist a joint, and are not it.
const HELPERS: [&str; 23] = [
    "ik", "fk", "pole", "target", "ctrl", "control", "mch", "tweak", "twist", "roll", "end", "tip",
    "nub", "top", "slot", "socket", "ap", "sec", "adj", "parent", "aim", "share", "scale",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Side {
    Middle,
    Left,
    Right,
}

/// A name in pieces: `mixamorig:LeftHandIndex2` is on the left, says "handindex", and counts 2.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Meaning {
    pub side: Side,
    /// In lower case, without the side, fillers and numbers.
    pub words: String,
    pub numbers: Vec<String>,
    pub is_helper: bool,
}

impl Side {
    pub fn opposite(self) -> Self {
        match self {
            Self::Middle => Self::Middle,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

impl Meaning {
    pub fn of(name: &str) -> Self {
        let mut meaning = Self {
            side: Side::Middle,
            words: String::new(),
            numbers: Vec::new(),
            is_helper: false,
        };
        for word in words(without_namespace(name)) {
            match word.as_str() {
                "l" | "left" => meaning.side = Side::Left,
                "r" | "right" => meaning.side = Side::Right,
                word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                    meaning.numbers.push(word.into())
                }
                word if FILLERS.contains(&word) => {}
                word => {
                    meaning.is_helper |= HELPERS.contains(&word);
                    // What is counted before any word, as in "Bip01", is the rig.
                    meaning.numbers.retain(|_| !meaning.words.is_empty());
                    meaning.words += word;
                }
            }
        }
        meaning
    }
}

/// Splits at punctuation, at digits, and where a capital starts a word.
fn words(name: &str) -> Vec<String> {
    let (letters, mut words) = (Vec::from_iter(name.chars()), Vec::<String>::new());
    for (index, &letter) in letters.iter().enumerate().filter(|(_, it)| it.is_alphanumeric()) {
        let before = index.checked_sub(1).map_or(' ', |it| letters[it]);
        let opens_word =
            before.is_lowercase() || letters.get(index + 1).is_some_and(|it| it.is_lowercase());
        let goes_on = before.is_alphanumeric()
            && before.is_numeric() == letter.is_numeric()
            && !(letter.is_uppercase() && opens_word);
        match words.last_mut() {
            Some(word) if goes_on => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// Exporters that allow no colon write Mixamo's namespace with an underscore, or with nothing.
fn without_namespace(name: &str) -> &str {
    let name = name.rsplit([':', '|']).next().unwrap_or(name);
    let rest = name.strip_prefix("mixamorig");
    rest.map_or(name, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_'))
}

/// The nodes of the same names, and then of names that differ only in a namespace or a prefix.
pub(super) fn pair(model: &Skeleton, lender: &Skeleton, library: &Source) -> Pairs {
    let (mut pairs, animated) = (Pairs::new(), animated_nodes(library));
    let prefixes = [model, lender].map(shared_prefix);
    let spellings: [for<'a> fn(&'a str, &str) -> &'a str; 3] = [
        |name, _| name,
        |name, _| without_namespace(name),
        |name, prefix| {
            without_namespace(name).strip_prefix(prefix).unwrap_or(without_namespace(name))
        },
    ];
    for spelling in spellings {
        let taken: HashSet<usize> = pairs.values().copied().collect();
        let mut own =
            by_name(model, |node| !pairs.contains_key(&node), |name| spelling(name, prefixes[0]));
        for (name, mut from) in
            by_name(lender, |node| !taken.contains(&node), |name| spelling(name, prefixes[1]))
        {
            let mut to = own.remove(name).unwrap_or_default();
            // A mesh is often named after its joint, and a library often has no meshes.
            if from.len() != to.len() {
                from.retain(|node| animated.contains(node));
                to.sort_by_key(|&node| model.has_mesh[node]);
            }
            pairs.extend(std::iter::zip(to, from));
        }
    }
    pairs
}

fn by_name<'a>(
    skeleton: &'a Skeleton,
    is_free: impl Fn(usize) -> bool,
    spelling: impl Fn(&'a str) -> &'a str,
) -> HashMap<&'a str, Vec<usize>> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, node) in skeleton.nodes.iter().enumerate().filter(|&(index, _)| is_free(index)) {
        by_name.entry(spelling(&node.name)).or_default().push(index);
    }
    by_name.remove("");
    by_name
}

/// What most joints' names start with, as far as a separator: "Goblin_" or "DEF-".
fn shared_prefix(skeleton: &Skeleton) -> &str {
    let joints = (0..skeleton.nodes.len()).filter(|&node| skeleton.is_joint[node]);
    let mut names =
        Vec::from_iter(joints.map(|node| without_namespace(&skeleton.nodes[node].name)));
    names.retain(|name| !name.is_empty());
    names.sort_unstable();
    let Some(middle) = names.get(names.len() / 2) else { return "" };
    let mut prefixes = middle.rmatch_indices(['_', '-', ' ', '.']).map(|(at, _)| &middle[..=at]);
    let is_shared = |prefix: &&str| {
        2 * names.iter().filter(|name| name.starts_with(prefix)).count() > names.len().max(2)
    };
    prefixes.find(is_shared).unwrap_or("")
}
