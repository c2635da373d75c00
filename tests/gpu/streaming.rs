//! Models that come and go under a running crowd.

use throng::glam::Vec3;
use throng::{
    Crowd, MaterialDescriptor, Model, ModelId, ModelMemory, RenderError, Transform, View, wgpu,
};
use throng_asset::data::Storage;

use crate::cameras::Camera;
use crate::models::{SOLDIER, SWORD, army};
use crate::picture::Picture;
use crate::support::{Gpu, Host, noise};
use crate::textures::noisy_card;

const SIZE: [u32; 2] = [96, 96];
const BLOCKS: Storage = Storage::Bc7 { allows_etc2: false };

fn view() -> View {
    Camera::new([3.5, 4.5, 30.0], [3.5, 4.5, 0.0], SIZE).orthographic(9.0)
}

fn card(side: u32, storage: Storage, seed: u64) -> Model {
    Model::from_data(noisy_card([side; 2], storage, seed)).unwrap()
}

/// With one unit, in a place of an eight by eight wall.
fn hang(crowd: &mut Crowd, model: Model, place: usize) -> ModelId {
    let model = crowd.add_model(model);
    crowd
        .spawn(model, Transform::from_xyz((place % 8) as f32, (place / 8 % 8) as f32, 0.0))
        .unwrap();
    model
}

fn afresh(host: &Host, crowd: &Crowd, view: View) -> (Picture, u64) {
    let mut host = Host::new(host.gpu.clone(), SIZE);
    (host.render(crowd, &[view]), host.renderer.stats().memory.model_bytes)
}

/// Prepares a frame, and gives the bytes of models that it sent and that it holds.
fn step(host: &mut Host, crowd: &Crowd) -> (u64, u64) {
    host.prepare(crowd, &[view()]);
    let stats = host.renderer.stats();
    (stats.model_upload_bytes, stats.memory.model_bytes)
}

#[test]
fn adding_or_swapping_a_model_uploads_it_alone_and_holes_are_used_again() {
    let (mut crowd, mut host) = (Crowd::new(), Host::new(Gpu::full(), SIZE));
    let most =
        ModelMemory::of(&card(256, Storage::Rgba8, 0), host.gpu.device.features()).total_bytes();
    let made = |index: usize| card(256, [Storage::Rgba8, BLOCKS][index % 2], index as u64);
    let mut models = Vec::new();
    for index in 0..40 {
        models.push(hang(&mut crowd, made(index), index));
        assert!((1..=most).contains(&step(&mut host, &crowd).0));
    }
    let (_, full) = step(&mut host, &crowd);
    for index in 0..40 {
        crowd.replace_model(models[index * 7 % 40], made(100 + index)).unwrap();
        let (sent, held) = step(&mut host, &crowd);
        assert!((1..=most).contains(&sent) && held == full, "{sent} and {held}");
    }
    assert!(host.render(&crowd, &[view()]).differing(&afresh(&host, &crowd, view()).0, 1) == 0.0);
}

#[test]
fn models_with_the_same_image_share_it() {
    let (mut crowd, mut host) = (Crowd::new(), Host::new(Gpu::baseline(), SIZE));
    let image_bytes = 4 * 512 * 512;
    let first = hang(&mut crowd, card(512, Storage::Rgba8, 1), 0);
    let (_, alone) = step(&mut host, &crowd);
    hang(&mut crowd, card(512, Storage::Rgba8, 1), 1);
    let (sent, held) = step(&mut host, &crowd);
    assert!(sent < image_bytes / 10 && held < alone + image_bytes / 10);

    // One texel tells this one apart.
    let mut data = noisy_card([512; 2], Storage::Rgba8, 1);
    data.texels[1][1] ^= 1;
    crowd.remove_model(first).unwrap();
    hang(&mut crowd, Model::from_data(data).unwrap(), 2);
    assert!(step(&mut host, &crowd).0 > image_bytes);
    assert!(host.render(&crowd, &[view()]).differing(&afresh(&host, &crowd, view()).0, 1) == 0.0);
}

