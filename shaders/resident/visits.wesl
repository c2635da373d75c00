// The slots that each workgroup of a pass over all instances takes.

import package::abi::frame::{PAGE_SLOTS, frame};
import package::abi::model::Page;
import package::resident::tables::{tables, unpack_page};

@group(0) @binding(19) var<storage, read> listed_slots: array<u32>;

// Its `lod_count` is 0 if there is nothing to visit.
fn load_visit(visit: u32) -> Page {
    if visit >= frame.visit_count {
        return Page();
    }
    return unpack_page(tables[frame.visits_address + visit]);
}

// NONE past the end of a model's listed slots.
fn visited_slot(visit: u32, offset: u32) -> u32 {
    if visit < frame.listed_visit_count {
        return listed_slots[visit * PAGE_SLOTS + offset];
    }
    return (visit - frame.listed_visit_count + frame.first_whole_page) * PAGE_SLOTS + offset;
}
