//! The outfits that levels are fitted and judged in. No picture shows two alternatives at once.
//!
//! A far level that merges parts has one piece for the body, and one for each kind of option that
//! changes how a unit looks from afar. Such a piece is a part of its own, a *stand-in*, which every
//! option of its kind shows: four shields share one. [`super::kinds`] finds them.
//!
//! A hull has too few triangles for one piece to cover another, as a helmet does a head. So for
//! the group that shows most, each kind has a whole hull for its stand-in.

use throng_asset::data::{MAX_PARTS, Metadata, OutfitData};

use super::part_set::PartSet;
use super::survey::shuffle_by;

#[derive(Clone)]
pub(super) struct Wardrobe {
    /// The model's, with the stand-ins added.
    pub outfits: Vec<OutfitData>,
    /// The model's own parts. Stand-ins follow them.
    pub own_parts: usize,
    /// With the stand-ins.
    pub part_count: usize,
    /// For each group, its kinds of option. It has none if they all look alike.
    pub kinds: Vec<Vec<Kind>>,
    /// The parts that are in no group.
    pub permanent: PartSet,
    /// One of those, for surface that stands for options but always shows.
    pub body_part: u8,
}

/// Options of one group that look alike from afar.
#[derive(Clone)]
pub(super) struct Kind {
    pub group: usize,
    /// The first is the one that the stand-in starts from.
    pub options: Vec<usize>,
    /// Options that add next to nothing have none.
    pub stand_in: Option<u8>,
    /// The part that its own hull is, if it has one.
    pub hull: Option<u8>,
}

/// One option of each group.
#[derive(Clone)]
pub(super) struct Outfit {
    pub options: Vec<usize>,
    pub shown: PartSet,
    /// The stand-in that each part is drawn as in a merged level, unless that is the body.
    pub pieces: Vec<Option<u8>>,
    /// The same in a hull.
    pub hull_pieces: Vec<Option<u8>>,
}

impl Kind {
    pub fn is_worn(&self, outfit: &Outfit) -> bool {
        self.options.contains(&outfit.options[self.group])
    }
}

impl Wardrobe {
    /// With no stand-ins yet. `used` are the parts that full detail has.
    pub fn new(meta: &Metadata, used: PartSet) -> Self {
        let optional =
            PartSet::from_iter(meta.outfits.iter().flat_map(OutfitData::parts).map(|it| it as u8));
        let permanent = PartSet::ALL.filter(|part| !optional.contains(part));
        let own_parts = meta.parts.len();
        let body = (0..=u8::MAX).find(|&part| permanent.contains(part) && used.contains(part));
        Self {
            outfits: meta.outfits.clone(),
            own_parts,
            part_count: (own_parts + usize::from(body.is_none())).min(MAX_PARTS),
            kinds: vec![Vec::new(); meta.outfits.len()],
            permanent,
            body_part: body.unwrap_or(own_parts.min(MAX_PARTS - 1) as u8),
        }
    }

    /// Adds a kind of option. There must be room for the stand-in and the hull, if it wants them.
    pub fn add_kind(&mut self, group: usize, options: Vec<usize>, wanted: [bool; 2]) {
        let [stand_in, hull] = wanted.map(|is_wanted| {
            let part = is_wanted.then_some(self.part_count as u8)?;
            self.part_count += 1;
            self.permanent = self.permanent.filter(|other| other != part);
            options.iter().for_each(|&it| self.outfits[group].options[it].parts.push(part.into()));
            Some(part)
        });
        self.kinds[group].push(Kind { group, options, stand_in, hull });
    }

    pub fn all_kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().flatten()
    }

    pub fn is_stand_in(&self, part: u8) -> bool {
        usize::from(part) >= self.own_parts && !self.permanent.contains(part)
    }

    pub fn hulls(&self) -> impl Iterator<Item = u8> {
        self.all_kinds().filter_map(|kind| kind.hull)
    }

    /// The most options in any group.
    pub fn widest(&self) -> usize {
        self.outfits.iter().map(|outfit| outfit.options.len()).max().unwrap_or(0)
    }

    /// One of a sequence of outfits, which goes through each group's options again and again in
    /// an order that owes nothing to the other groups'. Each `series` is another sequence.
    pub fn outfit(&self, index: usize, series: u32) -> Outfit {
        let option = |(group, outfit): (usize, &OutfitData)| {
            let mut order = Vec::from_iter(0..outfit.options.len());
            let round = (index / order.len()) as u32;
            let seed = [round, group as u32, series].iter().fold(0x9e37_79b9_u32, |seed, &term| {
                (seed ^ term ^ seed >> 15).wrapping_mul(0x2c1b_3c6d).rotate_left(13)
            });
            shuffle_by(&mut order, seed | 1);
            order[index % order.len()]
        };
        self.wearing(self.outfits.iter().enumerate().map(option).collect())
    }

    /// An option past the end of its group shows none of that group's parts.
    pub fn wearing(&self, options: Vec<usize>) -> Outfit {
        let (mut pieces, mut worn) = (vec![None; MAX_PARTS], vec![false; MAX_PARTS]);
        let (mut hull_pieces, mut hull) = (pieces.clone(), None);
        for ((outfit, kinds), option) in self.outfits.iter().zip(&self.kinds).zip(&options) {
            let kind = kinds.iter().find(|kind| kind.options.contains(option));
            hull = hull.or(kind.and_then(|it| it.hull));
            for &part in outfit.options.get(*option).iter().flat_map(|it| &it.parts) {
                (worn[part as usize], pieces[part as usize]) =
                    (true, kind.and_then(|it| it.stand_in));
                hull_pieces[part as usize] =
                    kind.filter(|it| it.hull.is_none()).and_then(|it| it.stand_in);
            }
        }
        let shown =
            PartSet::ALL.filter(|part| self.permanent.contains(part) || worn[usize::from(part)]);
        hull_pieces.iter_mut().for_each(|piece| *piece = piece.or(hull));
        Outfit { options, shown, pieces, hull_pieces }
    }

    /// The parts of full detail that the body's piece starts from.
    pub fn body(&self) -> PartSet {
        let option = |kinds: &Vec<Kind>| if kinds.is_empty() { 0 } else { usize::MAX };
        self.wearing(self.kinds.iter().map(option).collect()).shown
    }

    /// Each stand-in, and the parts of full detail that it starts from. Beside hulls, only those
    /// of the kinds that have none.
    pub fn stand_ins(&self, beside_hulls: bool) -> impl Iterator<Item = (u8, PartSet)> {
        let kinds = self.all_kinds().filter(move |kind| !beside_hulls || kind.hull.is_none());
        kinds.filter_map(|kind| {
            let parts = &self.outfits[kind.group].options[kind.options[0]].parts;
            Some((kind.stand_in?, parts.iter().map(|&part| part as u8).collect()))
        })
    }
}
