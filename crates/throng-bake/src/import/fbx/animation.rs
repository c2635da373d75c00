//! Imports takes as curves of lines and jumps.

use std::collections::HashMap;

use glam::DVec4;
use throng_asset::data::Channel;

use super::morphs::Shapes;
use super::{Scene, allocator, in_range, index_of, refusal, rotation};
use crate::curve::{Curve, Key, sorted_times};
use crate::error::{Checked, ensure, fail};
use crate::limits::{Budget, MAX_CLIP_SECONDS, MAX_KEYS};
use crate::source::{Clip, MorphTrack, Track, ordered_tracks};

/// How often a curve between keys that are far apart is sampled, and the most lines that it becomes.
const SAMPLES_PER_SECOND: f64 = 120.0;
const MOST_SEGMENTS: usize = 256;
/// How closely lines follow the weight of a shape in between.
const WEIGHT_TOLERANCE: f64 = 1e-3;

/// Every take that animates anything. Exporters add an empty one to most files.
pub(super) fn read_all(scene: &Scene<'_>, shapes: &Shapes<'_>) -> Checked<Vec<Clip>> {
    let keys = Budget::new(MAX_KEYS, "animation keys");
    let mut clips = Vec::new();
    for take in &scene.file.anim_stacks {
        let name = &*take.element.name;
        let clip = read(scene, shapes, take, &keys)
            .map_err(|error| error.within(format_args!("take {name:?}")))?;
        if clip.curves().next().is_some() {
            clips.push(clip);
        }
    }
    Ok(clips)
}

fn read(
    scene: &Scene<'_>,
    shapes: &Shapes<'_>,
    take: &ufbx::AnimStack,
    budget: &Budget,
) -> Checked<Clip> {
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        resample_rate: SAMPLES_PER_SECOND,
        max_keyframe_segments: MOST_SEGMENTS,
        step_handling: ufbx::BakeStepHandling::IdenticalTime,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene.file, &take.anim, options).map_err(refusal)?;
    // ufbx's own `trim_start_time` reads the scale of a scale helper at the wrong time.
    let start = baked.playback_time_begin;
    let mut tracks = Vec::new();
    for keys in &baked.nodes {
        let node = &scene.file.nodes[keys.typed_id as usize];
        let translations = keys
            .translation_keys
            .iter()
            .map(|key| (key.time - start, scene.translation(node, key.value).extend(0.0)));
        let rotations =
            keys.rotation_keys.iter().map(|key| (key.time - start, rotation(key.value).into()));
        let scales = keys
            .scale_keys
            .iter()
            .map(|key| (key.time - start, scene.scale(node, key.value).extend(0.0)));
        let curves = [
            curve(Channel::Translation, translations, budget)?,
            curve(Channel::Rotation, rotations, budget)?,
            curve(Channel::Scale, scales, budget)?,
        ];
        tracks.extend(
            curves.into_iter().flatten().map(|curve| Track { node: index_of(node), curve }),
        );
    }
    let morph_tracks = morph_tracks(shapes, &baked, budget)?;
    let mut clip = Clip {
        name: take.element.name.to_string(),
        tracks: ordered_tracks(tracks),
        morph_tracks,
        ..Clip::default()
    };
    clip.end = clip.key_times().fold(0.0, f32::max);
    // Some exporters give a take no range.
    let seconds =
        Some(baked.playback_duration as f32).filter(|&seconds| seconds > 0.0).unwrap_or(clip.end);
    ensure!(
        seconds <= MAX_CLIP_SECONDS,
        TooLarge,
        "it lasts {seconds} s; the limit is {MAX_CLIP_SECONDS} s"
    );
    clip.trim(0.0, seconds, 0.0);
    Ok(clip)
}

fn morph_tracks(
    shapes: &Shapes<'_>,
    baked: &ufbx::BakedAnim,
    budget: &Budget,
) -> Checked<Vec<MorphTrack>> {
    let percents: HashMap<u32, &ufbx::BakedProp> = (baked.elements.iter())
        .filter_map(|it| {
            Some((it.element_id, it.props.iter().find(|prop| prop.name == "DeformPercent")?))
        })
        .collect();
    let mut tracks = Vec::new();
    for (morph, shape) in shapes.0.iter().enumerate() {
        let keys =
            percents.get(&shape.channel.element.element_id).into_iter().flat_map(|prop| &prop.keys);
        let keys =
            keys.map(|key| (key.time - baked.playback_time_begin, DVec4::X * key.value.x / 100.0));
        let Some(channel) = curve(Channel::Translation, keys, budget)? else { continue };
        let times = sorted_times(channel.keys().iter().map(|key| key.seconds));
        let curve = Curve::linearized(Channel::Translation, &times, WEIGHT_TOLERANCE, |moment| {
            DVec4::X * shape.weight_at(channel.sample(moment).x)
        });
        ensure!(
            in_range(curve.keys().iter().map(|key| key.value.x)),
            Invalid,
            "a weight is out of range"
        );
        tracks.push(MorphTrack { morph, curve });
    }
    Ok(tracks)
}

fn curve(
    channel: Channel,
    keys: impl Iterator<Item = (f64, DVec4)>,
    budget: &Budget,
) -> Checked<Option<Curve>> {
    let mut curve: Option<Curve> = None;
    for (seconds, value) in keys {
        budget.spend(1)?;
        ensure!(
            in_range(value.to_array()) && in_range([seconds]),
            Invalid,
            "a key is out of range"
        );
        // Adding 0 turns -0 into 0, which sorts as it compares.
        let key = Key { seconds: seconds as f32 + 0.0, value };
        match &mut curve {
            Some(curve) if key.seconds >= curve.last().seconds => curve.line_to(key),
            Some(_) => fail!(Invalid, "its key times go backwards"),
            None => curve = Some(Curve::new(channel, key)),
        }
    }
    Ok(curve)
}
