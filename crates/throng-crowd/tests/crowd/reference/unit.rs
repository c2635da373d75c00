//! One unit, simulated in small steps. Its whole pose is one angle.

use std::collections::VecDeque;

use throng_crowd::{Color, MAX_LAYERS, ModelId, RootMotion, Transform, UnitId};

use super::clips::{Head, Ramp};

const LONGEST_STEP_SECONDS: f64 = 0.01;
/// Clips on this layer add, and those below it override.
pub const ADDITIVE_LAYER: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub tint: Color,
    pub team_color: Option<Color>,
    pub hidden: bool,
    pub arm_hidden: bool,
    pub opacity: f32,
    pub layers: u32,
    pub user_data: [f32; 4],
}

#[derive(Clone)]
pub struct LayerClip {
    pub layer: usize,
    pub head: Head,
    pub weight: Ramp,
    pub leaving: bool,
    pub fade_out_seconds: Option<f64>,
}

#[derive(Clone, Default)]
pub struct Playing {
    pub head: Option<Head>,
    /// No head is the rest pose. The weights share what `fade` leaves.
    pub leaving: Vec<(Option<Head>, f64)>,
    pub fade: Ramp,
    /// Each with its fade.
    pub queue: VecDeque<(Head, f64)>,
    pub paused: bool,
    pub layers: Vec<LayerClip>,
    pub turn_radians: f64,
    pub turn_weight: Ramp,
}

impl Playing {
    pub fn weight(&self) -> f64 {
        if self.leaving.is_empty() { 1.0 } else { self.fade.value }
    }

    pub fn start(&mut self, head: Head, fade_seconds: f64) {
        let weight = self.weight();
        self.leaving.iter_mut().for_each(|old| old.1 *= 1.0 - weight);
        let most = if self.head.as_ref().is_some_and(|old| old.clips.len() > 1) { 4 } else { 3 };
        match self.head.replace(head) {
            Some(old) => self.leaving.extend(old.split().map(|(h, own)| (Some(h), own * weight))),
            None => self.leaving.push((None, weight)),
        }
        self.leaving.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.leaving.truncate(most);
        let total: f64 = self.leaving.iter().map(|old| old.1).sum();
        self.leaving.iter_mut().for_each(|old| old.1 /= total);
        self.fade = Ramp::default();
        self.fade.restart(1.0, fade_seconds);
        self.settle();
    }

    pub fn start_layer(&mut self, mut new: LayerClip, weight: f64, fade_seconds: f64) {
        for old in self.layers.iter_mut().filter(|old| old.layer == new.layer) {
            old.leaving = true;
            old.weight.restart(0.0, fade_seconds);
        }
        self.settle();
        if self.layers.len() == MAX_LAYERS {
            let leaving = self.layers.iter().enumerate().filter(|(_, old)| old.leaving);
            let lightest = leaving.min_by(|a, b| a.1.weight.value.total_cmp(&b.1.weight.value));
            self.layers.remove(lightest.unwrap().0);
        }
        new.weight.restart(weight, fade_seconds);
        self.layers.push(new);
        self.layers.sort_by_key(|clip| clip.layer);
    }

    pub fn on_layer(&mut self, layer: usize) -> Option<&mut LayerClip> {
        self.layers.iter_mut().find(|clip| clip.layer == layer && !clip.leaving)
    }

    pub fn cut_fades(&mut self) {
        let layers = self.layers.iter_mut().map(|clip| &mut clip.weight);
        layers.chain([&mut self.fade, &mut self.turn_weight]).for_each(|ramp| ramp.step(f64::MAX));
        self.settle();
    }

    pub fn settle(&mut self) {
        self.leaving.retain(|_| self.fade.seconds_left > 0.0);
        self.layers.retain(|clip| !clip.leaving || clip.weight.seconds_left > 0.0);
    }

    pub fn angle(&self) -> f64 {
        let angle_of = |head: &Option<Head>| head.as_ref().map_or(0.0, Head::angle);
        let leaving: f64 = self.leaving.iter().map(|(head, share)| angle_of(head) * share).sum();
        let mut angle = leaving * (1.0 - self.weight()) + angle_of(&self.head) * self.weight();
        for clips in self.layers.chunk_by(|a, b| a.layer == b.layer) {
            let (mut sum, mut left) = (0.0, 1.0_f64);
            for clip in clips.iter().rev() {
                let weight = clip.weight.value.min(left);
                sum += clip.head.angle() * weight;
                left -= if clip.layer == ADDITIVE_LAYER { 0.0 } else { weight };
            }
            angle = angle * left + sum;
        }
        angle + self.turn_radians * self.turn_weight.value
    }

