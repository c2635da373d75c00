//! The pose pass: a rough pose for every blended unit, and the true one for those that show it.

mod skeleton;
mod steps;

use std::ops::Range;

use throng_crowd::sync::Update;
use throng_gpu::internal::Kind::{Read, Texels, Uniform, Write};
use throng_gpu::internal::{
    GrowingBuffer, Kernel, Kind, Recorder, Resource, dispatch_groups, max_binding_bytes,
};

use crate::error::Result;
use crate::records::{self, DIGIT_VALUES, KEY_DIGITS, MATRIX_PAIRS};
use crate::units::BLEND_GROUP_SIZE;
use steps::Steps;

pub(crate) const DEFAULT_BUDGET_BYTES: u64 = 32 << 20;
const MATRIX_BYTES: u64 = 8 * MATRIX_PAIRS as u64;

/// What the kernels bind. Each takes only some, since a stage may have only eight storage buffers.
#[derive(Clone, Copy)]
enum Input {
    Frame,
    Views,
    Tables,
    Transforms,
    Playbacks,
    Looks,
    Poses,
    Bones,
    Links,
    Blends,
    Steps,
    Choice,
    Skeletons,
}

impl Input {
    fn entry(self) -> (u32, Kind) {
        match self {
            Self::Frame => (0, Uniform),
            Self::Views => (1, Uniform),
            Self::Tables => (2, Read),
            Self::Transforms => (3, Read),
            Self::Playbacks => (4, Read),
            Self::Looks => (5, Read),
            Self::Poses => (6, Write),
            Self::Bones => (10, Texels),
            Self::Blends => (20, Read),
            Self::Links => (21, Read),
            Self::Steps => (22, Read),
            Self::Choice => (23, Write),
            Self::Skeletons => (24, Read),
        }
    }
}

/// The inputs that belong to others: those up to [`Input::Links`], in order.
pub(crate) type Shared<'a> = [Resource<'a>; Input::Links as usize + 1];

#[derive(Clone)]
struct Stage {
    kernel: Kernel,
    inputs: &'static [Input],
}

#[derive(Clone)]
pub(crate) struct PosingPrograms {
    blend_roughly: Stage,
    size_attachments: Stage,
    count_digits: Stage,
    find_digit: Stage,
    grant_poses: Stage,
    pose_units: Stage,
}

impl PosingPrograms {
    pub fn new(device: &wgpu::Device, module: &wgpu::ShaderModule) -> Self {
        use Input::*;
        let stage = |entry: &'static str, inputs: &'static [Input]| {
            let entries: Vec<(u32, Kind)> = inputs.iter().map(|input| input.entry()).collect();
            Stage { kernel: Kernel::new(device, module, entry, &entries), inputs }
        };
        Self {
            blend_roughly: stage(
                "blend_roughly",
                &[Frame, Views, Tables, Transforms, Playbacks, Looks, Poses, Blends, Steps, Choice],
            ),
            size_attachments: stage(
                "size_attachments",
                &[Frame, Views, Tables, Transforms, Playbacks, Looks, Poses, Bones, Links, Choice],
            ),
            count_digits: stage("count_digits", &[Frame, Blends, Choice]),
            find_digit: stage("find_digit", &[Choice]),
            grant_poses: stage("grant_poses", &[Frame, Blends, Choice]),
            pose_units: stage(
                "pose_units",
                &[Frame, Tables, Playbacks, Poses, Blends, Steps, Choice, Skeletons],
            ),
        }
    }
}

pub(crate) struct Posing {
    pub budget_bytes: u64,
    steps: Steps,
    choice: GrowingBuffer,
    programs: PosingPrograms,
}

impl Posing {
    pub fn new(device: &wgpu::Device, programs: &PosingPrograms, patcher: &Kernel) -> Self {
        Self {
            budget_bytes: DEFAULT_BUDGET_BYTES,
            steps: Steps::new(device, patcher),
            choice: GrowingBuffer::new(device, "Posing::choice", wgpu::BufferUsages::empty()),
            programs: programs.clone(),
        }
    }

    pub fn blend_count(&self) -> usize {
        self.steps.blend_count()
    }

    pub fn unit_bytes(&self) -> u64 {
        self.steps.blends.gpu_bytes() + self.steps.steps.gpu_bytes() + self.choice.buffer().size()
    }

    pub fn model_bytes(&self) -> u64 {
        self.steps.skeletons.gpu_bytes()
    }

    /// The matrices that a frame needs room for.
    pub fn matrix_room(&self, device: &wgpu::Device) -> u64 {
        // Two frames' matrices share a buffer with every unit's pose.
        let bytes = self.budget_bytes.min(max_binding_bytes(&device.limits()) / 4);
        self.steps.wanted_matrices().min(bytes / MATRIX_BYTES)
    }

    /// Where the last frame counted the units that it posed, and then those that it refused.
    pub fn counts(&self) -> (&wgpu::Buffer, Range<u64>) {
        (self.choice.buffer(), 0..8)
    }

    /// Uploads what has changed.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, update: &Update<'_>) -> Result<()> {
        self.steps.update(recorder, update)?;
        if self.blend_count() > 0 {
            let header = size_of::<records::Tally>() + 4 * DIGIT_VALUES as usize;
            let demands = self.blend_count() as u64 * size_of::<records::Demand>() as u64;
            self.choice.reserve(recorder.device, header as u64 + demands)?;
        }
        Ok(())
    }

    /// Writes the poses of the blended units. Attachments are placed after this.
    pub fn run(&mut self, recorder: &mut Recorder<'_>, shared: &Shared<'_>, link_count: usize) {
        let (device, count) = (recorder.device, self.blend_count());
        let room = self.matrix_room(device);
        let may_overflow = room < self.steps.wanted_matrices();
        let PosingPrograms {
            blend_roughly,
            size_attachments,
            count_digits,
            find_digit,
            grant_poses,
            pose_units,
        } = &mut self.programs;
        // An idle kernel must not keep replaced buffers alive.
        for (stage, runs) in [
            (&mut *blend_roughly, true),
            (size_attachments, link_count > 0),
            (count_digits, may_overflow),
            (find_digit, may_overflow),
            (grant_poses, true),
            (pose_units, true),
        ] {
            if count == 0 || !runs {
                stage.kernel.release();
            }
        }
        if count == 0 {
            return;
        }

        let tally = records::Tally { room: room as u32, ..Default::default() };
        recorder.upload(self.choice.buffer(), 0, bytemuck::bytes_of(&tally));
        let resource = |&input: &Input| match input {
            Input::Blends => self.steps.blends.records().into(),
            Input::Steps => self.steps.steps.records().into(),
            Input::Choice => (&self.choice).into(),
            Input::Skeletons => self.steps.skeletons.records().into(),
            _ => shared[input as usize],
        };
        let mut pass = recorder.compute_pass("pose");
        let mut run = |stage: &mut Stage, groups: usize| {
            let resources: Vec<Resource<'_>> = stage.inputs.iter().map(resource).collect();
            stage.kernel.set(device, &mut pass, &resources);
            dispatch_groups(&mut pass, groups);
        };
        let groups = count.div_ceil(BLEND_GROUP_SIZE);
        run(blend_roughly, groups);
        if link_count > 0 {
            run(size_attachments, link_count.div_ceil(BLEND_GROUP_SIZE));
        }
        for _ in (0..KEY_DIGITS).filter(|_| may_overflow) {
            run(count_digits, groups);
            run(find_digit, 1);
        }
        run(grant_poses, groups);
        run(pose_units, count.min((room / self.steps.fewest_matrices()) as usize));
    }
}
