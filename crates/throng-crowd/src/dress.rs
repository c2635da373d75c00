//! What each unit wears: a skin, an option of each outfit, and a colour for each region.

use bytemuck::{Pod, Zeroable};
use throng_asset::Model;
use throng_asset::data::{MAX_REGIONS, MAX_SKINS, Metadata, OUTFIT_BITS, TEAM_REGION};

use crate::error::Result;
use crate::part_sets::{self, PartSet};
use crate::slots::{PAGE_SLOTS, grow};
use crate::{Color, Crowd, UnitId};

const SKIN: Choice = Choice { shift: 0, mask: MAX_SKINS as u32 - 1 };
const FIRST_OUTFIT_SHIFT: u32 = MAX_SKINS.ilog2();
/// From here up, a bit for each region that has a colour.
pub const COLORED_SHIFT: u32 = FIRST_OUTFIT_SHIFT + OUTFIT_BITS;

/// Where an index lies among the bits of [`Dress::choices`].
#[derive(Clone, Copy)]
pub struct Choice {
    /// Its lowest bit.
    pub shift: u32,
    /// Its bits, once they are shifted down.
    pub mask: u32,
}

/// One for each of a model's outfits.
pub fn outfit_choices(meta: &Metadata) -> impl Iterator<Item = Choice> {
    meta.outfits.iter().scan(FIRST_OUTFIT_SHIFT, |next, outfit| {
        let shift = std::mem::replace(next, *next + outfit.bits());
        Some(Choice { shift, mask: (1 << outfit.bits()) - 1 })
    })
}

/// All zeros is the first skin, the first option of each outfit, and every region as painted.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Dress {
    /// The skin, the outfits' options, and which regions have a colour.
    pub choices: u32,
    /// In sRGB. The team's colour is kept with the unit's look instead.
    pub colors: [[u8; 3]; MAX_REGIONS],
}

impl Dress {
    /// Any that the model allows, and always the same for one seed.
    pub fn random(model: &Model, seed: u32) -> Self {
        let (meta, mut dress, mut state) = (&model.data().meta, Self::default(), u64::from(seed));
        // SplitMix64, so that neighbouring seeds have nothing in common.
        let mut below = |count: usize| {
            state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let once = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let twice = (once ^ once >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            (((twice >> 32) * count as u64) >> 32) as usize
        };
        dress.choose(SKIN, below(model.data().skin_count()));
        for (choice, outfit) in outfit_choices(meta).zip(&meta.outfits) {
            dress.choose(choice, below(outfit.options.len()));
        }
        for (index, region) in meta.regions.iter().enumerate() {
            let color = region.colors.get(below(region.colors.len()));
            let color = color.filter(|_| region.name != TEAM_REGION);
            dress.paint(index, color.map(|&[r, g, b]| Color::from_srgb(r, g, b)));
        }
        dress
    }

    /// Whether a model has what it chooses.
    pub(crate) fn fits(self, model: &Model) -> bool {
        let meta = &model.data().meta;
        self.chosen(SKIN) < model.data().skin_count()
            && outfit_choices(meta)
                .zip(&meta.outfits)
                .all(|(choice, it)| self.chosen(choice) < it.options.len())
    }

    fn chosen(self, choice: Choice) -> usize {
        (self.choices >> choice.shift & choice.mask) as usize
    }

    fn choose(&mut self, Choice { shift, mask }: Choice, index: usize) {
        self.choices = self.choices & !(mask << shift) | (index as u32) << shift;
    }

    pub(crate) fn color(self, region: usize) -> Option<Color> {
        let [red, green, blue] = self.colors[region];
        (self.chosen(Self::is_colored(region)) == 1).then_some(Color::from_srgb(red, green, blue))
    }

    pub(crate) fn paint(&mut self, region: usize, color: Option<Color>) {
        self.choose(Self::is_colored(region), color.is_some().into());
        self.colors[region] = color.map_or([0; 3], Color::to_srgb);
    }

    fn is_colored(region: usize) -> Choice {
        Choice { shift: COLORED_SHIFT + region as u32, mask: 1 }
    }

    /// The name of each outfit, and of the option that is worn.
    fn worn(self, meta: &Metadata) -> impl Iterator<Item = (&str, &str)> {
        let outfits = outfit_choices(meta).zip(&meta.outfits);
        outfits.map(move |(choice, it)| (&it.name[..], &it.options[self.chosen(choice)].name[..]))
    }
}

impl Crowd {
    /// Gives a unit a random skin, a random option of each outfit, and for each region one of the
    /// colours that the recipe lists. A seed always gives the same. The team's colour stays.
    pub fn dress(&mut self, unit: UnitId, seed: u32) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        self.write_dress(slot, Dress::random(&self.entry(slot).model, seed));
        Ok(())
    }

    /// The colour of one of a unit's [regions](Model::regions), unless it is as painted.
    pub fn region_color(&self, unit: UnitId, region: &str) -> Result<Option<Color>> {
        let (slot, index) = self.find(unit, |model| model.region_index(region))?;
        let own = self.dress_of(slot).color(index);
        if region == TEAM_REGION { self.team_color(unit) } else { Ok(own) }
    }

