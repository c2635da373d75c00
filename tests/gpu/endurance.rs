//! A long game must not grow. The device panics on any validation error.

use std::collections::VecDeque;

use throng::glam::Vec3;
use throng::{Crowd, Model, Raster, Spawn, Transform};
use throng_asset::data::Storage;

use crate::cameras::Camera;
use crate::models::{SOLDIER, SWORD, post};
use crate::support::{Gpu, Host};
use crate::textures::noisy_card;

const SIZE: [u32; 2] = [32, 32];
/// Every kind of change happens within this many frames.
const ROUND_FRAMES: usize = 50;

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.split_once("VmRSS:").map_or("0", |(_, rest)| rest);
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// The crowd's capacity, the GPU's bytes and the process's KiB after each tenth of the frames.
fn play(frames: usize) -> Vec<(usize, u64, u64)> {
    let mut host = Host::new(Gpu::full(), SIZE);
    let view = Camera::new([0.0, 30.0, 60.0], Vec3::ZERO, SIZE).perspective();
    let mut crowd = Crowd::new();
    let (soldier, sword) = (crowd.add_model(SOLDIER.clone()), crowd.add_model(SWORD.clone()));
    let (mut passing, mut units) = (crowd.add_model(post()), VecDeque::new());
    let mut readings = Vec::new();
    let (mut streamed, mut earlier) = (None, None);
    host.renderer.set_upload_budget(256 << 10);
    for frame in 0..frames {
        let place = Transform::from_xyz((frame % 21) as f32 - 10.0, 0.0, (frame % 17) as f32);
        let unit = crowd.spawn(soldier, Spawn::new(place).play("walk")).unwrap();
        crowd.spawn_attached(sword, unit, "AP_hand_r").unwrap();
        crowd.spawn(passing, place).unwrap();
        units.push_back(unit);
        crowd.crossfade(units[units.len() / 2], "attack", 0.2).unwrap();
        if units.len() > 30 {
            crowd.despawn(units.pop_front().unwrap()).unwrap();
        }
        match frame % ROUND_FRAMES {
            0 => host.renderer.set_raster(Raster::Compute),
            3 => earlier = Some((crowd.clone(), crowd.save(), units.clone())),
            5 => (crowd, _, units) = earlier.clone().unwrap(),
            7 => {
                let (_, saved, then) = earlier.take().unwrap();
                crowd.restore(&saved).unwrap();
                units = then;
            }
            10 => crowd.replace_model(soldier, SOLDIER.clone()).unwrap(),
            12 => {
                let card = noisy_card([256; 2], Storage::Rgba8, frame as u64);
                let card = crowd.add_model(Model::from_data(card).unwrap());
                crowd.spawn(card, place).unwrap();
                if let Some(old) = streamed.replace(card) {
                    crowd.remove_model(old).unwrap();
                }
            }
            20 => crowd.replace_model(passing, SWORD.clone()).unwrap(),
            30 => host.renderer.set_raster(Raster::Hardware),
            40 => {
                crowd.remove_model(passing).unwrap();
                passing = crowd.add_model(post());
            }
            _ => {}
        }
        crowd.advance(1.0 / 60.0).unwrap();
        host.prepare(&crowd, &[view]);
        host.draw(&[view], 0.0);
        if (frame + 1) % (frames / 10) == 0 {
            let stats = host.renderer.stats();
            assert_eq!(stats.units.visible, crowd.len());
            readings.push((crowd.capacity(), stats.memory.total_bytes(), resident_kib()));
        }
    }
    println!("{readings:?}");
    let settled = readings[3];
    assert!(readings[3..].iter().all(|later| later.0 <= settled.0 && later.1 <= settled.1));
    readings
}

#[test]
fn spawns_streaming_and_restores_keep_the_gpus_memory_flat() {
    play(10 * ROUND_FRAMES);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "takes minutes, and must have the process to itself"]
fn a_hundred_thousand_frames_keep_the_processs_memory_flat() {
    let readings = play(100_000);
    assert!(readings[9].2 <= readings[1].2 + 2048);
}
