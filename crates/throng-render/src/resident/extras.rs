//! What each slot wears, and the game's own numbers for it.
//!
//! They are two sections of one buffer, because a stage may bind only eight. Each is empty until it
//! is used.

use std::ops::Range;

use throng_crowd::sync::{Dress, Update};
use throng_gpu::internal::{Compiler, Recorder, Stream, TooLarge, max_binding_bytes};

use super::instances::clipped;
use crate::abi::Word;

const WORD_BYTES: u64 = size_of::<Word>() as u64;

/// The number of slots in each section.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Sections {
    pub dresses: usize,
    pub user_data: usize,
}

impl Sections {
    fn len(self) -> usize {
        self.dresses + self.user_data
    }
}

pub(crate) struct Extras {
    pub words: Stream<Word>,
    pub sections: Sections,
    /// It has been emptied since the last update.
    is_emptied: bool,
}

impl Extras {
    pub fn new(compiler: &Compiler) -> Self {
        let words = Stream::new(compiler, "Extras::words");
        Self { words, sections: Sections::default(), is_emptied: false }
    }

    /// Makes room, and says whether that has lost any dresses.
    pub fn lay_out(
        &mut self,
        recorder: &mut Recorder<'_>,
        sections: Sections,
        is_new_crowd: bool,
    ) -> Result<bool, TooLarge> {
        let most = max_binding_bytes(&recorder.device.limits()) / WORD_BYTES;
        let what = "the crowd's capacity, in units with both a dress and user data,";
        TooLarge::check(what, sections.len().div_ceil(2) as u64, most / 2)?;
        self.words.update(recorder, sections.len(), &[], |_| Word::default())?;
        self.words.trim(recorder, sections.len());
        let old = std::mem::replace(&mut self.sections, sections);
        self.is_emptied = is_new_crowd || old != sections;
        if self.is_emptied {
            recorder.encoder.clear_buffer(self.words.records().buffer(), 0, None);
        }
        Ok(self.is_emptied && sections.dresses > 0)
    }

    /// Empties the dresses from this slot on.
    pub fn undress_from(&self, encoder: &mut wgpu::CommandEncoder, slot: usize) {
        let end = self.sections.dresses as u64 * WORD_BYTES;
        let start = end.min(slot as u64 * WORD_BYTES);
        encoder.clear_buffer(self.words.records().buffer(), start, Some(end - start));
    }

    /// Uploads what has changed among the crowd's first `slots`.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        update: &Update<'_>,
        slots: usize,
    ) -> Result<(), TooLarge> {
        let (first_user_data, len) = (self.sections.dresses, self.sections.len());
        let runs = |changed: Vec<Range<usize>>, first: usize| {
            let changed = if self.is_emptied { Vec::from_iter(Some(0..slots)) } else { changed };
            Vec::from_iter(
                clipped(changed, slots).iter().map(|it| first + it.start..first + it.end),
            )
        };
        if update.any_dress() {
            let changed = runs(update.changed_dresses(), 0);
            self.words.update(recorder, len, &changed, |slot| dress_record(update.dress(slot)))?;
        }
        if update.any_user_data() {
            let changed = runs(update.changed_user_data(), first_user_data);
            let numbers = |at: usize| update.user_data(at - first_user_data).map(f32::to_bits);
            self.words.update(recorder, len, &changed, numbers)?;
        }
        Ok(())
    }
}

/// Its choices, and then a word for each of three colours. The fourth is in their top bytes.
pub(super) fn dress_record(Dress { choices, colors }: Dress) -> Word {
    let word = |index: usize| {
        let [red, green, blue] = colors[index];
        u32::from_le_bytes([red, green, blue, colors[3][index]])
    };
    [choices, word(0), word(1), word(2)]
}
