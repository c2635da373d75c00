//! Room for the records that spare the hardware's vertices their unit's work.

use throng_gpu::internal::pixel_count;

use crate::abi::{self, INSTANCE_QUADS, NONE, PAGE_SLOTS, RESOLVED_PER_GROUP, RESOLVED_QUADS};

/// Over the views of a batch.
const MAX_RECORDS: u64 = 1 << 20;
/// A view has one record for this many pixels at most.
const PIXELS_PER_RECORD: u64 = 2;
/// Or for this many, where the compute rasteriser takes its small units.
const PIXELS_PER_LARGE_RECORD: u64 = 128;

pub(super) fn record_words(frame: &abi::Frame) -> u32 {
    4 * (RESOLVED_QUADS + if frame.first_history == NONE { 0 } else { INSTANCE_QUADS })
}

/// How many units each of a batch's views has records for, given the words that each has to spare.
/// Any further unit is drawn all the same, a little more slowly.
pub(super) fn capacity(frame: &abi::Frame, views: &[abi::View], spare_words: u64) -> u32 {
    let wanted = |view: &abi::View| {
        let pixels = if view.computes() { PIXELS_PER_LARGE_RECORD } else { PIXELS_PER_RECORD };
        pixel_count(view.size_px).div_ceil(pixels).next_multiple_of(RESOLVED_PER_GROUP.into())
    };
    let most = (views.iter().map(wanted).max().unwrap_or(0))
        .min(u64::from(frame.visit_count * PAGE_SLOTS))
        .min(MAX_RECORDS / views.len().max(1) as u64)
        .min(spare_words / u64::from(record_words(frame)));
    most as u32 / RESOLVED_PER_GROUP * RESOLVED_PER_GROUP
}

#[test]
fn records_are_bounded_by_units_pixels_views_and_the_device() {
    let frame = |units: u32| abi::Frame {
        visit_count: units / PAGE_SLOTS,
        first_history: NONE,
        ..Default::default()
    };
    let drawn = abi::View { size_px: [2048, 1024], ..Default::default() };
    let computed = abi::View { flags: abi::VIEW_COMPUTES, ..drawn };
    let (few, many) = (&frame(512), &frame(1 << 24));
    assert_eq!(capacity(few, &[drawn], u64::MAX), 512);
    assert_eq!(capacity(many, &[drawn], u64::MAX), 1 << 20);
    assert_eq!(capacity(many, &[computed], u64::MAX), 1 << 14);
    assert_eq!(capacity(many, &[computed, drawn], u64::MAX), 1 << 19);
    assert_eq!(capacity(many, &[drawn], 16 * 600), 512);
    assert_eq!(capacity(many, &[], u64::MAX), 0);
}