#[test]
fn under_a_budget_a_model_and_what_it_carries_show_once_it_is_whole() {
    const BUDGET: u64 = 70_000;
    let view = Camera::new([0.0, 4.0, 12.0], Vec3::ZERO, SIZE).perspective();
    for gpu in [Gpu::full(), Gpu::baseline()] {
        let (mut crowd, mut host) = (army(30, 8.0), Host::new(gpu, SIZE));
        let before = host.render(&crowd, &[view]);
        host.renderer.set_upload_budget(BUDGET);
        let sword = crowd.models().nth(1).unwrap();
        let idle = crowd.add_model(card(300, BLOCKS, 0));
        let late = crowd.add_model(Model::from_data(SOLDIER.data().clone()).unwrap());
        let unit = crowd.spawn(late, Transform::from_xyz(0.0, 1.0, 7.0)).unwrap();
        crowd.crossfade(unit, "cheer", 0.5).unwrap();
        let carried = crowd.spawn_attached(sword, unit, "AP_hand_r").unwrap();
        crowd.set_transform(carried, Transform::IDENTITY.with_scale(2.0)).unwrap();
        let (after, _) = afresh(&host, &crowd, view);
        assert!(after.differing(&before, 0) > 0.05);

        let (mut hidden_frames, mut sent) = (0, Vec::new());
        while !host.renderer.is_model_ready(&crowd, idle) {
            let picture = host.render(&crowd, &[view]);
            let is_ready = host.renderer.is_model_ready(&crowd, late);
            hidden_frames += u32::from(!is_ready);
            assert!(picture.differing(if is_ready { &after } else { &before }, 1) == 0.0);
            sent.push(host.renderer.stats().model_upload_bytes);
        }
        // Building the soldier's mesh takes all of the first two frames' budgets.
        assert!(
            sent[..2] == [0, 0] && sent[2..].iter().all(|it| (1..=BUDGET).contains(it)),
            "{sent:?}"
        );
        assert!(hidden_frames > 2 && host.renderer.is_model_ready(&crowd, late));
        assert_eq!(host.renderer.stats().loading_models, 0);

        crowd.replace_model(late, SWORD.clone()).unwrap();
        assert!(!host.renderer.is_model_ready(&crowd, late));
    }
}

#[test]
fn spare_room_goes_back_unless_it_is_reserved() {
    let (mut crowd, mut host) = (Crowd::new(), Host::new(Gpu::full(), SIZE));
    let cards = Vec::from_iter((0..20).map(|seed| card(256, Storage::Rgba8, seed)));
    host.renderer.reserve_models(&cards);
    let mut models = vec![hang(&mut crowd, cards[0].clone(), 0)];
    let (_, reserved) = step(&mut host, &crowd);
    for (place, card) in cards.iter().enumerate().skip(1) {
        models.push(hang(&mut crowd, card.clone(), place));
        assert!(step(&mut host, &crowd).1 < reserved + 4096);
    }
    models[..17].iter().for_each(|&model| crowd.remove_model(model).unwrap());
    let (expected, needed) = afresh(&host, &crowd, view());
    assert!((0..300).all(|_| matches!(step(&mut host, &crowd), (0, held) if held >= reserved)));

    host.renderer.reserve_models([]);
    host.renderer.set_upload_budget(100_000);
    for _ in 0..30 {
        assert!((0..9).all(|_| step(&mut host, &crowd).0 <= 100_000));
        assert!(host.render(&crowd, &[view()]).differing(&expected, 1) == 0.0);
    }
    let (sent, held) = step(&mut host, &crowd);
    assert!(
        sent == 0 && held < needed + needed / 10 && 4 * needed < reserved,
        "{held} for {needed}"
    );
}

#[test]
fn the_room_of_many_large_meshes_goes_back_within_300_frames() {
    let (mut crowd, mut host) = (Crowd::new(), Host::new(Gpu::full(), SIZE));
    let copy = |_| crowd.add_model(Model::from_data(SOLDIER.data().clone()).unwrap());
    let models = Vec::from_iter((0..200).map(copy));
    step(&mut host, &crowd);
    models[..100].iter().for_each(|&model| crowd.remove_model(model).unwrap());
    let (_, needed) = afresh(&host, &crowd, view());
    let (_, held) = (0..300).fold((0, 0), |_, _| step(&mut host, &crowd));
    assert!(held < needed + needed / 10, "{held} for {needed}");
}

