//! Seeded sequences of every call on a crowd: what the GPU draws, against the reference model.

#[path = "../../crates/throng-crowd/tests/crowd/reference/mod.rs"]
mod reference;

use reference::{BAKED_ERROR, Twins};
use throng::glam::Vec3;
use throng::{Crowd, Turn, View};

use crate::cameras::Camera;
use crate::models::post;
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [96, 96];

/// It culls nothing, poses everything truly, and sees layer 0 alone.
fn view() -> View {
    let camera = Camera::new([0.0, 0.0, 50.0], Vec3::ZERO, SIZE);
    camera.orthographic(18.0).culling(false).max_error(0.0).fixed_level(0).layers(1)
}

/// A new crowd of still, unattached posts that stand and look as the reference says.
fn statues(twins: &Twins) -> Crowd {
    let mut crowd = Crowd::new();
    let model = crowd.add_model(post());
    for id in twins.crowd.units() {
        let look = twins.shown_look(id);
        if !look.hidden && look.layers & 1 != 0 {
            let unit = crowd.spawn(model, twins.world_transform(id)).unwrap();
            crowd.turn_joint(unit, "arm", Turn::rotate(twins.arm_rotation(id))).unwrap();
            crowd.set_tint(unit, look.tint).unwrap();
            crowd.set_team_color(unit, look.team_color).unwrap();
            crowd.set_part_hidden(unit, "arm", look.arm_hidden).unwrap();
            crowd.set_opacity(unit, look.opacity).unwrap();
        }
    }
    crowd
}

#[test]
fn what_is_drawn_agrees_with_the_reference() {
    let gpu = Gpu::baseline();
    let [mut host, mut fresh] = [(); 2].map(|()| Host::new(gpu.clone(), SIZE));
    let (mut drawn, mut posed) = (0, 0);
    for seed in 0..3 {
        let mut twins = Twins::new(Crowd::new(), seed);
        for frame in 0..100 {
            (0..1 + frame % 20).for_each(|_| twins.call());
            twins.check();
            let (picture, statues) = (host.render(&twins.crowd, &[view()]), statues(&twins));
            let stats = host.renderer.stats();
            assert_eq!(
                (stats.units.total, stats.units.visible),
                (twins.crowd.len(), statues.len())
            );
            for id in twins.crowd.units() {
                let look = twins.shown_look(id);
                if !look.hidden && look.layers & 1 != 0 {
                    let error = twins.vertex_error(id, &host.capture(&twins.crowd, id, 0));
                    // An attachment adds its carriers' errors to its own.
                    assert!(error < 3.0 * BAKED_ERROR, "seed {seed}, frame {frame}: {error}");
                }
            }
            let expected = fresh.render(&statues, &[view()]);
            let pixels = std::iter::zip(&picture.pixels, &expected.pixels);
            let wrong = pixels.filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > 4)).count();
            assert!(wrong <= 4, "seed {seed}, frame {frame}: {wrong} pixels");
            (drawn, posed) = (drawn + picture.drawn(), posed + stats.posed_units);
        }
        assert!(twins.event_count > 100);
    }
    assert!(drawn > 30_000 && posed > 300, "{drawn} pixels, {posed} poses");
}

#[test]
fn repeating_a_sequence_holds_no_more_gpu_memory() {
    let (mut host, mut crowd) = (Host::new(Gpu::baseline(), SIZE), Crowd::new());
    let held = [(); 5].map(|()| {
        let mut twins = Twins::new(std::mem::take(&mut crowd), 7);
        for _ in 0..40 {
            (0..40).for_each(|_| twins.call());
            host.prepare(&twins.crowd, &[view()]);
        }
        crowd = twins.crowd;
        crowd.clear();
        host.prepare(&crowd, &[view()]);
        host.renderer.stats().memory
    });
    assert_eq!(held[2], held[4]);
}

#[test]
fn a_restored_crowd_is_drawn_as_the_original_is_and_no_model_is_sent_again() {
    let gpu = Gpu::baseline();
    let [mut host, mut other] = [(); 2].map(|()| Host::new(gpu.clone(), SIZE));
    let (mut original, mut drawn) = (Twins::new(Crowd::new(), 11), 0);
    for round in 0..12 {
        let mut crowd = original.crowd.clone();
        other.prepare(&crowd, &[view()]);
        crowd.restore(&original.crowd.save()).unwrap();
        other.prepare(&crowd, &[view()]);
        assert_eq!(other.renderer.stats().model_upload_bytes, 0);
        let mut copy = original.beside(crowd);
        for _ in 0..3 {
            let picture = host.render(&original.crowd, &[view()]);
            assert!(other.render(&copy.crowd, &[view()]) == picture, "round {round}");
            drawn += picture.drawn();
            (0..15).for_each(|_| [&mut original, &mut copy].into_iter().for_each(Twins::call));
        }
    }
    assert!(drawn > 3000, "{drawn}");
}
