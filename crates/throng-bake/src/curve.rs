//! The one kind of animation curve that the baker knows: straight lines and jumps.

use glam::{DQuat, DVec4};
use throng_asset::data::Channel;

use crate::portable::slerp;

/// Rotation keys closer to half a turn apart than this dot product could round to the other arc.
const LEAST_ARC_DOT: f64 = 0.1;
/// Halvings of one interval while following a bend.
const MOST_HALVINGS: u32 = 10;

/// A time in a clip. At a jump there are two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    pub seconds: f32,
    pub before_jump: bool,
}

impl Moment {
    pub fn at(seconds: f32) -> Self {
        Self { seconds, before_jump: false }
    }

    pub fn just_before(seconds: f32) -> Self {
        Self { seconds, before_jump: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Key {
    pub seconds: f32,
    /// A vector, or a quaternion of unit length.
    pub value: DVec4,
}

/// Keys in order of time. Two with the same time make a jump.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Curve {
    channel: Channel,
    keys: Vec<Key>,
}

impl Curve {
    pub fn new(channel: Channel, first: Key) -> Self {
        Self { channel, keys: vec![first] }
    }

    /// Follows `value` to within `tolerance`. It must be smooth between `times`, which are in order.
    pub fn linearized(
        channel: Channel,
        times: &[f32],
        tolerance: f64,
        value: impl Fn(Moment) -> DVec4,
    ) -> Self {
        let key = |moment: Moment| Key { seconds: moment.seconds, value: value(moment) };
        let mut curve = Self::new(channel, key(Moment::just_before(times[0])));
        for &seconds in times {
            let before = key(Moment::just_before(seconds));
            if seconds > times[0] {
                curve.bend_to(before, tolerance, &|seconds| value(Moment::at(seconds)));
            }
            let after = key(Moment::at(seconds));
            if curve.distance(before.value, after.value) > tolerance {
                curve.line_to(after);
            }
        }
        curve
    }

    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// At least one.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    pub fn first(&self) -> Key {
        self.keys[0]
    }

    pub fn last(&self) -> Key {
        self.keys[self.keys.len() - 1]
    }

    /// Moves at a steady rate to a later key, or jumps to one of the same time.
    pub fn line_to(&mut self, key: Key) {
        let from = self.last();
        if self.is_wide_arc(from, key)
            && let Some(seconds) = midpoint(from.seconds, key.seconds)
        {
            self.keys.push(Key { seconds, value: self.between(from, key, seconds) });
        }
        self.keys.push(key);
    }

    /// Holds the last value until the key's time.
    pub fn step_to(&mut self, key: Key) {
        let held = self.last().value;
        if held != key.value {
            self.keys.push(Key { seconds: key.seconds, value: held });
        }
        self.keys.push(key);
    }

    /// Follows a smooth `value` as far as the key, to within `tolerance`.
    pub fn bend_to(&mut self, key: Key, tolerance: f64, value: &impl Fn(f32) -> DVec4) {
        let mut pending = vec![(key, 0)];
        while let Some((to, halvings)) = pending.pop() {
            let from = self.last();
            // An S-bend passes through its chord's middle, so look to each side as well.
            let strays = [0.5, 0.25, 0.75].into_iter().any(|share| {
                let seconds = from.seconds + (to.seconds - from.seconds) * share;
                self.distance(self.between(from, to, seconds), value(seconds)) > tolerance
            });
            match midpoint(from.seconds, to.seconds) {
                Some(seconds) if strays && halvings < MOST_HALVINGS => {
                    let middle = Key { seconds, value: value(seconds) };
                    pending.extend([(to, halvings + 1), (middle, halvings + 1)]);
                }
                _ => self.line_to(to),
            }
        }
    }

    /// The value at a moment. The first and last keys hold outside their range.
    pub fn sample(&self, moment: Moment) -> DVec4 {
        let passed = self.keys.partition_point(|key| {
            key.seconds < moment.seconds || (key.seconds == moment.seconds && !moment.before_jump)
        });
        match (passed.checked_sub(1), self.keys.get(passed)) {
            (Some(from), Some(&to)) => self.between(self.keys[from], to, moment.seconds),
            (None, _) => self.first().value,
            (_, None) => self.last().value,
        }
    }

    /// The times at which it jumps.
    pub fn jumps(&self) -> impl Iterator<Item = f32> {
        self.keys
            .windows(2)
            .filter(|pair| pair[0].seconds == pair[1].seconds)
            .map(|pair| pair[0].seconds)
    }

    /// Whether it never leaves `value` by more than `tolerance`.
    pub fn stays_at(&self, value: DVec4, tolerance: f64) -> bool {
        self.keys.iter().all(|key| self.distance(key.value, value) <= tolerance)
    }

    /// The same times with other values.
    pub fn mapped(&self, change: impl Fn(DVec4) -> DVec4) -> Self {
        let keys = self.keys.iter().map(|&key| Key { value: change(key.value), ..key });
        Self { channel: self.channel, keys: keys.collect() }
    }

    /// The part between two times, moved `shift` seconds earlier.
    pub fn trimmed(&self, start: f32, end: f32, stop_before_jump: bool, shift: f32) -> Self {
        let key = |moment: Moment| Key { seconds: moment.seconds, value: self.sample(moment) };
        let mut keys = vec![key(Moment::at(start))];
        keys.extend(self.keys.iter().filter(|key| start < key.seconds && key.seconds < end));
        if start < end {
            keys.push(key(Moment::just_before(end)));
            if !stop_before_jump && self.jumps().any(|seconds| seconds == end) {
                keys.push(key(Moment::at(end)));
            }
        }
        keys.iter_mut().for_each(|key| key.seconds -= shift);
        Self { channel: self.channel, keys }
    }

    /// The same curve to within `tolerance`, without the keys that it does not need.
    pub fn simplified(&self, tolerance: f64) -> Self {
        let mut simple = Self::new(self.channel, self.first());
        if self.stays_at(self.first().value, tolerance) {
            return simple;
        }
        let (mut from, last) = (0, self.keys.len() - 1);
        while from < last {
            from = furthest_fit(from, last, |to| {
                let (a, b) = (self.keys[from], self.keys[to]);
                let on_line = |key: &Key| {
                    self.distance(self.between(a, b, key.seconds), key.value) <= tolerance
                };
                !self.is_wide_arc(a, b) && self.keys[from + 1..to].iter().all(on_line)
            });
            simple.keys.push(self.keys[from]);
        }
        simple
    }

    /// How far apart two values are: in radians, for small differences of rotation.
    fn distance(&self, a: DVec4, b: DVec4) -> f64 {
        match self.channel {
            Channel::Rotation => 2.0 * a.distance_squared(b).min(a.distance_squared(-b)).sqrt(),
            _ => a.distance(b),
        }
    }

    fn is_wide_arc(&self, from: Key, to: Key) -> bool {
        self.channel == Channel::Rotation && from.value.dot(to.value).abs() < LEAST_ARC_DOT
    }

    fn between(&self, from: Key, to: Key, seconds: f32) -> DVec4 {
        let share = share_between(from.seconds, to.seconds, seconds);
        match self.channel {
            _ if share == 0.0 => from.value,
            _ if share == 1.0 => to.value,
            Channel::Rotation => {
                let (from, to) = (DQuat::from_vec4(from.value), DQuat::from_vec4(to.value));
                slerp(from, to, share).normalize().into()
            }
            _ => from.value + (to.value - from.value) * share,
        }
    }
}

/// How far `seconds` is on the way from one time to another; 0 if they are the same.
pub(crate) fn share_between(from: f32, to: f32, seconds: f32) -> f64 {
    let from = f64::from(from);
    let span = f64::from(to) - from;
    if span > 0.0 { (f64::from(seconds) - from) / span } else { 0.0 }
}

/// The time halfway between two, if single precision has one.
pub(crate) fn midpoint(from: f32, to: f32) -> Option<f32> {
    Some(from.midpoint(to)).filter(|&middle| from < middle && middle < to)
}

/// Sorts times and drops repeats.
pub(crate) fn sorted_times(times: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let mut times: Vec<f32> = times.into_iter().collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

/// A far index up to `last` that `fits`, found by doubling and then halving. At least `from + 1`.
pub(crate) fn furthest_fit(from: usize, last: usize, fits: impl Fn(usize) -> bool) -> usize {
    let (mut good, mut bad) = (from + 1, last + 1);
    while good + 1 < bad {
        let tried = if bad > last { (2 * good - from).min(last) } else { good.midpoint(bad) };
        if fits(tried) {
            good = tried;
        } else {
            bad = tried;
        }
    }
    good
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(seconds: f32, x: f64) -> Key {
        Key { seconds, value: DVec4::X * x }
    }

    fn staircase() -> Curve {
        let mut curve = Curve::new(Channel::Translation, key(0.0, 0.0));
        curve.step_to(key(1.0, 1.0));
        curve.step_to(key(2.0, 2.0));
        curve
    }

    #[test]
    fn a_jump_has_two_sides() {
        let moments = [Moment::at(0.9), Moment::just_before(1.0), Moment::at(1.0), Moment::at(9.0)];
        assert_eq!(moments.map(|moment| staircase().sample(moment).x), [0.0, 0.0, 1.0, 2.0]);
    }

    #[test]
    fn a_cut_at_a_jump_takes_nothing_from_either_neighbour() {
        let cut = staircase().trimmed(1.0, 2.0, true, 1.0);
        assert_eq!(cut.keys(), [key(0.0, 1.0), key(1.0, 1.0)]);
    }

    #[test]
    fn simplifying_keeps_corners_and_jumps() {
        let mut curve = Curve::new(Channel::Translation, key(0.0, 0.0));
        (1..=100).for_each(|i| curve.line_to(key(i as f32, f64::from(i.min(37)))));
        curve.step_to(key(101.0, 0.0));
        let expected = [key(0.0, 0.0), key(37.0, 37.0), key(101.0, 37.0), key(101.0, 0.0)];
        assert_eq!(curve.simplified(1e-6).keys(), expected);
    }

    #[test]
    fn simplifying_keeps_whole_turns() {
        let turned = |seconds: f32| DVec4::from(DQuat::from_rotation_y(f64::from(seconds)));
        let mut curve = Curve::new(Channel::Rotation, Key { seconds: 0.0, value: turned(0.0) });
        for seconds in (1..=80).map(|i| i as f32 / 4.0) {
            curve.line_to(Key { seconds, value: turned(seconds) });
        }
        let simple = curve.simplified(1e-6);
        assert!(simple.keys().len() < 12);
        for seconds in (0..200).map(|i| i as f32 / 10.0) {
            assert!(simple.distance(simple.sample(Moment::at(seconds)), turned(seconds)) < 1e-5);
        }
    }

    #[test]
    fn linearizing_follows_an_s_bend() {
        let bend = |moment: Moment| DVec4::X * f64::from(moment.seconds).powi(3);
        let curve = Curve::linearized(Channel::Translation, &[-1.0, 1.0], 1e-3, bend);
        for moment in (-50..50).map(|i| Moment::at(i as f32 / 50.0)) {
            assert!(curve.sample(moment).distance(bend(moment)) < 1.1e-3);
        }
    }
}
