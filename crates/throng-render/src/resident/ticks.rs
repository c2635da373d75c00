//! The transforms of a crowd's last two ticks, for drawing the moments in between.

use throng_crowd::sync::Update;
use throng_gpu::internal::{
    Binding, Compiler, GrowingBuffer, Recorder, Resources, Stream, TooLarge,
};

use crate::abi;

/// Transforms from longer ago than this many ticks say nothing of how units came to where they are.
const MOST_MISSED_TICKS: u64 = 8;

pub(crate) struct Ticks {
    pub latest: Stream<abi::ThrongTransform>,
    earlier: GrowingBuffer,
    /// They tell which units have since jumped, or taken another's slot.
    earlier_playbacks: GrowingBuffer,
    /// The crowd's clock at the earlier transforms, if there are any.
    earlier_tick: Option<u64>,
    /// Where its last step began and ended.
    step: Option<[u64; 2]>,
}

impl Ticks {
    pub fn new(compiler: &Compiler) -> Self {
        let buffer =
            |label| GrowingBuffer::new(compiler.device(), label, wgpu::BufferUsages::empty());
        Self {
            latest: Stream::new(compiler, "Ticks::latest"),
            earlier: buffer("Ticks::earlier"),
            earlier_playbacks: buffer("Ticks::earlier_playbacks"),
            earlier_tick: None,
            step: None,
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.latest.gpu_bytes()
            + self.earlier.buffer().size()
            + self.earlier_playbacks.buffer().size()
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default()
            .with(Binding::LatestTransforms, &self.latest)
            .with(Binding::EarlierTransforms, &self.earlier)
            .with(Binding::EarlierPlaybacks, &self.earlier_playbacks)
    }

    /// If a tick has passed, keeps the last one's records. It comes before they are updated.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        (start, update): (u64, &Update<'_>),
        (playbacks, slots): (&wgpu::Buffer, usize),
    ) -> Result<(), TooLarge> {
        let end = update.tick();
        let seen = self.step.replace([start, end]).map(|[_, end]| end);
        self.latest.trim(recorder, slots);
        let copies = [
            (self.latest.records().buffer(), &mut self.earlier, size_of::<abi::ThrongTransform>()),
            (playbacks, &mut self.earlier_playbacks, size_of::<abi::Playback>()),
        ];
        for (source, copy, record_bytes) in copies {
            let bytes = (slots * record_bytes) as u64;
            let grown_from = copy.fit(recorder, bytes)?;
            if let Some(source) = (seen != Some(end)).then_some(source).or(grown_from.as_ref()) {
                recorder.encoder.copy_buffer_to_buffer(
                    source,
                    0,
                    copy.buffer(),
                    0,
                    bytes.min(source.size()),
                );
            }
        }
        if seen != Some(end) {
            self.earlier_tick =
                seen.filter(|&seen| seen < end && end - seen <= MOST_MISSED_TICKS * (end - start));
        }
        Ok(())
    }

    /// The clock at a share of the last step, and the latest transforms' share in those drawn then.
    pub fn moment(&self, share: f32) -> (u64, f32) {
        let [start, end] = self.step.unwrap_or_default();
        let tick = start + ((end - start) as f64 * f64::from(share)) as u64;
        // Where several ticks have passed between frames, the units take the straight way.
        let since = |earlier: u64| tick.saturating_sub(earlier) as f32 / (end - earlier) as f32;
        (tick, self.earlier_tick.map_or(1.0, since))
    }
}
