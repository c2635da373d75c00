//! Draws triangles in texture space.

use glam::{IVec2, Mat2, UVec2, Vec2, Vec3, Vec4};
use throng_asset::data::Wrap;

/// Coordinates that cover the texture more often than this tile, and are not drawn.
const MAX_OVERDRAW: f32 = 32.0;
/// Texels by which each island is dilated, so that filtering at its edge finds its own values.
const PADDING: usize = 4;
/// Where a triangle is checked against what was drawn, in barycentric coordinates.
pub(crate) const CHECKED_POINTS: [[f32; 3]; 4] =
    [[0.34, 0.33, 0.33], [0.7, 0.1, 0.2], [0.2, 0.7, 0.1], [0.1, 0.2, 0.7]];

/// Each texel holds the mean of the values drawn on it.
pub(super) struct UvRaster {
    size: IVec2,
    wrap: [Wrap; 2],
    /// A sum, and the number of values in it.
    sums: Vec<(Vec4, f32)>,
}

impl UvRaster {
    pub fn new(size: [u32; 2], wrap: [Wrap; 2]) -> Self {
        let size = UVec2::from(size).as_ivec2();
        Self { size, wrap, sums: vec![(Vec4::ZERO, 0.0); size.element_product() as usize] }
    }

    /// Whether drawing these triangles takes a bounded time.
    pub fn can_hold(triangles: impl Iterator<Item = [Vec2; 3]> + Clone) -> bool {
        let mut extents = triangles.map(bounds).map(|[low, high]| high - low);
        extents.clone().map(Vec2::element_product).sum::<f32>() <= MAX_OVERDRAW
            && extents.all(|extent| extent.max_element() <= MAX_OVERDRAW)
    }

    /// Adds a value, given by barycentric coordinates, to each texel whose centre is covered.
    pub fn draw(&mut self, uvs: [Vec2; 3], value: impl Fn(Vec3) -> Vec4) {
        let Some(barycentric_from_uv) = edges(uvs).try_inverse() else { return };
        // Moving by whole periods keeps far coordinates in range. Clamped ones that far read no
        // texel's centre.
        let period = (bounds(uvs)[0] / 2.0).floor() * 2.0;
        let moved =
            Vec2::select(self.wrap.map(|wrap| wrap != Wrap::Clamp).into(), period, Vec2::ZERO);
        let (uvs, size) = (uvs.map(|uv| uv - moved), self.size.as_vec2());
        let [low, high] = bounds(uvs).map(|uv| (uv * size).round().as_ivec2());
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let texel = IVec2::new(x, y);
            let along = barycentric_from_uv * ((texel.as_vec2() + 0.5) / size - uvs[0]);
            let barycentric = Vec3::new(1.0 - along.element_sum(), along.x, along.y);
            if barycentric.cmpge(Vec3::splat(-1e-5)).all() {
                let index = self.index(texel);
                let (sum, count) = self.sums[index];
                self.sums[index] = (sum + value(barycentric), count + 1.0);
            }
        }
    }

    /// Gives the empty texels round each island the values of their neighbours.
    pub fn dilate(&mut self) {
        for _ in 0..PADDING {
            let texel = |index: i32| match self.sums[index as usize] {
                (_, 0.0) => {
                    let own = IVec2::new(index % self.size.x, index / self.size.x);
                    let steps = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
                    let around = steps.map(|step| self.sums[self.index(own + step)]).into_iter();
                    around.fold((Vec4::ZERO, 0.0), |sum, more| (sum.0 + more.0, sum.1 + more.1))
                }
                drawn => drawn,
            };
            self.sums = (0..self.size.element_product()).map(texel).collect();
        }
    }

    pub fn texel(&self, place: [u32; 2]) -> Option<Vec4> {
        self.mean(UVec2::from(place).as_ivec2())
    }

    /// The texel that holds a point.
    pub fn at(&self, uv: Vec2) -> Option<Vec4> {
        let texel = (uv * self.size.as_vec2()).clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        self.mean(texel.floor().as_ivec2())
    }

    fn mean(&self, texel: IVec2) -> Option<Vec4> {
        let (sum, count) = self.sums[self.index(texel)];
        (count > 0.0).then(|| sum / count)
    }

    fn index(&self, IVec2 { x, y }: IVec2) -> usize {
        (self.wrap[1].apply(y, self.size.y) * self.size.x + self.wrap[0].apply(x, self.size.x))
            as usize
    }
}

pub(super) fn at([a, b, c]: [Vec2; 3], barycentric: Vec3) -> Vec2 {
    a * barycentric.x + b * barycentric.y + c * barycentric.z
}

pub(super) fn edges([a, b, c]: [Vec2; 3]) -> Mat2 {
    Mat2::from_cols(b - a, c - a)
}

fn bounds([a, b, c]: [Vec2; 3]) -> [Vec2; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}
