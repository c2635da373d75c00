//! A small orthographic rasteriser that says which triangle each pixel shows.

use std::ops::Range;

use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles};
use throng_asset::data::Facing;

use super::mesh::{Fragment, Mesh, box_round};
use super::part_set::PartSet;
use super::shading::Suns;
use super::surface::{Lens, Materials};
use crate::portable;

/// Room round full detail for a level that sticks out, as a share of the pose's size.
const MARGIN: f32 = 0.15;
/// The same in a view with pixels of a given size: as a share of the diagonal, plus some pixels.
const NARROW_MARGIN: (f32, f32) = (0.04, 6.0);
/// A pose that would span more pixels than this gets larger ones.
const MOST_PIXELS: f32 = 640.0;

/// An orthographic camera that frames one pose.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub right: Vec3A,
    pub up: Vec3A,
    pub toward_eye: Vec3A,
    /// The side of a pixel.
    pub pixel: f32,
    corner: Vec2,
    pub width: usize,
    pub height: usize,
    /// Other parts are not drawn.
    pub shown: PartSet,
}

/// The right, up and backward axes of a level camera. Angles are in radians.
pub(super) fn camera_axes(yaw: f32, elevation: f32) -> [Vec3A; 3] {
    let ((sin_yaw, cos_yaw), (sin_up, cos_up)) =
        (portable::sin_cos(yaw), portable::sin_cos(elevation));
    let toward_eye = Vec3A::new(sin_yaw * cos_up, sin_up, cos_yaw * cos_up);
    let right = Vec3A::new(cos_yaw, 0.0, -sin_yaw);
    [right, toward_eye.cross(right), toward_eye]
}

/// A projected triangle's barycentric coordinates, as planes over the view's pixels.
#[derive(Clone, Copy, Default)]
struct Setup {
    origin: Vec2,
    per_x: Vec3A,
    per_y: Vec3A,
    triangle: u32,
    side: f32,
}

impl Setup {
    fn shares(&self, x: usize, y: usize) -> Vec3A {
        Vec3A::X + self.per_x * (x as f32 - self.origin.x) + self.per_y * (y as f32 - self.origin.y)
    }

    /// Those of `columns` in which row `y` may be covered.
    fn span(&self, columns: &Range<usize>, y: usize) -> Range<usize> {
        let crossings = -self.shares(columns.start, y) / self.per_x;
        let first = Vec3A::select(self.per_x.cmpgt(Vec3A::ZERO), crossings, Vec3A::ZERO);
        let last = Vec3A::select(self.per_x.cmplt(Vec3A::ZERO), crossings, Vec3A::INFINITY);
        let column = |offset: f32| columns.start + (offset as u16 as usize).min(columns.len());
        let end = column(last.min_element() + 1.001);
        column(first.max_element() + 0.999).min(end)..end
    }
}

impl View {
    /// Frames `positions`, whose box's diagonal spans `pixels`. Angles are in radians.
    pub fn new(positions: &[Vec3A], yaw: f32, elevation: f32, pixels: f32) -> Self {
        let fit = |size: f32| (size / pixels, MARGIN * size);
        Self::framing(positions.iter().copied(), camera_axes(yaw, elevation), fit)
    }

    /// Frames `points` closely, with pixels of this side.
    pub fn with_pixel(points: impl Iterator<Item = Vec3A>, axes: [Vec3A; 3], pixel: f32) -> Self {
        Self::framing(points, axes, |size| {
            let pixel = pixel.max(size.max(1.0) / MOST_PIXELS);
            (pixel, NARROW_MARGIN.0 + NARROW_MARGIN.1 * pixel)
        })
    }

    /// `fit` gives the side of a pixel and the margin, for the diagonal of the points' box.
    fn framing(
        points: impl Iterator<Item = Vec3A>,
        [right, up, toward_eye]: [Vec3A; 3],
        fit: impl Fn(f32) -> (f32, f32),
    ) -> Self {
        let turned = |p: Vec3A| Vec3A::new(p.dot(right), p.dot(up), p.dot(toward_eye));
        let [low, high] = box_round(points.map(turned));
        let size = Some(low.distance(high)).filter(|size| size.is_normal()).unwrap_or(1.0);
        let (pixel, margin) = fit(size);
        let side = |extent: f32| ((extent.min(size) + 2.0 * margin) / pixel) as usize + 3;
        // A flat face along the box's edge would otherwise meet the pixel grid alike in every view.
        let jitter = (Vec2::new(37.0, 59.0) * (right.x + 2.0)).fract() * pixel;
        Self {
            right,
            up,
            toward_eye,
            pixel,
            corner: low.xy() - margin - jitter,
            width: side(high.x - low.x),
            height: side(high.y - low.y),
            shown: PartSet::ALL,
        }
    }

    pub fn showing(self, shown: PartSet) -> Self {
        Self { shown, ..self }
    }

    /// Each position's column, row and depth. Pixels lie at whole numbers.
    pub fn project(&self, positions: &[Vec3A]) -> Vec<Vec3A> {
        let corner = Vec3A::new(self.corner.x, self.corner.y, 0.0);
        let turn = Mat3A::from_cols(self.right, self.up, self.toward_eye).transpose();
        positions.iter().map(|&p| (turn * p - corner) * self.pixel.recip()).collect()
    }

