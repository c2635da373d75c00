//! Cuts an order into batches where its material changes, and says why.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Source, SourceKind, Stretch, rank};
use crate::records::{KIND_GLYPH, KIND_IMAGE, KIND_MASK, KIND_TEXTURE, Quad};
use crate::{Atlas, Layer, Rect, SpriteMaterial};

/// Quads that take one draw.
#[derive(Clone, Debug)]
pub struct Batch {
    material: Option<SpriteMaterial>,
    quad_count: usize,
    broken_by: Option<BatchBreak>,
    /// Where its stretches end.
    pub(crate) end: usize,
}

impl Batch {
    /// The host's texture or shader, if it has one.
    pub fn material(&self) -> Option<&SpriteMaterial> {
        self.material.as_ref()
    }

    /// Its quads before culling. A set of markers counts as one.
    pub fn quad_count(&self) -> usize {
        self.quad_count
    }

    /// Why it is not part of the batch before. The first has no reason.
    pub fn broken_by(&self) -> Option<&BatchBreak> {
        self.broken_by.as_ref()
    }
}

/// What differs across a break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BreakCause {
    /// The shader, and perhaps the texture too.
    Shader,
    /// Only the texture.
    Texture,
    /// Nothing, but the two materials were made separately. Clones of one would join.
    Material,
}

/// Why two quads that follow one another are in different batches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchBreak {
    /// What differs.
    pub cause: BreakCause,
    /// The last quad of the batch before.
    pub before: QuadInfo,
    /// The first quad of the new batch.
    pub after: QuadInfo,
    /// The lowest batch id that has quads on both sides of the break.
    pub parted_id: Option<u16>,
}

impl BatchBreak {
    /// The reason in a sentence, with the images' names from `atlas`.
    pub fn explain(&self, atlas: &Atlas) -> String {
        let (after, before) = (self.after.describe(atlas), self.before.describe(atlas));
        let difference = match self.cause {
            BreakCause::Shader => "shader",
            BreakCause::Texture => "texture",
            BreakCause::Material => "material",
        };
        let parted = self.parted_id.map(|id| format!(", which parts batch id {id}"));
        format!("{after} needs another {difference} than {before}{}", parted.unwrap_or_default())
    }
}

/// One quad of a list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QuadInfo {
    /// The canvas's label when it was drawn.
    pub label: Option<Cow<'static, str>>,
    /// Its layer.
    pub layer: Layer,
    /// Its depth.
    pub depth: f32,
    /// Its material.
    pub material: Option<SpriteMaterial>,
    /// The rectangle around it, in its layer's coordinates. Markers have none.
    pub bounds: Option<Rect>,
    /// Its kind and its image.
    source: Option<(u32, u32)>,
}

impl QuadInfo {
    pub(super) fn new(sources: &[Source], index: u32, position: u32) -> Self {
        let (source, (key, ..)) = (&sources[index as usize], rank(sources, index, position));
        let (label, quad) = match &source.kind {
            SourceKind::Block(block) => {
                let slot = block.slot_at(position);
                let quad: Quad = bytemuck::cast(block.content.slots[slot as usize]);
                (block.content.labels.at(slot), Some(quad))
            }
            SourceKind::Markers { label, .. } => (label.as_ref(), None),
        };
        Self {
            label: label.cloned(),
            layer: key.layer(),
            depth: key.depth(),
            material: source.material_at(position).cloned(),
            bounds: quad.map(|quad| quad.bounds()),
            source: quad.map(|quad| (quad.flags & KIND_MASK, quad.source)),
        }
    }

    /// Says what and where it is, with its image's name from `atlas`.
    pub fn describe(&self, atlas: &Atlas) -> String {
        let mut text = match self.source {
            None => "markers".into(),
            Some((KIND_IMAGE, id)) => match atlas.name_of_id(id) {
                Some(name) => format!("sprite {name:?}"),
                None => "a sprite whose image was removed".into(),
            },
            Some((KIND_TEXTURE, _)) => "a texture".into(),
            Some((KIND_GLYPH, _)) => "text".into(),
            Some(_) => "a shape".into(),
        };
        text.extend(self.label.as_ref().map(|label| format!(" of {label:?}")));
        text += &format!(" (layer {}, depth {}", self.layer.number(), self.depth);
        let middle = self.bounds.map(Rect::center);
        text.extend(middle.map(|middle| format!(", at {:.0}, {:.0}", middle.x, middle.y)));
        text.extend(self.material.as_ref().map(|own| format!(", material {:?}", own.name())));
        text + ")"
    }
}

