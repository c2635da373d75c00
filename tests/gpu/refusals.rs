//! A call that fails, or an encoder that is dropped, loses none of the crowd's changes.

use throng::glam::{Mat4, Vec3};
use throng::{RenderError, View, ViewId};

use crate::cameras::Camera;
use crate::models::army;
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [96, 96];

fn view() -> View {
    Camera::new([0.0, 5.0, 12.0], Vec3::ZERO, SIZE).perspective().fixed_level(2)
}

#[test]
fn dead_units_go_whatever_becomes_of_a_frame() {
    let (mut crowd, gpu) = (army(80, 12.0), Gpu::baseline());
    let (Gpu { device, queue }, mut host) = (&gpu, Host::new(gpu.clone(), SIZE));
    let bad = View::new(ViewId(0), Mat4::NAN, Mat4::IDENTITY, SIZE);
    for (uploads_first, views) in [(false, [bad]), (true, [bad]), (false, [view()])] {
        let before = host.render(&crowd, &[view()]);
        let soldiers = crowd.units().filter(|unit| unit.index() < 80).step_by(3);
        Vec::from_iter(soldiers).into_iter().for_each(|unit| crowd.despawn(unit).unwrap());
        let mut dropped = device.create_command_encoder(&Default::default());
        if uploads_first {
            host.renderer.transform_buffer(device, queue, &mut dropped, &crowd).unwrap();
        }
        let result = host.renderer.prepare(device, queue, &mut dropped, &crowd, &views);
        assert_eq!(matches!(result, Err(RenderError::InvalidView { .. })), views != [view()]);
        drop(dropped);

        let after = host.render(&crowd, &[view()]);
        assert!(after != before && after == Host::new(gpu.clone(), SIZE).render(&crowd, &[view()]));
        // A refusal alone sends nothing again.
        let is_resent = host.renderer.stats().upload_bytes > 52 * 256;
        assert_eq!(is_resent, uploads_first || views == [view()]);
    }
}

#[test]
fn the_second_half_of_prepare_needs_no_crowd() {
    let (crowd, gpu) = (army(80, 12.0), Gpu::baseline());
    let (Gpu { device, queue }, mut host) = (&gpu, Host::new(gpu.clone(), SIZE));
    let mut whole = Host::new(gpu.clone(), SIZE);
    let expected = whole.render(&crowd, &[view()]);
    gpu.run(|encoder| host.renderer.upload(device, queue, encoder, &crowd)).unwrap();
    drop(crowd);
    let on_render_thread =
        || gpu.run(|it| host.renderer.prepare_views(device, queue, it, &[view()]));
    std::thread::scope(|scope| scope.spawn(on_render_thread).join()).unwrap().unwrap();
    host.draw(&[view()], 0.0);
    assert!(expected == gpu.picture(&host.color));
    assert_eq!(host.renderer.stats().units, whole.renderer.stats().units);
    assert_eq!(host.renderer.stats().fading_units, 27);
}
