//! Huge animated crowds for Bevy. A unit is one entity, with no bones.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_throng::prelude::*;
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     let knight = Unit::new(assets.load("knight.throng")).play("Walk");
//!     commands.spawn((knight, Transform::from_xyz(0.0, 0.0, 5.0)));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, ThrongPlugin::default())).add_systems(Startup, spawn).run();
//! ```
//!
//! | Feature | Adds |
//! |-|-|
//! | `render` (default) | Drawing, lit by Bevy. A game server turns it off |
//! | `picking` (default) | A backend for Bevy's picking |
//! | `bake` | glTF files and recipes as assets, and `BakeProcessor`. It needs a C++ compiler |
//! | `fbx` | FBX files too. It needs a C compiler |

mod asset;
#[cfg(feature = "bake")]
mod bake;
mod convert;
mod crowd;
mod diagnostics;
mod looks;
#[cfg(feature = "picking")]
mod picking;
mod placement;
mod playback;
#[cfg(feature = "render")]
mod render;
mod unit;
mod units;

use bevy::camera::visibility::{RenderLayers, VisibilityPlugin, VisibilitySystems};
use bevy::prelude::*;
use bevy::transform::systems::sync_simple_transforms;

pub use asset::{UnitModel, UnitModelLoader, UnitModelSettings};
#[cfg(feature = "bake")]
pub use bake::{BakeProcessor, UnitModelSaver};
pub use convert::{ToBevy, ToThrong};
pub use crowd::ThrongCrowd;
pub use diagnostics::ThrongDiagnosticsPlugin;
pub use looks::{Dress, Opacity, TeamColor, Tint};
pub use placement::OnSocket;
pub use playback::UnitEvent;
#[cfg(feature = "render")]
pub use render::{CrowdView, ThrongStats};
pub use throng;
pub use unit::{Unit, UnitReady};
pub use units::{NotReady, UnitMut, Units};

/// What most games use.
pub mod prelude {
    pub use throng::{LayerPlay, Play, PlayMode};

    pub use crate::{
        Dress, OnSocket, Opacity, TeamColor, ThrongCrowd, ThrongPlugin, Tint, ToBevy, ToThrong,
        Unit, UnitEvent, UnitModel, UnitReady, Units,
    };
}

/// Adds units to an app. It comes after Bevy's own plug-ins, and draws if they do.
#[derive(Clone, Debug, Default)]
pub struct ThrongPlugin {
    is_on_fixed_ticks: bool,
    #[cfg(feature = "render")]
    raster: throng::Raster,
}

impl ThrongPlugin {
    /// For a game that moves its units in `FixedUpdate`: clips advance with those ticks, and the GPU
    /// draws the moments in between.
    #[must_use]
    pub fn fixed_ticks(mut self, enabled: bool) -> Self {
        self.is_on_fixed_ticks = enabled;
        self
    }

    /// Chooses the rasteriser. By default it is whichever measures faster.
    #[cfg(feature = "render")]
    #[must_use]
    pub fn raster(self, raster: throng::Raster) -> Self {
        Self { raster, ..self }
    }
}

/// The plug-in's systems, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThrongSystems {
    /// Moves clips on, applies root motion and sends events. It is in `PostUpdate`, ahead of transform
    /// propagation, or with fixed ticks in `FixedPostUpdate`.
    Advance,
    /// Spawns units, hands their transforms to the crowd, and places what sits on sockets. It ends
    /// `TransformSystems::Propagate`.
    Place,
    /// Hands visibility, layers and colours to the crowd, in `PostUpdate`.
    Looks,
}

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        let mut crowd = ThrongCrowd::default();
        crowd.set_interpolated(self.is_on_fixed_ticks);
        app.insert_resource(crowd)
            .init_asset::<UnitModel>()
            .init_asset_loader::<UnitModelLoader>()
            .add_message::<UnitEvent>()
            .add_plugins(ThrongDiagnosticsPlugin);
        #[cfg(feature = "bake")]
        app.register_asset_processor(BakeProcessor::from(UnitModelSaver));
        #[cfg(feature = "picking")]
        app.add_plugins(picking::plugin);
        #[cfg(feature = "render")]
        render::build(app, self.raster);

        let advance =
            (playback::advance, playback::apply_root_motion).chain().in_set(ThrongSystems::Advance);
        if self.is_on_fixed_ticks {
            app.add_systems(FixedPostUpdate, advance);
        } else {
            app.add_systems(PostUpdate, advance.before(TransformSystems::Propagate));
        }
        let place = (
            crowd::follow_assets,
            unit::spawn_waiting,
            placement::attach,
            placement::copy_transforms,
            placement::follow_sockets,
        );
        // On a server that has none, every entity would count as hidden.
        let has_visibility = app.is_plugin_added::<VisibilityPlugin>();
        let looks = (
            looks::copy::<InheritedVisibility>.run_if(move || has_visibility),
            looks::copy::<RenderLayers>,
            looks::copy::<Tint>,
            looks::copy::<TeamColor>,
            looks::copy::<Opacity>,
            looks::copy::<Dress>,
            unit::announce,
        );
        app.add_systems(
            PostUpdate,
            (
                (place.chain().in_set(ThrongSystems::Place))
                    .in_set(TransformSystems::Propagate)
                    .after(sync_simple_transforms),
                (looks.chain().in_set(ThrongSystems::Looks))
                    .after(ThrongSystems::Place)
                    .after(VisibilitySystems::VisibilityPropagate),
            ),
        );
    }
}
