//! The one pass that writes poses. Every slot gets its clip's frames, blended units a mix, and
//! those in which the mix would show the true pose. Then attachments and anchors are placed.

use std::ops::Range;

use throng_gpu::internal::{Binding, Compiler, GrowingBuffer, Kernel, Recorder};
use throng_shaders::{INTERPOLATE_TICKS, PLACE_FROZEN, Shader};

use crate::api::Result;
use crate::resident::Resident;
use crate::views::ViewLists;

throng_gpu::shader_constants! {
    GROUP_SIZE = 64;
    KEY_DIGITS = 4;
    DIGIT_VALUES = 256;
}

throng_gpu::shader_records! {
    Tally { posed_units: u32, refused_units: u32, used_matrices: u32, room: u32, cutoff: u32, digits_found: u32 }
    Demand { size: u32, error: f32, job: [u32; 2] }
}

pub(crate) struct Animate {
    compiler: Compiler,
    /// Which blended units get true poses.
    choice: GrowingBuffer,
    sample_clips: Kernel,
    mix_blends: Kernel,
    mix_attachments: Kernel,
    size_attachments: Kernel,
    count_digits: Kernel,
    find_digit: Kernel,
    grant_poses: Kernel,
    pose_units: Kernel,
    place_attachments: Kernel,
    /// Each of these is compiled when it first has work.
    interpolate_ticks: Option<Kernel>,
    place_frozen: Option<Kernel>,
    place_anchors: Option<Kernel>,
}

impl Animate {
    pub fn new(compiler: &Compiler) -> Self {
        use throng_shaders as shaders;
        let usage = wgpu::BufferUsages::empty();
        Self {
            compiler: compiler.clone(),
            choice: GrowingBuffer::new(compiler.device(), "Animate::choice", usage),
            sample_clips: Kernel::new(compiler, &shaders::SAMPLE_CLIPS),
            mix_blends: Kernel::new(compiler, &shaders::MIX_BLENDS),
            mix_attachments: Kernel::new(compiler, &shaders::MIX_ATTACHMENTS),
            size_attachments: Kernel::new(compiler, &shaders::SIZE_ATTACHMENTS),
            count_digits: Kernel::new(compiler, &shaders::COUNT_DIGITS),
            find_digit: Kernel::new(compiler, &shaders::FIND_DIGIT),
            grant_poses: Kernel::new(compiler, &shaders::GRANT_POSES),
            pose_units: Kernel::new(compiler, &shaders::POSE_UNITS),
            place_attachments: Kernel::new(compiler, &shaders::PLACE_ATTACHMENTS),
            interpolate_ticks: None,
            place_frozen: None,
            place_anchors: None,
        }
    }

    /// Compiles what it otherwise would when first needed.
    pub fn warm_up(&self) {
        for shader in [&INTERPOLATE_TICKS, &PLACE_FROZEN, &throng_shaders::PLACE_ANCHORS] {
            Kernel::new(&self.compiler, shader);
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.choice.buffer().size()
    }

    /// Where the last frame counted the units that it posed, and then those that it refused.
    pub fn counts(&self) -> (&wgpu::Buffer, Range<u64>) {
        (self.choice.buffer(), 0..8)
    }

    pub fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        resident: &Resident,
        lists: &ViewLists,
    ) -> Result<()> {
        let (device, blends, frame) = (recorder.device, &resident.blends, lists.frame());
        let (room, blend_count) = (resident.room.matrices, frame.blend_count as usize);
        let header = size_of::<Tally>() + 4 * DIGIT_VALUES as usize;
        self.choice.fit(recorder, (header + blend_count * size_of::<Demand>()) as u64)?;
        if blend_count > 0 {
            let tally = Tally { room: room as u32, ..Default::default() };
            recorder.upload(self.choice.buffer(), 0, bytemuck::bytes_of(&tally));
        }

        let resources =
            resident.resources().and(&lists.resources(0)).with(Binding::Choice, &self.choice);
        let mut pass = recorder.compute_pass("animate");
        let mut run = |kernel: &mut Kernel, workgroups: usize| {
            kernel.run(device, &mut pass, &resources, workgroups);
        };
        let workgroups = |threads: usize| threads.div_ceil(GROUP_SIZE as usize);
        let (for_blends, for_links) =
            (workgroups(blend_count), workgroups(resident.instances.link_count));
        let overflows = usize::from(room < blends.wanted_matrices());

        let (compiler, visits) = (&self.compiler, frame.visit_count as usize);
        let for_ticks = if frame.interpolated_slots > 0 { visits } else { 0 };
        let for_frozen = workgroups(frame.frozen_count as usize);
        if let Some(kernel) =
            compiled(&mut self.interpolate_ticks, (compiler, &INTERPOLATE_TICKS), for_ticks)
        {
            run(kernel, for_ticks);
        }
        run(&mut self.sample_clips, visits);
        if let Some(kernel) =
            compiled(&mut self.place_frozen, (compiler, &PLACE_FROZEN), for_frozen)
        {
            run(kernel, for_frozen);
        }
        run(&mut self.mix_blends, for_blends);
        run(&mut self.mix_attachments, for_links);
        run(&mut self.size_attachments, for_links * for_blends.min(1));
        for _ in 0..KEY_DIGITS {
            run(&mut self.count_digits, for_blends * overflows);
            run(&mut self.find_digit, overflows);
        }
        run(&mut self.grant_poses, for_blends);
        run(&mut self.pose_units, blend_count.min((room / blends.fewest_matrices()) as usize));
        run(&mut self.place_attachments, for_links);
        if resident.anchors.count() > 0 {
            let compile = || Kernel::new(&self.compiler, &throng_shaders::PLACE_ANCHORS);
            run(
                self.place_anchors.get_or_insert_with(compile),
                workgroups(resident.anchors.count()),
            );
        }
        Ok(())
    }
}

/// A kernel that is kept only while it has work.
fn compiled<'a>(
    kernel: &'a mut Option<Kernel>,
    (compiler, shader): (&Compiler, &'static Shader),
    workgroups: usize,
) -> Option<&'a mut Kernel> {
    *kernel =
        (workgroups > 0).then(|| kernel.take().unwrap_or_else(|| Kernel::new(compiler, shader)));
    kernel.as_mut()
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::COUNT_DIGITS], LAYOUTS, CONSTANTS);
}
