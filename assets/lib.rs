//! Throng's built-in soldier and props, as glTF for the baker.

/// A footman 1.8 m tall who faces +Z, with a team-colour area.
///
/// Clips: `idle`, `walk`, `run`, `attack`, `hit`, `die`, `cheer`, and `charge`, which travels.
/// Events: `footstep`, `strike` and `fall`. Sockets: `AP_hand_r` and `AP_hand_l`.
pub const SOLDIER: &[u8] = include_bytes!("soldier.glb");

/// A recipe for [`SOLDIER`], to give to `bake_bytes_with_recipe`, whose units can differ.
///
/// Regions: `skin`, `hair` and `cloth`. Skins: `steel`, `blackened` and `bronze`. The outfit `head` is
/// `helmet` or `bare`.
pub const SOLDIER_RECIPE: &str = include_str!("varied-soldier.toml");

/// A sword for the soldier's `AP_hand_r`.
pub const SWORD: &[u8] = include_bytes!("sword.glb");

/// A shield for the soldier's `AP_hand_l`, with a team-colour face.
pub const SHIELD: &[u8] = include_bytes!("shield.glb");

/// A torch for either of the soldier's hands. Its flame glows, 0.8 m along +Y, and lights nothing.
pub const TORCH: &[u8] = include_bytes!("torch.glb");
