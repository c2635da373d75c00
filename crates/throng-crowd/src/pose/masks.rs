//! A model's masks: a weight for each node. Each is made when a layer first asks for it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use throng_asset::UnknownName;
use throng_asset::data::Metadata;

/// Which joints a layer acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum MaskKey<Name> {
    All,
    /// One that the recipe made.
    Named(Name),
    /// The joints of this name, and all below them.
    Below(Name),
}

impl MaskKey<&str> {
    /// With the index of the first mask or node of that name.
    pub fn find(self, meta: &Metadata) -> Result<MaskKey<usize>, UnknownName> {
        Ok(match self {
            Self::All => MaskKey::All,
            Self::Named(name) => {
                MaskKey::Named(find("mask", name, meta.masks.iter().map(|mask| &*mask.name))?)
            }
            Self::Below(name) => {
                MaskKey::Below(find("joint", name, meta.nodes.iter().map(|node| &*node.name))?)
            }
        })
    }
}

fn find<'a>(
    what: &'static str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, UnknownName> {
    let found = names.clone().position(|other| other == name && !name.is_empty());
    found.ok_or_else(|| UnknownName::new(what, name, names))
}

#[derive(Clone, Default)]
pub(crate) struct Masks {
    keys: IndexSet<MaskKey<usize>, FxBuildHasher>,
    /// Element `mask * nodes.len() + node`.
    pub weights: Vec<f32>,
}

impl Masks {
    /// The index of a mask, and whether it had to be added.
    pub fn index_of(&mut self, key: MaskKey<usize>, meta: &Metadata) -> (u32, bool) {
        let (index, is_new) = self.keys.insert_full(key);
        if is_new {
            let first = self.weights.len();
            for (place, node) in meta.nodes.iter().enumerate() {
                self.weights.push(match key {
                    MaskKey::All => 1.0,
                    MaskKey::Named(mask) => meta.masks[mask].weights[place],
                    MaskKey::Below(top) if node.name == meta.nodes[top].name => 1.0,
                    MaskKey::Below(_) => {
                        node.parent.map_or(0.0, |up| self.weights[first + up as usize])
                    }
                });
            }
        }
        (index as u32, is_new)
    }

    /// In order of index.
    pub fn keys(&self) -> impl Iterator<Item = MaskKey<usize>> {
        self.keys.iter().copied()
    }

    /// What a mask was asked for by.
    pub fn key<'a>(&self, index: u32, meta: &'a Metadata) -> MaskKey<&'a str> {
        match self.keys[index as usize] {
            MaskKey::All => MaskKey::All,
            MaskKey::Named(mask) => MaskKey::Named(&meta.masks[mask].name),
            MaskKey::Below(top) => MaskKey::Below(&meta.nodes[top].name),
        }
    }
}
