//! Bakes clips: their frames, local tracks, root motion, bounds and measured error.

mod clusters;
mod extent;
mod frames;
mod input;
mod looping;
mod poses;
mod probes;
mod rig;
mod root;
mod sample;
mod stride;
mod tracks;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use throng_asset::data::{Channel, ClipData, Frame, ModelData, RootKey, Span};

pub(crate) use clusters::most_stretch;
pub(crate) use poses::{SAMPLED_POSES, SampledPoses};
pub(crate) use rig::Rig;
pub(crate) use tracks::{Tolerances, drop_still_tracks};

use crate::cache::{BakeCache, reuse_or_try};
use crate::curve::{Curve, Key};
use crate::error::Checked;
use crate::mesh::SkinPoint;
use crate::progress::{Reporter, Stage};
use crate::source::{Clip, Track};
use clusters::Clusters;
use extent::Extent;
use frames::Frames;
use input::Input;
use looping::Seam;
use probes::Probes;
use sample::{Pose, Sampler};
use stride::Soles;

/// Half floats are about this accurate, as a share of the diagonal; no frames are spent on less.
const LEAST_BUDGET: f32 = 1e-4;
/// Vertices skinned to check one choice of frames against the whole mesh, worst moments first.
const CHECKED_VERTICES: usize = 500_000;
const LEAST_CHECKED_MOMENTS: usize = 8;
/// Times that a clip's frames are chosen, each with the vertices that the last choice let down.
const MOST_ROUNDS: usize = 5;

/// Adds the rest pose and every clip to `data`, whose sockets are already there.
///
/// `max_error` is a share of the diagonal, and `points` are those of level 0.
pub(crate) fn bake(
    rig: &Rig<'_>,
    clips: &[Clip],
    points: &[SkinPoint],
    tolerances: &Tolerances,
    max_error: f32,
    (cache, progress): (Option<&BakeCache>, &Reporter),
    data: &mut ModelData,
) -> Checked<()> {
    let bind_diagonal = (rig.diagonal / rig.pose_scale) as f32;
    let baker = ClipBaker {
        rig,
        points,
        tolerances,
        probes: Probes::new(points, &data.meta.sockets, rig.bones.len(), bind_diagonal),
        clusters: Clusters::new(points),
        trunk: root::trunk(rig, points),
        budget: max_error.max(LEAST_BUDGET) * rig.diagonal as f32,
        matrix_count: AtomicUsize::new(0),
    };
    let rest = baker.bake(&Clip::default()).map_err(|error| error.within("the rest pose"))?;
    store_frames(&rest.poses, data);
    (data.meta.rest_radius, data.meta.max_error) = (rest.extent.radius, rest.error);

    let steps = progress.begin(Stage::Clips, 0.0..1.0, clips.len());
    let input = Input { rig, clips, points, sockets: &data.meta.sockets, tolerances, max_error };
    let baked = reuse_or_try(cache, &input, || {
        for_each_clip(clips, |clip| baker.bake(clip).inspect(|_| steps.advance()))
    })?;
    let soles = Soles::new(&Sampler {
        rig,
        clip: &Clip::default(),
        root: None,
        probes: baker.probes.clone(),
    })?;
    let gaits = for_each_clip(clips, |clip| baker.gait(clip, &soles))?;
    let mut nearly_closed = Vec::new();
    let (mut over_budget, mut inside_out) = (Vec::new(), Vec::new());
    for (index, (clip, baked)) in clips.iter().zip(baked.iter()).enumerate() {
        let label = clip.label(index);
        if baked.error > max_error {
            over_budget.push(format!("{label} ({})", percent(baked.error)));
        }
        if gaits[index].seam == Seam::NearlyClosed {
            nearly_closed.push(label.clone());
        }
        if baked.poses.iter().any(|pose| mirrors(pose, &rest.poses[0])) {
            inside_out.push(label);
        }
        data.meta.max_error = data.meta.max_error.max(baked.error);
        let stored = store_clip(clip, baked, &gaits[index], data);
        data.meta.clips.push(stored);
    }
    if rest.error > max_error {
        over_budget.push(format!("the rest pose ({})", percent(rest.error)));
    }
    if !over_budget.is_empty() {
        let (budget, listed) = (percent(max_error), over_budget.join(", "));
        data.meta.warnings.push(format!("the error is over the budget of {budget} in {listed}"));
    }
    if !inside_out.is_empty() {
        let listed = inside_out.join(", ");
        data.meta.warnings.push(format!("a negative scale turns a part inside out in {listed}"));
    }
    if !nearly_closed.is_empty() {
        data.meta.warnings.push(format!("the end nearly meets the start in {}; to make one loop, give it `loop = true` in a recipe, or copy its first key to its end", nearly_closed.join(", ")));
    }
    Ok(())
}

