//! Where a frame's sprites are gathered.

use std::borrow::Cow;
use std::sync::Arc;

use crate::layer::Key;
use crate::list::{Block, Content, Recycler, Sorter, Source, SourceKind};
use crate::overlap::{Node, OverlapSorter};
use crate::prefetch::prefetch_spare;
use crate::records::{Extension, IS_CLIPPED, IS_ON_SCREEN, IS_STYLED, Quad};
use crate::{Body, DrawList, Drawable, Layer, Markers, Rect, SpriteMaterial, SpriteView};

/// Gathers what is to be drawn. It needs no GPU.
///
/// The layer, clip, material, batch id and label hold for all that is drawn after they are set,
/// until the canvas is recorded. Keep a canvas from frame to frame, and it reuses its memory.
#[derive(Default)]
pub struct Canvas {
    content: Content,
    pen: Pen,
    retained: Vec<Source>,
    shows_overlap_debug: bool,
    sorter: Sorter,
    overlap: OverlapSorter,
    recycler: Recycler,
}

#[derive(Default)]
struct Pen {
    /// The layer and the batch id.
    key: Key,
    flags: u32,
    clip: Option<Rect>,
    /// What is drawn needs more than its key: it is in a group or in an overlap layer.
    is_tracked: bool,
    group: Option<Node>,
}

/// Sprites that are sorted once and uploaded once. Clones are cheap.
///
/// Its GPU memory is freed when the last clone, and the last list that draws it, are dropped.
#[derive(Clone)]
pub struct StaticBatch(Arc<Block>);

impl StaticBatch {
    /// The quads in it.
    pub fn quad_count(&self) -> usize {
        self.0.content.order.len()
    }
}

impl Canvas {
    /// An empty canvas, on `Layer::world(0)`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves to a layer.
    #[inline]
    pub fn set_layer(&mut self, layer: Layer) {
        let pen = &mut self.pen;
        pen.key = Key::new(layer, pen.key.batch_id());
        pen.flags = pen.flags & !IS_ON_SCREEN | if layer.is_screen() { IS_ON_SCREEN } else { 0 };
        pen.is_tracked = pen.group.is_some() || layer.is_overlap();
    }

    /// Shows only what lies in a finite rectangle, in the layer's coordinates. Returns the earlier one.
    pub fn set_clip(&mut self, clip: impl Into<Option<Rect>>) -> Option<Rect> {
        let (pen, clip) = (&mut self.pen, clip.into());
        pen.flags = pen.flags & !IS_CLIPPED | if clip.is_some() { IS_CLIPPED } else { 0 };
        std::mem::replace(&mut pen.clip, clip)
    }

