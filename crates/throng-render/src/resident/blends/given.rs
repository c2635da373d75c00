//! The joints that a game gives its units, in runs of one array.

use std::ops::Range;

use throng_crowd::sync::GivenJoint;
use throng_gpu::internal::{Recorder, Stream, TooLarge};

use super::super::models::Ranges;
use crate::abi;

#[derive(Default)]
pub(super) struct GivenJoints {
    records: Vec<abi::GivenJoint>,
    /// By the index of their blend.
    runs: Vec<Option<Range<u64>>>,
    run_count: usize,
    ranges: Option<Ranges>,
    written: Vec<Range<usize>>,
    /// The run that was last released. A blend that is read again mostly wants it back.
    spare: Option<Range<u64>>,
}

impl GivenJoints {
    pub fn release(&mut self, blend: usize) {
        if let Some(run) = self.runs.get_mut(blend).and_then(Option::take) {
            self.run_count -= 1;
            if let (Some(older), Some(ranges)) = (self.spare.replace(run), &mut self.ranges) {
                ranges.free(older);
            }
        }
    }

    /// Stores a blend's joints, given each node's place, and says where they are.
    pub fn add(&mut self, blend: usize, joints: &[GivenJoint], places: &[u32]) -> Range<u32> {
        let (ranges, length) =
            (self.ranges.get_or_insert_with(|| Ranges::new("", u64::MAX)), joints.len() as u64);
        let spare = self.spare.take_if(|run| run.end - run.start == length);
        let run = spare.unwrap_or_else(|| ranges.allocate(length).expect("it has no limit"));
        self.records.resize(ranges.capacity() as usize, Default::default());
        let written = run.start as usize..run.start as usize + joints.len();
        for (record, GivenJoint { node, pose }) in
            self.records[written.clone()].iter_mut().zip(joints)
        {
            *record = abi::GivenJoint {
                translation: pose.translation.into(),
                place: places[*node as usize],
                rotation: pose.rotation.into(),
                scale: pose.scale.into(),
                unused: 0,
            };
        }
        self.runs.resize(self.runs.len().max(blend + 1), None);
        self.runs[blend] = Some(run);
        self.run_count += 1;
        self.written.push(written.clone());
        written.start as u32..written.end as u32
    }

    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        stream: &mut Stream<abi::GivenJoint>,
    ) -> Result<(), TooLarge> {
        if self.run_count == 0 {
            *self = Self::default();
        }
        let mut written = std::mem::take(&mut self.written);
        written.sort_unstable_by_key(|run| run.start);
        written.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            run.end = if touches { run.end.max(next.end) } else { run.end };
            touches
        });
        stream.trim(recorder, self.records.len());
        stream.update(recorder, self.records.len(), &written, |at| self.records[at])
    }
}
