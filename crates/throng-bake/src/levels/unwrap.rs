//! Unfolds a mesh into flat charts, and packs them into a texture.

use std::collections::{HashMap, VecDeque};

use glam::{UVec2, Vec2, Vec3A};

use super::mesh::{Mesh, area_normal};
use crate::portable::{self, direction};

/// Larger charts leave more of their rectangle empty.
const CHART_TRIANGLES: usize = 64;
/// A chart does not cross an edge whose faces' normals have a cosine below this.
const SHARPEST_FOLD: f32 = 0.2;
/// How far a corner may be from where it unfolds to, so as to share a vertex: in the triangle's
/// base and in its height.
const SLACK: Vec2 = Vec2::new(0.5, 0.45);
/// A texture has at least this many texels, and may always have this many for each triangle.
const LEAST_TEXELS: usize = 16 * 16;
const TEXELS_PER_TRIANGLE: usize = 16;
/// The share of a texture that charts are expected to fill.
const FILL: f32 = 0.45;
/// The scale of a chart that only shows when other parts are hidden.
const COVERED_SCALE: f32 = 0.6;

pub(super) struct Layout {
    /// Powers of two.
    pub size: UVec2,
    /// Each triangle's corners, in texels from the centre of the first.
    pub corners: Vec<[Vec2; 3]>,
    /// The first texel and the size of each chart. Filtering reads no texel outside it.
    pub rectangles: Vec<[UVec2; 2]>,
}

/// Triangles that lie side by side in a plane, in the units of bind space.
#[derive(Default)]
struct Chart {
    triangles: Vec<(usize, [Vec2; 3])>,
    extent: Vec2,
}

/// Lays a mesh out with texels of about this side in bind space, unless it has too many charts.
pub(super) fn unwrap(
    mesh: &Mesh,
    covered: &[bool],
    texel: f32,
    most_texels: usize,
) -> Option<Layout> {
    let mut charts = charts(mesh);
    let mut area = 0.0;
    for chart in &mut charts {
        let mut vertices = chart.triangles.iter().flat_map(|&(triangle, _)| mesh.corners(triangle));
        let scale = if vertices.all(|vertex| covered[vertex]) { COVERED_SCALE } else { 1.0 };
        chart.straighten(scale);
        area +=
            chart.triangles.iter().map(|(_, [a, b, c])| (b - a).perp_dot(c - a) / 2.0).sum::<f32>();
    }
    charts.sort_by(|a, b| b.extent.y.total_cmp(&a.extent.y));

    let wanted = area / (texel * texel * FILL) + 8.0 * charts.len() as f32;
    let most = most_texels.max(TEXELS_PER_TRIANGLE * mesh.triangles.len()).max(LEAST_TEXELS);
    let bits = (portable::log2(wanted).round() as u32).clamp(LEAST_TEXELS.ilog2(), most.ilog2());
    let size = UVec2::new(1 << bits.div_ceil(2), 1 << (bits / 2));
    let fullest = (size.element_product() as f32 / area.max(1e-12)).sqrt();
    let mut scales = (4..80).map(|step| fullest * portable::pow(0.96, step as f32));
    let (scale, rectangles) =
        scales.find_map(|scale| Some((scale, pack(&charts, scale, size)?)))?;

    let mut corners = vec![[Vec2::ZERO; 3]; mesh.triangles.len()];
    for (chart, [first, texels]) in charts.iter().zip(&rectangles) {
        // Each is stretched to the texels that it was rounded up to.
        let scale = (texels - 1).as_vec2() / chart.extent.max(Vec2::splat(1e-3 / scale));
        for &(triangle, flat) in &chart.triangles {
            corners[triangle] = flat.map(|corner| first.as_vec2() + corner * scale);
        }
    }
    Some(Layout { size, corners, rectangles })
}

/// Puts each chart on the first shelf that has room. They come tallest first.
fn pack(charts: &[Chart], scale: f32, size: UVec2) -> Option<Vec<[UVec2; 2]>> {
    let (mut shelf_ends, mut top) = (Vec::<UVec2>::new(), 0);
    let place = |chart: &Chart| {
        let texels =
            (chart.extent * scale).round().min(size.as_vec2()).as_uvec2().max(UVec2::ONE) + 1;
        let shelf =
            shelf_ends.iter().position(|end| end.x + texels.x <= size.x).unwrap_or_else(|| {
                shelf_ends.push(UVec2::new(0, top));
                top += texels.y;
                shelf_ends.len() - 1
            });
        let first = shelf_ends[shelf];
        shelf_ends[shelf].x += texels.x;
        (first + texels).cmple(size).all().then_some([first, texels])
    };
    charts.iter().map(place).collect()
}