/// What `each` makes of every clip, or the error of the first that fails.
fn for_each_clip<T: Send>(
    clips: &[Clip],
    each: impl Fn(&Clip) -> Checked<T> + Sync,
) -> Checked<Vec<T>> {
    let named =
        |(index, clip): (usize, &Clip)| each(clip).map_err(|error| error.within(clip.label(index)));
    clips.par_iter().enumerate().map(named).collect::<Vec<_>>().into_iter().collect()
}

struct ClipBaker<'a> {
    rig: &'a Rig<'a>,
    points: &'a [SkinPoint],
    tolerances: &'a Tolerances,
    probes: Probes<'a>,
    clusters: Clusters<'a>,
    trunk: Vec<usize>,
    /// In model units.
    budget: f32,
    matrix_count: AtomicUsize,
}

struct BakedClip {
    poses: Vec<Pose>,
    tracks: Vec<Track>,
    extent: Extent,
    /// As a share of the diagonal.
    error: f32,
}

/// What depends on a clip's loop flag.
struct Gait {
    seam: Seam,
    ground_speed: f32,
}

impl<'a> ClipBaker<'a> {
    fn root_motion(&self, clip: &Clip) -> Option<Curve> {
        clip.root_motion.map(|wanted| root::find(self.rig, clip, wanted, &self.trunk))
    }

    fn gait(&self, clip: &Clip, soles: &Soles) -> Checked<Gait> {
        let root = self.root_motion(clip);
        let sampler =
            Sampler { rig: self.rig, clip, root: root.as_ref(), probes: self.probes.clone() };
        let seam = match clip.looping {
            Some(true) => Seam::Closed,
            Some(false) => Seam::Open,
            None => looping::seam(&sampler)?,
        };
        let ground_speed = match clip.ground_speed {
            None if seam != Seam::Open => soles.ground_speed(&sampler)?,
            given => given.unwrap_or(0.0),
        };
        Ok(Gait { seam, ground_speed })
    }

    fn bake(&self, clip: &Clip) -> Checked<BakedClip> {
        let root = self.root_motion(clip);
        let mut sampler =
            Sampler { rig: self.rig, clip, root: root.as_ref(), probes: self.probes.clone() };
        let mut rounds = 0;
        let (poses, error) = loop {
            let mut frames = frames::choose(&sampler, self.budget, &self.matrix_count)?;
            let (error, let_down) = self.measure(&sampler, &mut frames);
            rounds += 1;
            if let_down.is_empty() || clip.fps.is_some() || rounds == MOST_ROUNDS {
                break (frames.poses, error);
            }
            sampler.probes.vertices.extend(let_down);
        };
        let own = poses.len() * self.rig.stored_bone_count;
        frames::check_matrix_count(self.matrix_count.fetch_add(own, Ordering::Relaxed) + own)?;

        let in_place = root
            .is_some()
            .then(|| root::tracks_without(self.rig, clip, &stored_root(&poses), self.tolerances));
        Ok(BakedClip {
            tracks: tracks::simplified(in_place.as_ref().unwrap_or(&clip.tracks), self.tolerances),
            extent: Extent::of(&self.clusters, self.rig, &poses),
            poses,
            error: error / self.rig.diagonal as f32,
        })
    }

