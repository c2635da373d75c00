//! Vertices that have more than four weights, or that morph.
//!
//! Such a vertex has no weights of its own. In place of its bones it has an address and its number of
//! deltas. There lie two words, each of four bones, their weights and a factor on those, and then
//! a word for each delta.

use std::borrow::Cow;

use half::f16;
use throng_asset::data::{ExtraWeights, ModelData, MorphDelta, Vertex};

use super::records::Words;
use crate::abi::{CONTROL_SHIFT, Word};

/// The index of each, with what makes it long.
fn all_of(data: &ModelData) -> impl Iterator<Item = (usize, ExtraWeights, &[MorphDelta])> {
    let finest = data.meta.levels[0].vertices.first as usize;
    (0..data.vertices.len()).filter_map(move |index| {
        let extra = data.extra_weights.get(index.wrapping_sub(finest)).copied().unwrap_or_default();
        let deltas = data.deltas_of(index);
        (extra.weights[0] > 0 || !deltas.is_empty()).then_some((index, extra, deltas))
    })
}

/// The words that [`push`] adds.
pub(super) fn word_count(data: &ModelData) -> usize {
    all_of(data).map(|(_, _, deltas)| 2 + deltas.len()).sum()
}

/// Adds their words, and gives all of the model's vertices as the shaders take them.
pub(super) fn push<'a>(tables: &mut Words, data: &'a ModelData) -> Cow<'a, [Vertex]> {
    let weights_word = |bones: [u16; 4], weights: [u8; 4], factor: f32| -> Word {
        let [first, second]: [u32; 2] = bytemuck::cast(bones);
        [first, second, u32::from_le_bytes(weights), factor.to_bits()]
    };
    let delta_word = |delta: &MorphDelta| -> Word {
        let morph = &data.meta.morphs[delta.morph as usize];
        let [a, b, c]: [u32; 3] = bytemuck::cast([delta.position, delta.normal]);
        let control = morph.control.map_or(0, |control| u32::from(control) + 1);
        let default = u32::from(f16::from_f32(morph.default).to_bits());
        [a, b, c, delta.morph | control << CONTROL_SHIFT | default << 16]
    };
    let mut vertices = Cow::Borrowed(&data.vertices[..]);
    for (index, extra, deltas) in all_of(data) {
        let share: f32 = extra.influences().map(|(_, weight)| weight).sum();
        let vertex = &mut vertices.to_mut()[index];
        let weights = [
            weights_word(vertex.bones, vertex.weights, 1.0 - share),
            weights_word(extra.bones, extra.weights, 1.0),
        ];
        let address = tables.push(weights.into_iter().chain(deltas.iter().map(delta_word)));
        (vertex.bones, vertex.weights) = (bytemuck::cast([address, deltas.len() as u32]), [0; 4]);
    }
    vertices
}
