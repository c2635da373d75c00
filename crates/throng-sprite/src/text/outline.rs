//! A glyph's boundary as short straight segments, coloured so that corners stay sharp.
//!
//! Two of a pixel's three channels follow each stretch between corners, and stretches that meet
//! share only one, so the channels' median rebuilds the corner (Chlumský's multi-channel fields).

use cosmic_text::skrifa::outline::OutlinePen;
use glam::Vec2;

/// In texels.
const FLATNESS: f32 = 0.01;
/// The cosine of the least turn that is a corner.
const CORNER: f32 = 0.97;
const CHANNEL_PAIRS: [u8; 3] = [0b011, 0b110, 0b101];

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub from: Vec2,
    pub to: Vec2,
    /// A bit for each of red, green and blue.
    pub channels: u8,
}

/// Gathers a glyph's contours, with Y turned down.
#[derive(Default)]
pub(super) struct Outline {
    pub segments: Vec<Segment>,
    /// The open contour's points, and whether each ends a line or a curve.
    points: Vec<(Vec2, bool)>,
}

impl Outline {
    /// The segments that part inside from outside, each with the inside towards its `perp`.
    ///
    /// Contours may cross and cover one another, as in variable fonts and built-up characters.
    pub fn boundary(&self) -> Vec<Segment> {
        let (all, mut boundary, mut cuts) = (&self.segments, Vec::new(), Vec::new());
        for segment in all {
            let along = segment.to - segment.from;
            cuts.clear();
            cuts.extend(all.iter().filter_map(|other| crossing(segment, other)).chain([0.0, 1.0]));
            cuts.sort_by(f32::total_cmp);
            cuts.dedup_by(|a, b| *a - *b < 1e-4);
            for &[start, end] in cuts.array_windows() {
                let [from, to] = [start, end].map(|share| segment.from.lerp(segment.to, share));
                let (middle, aside) = (from.midpoint(to), along.perp().normalize() * 2e-3);
                match (is_inside(all, middle + aside), is_inside(all, middle - aside)) {
                    _ if from == to => {}
                    (true, false) => boundary.push(Segment { from, to, ..*segment }),
                    (false, true) => boundary.push(Segment { from: to, to: from, ..*segment }),
                    _ => {}
                }
            }
        }
        boundary
    }

    fn add(&mut self, point: Vec2, is_end: bool) {
        match self.points.last_mut() {
            Some((last, was_end)) if last.distance(point) < 1e-3 => *was_end |= is_end,
            _ => self.points.push((point, is_end)),
        }
    }

    fn add_cubic(&mut self, [a, b, c, d]: [Vec2; 4]) {
        let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
        let steps = ((0.75 * bend / FLATNESS).sqrt().ceil() as u32).clamp(2, 32);
        for step in 1..=steps {
            let t = step as f32 / steps as f32;
            let (ab, bc, cd) = (a.lerp(b, t), b.lerp(c, t), c.lerp(d, t));
            self.add(ab.lerp(bc, t).lerp(bc.lerp(cd, t), t), step == steps);
        }
    }

    fn pen(&self) -> Vec2 {
        self.points.last().map_or(Vec2::ZERO, |&(point, _)| point)
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.line_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(Vec2::new(x, -y), true);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let (from, control, to) = (self.pen(), Vec2::new(cx, -cy), Vec2::new(x, -y));
        self.add_cubic([from, from.lerp(control, 2.0 / 3.0), to.lerp(control, 2.0 / 3.0), to]);
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.add_cubic([self.pen(), Vec2::new(cx0, -cy0), Vec2::new(cx1, -cy1), Vec2::new(x, -y)]);
    }

    fn close(&mut self) {
        let mut points = std::mem::take(&mut self.points);
        let Some(&(start, _)) = points.first() else { return };
        points.pop_if(|(last, _)| last.distance(start) < 1e-3);
        let count = points.len();
        let point = |index: usize| points[index % count].0;
        let heading = |index: usize| (point(index + 1) - point(index)).normalize_or_zero();
        let is_corner = |index: &usize| {
            points[*index].1 && heading(index + count - 1).dot(heading(*index)) < CORNER
        };
        let mut starts: Vec<usize> = (0..count).filter(is_corner).collect();
        if starts.len() < 2 {
            // A teardrop's one corner still needs different channels on its two sides.
            let first = starts.pop().unwrap_or(0);
            starts = vec![first, first + count / 2];
        }
        starts.push(starts[0] + count);
        let stretches = starts.len() - 1;
        for (stretch, &[first, end]) in starts.array_windows().enumerate() {
            let channels = CHANNEL_PAIRS[if stretch == stretches - 1 { 2 } else { stretch % 2 }];
            let segment =
                |index: usize| Segment { from: point(index), to: point(index + 1), channels };
            self.segments.extend((first..end).map(segment).filter(|it| it.from != it.to));
        }
    }
}

/// How far along `segment` it is that `other` crosses or touches it.
fn crossing(segment: &Segment, other: &Segment) -> Option<f32> {
    let (along, across) = (segment.to - segment.from, other.to - other.from);
    let (gap, turn) = (other.from - segment.from, along.perp_dot(across));
    let (share, other_share) = (gap.perp_dot(across) / turn, gap.perp_dot(along) / turn);
    ((1e-3..0.999).contains(&share) && (-1e-4..=1.0001).contains(&other_share)).then_some(share)
}

/// By the rule of non-zero winding.
pub(super) fn is_inside(segments: &[Segment], point: Vec2) -> bool {
    let winding = |&Segment { from, to, .. }: &Segment| {
        let direction = i32::from(from.y <= point.y) - i32::from(to.y <= point.y);
        let is_to_the_right = (to - from).perp_dot(point - from) * direction as f32 > 0.0;
        direction * i32::from(is_to_the_right)
    };
    segments.iter().map(winding).sum::<i32>() != 0
}
