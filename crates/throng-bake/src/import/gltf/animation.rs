//! Imports animations as curves of lines and jumps.

use glam::DVec4;
use throng_asset::data::Channel;

use super::accessor::Reader;
use super::document::{Animation, AnimationSampler, check_count, lookup};
use super::extras;
use crate::curve::{Curve, Key, share_between};
use crate::error::{Checked, ensure, fail};
use crate::limits::{Budget, MAX_CLIP_SECONDS, MAX_KEYS};
use crate::source::{Clip, Source, Track, ordered_tracks};

/// How closely lines follow a cubic rotation.
const CUBIC_TOLERANCE_RADIANS: f64 = 3e-5;
/// How closely lines follow any other cubic, as a share of how far it ranges.
const CUBIC_TOLERANCE_SHARE: f64 = 1e-5;

/// Adds the file's animations to `source`. `new_index` says where each of the file's nodes went.
pub(super) fn read_all(
    reader: &Reader<'_>,
    new_index: &[usize],
    source: &mut Source,
) -> Checked<()> {
    let importer = Importer { reader, new_index, keys: Budget::new(MAX_KEYS, "animation keys") };
    let mut morphing = Vec::new();
    for (index, animation) in reader.document.animations.iter().enumerate() {
        let mut clip = Clip { name: animation.name.clone(), ..Clip::default() };
        let label = clip.label(index);
        let morphs = importer.read(animation, &mut clip).map_err(|error| error.within(&label))?;
        extras::read_into_clip(&animation.extras, &mut clip, |cause| {
            source.warnings.push(format!("{label}: {cause}"));
        });
        morphing.extend(morphs.then_some(label));
        source.clips.push(clip);
    }
    if !morphing.is_empty() {
        source.warnings.push(format!(
            "animated morph targets are not baked, and hold their default weights in {}",
            morphing.join(", ")
        ));
    }
    Ok(())
}

struct Importer<'a> {
    reader: &'a Reader<'a>,
    new_index: &'a [usize],
    keys: Budget,
}

impl Importer<'_> {
    /// Fills in the clip's tracks and times, and says whether it also moves morph weights.
    fn read(&self, animation: &Animation, clip: &mut Clip) -> Checked<bool> {
        let (mut start, mut end) = (f32::INFINITY, f32::NEG_INFINITY);
        let (mut tracks, mut morphs) = (Vec::new(), false);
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
                    tracks.push(Track { node, curve: self.curve(sampler, channel, &times)? })
                }
                None => morphs |= self.leaves_default_weights(sampler, file_node)?,
            }
        }
        clip.tracks = ordered_tracks(tracks);
        if start <= end {
            (clip.start, clip.end) = (start, end);
        }
        if clip.start < 0.0 {
            clip.trim(0.0, clip.end.max(0.0), 0.0);
        }
        Ok(morphs)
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

    fn curve(&self, sampler: &AnimationSampler, channel: Channel, times: &[f32]) -> Checked<Curve> {
        let is_rotation = channel == Channel::Rotation;
        let rows = self.reader.floats(sampler.output, &[if is_rotation { 4 } else { 3 }])?;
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

    fn leaves_default_weights(
        &self,
        sampler: &AnimationSampler,
        file_node: usize,
    ) -> Checked<bool> {
        let document = self.reader.document;
        let node = &document.nodes[file_node];
        let Some(mesh) = node.mesh.and_then(|mesh| document.meshes.get(mesh)) else {
            return Ok(false);
        };
        let defaults = node.weights.as_ref().unwrap_or(&mesh.weights);
        let targets = mesh.primitives.first().map_or(0, |primitive| primitive.targets.len()).max(1);
        let per_key = if sampler.interpolation.as_deref() == Some("CUBICSPLINE") { 3 } else { 1 };
        let weights = self.reader.floats(sampler.output, &[1])?.numbers;
        let keys = weights.chunks(targets).skip(per_key / 2).step_by(per_key);
        let default = |target: usize| defaults.get(target).copied().unwrap_or(0.0);
        Ok(keys
            .flat_map(|key| key.iter().enumerate())
            .any(|(i, weight)| (weight - default(i)).abs() > 1e-3))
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
