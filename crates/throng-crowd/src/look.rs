//! How each unit looks: colours, visibility, layers, parts and the game's own numbers.

use throng_asset::Model;
use throng_asset::data::{linear_from_srgb8, srgb8_from_linear};

use crate::error::{Result, check_number};
use crate::flags::UnitBits;
use crate::part_sets::{self, PartSet};
use crate::slots::{PAGE_SLOTS, grow};
use crate::{Crowd, UnitId};

/// A colour with eight sRGB bits a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color([u8; 3]);

impl Color {
    /// As a tint, changes nothing.
    pub const WHITE: Self = Self([255; 3]);

    /// From the numbers that a colour picker shows.
    pub const fn from_srgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue])
    }

    /// From linear light, clamped to the range from 0 to 1.
    pub fn from_linear(red: f32, green: f32, blue: f32) -> Self {
        Self([red, green, blue].map(srgb8_from_linear))
    }

    /// The numbers that a colour picker shows.
    pub const fn to_srgb(self) -> [u8; 3] {
        self.0
    }

    /// Linear light.
    pub fn to_linear(self) -> [f32; 3] {
        self.0.map(linear_from_srgb8)
    }
}

pub(crate) const OPAQUE: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub layers: u32,
    /// Index into the crowd's part sets.
    pub hidden_parts: u32,
    pub tint: Color,
    pub team_color: Option<Color>,
    pub opacity: u8,
}

impl Default for Look {
    fn default() -> Self {
        Self { layers: 1, hidden_parts: 0, tint: Color::WHITE, team_color: None, opacity: OPAQUE }
    }
}

impl Crowd {
    /// The colour that multiplies all of a unit.
    pub fn tint(&self, unit: UnitId) -> Result<Color> {
        Ok(self.look(unit)?.tint)
    }

    /// Sets the colour that multiplies all of a unit.
    pub fn set_tint(&mut self, unit: UnitId, tint: Color) -> Result<()> {
        self.look_mut(unit)?.tint = tint;
        Ok(())
    }

    /// The colour of a unit's team area, unless it has the model's own.
    pub fn team_color(&self, unit: UnitId) -> Result<Option<Color>> {
        Ok(self.look(unit)?.team_color)
    }

    /// Sets the colour of a unit's team area: its region "team", and whatever has a team weight.
    /// `None` restores the model's own.
    pub fn set_team_color(&mut self, unit: UnitId, color: impl Into<Option<Color>>) -> Result<()> {
        self.look_mut(unit)?.team_color = color.into();
        Ok(())
    }

    /// Whether this unit itself has been hidden.
    pub fn is_hidden(&self, unit: UnitId) -> Result<bool> {
        Ok(self.state.flags[self.state.slots.slot(unit)?].is(UnitBits::HIDDEN))
    }

    /// Hides a unit and what it carries from drawing and picking. It plays on and fires events.
    pub fn set_hidden(&mut self, unit: UnitId, hidden: bool) -> Result<()> {
        self.state.flags[self.state.slots.slot(unit)?].bits.set(UnitBits::HIDDEN, hidden);
        self.mark_looks_below(unit.index());
        Ok(())
    }

    /// A unit's own opacity, from 0 to 1.
    pub fn opacity(&self, unit: UnitId) -> Result<f32> {
        Ok(f32::from(self.look(unit)?.opacity) / f32::from(OPAQUE))
    }

    /// Makes a unit see-through, in 255 steps from 0 to 1. It multiplies the opacity of what the
    /// unit carries, and does not affect picking.
    pub fn set_opacity(&mut self, unit: UnitId, opacity: f32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        check_number("an opacity", opacity, 0.0..=1.0, "from 0 to 1")?;
        self.write_opacity(slot, (opacity * f32::from(OPAQUE)).round() as u8);
        self.mark_looks_below(slot);
        Ok(())
    }

    /// The layers that a unit is on, a bit each. It starts on layer 0 alone: the mask 1.
    pub fn view_layers(&self, unit: UnitId) -> Result<u32> {
        Ok(self.look(unit)?.layers)
    }

    /// Puts a unit on these layers. A view draws the units that share a layer with it.
    pub fn set_view_layers(&mut self, unit: UnitId, mask: u32) -> Result<()> {
        self.look_mut(unit)?.layers = mask;
        Ok(())
    }

    /// Whether a unit hides the part with this name.
    pub fn is_part_hidden(&self, unit: UnitId, part: &str) -> Result<bool> {
        let (slot, part) = self.find(unit, |model| model.part_index(part))?;
        Ok(part_sets::holds(self.hidden_parts(slot), part))
    }

    /// Hides or shows the part with this name on one unit. A part of an outfit shows only while it
    /// is also worn.
    pub fn set_part_hidden(&mut self, unit: UnitId, part: &str, hidden: bool) -> Result<()> {
        let (slot, part) = self.find(unit, |model| model.part_index(part))?;
        let mut set = *self.hidden_parts(slot);
        part_sets::put(&mut set, part, hidden);
        self.write_hidden_parts(slot, set);
        Ok(())
    }

