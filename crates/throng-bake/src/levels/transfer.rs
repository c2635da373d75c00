//! What full detail shows at each point of a level, and values that blend to give it.
//!
//! Only what a picture shows is carried over, so a layer that no pose shows colours nothing. Any
//! property of full detail's surface can be carried, by naming it to [`Transfer::texels`].

use glam::{DVec4, UVec2, Vec2, Vec3A, Vec4};

use super::closeups::CloseUps;
use super::collapse::Shell;
use super::mesh::{Fragment, interpolate};
use super::raster::overlaps;
use super::surface::Surface;
use super::unwrap::Layout;

/// Samples that are enough for each texel of a layout.
const SAMPLES_PER_TEXEL: usize = 6;
const LEAST_SAMPLES: usize = 25_000;
/// Where there are more, one pose in so many is used at the least.
const MOST_POSE_STRIDE: usize = 2;
/// The weight of a part that is seen alone, and the same where it is otherwise never seen. There
/// whatever does come through takes the colour of what should have covered it.
const ALONE_WEIGHT: f32 = 0.25;
const COVERED_WEIGHT: f32 = 0.002;
/// The weight of an option that shows where the level has another part, which must look right
/// without that option too.
const MISPLACED_WEIGHT: f32 = 0.02;
/// Averaging and then blending blurs twice. Each of these rounds takes some of that back.
const SHARPENING_ROUNDS: usize = 2;
/// The samples that halve a round's step.
const SHARPENING_DAMPING: f32 = 1.0;
const DILATION_TEXELS: usize = 3;

/// A pixel that a level and full detail both cover.
pub(super) struct Sample {
    /// Index of the survey's pose.
    pub pose: usize,
    pub on_level: Fragment,
    pub on_full: Surface,
    pub weight: f32,
}

pub(super) struct Transfer<'a> {
    pub samples: Vec<Sample>,
    layout: &'a Layout,
    /// The four texels that each sample is filtered from.
    taps: Vec<[(u32, f32); 4]>,
}

impl<'a> Transfer<'a> {
    /// Full detail's textures are read as a screen with pixels of this side would.
    pub fn new(closeups: &CloseUps, shell: &Shell, layout: &'a Layout, pixel: f32) -> Self {
        let (survey, mesh) = (closeups.survey, &shell.mesh);
        let whole = closeups.iter().filter(|closeup| closeup.part.is_none());
        let available: usize = whole.map(|closeup| closeup.fragments.len()).sum();
        let wanted =
            (SAMPLES_PER_TEXEL * layout.size.element_product() as usize).max(LEAST_SAMPLES);
        let pose_stride = (available / wanted).clamp(1, MOST_POSE_STRIDE);
        let stride = (available / wanted / pose_stride).max(1);
        let poses = closeups.map_some(pose_stride, 0, |pose, pictures| {
            let positions = mesh.positions(&pose.bones);
            let at_vertices = survey.materials.vertex_surfaces(survey.full, &pose.bones);
            let mut samples = Vec::new();
            for closeup in pictures {
                let fragments = closeup.draw(survey, mesh, &positions);
                let lens = Some(closeup.view.lens(pixel));
                for (&on_level, full) in
                    overlaps(&fragments, &closeup.fragments, |f| f.pixel).step_by(stride)
                {
                    let on_full =
                        survey.materials.surface_through(lens, survey.full, &at_vertices, full);
                    let corners = mesh.corners(on_level.triangle);
                    let parts = [mesh.part(on_level.triangle), survey.full.part(full.triangle)];
                    let is_misplaced =
                        parts[0] != parts[1] && !survey.wardrobe.permanent.contains(parts[1]);
                    let weight = match closeup.part {
                        None if is_misplaced => MISPLACED_WEIGHT,
                        None => 1.0,
                        Some(_) if corners.iter().all(|&v| shell.covered[v]) => COVERED_WEIGHT,
                        Some(_) => ALONE_WEIGHT,
                    };
                    samples.push((on_level, on_full, weight));
                }
            }
            samples
        });
        let mut samples = Vec::with_capacity(poses.iter().map(Vec::len).sum());
        for (pose, own) in (0..).step_by(pose_stride).zip(poses) {
            samples.extend(own.into_iter().map(|(on_level, on_full, weight)| Sample {
                pose,
                on_level,
                on_full,
                weight,
            }));
        }
        let taps = samples.iter().map(|Sample { on_level, .. }| {
            let at = interpolate(layout.corners[on_level.triangle], on_level.shares);
            let first = at.as_uvec2().min(layout.size - 2);
            let Vec2 { x, y } = (at - first.as_vec2()).saturate();
            let (index, row) = (first.y * layout.size.x + first.x, layout.size.x);
            [
                (index, (1.0 - x) * (1.0 - y)),
                (index + 1, x * (1.0 - y)),
                (index + row, (1.0 - x) * y),
                (index + row + 1, x * y),
            ]
        });
        Self { taps: taps.collect(), samples, layout }
    }

