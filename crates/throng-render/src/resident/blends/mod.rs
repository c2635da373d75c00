//! The blended units' steps on the GPU: linked lists in one pool, sent only when they change.

mod given;
mod skeleton;

use std::collections::BTreeSet;

use glam::Vec3;
use throng_crowd::sync::{BlendAction, BlendStep, TurnGoal, Update};
use throng_gpu::internal::{
    Binding, Compiler, Recorder, Resources, Stream, max_binding_bytes, runs_of,
};

use super::instances::{clip_record, formula_record};
use crate::abi::{self, NONE, Word, split};
use crate::api::Result;
use given::{GivenJoints, Unsent};
use skeleton::{Appended, Skeleton};

/// A target this far away is as good as any farther one, and its square is still a float.
const FARTHEST_TARGET: f32 = 1e12;
/// Fewer unused steps are not worth the work of closing up.
const MANY_HOLES: usize = 4096;

pub(crate) struct Blends {
    blends: Stream<abi::Blend>,
    steps: Stream<abi::Step>,
    given_joints: Stream<abi::GivenJoint>,
    skeletons: Stream<Word>,
    mirror: Mirror,
}

/// What the GPU holds.
#[derive(Default)]
struct Mirror {
    blends: Vec<abi::Blend>,
    steps: Vec<abi::Step>,
    unused_steps: Vec<u32>,
    given: GivenJoints,
    /// The blends whose steps the pool had no room for.
    waiting: BTreeSet<usize>,
    /// By model index. A model gets one when a unit of it first blends.
    skeletons: Vec<Option<Skeleton>>,
    appended: Appended,
    /// Of skeletons whose models have gone. Once they are half of all, the rest are sent afresh.
    outdated_words: u32,
    wanted_matrices: u64,
}

impl Blends {
    pub fn new(compiler: &Compiler) -> Self {
        Self {
            blends: Stream::new(compiler, "Blends::blends"),
            steps: Stream::new(compiler, "Blends::steps"),
            given_joints: Stream::new(compiler, "Blends::given_joints")
                .holding("the number of joints that the game sets"),
            skeletons: Stream::new(compiler, "Blends::skeletons")
                .holding("the size of the blended models' clips"),
            mirror: Mirror::default(),
        }
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default()
            .with(Binding::Blends, &self.blends)
            .with(Binding::Steps, &self.steps)
            .with(Binding::GivenJoints, &self.given_joints)
            .with(Binding::Skeletons, &self.skeletons)
    }

    /// Has the skeletons sent again, which a new crowd of the same models would keep.
    pub fn forget(&mut self) {
        self.mirror = Mirror::default();
    }

    pub fn unit_bytes(&self) -> u64 {
        self.blends.gpu_bytes() + self.steps.gpu_bytes() + self.given_joints.gpu_bytes()
    }

    pub fn model_bytes(&self) -> u64 {
        self.skeletons.gpu_bytes()
    }

    pub fn count(&self) -> usize {
        self.mirror.blends.len()
    }

    /// Of the first `count` blends, those that lack their steps.
    pub fn waiting_count(&self, count: usize) -> usize {
        self.mirror.waiting.range(..count).count()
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
        let mut changed = update.changed_blends();
        let outdated = mirror.drop_outdated_skeletons(update);
        if 2 * mirror.outdated_words > mirror.appended.first_address {
            *mirror = Mirror::default();
            changed = runs_of(0..count);
        } else if !outdated.is_empty() {
            let held = mirror.blends.iter().take(count).enumerate();
            let stale = held.filter(|(_, blend)| outdated.contains(&blend.skeleton_address));
            changed.extend(runs_of(stale.map(|(index, _)| index)));
        }

        (count..mirror.blends.len()).for_each(|index| mirror.release(index));
        mirror.blends.resize(count, abi::Blend { first_step: NONE, ..Default::default() });
        // A pool that is mostly holes is laid anew, so that it can shrink.
        if mirror.unused_steps.len() > MANY_HOLES.max(mirror.steps.len() / 4 * 3) {
            (0..count).for_each(|index| mirror.release(index));
            (mirror.steps, mirror.unused_steps) = Default::default();
            mirror.blends.shrink_to_fit();
            changed = runs_of(0..count);
        }
        let most_steps =
            max_binding_bytes(&recorder.device.limits()) as usize / size_of::<abi::Step>();
        let retried = mirror.waiting.iter().copied().take(mirror.unused_steps.len() / 2);
        changed.extend(runs_of(retried));
        let (mut written, mut list, mut unsent) = (Vec::new(), Vec::new(), Vec::new());
        let reposed = update.changed_given_joints();
        let resized = reposed
            .iter()
            .cloned()
            .flatten()
            .filter(|&index| !mirror.repose(update, index, &mut unsent));
        changed.extend(runs_of(resized));
        for index in changed.iter().cloned().flatten() {
            mirror.release(index);
            mirror.read(update, index, &mut list, &mut unsent);
            if list.len() + mirror.steps.len() <= most_steps + mirror.unused_steps.len() {
                mirror.link(index, &mut list, &mut written);
            } else {
                mirror.waiting.insert(index);
                list.clear();
            }
        }
        written.sort_unstable();
        written.dedup();
        changed.extend(reposed);

        self.blends.trim(recorder, count);
        self.steps.trim(recorder, mirror.steps.len());
        self.blends.update(recorder, count, &changed, |index| mirror.blends[index])?;
        self.steps
            .update(recorder, mirror.steps.len(), &runs_of(written), |at| mirror.steps[at])?;
        mirror.given.upload(recorder, &mut self.given_joints, &unsent)?;
        let words = std::mem::take(&mut mirror.appended.words);
        let first = mirror.appended.first_address as usize;
        let new = first..first + words.len();
        mirror.appended.first_address = new.end as u32;
        self.skeletons.trim(recorder, new.end);
        Ok(self.skeletons.update(recorder, new.end, &[new], |address| words[address - first])?)
    }
}

