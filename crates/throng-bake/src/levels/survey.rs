//! Full detail, seen in many poses from many directions: what levels are fitted to and judged by.
//!
//! Lengths here are in diagonals of the rest pose, and each pose is centred on the origin.

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::mesh::{Fragment, Mesh};
use super::nearest::{PosedMesh, SPLIT_POSES, Tree};
use super::raster::View;
use super::subject::Subject;
use super::surface::{Materials, Surface};
use super::totals::Totals;
use super::wardrobe::{Kind, Outfit, Wardrobe};
use crate::motion::SAMPLED_POSES;

/// The lowest and highest elevation of each band of views, in degrees.
const ELEVATIONS: [[f32; 2]; BANDS] =
    [[-60.0, -10.0], [0.0, 12.0], [22.0, 38.0], [45.0, 65.0], [78.0, 90.0]];
pub(super) const BANDS: usize = 5;
/// The band that looks up. It keeps undersides from being dropped, but crowds are seldom seen so.
pub(super) const BELOW: usize = 0;
pub(super) const ABOVE: std::ops::Range<usize> = BELOW + 1..BANDS;

pub(super) const OUTLOOKS: usize = 6;
/// A game may play any clip, so no pose is quite hidden, and none hides all the others.
const TOP_SCALES: [f32; 2] = [0.2, 2.0];

/// A way in which a crowd is seen, and in which a level has to keep its colour.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    pub band: usize,
    /// The share of each unit's pixels that shows, from its top down.
    pub top_share: f32,
}

impl Outlook {
    /// Whole units from each band above; then a crowd near the horizon, where each rank hides all
    /// but the heads of the next, and further off all but their tips.
    pub const ALL: [Self; OUTLOOKS] = [
        Self::new(1, 1.0),
        Self::new(2, 1.0),
        Self::new(3, 1.0),
        Self::new(4, 1.0),
        Self::TOPS[0],
        Self::TOPS[1],
    ];

    pub const TOPS: [Self; 2] = [Self::new(1, 0.18), Self::new(1, 0.05)];

    const fn new(band: usize, top_share: f32) -> Self {
        Self { band, top_share }
    }

    /// Those that show of a picture's pixels, which run from the bottom up.
    pub fn seen<T>(self, pixels: &[T]) -> &[T] {
        &pixels[(pixels.len() as f32 * (1.0 - self.top_share)) as usize..]
    }
}

/// An outlook on all units, or on those that wear one kind of option.
pub(super) struct Audience<'a> {
    /// Of [`Outlook::ALL`].
    pub index: usize,
    pub kind: Option<&'a Kind>,
}

/// The outlooks that each kind of option is matched in.
const KIND_OUTLOOKS: [usize; 4] = [0, 2, 4, 5];
/// How many times as loosely, for whole units and for their tops. Few pixels are a noisy witness.
const KIND_LEEWAYS: [f32; 2] = [1.5, 4.0];

impl Audience<'_> {
    pub fn outlook(&self) -> Outlook {
        Outlook::ALL[self.index]
    }

    pub fn includes(&self, pose: &Pose) -> bool {
        self.kind.is_none_or(|kind| kind.is_worn(&pose.outfit))
    }

    pub fn leeway(&self) -> f32 {
        let is_top = self.outlook().top_share < 1.0;
        self.kind.map_or(1.0, |_| KIND_LEEWAYS[usize::from(is_top)])
    }
}

/// Posed triangles that a survey holds, which sets how many poses a large mesh gets.
const POSED_TRIANGLES: usize = 1_000_000;
const POSES: std::ops::RangeInclusive<usize> = 12..=SAMPLED_POSES / 2;
/// Pixels that full detail covers in a view, on average.
const COVERED_PIXELS: f32 = 400.0;
/// Pixels across a pose: the first guess, and the most that a thin model gets.
const VIEW_PIXELS: [f32; 2] = [48.0, 192.0];
/// Points kept of all poses together.
const POINTS: usize = 16_000;

/// Surveys for different purposes share no pose and no direction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Fitting,
    Judging,
}

pub(super) struct Survey<'a> {
    pub full: &'a Mesh,
    pub materials: Materials<'a>,
    pub wardrobe: &'a Wardrobe,
    pub tree: Tree,
    pub rest: Vec<Affine3A>,
    /// The length of one unit of bind space.
    pub bind_unit: f32,
    pub poses: Vec<Pose>,
}

pub(super) struct Pose {
    pub clip: usize,
    /// The matrices that skin a vertex into this pose.
    pub bones: Vec<Affine3A>,
    pub outfit: Outfit,
    pub full: PosedMesh,
    /// One for each band.
    pub pictures: [Picture; BANDS],
    /// Points of full detail, as dense as they are often seen. Any prefix is a fair sample.
    pub points: Vec<Point>,
    /// Of full detail, for each outlook.
    pub totals: [Totals; OUTLOOKS],
    /// How many times the mean share of it shows, in each of [`Outlook::TOPS`].
    top_scales: [f32; 2],
}

