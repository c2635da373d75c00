//! Imports animations as curves of lines and jumps.

use std::collections::BTreeMap;

use glam::DVec4;
use throng_asset::data::Channel;

use super::accessor::{Reader, Rows};
use super::document::{Animation, AnimationSampler, check_count, lookup};
use super::{extras, morphs};
use crate::curve::{Curve, Key, share_between};
use crate::error::{Checked, ensure, fail};
use crate::limits::{Budget, MAX_CLIP_SECONDS, MAX_KEYS};
use crate::source::{Clip, Morph, MorphTrack, Source, Track, ordered_tracks};

/// How closely lines follow a cubic rotation.
const CUBIC_TOLERANCE_RADIANS: f64 = 3e-5;
/// How closely lines follow any other cubic, as a share of how far it ranges.
const CUBIC_TOLERANCE_SHARE: f64 = 1e-5;

/// Adds the file's morph targets and animations to `source`. `new_index` says where each of the file's
/// nodes went. Returns the names of the clips with channels of `KHR_animation_pointer`.
pub(super) fn read_all(
    reader: &Reader<'_>,
    new_index: &[usize],
    source: &mut Source,
) -> Checked<Vec<String>> {
    source.morphs = morphs::read_all(reader.document, new_index)?;
    let importer = Importer {
        reader,
        new_index,
        morphs: &source.morphs,
        keys: Budget::new(MAX_KEYS, "animation keys"),
    };
    let mut with_pointers = Vec::new();
    for (index, animation) in reader.document.animations.iter().enumerate() {
        let mut clip = Clip { name: animation.name.clone(), ..Clip::default() };
        let label = clip.label(index);
        importer.read(animation, &mut clip).map_err(|error| error.within(&label))?;
        extras::read_into_clip(&animation.extras, &mut clip, |cause| {
            source.warnings.push(format!("{label}: {cause}"));
        });
        let has_pointer = animation.channels.iter().any(|channel| channel.target.path == "pointer");
        with_pointers.extend(has_pointer.then_some(label));
        source.clips.push(clip);
    }
    Ok(with_pointers)
}

struct Importer<'a> {
    reader: &'a Reader<'a>,
    new_index: &'a [usize],
    morphs: &'a [Morph],
    keys: Budget,
}

