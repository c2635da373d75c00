//! Sharp pictures of full detail, from which near and middle levels take their outline and texture.

use glam::Vec3A;
use rayon::prelude::*;

use super::mesh::{Fragment, Mesh};
use super::part_set::PartSet;
use super::raster::{View, camera_axes};
use super::survey::{Pose, Survey};

/// Pictures of the whole model.
const VIEWS: usize = 144;
/// Pixels that it covers in each: so many for each triangle, within these bounds.
const PIXELS_PER_TRIANGLE: usize = 3;
const PIXELS: [usize; 2] = [500, 3000];
/// Pictures of single parts, in all, and the least and most of each.
const PART_VIEWS: usize = 360;
const VIEWS_OF_A_PART: [usize; 2] = [4, 24];
/// The sine of the lowest elevation. Crowds are seldom seen from further below.
const LOWEST: f32 = -0.55;

pub(super) struct CloseUps<'a> {
    pub survey: &'a Survey<'a>,
    /// For each of the survey's poses.
    poses: Vec<Vec<CloseUp>>,
}

pub(super) struct CloseUp {
    pub view: View,
    /// If set, the other parts are hidden.
    pub part: Option<u8>,
    pub fragments: Vec<Fragment>,
    pub depths: Vec<f32>,
}

impl<'a> CloseUps<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let full = survey.full;
        let pixels = (PIXELS_PER_TRIANGLE * full.triangles.len()).clamp(PIXELS[0], PIXELS[1]);
        let pixel = (survey.mean_area() / pixels as f32).sqrt();
        let mut parts = Vec::from_iter(full.vertices.iter().map(|vertex| vertex.part));
        parts.sort_unstable();
        parts.dedup();

        // Any part may be hidden, so what it covers has to be kept too.
        let of_each = (PART_VIEWS / parts.len()).clamp(VIEWS_OF_A_PART[0], VIEWS_OF_A_PART[1]);
        let alone = parts.iter().filter(|_| parts.len() > 1).map(|&part| (Some(part), of_each));
        let series: Vec<_> = alone.chain([(None, VIEWS)]).collect();
        let count = survey.poses.len();
        let poses = survey.poses.par_iter().enumerate().map(|(index, pose)| {
            let views = series.iter().flat_map(|&(part, views)| {
                let own = index * views / count..(index + 1) * views / count;
                own.map(move |view| (part, view))
            });
            views.map(|(part, view)| CloseUp::new(survey, pose, part, view, pixel)).collect()
        });
        Self { survey, poses: poses.collect() }
    }

    /// What `each` makes of every pose and its pictures.
    pub fn map<T: Send>(&self, each: impl Fn(&Pose, &[CloseUp]) -> T + Sync) -> Vec<T> {
        self.map_some(1, 0, each)
    }

    /// The same for one pose in every `stride`. Each round takes others.
    pub fn map_some<T: Send>(
        &self,
        stride: usize,
        round: usize,
        each: impl Fn(&Pose, &[CloseUp]) -> T + Sync,
    ) -> Vec<T> {
        let poses = self.survey.poses.par_iter().zip(&self.poses);
        poses.skip(round % stride).step_by(stride).map(|(pose, own)| each(pose, own)).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &CloseUp> {
        self.poses.iter().flatten()
    }
}

impl CloseUp {
    fn new(survey: &Survey, pose: &Pose, part: Option<u8>, index: usize, pixel: f32) -> Self {
        let axes = spiral_axes(index, [LOWEST, 1.0]);
        let parts = part.map_or_else(|| survey.wardrobe.outfit(index, 3).shown, PartSet::only);
        let (full, positions) = (survey.full, &pose.full.positions);
        let shown = std::iter::zip(&full.vertices, positions)
            .filter(|(vertex, _)| part.is_none_or(|part| part == vertex.part));
        let view =
            View::with_pixel(shown.map(|(_, &position)| position), axes, pixel).showing(parts);
        let empty = Self { view, part, fragments: Vec::new(), depths: Vec::new() };
        let fragments = empty.draw(survey, full, positions);
        Self { depths: view.depths(&fragments), fragments, ..empty }
    }

    pub fn shows(&self, part: u8) -> bool {
        self.view.shown.contains(part)
    }

    /// The same picture of a level.
    pub fn draw(&self, survey: &Survey, mesh: &Mesh, positions: &[Vec3A]) -> Vec<Fragment> {
        survey.draw(&self.view, mesh, positions)
    }
}

/// One of a sequence of cameras, of which any run is spread evenly between two sines of elevation.
pub(super) fn spiral_axes(index: usize, [low, high]: [f32; 2]) -> [Vec3A; 3] {
    // Roberts's R2 sequence.
    let [around, up] = [0.754_877_7, 0.569_840_3].map(|step| (step * index as f32 + 0.3).fract());
    camera_axes(around * std::f32::consts::TAU, libm::asinf(low + (high - low) * up))
}