impl Mirror {
    /// Gives their addresses.
    fn drop_outdated_skeletons(&mut self, update: &Update<'_>) -> Vec<u32> {
        let mut models = update.models().enumerate();
        let drop_outdated = |held: &mut Option<Skeleton>| {
            let now = models.next().and_then(|(index, model)| Some((model?, update.masks(index))));
            let outdated = held.take_if(|held| {
                !now.is_some_and(|((model, revision), masks)| {
                    held.serves(model, revision, masks, update.is_first())
                })
            })?;
            self.outdated_words += outdated.word_count;
            Some(outdated.address)
        };
        self.skeletons.iter_mut().filter_map(drop_outdated).collect()
    }

    fn release(&mut self, index: usize) {
        self.waiting.remove(&index);
        self.given.release(index);
        let blend = &mut self.blends[index];
        self.wanted_matrices -= u64::from(std::mem::take(&mut blend.matrix_count));
        while blend.first_step != NONE {
            self.unused_steps.push(blend.first_step);
            blend.first_step = self.steps[blend.first_step as usize].next;
        }
    }

    /// Takes a blend's given joints and keeps its steps. False if the joints need other room.
    fn repose<'a>(
        &mut self,
        update: &Update<'a>,
        index: usize,
        unsent: &mut Vec<Unsent<'a>>,
    ) -> bool {
        let Some(joints) = update.given_joints(index) else { return true };
        self.blends[index].reach = update.blend(index).reach;
        unsent.push((index, joints));
        self.given.fits(index, joints.len())
    }

    /// Writes a blend's record, and adds its steps to `list` and any given joints to `unsent`.
    fn read<'a>(
        &mut self,
        update: &Update<'a>,
        index: usize,
        list: &mut Vec<abi::Step>,
        unsent: &mut Vec<Unsent<'a>>,
    ) {
        let unit = update.blend(index);
        self.skeletons.resize_with(self.skeletons.len().max(unit.model + 1), || None);
        let skeleton = self.skeletons[unit.model].get_or_insert_with(|| {
            let model = update.models().nth(unit.model).flatten();
            let (model, revision) = model.expect("a model outlives its units");
            Skeleton::new(model, revision, &mut self.appended)
        });
        self.wanted_matrices += u64::from(skeleton.matrix_count);
        self.blends[index] = abi::Blend {
            slot: unit.slot as u32,
            first_step: NONE,
            skeleton_address: skeleton.address,
            matrix_count: skeleton.matrix_count,
            reach: unit.reach,
        };

        update.for_each_blend_step(index, |BlendStep { action, weight }| {
            let mut push = |kind_and_more: u32, subject: u32, payload: Word| {
                list.push(abi::Step {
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
                    push(abi::STEP_BASE, NONE, bytemuck::cast(formula_record(formula)));
                }
                BlendAction::Layer { formula, mask, reference_clip, layer } => {
                    let kind = match reference_clip {
                        Some(clip) => abi::STEP_ADD | u32::from(clip_record(clip)) << 8,
                        None => abi::STEP_OVERRIDE | u32::from(layer) << 8,
                    };
                    let weights = update.masks(unit.model);
                    let mask = skeleton.mask_address(mask, weights, &mut self.appended);
                    push(kind, mask, bytemuck::cast(formula_record(formula)));
                }
                BlendAction::Given(joints) => {
                    let run = self.given.add(index, joints.len());
                    unsent.push((index, joints));
                    push(
                        abi::STEP_GIVEN,
                        skeleton.node_indices_address,
                        [run.start, run.end, 0, 0],
                    );
                }
                BlendAction::Turn { node, goal } => {
                    let place = skeleton.places[node as usize];
                    match goal {
                        TurnGoal::Rotation(turn) => {
                            push(abi::STEP_ROTATE, place, bytemuck::cast(turn));
                        }
                        TurnGoal::Shift(shift) => {
                            push(abi::STEP_SHIFT, place, bytemuck::cast(shift.extend(0.0)));
                        }
                        TurnGoal::Aim { axis, target, max_radians } => {
                            let most = Vec3::splat(FARTHEST_TARGET);
                            let target = target.clamp(-most, most).extend(0.0);
                            push(abi::STEP_TARGET, place, bytemuck::cast(target));
                            push(abi::STEP_AIM, place, bytemuck::cast(axis.extend(max_radians)));
                        }
                    }
                }
            }
        });
    }

    /// Moves `list` into the pool, as the steps of a blend.
    fn link(&mut self, index: usize, list: &mut Vec<abi::Step>, written: &mut Vec<usize>) {
        let next = &mut self.blends[index].first_step;
        for step in list.drain(..).rev() {
            let at = self.unused_steps.pop().map_or(self.steps.len(), |at| at as usize);
            self.steps.resize(self.steps.len().max(at + 1), step);
            self.steps[at] = abi::Step { next: std::mem::replace(next, at as u32), ..step };
            written.push(at);
        }
    }
}
