//! What the benchmarks share.

pub use throng_app::{Pacer, STEP_SECONDS, Samples};

/// The most memory that the process has held, in MiB, where the system says.
pub fn peak_rss_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib / 1024)
}

/// A number from 0 to just under 1 that looks random, and is the same in `tools/peer-bevy`.
pub fn random_share(index: u32, salt: u32) -> f32 {
    let stir = |bits: u64, _| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (0..3).fold(u64::from(index) << 32 | u64::from(salt + 1), stir);
    (bits >> 48) as f32 / 65536.0
}