    /// The depth of every pixel. Those with no fragment are infinitely far.
    pub fn depths(&self, fragments: &[Fragment]) -> Vec<f32> {
        let mut depths = vec![f32::NEG_INFINITY; self.width * self.height];
        fragments.iter().for_each(|fragment| depths[fragment.pixel as usize] = fragment.depth);
        depths
    }

    /// The pixel nearest to a point of the picture.
    pub fn pixel_at(&self, point: Vec2) -> usize {
        let nearest = |at: f32, count: usize| ((at + 0.5) as u32 as usize).min(count - 1);
        nearest(point.y, self.height) * self.width + nearest(point.x, self.width)
    }

    /// How a screen whose pixels have this side would see textures from here.
    pub fn lens(&self, pixel: f32) -> Lens {
        Lens { right: self.right / pixel, up: self.up / pixel }
    }

    pub fn suns(&self) -> Suns {
        Suns::new(self.right, self.toward_eye)
    }

    /// The pixels that these triangles of a posed mesh cover, in order.
    pub fn draw(
        &self,
        mesh: &Mesh,
        positions: &[Vec3A],
        triangles: impl Iterator<Item = usize>,
        materials: &Materials,
    ) -> Vec<Fragment> {
        let projected = self.project(positions);

        // The border stays empty, so that every fragment has four neighbours. Setup 0 is no triangle.
        let last = Vec3A::new(self.width as f32 - 2.0, self.height as f32 - 2.0, 0.0);
        let mut nearest = vec![(f32::NEG_INFINITY, 0_u32); self.width * self.height];
        let mut setups = vec![Setup::default()];
        let mut touched = vec![(usize::MAX, 0); self.height];
        let shows_all = self.shown == PartSet::ALL;
        for triangle in triangles.filter(|&it| shows_all || self.shown.contains(mesh.part(it))) {
            let [a, b, c] = mesh.corners(triangle).map(|vertex| projected[vertex]);
            let (low, high) = (a.min(b).min(c).max(Vec3A::ZERO), a.max(b).max(c).min(last));
            let columns = (low.x as u32 as usize).saturating_add(1)..high.x as u32 as usize + 1;
            let rows = (low.y as u32 as usize).saturating_add(1)..high.y as u32 as usize + 1;
            if columns.is_empty() || rows.is_empty() {
                continue;
            }
            let area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
            if !area.is_normal() || area < 0.0 && !materials.shows_back(mesh, triangle) {
                continue;
            }
            let setup = Setup {
                origin: Vec2::new(a.x, a.y),
                per_x: Vec3A::new(b.y - c.y, c.y - a.y, a.y - b.y) / area,
                per_y: Vec3A::new(c.x - b.x, a.x - c.x, b.x - a.x) / area,
                triangle: triangle as u32,
                side: area.signum(),
            };
            let depths = Vec3A::new(a.z, b.z, c.z);
            let cutout = mesh.facings[triangle] == Facing::Cutout;
            for y in rows {
                let columns =
                    if columns.len() > 6 { setup.span(&columns, y) } else { columns.clone() };
                touched[y] = (touched[y].0.min(columns.start), touched[y].1.max(columns.end));
                let mut shares = setup.shares(columns.start, y);
                for kept in &mut nearest[y * self.width..][columns] {
                    if shares.cmpge(Vec3A::splat(-1e-6)).all() {
                        let depth = shares.dot(depths);
                        if depth > kept.0
                            && (!cutout || materials.is_solid(mesh, triangle, shares.into()))
                        {
                            *kept = (depth, setups.len() as u32);
                        }
                    }
                    shares += setup.per_x;
                }
            }
            setups.push(setup);
        }
        self.gather(&nearest, &setups, &touched)
    }

    /// `touched` holds the first column that each row may have a pixel in, and the one after the last.
    fn gather(
        &self,
        nearest: &[(f32, u32)],
        setups: &[Setup],
        touched: &[(usize, usize)],
    ) -> Vec<Fragment> {
        let mut fragments =
            Vec::with_capacity(touched.iter().map(|&(first, end)| (first..end).len()).sum());
        let empty = |pixel: usize| i8::from(nearest[pixel].1 == 0);
        for (y, &(first, end)) in touched.iter().enumerate() {
            for x in (first..end).filter(|x| nearest[y * self.width + x].1 > 0) {
                let pixel = y * self.width + x;
                let setup = &setups[nearest[pixel].1 as usize];
                fragments.push(Fragment {
                    pixel: pixel as u32,
                    triangle: setup.triangle as usize,
                    shares: setup.shares(x, y).clamp(Vec3A::ZERO, Vec3A::ONE).into(),
                    depth: nearest[pixel].0,
                    side: setup.side,
                    outward: [1, self.width].map(|step| empty(pixel + step) - empty(pixel - step)),
                });
            }
        }
        fragments
    }
}

/// Pairs each fragment with the one of `others` in the same pixel. Both are in order of pixel.
pub(super) fn overlaps<'a, T>(
    fragments: &'a [Fragment],
    others: &'a [T],
    pixel_of: impl Fn(&T) -> u32,
) -> impl Iterator<Item = (&'a Fragment, &'a T)> {
    let mut others = others.iter().peekable();
    fragments.iter().filter_map(move |fragment| {
        while others.next_if(|other| pixel_of(other) < fragment.pixel).is_some() {}
        Some((fragment, others.next_if(|other| pixel_of(other) == fragment.pixel)?))
    })
}
