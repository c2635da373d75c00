import package::abi::frame::frame;
import package::abi::model::Page;

// In `counts`, a view has a run for each model, in it one for each bucket, and in that an element
// for each visit. Their prefix sum so sorts instances by model, bucket and slot.
fn count_index(view_index: u32, page: Page, bucket: u32) -> u32 {
    return view_index * frame.counts_per_view + page.first_count + bucket * page.count_stride;
}