    /// The worst error on the whole mesh, and the vertices over budget that are not yet probes.
    fn measure(&self, sampler: &Sampler<'_>, frames: &mut Frames) -> (f32, Vec<&'a SkinPoint>) {
        frames.worst.sort_by(|a, b| b.error.total_cmp(&a.error));
        let moments = (CHECKED_VERTICES / self.points.len()).max(LEAST_CHECKED_MOMENTS);
        let (mut worst, mut let_down) = (0.0_f32, Vec::new());
        for candidate in frames.worst.iter().take(moments) {
            let ends = candidate.frames.map(|frame| &frames.poses[frame]);
            worst = worst.max(candidate.error);
            // Less than this would change nothing below.
            let least = worst.min(0.99 * self.budget) - candidate.slack;
            let found =
                sampler.worst_point(&self.clusters, least, ends, candidate.share, candidate.moment);
            let Some((error, point)) = found else { continue };
            worst = worst.max(error + candidate.slack);
            let is_known = sampler
                .probes
                .vertices
                .iter()
                .chain(&let_down)
                .any(|&known| std::ptr::eq(known, point));
            if error + candidate.slack > 0.99 * self.budget && !is_known {
                let_down.push(point);
            }
        }
        (worst, let_down)
    }
}

/// The root motion as the frames' keys give it.
fn stored_root(poses: &[Pose]) -> Curve {
    let key = |pose: &Pose| Key { seconds: pose.moment.seconds, value: pose.root };
    let mut curve = Curve::new(Channel::Translation, key(&poses[0]));
    poses[1..].iter().for_each(|pose| curve.line_to(key(pose)));
    curve
}

/// Whether a bone has the other handedness than at rest, which one winding cannot serve.
fn mirrors(pose: &Pose, rest: &Pose) -> bool {
    let mut pairs = pose.matrices.iter().zip(&rest.matrices);
    pairs.any(|(a, b)| {
        a.to_affine().matrix3.determinant() * b.to_affine().matrix3.determinant() < -1e-3
    })
}

fn store_frames(poses: &[Pose], data: &mut ModelData) -> Span {
    data.matrices.extend(poses.iter().flat_map(|pose| &pose.matrices));
    data.morph_weights.extend(poses.iter().flat_map(|pose| &pose.morph_weights));
    let frames =
        poses.iter().map(|pose| Frame { center: pose.center.into(), time: pose.moment.seconds });
    Span::append(&mut data.frames, &Vec::from_iter(frames))
}

fn store_clip(clip: &Clip, baked: &BakedClip, gait: &Gait, data: &mut ModelData) -> ClipData {
    let root_key = |pose: &Pose| RootKey {
        travel: pose.root.truncate().as_vec3().into(),
        yaw: pose.root.w as f32,
    };
    let root_keys = baked.poses.iter().filter(|_| clip.root_motion.is_some()).map(root_key);
    let mut events = clip.events.clone();
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    ClipData {
        name: clip.name.clone(),
        looping: gait.seam == Seam::Closed,
        ground_speed: gait.ground_speed,
        start: clip.start,
        duration: clip.end,
        frames: store_frames(&baked.poses, data),
        root_keys: Span::append(&mut data.root_keys, &Vec::from_iter(root_keys)),
        tracks: baked.tracks.iter().map(|track| tracks::store(track, data)).collect(),
        events,
        bounds: baked.extent.bounds.map(Into::into),
        radius: baked.extent.radius,
        error: baked.error,
    }
}

fn percent(share: f32) -> String {
    let percent = 100.0 * share;
    let decimals = (2.0 - libm::log10(percent.into()).floor()).clamp(0.0, 8.0) as usize;
    let digits = format!("{percent:.decimals$}");
    format!(
        "{}%",
        if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits }
    )
}
