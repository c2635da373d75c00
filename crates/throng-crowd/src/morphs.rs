//! The morph weights that a game sets for each unit.

use throng_asset::Model;
use throng_asset::data::{MAX_MORPH_CONTROLS, Metadata};

use crate::error::{Result, check_number};
use crate::slots::{PAGE_SLOTS, grow};
use crate::{Crowd, UnitId};

/// For each of a model's settable morphs: 0 if it is unset, and otherwise 1 more than its weight in
/// steps.
pub type MorphControls = [u8; MAX_MORPH_CONTROLS];

/// Even, so that a half is exact.
const STEPS: f32 = 254.0;

fn weight_of(control: u8) -> Option<f32> {
    Some(f32::from(control.checked_sub(1)?) / STEPS)
}

impl Crowd {
    /// The weight that the game has given one of a unit's [morphs](Model::settable_morphs), if any.
    pub fn morph_weight(&self, unit: UnitId, morph: &str) -> Result<Option<f32>> {
        let (slot, control) = self.find(unit, |model| model.settable_morph_index(morph))?;
        Ok(weight_of(self.morph_controls(slot)[control]))
    }

    /// Sets the weight of one of a unit's [morphs](Model::settable_morphs), in 254 steps from 0 to 1.
    ///
    /// It takes the place of what the clips give. `None` hands it back to them.
    pub fn set_morph_weight(
        &mut self,
        unit: UnitId,
        morph: &str,
        weight: impl Into<Option<f32>>,
    ) -> Result<()> {
        let ((slot, control), weight) =
            (self.find(unit, |model| model.settable_morph_index(morph))?, weight.into());
        check_number("a morph weight", weight.unwrap_or(0.0), 0.0..=1.0, "from 0 to 1")?;
        let mut controls = self.morph_controls(slot);
        controls[control] = weight.map_or(0, |weight| 1 + (weight * STEPS).round() as u8);
        self.write_morph_controls(slot, controls);
        Ok(())
    }

    #[inline]
    pub(crate) fn morph_controls(&self, slot: usize) -> MorphControls {
        self.state.morph_controls.get(slot).copied().unwrap_or_default()
    }

    pub(crate) fn write_morph_controls(&mut self, slot: usize, controls: MorphControls) {
        if controls == self.morph_controls(slot) {
            return;
        }
        if slot >= self.state.morph_controls.len() {
            let len = (slot + 1).next_multiple_of(PAGE_SLOTS);
            grow(&mut self.state.morph_controls, len, MorphControls::default());
        }
        self.state.morph_controls[slot] = controls;
        self.changes.mark_morph_controls(slot);
    }

    /// Puts a unit's own weights in the place of those that its clips give.
    pub(crate) fn apply_morph_controls(&self, slot: usize, meta: &Metadata, weights: &mut [f32]) {
        let controls = self.morph_controls(slot);
        for (weight, morph) in weights.iter_mut().zip(&meta.morphs) {
            let own = morph.control.and_then(|control| weight_of(controls[usize::from(control)]));
            *weight = own.map_or(*weight, |own| own - morph.default);
        }
    }

    /// Keeps the weights whose names a unit's new model shares with `old`.
    pub(crate) fn migrate_morphs(&mut self, slot: usize, old: &Model) {
        let (before, mut controls) = (self.morph_controls(slot), MorphControls::default());
        for (control, name) in controls.iter_mut().zip(self.entry(slot).model.settable_morphs()) {
            *control = old.settable_morphs().position(|it| it == name).map_or(0, |it| before[it]);
        }
        self.write_morph_controls(slot, controls);
    }
}
