//! The one checked reader of buffers, views and accessors.

use std::cell::OnceCell;

use super::document::{Accessor, Document, Sparse, SparseArray, lookup};
use super::meshopt;
use crate::BakeErrorKind;
use crate::error::{Checked, ensure, fail};
use crate::import::files::{Files, is_data_uri};
use crate::limits::{Budget, MAX_DECODED_BYTES, MAX_FILE_BYTES, MAX_NUMBERS};

/// Reads a document's binary data. Buffers load when first needed.
pub(super) struct Reader<'a> {
    pub document: &'a Document,
    pub files: Files<'a>,
    binary_chunk: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    decoded_views: Vec<OnceCell<Vec<u8>>>,
    buffer_bytes: Budget,
    numbers: Budget,
    decoded_bytes: Budget,
}

/// The elements of an accessor, one after another.
pub(super) struct Rows<T> {
    pub width: usize,
    pub numbers: Vec<T>,
}

impl<T> Rows<T> {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.numbers.chunks_exact(self.width)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(code: u32) -> Checked<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => fail!(Invalid, "{code} is not a component type"),
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored number that stands for 1 when normalised.
    fn full_scale(self) -> f32 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 => u32::MAX as f32,
            Self::F32 => 1.0,
        }
    }

    fn decode(self, b: &[u8]) -> f64 {
        match self {
            Self::I8 => b[0].cast_signed().into(),
            Self::U8 => b[0].into(),
            Self::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            Self::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        }
    }
}

