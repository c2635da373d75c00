//! C++'s `operator new` and `operator delete` for meshopt, since wasm32 has no C++ library.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

/// Before each block lies its size, which `delete` is not told. It is also the blocks' alignment.
const HEADER_BYTES: usize = 16;

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes.saturating_add(HEADER_BYTES), HEADER_BYTES)
        .expect("the baker's limits keep a block within the address space")
}

// The names are those of the Itanium ABI, which nothing else defines on this target.
#[unsafe(export_name = "_Znwm")]
extern "C" fn new(bytes: usize) -> *mut u8 {
    // SAFETY: the layout is never empty, and its first bytes have room and alignment for a size.
    unsafe {
        let block = alloc(layout(bytes));
        if block.is_null() {
            handle_alloc_error(layout(bytes));
        }
        block.cast::<usize>().write(bytes);
        block.add(HEADER_BYTES)
    }
}

#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn delete(pointer: *mut u8) {
    if !pointer.is_null() {
        // SAFETY: C++ passes what `new` returned, so the header lies just before it.
        unsafe {
            let block = pointer.sub(HEADER_BYTES);
            dealloc(block, layout(block.cast::<usize>().read()));
        }
    }
}
