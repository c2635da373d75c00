//! Steering units by their entities.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use throng::{
    ClipId, Crowd, CrowdError, Joints, LayerPlay, Limb, Play, Playback, Reach, RootDelta, Turn,
    UnitId,
};

use crate::unit::Link;
use crate::{ThrongCrowd, ToBevy, ToThrong};

/// Plays clips, fades, layers, blend spaces and poses on the entities that are units.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_throng::prelude::*;
/// fn charge(soldiers: Query<Entity, With<Unit>>, mut units: Units) -> Result {
///     for soldier in &soldiers {
///         if let Ok(mut unit) = units.get_mut(soldier) {
///             unit.play(Play::new("run").fade(0.2))?;
///         }
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct Units<'w, 's> {
    crowd: ResMut<'w, ThrongCrowd>,
    links: Query<'w, 's, &'static Link>,
}

/// An entity is no unit, or its model has yet to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotReady(pub Entity);

impl std::fmt::Display for NotReady {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is no unit, or its model has not loaded; observe `UnitReady` to wait", self.0)
    }
}

impl std::error::Error for NotReady {}

impl Units<'_, '_> {
    /// An entity's handle in the crowd.
    pub fn id(&self, entity: Entity) -> Result<UnitId, NotReady> {
        let unit = self.links.get(entity).ok().and_then(|link| link.0);
        unit.filter(|&unit| self.crowd.contains(unit)).ok_or(NotReady(entity))
    }

    /// An entity's unit.
    pub fn get_mut(&mut self, entity: Entity) -> Result<UnitMut<'_>, NotReady> {
        Ok(UnitMut { id: self.id(entity)?, crowd: &mut self.crowd })
    }

    /// The shown units within this distance of a point, as of the last transform propagation. Those on
    /// sockets are left out.
    pub fn within(&self, center: Vec3, distance: f32) -> Vec<Entity> {
        let units = self.crowd.units_within(center.to_throng(), distance, u32::MAX);
        units.into_iter().filter_map(|unit| self.crowd.entity(unit)).collect()
    }

    /// The whole crowd.
    pub fn crowd(&self) -> &ThrongCrowd {
        &self.crowd
    }

    /// The same, for the calls that [`UnitMut`] lacks.
    pub fn crowd_mut(&mut self) -> &mut ThrongCrowd {
        &mut self.crowd
    }
}

/// One unit, from [`Units::get_mut`].
pub struct UnitMut<'a> {
    crowd: &'a mut Crowd,
    id: UnitId,
}

macro_rules! forward {
    ($($name:ident$(<$lifetime:lifetime>)?($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("See [`Crowd::", stringify!($name), "`].")]
        pub fn $name$(<$lifetime>)?(&mut self, $($argument: $type),*) -> Result<$result, CrowdError> {
            self.crowd.$name(self.id, $($argument),*)
        }
    )*};
}

impl UnitMut<'_> {
    forward! {
        play<'a>(play: impl Into<Play<'a>>) -> ();
        crossfade<'a>(play: impl Into<Play<'a>>, seconds: f32) -> ();
        queue<'a>(play: impl Into<Play<'a>>) -> ();
        stop() -> ();
        pause() -> ();
        resume() -> ();
        seek(seconds: f32) -> ();
        set_speed(speed: f32) -> ();
        playback() -> Playback;
        play_layer<'a>(layer: usize, play: impl Into<LayerPlay<'a>>) -> ();
        stop_layer(layer: usize, fade_seconds: f32) -> ();
        set_layer_weight(layer: usize, weight: f32, fade_seconds: f32) -> ();
        layer_playback(layer: usize) -> Option<Playback>;
        set_blend_weights(weights: &[f32]) -> ();
        set_ground_speed(speed: f32) -> ();
        turn_joint(joint: &str, turn: Turn) -> ();
        release_joint(joint: &str, fade_seconds: f32) -> ();
        reach<'a>(limb: impl Into<Limb<'a>>, reach: Reach) -> ();
        release_limb<'a>(limb: impl Into<Limb<'a>>, fade_seconds: f32) -> ();
        set_joints(joints: Joints<'_>) -> ();
        release_joints(fade_seconds: f32) -> ();
        freeze() -> ();
        take_root_motion() -> RootDelta;
        set_part_hidden(part: &str, hidden: bool) -> ();
        set_morph_weight(morph: &str, weight: impl Into<Option<f32>>) -> ();
        set_skin(skin: &str) -> ();
        set_outfit(outfit: &str, option: &str) -> ();
    }

    /// One of its model's clips, for a blend space or to tell which is playing.
    pub fn clip(&self, name: &str) -> Result<ClipId, CrowdError> {
        self.crowd.clip(self.crowd.model_of(self.id)?, name)
    }

    /// See [`Crowd::set_blend_point`].
    pub fn set_blend_point(&mut self, point: Vec2) -> Result<(), CrowdError> {
        self.crowd.set_blend_point(self.id, point.to_throng())
    }

    /// See [`Crowd::set_region_color`].
    pub fn set_region_color(
        &mut self,
        region: &str,
        color: impl Into<Option<Color>>,
    ) -> Result<(), CrowdError> {
        self.crowd.set_region_color(self.id, region, color.into().map(|color| color.to_throng()))
    }

    /// Says that its `Transform` jumps in this frame, so that it neither slides there nor blurs.
    pub fn teleport(&mut self) -> Result<(), CrowdError> {
        self.crowd.teleport(self.id, self.crowd.transform(self.id)?)
    }

    /// Where it is in the world. A unit on a socket has no right `GlobalTransform` of its own.
    pub fn world_transform(&self) -> Result<Transform, CrowdError> {
        Ok(self.crowd.world_transform(self.id)?.to_bevy())
    }

    /// Where one of its sockets is in the world.
    pub fn socket_transform(&self, socket: &str) -> Result<Transform, CrowdError> {
        Ok(Transform::from_matrix(self.crowd.socket_transform(self.id, socket)?.to_bevy()))
    }
}
