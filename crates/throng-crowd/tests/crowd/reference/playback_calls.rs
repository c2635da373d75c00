//! Random calls on what a unit plays.

use glam::Quat;
use throng_crowd::{BlendClip, LayerPlay, Play, PlayMode, Turn, UnitId};

use super::Twins;
use super::clips::{CLIPS, Head, Ramp};
use super::unit::{ADDITIVE_LAYER, LayerClip};

/// Of a blend space's two clips.
const GROUND_SPEEDS: [f32; 2] = [1.0, 3.0];

impl Twins {
    pub(super) fn change_playback(&mut self, id: UnitId) {
        let (speed, clip_seconds, share) =
            (self.speed(), self.between(-0.3, 2.3), self.between(0.01, 0.99));
        let ground_speed = self.between(0.3, 4.0);
        let ground_speed_in_world = ground_speed * self.world_transform(id).scale;
        let (fade_seconds, is_space) = (self.fade_seconds(), self.random.u32(0..4) == 0);
        let (mut new, mut blend_clips) = (self.head(), Vec::new());
        if is_space {
            let other = (&CLIPS[self.random.usize(0..CLIPS.len())], f64::from(share));
            let clips = vec![(new.clips[0].0, 1.0 - other.1), other];
            new = Head::new(clips, PlayMode::Loop, new.share(), new.speed);
            blend_clips.extend(new.clips.iter().zip(GROUND_SPEEDS).map(
                |((clip, weight), speed)| {
                    let clip = self.crowd.clip(self.units[&id].model, clip.name).unwrap();
                    BlendClip::new(clip).weight(*weight as f32).ground_speed(speed)
                },
            ));
        }
        let play =
            if is_space { Play::blend(&blend_clips) } else { Play::new(new.heaviest().name) };
        let play = like(play, &new).fade(fade_seconds as f32);

        let (crowd, playing) = (&mut self.crowd, &mut self.units[&id].playing);
        let space = playing.head.as_mut().filter(|head| head.clips.len() == 2);
        match (self.random.u32(0..32), space) {
            (0..5, Some(space)) => {
                (space.clips[0].1, space.clips[1].1) = (share.into(), 1.0 - f64::from(share));
                crowd.set_blend_weights(id, &[2.0 * share, 2.0 - 2.0 * share])
            }
            (5..10, Some(space)) => {
                let within = ground_speed.clamp(GROUND_SPEEDS[0], GROUND_SPEEDS[1]);
                // The weights at which the two clips' slips over one lap cancel.
                let slips = [0, 1]
                    .map(|i| space.clips[i].0.seconds * f64::from(GROUND_SPEEDS[i] - within).abs());
                [space.clips[1].1, space.clips[0].1] =
                    slips.map(|slip| slip / (slips[0] + slips[1]));
                space.set_speed((ground_speed / within).into());
                crowd.set_ground_speed(id, ground_speed_in_world)
            }
            (0..15, _) => {
                (playing.paused, playing.queue) = Default::default();
                playing.start(new, fade_seconds * self.fade_scale);
                crowd.play(id, play)
            }
            (15..20, _) => {
                match &playing.head {
                    Some(head) if !head.finished => playing.queue.push_back((new, fade_seconds)),
                    _ => playing.start(new, fade_seconds * self.fade_scale),
                }
                crowd.queue(id, play)
            }
            (20..23, _) => {
                playing.head.iter_mut().for_each(|head| head.seek(clip_seconds.into()));
                crowd.seek(id, clip_seconds)
            }
            (23..27, _) => {
                playing.head.iter_mut().for_each(|head| head.set_speed(speed.into()));
                crowd.set_speed(id, speed)
            }
            (27, _) => {
                *playing = Default::default();
                crowd.stop(id)
            }
            (28..30, _) => {
                playing.paused = true;
                crowd.pause(id)
            }
            _ => {
                playing.paused = false;
                crowd.resume(id)
            }
        }
        .unwrap();
    }

    pub(super) fn change_layers(&mut self, id: UnitId) {
        let (head, speed, clip_seconds) = (self.head(), self.speed(), self.between(-0.3, 2.3));
        let (layer, weight, radians) =
            (self.random.usize(0..=ADDITIVE_LAYER), self.random.f32(), self.between(-1.0, 1.0));
        let (asked_fade, fade_out_seconds) =
            (self.fade_seconds(), self.random.bool().then(|| self.fade_seconds()));
        let (fade, fade_seconds) = (asked_fade as f32, asked_fade * self.fade_scale);
        let (crowd, playing) = (&mut self.crowd, &mut self.units[&id].playing);
        match (self.random.u32(0..14), playing.on_layer(layer)) {
            (0..2, Some(clip)) => {
                clip.weight.aim(weight.into(), fade_seconds);
                crowd.set_layer_weight(id, layer, weight, fade)
            }
            (2, Some(clip)) => {
                clip.head.set_speed(speed.into());
                crowd.set_layer_speed(id, layer, speed)
            }
            (3, Some(clip)) => {
                clip.head.seek(clip_seconds.into());
                crowd.seek_layer(id, layer, clip_seconds)
            }
            (0..6, _) => {
                let new = LayerPlay::new(like(Play::new(head.heaviest().name), &head))
                    .weight(weight)
                    .fade(fade);
                let new = if layer == ADDITIVE_LAYER {
                    new.below("arm").additive()
                } else {
                    new.mask("upper")
                };
                let new = fade_out_seconds.map_or(new, |seconds| new.fade_out(seconds as f32));
                let clip = LayerClip {
                    layer,
                    head,
                    weight: Ramp::default(),
                    leaving: false,
                    fade_out_seconds,
                };
                playing.start_layer(clip, weight.into(), fade_seconds);
                crowd.play_layer(id, layer, new)
            }
            (6..11, _) => {
                for clip in playing.layers.iter_mut().filter(|clip| clip.layer == layer) {
                    clip.leaving = true;
                    clip.weight.aim(0.0, fade_seconds);
                }
                playing.settle();
                crowd.stop_layer(id, layer, fade)
            }
            (11, _) => {
                playing.turn_radians = radians.into();
                playing.turn_weight.aim(weight.into(), fade_seconds);
                let turn = Turn::rotate(Quat::from_rotation_z(radians));
                crowd.turn_joint(id, "arm", turn.weight(weight).fade(fade))
            }
            _ => {
                playing.turn_weight.aim(0.0, fade_seconds);
                crowd.release_joint(id, "arm", fade)
            }
        }
        .unwrap();
    }

    fn fade_seconds(&mut self) -> f64 {
        if self.random.u32(0..4) == 0 { 0.0 } else { 3.0 * self.seconds() }
    }

    fn speed(&mut self) -> f32 {
        self.between(0.2, 2.5) * self.random.choice([0.0, -1.0, -1.0, 1.0, 1.0, 1.0]).unwrap()
    }

    fn head(&mut self) -> Head {
        let mode = self.random.choice([PlayMode::Once, PlayMode::Loop, PlayMode::PingPong]);
        let clips = vec![(&CLIPS[self.random.usize(0..CLIPS.len())], 1.0)];
        let start = self.between(-0.5, 1.2).clamp(0.0, 1.0);
        Head::new(clips, mode.unwrap(), start.into(), self.speed().into())
    }
}

/// The request that starts a clip as `head` is.
fn like<'a>(play: Play<'a>, head: &Head) -> Play<'a> {
    play.mode(head.mode).start(head.share() as f32).speed(head.speed as f32)
}