fn cause(before: Option<&SpriteMaterial>, after: Option<&SpriteMaterial>) -> BreakCause {
    let parts = |material: Option<&SpriteMaterial>| {
        let shader = material.and_then(|own| own.shader.as_ref()).map(|own| own.identity.key());
        (shader, material.and_then(|own| own.texture.clone()))
    };
    match (parts(before), parts(after)) {
        (before, after) if before.0 != after.0 => BreakCause::Shader,
        (before, after) if before.1 != after.1 => BreakCause::Texture,
        _ => BreakCause::Material,
    }
}

/// Splits stretches so that each has one material.
fn split(sources: &[Source], stretches: &mut Vec<Stretch>) {
    let changes = |source: u32| {
        sources[source as usize].block().map_or(&[][..], |block| &block.material_changes)
    };
    if (0..sources.len() as u32).all(|source| changes(source).is_empty()) {
        return;
    }
    for mut stretch in std::mem::take(stretches) {
        let changes = changes(stretch.source);
        let later = &changes[changes.partition_point(|&change| change <= stretch.start)..];
        for &change in later.iter().take_while(move |&&change| change < stretch.end) {
            stretches.push(Stretch { end: change, ..stretch });
            stretch.start = change;
        }
        stretches.push(stretch);
    }
}

pub(super) fn cut(sources: &[Source], stretches: &mut Vec<Stretch>) -> Vec<Batch> {
    split(sources, stretches);
    let mut batches: Vec<Batch> = Vec::new();
    for (index, stretch) in stretches.iter().enumerate() {
        let material = sources[stretch.source as usize].material_at(stretch.start);
        let quad_count = (stretch.end - stretch.start) as usize;
        if let Some(last) = batches.last_mut().filter(|last| last.material() == material) {
            (last.quad_count, last.end) = (last.quad_count + quad_count, index + 1);
            continue;
        }
        let broken_by = batches.last().map(|last| BatchBreak {
            cause: cause(last.material(), material),
            before: QuadInfo::new(
                sources,
                stretches[index - 1].source,
                stretches[index - 1].end - 1,
            ),
            after: QuadInfo::new(sources, stretch.source, stretch.start),
            parted_id: None,
        });
        batches.push(Batch { material: material.cloned(), quad_count, broken_by, end: index + 1 });
    }
    if batches.len() > 1 {
        note_parted_ids(sources, stretches, &mut batches);
    }
    batches
}

fn note_parted_ids(sources: &[Source], stretches: &[Stretch], batches: &mut [Batch]) {
    // The last batch in which each id was seen.
    let mut seen: FxHashMap<u16, usize> = FxHashMap::default();
    let mut current = 0;
    for (index, stretch) in stretches.iter().enumerate() {
        current += usize::from(index == batches[current].end);
        let mut note = |id: u16| {
            let earlier = seen.insert(id, current).unwrap_or(current);
            for batch in &mut batches[earlier + 1..=current] {
                if let Some(BatchBreak { parted_id, .. }) = &mut batch.broken_by {
                    *parted_id = Some(parted_id.map_or(id, |other| other.min(id)));
                }
            }
        };
        match &sources[stretch.source as usize].kind {
            SourceKind::Block(block) => {
                let ids = &block.id_stretches;
                let ids = &ids[ids.partition_point(|&(.., end)| end <= stretch.start)..];
                let within = ids.iter().take_while(|&&(_, start, _)| start < stretch.end);
                within.for_each(|&(id, ..)| note(id));
            }
            SourceKind::Markers { key, .. } if key.batch_id() != 0 => note(key.batch_id()),
            SourceKind::Markers { .. } => {}
        }
    }
}
