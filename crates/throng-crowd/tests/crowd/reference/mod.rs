//! A crowd of posts beside a slow, plain model of one, and random calls to make on both.
//!
//! The tests of what the GPU draws use this too.

mod calls;
mod clips;
mod playback_calls;
mod unit;

use std::collections::BTreeSet;

use glam::{Quat, Vec3};
use indexmap::IndexMap;
use throng_asset::{Model, test_models};
use throng_crowd::{Crowd, ModelId, Playback, Transform, UnitId};
pub use unit::Look;
use unit::Unit;

use clips::Head;

/// Baked frames of `wave` are up to 0.2 radians apart, and between them the arm cuts the corner.
pub const BAKED_ERROR: f32 = 6e-3;

#[derive(Clone)]
pub struct Twins {
    pub crowd: Crowd,
    random: fastrand::Rng,
    /// The same post with its clips in either order.
    variants: [Model; 2],
    /// Each with the events that it has muted.
    models: IndexMap<ModelId, BTreeSet<&'static str>>,
    units: IndexMap<UnitId, Unit>,
    despawned: Vec<UnitId>,
    time_scale: f64,
    /// 0 while fades are cuts.
    fade_scale: f64,
    /// Events compared so far.
    pub event_count: usize,
}

impl Twins {
    /// Takes over an empty crowd.
    pub fn new(mut crowd: Crowd, seed: u64) -> Self {
        crowd.set_time_scale(1.0).unwrap();
        crowd.set_fades_enabled(true);
        let mut reversed = test_models::post_data();
        reversed.meta.clips.reverse();
        Self {
            crowd,
            random: fastrand::Rng::with_seed(seed),
            variants: [test_models::post(), Model::from_data(reversed).unwrap()],
            models: IndexMap::new(),
            units: IndexMap::new(),
            despawned: Vec::new(),
            time_scale: 1.0,
            fade_scale: 1.0,
            event_count: 0,
        }
    }

    /// Makes the same calls from now on, on another crowd.
    #[must_use]
    pub fn beside(&self, crowd: Crowd) -> Self {
        Self { crowd, ..self.clone() }
    }

    pub fn world_transform(&self, id: UnitId) -> Transform {
        let unit = &self.units[&id];
        let socket = |up| self.world_transform(up) * self.model_from_arm(up) * RAISE;
        unit.parent.map_or(Transform::IDENTITY, socket) * unit.transform
    }

    pub fn arm_rotation(&self, id: UnitId) -> Quat {
        Quat::from_rotation_z(self.units[&id].playing.angle() as f32)
    }

    /// A unit's look, with what it takes from its carriers.
    #[allow(dead_code, reason = "only the GPU's tests can see it")]
    pub fn shown_look(&self, id: UnitId) -> Look {
        let Unit { mut look, parent, .. } = self.units[&id];
        if let Some(above) = parent.map(|up| self.shown_look(up)) {
            look.hidden |= above.hidden;
            look.opacity *= above.opacity;
        }
        look
    }

    /// How far the worst of these vertices is from the model's, in the unit's own scale.
    pub fn vertex_error(&self, id: UnitId, vertices: &[Vec3]) -> f32 {
        let (data, world_from_model) = (self.variants[0].data(), self.world_transform(id));
        let bind = data.level_vertices(&data.meta.levels[0]);
        assert_eq!(vertices.len(), bind.len());
        let error = |(found, vertex): (&Vec3, &throng_asset::data::Vertex)| {
            let model_from_bind = if vertex.part == 1 { self.model_from_arm(id) } else { RAISE };
            found.distance(
                (world_from_model * model_from_bind).transform_point(vertex.bind_position()),
            )
        };
        let errors = std::iter::zip(vertices, bind).map(error);
        errors.max_by(f32::total_cmp).unwrap() / world_from_model.scale.max(1.0)
    }

    /// Panics unless the crowd says of every unit what the model does.
    pub fn check(&self) {
        let crowd = &self.crowd;
        assert_eq!(BTreeSet::from_iter(crowd.units()), self.units.keys().copied().collect());
        assert_eq!(BTreeSet::from_iter(crowd.models()), self.models.keys().copied().collect());
        let fading = self.units.values().filter(|unit| !unit.playing.leaving.is_empty());
        assert_eq!((crowd.len(), crowd.fading_count()), (self.units.len(), fading.count()));
        for (&id, unit) in &self.units {
            let look = Look {
                tint: crowd.tint(id).unwrap(),
                team_color: crowd.team_color(id).unwrap(),
                hidden: crowd.is_hidden(id).unwrap(),
                arm_hidden: crowd.is_part_hidden(id, "arm").unwrap(),
                opacity: crowd.opacity(id).unwrap(),
                layers: crowd.view_layers(id).unwrap(),
                user_data: crowd.user_data(id).unwrap(),
            };
            assert_eq!((look, crowd.model_of(id)), (unit.look, Ok(unit.model)));
            assert_eq!(crowd.parent(id), Ok(unit.parent.map(|up| (up, "tip"))));
            assert_eq!(crowd.root_motion(id), Ok(unit.root_motion));

            let (now, playing) = (crowd.playback(id).unwrap(), &unit.playing);
            assert_eq!((now.paused, now.queued), (playing.paused, playing.queue.len()));
            let expected = playing.head.as_ref().map(|head| (head, playing.weight()));
            self.check_playback(Some(now).filter(|now| now.clip.is_some()), expected);
            for layer in 0..throng_crowd::MAX_LAYERS {
                let clip = playing.layers.iter().find(|clip| clip.layer == layer && !clip.leaving);
                let expected = clip.map(|clip| (&clip.head, clip.weight.value));
                self.check_playback(crowd.layer_playback(id, layer).unwrap(), expected);
            }
            let error = self.vertex_error(id, &crowd.posed_vertices(id, 0).unwrap());
            assert!(error < BAKED_ERROR, "{id:?} is {error} off");
            let tip = crowd.socket_transform(id, "tip").unwrap().w_axis.truncate();
            let expected = self.world_transform(id) * self.model_from_arm(id) * RAISE;
            assert!(tip.distance(expected.position) < 1e-3 * expected.scale.max(1.0), "{id:?}");
        }
    }

    fn check_playback(&self, found: Option<Playback>, expected: Option<(&Head, f64)>) {
        assert_eq!(found.is_some(), expected.is_some());
        if let Some((now, (head, weight))) = found.zip(expected) {
            let name = self.crowd.clip_info(now.clip.unwrap()).unwrap().name();
            assert_eq!(
                (name, now.mode, now.finished),
                (head.heaviest().name, head.mode, head.finished)
            );
            let pairs = [(now.share, head.share()), (now.weight, weight), (now.speed, head.speed)];
            assert!(pairs.iter().all(|&(a, b)| (f64::from(a) - b).abs() < 1e-4), "{pairs:?}");
        }
    }

    fn model_from_arm(&self, id: UnitId) -> Transform {
        RAISE.with_rotation(self.arm_rotation(id))
    }
}

/// The arm's joint is this far above the foot, and the tip this far beyond the joint.
const RAISE: Transform = Transform::from_position(Vec3::Y);
