//! The post's clips as formulas, and a playhead that walks from one event to the next.

use std::f64::consts::{FRAC_PI_2, TAU};

use throng_crowd::PlayMode;

pub struct Clip {
    pub name: &'static str,
    pub seconds: f64,
    /// Each at a share of the clip.
    events: &'static [(&'static str, f64)],
    angle_at_share: fn(f64) -> f64,
    /// The distance forwards and the yaw of one lap.
    stride: [f64; 2],
}

pub static CLIPS: [Clip; 4] = [
    Clip {
        name: "wave",
        seconds: 1.0,
        events: &[("begin", 0.0), ("step", 0.25), ("step", 0.75), ("end", 1.0)],
        angle_at_share: |share| {
            // Straight between its 33 keys.
            let key = |index: f64| (index / 32.0 * TAU).sin();
            let before = (share * 32.0).floor();
            key(before) + (key(before + 1.0) - key(before)) * (share * 32.0 - before)
        },
        stride: [0.0; 2],
    },
    Clip {
        name: "bow",
        seconds: 2.0,
        events: &[("begin", 0.0), ("hit", 0.25), ("end", 1.0)],
        angle_at_share: |share| 1.5 * share,
        stride: [0.0; 2],
    },
    Clip { name: "march", seconds: 1.0, events: &[], angle_at_share: |_| 0.0, stride: [2.0, 0.0] },
    Clip {
        name: "circle",
        seconds: 1.0,
        events: &[],
        angle_at_share: |_| 0.0,
        stride: [FRAC_PI_2; 2],
    },
];

/// One clip or a blend space, playing.
#[derive(Clone)]
pub struct Head {
    /// The weights sum to 1.
    pub clips: Vec<(&'static Clip, f64)>,
    pub mode: PlayMode,
    pub speed: f64,
    pub finished: bool,
    /// From 0 to 1, or to 2 in a ping-pong.
    laps: f64,
    backwards: bool,
    /// The events at `laps` have yet to fire.
    due: bool,
}

impl Head {
    pub fn new(clips: Vec<(&'static Clip, f64)>, mode: PlayMode, start: f64, speed: f64) -> Self {
        Self { clips, mode, speed, finished: false, laps: start, backwards: speed < 0.0, due: true }
    }

    pub fn heaviest(&self) -> &'static Clip {
        self.clips.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    }

    pub fn share(&self) -> f64 {
        self.laps.min(2.0 - self.laps)
    }

    pub fn angle(&self) -> f64 {
        self.clips.iter().map(|(clip, weight)| (clip.angle_at_share)(self.share()) * weight).sum()
    }

    pub fn seek(&mut self, seconds: f64) {
        self.laps = (seconds / self.heaviest().seconds).clamp(0.0, 1.0);
        (self.finished, self.due) = (false, true);
    }

    pub fn set_speed(&mut self, speed: f64) {
        if speed != 0.0 && (speed < 0.0) != self.backwards {
            (self.backwards, self.finished) = (speed < 0.0, false);
        }
        self.speed = speed;
    }

    /// Each clip on a head of its own that keeps this pace, with its weight.
    pub fn split(&self) -> impl Iterator<Item = (Self, f64)> {
        self.clips.iter().map(|&(clip, weight)| {
            let speed = self.laps_per_second() * clip.seconds;
            (Self { clips: vec![(clip, 1.0)], speed, ..self.clone() }, weight)
        })
    }

    /// Until the next event or end.
    pub fn seconds_to_stop(&self) -> f64 {
        self.next_stop().map_or(f64::MAX, |stop| (stop - self.laps) / self.laps_per_second())
    }

    /// Moves, no further than the next stop. Returns the distance and the yaw of its root.
    pub fn step(&mut self, seconds: f64) -> [f64; 2] {
        let before = self.share();
        match self.next_stop().filter(|_| seconds >= self.seconds_to_stop()) {
            Some(stop) => (self.laps, self.due) = (stop, true),
            None => self.laps += seconds * self.laps_per_second(),
        }
        let moved = self.share() - before;
        [0, 1]
            .map(|i| self.clips.iter().map(|(clip, weight)| clip.stride[i] * weight * moved).sum())
    }

    /// Fires what it stands on, and says whether it has come to its end. With `gives_way` it does
    /// so at the end of a lap.
    pub fn arrive(&mut self, gives_way: bool, fire: &mut dyn FnMut(&'static str)) -> bool {
        while self.laps_per_second() != 0.0 {
            if std::mem::take(&mut self.due) {
                self.events().filter(|event| event.1 == self.laps).for_each(|event| fire(event.0));
            }
            if self.laps != self.end() {
                break;
            }
            if self.mode == PlayMode::Once {
                self.finished = true;
                fire("");
            }
            if self.finished || gives_way {
                return true;
            }
            (self.laps, self.due) = (self.period() - self.end(), true);
        }
        false
    }

    fn laps_per_second(&self) -> f64 {
        let lap_seconds: f64 = self.clips.iter().map(|(clip, weight)| clip.seconds * weight).sum();
        if self.finished { 0.0 } else { self.speed / lap_seconds }
    }

    fn period(&self) -> f64 {
        if self.mode == PlayMode::PingPong { 2.0 } else { 1.0 }
    }

    fn end(&self) -> f64 {
        if self.backwards { 0.0 } else { self.period() }
    }

    fn events(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let out = self.heaviest().events.iter().copied();
        let back = out.clone().filter(|event| self.period() == 2.0 && event.1.fract() != 0.0);
        out.chain(back.map(|(name, share)| (name, 2.0 - share)))
    }

    fn next_stop(&self) -> Option<f64> {
        let ahead = |stop: &f64| (stop - self.laps) * self.laps_per_second();
        let stops = self.events().map(|event| event.1).chain([self.end()]);
        stops.filter(|stop| ahead(stop) > 0.0).min_by(|a, b| ahead(a).total_cmp(&ahead(b)))
    }
}

/// A weight on its way to a goal.
#[derive(Clone, Copy, Default)]
pub struct Ramp {
    pub value: f64,
    goal: f64,
    pub seconds_left: f64,
}

impl Ramp {
    pub fn restart(&mut self, goal: f64, seconds: f64) {
        (self.goal, self.seconds_left) = (goal, seconds);
        self.step(0.0);
    }

    /// Goes on undisturbed if it will be there in time.
    pub fn aim(&mut self, goal: f64, seconds: f64) {
        if goal != self.goal || self.seconds_left > seconds {
            self.restart(goal, seconds);
        }
    }

    pub fn step(&mut self, seconds: f64) {
        if seconds >= self.seconds_left {
            (self.value, self.seconds_left) = (self.goal, 0.0);
        } else {
            self.value += (self.goal - self.value) * seconds / self.seconds_left;
            self.seconds_left -= seconds;
        }
    }
}
