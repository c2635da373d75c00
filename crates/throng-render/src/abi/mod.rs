//! The Rust twins of the records and constants that passes share. `shaders/abi` explains each field.

mod instance;
mod lighting;
mod model;
mod view;

use bytemuck::Pod;

pub(crate) use instance::*;
pub(crate) use lighting::*;
pub(crate) use model::*;
pub(crate) use view::*;

/// One element of the tables.
pub(crate) type Word = [u32; 4];

/// Low word, then high.
pub(crate) fn split(wide: u64) -> [u32; 2] {
    [wide as u32, (wide >> 32) as u32]
}

/// The sum of the flags that are set.
pub(crate) fn flags<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum()
}

/// Appends records to the tables, each padded to whole words, and returns the first one's address.
pub(crate) fn push_records<T: Pod>(
    tables: &mut Vec<Word>,
    records: impl IntoIterator<Item = T>,
) -> u32 {
    let address = tables.len() as u32;
    for record in records {
        let start = tables.len();
        tables.resize(start + size_of::<T>().div_ceil(size_of::<Word>()), [0; 4]);
        bytemuck::cast_slice_mut(&mut tables[start..])[..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(&record));
    }
    address
}

#[test]
fn every_binding_is_what_its_shader_declares() {
    throng_gpu::internal::assert_twins(throng_shaders::ALL, &[], &[]);
}
