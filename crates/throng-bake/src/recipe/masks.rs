//! A recipe's `[[mask]]` entries: reading them, and giving each node its weight.

use throng_asset::data::MaskData;

use super::Recipe;
use super::table::{Located, Parsed, Value};
use crate::BakeError;
use crate::source::Node;

pub(super) struct MaskEntry {
    name: Located<String>,
    /// Each holds for the joints below it too, as far as the next that is listed.
    weights: Vec<(Located<String>, f32)>,
}

impl MaskEntry {
    pub fn parse(value: Value<'_>) -> Parsed<Self> {
        let table = value.table(&["name", "joints", "except", "weights"])?;
        let name = table.required("name", Value::name)?;
        let mut weights = Vec::new();
        for (key, weight) in [("joints", 1.0), ("except", 0.0)] {
            weights.extend(table.list(key, Value::name)?.into_iter().map(|joint| (joint, weight)));
        }
        weights.extend(
            table.optional("weights", |value| value.named(Value::share))?.unwrap_or_default(),
        );
        if weights.iter().all(|&(_, weight)| weight == 0.0) {
            return Err(table.error("holds no joint; give it `joints` or `weights`"));
        }
        Ok(Self { name, weights })
    }
}

impl Recipe {
    pub(super) fn masks(&self, nodes: &[Node]) -> Result<Vec<MaskData>, BakeError> {
        let mut masks: Vec<MaskData> = Vec::new();
        for MaskEntry { name: Located { value: name, line }, weights } in &self.masks {
            if name.is_empty() || masks.iter().any(|mask| mask.name == *name) {
                let cause =
                    format!("each mask needs a `name` of its own, and {name:?} is taken or empty");
                return Err(self.error(*line, cause));
            }
            let mut listed = vec![None; nodes.len()];
            for (joint, weight) in weights {
                for node in self.nodes_named(std::slice::from_ref(joint), nodes)? {
                    if listed[node].replace(*weight).is_some_and(|earlier| earlier != *weight) {
                        let cause = format!("mask {name:?} gives {:?} two weights", joint.value);
                        return Err(self.error(joint.line, cause));
                    }
                }
            }
            let mut weights: Vec<f32> = Vec::with_capacity(nodes.len());
            for (node, own) in nodes.iter().zip(listed) {
                weights.push(own.or(node.parent.map(|parent| weights[parent])).unwrap_or(0.0));
            }
            masks.push(MaskData { name: name.clone(), weights });
        }
        Ok(masks)
    }

    /// Every node with one of these names, since a mesh is often named after its joint.
    pub(super) fn nodes_named(
        &self,
        names: &[Located<String>],
        nodes: &[Node],
    ) -> Result<Vec<usize>, BakeError> {
        let mut found = Vec::new();
        for name in names {
            let first = self.find("joint", name, nodes.iter().map(|node| node.name.as_str()))?;
            found.extend((first..nodes.len()).filter(|&node| nodes[node].name == name.value));
        }
        Ok(found)
    }
}
