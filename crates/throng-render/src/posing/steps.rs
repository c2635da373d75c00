//! The blended units' steps on the GPU: linked lists in one pool, sent only when they change.

use std::ops::Range;

use glam::Vec3;
use throng_crowd::sync::{BlendAction, BlendStep, TurnGoal, Update};
use throng_gpu::internal::{Kernel, Recorder, Stream};

use super::skeleton::{Appended, Skeleton};
use crate::error::Result;
use crate::records::{self, NONE, Word};
use crate::units::{clip_record, formula_record, split};

/// A target this far away is as good as any farther one, and its square is still a float.
const FARTHEST_TARGET: f32 = 1e12;

pub(super) struct Steps {
    pub blends: Stream<records::Blend>,
    pub steps: Stream<records::Step>,
    pub skeletons: Stream<Word>,
    mirror: Mirror,
}

/// What the GPU holds.
#[derive(Default)]
struct Mirror {
    blends: Vec<records::Blend>,
    steps: Vec<records::Step>,
    unused_steps: Vec<u32>,
    /// By model index. A model gets one when a unit of it first blends.
    skeletons: Vec<Option<Skeleton>>,
    appended: Appended,
    wanted_matrices: u64,
}

impl Steps {
    pub fn new(device: &wgpu::Device, patcher: &Kernel) -> Self {
        Self {
            blends: Stream::new(device, "Steps::blends", patcher),
            steps: Stream::new(device, "Steps::steps", patcher),
            skeletons: Stream::new(device, "Steps::skeletons", patcher),
            mirror: Mirror::default(),
        }
    }

    pub fn blend_count(&self) -> usize {
        self.mirror.blends.len()
    }

    /// The room that posing every blended unit would take.
    pub fn wanted_matrices(&self) -> u64 {
        self.mirror.wanted_matrices
    }

    /// The least room that posing one takes.
    pub fn fewest_matrices(&self) -> u64 {
        let counts = self.mirror.skeletons.iter().flatten().map(|skeleton| skeleton.matrix_count);
        counts.min().unwrap_or(1).max(1).into()
    }

    pub fn update(&mut self, recorder: &mut Recorder<'_>, update: &Update<'_>) -> Result<()> {
        let (mirror, count) = (&mut self.mirror, update.blend_count());
        let mut revisions = update.models().map(|model| model.map(|(_, revision)| revision));
        let is_outdated = mirror.skeletons.iter().any(|held| {
            let revision = revisions.next().flatten();
            held.as_ref().is_some_and(|held| Some(held.revision) != revision)
        });
        let mut changed = update.changed_blends();
        if update.is_first() || is_outdated {
            *mirror = Mirror::default();
            changed = runs(0..count);
        }

        (count..mirror.blends.len()).for_each(|index| mirror.release(index));
        mirror.blends.resize(count, records::Blend { first_step: NONE, ..Default::default() });
        let (mut written, mut list) = (Vec::new(), Vec::new());
        for index in changed.iter().cloned().flatten() {
            mirror.release(index);
            mirror.read(update, index, &mut list);
            mirror.link(index, &mut list, &mut written);
        }
        written.sort_unstable();
        written.dedup();

        self.blends.update(recorder, count, &changed, |index| mirror.blends[index])?;
        self.steps.update(recorder, mirror.steps.len(), &runs(written), |at| mirror.steps[at])?;
        let words = std::mem::take(&mut mirror.appended.words);
        let first = mirror.appended.first_address as usize;
        let new = first..first + words.len();
        mirror.appended.first_address = new.end as u32;
        Ok(self.skeletons.update(recorder, new.end, &[new], |address| words[address - first])?)
    }
}

impl Mirror {
    fn release(&mut self, index: usize) {
        let blend = &mut self.blends[index];
        self.wanted_matrices -= u64::from(std::mem::take(&mut blend.matrix_count));
        while blend.first_step != NONE {
            self.unused_steps.push(blend.first_step);
            blend.first_step = self.steps[blend.first_step as usize].next;
        }
    }

    /// Writes a blend's record, and adds its steps to `list`.
    fn read(&mut self, update: &Update<'_>, index: usize, list: &mut Vec<records::Step>) {
        let unit = update.blend(index);
        self.skeletons.resize_with(self.skeletons.len().max(unit.model + 1), || None);
        let skeleton = self.skeletons[unit.model].get_or_insert_with(|| {
            let model = update.models().nth(unit.model).flatten();
            let (model, revision) = model.expect("a model outlives its units");
            Skeleton::new(model.data(), revision, &mut self.appended)
        });
        self.wanted_matrices += u64::from(skeleton.matrix_count);
        self.blends[index] = records::Blend {
            slot: unit.slot as u32,
            first_step: NONE,
            skeleton_address: skeleton.address,
            matrix_count: skeleton.matrix_count,
            reach: unit.reach,
        };

        update.for_each_blend_step(index, |BlendStep { action, weight }| {
            let mut push = |kind_and_more: u32, subject: u32, payload: Word| {
                list.push(records::Step {
                    payload,
                    start_tick: split(weight.start_tick),
                    weights: [weight.from, weight.goal],
                    share_per_tick: (weight.ticks as f32).recip(),
                    kind_and_more,
                    subject,
                    next: NONE,
                });
            };
            match action {
                BlendAction::Base(formula) => {
                    push(records::STEP_BASE, NONE, bytemuck::cast(formula_record(formula)));
                }
                BlendAction::Layer { formula, mask, reference_clip, layer } => {
                    let kind = match reference_clip {
                        Some(clip) => records::STEP_ADD | u32::from(clip_record(clip)) << 8,
                        None => records::STEP_OVERRIDE | u32::from(layer) << 8,
                    };
                    let weights = update.masks(unit.model);
                    let mask = skeleton.mask_address(mask, weights, &mut self.appended);
                    push(kind, mask, bytemuck::cast(formula_record(formula)));
                }
                BlendAction::Turn { node, goal } => {
                    let place = skeleton.places[node as usize];
                    match goal {
                        TurnGoal::Rotation(turn) => {
                            push(records::STEP_ROTATE, place, bytemuck::cast(turn));
                        }
                        TurnGoal::Aim { axis, target, max_radians } => {
                            let most = Vec3::splat(FARTHEST_TARGET);
                            let target = target.clamp(-most, most).extend(0.0);
                            push(records::STEP_TARGET, place, bytemuck::cast(target));
                            push(
                                records::STEP_AIM,
                                place,
                                bytemuck::cast(axis.extend(max_radians)),
                            );
                        }
                    }
                }
            }
        });
    }

    /// Moves `list` into the pool, as the steps of a blend.
    fn link(&mut self, index: usize, list: &mut Vec<records::Step>, written: &mut Vec<usize>) {
        let next = &mut self.blends[index].first_step;
        for step in list.drain(..).rev() {
            let at = self.unused_steps.pop().map_or(self.steps.len(), |at| at as usize);
            self.steps.resize(self.steps.len().max(at + 1), step);
            self.steps[at] = records::Step { next: std::mem::replace(next, at as u32), ..step };
            written.push(at);
        }
    }
}

/// Rising indices as ranges that do not touch.
fn runs(indices: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in indices {
        match runs.last_mut() {
            Some(last) if last.end == index => last.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}
