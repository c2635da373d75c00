//! Pictures read back from the GPU.

#[derive(Clone, PartialEq)]
pub struct Picture<T = [u8; 4]> {
    pub width: usize,
    pub pixels: Vec<T>,
}

impl<T: Copy> Picture<T> {
    pub fn at(&self, [x, y]: [usize; 2]) -> T {
        self.pixels[y * self.width + x]
    }

    /// Left for right.
    pub fn mirrored(&self) -> Self {
        let pixels = self.pixels.chunks(self.width).flat_map(|row| row.iter().rev());
        Self { width: self.width, pixels: pixels.copied().collect() }
    }

    pub fn columns(&self, range: std::ops::Range<usize>) -> Self {
        let pixels = self.pixels.chunks(self.width).flat_map(|row| &row[range.clone()]);
        Self { width: range.len(), pixels: pixels.copied().collect() }
    }
}

impl Picture {
    pub fn drawn(&self) -> usize {
        self.pixels.iter().filter(|pixel| pixel[3] > 0).count()
    }

    /// The share of drawn pixels that differ by more than `steps` in some channel.
    pub fn differing(&self, other: &Self, steps: u8) -> f32 {
        assert!(self.drawn() > 0 && self.pixels.len() == other.pixels.len());
        let pairs = std::iter::zip(&self.pixels, &other.pixels);
        let differing = pairs.filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > steps));
        differing.count() as f32 / self.drawn() as f32
    }
}
