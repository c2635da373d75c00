//! Reading text as people save it.

use std::borrow::Cow;

use encoding_rs::mem::decode_latin1;
use encoding_rs::{Encoding, UTF_8};

/// Decodes UTF-8 or UTF-16 by its byte-order mark. Unmarked text is UTF-8, or else Latin-1.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    match Encoding::for_bom(bytes) {
        Some((encoding, mark_bytes)) => {
            // A tool that knows no UTF-16 may have added a line ending of one byte.
            let end = if encoding == UTF_8 { bytes.len() } else { bytes.len() & !1 };
            encoding.decode_without_bom_handling(&bytes[mark_bytes..end]).0
        }
        None => std::str::from_utf8(bytes).map_or_else(|_| decode_latin1(bytes), Cow::Borrowed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let encodings: [&[u8]; 6] = [
            b"a\xc3\xa9",
            b"\xef\xbb\xbfa\xc3\xa9",
            b"a\xe9",
            b"\xff\xfea\0\xe9\0",
            b"\xff\xfea\0\xe9\0\n",
            b"\xfe\xff\0a\0\xe9",
        ];
        for bytes in encodings {
            assert_eq!(decode_text(bytes), "aé");
        }
    }
}