    /// Four numbers of the game's own, zero at first.
    pub fn user_data(&self, unit: UnitId) -> Result<[f32; 4]> {
        Ok(self.user_data_of(self.state.slots.slot(unit)?))
    }

    /// Stores four numbers of the game's own with a unit. Custom materials can read them.
    pub fn set_user_data(&mut self, unit: UnitId, numbers: [f32; 4]) -> Result<()> {
        self.write_user_data(self.state.slots.slot(unit)?, numbers);
        Ok(())
    }

    #[inline]
    pub(crate) fn user_data_of(&self, slot: usize) -> [f32; 4] {
        self.state.user_data.get(slot).copied().unwrap_or_default()
    }

    /// A slot's opacity times that of each of its carriers.
    #[inline]
    pub(crate) fn shown_opacity(&self, slot: usize) -> u8 {
        let share = |slot: usize| f32::from(self.state.looks[slot].opacity) / f32::from(OPAQUE);
        (self.self_and_ancestors(slot).map(share).product::<f32>() * f32::from(OPAQUE) + 0.5) as u8
    }

    /// Leaves a slot's look as a new page has it.
    pub(crate) fn reset_look(&mut self, slot: usize) {
        self.write_hidden_parts(slot, PartSet::default());
        self.write_opacity(slot, OPAQUE);
        self.write_user_data(slot, [0.0; 4]);
        self.write_morph_controls(slot, Default::default());
        self.write_dress(slot, Default::default());
        self.state.looks[slot] = Look::default();
    }

    fn write_opacity(&mut self, slot: usize, opacity: u8) {
        let old = std::mem::replace(&mut self.state.looks[slot].opacity, opacity);
        self.cache.translucent_count += usize::from(opacity < OPAQUE);
        self.cache.translucent_count -= usize::from(old < OPAQUE);
    }

    fn write_user_data(&mut self, slot: usize, numbers: [f32; 4]) {
        if numbers.map(f32::to_bits) == self.user_data_of(slot).map(f32::to_bits) {
            return;
        }
        if slot >= self.state.user_data.len() {
            grow(&mut self.state.user_data, (slot + 1).next_multiple_of(PAGE_SLOTS), [0.0; 4]);
        }
        self.state.user_data[slot] = numbers;
        self.changes.mark_user_data(slot);
    }

    /// The layers that a slot is drawn on: none if it is empty, or it or a carrier is hidden.
    #[inline]
    pub(crate) fn shown_layers(&self, slot: usize) -> u32 {
        let shown = self.state.slots.is_living(slot)
            && self
                .self_and_ancestors(slot)
                .all(|slot| !self.state.flags[slot].is(UnitBits::HIDDEN));
        let givers =
            std::iter::successors(Some(slot), |&it| self.giver(it, UnitBits::INHERITS_LAYERS));
        if shown { self.state.looks[givers.last().unwrap_or(slot)].layers } else { 0 }
    }

    /// Notes that a unit, and so all that it carries, may have been hidden or shown.
    pub(crate) fn mark_looks_below(&mut self, slot: usize) {
        self.changes.mark_look(slot);
        for index in 0..self.state.attachments.children_of(slot).len() {
            self.mark_looks_below(self.state.attachments.children_of(slot)[index]);
        }
    }

    pub(crate) fn hidden_parts(&self, slot: usize) -> &PartSet {
        &self.state.part_sets[self.state.looks[slot].hidden_parts as usize]
    }

    /// Hides the parts of a unit's new model that it hid, by name, in `old`.
    pub(crate) fn migrate_parts(&mut self, slot: usize, old: &Model) {
        if self.state.looks[slot].hidden_parts == 0 {
            return;
        }
        let mut set = PartSet::default();
        for (part, name) in self.entry(slot).model.parts().enumerate() {
            let before = old.parts().position(|old_name| old_name == name);
            let hidden =
                before.is_some_and(|before| part_sets::holds(self.hidden_parts(slot), before));
            part_sets::put(&mut set, part, hidden);
        }
        self.write_hidden_parts(slot, set);
    }

    pub(crate) fn write_hidden_parts(&mut self, slot: usize, set: PartSet) {
        let (sets, set_index) = (&mut self.state.part_sets, &mut self.cache.part_set_index);
        let new = set_index.acquire(sets, set, &mut self.changes.part_sets_version);
        set_index.release(sets, std::mem::replace(&mut self.state.looks[slot].hidden_parts, new));
        self.changes.mark_look(slot);
    }

    fn look(&self, unit: UnitId) -> Result<&Look> {
        Ok(&self.state.looks[self.state.slots.slot(unit)?])
    }

    fn look_mut(&mut self, unit: UnitId) -> Result<&mut Look> {
        let slot = self.state.slots.slot(unit)?;
        self.changes.mark_look(slot);
        self.mark_heirs(slot);
        Ok(&mut self.state.looks[slot])
    }
}
