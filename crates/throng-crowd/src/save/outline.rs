//! How a save refers to a model: by the names and times that its units' state depends on.

use serde::{Deserialize, Serialize};
use throng_asset::Model;
use throng_asset::data::{self, ClipData, EventData, LocalPose, Metadata, ModelData, Span};

use crate::cache::ModelCache;
use crate::models::ModelEntry;
use crate::playback::Timelines;
use crate::pose::MaskKey;
use crate::{ModelId, ModelShadows};

/// Most weights in all of a model's masks.
const MAX_MASK_WEIGHTS: usize = 1 << 24;

#[derive(PartialEq, Serialize, Deserialize)]
struct ClipOutline<'a> {
    name: &'a str,
    is_looping: bool,
    has_root_motion: bool,
    /// Of its first key and its last.
    seconds: [f32; 2],
    #[serde(borrow)]
    events: Vec<(&'a str, f32)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Outline<'a> {
    clips: Vec<ClipOutline<'a>>,
    /// Each with its parent.
    nodes: Vec<(&'a str, Option<u32>, LocalPose)>,
    /// Each with its node.
    sockets: Vec<(&'a str, u32, glam::Affine3A)>,
    parts: Vec<&'a str>,
    masks: Vec<&'a str>,
    morph_count: u16,
    settable_morphs: Vec<&'a str>,
    regions: Vec<&'a str>,
    skins: Vec<&'a str>,
    outfits: Vec<(&'a str, Vec<&'a str>)>,
}

impl<'a> Outline<'a> {
    fn of(model: &'a Model) -> Self {
        let meta = &model.data().meta;
        let clip = |clip: &'a ClipData| ClipOutline {
            name: &clip.name,
            is_looping: clip.looping,
            has_root_motion: clip.root_keys.count > 0,
            seconds: [clip.start, clip.duration],
            events: clip.events.iter().map(|event| (&event.name[..], event.time)).collect(),
        };
        let outfit = |it: &'a data::OutfitData| {
            (&it.name[..], it.options.iter().map(|it| &it.name[..]).collect())
        };
        Self {
            clips: meta.clips.iter().map(clip).collect(),
            nodes: meta.nodes.iter().map(|it| (&it.name[..], it.parent, it.rest)).collect(),
            sockets: meta
                .sockets
                .iter()
                .map(|it| (&it.name[..], it.node, it.node_from_socket))
                .collect(),
            parts: model.parts().collect(),
            masks: model.masks().collect(),
            morph_count: meta.morphs.len() as u16,
            settable_morphs: model.settable_morphs().collect(),
            regions: model.regions().collect(),
            skins: model.skins().collect(),
            outfits: meta.outfits.iter().map(outfit).collect(),
        }
    }

    fn is_sound(&self) -> bool {
        let is_clip = |ClipOutline { seconds: [start, end], events, .. }: &ClipOutline<'_>| {
            (0.0..=*end).contains(start)
                && *end <= data::MAX_CLIP_SECONDS
                && events.iter().all(|(_, time)| (0.0..=*end).contains(time))
        };
        let option_counts = self.outfits.iter().map(|(_, options)| options.len());
        self.clips.len() <= data::MAX_CLIPS
            && self.clips.iter().all(is_clip)
            && !self.nodes.is_empty()
            && self.nodes.iter().zip(0..).all(|((_, parent, rest), node)| {
                *parent < Some(node) && rest.to_affine().is_finite()
            })
            && self
                .sockets
                .iter()
                .all(|(_, node, offset)| (*node as usize) < self.nodes.len() && offset.is_finite())
            && self.parts.len() <= data::MAX_PARTS
            && self.masks.len().saturating_mul(self.nodes.len()) <= MAX_MASK_WEIGHTS
            && self.settable_morphs.len() <= data::MAX_MORPH_CONTROLS
            && self.regions.len() <= data::MAX_REGIONS
            && (1..=data::MAX_SKINS).contains(&self.skins.len())
            && option_counts.clone().all(|count| (2..=data::MAX_OUTFIT_OPTIONS).contains(&count))
            && option_counts.map(|count| u64::from(count.next_power_of_two().ilog2())).sum::<u64>()
                <= data::OUTFIT_BITS.into()
    }

    /// A model with no mesh, whose clips hold the rest pose: enough to be replaced by a new bake.
    fn stand_in(&self) -> Model {
        let owned = |names: &[&str]| Vec::from_iter(names.iter().map(|&name| name.into()));
        let clip = |clip: &ClipOutline<'_>| ClipData {
            name: clip.name.into(),
            looping: clip.is_looping,
            start: clip.seconds[0],
            duration: clip.seconds[1],
            frames: Span::new(0..1),
            events: clip
                .events
                .iter()
                .map(|&(name, time)| EventData { name: name.into(), time, ..Default::default() })
                .collect(),
            ..Default::default()
        };
        let socket = |&(name, node, offset): &(&str, u32, glam::Affine3A)| data::SocketData {
            name: name.into(),
            node,
            node_from_socket: offset,
            bone: 0,
            bind_from_socket: offset,
        };
        let outfit = |(name, options): &(&str, Vec<&str>)| data::OutfitData {
            name: (*name).into(),
            options: owned(options)
                .into_iter()
                .map(|name| data::OutfitOption { name, parts: Vec::new() })
                .collect(),
        };
        let weights = || vec![0.0; self.nodes.len()];
        let meta = Metadata {
            clips: self.clips.iter().map(clip).collect(),
            nodes: self
                .nodes
                .iter()
                .map(|&(name, parent, rest)| data::NodeData { name: name.into(), parent, rest })
                .collect(),
            sockets: self.sockets.iter().map(socket).collect(),
            parts: owned(&self.parts),
            masks: owned(&self.masks)
                .into_iter()
                .map(|name| data::MaskData { name, weights: weights() })
                .collect(),
            morphs: vec![Default::default(); self.morph_count.into()],
            morph_controls: owned(&self.settable_morphs),
            regions: owned(&self.regions)
                .into_iter()
                .map(|name| data::RegionData { name, ..Default::default() })
                .collect(),
            own_skin: Some(self.skins[0].into()),
            skins: owned(&self.skins[1..])
                .into_iter()
                .map(|name| data::SkinData { name, ..Default::default() })
                .collect(),
            outfits: self.outfits.iter().map(outfit).collect(),
            levels: vec![Default::default()],
            ..Default::default()
        };
        Model::unchecked(ModelData { meta, frames: vec![Default::default()], ..Default::default() })
    }
}

