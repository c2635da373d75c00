//! What a sprite stands for in a 2.5D scene, and which of two is drawn first.

use std::cmp::Ordering;
use std::ops::Range;

use glam::Vec2;

use crate::Rect;
use crate::layer::Key;

/// The room that something takes, for an [overlap layer](crate::Layer::overlap)'s order.
///
/// A place on the ground is where it would be drawn at height 0, so a greater Y is nearer.
/// Of two bodies whose sprites overlap, one that is wholly below the other is drawn first; failing
/// that, the farther; and failing that, the one of lesser depth or the earlier drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// A line across the ground that it covers, which parts what is behind from what is in front.
    left: Vec2,
    right: Vec2,
    bottom: f32,
    top: f32,
    pub(super) tag: Option<u32>,
}

impl Body {
    /// Something that stands at one place, such as a character or a tree.
    #[inline]
    pub fn upright(ground: impl Into<Vec2>, heights: Range<f32>) -> Self {
        let ground = ground.into();
        Self::across(ground, ground, heights)
    }

    /// Something level, such as a floor, a shadow or a roof.
    #[inline]
    pub fn flat(ground: Rect, height: f32) -> Self {
        let y = ground.center().y;
        Self::across(Vec2::new(ground.min.x, y), Vec2::new(ground.max.x, y), height..height)
    }

    /// Something over a convex area with these corners, such as an isometric block or, with two
    /// corners, a slanting wall. With no range of height, it is flat.
    pub fn solid(ground: &[Vec2], heights: Range<f32>) -> Self {
        let bounds = Rect::around(ground.iter().copied());
        let end = |x: f32| Rect::around(ground.iter().copied().filter(|it| it.x == x)).center();
        Self::across(end(bounds.min.x), end(bounds.max.x), heights)
    }

    /// Names it for [`Canvas::order_tags`](crate::Canvas::order_tags). Bodies may share a tag.
    #[inline]
    #[must_use]
    pub fn tag(self, tag: u32) -> Self {
        Self { tag: Some(tag), ..self }
    }

    #[inline]
    fn across(left: Vec2, right: Vec2, Range { start, end }: Range<f32>) -> Self {
        Self { left, right, bottom: start.min(end), top: start.max(end), tag: None }
    }

    #[inline]
    fn nearness_at(&self, x: f32) -> f32 {
        if self.left.y == self.right.y {
            return self.left.y;
        }
        let share = (x - self.left.x) / (self.right.x - self.left.x);
        self.left.y + (self.right.y - self.left.y) * share.clamp(0.0, 1.0)
    }

    /// `Less` if this is drawn first.
    #[inline]
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let (is_below, is_above) = (self.top <= other.bottom, other.top <= self.bottom);
        if is_below | is_above {
            return is_above.cmp(&is_below);
        }
        let x = 0.5 * (self.left.x.max(other.left.x) + self.right.x.min(other.right.x));
        self.nearness_at(x).partial_cmp(&other.nearness_at(x)).unwrap_or(Ordering::Equal)
    }

    /// A total order, for where the rules contradict one another: lower first, then farther.
    pub(super) fn compare_in_cycle(&self, other: &Self) -> Ordering {
        let farthest = |body: &Self| body.left.y + body.right.y;
        self.bottom.total_cmp(&other.bottom).then(farthest(self).total_cmp(&farthest(other)))
    }
}

/// Quads that are sorted as one. They share a key, so their positions follow one another.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub rect: Rect,
    pub body: Option<Body>,
    pub key: Key,
    pub first_slot: u32,
    pub position: u32,
    pub quad_count: u32,
}

impl Node {
    #[inline]
    pub fn new(body: Option<Body>, first_slot: u32) -> Self {
        Self { rect: Rect::NOTHING, body, key: Key(0), first_slot, position: 0, quad_count: 0 }
    }

    /// Returns the key that the quad is to have.
    #[inline]
    pub fn add_quad(&mut self, key: Key, bounds: Rect) -> Key {
        if self.quad_count == 0 {
            self.key = key;
        }
        if bounds.has_area() {
            self.rect = self.rect.union(bounds);
        }
        self.quad_count += 1;
        self.key
    }

    #[inline]
    pub fn body_or_default(&self) -> Body {
        let rect = self.rect;
        let standing = || Body::upright([rect.center().x, rect.max.y], 0.0..rect.size().y);
        self.body.unwrap_or_else(standing)
    }
}
