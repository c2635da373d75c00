//! A header, a table of tagged sections, and checksums over every byte.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};

use super::compression;
use crate::LoadErrorKind;

/// The version of the file format that this release writes.
pub const FORMAT_VERSION: u32 = 2;

pub(super) type Tag = [u8; 4];

/// The line ending shows up a transfer in text mode.
pub(super) const MAGIC: [u8; 8] = *b"THRONG\r\n";
const ALIGNMENT: usize = 16;
/// The most that the compressed sections of one file may unpack to.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

const REQUIRED: u32 = 1;
const COMPRESSED: u32 = 2;
/// The flags hold the filter's stride from this bit on, or 0 for no filter.
const STRIDE_SHIFT: u32 = 8;

pub(super) struct Section<'a> {
    pub tag: Tag,
    /// A reader that does not know the tag must refuse the file rather than skip the section.
    pub required: bool,
    /// As they are in the file.
    pub bytes: Cow<'a, [u8]>,
    pub packing: Option<Packing>,
}

/// How a section was compressed.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub unpacked_length: u32,
    pub stride: Option<usize>,
}

impl Packing {
    fn flags(self) -> u32 {
        COMPRESSED | (self.stride.unwrap_or(0) as u32) << STRIDE_SHIFT
    }
}

/// Required sections of these tags, bytes and filter strides. Each is compressed if that makes it
/// smaller, and keeps the file within what a reader will unpack.
pub(super) fn pack<'a>(contents: &[(&Tag, &'a [u8], Option<usize>)]) -> Vec<Section<'a>> {
    let mut room = MAX_UNPACKED_BYTES;
    let section = |&(&tag, bytes, stride): &(&Tag, &'a [u8], Option<usize>)| {
        let stride = stride.filter(|&stride| bytes.len().checked_rem(stride) == Some(0));
        let packed = (bytes.len() as u64 <= room).then(|| compression::pack(bytes, stride));
        match packed.filter(|packed| packed.len() < bytes.len()) {
            Some(packed) => {
                room -= bytes.len() as u64;
                let packing = Some(Packing { unpacked_length: bytes.len() as u32, stride });
                Section { tag, required: true, bytes: packed.into(), packing }
            }
            None => Section { tag, required: true, bytes: bytes.into(), packing: None },
        }
    };
    contents.iter().map(section).collect()
}

impl Section<'_> {
    pub fn unpacked_length(&self) -> usize {
        self.packing.map_or(self.bytes.len(), |packing| packing.unpacked_length as usize)
    }

    pub fn unpack(&self) -> Result<Cow<'_, [u8]>, LoadErrorKind> {
        let Some(Packing { stride, .. }) = self.packing else {
            return Ok(Cow::Borrowed(&self.bytes));
        };
        let unpacked = compression::unpack(&self.bytes, self.unpacked_length(), stride);
        unpacked.map(Cow::Owned).ok_or_else(|| self.false_length())
    }

    fn false_length(&self) -> LoadErrorKind {
        LoadErrorKind::Invalid(format!(
            "section {} does not unpack to the {} bytes that it claims",
            self.tag.escape_ascii(),
            self.unpacked_length()
        ))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 8],
    version: u32,
    section_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Entry {
    tag: Tag,
    flags: u32,
    length: u64,
    crc32: u32,
    unpacked_length: u32,
}

pub(super) fn write(sections: &[Section<'_>]) -> Vec<u8> {
    let section_count = sections.len() as u32;
    let mut file =
        bytes_of(&Header { magic: MAGIC, version: FORMAT_VERSION, section_count }).to_vec();
    for section in sections {
        file.extend(bytes_of(&Entry {
            tag: section.tag,
            flags: u32::from(section.required) * REQUIRED
                + section.packing.map_or(0, Packing::flags),
            length: section.bytes.len() as u64,
            crc32: crc32fast::hash(&section.bytes),
            unpacked_length: section.packing.map_or(0, |packing| packing.unpacked_length),
        }));
    }
    file.extend(crc32fast::hash(&file).to_le_bytes());
    for section in sections {
        file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
        file.extend_from_slice(&section.bytes);
    }
    file
}

/// The file's version and sections.
pub(super) fn read(file: &[u8]) -> Result<(u32, Vec<Section<'_>>), LoadErrorKind> {
    if !file.starts_with(&MAGIC[..file.len().min(MAGIC.len())]) {
        return Err(LoadErrorKind::NotAModel);
    }
    let mut reader = Reader { file, offset: 0 };
    let header: Header = pod_read_unaligned(reader.take(size_of::<Header>() as u64)?);
    if header.version > FORMAT_VERSION {
        return Err(LoadErrorKind::NewerVersion(header.version));
    }
    let table = reader.take(u64::from(header.section_count) * size_of::<Entry>() as u64)?;
    let table_crc32 = crc32fast::hash(&file[..reader.offset]);
    if reader.take(4)? != table_crc32.to_le_bytes() || header.version == 0 {
        return Err(damaged("its table of sections fails its checksum"));
    }

    let mut sections = Vec::new();
    for entry in table.chunks_exact(size_of::<Entry>()).map(pod_read_unaligned::<Entry>) {
        let padding = reader.offset.next_multiple_of(ALIGNMENT) - reader.offset;
        let padded_with_zeros = reader.take(padding as u64)?.iter().all(|&byte| byte == 0);
        let bytes = reader.take(entry.length)?;
        if !padded_with_zeros || crc32fast::hash(bytes) != entry.crc32 {
            return Err(damaged(format!(
                "section {} fails its checksum",
                entry.tag.escape_ascii()
            )));
        }
        let packing = (header.version > 1 && entry.flags & COMPRESSED != 0).then(|| Packing {
            unpacked_length: entry.unpacked_length,
            stride: Some((entry.flags >> STRIDE_SHIFT) as usize).filter(|&stride| stride > 0),
        });
        let required = entry.flags & REQUIRED != 0;
        sections.push(Section { tag: entry.tag, required, bytes: bytes.into(), packing });
    }
    match file.len() - reader.offset {
        0 => check_claims(&sections).map(|()| (header.version, sections)),
        extra => Err(damaged(format!("{extra} bytes follow its end"))),
    }
}

/// Refuses impossible lengths before anything is unpacked.
fn check_claims(sections: &[Section<'_>]) -> Result<(), LoadErrorKind> {
    let mut total = 0;
    for section in sections.iter().filter(|section| section.packing.is_some()) {
        let length = section.unpacked_length() as u64;
        if length > section.bytes.len() as u64 * compression::MAX_RATIO {
            return Err(section.false_length());
        }
        total += length;
    }
    if total > MAX_UNPACKED_BYTES {
        let limit = MAX_UNPACKED_BYTES >> 30;
        return Err(LoadErrorKind::Invalid(format!("it unpacks to over {limit} GiB")));
    }
    Ok(())
}

struct Reader<'a> {
    file: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: u64) -> Result<&'a [u8], LoadErrorKind> {
        let taken = usize::try_from(length)
            .ok()
            .and_then(|length| self.file[self.offset..].get(..length))
            .ok_or_else(|| damaged(format!("it is cut short at {} bytes", self.file.len())))?;
        self.offset += taken.len();
        Ok(taken)
    }
}

fn damaged(cause: impl Into<String>) -> LoadErrorKind {
    LoadErrorKind::Damaged(cause.into())
}
