//! Layers, and the key that orders what is drawn.

/// Says which coordinates things have, and how they are ordered. Higher numbers lie on top.
///
/// Of layers with one number, the world's is lowest and the screen's highest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Layer {
    number: u8,
    mode: Mode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Mode {
    #[default]
    World,
    Overlap,
    Screen,
}

impl Layer {
    /// Seen through the 2D camera, and ordered by depth.
    pub const fn world(number: u8) -> Self {
        Self { number, mode: Mode::World }
    }

    /// Seen through the 2D camera, and ordered by each thing's [`Body`](crate::Body).
    pub const fn overlap(number: u8) -> Self {
        Self { number, mode: Mode::Overlap }
    }

    /// In points from the view's top left corner, and ordered by depth.
    pub const fn screen(number: u8) -> Self {
        Self { number, mode: Mode::Screen }
    }

    /// Its number.
    pub const fn number(self) -> u8 {
        self.number
    }

    #[inline]
    pub(crate) fn is_overlap(self) -> bool {
        self.mode == Mode::Overlap
    }

    pub(crate) fn is_screen(self) -> bool {
        self.mode == Mode::Screen
    }
}

/// From the top: a spare bit, the layer, the depth and the batch id. Lower keys are drawn first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub u64);

impl Key {
    /// Marks a slot that holds no quad, but the extension of the one before.
    pub const EXTENSION: u64 = 1 << 63;
    const LAYER_SHIFT: u32 = 48;
    const DEPTH_SHIFT: u32 = 16;

    /// Lacks its depth.
    pub fn new(layer: Layer, batch_id: u16) -> Self {
        let layer = u64::from(layer.number) << 2 | layer.mode as u64;
        Self(layer << Self::LAYER_SHIFT | u64::from(batch_id))
    }

    #[inline]
    pub fn with_depth(self, depth: f32) -> Self {
        // Adding zero makes -0 equal to 0. The rest makes integers sort as the floats do.
        let bits = (depth + 0.0).to_bits();
        let ordered = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
        Self(self.0 | u64::from(ordered) << Self::DEPTH_SHIFT)
    }

    #[inline]
    pub fn layer(self) -> Layer {
        let bits = self.0 >> Self::LAYER_SHIFT;
        let mode = [Mode::World, Mode::Overlap, Mode::Screen][(bits as usize & 3).min(2)];
        Layer { number: (bits >> 2) as u8, mode }
    }

    pub fn depth(self) -> f32 {
        let ordered = (self.0 >> Self::DEPTH_SHIFT) as u32;
        f32::from_bits(if ordered >> 31 == 1 { ordered ^ 1 << 31 } else { !ordered })
    }

    pub fn batch_id(self) -> u16 {
        self.0 as u16
    }

    /// Above every key of its layer, and above none of a higher one.
    pub fn layer_end(self) -> Self {
        Self(((self.0 >> Self::LAYER_SHIFT) + 1) << Self::LAYER_SHIFT)
    }

    #[inline]
    pub fn is_quad(self) -> bool {
        self.0 & Self::EXTENSION == 0
    }
}