impl Pose {
    /// Those that show of a picture's pixels of this pose.
    pub fn seen<'p, T>(&self, outlook: Outlook, pixels: &'p [T]) -> &'p [T] {
        let top = Outlook::TOPS.iter().position(|top| top.top_share == outlook.top_share);
        let top_share = outlook.top_share * top.map_or(1.0, |top| self.top_scales[top]);
        Outlook { top_share, ..outlook }.seen(pixels)
    }

    fn heights(&self, band: usize) -> impl ExactSizeIterator<Item = f32> {
        self.pictures[band].pixels.iter().map(|pixel| pixel.surface.position.y)
    }
}

/// Near the horizon a crowd shows what is above one height, so a low pose hardly shows.
fn scale_tops(poses: &mut [Pose]) {
    for (top, Outlook { band, top_share }) in Outlook::TOPS.into_iter().enumerate() {
        let mut heights = Vec::from_iter(poses.iter().flat_map(|pose| pose.heights(band)));
        heights.sort_by(f32::total_cmp);
        let Some(&cut) = Outlook::TOPS[top].seen(&heights).first() else { continue };
        for pose in &mut *poses {
            let above = pose.heights(band).filter(|&height| height >= cut).count();
            let share = above as f32 / pose.heights(band).len().max(1) as f32;
            pose.top_scales[top] = (share / top_share).clamp(TOP_SCALES[0], TOP_SCALES[1]);
        }
    }
}

pub(super) struct Picture {
    pub view: View,
    /// What full detail shows, in order of pixel.
    pub pixels: Vec<Pixel>,
}

pub(super) struct Pixel {
    pub index: u32,
    pub part: u8,
    pub surface: Surface,
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub position: Vec3A,
    pub surface: Surface,
    /// The bone that moves it most.
    pub bone: u16,
    pub part: u8,
    /// Seen only while other parts are hidden.
    pub covered: bool,
}

impl<'a> Survey<'a> {
    /// `full` has the colours of that skin.
    pub fn new(
        subject: &'a Subject,
        wardrobe: &'a Wardrobe,
        (full, skin): (&'a Mesh, usize),
        purpose: Purpose,
    ) -> Self {
        let (data, sampled) = (subject.data, &subject.poses);
        let least = wardrobe.widest().clamp(*POSES.start(), *POSES.end());
        let count = (POSED_TRIANGLES / full.triangles.len().max(1)).clamp(least, *POSES.end());
        let odd = usize::from(purpose == Purpose::Judging);
        let offset = 0.5 * odd as f32;
        let moments = Vec::from_iter(
            (0..count).map(|i| &sampled.moving[2 * (i * POSES.end() / count) + odd]),
        );
        // A model with no size at rest has no diagonal to measure by.
        let scale = Some(data.meta.diagonal().recip()).filter(|&s| s * data.meta.pose_scale < 1e6);
        let scale = scale.unwrap_or(data.meta.pose_scale.recip());
        let scaled = |bones: &[Affine3A]| {
            Vec::from_iter(
                bones.iter().map(|bone| Affine3A::from_scale(Vec3::splat(scale)) * *bone),
            )
        };
        let spread = std::array::from_fn(|i| scaled(&moments[i * count / SPLIT_POSES].1));
        let mut survey = Self {
            full,
            materials: Materials::new(data, skin),
            wardrobe,
            tree: Tree::new(full, spread.each_ref().map(Vec::as_slice)),
            rest: scaled(&sampled.rest),
            bind_unit: scale * data.meta.pose_scale,
            poses: Vec::new(),
        };
        let pixels = survey.view_pixels(&spread[0]);
        let poses = moments.par_iter().enumerate().map(|(index, (clip, bones))| {
            let turn = (index as f32 + offset) * 0.754_877_7;
            let mut pose = survey.observe(
                (*clip, scaled(bones)),
                wardrobe.outfit(index, odd as u32),
                turn,
                pixels,
                purpose,
            );
            pose.points.truncate(POINTS / count);
            pose.points.shrink_to_fit();
            pose
        });
        let mut poses: Vec<Pose> = poses.collect();
        scale_tops(&mut poses);
        poses.par_iter_mut().for_each(|pose| {
            pose.totals = Outlook::ALL.map(|outlook| {
                let Picture { view, pixels } = &pose.pictures[outlook.band];
                let surfaces = pose.seen(outlook, pixels).iter().map(|pixel| pixel.surface);
                Totals::of(view, &survey.materials, surfaces)
            });
        });
        survey.poses = poses;
        survey
    }

    /// Every way of seeing a crowd in which a level has to keep its colour.
    pub fn audiences(&self) -> Vec<Audience<'a>> {
        let all = (0..OUTLOOKS).map(|index| Audience { index, kind: None });
        let of_kind = |kind| KIND_OUTLOOKS.map(|index| Audience { index, kind: Some(kind) });
        all.chain(self.wardrobe.all_kinds().flat_map(of_kind)).collect()
    }