    /// Colours one of a unit's [regions](Model::regions), which keeps its folds and shading. `None`
    /// leaves it as painted. For the region "team" this is [`set_team_color`](Self::set_team_color).
    pub fn set_region_color(
        &mut self,
        unit: UnitId,
        region: &str,
        color: impl Into<Option<Color>>,
    ) -> Result<()> {
        let (slot, index) = self.find(unit, |model| model.region_index(region))?;
        if region == TEAM_REGION {
            return self.set_team_color(unit, color);
        }
        self.change_dress(slot, |dress| dress.paint(index, color.into()));
        Ok(())
    }

    /// The name of the skin that a unit wears.
    pub fn skin(&self, unit: UnitId) -> Result<&str> {
        let slot = self.state.slots.slot(unit)?;
        let skin = self.entry(slot).model.skins().nth(self.dress_of(slot).chosen(SKIN));
        Ok(skin.expect("a unit wears one of its model's skins"))
    }

    /// Has a unit wear one of its model's [skins](Model::skins). It starts in the first.
    pub fn set_skin(&mut self, unit: UnitId, skin: &str) -> Result<()> {
        let (slot, index) = self.find(unit, |model| model.skin_index(skin))?;
        self.change_dress(slot, |dress| dress.choose(SKIN, index));
        Ok(())
    }

    /// The name of the option that a unit shows of one of its [outfits](Model::outfits).
    pub fn outfit(&self, unit: UnitId, outfit: &str) -> Result<&str> {
        let (slot, index) = self.find(unit, |model| model.outfit_index(outfit))?;
        let worn = self.dress_of(slot).worn(&self.entry(slot).model.data().meta).nth(index);
        Ok(worn.expect("the outfit was found").1)
    }

    /// Shows one option of an [outfit](Model::outfits), in place of the others. A unit starts in
    /// the first of each.
    pub fn set_outfit(&mut self, unit: UnitId, outfit: &str, option: &str) -> Result<()> {
        let (slot, (choice, index)) =
            self.find(unit, |model| find_option(model, outfit, option))?;
        self.change_dress(slot, |dress| dress.choose(choice, index));
        Ok(())
    }

    #[inline]
    pub(crate) fn dress_of(&self, slot: usize) -> Dress {
        self.state.dresses.get(slot).copied().unwrap_or_default()
    }

    pub(crate) fn write_dress(&mut self, slot: usize, dress: Dress) {
        if dress == self.dress_of(slot) {
            return;
        }
        if slot >= self.state.dresses.len() {
            let len = (slot + 1).next_multiple_of(PAGE_SLOTS);
            grow(&mut self.state.dresses, len, Dress::default());
        }
        self.state.dresses[slot] = dress;
        self.changes.mark_dress(slot);
        self.mark_heirs(slot);
    }

    fn change_dress(&mut self, slot: usize, change: impl FnOnce(&mut Dress)) {
        let mut dress = self.dress_of(slot);
        change(&mut dress);
        self.write_dress(slot, dress);
    }

    /// The parts that a unit has hidden, and those of the options that it does not wear.
    pub(crate) fn unshown_parts(&self, slot: usize) -> PartSet {
        let (meta, mut unworn) = (&self.entry(slot).model.data().meta, PartSet::default());
        for (choice, outfit) in outfit_choices(meta).zip(&meta.outfits) {
            let worn = &outfit.options[self.dress_of(slot).chosen(choice)].parts;
            for part in outfit.parts() {
                part_sets::put(&mut unworn, part as usize, !worn.contains(&part));
            }
        }
        std::array::from_fn(|word| unworn[word] | self.hidden_parts(slot)[word])
    }

    /// Keeps what a unit's new model has by the same names as `old`.
    pub(crate) fn migrate_dress(&mut self, slot: usize, old: &Model) {
        let (before, new, mut dress) =
            (self.dress_of(slot), &self.entry(slot).model, Dress::default());
        let skin = old.skins().nth(before.chosen(SKIN)).and_then(|it| new.skin_index(it).ok());
        dress.choose(SKIN, skin.unwrap_or(0));
        for (outfit, option) in before.worn(&old.data().meta) {
            if let Ok((choice, index)) = find_option(new, outfit, option) {
                dress.choose(choice, index);
            }
        }
        for (index, name) in new.regions().enumerate() {
            dress.paint(
                index,
                old.regions().position(|it| it == name).and_then(|it| before.color(it)),
            );
        }
        self.write_dress(slot, dress);
        // Colours are inherited by name, and the names may have moved.
        self.changes.mark_dress(slot);
        self.mark_heirs(slot);
    }
}

fn find_option(
    model: &Model,
    outfit: &str,
    option: &str,
) -> Result<(Choice, usize), throng_asset::UnknownName> {
    let index = model.outfit_index(outfit)?;
    let choice = outfit_choices(&model.data().meta).nth(index).expect("the outfit was found");
    Ok((choice, model.outfit_option_index(index, option)?))
}
