//! Chooses the morph targets to bake: those that a clip animates or a game can set.

use std::collections::HashMap;

use glam::DVec4;
use throng_asset::data::{MAX_MORPHS, ModelData, MorphData};

use crate::error::{Checked, ensure};
use crate::parts::Layout;
use crate::source::Source;

/// Drops all other morph targets from `source`, and has the weights of these count from their defaults.
pub(crate) fn select(
    source: &mut Source,
    layout: &Layout,
    controls: &[String],
) -> Checked<Vec<MorphData>> {
    let mut morphs = Vec::from_iter(source.morphs.iter().map(|morph| {
        let control = controls.iter().position(|name| *name == morph.label());
        let ends = control.map_or([0.0; 2], |_| [-morph.default, 1.0 - morph.default]);
        let range = [ends[0].min(0.0), ends[1].max(0.0)];
        MorphData { node: 0, control: control.map(|it| it as u8), default: morph.default, range }
    }));
    for clip in &mut source.clips {
        clip.morph_tracks.retain_mut(|track| {
            let moves = source.morphs[track.morph].is_moved_by(&track.curve);
            let MorphData { default, range: [low, high], .. } = &mut morphs[track.morph];
            track.curve = track.curve.mapped(|value| value - DVec4::X * f64::from(*default));
            for key in track.curve.keys().iter().filter(|_| moves) {
                (*low, *high) = (low.min(key.value.x as f32), high.max(key.value.x as f32));
            }
            moves
        });
    }

    let mut shows = vec![false; morphs.len()];
    for offset in layout.primitives(source).flat_map(|(_, primitive)| &primitive.offsets) {
        shows[offset.morph as usize] = true;
    }
    let kept =
        Vec::from_iter((0..morphs.len()).filter(|&it| shows[it] && morphs[it].strongest() > 0.0));
    let count = kept.len();
    ensure!(
        count <= MAX_MORPHS,
        TooLarge,
        "it uses {count} morph targets; the limit is {MAX_MORPHS}"
    );
    let renumbered = |morph: usize| kept.binary_search(&morph).ok();
    for primitive in source.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.offsets.retain_mut(|offset| {
            renumbered(offset.morph as usize).map(|new| offset.morph = new as u32).is_some()
        });
    }
    for clip in &mut source.clips {
        clip.morph_tracks
            .retain_mut(|track| renumbered(track.morph).map(|new| track.morph = new).is_some());
    }
    Ok(kept.iter().map(|&morph| morphs[morph]).collect())
}

/// Gives each morph target the node that carries most of what it moves, so that a smile goes with a
/// layer that acts on the head.
pub(crate) fn choose_nodes(data: &mut ModelData) {
    let mut loads: Vec<HashMap<u32, f32>> = vec![HashMap::new(); data.meta.morphs.len()];
    for delta in &data.morph_deltas {
        for (bone, weight) in data.vertices[delta.vertex as usize].influences() {
            let load = loads[delta.morph as usize].entry(data.meta.bones[bone].node).or_default();
            *load += weight * delta.offsets()[0].length();
        }
    }
    for (morph, loads) in data.meta.morphs.iter_mut().zip(loads) {
        let heaviest = loads.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
        morph.node = heaviest.map_or(data.meta.bones[0].node, |(node, _)| node);
    }
}
