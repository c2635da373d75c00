//! The components that say how a unit looks.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::utils::Parallel;
use throng::{Crowd, CrowdError, UnitId};

use crate::crowd::Refusals;
use crate::unit::Link;
use crate::{ThrongCrowd, ToThrong};

/// Multiplies a whole unit, as for a hit flash.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
pub struct Tint(pub Color);

/// Colours a unit's team area.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
pub struct TeamColor(pub Color);

/// Fades a unit and what it carries, from 0 to 1.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
pub struct Opacity(pub f32);

/// Gives a unit a random skin, outfit and colours from this seed, within what its recipe allows.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
pub struct Dress(pub u32);

pub(crate) trait Look: Component {
    /// With none, it has been removed.
    fn apply(look: Option<&Self>, crowd: &mut Crowd, unit: UnitId) -> Result<(), CrowdError>;
}

macro_rules! looks {
    ($($component:ty: |$look:ident, $crowd:ident, $unit:ident| $body:expr;)*) => {$(
        impl Look for $component {
            fn apply($look: Option<&Self>, $crowd: &mut Crowd, $unit: UnitId) -> Result<(), CrowdError> {
                $body
            }
        }
    )*};
}

looks! {
    InheritedVisibility: |look, crowd, unit| crowd.set_hidden(unit, look.is_some_and(|it| !it.get()));
    RenderLayers: |look, crowd, unit| crowd.set_view_layers(unit, look.unwrap_or_default().to_throng());
    Tint: |look, crowd, unit| crowd.set_tint(unit, look.map_or(Color::WHITE, |it| it.0).to_throng());
    TeamColor: |look, crowd, unit| crowd.set_team_color(unit, look.map(|it| it.0.to_throng()));
    Opacity: |look, crowd, unit| crowd.set_opacity(unit, look.map_or(1.0, |it| it.0.clamp(0.0, 1.0)));
    Dress: |look, crowd, unit| look.map_or(Ok(()), |it| crowd.dress(unit, it.0));
}

pub(crate) fn copy<L: Look>(
    mut crowd: ResMut<ThrongCrowd>,
    changed: Query<Entity, (With<Link>, Changed<L>)>,
    mut removed: RemovedComponents<L>,
    units: Query<(&Link, Option<&L>)>,
    mut found: Local<Parallel<Vec<Entity>>>,
) {
    changed
        .par_iter()
        .for_each_init(|| found.borrow_local_mut(), |found, entity| found.push(entity));
    let (fresh, mut refusals) = (std::mem::take(&mut crowd.fresh), Refusals::default());
    let with_look = fresh.iter().copied().filter(|&it| matches!(units.get(it), Ok((_, Some(_)))));
    for entity in found.drain().chain(removed.read()).chain(with_look) {
        if let Ok((&Link(Some(unit)), look)) = units.get(entity) {
            refusals.note(entity, L::apply(look, &mut crowd, unit));
        }
    }
    crowd.fresh = fresh;
}
