//! Sorts each outfit group's options into kinds that look alike from afar.

use rayon::prelude::*;
use throng_asset::data::MAX_PARTS;

use super::mesh::Fragment;
use super::raster::overlaps;
use super::survey::{ABOVE, Outlook, Survey};
use super::totals::Totals;
use super::wardrobe::Wardrobe;
use crate::color::color_scale;

/// Options are alike if they change a unit's area and colour by no more than this share. A level
/// that stands for both is off by half of that.
const ALIKE: f32 = 0.14;
/// What the pixels that only one of two options covers count for, and a change in the tops' colour.
const OUTLINE_WEIGHT: f32 = 0.5;
const TOPS_WEIGHTS: [f32; 2] = [0.5, 0.4];
/// The same for a change in the share of a unit that a region colours.
const REGION_WEIGHT: f32 = 1.5;
/// Every unit pays for every stand-in's vertices, so past this many, more options count as alike.
const MOST_STAND_INS: usize = 6;
const MOST_HULLS: usize = 3;
const POSES: usize = 12;

/// A unit in one option.
#[derive(Default)]
struct Look {
    whole: Totals,
    /// The heads, and their tips.
    tops: [Totals; 2],
    /// The pixels of each picture.
    silhouettes: Vec<Vec<Fragment>>,
}

/// The survey's wardrobe, with its kinds and stand-ins.
pub(super) fn sorted(survey: &Survey) -> Wardrobe {
    let mut wardrobe = survey.wardrobe.clone();
    // The look after each group's last option is that of none.
    let groups = Vec::from_iter(wardrobe.outfits.iter().enumerate().map(|(group, outfit)| {
        let looks: Vec<Look> = (0..=outfit.options.len())
            .into_par_iter()
            .map(|option| look(survey, group, option))
            .collect();
        Vec::from_iter(
            looks.iter().map(|own| Vec::from_iter(looks.iter().map(|other| own.distance(other)))),
        )
    }));
    let room = MOST_STAND_INS.min((MAX_PARTS - wardrobe.part_count).saturating_sub(MOST_HULLS));
    let limits = std::iter::successors(Some(ALIKE), |limit| Some(limit * 1.2)).take(64);
    let mut tries =
        limits.map(|limit| Vec::from_iter(groups.iter().map(|distances| kinds(distances, limit))));
    let fitting =
        tries.find(|groups| groups.iter().flatten().filter(|kind| kind.1).count() <= room);
    let sorted = fitting.unwrap_or_default();
    let spread = |&group: &usize| {
        groups[group][..groups[group].len() - 1]
            .iter()
            .flat_map(|row| &row[..row.len() - 1])
            .fold(0.0_f32, |a, &b| a.max(b))
    };
    let hulled = (0..sorted.len()).filter(|&group| (2..=MOST_HULLS).contains(&sorted[group].len()));
    let hulled = hulled.max_by(|a, b| spread(a).total_cmp(&spread(b)));
    for (group, kinds) in sorted.into_iter().enumerate() {
        for (options, adds) in kinds {
            wardrobe.add_kind(group, options, [adds, hulled == Some(group)]);
        }
    }
    wardrobe
}

/// The options of each kind, and whether they add anything to a unit.
fn kinds(distances: &[Vec<f32>], limit: f32) -> Vec<(Vec<usize>, bool)> {
    let none = distances.len() - 1;
    let mut kinds = vec![vec![none]];
    for (option, distances) in distances[..none].iter().enumerate() {
        let nearest = kinds.iter_mut().min_by(|a, b| distances[a[0]].total_cmp(&distances[b[0]]));
        match nearest.filter(|kind| distances[kind[0]] <= limit) {
            Some(kind) => kind.push(option),
            None => kinds.push(vec![option]),
        }
    }
    kinds[0].remove(0);
    let kinds = kinds.into_iter().enumerate().map(|(index, options)| (options, index > 0));
    let kinds = Vec::from_iter(kinds.filter(|(options, _)| !options.is_empty()));
    if kinds.len() > 1 { kinds } else { Vec::new() }
}

fn look(survey: &Survey, group: usize, option: usize) -> Look {
    let (full, mut look) = (survey.full, Look::default());
    for pose in survey.poses.iter().step_by(survey.poses.len().div_ceil(POSES)) {
        let mut options = pose.outfit.options.clone();
        options[group] = option;
        let shown = survey.wardrobe.wearing(options).shown;
        let at_vertices = survey.materials.vertex_surfaces(full, &pose.bones);
        for band in ABOVE {
            let view = pose.pictures[band].view.showing(shown);
            let pixels = survey.draw(&view, full, &pose.full.positions);
            look.whole = look.whole.plus(survey.shade(&view, full, &at_vertices, &pixels));
            let tops = look.tops.iter_mut().zip(Outlook::TOPS).filter(|(_, it)| it.band == band);
            for (sum, outlook) in tops {
                *sum = sum.plus(survey.shade(&view, full, &at_vertices, outlook.seen(&pixels)));
            }
            look.silhouettes.push(pixels);
        }
    }
    look
}

impl Look {
    fn distance(&self, other: &Self) -> f32 {
        let color = |own: Totals, other: Totals| {
            let [own, other] = [own, other].map(|totals| totals.means().lit_by_all());
            ((own - other).abs() / color_scale(own.max(other))).max_element()
        };
        let pairs = || self.silhouettes.iter().zip(&other.silhouettes);
        let shared: usize =
            pairs().map(|(own, other)| overlaps(own, other, |it| it.pixel).count()).sum();
        let mean = pairs().map(|(own, other)| own.len() + other.len()).sum::<usize>() as f32 / 2.0;
        let areas = [self.whole.area, other.whole.area];
        [
            (areas[0] - areas[1]).abs() / areas[0].max(areas[1]),
            OUTLINE_WEIGHT * 2.0 * (mean - shared as f32) / mean,
            color(self.whole, other.whole),
            REGION_WEIGHT
                * (self.whole.means().regions - other.whole.means().regions).abs().max_element(),
            TOPS_WEIGHTS[0] * color(self.tops[0], other.tops[0]),
            TOPS_WEIGHTS[1] * color(self.tops[1], other.tops[1]),
        ]
        .into_iter()
        .fold(0.0, f32::max)
    }
}
