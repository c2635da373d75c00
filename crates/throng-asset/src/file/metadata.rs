//! The only use of bincode, so that it can be replaced in one place.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::LoadErrorKind;

/// Without a limit, a few corrupt bytes could ask for any amount of memory.
const MOST_BYTES: usize = 16 << 20;

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MOST_BYTES>()
}

pub(super) fn encode(meta: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(meta, config()).expect("plain structs always encode")
}

/// Refuses a length that could not decode, before that much is unpacked.
pub(super) fn check_length(bytes: usize) -> Result<(), LoadErrorKind> {
    // An encoded number may be half as long again as the number.
    if bytes > 2 * MOST_BYTES { Err(too_large()) } else { Ok(()) }
}

fn too_large() -> LoadErrorKind {
    LoadErrorKind::Invalid(format!("the metadata is over {} MiB", MOST_BYTES >> 20))
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, LoadErrorKind> {
    let cause = match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((meta, used)) if used == bytes.len() => return Ok(meta),
        Ok(_) => "has bytes left over".into(),
        Err(bincode::error::DecodeError::LimitExceeded) => return Err(too_large()),
        Err(error) => format!("does not decode: {error}"),
    };
    Err(LoadErrorKind::Invalid(format!("the metadata {cause}")))
}