    /// The sums of each pose's totals in each outlook, over all poses or those that wear one kind.
    pub fn summed<'t>(
        &self,
        totals: impl Iterator<Item = &'t [Totals; OUTLOOKS]>,
        kind: Option<&Kind>,
    ) -> [Totals; OUTLOOKS] {
        let worn = totals
            .zip(&self.poses)
            .filter(|(_, pose)| kind.is_none_or(|it| it.is_worn(&pose.outfit)));
        worn.fold(Default::default(), |sums, (own, _)| {
            std::array::from_fn(|it| sums[it].plus(own[it]))
        })
    }

    pub fn totals_of_full(&self, kind: Option<&Kind>) -> [Totals; OUTLOOKS] {
        self.summed(self.poses.iter().map(|pose| &pose.totals), kind)
    }

    /// Draws a whole mesh.
    pub fn draw(&self, view: &View, mesh: &Mesh, positions: &[Vec3A]) -> Vec<Fragment> {
        view.draw(mesh, positions, 0..mesh.triangles.len(), &self.materials)
    }

    /// The mean area of full detail's silhouette.
    pub fn mean_area(&self) -> f32 {
        let areas = self.poses.iter().flat_map(|pose| &pose.pictures).map(Picture::area);
        areas.sum::<f32>() / (self.poses.len() * BANDS) as f32
    }

    /// The resolution at which the model covers enough pixels.
    fn view_pixels(&self, bones: &[Affine3A]) -> f32 {
        let [guess, most] = VIEW_PIXELS;
        let positions = self.full.positions(bones);
        let covered = [(0.5, 0.1), (2.1, 0.5), (4.0, 1.2)].map(|(yaw, elevation)| {
            self.draw(&View::new(&positions, yaw, elevation, guess), self.full, &positions).len()
        });
        let mean = covered.iter().sum::<usize>().max(1) as f32 / covered.len() as f32;
        (guess * (COVERED_PIXELS / mean).sqrt()).min(most)
    }

    fn observe(
        &self,
        (clip, bones): (usize, Vec<Affine3A>),
        outfit: Outfit,
        turn: f32,
        pixels: f32,
        purpose: Purpose,
    ) -> Pose {
        let (mesh, materials) = (self.full, &self.materials);
        let positions = mesh.positions(&bones);
        let at_vertices = materials.vertex_surfaces(mesh, &bones);
        let point = |fragment: &Fragment, surface: &Surface, covered: bool| {
            let corners = mesh.corners(fragment.triangle);
            let nearest = &mesh.vertices[corners[Vec3A::from(fragment.shares).max_position()]];
            Point {
                position: surface.position,
                surface: *surface,
                bone: nearest.bones[0],
                part: nearest.part,
                covered,
            }
        };
        let mut by_part: Vec<usize> = (0..mesh.triangles.len()).collect();
        by_part.sort_by_key(|&triangle| mesh.part(triangle));
        let parts: Vec<_> = by_part.chunk_by(|&a, &b| mesh.part(a) == mesh.part(b)).collect();

        let mut points = Vec::new();
        let pictures: [Picture; BANDS] = std::array::from_fn(|band| {
            let [low, high] = ELEVATIONS[band];
            let elevation = low + (high - low) * (turn * 0.754_877_7).fract();
            let yaw = (turn + band as f32 * 0.4).fract() * std::f32::consts::TAU;
            let view =
                View::new(&positions, yaw, elevation.to_radians(), pixels).showing(outfit.shown);
            let whole = self.draw(&view, mesh, &positions);
            let pixels = whole.iter().map(|fragment| {
                let surface = materials.surface(mesh, &at_vertices, fragment);
                points.push(point(fragment, &surface, false));
                Pixel { index: fragment.pixel, part: mesh.part(fragment.triangle), surface }
            });
            let pixels = pixels.collect();

            // Any part may be hidden, so what it covers has to be kept too, if less exactly.
            let has_parts = purpose == Purpose::Fitting && parts.len() > 1;
            if has_parts && band == (turn * 100.0) as usize % BANDS {
                for part in &parts {
                    for alone in view.draw(mesh, &positions, part.iter().copied(), materials) {
                        let front = whole.binary_search_by_key(&alone.pixel, |f| f.pixel);
                        if front.is_ok_and(|i| mesh.part(whole[i].triangle) != mesh.part(part[0])) {
                            let surface = materials.surface(mesh, &at_vertices, &alone);
                            points.push(point(&alone, &surface, true));
                        }
                    }
                }
            }
            Picture { view, pixels }
        });
        shuffle(&mut points);
        let (full, totals) = (self.tree.pose(positions), Default::default());
        Pose { clip, bones, outfit, full, pictures, points, totals, top_scales: [1.0; 2] }
    }
}

impl Picture {
    /// The area of full detail's silhouette.
    pub fn area(&self) -> f32 {
        self.pixels.len() as f32 * self.view.pixel.powi(2)
    }
}

/// Fisher-Yates with a fixed xorshift sequence, so that a bake is repeatable.
pub(super) fn shuffle<T>(items: &mut [T]) {
    shuffle_by(items, 0x9e37_79b9);
}

/// The same from a state other than 0.
pub(super) fn shuffle_by<T>(items: &mut [T], mut state: u32) {
    for last in (1..items.len()).rev() {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        items.swap(last, state as usize % (last + 1));
    }
}
