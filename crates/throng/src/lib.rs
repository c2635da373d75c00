//! Huge animated crowds inside your own wgpu renderer.
//!
//! Bake a glTF character into a [`Model`], spawn units of it in a [`Crowd`], and let a `Renderer`
//! draw them in your render pass.
//!
//! ```no_run
//! use throng::{Crowd, Model, Transform};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut crowd = Crowd::new();
//! let knight = crowd.add_model(Model::load("knight.throng")?);
//! let unit = crowd.spawn(knight, Transform::from_xyz(0.0, 0.0, 5.0))?;
//! crowd.crossfade(unit, "Attack", 0.3)?;
//!
//! crowd.advance(1.0 / 60.0)?;
//! for event in crowd.events() {
//!     println!("{} at {} s", event.name(), event.time());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! | Feature | Adds |
//! |-|-|
//! | `render` (default) | `Renderer`, and wgpu. A game server turns it off |
//! | `scatter` | the module `scatter`: grass, props and spectators, generated on the GPU |
//! | `sprite` | the module `sprite`: sprites, text, shapes and markers in one batch |
//! | `egui` | the module `panels`: statistics and live switches for your own egui |
//! | `parallel` | packs large uploads on rayon's threads, which pays from about 100,000 moving units, and shares out `Crowd::set_joints_many`. In a browser it does nothing |
//! | `bake` | the module `bake`, for glTF at run time. It needs a C++ compiler |
//! | `fbx` | FBX files in that module too. It needs a C compiler, and does not build for browsers |
//! | `builtin` | the module `builtin`: a soldier, a sword, a shield and a torch |

pub use glam;
pub use throng_asset::{
    BlendedPose, Bounds, Clip, ClipEvent, FORMAT_VERSION, FileInfo, Level, LoadError,
    LoadErrorKind, Model, ModelSizes, Payload, Pose, UnknownName,
};
#[cfg(feature = "builtin")]
pub use throng_assets as builtin;
#[cfg(feature = "bake")]
pub use throng_bake as bake;
pub use throng_crowd::{
    BlendClip, ClipId, Color, Crowd, CrowdError, Event, Events, Hit, Inherit, JointPose, Joints,
    LayerPlay, Limb, MAX_ATTACHMENT_DEPTH, MAX_BLEND_POINTS, MAX_BLENDED_CLIPS, MAX_LAYERS,
    MAX_LIMBS, MAX_STEP_EVENTS, MAX_TURNS, ModelId, ModelShadows, Play, PlayMode, Playback, Ray,
    Reach, RestoreError, RootDelta, RootMotion, SAVE_VERSION, Screen, Spawn, Transform,
    TransformChunk, Turn, UnitId,
};
#[cfg(feature = "egui")]
pub use throng_egui as panels;
#[cfg(feature = "render")]
pub use throng_gpu::{Anchor, DepthMode, PassTime, PassTimer, View, ViewId};
#[cfg(feature = "render")]
pub use throng_render::{
    Environment, Fog, GpuMemory, Light, LightId, Lighting, Material, MaterialDescriptor,
    MeshCapture, ModelMemory, Pass, Pick, Raster, RenderError, RenderStats, Renderer,
    RendererOptions, SURFACE_WGSL, ShadowCascade, Shadows, Show, Sighting, TRANSFORM_WGSL,
    ToneMapping, UnitCounts, ViewStats, check_adapter, device_descriptor, lighting_wgsl,
};
#[cfg(feature = "scatter")]
pub use throng_scatter as scatter;
#[cfg(feature = "sprite")]
pub use throng_sprite as sprite;
#[cfg(feature = "render")]
pub use wgpu;
