//! Throng's built-in soldier and props, as glTF for the baker.

/// A footman 1.8 m tall who faces +Z, with a team-colour area.
///
/// Clips: `idle`, `walk`, `run`, `attack`, `hit`, `die`, `cheer`, and `charge`, which travels.
/// Events: `footstep`, `strike` and `fall`. Sockets: `AP_hand_r` and `AP_hand_l`.
pub const SOLDIER: &[u8] = include_bytes!("soldier.glb");

/// A sword for the soldier's `AP_hand_r`.
pub const SWORD: &[u8] = include_bytes!("sword.glb");

/// A shield for the soldier's `AP_hand_l`, with a team-colour face.
pub const SHIELD: &[u8] = include_bytes!("shield.glb");
