//! What an attachment takes from its carrier's look.

use crate::dress::Dress;
use crate::error::Result;
use crate::flags::UnitBits;
use crate::{Color, Crowd, UnitId};

/// What a unit takes from its carrier while it is attached. Being hidden and opacity always pass down.
///
/// ```
/// # use throng_crowd::Inherit;
/// let keeps_its_paint = Inherit::ALL.colors(false);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inherit {
    tint: bool,
    colors: bool,
    view_layers: bool,
}

impl Inherit {
    /// How a unit starts.
    pub const NOTHING: Self = Self { tint: false, colors: false, view_layers: false };
    /// Tint, colours and view layers.
    pub const ALL: Self = Self { tint: true, colors: true, view_layers: true };

    /// The carrier's tint multiplies its own.
    #[must_use]
    pub const fn tint(self, tint: bool) -> Self {
        Self { tint, ..self }
    }

    /// The carrier's team colour, and those of its regions of the same names, take the place of its
    /// own where the carrier has any.
    #[must_use]
    pub const fn colors(self, colors: bool) -> Self {
        Self { colors, ..self }
    }

    /// It is on the carrier's view layers, in place of its own.
    #[must_use]
    pub const fn view_layers(self, view_layers: bool) -> Self {
        Self { view_layers, ..self }
    }
}

impl Crowd {
    /// What a unit takes from its carrier.
    pub fn inherit(&self, unit: UnitId) -> Result<Inherit> {
        let flags = self.state.flags[self.state.slots.slot(unit)?];
        Ok(Inherit {
            tint: flags.is(UnitBits::INHERITS_TINT),
            colors: flags.is(UnitBits::INHERITS_COLORS),
            view_layers: flags.is(UnitBits::INHERITS_LAYERS),
        })
    }

    /// Has a unit follow the look of whatever carries it, now or later, so that one `set_tint`
    /// flashes a soldier and his sword. Its getters go on giving its own values.
    pub fn set_inherit(&mut self, unit: UnitId, inherit: Inherit) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        self.mark_heir(slot);
        let bits = &mut self.state.flags[slot].bits;
        bits.set(UnitBits::INHERITS_TINT, inherit.tint);
        bits.set(UnitBits::INHERITS_COLORS, inherit.colors);
        bits.set(UnitBits::INHERITS_LAYERS, inherit.view_layers);
        self.mark_heir(slot);
        Ok(())
    }

    /// The slot that one takes this from.
    #[inline]
    pub(crate) fn giver(&self, slot: usize, what: UnitBits) -> Option<usize> {
        self.state.flags[slot].is(what).then(|| self.link_of(slot))?.map(|link| link.parent)
    }

    #[inline]
    pub(crate) fn shown_tint(&self, slot: usize) -> Color {
        let own = self.state.looks[slot].tint;
        match self.giver(slot, UnitBits::INHERITS_TINT).map(|it| self.shown_tint(it)) {
            None => own,
            Some(given) if own == Color::WHITE => given,
            Some(given) => {
                let (own, given) = (own.to_linear(), given.to_linear());
                Color::from_linear(own[0] * given[0], own[1] * given[1], own[2] * given[2])
            }
        }
    }

    #[inline]
    pub(crate) fn shown_team_color(&self, slot: usize) -> Option<Color> {
        let given = self.giver(slot, UnitBits::INHERITS_COLORS);
        given.and_then(|it| self.shown_team_color(it)).or(self.state.looks[slot].team_color)
    }

    pub(crate) fn shown_dress(&self, slot: usize) -> Dress {
        let mut dress = self.dress_of(slot);
        if let Some(giver) = self.giver(slot, UnitBits::INHERITS_COLORS) {
            for (index, name) in self.entry(slot).model.regions().enumerate() {
                dress.paint(index, self.shown_region_color(giver, name).or(dress.color(index)));
            }
        }
        dress
    }

    /// It passes through a carrier that has no such region.
    fn shown_region_color(&self, slot: usize, name: &str) -> Option<Color> {
        let given = self.giver(slot, UnitBits::INHERITS_COLORS);
        given.and_then(|it| self.shown_region_color(it, name)).or_else(|| {
            self.dress_of(slot).color(self.entry(slot).model.regions().position(|it| it == name)?)
        })
    }

    /// Notes a change in all that inherits from a slot.
    pub(crate) fn mark_heirs(&mut self, slot: usize) {
        for index in 0..self.state.attachments.children_of(slot).len() {
            self.mark_heir(self.state.attachments.children_of(slot)[index]);
        }
    }

    /// Notes a change in what a slot inherits, if it inherits anything.
    pub(crate) fn mark_heir(&mut self, slot: usize) {
        if self.state.flags[slot].bits.intersects(UnitBits::INHERITS) {
            self.changes.mark_look(slot);
            self.changes.mark_dress(slot);
            self.mark_heirs(slot);
        }
    }
}
