//! A header, a table of tagged sections, and checksums over every byte.

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};

use super::FORMAT_VERSION;
use crate::LoadErrorKind;

pub(super) type Tag = [u8; 4];

/// The line ending shows up a transfer in text mode.
pub(super) const MAGIC: [u8; 8] = *b"THRONG\r\n";
const ALIGNMENT: usize = 16;
const REQUIRED: u32 = 1;

pub(super) struct Section<'a> {
    pub tag: Tag,
    /// A reader that does not know the tag must refuse the file rather than skip the section.
    pub required: bool,
    pub bytes: &'a [u8],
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
    reserved: u32,
}

pub(super) fn write(sections: &[Section<'_>]) -> Vec<u8> {
    let section_count = sections.len() as u32;
    let mut file =
        bytes_of(&Header { magic: MAGIC, version: FORMAT_VERSION, section_count }).to_vec();
    for section in sections {
        file.extend(bytes_of(&Entry {
            tag: section.tag,
            flags: if section.required { REQUIRED } else { 0 },
            length: section.bytes.len() as u64,
            crc32: crc32fast::hash(section.bytes),
            reserved: 0,
        }));
    }
    file.extend(crc32fast::hash(&file).to_le_bytes());
    for section in sections {
        file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
        file.extend_from_slice(section.bytes);
    }
    file
}

pub(super) fn read(file: &[u8]) -> Result<Vec<Section<'_>>, LoadErrorKind> {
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
        sections.push(Section { tag: entry.tag, required: entry.flags & REQUIRED != 0, bytes });
    }
    match file.len() - reader.offset {
        0 => Ok(sections),
        extra => Err(damaged(format!("{extra} bytes follow its end"))),
    }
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