    /// Fires all that is due, and starts what follows.
    fn arrive(&mut self, fade_scale: f64, fire: &mut dyn FnMut(Option<usize>, &'static str)) {
        while let Some(head) = &mut self.head
            && head.arrive(!self.queue.is_empty(), &mut |name| fire(None, name))
            && let Some((next, fade_seconds)) = self.queue.pop_front()
        {
            self.start(next, fade_seconds * fade_scale);
        }
        for clip in &mut self.layers {
            let (layer, heard) = (clip.layer, !clip.leaving);
            let mut fire = |name| _ = heard.then(|| fire(Some(layer), name));
            if clip.head.arrive(false, &mut fire)
                && let Some(seconds) = clip.fade_out_seconds.filter(|_| heard)
            {
                clip.leaving = true;
                clip.weight.restart(0.0, seconds * fade_scale);
            }
        }
        for head in self.leaving.iter_mut().filter_map(|old| old.0.as_mut()) {
            head.arrive(false, &mut |_| {});
        }
        self.settle();
    }

    /// Moves on by at most `most_seconds`. Returns by how many, and the root's move.
    fn step(&mut self, most_seconds: f64) -> (f64, Transform) {
        let leaving = self.leaving.iter().filter_map(|old| old.0.as_ref());
        let heads = leaving.chain(&self.head).chain(self.layers.iter().map(|clip| &clip.head));
        let seconds = heads.map(Head::seconds_to_stop).fold(most_seconds, f64::min);
        let before = self.weight();
        self.fade.step(seconds);
        let weight = before.midpoint(self.weight());

        let leaving = self.leaving.iter_mut().map(|(head, share)| (head, *share * (1.0 - weight)));
        let [mut distance, mut yaw] = [0.0; 2];
        for (head, weight) in leaving.chain([(&mut self.head, weight)]) {
            let own = head.as_mut().map_or([0.0; 2], |head| head.step(seconds));
            (distance, yaw) = (distance + own[0] * weight, yaw + own[1] * weight);
        }
        for clip in &mut self.layers {
            clip.head.step(seconds);
            clip.weight.step(seconds);
        }
        let half_turn = Transform::IDENTITY.with_yaw(yaw as f32 / 2.0);
        (seconds, half_turn * Transform::from_xyz(0.0, 0.0, distance as f32) * half_turn)
    }
}

#[derive(Clone)]
pub struct Unit {
    pub model: ModelId,
    pub transform: Transform,
    pub parent: Option<UnitId>,
    pub look: Look,
    pub playing: Playing,
    pub root_motion: RootMotion,
    pub untaken: Transform,
}

impl Unit {
    pub fn new(model: ModelId, transform: Transform) -> Self {
        let look = Look {
            tint: Color::WHITE,
            team_color: None,
            hidden: false,
            arm_hidden: false,
            opacity: 1.0,
            layers: 1,
            user_data: [0.0; 4],
        };
        let (playing, root_motion) = (Playing::default(), RootMotion::Apply);
        Self {
            model,
            transform,
            parent: None,
            look,
            playing,
            root_motion,
            untaken: Transform::IDENTITY,
        }
    }

    /// Returns each event's layer, name and seconds into the step.
    pub fn advance(
        &mut self,
        seconds: f64,
        fade_scale: f64,
    ) -> Vec<(Option<usize>, &'static str, f64)> {
        self.playing.turn_weight.step(seconds);
        let (mut events, mut left) = (Vec::new(), seconds);
        while !self.playing.paused {
            self.playing
                .arrive(fade_scale, &mut |layer, name| events.push((layer, name, seconds - left)));
            if left == 0.0 {
                break;
            }
            let (taken, moved) = self.playing.step(left.min(LONGEST_STEP_SECONDS));
            left -= taken;
            match (self.root_motion, self.parent) {
                (RootMotion::Manual, _) => self.untaken = self.untaken * moved,
                (RootMotion::Apply, None) => self.transform = self.transform * moved,
                _ => {}
            }
        }
        events
    }
}