/// Grows each chart outwards from one triangle, by unfolding its neighbours across their edges.
fn charts(mesh: &Mesh) -> Vec<Chart> {
    let mut across: HashMap<[u32; 2], (usize, usize)> = HashMap::new();
    for (triangle, corners) in mesh.triangles.iter().enumerate() {
        across.extend((0..3).map(|i| ([corners[(i + 1) % 3], corners[i]], (triangle, i))));
    }
    let normal = |triangle: usize| area_normal(mesh.bind_corners(triangle)).normalize_or_zero();
    let mut is_placed = vec![false; mesh.triangles.len()];
    let mut charts = Vec::new();
    for seed in 0..mesh.triangles.len() {
        let mut chart = Chart::default();
        let [a, b, _] = mesh.bind_corners(seed);
        // A triangle, the corner that its known edge starts at, and where that edge's ends lie.
        let mut queue = VecDeque::from([(seed, 0, [Vec2::ZERO, Vec2::X * a.distance(b)])]);
        while chart.triangles.len() < CHART_TRIANGLES
            && let Some((triangle, first, base)) = queue.pop_front()
        {
            if is_placed[triangle] {
                continue;
            }
            let Some(flat) = chart.unfolded(mesh, triangle, first, base) else { continue };
            is_placed[triangle] = true;
            chart.triangles.push((triangle, flat));
            let corners = mesh.triangles[triangle];
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                if let Some(&(next, first)) = across.get(&[corners[from], corners[to]])
                    && normal(next).dot(normal(triangle)) > SHARPEST_FOLD
                {
                    queue.push_back((next, first, [flat[to], flat[from]]));
                }
            }
        }
        charts.extend((!chart.triangles.is_empty()).then_some(chart));
    }
    charts
}

impl Chart {
    /// Where a triangle lies if its edge from corner `first` lies on `base`, and it is clear of
    /// the others.
    fn unfolded(
        &self,
        mesh: &Mesh,
        triangle: usize,
        first: usize,
        base: [Vec2; 2],
    ) -> Option<[Vec2; 3]> {
        let order = [0, 1, 2].map(|step| (first + step) % 3);
        let [a, b, c]: [Vec3A; 3] = order.map(|corner| mesh.bind_corners(triangle)[corner]);
        let (edge, length) = (b - a).normalize_and_length();
        let (along, height) = ((c - a).dot(edge), (c - a).cross(edge).length());
        let (right, flat_length) = (base[1] - base[0]).normalize_and_length();
        let along = along * flat_length / length.max(1e-9);
        let exact = base[0] + right * along + right.perp() * height;

        let apex = mesh.triangles[triangle][order[2]];
        let known = self
            .triangles
            .iter()
            .flat_map(|(other, flat)| mesh.triangles[*other].into_iter().zip(*flat));
        let near = known.filter(|&(vertex, at)| {
            let off = Vec2::new((at - exact).dot(right), (at - exact).dot(right.perp()));
            vertex == apex && off.abs().cmple(SLACK * Vec2::new(flat_length, height)).all()
        });
        let mut tries = near.map(|(_, at)| at).take(1).chain([exact]).map(|apex| {
            let mut flat = [Vec2::ZERO; 3];
            order.into_iter().zip([base[0], base[1], apex]).for_each(|(i, at)| flat[i] = at);
            flat
        });
        tries.find(|&flat| !self.triangles.iter().any(|&(_, other)| overlap(flat, other)))
    }

    /// Scales it, turns it to lie in the smallest wide box, and moves that to the origin.
    fn straighten(&mut self, scale: f32) {
        let bounds = |turn: Vec2| {
            let points = self.triangles.iter().flat_map(|(_, flat)| flat.map(|at| turn.rotate(at)));
            points.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[low, high], at| {
                [low.min(at), high.max(at)]
            })
        };
        let turns =
            (0..24).map(|step| direction(step as f32 * std::f32::consts::PI / 24.0) * scale);
        let boxes = turns.map(|turn| (turn, bounds(turn)));
        // Of two turns that give one box, the wide one is a little cheaper.
        let price = |[low, high]: [Vec2; 2]| {
            (high - low).element_product() + 1e-2 * (high.y - low.y).powi(2)
        };
        let Some((turn, [low, high])) = boxes.min_by(|a, b| price(a.1).total_cmp(&price(b.1)))
        else {
            return;
        };
        self.extent = high - low;
        for (_, flat) in &mut self.triangles {
            *flat = flat.map(|at| turn.rotate(at) - low);
        }
    }
}

/// Whether two anticlockwise triangles share more than a sliver.
fn overlap(a: [Vec2; 3], b: [Vec2; 3]) -> bool {
    let separates = |own: [Vec2; 3], other: [Vec2; 3]| {
        (0..3).any(|i| {
            let edge = own[(i + 1) % 3] - own[i];
            other.iter().all(|&at| edge.perp_dot(at - own[i]) <= 1e-3 * edge.length_squared())
        })
    };
    !separates(a, b) && !separates(b, a)
}