/// A model, and what the crowd has set for it.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct SavedModel<'a> {
    pub name: &'a str,
    pub generation: u32,
    revision: u64,
    outline: Outline<'a>,
    clip_keys: Vec<(&'a str, u16)>,
    muted_events: Vec<&'a str>,
    masks: Vec<MaskKey<usize>>,
    /// Whether it casts and receives, and its coarsest casting level.
    shadows: (bool, bool, Option<u8>),
}

impl<'a> SavedModel<'a> {
    pub fn of(entry: &'a ModelEntry) -> Self {
        let (shadows, level) = (entry.shadows, entry.shadows.coarsest_casting_level());
        Self {
            name: entry.model.name(),
            generation: entry.id.generation,
            revision: entry.revision,
            outline: Outline::of(&entry.model),
            clip_keys: entry.keys.iter().map(|(name, nth)| (&name[..], *nth as u16)).collect(),
            muted_events: entry.muted_events.iter().map(String::as_str).collect(),
            masks: entry.masks.keys().collect(),
            shadows: (shadows.casts(), shadows.receives(), level.map(|it| it.min(255) as u8)),
        }
    }

    /// Whether units can go on with this model just as they were.
    pub fn is_like(&self, model: &Model) -> bool {
        self.outline == Outline::of(model)
    }

    /// Its entry at `index`: of `held`'s model if it is like that, or else of a stand-in.
    pub fn restored(&self, index: u32, held: &ModelEntry) -> Option<ModelEntry> {
        let muted = self.muted_events.iter().map(|&name| name.into()).collect();
        let model = if self.is_like(&held.model) {
            let timelines = Timelines::new(&held.model.data().meta.clips, &muted);
            (held.model.clone(), ModelCache { timelines, ..held.cache.clone() })
        } else {
            let model = self.outline.is_sound().then(|| self.outline.stand_in())?;
            (model.clone(), ModelCache::new(model.data(), &muted))
        };
        let id = ModelId { index, generation: self.generation };
        let keys = self.clip_keys.iter().map(|&(name, nth)| (name.into(), nth.into())).collect();
        let mut entry = ModelEntry::new((id, self.revision, held.origin), model, (keys, muted));
        let (casts, receives, level) = self.shadows;
        let shadows = ModelShadows::new().cast(casts).receive(receives);
        entry.shadows = level.map_or(shadows, |level| shadows.cast_to_level(level.into()));
        let meta = &entry.model.data().meta;
        (self.masks.len().saturating_mul(meta.nodes.len()) <= MAX_MASK_WEIGHTS).then_some(())?;
        for &key in &self.masks {
            let exists = match key {
                MaskKey::All => true,
                MaskKey::Named(mask) => mask < meta.masks.len(),
                MaskKey::Below(node) => node < meta.nodes.len(),
            };
            exists.then(|| entry.masks.index_of(key, meta))?;
        }
        Some(entry)
    }
}
