//! A set of a model's parts.

use throng_asset::data::MAX_PARTS;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct PartSet([u64; MAX_PARTS / 64]);

impl PartSet {
    pub const ALL: Self = Self([u64::MAX; _]);

    pub fn only(part: u8) -> Self {
        Self::from_iter([part])
    }

    #[inline]
    pub fn contains(&self, part: u8) -> bool {
        self.0[usize::from(part / 64)] >> (part % 64) & 1 != 0
    }

    /// Those of its parts that pass a test.
    pub fn filter(self, keeps: impl Fn(u8) -> bool) -> Self {
        (0..=u8::MAX).filter(|&part| self.contains(part) && keeps(part)).collect()
    }

    /// A bit for each part, shared by those that are 64 apart.
    pub fn folded(&self) -> u64 {
        self.0.iter().fold(0, |all, word| all | word)
    }
}

impl FromIterator<u8> for PartSet {
    fn from_iter<I: IntoIterator<Item = u8>>(parts: I) -> Self {
        let mut words = [0; _];
        parts.into_iter().for_each(|part| words[usize::from(part / 64)] |= 1 << (part % 64));
        Self(words)
    }
}
