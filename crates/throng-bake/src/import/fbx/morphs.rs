//! Blend shapes. Each shape of a channel, those in between too, is a morph target of its own.

use super::{in_range, index_of};
use crate::error::{Checked, ensure};
use crate::limits::{Budget, MAX_PRIMITIVES};
use crate::source::Morph;

/// In the order of the source's morph targets.
pub(super) struct Shapes<'a>(pub Vec<Shape<'a>>);

pub(super) struct Shape<'a> {
    pub morph: Morph,
    pub channel: &'a ufbx::BlendChannel,
    pub key: &'a ufbx::BlendKeyframe,
}

impl<'a> Shapes<'a> {
    pub fn new(file: &'a ufbx::Scene) -> Checked<Self> {
        let (mut shapes, budget) =
            (Vec::new(), Budget::new(MAX_PRIMITIVES, "primitives and morph targets"));
        for node in &file.nodes {
            let first = shapes.len();
            for deformer in node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers) {
                let prefix = format!("{}.", deformer.element.name);
                for channel in &deformer.channels {
                    budget.spend(channel.keyframes.len())?;
                    let name =
                        channel.element.name.strip_prefix(&prefix).unwrap_or(&channel.element.name);
                    for (place, key) in channel.keyframes.iter().enumerate() {
                        ensure!(
                            in_range([key.target_weight, key.effective_weight]),
                            Invalid,
                            "a weight of blend shape {name:?} is out of range"
                        );
                        let is_last = place + 1 == channel.keyframes.len();
                        let name =
                            Some(if is_last { name.into() } else { format!("{name}.{place}") });
                        let morph = Morph {
                            node: index_of(node),
                            index: shapes.len() - first,
                            name,
                            default: key.effective_weight as f32,
                        };
                        shapes.push(Shape { morph, channel, key });
                    }
                }
            }
        }
        Ok(Self(shapes))
    }

    pub fn morphs(&self) -> Vec<Morph> {
        self.0.iter().map(|shape| shape.morph.clone()).collect()
    }
}

impl Shape<'_> {
    /// Its weight when its channel has this one: 1 at its own key, and 0 at those on either side.
    pub fn weight_at(&self, channel_weight: f64) -> f64 {
        let mut stops =
            Vec::from_iter(self.channel.keyframes.iter().map(|key| key.target_weight).chain([0.0]));
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        // The outermost stretches go on past their ends.
        let after =
            stops.partition_point(|&stop| stop <= channel_weight).max(1).min(stops.len() - 1);
        let (from, to) = (stops[after.saturating_sub(1)], stops[after]);
        let share = if to > from { (channel_weight - from) / (to - from) } else { 1.0 };
        match self.key.target_weight {
            own if own == to => share,
            own if own == from => 1.0 - share,
            _ => 0.0,
        }
    }
}
