//! The living slots of a sparse crowd, so that a frame's work follows its units and not its pages.

use throng_crowd::sync::{PAGE_SLOTS, Update};
use throng_gpu::internal::{Binding, Compiler, Recorder, Resources, Stream};

use crate::abi::NONE;
use crate::api::Result;

/// Lists cost the CPU time whenever a unit comes or goes, so they must save this much of the work.
const MIN_GAIN: usize = 4;

pub(crate) struct Visits {
    listed: Stream<u32>,
    /// Each model's slots in order, padded to whole visits.
    slots: Vec<u32>,
    /// The model of each visit. None while every page is visited whole.
    pub models: Option<Vec<usize>>,
}

impl Visits {
    pub fn new(compiler: &Compiler) -> Self {
        Self { listed: Stream::new(compiler, "Visits::listed"), slots: Vec::new(), models: None }
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default().with(Binding::ListedSlots, &self.listed)
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.listed.gpu_bytes()
    }

    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        update: &Update<'_>,
        (unit_count, used_slots): (usize, usize),
    ) -> Result<()> {
        self.listed.trim(recorder, self.slots.len());
        let most_visits = unit_count / PAGE_SLOTS + update.models().len();
        if most_visits * MIN_GAIN >= used_slots / PAGE_SLOTS {
            (self.slots, self.models) = (Vec::new(), None);
            return Ok(());
        }
        // A unit that comes or goes changes its slot's look.
        if self.models.is_some() && update.changed_looks().is_empty() {
            return Ok(());
        }
        let mut by_model: Vec<Vec<u32>> = vec![Vec::new(); update.models().len()];
        for (page, model) in update.page_models().enumerate() {
            if let Some(model) = model {
                by_model[model].extend(update.living_slots(page).map(|slot| slot as u32));
            }
        }
        let (mut slots, mut models) = (Vec::new(), Vec::new());
        for (model, own) in by_model.iter().enumerate() {
            slots.extend(own);
            slots.resize(slots.len().next_multiple_of(PAGE_SLOTS), NONE);
            models.resize(slots.len() / PAGE_SLOTS, model);
        }
        let held = if update.is_first() { &[][..] } else { &self.slots };
        let same = std::iter::zip(&slots, held).take_while(|(new, old)| new == old).count();
        let changed = std::slice::from_ref(&(same..slots.len())).to_vec();
        self.listed.update(recorder, slots.len(), &changed, |index| slots[index])?;
        (self.slots, self.models) = (slots, Some(models));
        Ok(())
    }
}
