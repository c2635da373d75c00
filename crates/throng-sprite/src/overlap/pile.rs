//! Orders bodies that lie too thickly to be compared pair by pair.

/// A merge sort. The standard one may panic when `comes_first` is no total order, as bodies' is not.
pub(super) fn sort_pile(pile: &mut [u32], comes_first: &impl Fn(u32, u32) -> bool) {
    merge_sort(pile, &mut Vec::with_capacity(pile.len() / 2), comes_first);
}

fn merge_sort(pile: &mut [u32], left: &mut Vec<u32>, comes_first: &impl Fn(u32, u32) -> bool) {
    let mut right = pile.len() / 2;
    if right == 0 {
        return;
    }
    merge_sort(&mut pile[..right], left, comes_first);
    merge_sort(&mut pile[right..], left, comes_first);
    left.clear();
    left.extend_from_slice(&pile[..right]);
    let mut place = 0;
    for &body in &*left {
        while right < pile.len() && comes_first(pile[right], body) {
            pile[place] = pile[right];
            (place, right) = (place + 1, right + 1);
        }
        pile[place] = body;
        place += 1;
    }
}