#[test]
fn any_history_of_models_ends_in_the_picture_of_a_new_renderer() {
    let (mut crowd, mut host) = (Crowd::new(), Host::new(Gpu::full(), SIZE));
    host.renderer.set_upload_budget(150_000);
    host.renderer.reserve_models([&card(200, Storage::Rgba8, 0)]);
    let mut places = [None; 24];
    for frame in 0..700 {
        let pick = |stream: u64, count: usize| (noise(frame, stream) * count as f32) as usize;
        let size = [1, 2].map(|stream| 1 + 60 * pick(stream, 6) as u32);
        let made =
            || Model::from_data(noisy_card(size, [Storage::Rgba8, BLOCKS][pick(3, 2)], 0)).unwrap();
        // Most go after a while, so that the rest move while others still come.
        let place = pick(0, places.len());
        let is_kept = frame < 150 || place < 3;
        places[place] = match places[place] {
            None if is_kept => Some(hang(&mut crowd, made(), place)),
            Some(model) if is_kept && pick(4, 3) > 0 => {
                crowd.replace_model(model, made()).map(|()| Some(model)).unwrap()
            }
            Some(model) => crowd.remove_model(model).map(|()| None).unwrap(),
            None => None,
        };
        step(&mut host, &crowd);
        if frame % 100 == 99 {
            while host.renderer.stats().loading_models > 0 {
                step(&mut host, &crowd);
            }
            let (found, (expected, _)) =
                (host.render(&crowd, &[view()]), afresh(&host, &crowd, view()));
            assert!(found == expected || found.differing(&expected, 1) == 0.0, "frame {frame}");
        }
    }
}

#[test]
fn models_past_the_devices_limit_are_an_error_until_one_goes() {
    let gpu = Gpu::open(|_| wgpu::DeviceDescriptor {
        required_limits: wgpu::Limits {
            max_storage_buffer_binding_size: 4 << 20,
            ..Default::default()
        },
        ..Default::default()
    });
    let (mut crowd, mut host) = (Crowd::new(), Host::new(gpu.clone(), SIZE));
    let mut prepare = |crowd: &Crowd| {
        gpu.run(|e| host.renderer.prepare(&gpu.device, &gpu.queue, e, crowd, &[view()]))
    };
    let refused = (0..200).find_map(|place| {
        let model = hang(&mut crowd, SOLDIER.clone(), place);
        prepare(&crowd).err().map(|error| (model, error))
    });
    let (model, error) = refused.unwrap();
    assert!(matches!(error, RenderError::TooLarge { .. }), "{error}");
    crowd.remove_model(model).unwrap();
    assert!(host.render(&crowd, &[view()]) == afresh(&host, &crowd, view()).0);
}

#[test]
fn a_material_stays_with_its_crowd_and_its_clones() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let wgsl = "fn throng_shade(s: ThrongSurface) -> vec4f { return vec4(1.0, 0.0, 1.0, 1.0); }";
    let pink = host.renderer.create_material(MaterialDescriptor::new("pink", wgsl)).unwrap();
    let is_pink = |host: &mut Host, crowd: &Crowd| {
        host.render(crowd, &[view()]).pixels.contains(&[255, 0, 255, 255])
    };
    let [(mut first, model), (second, _), (third, _)] = [(); 3].map(|()| {
        let mut crowd = Crowd::new();
        let model = hang(&mut crowd, SOLDIER.clone(), 9);
        (crowd, model)
    });
    host.renderer.set_material(model, Some(&pink)).unwrap();
    assert!(is_pink(&mut host, &first) && is_pink(&mut host, &first.clone()));
    first.replace_model(model, SWORD.clone()).unwrap();
    host.renderer.resync();
    assert!(is_pink(&mut host, &first));
    assert!(!is_pink(&mut host, &second));
    host.renderer.set_material(model, Some(&pink)).unwrap();
    assert!(is_pink(&mut host, &third));
}