    /// Draws with the host's own texture or shader, or with neither.
    pub fn set_material<'a>(&mut self, material: impl Into<Option<&'a SpriteMaterial>>) {
        let slot = self.next_slot();
        self.content.materials.set(slot, material.into().cloned());
    }

    /// Says that what follows belongs together; 0, the default, says nothing.
    ///
    /// At equal layer and depth, lower ids are drawn first, so things with one id join up. If a
    /// break parts them all the same, it says so.
    pub fn set_batch_id(&mut self, id: u16) {
        self.pen.key = Key::new(self.pen.key.layer(), id);
    }

    /// Names what follows, for the reasons that breaks give. An empty label is none.
    pub fn set_label(&mut self, label: impl Into<Cow<'static, str>>) {
        let slot = self.next_slot();
        self.content.labels.set(slot, Some(label.into()).filter(|label| !label.is_empty()));
    }

    /// Draws the overlap layers' cells, groups and cycles on top of every later recording.
    pub fn set_overlap_debug(&mut self, is_shown: bool) {
        self.shows_overlap_debug = is_shown;
    }

    /// Draws a sprite, shape or label. In an overlap layer, it stands on its bottom edge.
    #[inline(always)]
    pub fn draw(&mut self, item: impl Drawable) {
        let (key, first_slot) = (self.pen.key.with_depth(item.sort_depth()), self.next_slot());
        item.quads(&mut |quad, style| self.push(key, quad, style));
        if self.pen.is_tracked {
            self.track(first_slot);
        }
    }

    /// Draws something whose place in an overlap layer's order follows from `body`.
    #[inline]
    pub fn draw_body(&mut self, body: Body, item: impl Drawable) {
        self.group(body, |canvas| canvas.draw(item));
    }

    /// Sorts all that `draw` draws as one thing, which keeps the order that it was drawn in.
    ///
    /// It has the layer and depth of its first part. In an overlap layer it has `body`, and the
    /// rectangle around all its parts. A group within a group is just a part of that.
    #[inline]
    pub fn group<T>(&mut self, body: Body, draw: impl FnOnce(&mut Self) -> T) -> T {
        if self.pen.group.is_some() {
            return draw(self);
        }
        self.pen.group = Some(Node::new(Some(body), self.next_slot()));
        self.pen.is_tracked = true;
        let result = draw(self);
        self.close_group();
        result
    }

    /// In an overlap layer, draws each body tagged `first` before each one tagged `second`,
    /// wherever they stand.
    pub fn order_tags(&mut self, first: u32, second: u32) {
        self.content.rules.push((first, second));
    }

    /// Draws a static batch, as if all its sprites were drawn now, each as it was built.
    pub fn draw_static(&mut self, batch: &StaticBatch) {
        self.retain(SourceKind::Block(Arc::clone(&batch.0)));
    }

    /// Draws markers, as they will be when the list is prepared, at this depth of the layer and
    /// with the material. In an overlap layer, they lie on top of it.
    pub fn draw_markers(&mut self, markers: &Markers, depth: f32) {
        let layer = self.pen.key.layer();
        let layer = if layer.is_overlap() { Layer::screen(layer.number()) } else { layer };
        let slot = self.next_slot();
        self.retain(SourceKind::Markers {
            store: Arc::clone(&markers.store),
            key: Key::new(layer, self.pen.key.batch_id()).with_depth(depth),
            material: self.content.materials.at(slot).cloned(),
            label: self.content.labels.at(slot).cloned(),
        });
    }

    /// Orders and batches all that has been drawn, and leaves the canvas empty.
    ///
    /// Overlap layers keep only what these views can see. Other layers suit any view.
    pub fn record(&mut self, views: &[&SpriteView]) -> DrawList {
        let mut own = self.take_block();
        own.recycler = self.recycler.clone();
        self.content = self.recycler.take();
        let own = Source { kind: SourceKind::Block(Arc::new(own)), drawn_at_slot: 0 };
        let sources = std::iter::once(own).chain(self.retained.drain(..)).collect();
        self.overlap.begin(views, self.shows_overlap_debug);
        DrawList::new(sources, &mut self.overlap)
    }

    /// Takes the sprites, shapes, labels and rules drawn so far, to be drawn in many frames.
    ///
    /// Static batches and markers that were drawn stay on the canvas.
    pub fn build_static(&mut self) -> StaticBatch {
        self.retained.iter_mut().for_each(|source| source.drawn_at_slot = 0);
        StaticBatch(Arc::new(self.take_block()))
    }

    pub(crate) fn take_block(&mut self) -> Block {
        self.close_group();
        self.pen = Pen::default();
        Block::new(std::mem::take(&mut self.content), &mut self.sorter)
    }

    fn retain(&mut self, kind: SourceKind) {
        self.retained.push(Source { kind, drawn_at_slot: self.next_slot() });
    }

    #[inline]
    fn next_slot(&self) -> u32 {
        self.content.slots.len() as u32
    }

    fn close_group(&mut self) {
        self.pen.is_tracked = self.pen.key.layer().is_overlap();
        let is_sorted = |node: &Node| node.key.layer().is_overlap() && node.rect.has_area();
        self.content.nodes.extend(self.pen.group.take().filter(is_sorted));
    }

    /// Adds the quads from this slot on to the open group, or makes them a group of their own.
    fn track(&mut self, first_slot: u32) {
        let (is_alone, clip) = (self.pen.group.is_none(), self.pen.clip);
        let group = self.pen.group.get_or_insert_with(|| Node::new(None, first_slot));
        let slots = &self.content.slots[first_slot as usize..];
        let keys = &mut self.content.keys[first_slot as usize..];
        for (slot, key) in slots.iter().zip(keys).filter(|(_, key)| key.is_quad()) {
            let bounds = bytemuck::cast_ref::<_, Quad>(slot).bounds();
            *key = group.add_quad(*key, clip.map_or(bounds, |clip| clip.intersection(bounds)));
        }
        if is_alone {
            self.close_group();
        }
    }

    /// Passes nothing on by address, so that the quad goes from registers straight to its slot.
    #[inline(always)]
    fn push(&mut self, key: Key, mut quad: Quad, style: [u32; 4]) {
        quad.flags |= self.pen.flags;
        prefetch_spare(&self.content.slots);
        prefetch_spare(&self.content.keys);
        self.content.slots.push(bytemuck::cast(quad));
        self.content.keys.push(key);
        if quad.flags & (IS_STYLED | IS_CLIPPED) != 0 {
            self.extend_last(key, bytemuck::cast(style));
        }
    }

    fn extend_last(&mut self, key: Key, style: u128) {
        let (style, clip) = (bytemuck::cast(style), self.pen.clip);
        if let Some(last) = self.content.slots.last_mut()
            && clip.is_some_and(|clip| !clip.has_area())
        {
            bytemuck::cast_mut::<_, Quad>(last).size = glam::Vec2::ZERO;
        }
        let extension = Extension { style, place: clip.unwrap_or_default().bits() };
        self.content.slots.push(bytemuck::cast(extension));
        self.content.keys.push(Key(key.0 | Key::EXTENSION));
    }
}

impl std::fmt::Debug for Canvas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Canvas").field("layer", &self.pen.key.layer()).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for StaticBatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StaticBatch").field("quads", &self.quad_count()).finish()
    }
}