    /// The mean of a property, and its standard deviation.
    pub fn spread(&self, value: impl Fn(&Sample) -> Vec3A) -> [Vec3A; 2] {
        let values = || self.samples.iter().map(&value);
        let mean = self.mean(values());
        [mean, self.mean(values().map(|own| (own - mean) * (own - mean))).sqrt()]
    }

    fn mean(&self, values: impl Iterator<Item = Vec3A>) -> Vec3A {
        let terms = values.zip(&self.samples).map(|(own, sample)| own.extend(1.0) * sample.weight);
        let sum: DVec4 = terms.map(|term| term.as_dvec4()).sum();
        (sum.truncate() / sum.w.max(1e-12)).as_vec3a()
    }

    /// The texels, row by row, that filter to a property.
    pub fn texels(&self, value: impl Fn(&Sample) -> Vec3A) -> Vec<Vec3A> {
        let values = Vec::from_iter(self.samples.iter().map(value));
        let size = self.layout.size;
        let mut texels = self.solve(&self.taps, &values, size.element_product() as usize);
        self.layout.rectangles.iter().for_each(|&rectangle| dilate(&mut texels, size.x, rectangle));
        let mean = self.mean(values.into_iter());
        texels.into_iter().map(|texel| texel.unwrap_or(mean)).collect()
    }

    /// `count` values that give each sample's when they are blended by its taps, as nearly as they
    /// can. Those that no sample reads are left out.
    pub fn solve<const TAPS: usize>(
        &self,
        taps: &[[(u32, f32); TAPS]],
        values: &[Vec3A],
        count: usize,
    ) -> Vec<Option<Vec3A>> {
        let mut ranges = vec![[Vec3A::INFINITY, Vec3A::NEG_INFINITY]; count];
        for (taps, &value) in taps.iter().zip(values) {
            for &(index, _) in taps {
                let [low, high] = &mut ranges[index as usize];
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        let mut solved = vec![Vec3A::ZERO; count];
        for round in 0..=SHARPENING_ROUNDS {
            let mut sums = vec![Vec4::ZERO; count];
            for ((taps, &value), sample) in taps.iter().zip(values).zip(&self.samples) {
                let blended: Vec3A =
                    taps.iter().map(|&(i, share)| solved[i as usize] * share).sum();
                let miss = (value - blended).extend(1.0) * sample.weight;
                taps.iter().for_each(|&(index, share)| sums[index as usize] += miss * share);
            }
            // A value that few samples read must not overshoot into a colour that none has.
            let least = if round == 0 { 1e-12 } else { SHARPENING_DAMPING };
            for ((solved, sum), [low, high]) in solved.iter_mut().zip(sums).zip(&ranges) {
                *solved = (*solved + Vec3A::from_vec4(sum) / (sum.w + least)).min(*high).max(*low);
            }
        }
        // An empty range has made its value infinite.
        solved.into_iter().map(|value| value.is_finite().then_some(value)).collect()
    }
}

/// Gives the empty texels of a rectangle the values of their neighbours, and those that are far
/// from any the mean, which compresses better.
fn dilate(texels: &mut [Option<Vec3A>], width: u32, [first, size]: [UVec2; 2]) {
    let index = |at: UVec2| ((first.y + at.y) * width + first.x + at.x) as usize;
    let places = || (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    let mean = |texels: &[Option<Vec3A>], places: &mut dyn Iterator<Item = UVec2>| {
        let sum: Vec4 = places.filter_map(|at| Some(texels[index(at)]?.extend(1.0))).sum();
        (sum.w > 0.0).then(|| Vec3A::from_vec4(sum) / sum.w)
    };
    let overall = mean(texels, &mut places());
    for _ in 0..DILATION_TEXELS {
        let grown = places().filter(|&at| texels[index(at)].is_none()).map(|at| {
            let around =
                UVec2::AXES.into_iter().flat_map(|step| [at + step, at.wrapping_sub(step)]);
            (at, mean(texels, &mut around.filter(|next| next.cmplt(size).all())))
        });
        Vec::from_iter(grown).into_iter().for_each(|(at, value)| texels[index(at)] = value);
    }
    places().for_each(|at| texels[index(at)] = texels[index(at)].or(overall));
}
