//! Random calls on the crowd, its models, and its units' places and looks.

use glam::{Quat, Vec3};
use throng_crowd::{Color, CrowdError, ModelId, RootMotion, Transform, UnitId};

use super::{Twins, Unit};

const MOST_UNITS: usize = 12;

impl Twins {
    /// Makes one random call on both.
    pub fn call(&mut self) {
        let Some(model) = self.random.choice(self.models.keys().copied()) else {
            return self.add_model();
        };
        let Some(unit) = self.random.choice(self.units.keys().copied()) else {
            return self.spawn(model);
        };
        match self.random.u32(0..100) {
            0..15 => self.advance(),
            15..18 => self.change_crowd(model),
            18..22 if self.units.len() < MOST_UNITS => self.spawn(model),
            18..20 => {
                self.crowd.despawn(unit).unwrap();
                self.despawn_where(|id, _| id == unit);
            }
            20..33 => self.change_place(model, unit),
            33..43 => self.change_look(unit),
            43..75 => self.change_playback(unit),
            _ => self.change_layers(unit),
        }
        if let Some(&stale) = self.random.choice(&self.despawned) {
            assert_eq!(self.crowd.play(stale, "bow"), Err(CrowdError::StaleUnit(stale)));
        }
    }

    pub(super) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + self.random.f32() * (high - low)
    }

    /// In whole ticks of the clock.
    pub(super) fn seconds(&mut self) -> f64 {
        f64::from(self.random.u32(1..250_000)) * 4e-6
    }

    fn place(&mut self, reach: f32) -> Transform {
        let [position, axis] =
            [reach, 1.0].map(|most| Vec3::from([(); 3].map(|()| self.between(-most, most))));
        let rotation = Quat::from_scaled_axis(axis * 2.0);
        Transform { position, rotation, scale: self.between(0.6, 1.4) }
    }

    fn add_model(&mut self) {
        let model = self.variants[self.random.usize(0..2)].clone();
        self.models.insert(self.crowd.add_model(model), Default::default());
    }

    fn spawn(&mut self, model: ModelId) {
        let places = Vec::from_iter((0..self.random.usize(1..4)).map(|_| self.place(5.0)));
        let ids = self.crowd.spawn_many(model, places.clone()).unwrap();
        self.units
            .extend(ids.into_iter().zip(places).map(|(id, place)| (id, Unit::new(model, place))));
    }

    fn despawn_where(&mut self, doomed: impl Fn(UnitId, &Unit) -> bool) {
        while let Some((&id, _)) = self.units.iter().find(|&(&id, unit)| {
            doomed(id, unit) || unit.parent.is_some_and(|up| !self.units.contains_key(&up))
        }) {
            self.units.shift_remove(&id);
            self.despawned.push(id);
        }
    }

    fn advance(&mut self) {
        let seconds = self.seconds() * if self.random.u32(0..8) == 0 { 4.0 } else { 0.5 };
        let start = self.crowd.time();
        self.crowd.advance(seconds).unwrap();
        for (&id, unit) in &mut self.units {
            let mut expected = unit.advance(seconds * self.time_scale, self.fade_scale);
            expected.retain(|event| !self.models[&unit.model].contains(event.1));
            expected.sort_by_key(|event| event.0);
            let mut found = Vec::from_iter(self.crowd.events().filter(|event| event.unit() == id));
            found.sort_by_key(|event| event.layer());
            let agree =
                std::iter::zip(&found, &expected).all(|(event, &(layer, name, seconds))| {
                    (event.layer(), event.name()) == (layer, name)
                        && (event.time() - start - seconds).abs() < 1e-4
                });
            assert!(agree && found.len() == expected.len(), "{found:?} from {start}: {expected:?}");
            self.event_count += found.len();

            // The two sum root motion in different steps, so they are brought together again.
            let moved = self.crowd.transform(id).unwrap();
            assert_close(moved, unit.transform);
            unit.transform = moved;
        }
    }

    fn change_crowd(&mut self, model: ModelId) {
        match self.random.u32(0..40) {
            0 => {
                self.crowd.clear();
                self.models.clear();
                self.despawn_where(|_, _| true);
            }
            1 => {
                self.crowd.clear_units();
                self.despawn_where(|_, _| true);
            }
            2..10 if self.models.len() < 3 => self.add_model(),
            2..6 => {
                self.crowd.remove_model(model).unwrap();
                self.models.shift_remove(&model);
                self.despawn_where(|_, unit| unit.model == model);
            }
            6..15 => {
                let replacement = self.variants[self.random.usize(0..2)].clone();
                self.crowd.replace_model(model, replacement).unwrap();
                let units = self.units.values_mut().filter(|unit| unit.model == model);
                units.for_each(|unit| unit.playing.leaving.clear());
            }
            15..17 => self.crowd.reserve(self.random.usize(0..1000)).unwrap(),
            17..21 => {
                self.time_scale = self.random.choice([0.5, 1.0, 2.0]).unwrap();
                self.crowd.set_time_scale(self.time_scale as f32).unwrap();
            }
            21..28 => {
                self.fade_scale = f64::from(self.random.u32(0..5) > 0);
                self.crowd.set_fades_enabled(self.fade_scale > 0.0);
                let cut = self.units.values_mut().filter(|_| self.fade_scale == 0.0);
                cut.for_each(|unit| unit.playing.cut_fades());
            }
            _ => {
                let name = self.random.choice(["begin", "step", "hit", "end"]).unwrap();
                if self.models[&model].remove(name) {
                    self.crowd.subscribe(model, name).unwrap();
                } else {
                    self.models[&model].insert(name);
                    self.crowd.unsubscribe(model, name).unwrap();
                }
            }
        }
    }

    fn change_place(&mut self, model: ModelId, id: UnitId) {
        let place = self.place(if self.units[&id].parent.is_some() { 0.5 } else { 5.0 });
        let (other, world) =
            (*self.random.choice(self.units.keys()).unwrap(), self.world_transform(id));
        let mut carriers = std::iter::successors(Some(other), |up| self.units[up].parent);
        let (is_cycle, has_room) = (carriers.any(|up| up == id), self.units.len() < MOST_UNITS);
        let (crowd, unit) = (&mut self.crowd, &mut self.units[&id]);
        match self.random.u32(0..12) {
            way @ 0..4 => {
                let put = |own, transform: &mut _| {
                    *transform = if own == id { place } else { *transform }
                };
                match way {
                    0 => crowd.set_transform(id, place),
                    1 => crowd.teleport(id, place),
                    2 => crowd.set_transforms(&[id], &[place]),
                    _ => {
                        crowd.transform_chunks().iter_mut().try_for_each(|chunk| chunk.update(put))
                    }
                }
                .unwrap();
                unit.transform = place;
            }
            4 if is_cycle => {
                assert_eq!(crowd.attach(id, other, "tip"), Err(CrowdError::AttachmentCycle))
            }
            4 => {
                crowd.attach(id, other, "tip").unwrap();
                (unit.parent, unit.transform) = (Some(other), Transform::IDENTITY);
            }
            5 if has_room => {
                let held = Unit { parent: Some(id), ..Unit::new(model, Transform::IDENTITY) };
                self.units.insert(crowd.spawn_attached(model, id, "tip").unwrap(), held);
            }
            5..8 => {
                crowd.detach(id).unwrap();
                assert_close(crowd.transform(id).unwrap(), world);
                (unit.parent, unit.transform) = (None, crowd.transform(id).unwrap());
            }
            8..10 => {
                let modes = [RootMotion::Apply, RootMotion::Manual, RootMotion::Ignore];
                let mode = self.random.choice(modes).unwrap();
                crowd.set_root_motion(id, mode).unwrap();
                if std::mem::replace(&mut unit.root_motion, mode) != mode {
                    unit.untaken = Transform::IDENTITY;
                }
            }
            _ => {
                let taken = crowd.take_root_motion(id).unwrap();
                let mut moved = unit.transform * Transform::IDENTITY.with_yaw(taken.yaw);
                moved.position += taken.translation;
                assert_close(moved, unit.transform * std::mem::take(&mut unit.untaken));
            }
        }
    }

    fn change_look(&mut self, id: UnitId) {
        let (crowd, look, random) = (&mut self.crowd, &mut self.units[&id].look, &mut self.random);
        let color = Color::from_srgb(random.u8(..), random.u8(..), random.u8(..));
        let seldom = random.u32(0..4) == 0;
        match random.u32(0..7) {
            0 => crowd.set_tint(id, set(&mut look.tint, color)),
            1 => crowd.set_team_color(id, set(&mut look.team_color, (!seldom).then_some(color))),
            2 => crowd.set_hidden(id, set(&mut look.hidden, seldom)),
            3 => crowd.set_part_hidden(id, "arm", set(&mut look.arm_hidden, seldom)),
            4 => crowd.set_opacity(id, set(&mut look.opacity, f32::from(!seldom))),
            5 => crowd.set_view_layers(id, set(&mut look.layers, random.u32(1..4))),
            _ => crowd.set_user_data(id, set(&mut look.user_data, [(); 4].map(|()| random.f32()))),
        }
        .unwrap();
    }
}

fn set<T: Copy>(field: &mut T, value: T) -> T {
    *field = value;
    value
}

#[track_caller]
fn assert_close(found: Transform, expected: Transform) {
    let error = (found.to_mat4() - expected.to_mat4()).abs().to_cols_array();
    assert!(error.iter().all(|&error| error < 0.01), "{found:?} is not {expected:?}");
}