impl Importer<'_> {
    /// Fills in the clip's tracks and times.
    fn read(&self, animation: &Animation, clip: &mut Clip) -> Checked<()> {
        let (mut start, mut end) = (f32::INFINITY, f32::NEG_INFINITY);
        let (mut tracks, mut morph_curves) = (Vec::new(), BTreeMap::new());
        for given in &animation.channels {
            // The specification says to ignore a channel without a node.
            let Some(file_node) = given.target.node else { continue };
            let node = *lookup(self.new_index, file_node, "node")?;
            let sampler = lookup(&animation.samplers, given.sampler, "sampler")?;
            let channel = match given.target.path.as_str() {
                "translation" => Some(Channel::Translation),
                "rotation" => Some(Channel::Rotation),
                "scale" => Some(Channel::Scale),
                "weights" => None,
                "pointer" => continue,
                other => fail!(Invalid, "{other:?} is not a property that a channel can animate"),
            };
            let times = self.times(sampler)?;
            let (Some(&first), Some(&last)) = (times.first(), times.last()) else { continue };
            (start, end) = (start.min(first), end.max(last));
            match channel {
                Some(channel) => {
                    let width = if channel == Channel::Rotation { 4 } else { 3 };
                    let rows = self.reader.floats(sampler.output, &[width])?;
                    tracks
                        .push(Track { node, curve: self.curve(sampler, channel, &times, &rows)? });
                }
                None => morph_curves.extend(self.morph_curves(sampler, node, &times)?),
            }
        }
        clip.tracks = ordered_tracks(tracks);
        clip.morph_tracks =
            morph_curves.into_iter().map(|(morph, curve)| MorphTrack { morph, curve }).collect();
        if start <= end {
            (clip.start, clip.end) = (start, end);
        }
        if clip.start < 0.0 {
            clip.trim(0.0, clip.end.max(0.0), 0.0);
        }
        Ok(())
    }

    fn times(&self, sampler: &AnimationSampler) -> Checked<Vec<f32>> {
        check_count(self.reader.document, sampler.input, MAX_KEYS, "keys")?;
        let mut times = self.reader.floats(sampler.input, &[1])?.numbers;
        ensure!(
            times.is_sorted(),
            Invalid,
            "the key times in accessor {} go backwards",
            sampler.input
        );
        if let Some(far) = times.iter().find(|seconds| seconds.abs() > MAX_CLIP_SECONDS) {
            fail!(TooLarge, "it has a key at {far} s; the limit is {MAX_CLIP_SECONDS} s");
        }
        // Turns -0 into 0, which sorts as it compares.
        times.iter_mut().for_each(|seconds| *seconds += 0.0);
        Ok(times)
    }

    fn curve(
        &self,
        sampler: &AnimationSampler,
        channel: Channel,
        times: &[f32],
        rows: &Rows<f32>,
    ) -> Checked<Curve> {
        let is_rotation = channel == Channel::Rotation;
        let row = |index: usize| {
            let row = &rows.numbers[index * rows.width..][..rows.width];
            DVec4::from(std::array::from_fn(|i| row.get(i).map_or(0.0, |&x| f64::from(x))))
        };
        let interpolation = sampler.interpolation.as_deref().unwrap_or("LINEAR");
        let per_key = match interpolation {
            "LINEAR" | "STEP" => 1,
            "CUBICSPLINE" => 3,
            other => fail!(Invalid, "{other:?} is not an interpolation"),
        };
        ensure!(
            rows.len() == times.len() * per_key,
            Invalid,
            "accessor {} has {} values for {} {interpolation} keys",
            sampler.output,
            rows.len(),
            times.len()
        );
        let key = |index: usize| {
            let value = row(index * per_key + per_key / 2);
            let Some(value) = (if is_rotation { value.try_normalize() } else { Some(value) })
            else {
                fail!(Invalid, "accessor {} holds a quaternion of no length", sampler.output);
            };
            Ok(Key { seconds: times[index], value })
        };

        let mut curve = Curve::new(channel, key(0)?);
        let tolerance = match channel {
            Channel::Rotation => CUBIC_TOLERANCE_RADIANS,
            _ if per_key == 1 => 0.0,
            _ => CUBIC_TOLERANCE_SHARE * cubic_range(times, row),
        };
        for index in 1..times.len() {
            let (key, keys_before) = (key(index)?, curve.keys().len());
            let (from, to) = (times[index - 1], times[index]);
            match interpolation {
                "STEP" => curve.step_to(key),
                "CUBICSPLINE" if from < to => {
                    let controls =
                        [-2, -1, 0, 1].map(|at| row((3 * index).wrapping_add_signed(at)));
                    curve.bend_to(key, tolerance, &|seconds| {
                        let value = hermite(
                            controls,
                            f64::from(to - from),
                            share_between(from, to, seconds),
                        );
                        if is_rotation { value.normalize_or(key.value) } else { value }
                    });
                }
                _ => curve.line_to(key),
            }
            self.keys.spend(curve.keys().len() - keys_before)?;
        }
        Ok(curve)
    }

    /// The curve of each morph target of a node. A key holds the weights of them all.
    fn morph_curves(
        &self,
        sampler: &AnimationSampler,
        node: usize,
        times: &[f32],
    ) -> Checked<Vec<(usize, Curve)>> {
        let (morphs, weights) =
            (morphs::of_node(self.morphs, node), self.reader.floats(sampler.output, &[1])?.numbers);
        let curve = |(target, morph): (usize, usize)| {
            let numbers = weights.iter().skip(target).step_by(morphs.len()).copied().collect();
            Ok((
                morph,
                self.curve(sampler, Channel::Translation, times, &Rows { width: 1, numbers })?,
            ))
        };
        morphs.clone().enumerate().map(curve).collect()
    }
}

/// Roughly how far a cubic gets from its first key. Its rows are in-tangent, value, out-tangent.
fn cubic_range(times: &[f32], row: impl Fn(usize) -> DVec4) -> f64 {
    let reach = |index: usize| {
        let tangent = row(3 * index - 1).length().max(row(3 * index).length());
        row(3 * index + 1).distance(row(1)) + tangent * f64::from(times[index] - times[index - 1])
    };
    // The floor keeps rounding noise on a still curve from becoming keys.
    (1..times.len()).map(reach).fold(1e-2 * row(1).length(), f64::max)
}

fn hermite([from, out_tangent, in_tangent, to]: [DVec4; 4], span_seconds: f64, u: f64) -> DVec4 {
    let tangents = out_tangent * (u * (u - 1.0).powi(2)) + in_tangent * (u * u * (u - 1.0));
    from + (to - from) * (u * u * (3.0 - 2.0 * u)) + tangents * span_seconds
}