/// Where an array lies in a buffer view.
struct Layout {
    view: usize,
    byte_offset: usize,
    component: Component,
    count: usize,
    width: usize,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<&'a [u8]>, files: Files<'a>) -> Self {
        Self {
            document,
            files,
            binary_chunk,
            buffers: vec![OnceCell::new(); document.buffers.len()],
            decoded_views: vec![OnceCell::new(); document.buffer_views.len()],
            buffer_bytes: Budget::new(MAX_FILE_BYTES, "bytes of buffers"),
            numbers: Budget::new(MAX_NUMBERS, "numbers in meshes and clips"),
            decoded_bytes: Budget::new(MAX_DECODED_BYTES, "bytes of images and decompressed data"),
        }
    }

    /// An accessor as finite numbers, dequantised. Its width must be one of `widths`.
    pub fn floats(&self, index: usize, widths: &[usize]) -> Checked<Rows<f32>> {
        let accessor = lookup(&self.document.accessors, index, "accessor")?;
        self.rows(accessor, widths, |x| x as f32)
            .and_then(|rows| dequantize(accessor, rows))
            .map_err(|error| error.within(format_args!("accessor {index}")))
    }

    /// The same for skin weights, where NaN counts as none. It also says whether there was any.
    pub fn weights(&self, index: usize) -> Checked<(Rows<f32>, bool)> {
        let accessor = lookup(&self.document.accessors, index, "accessor")?;
        let mended = |mut rows: Rows<f32>| {
            let has_nan = rows.numbers.iter().any(|x| x.is_nan());
            rows.numbers.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = 0.0);
            Ok((dequantize(accessor, rows)?, has_nan))
        };
        self.rows(accessor, &[4], |x| x as f32)
            .and_then(mended)
            .map_err(|error| error.within(format_args!("accessor {index}")))
    }

    /// An accessor of single indices. What is no index becomes one that is out of every range.
    pub fn indices(&self, index: usize) -> Checked<Vec<u32>> {
        let accessor = lookup(&self.document.accessors, index, "accessor")?;
        let rows = self.rows(accessor, &[1], to_index);
        Ok(rows.map_err(|error| error.within(format_args!("accessor {index}")))?.numbers)
    }

    /// The bytes of a buffer view, decompressed.
    pub fn view(&self, index: usize) -> Checked<&[u8]> {
        let view = lookup(&self.document.buffer_views, index, "buffer view")?;
        let slice = |buffer: usize, offset: usize, length: usize| {
            let bytes = self.buffer(buffer)?;
            let Some(slice) = bytes.get(offset..).and_then(|rest| rest.get(..length)) else {
                let size = bytes.len();
                fail!(Invalid, "buffer view {index} runs past the {size} bytes of buffer {buffer}");
            };
            Ok(slice)
        };
        let extensions = &view.extensions;
        let Some(packed) = extensions.khr_meshopt.as_ref().or(extensions.ext_meshopt.as_ref())
        else {
            return slice(view.buffer, view.byte_offset, view.byte_length);
        };
        let decoded = get_or_try(&self.decoded_views[index], || {
            let size = packed.count.saturating_mul(packed.byte_stride);
            self.spend_bytes(size)?;
            let bytes = slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
            meshopt::decode(packed, bytes)
                .map_err(|error| error.within(format_args!("buffer view {index}")))
        });
        Ok(decoded?)
    }

    /// Counts numbers against the limit for the whole file.
    pub fn spend_numbers(&self, count: usize) -> Checked<()> {
        self.numbers.spend(count)
    }

    /// Counts bytes of images and decompressed views against the limit for the whole file.
    pub fn spend_bytes(&self, count: usize) -> Checked<()> {
        self.decoded_bytes.spend(count)
    }

    fn buffer(&self, index: usize) -> Checked<&[u8]> {
        let buffer = lookup(&self.document.buffers, index, "buffer")?;
        let fault = |cause: &str| BakeErrorKind::Invalid(format!("buffer {index}: {cause}"));
        let bytes = match &buffer.uri {
            None => self.binary_chunk.ok_or_else(|| fault("it has no data"))?,
            Some(uri) => get_or_try(&self.buffers[index], || {
                let bytes = self.files.read(uri).map_err(|cause| fault(&cause))?;
                self.buffer_bytes.spend(bytes.len()).map(|()| bytes)
            })?,
        };
        // Some exporters count padding that they do not write.
        let (found, stated) = (bytes.len(), buffer.byte_length);
        if found.next_multiple_of(4) < stated {
            let file = buffer.uri.as_ref().filter(|uri| !is_data_uri(uri));
            let name = file.map_or("it".into(), |uri| format!("{uri:?}"));
            return Err(fault(&format!("{name} is cut short, with {found} of its {stated} bytes")));
        }
        Ok(bytes)
    }

    fn rows<T: Copy + Default>(
        &self,
        accessor: &Accessor,
        widths: &[usize],
        convert: fn(f64) -> T,
    ) -> Checked<Rows<T>> {
        let (width, count) = (width_of(accessor, widths)?, accessor.count);
        let component = Component::new(accessor.component_type)?;
        self.spend_numbers(count.saturating_mul(width))?;
        let numbers = match accessor.buffer_view {
            Some(view) => {
                let byte_offset = accessor.byte_offset;
                self.array(Layout { view, byte_offset, component, count, width }, convert)?
            }
            None => vec![T::default(); count * width],
        };
        let mut rows = Rows { width, numbers };
        if let Some(sparse) = &accessor.sparse {
            self.patch(&mut rows, sparse, component, convert)?;
        }
        Ok(rows)
    }

    fn patch<T: Copy>(
        &self,
        rows: &mut Rows<T>,
        sparse: &Sparse,
        component: Component,
        convert: fn(f64) -> T,
    ) -> Checked<()> {
        let (count, width) = (sparse.count, rows.width);
        ensure!(count <= rows.len(), Invalid, "it has more sparse values than elements");
        let layout = |array: &SparseArray, component, width| Layout {
            view: array.buffer_view,
            byte_offset: array.byte_offset,
            component,
            count,
            width,
        };
        let index_component = Component::new(sparse.indices.component_type)?;
        let indices = self.array(layout(&sparse.indices, index_component, 1), to_index)?;
        let values = self.array(layout(&sparse.values, component, width), convert)?;
        for (index, value) in indices.into_iter().zip(values.chunks_exact(width)) {
            let index = index as usize;
            ensure!(index < rows.len(), Invalid, "its sparse index {index} is out of range");
            rows.numbers[index * width..][..width].copy_from_slice(value);
        }
        Ok(())
    }

    fn array<T>(&self, layout: Layout, convert: fn(f64) -> T) -> Checked<Vec<T>> {
        let Layout { view, byte_offset, component, count, width } = layout;
        let bytes = self.view(view)?;
        let element = component.bytes() * width;
        // A stride too small to hold an element is a stray one.
        let stride = self.document.buffer_views[view].byte_stride.max(element);
        let last = count.saturating_sub(1).saturating_mul(stride).saturating_add(byte_offset);
        ensure!(
            count == 0 || last.saturating_add(element) <= bytes.len(),
            Invalid,
            "its {count} elements run past the end of buffer view {view}"
        );
        let mut numbers = Vec::with_capacity(count * width);
        for row in 0..count {
            let components =
                bytes[byte_offset + row * stride..][..element].chunks_exact(component.bytes());
            numbers.extend(components.map(|bytes| convert(component.decode(bytes))));
        }
        Ok(numbers)
    }
}

/// The number of components in an element, which must be one of `widths`.
pub(super) fn width_of(accessor: &Accessor, widths: &[usize]) -> Checked<usize> {
    let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
    let mut allowed = shapes.into_iter().filter(|(_, width)| widths.contains(width));
    match allowed.clone().find(|&(shape, _)| shape == accessor.shape) {
        Some((_, width)) => Ok(width),
        None => {
            let wanted = allowed.next().unwrap_or_default().0;
            fail!(Invalid, "its type is {:?} where {wanted} is needed", accessor.shape)
        }
    }
}

/// Scales normalised integers, and refuses NaN and infinity.
pub(super) fn dequantize(accessor: &Accessor, mut rows: Rows<f32>) -> Checked<Rows<f32>> {
    ensure!(rows.numbers.iter().all(|x| x.is_finite()), Invalid, "it holds NaN or infinity");
    let component = Component::new(accessor.component_type)?;
    if accessor.normalized && component != Component::F32 {
        rows.numbers.iter_mut().for_each(|x| *x = (*x / component.full_scale()).max(-1.0));
    }
    Ok(rows)
}

pub(super) fn to_index(number: f64) -> u32 {
    if number >= 0.0 && number.fract() == 0.0 { number as u32 } else { u32::MAX }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Checked<T>) -> Checked<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
