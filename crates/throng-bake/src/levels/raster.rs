//! A small orthographic rasteriser that says which triangle each pixel shows.

use std::ops::Range;

use glam::{Vec2, Vec3A};
use throng_asset::data::Facing;

use super::mesh::{Fragment, Mesh, box_round};
use super::shading::Suns;
use super::surface::Materials;

/// Room round full detail for a level that sticks out, as a share of the pose's size.
const MARGIN: f32 = 0.15;

/// An orthographic camera that frames one pose.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub right: Vec3A,
    pub up: Vec3A,
    pub toward_eye: Vec3A,
    /// The side of a pixel.
    pub pixel: f32,
    corner: Vec2,
    width: usize,
    height: usize,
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
        let ((sin_yaw, cos_yaw), (sin_up, cos_up)) = (yaw.sin_cos(), elevation.sin_cos());
        let toward_eye = Vec3A::new(sin_yaw * cos_up, sin_up, cos_yaw * cos_up);
        let right = Vec3A::new(cos_yaw, 0.0, -sin_yaw);
        let up = toward_eye.cross(right);
        let turned = |p: &Vec3A| Vec3A::new(p.dot(right), p.dot(up), p.dot(toward_eye));
        let [low, high] = box_round(positions.iter().map(turned));
        let size = Some(low.distance(high)).filter(|size| size.is_normal()).unwrap_or(1.0);
        let pixel = size / pixels;
        let side = |extent: f32| (((extent / size).min(1.0) + 2.0 * MARGIN) * pixels) as usize + 3;
        // A flat face along the box's edge would otherwise meet the pixel grid alike in every view.
        let jitter = Vec2::new(yaw * 7.0, yaw * 11.0).fract() * pixel;
        Self {
            right,
            up,
            toward_eye,
            pixel,
            corner: Vec2::new(low.x, low.y) - MARGIN * size - jitter,
            width: side(high.x - low.x),
            height: side(high.y - low.y),
        }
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
        let corner = Vec3A::new(self.corner.x, self.corner.y, 0.0);
        let turn = glam::Mat3A::from_cols(self.right, self.up, self.toward_eye).transpose();
        let projected: Vec<Vec3A> =
            positions.iter().map(|&p| (turn * p - corner) * self.pixel.recip()).collect();

        // The border stays empty, so that every fragment has four neighbours. Setup 0 is no triangle.
        let last = Vec3A::new(self.width as f32 - 2.0, self.height as f32 - 2.0, 0.0);
        let mut nearest = vec![(f32::NEG_INFINITY, 0_u32); self.width * self.height];
        let mut setups = vec![Setup::default()];
        let mut touched = vec![(usize::MAX, 0); self.height];
        for triangle in triangles {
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
                    side: setup.side,
                    outward: [1, self.width].map(|step| empty(pixel + step) - empty(pixel - step)),
                });
            }
        }
        fragments
    }
}
