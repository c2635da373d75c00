//! The skeleton, sockets and bounds of the unit in focus, drawn over the picture.

use anyhow::Result;
use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, Ui, vec2};
use throng::glam::{BVec3, Mat4, Vec3};
use throng::{Bounds, Model};
use throng_app::Viewport;

use crate::stage::Stage;

const BONE_COLOR: Color32 = Color32::from_rgb(120, 235, 255);
const BOUNDS_COLOR: Color32 = Color32::from_rgb(130, 220, 130);
const SELECTION_COLOR: Color32 = Color32::from_rgb(255, 200, 70);
const AXIS_COLORS: [Color32; 3] = [
    Color32::from_rgb(255, 80, 80),
    Color32::from_rgb(90, 240, 90),
    Color32::from_rgb(90, 140, 255),
];
/// How near the pointer must come to a joint to name it, in points.
const NAMING_DISTANCE: f32 = 10.0;

#[derive(Default)]
pub struct Overlays {
    pub skeleton: bool,
    pub sockets: bool,
    pub bounds: bool,
}

struct Pen<'a> {
    painter: Painter,
    viewport: &'a Viewport,
}

impl Overlays {
    pub fn paint(&self, ui: &Ui, viewport: &Viewport, stage: &Stage) -> Result<()> {
        let Some(unit) = stage.focus() else { return Ok(()) };
        let (crowd, model) = (stage.crowd(), stage.model());
        let pen = Pen { painter: ui.painter().with_clip_rect(viewport.rect), viewport };
        let world_from_model = crowd.world_transform(unit)?.to_mat4();
        if stage.selected.is_some() {
            let size = model.bounds().size();
            pen.ring(world_from_model, 0.5 * size.x.max(size.z));
        }
        if self.bounds {
            let bounds = stage.playhead().map_or(model.bounds(), |(clip, _)| clip.bounds());
            pen.cuboid(world_from_model, bounds);
        }
        if self.skeleton {
            let pointer = ui.input(|input| input.pointer.hover_pos());
            pen.skeleton(model, &crowd.joint_transforms(unit)?, pointer);
        }
        if self.sockets {
            let length = 0.05 * model.bounds().diagonal() * stage.settings.scale;
            for socket in model.sockets() {
                pen.axes(crowd.socket_transform(unit, socket)?, length, socket);
            }
        }
        Ok(())
    }
}

impl Pen<'_> {
    fn line(&self, from: Vec3, to: Vec3, stroke: impl Into<Stroke>) {
        if let (Some(from), Some(to)) = (self.viewport.project(from), self.viewport.project(to)) {
            self.painter.line_segment([from, to], stroke);
        }
    }

    fn name(&self, at: Pos2, name: &str) {
        let text =
            self.painter.layout_no_wrap(name.into(), FontId::proportional(12.0), Color32::WHITE);
        let rect = Align2::LEFT_BOTTOM.anchor_size(at + vec2(8.0, -6.0), text.size());
        self.painter.rect_filled(rect.expand(2.0), 3.0, Color32::from_black_alpha(170));
        self.painter.galley(rect.min, text, Color32::WHITE);
    }

    fn ring(&self, world_from_model: Mat4, radius: f32) {
        const STEPS: u8 = 48;
        let point = |step: u8| {
            let angle = std::f32::consts::TAU * f32::from(step) / f32::from(STEPS);
            world_from_model.transform_point3(Vec3::X.rotate_y(angle) * radius)
        };
        (0..STEPS).for_each(|step| self.line(point(step), point(step + 1), (2.0, SELECTION_COLOR)));
    }

    fn cuboid(&self, world_from_model: Mat4, Bounds { min, max }: Bounds) {
        let corner = |bits: u8| {
            let is_high = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            world_from_model.transform_point3(Vec3::select(is_high, max, min))
        };
        for bits in 0..8 {
            for axis in [1, 2, 4].into_iter().filter(|axis| bits & axis == 0) {
                self.line(corner(bits), corner(bits | axis), (1.0, BOUNDS_COLOR));
            }
        }
    }

    fn axes(&self, world_from_socket: Mat4, length: f32, name: &str) {
        let origin = world_from_socket.w_axis.truncate();
        for (axis, color) in AXIS_COLORS.into_iter().enumerate() {
            let way = world_from_socket.col(axis).truncate().normalize_or_zero();
            self.line(origin, origin + way * length, (2.0, color));
        }
        if let Some(at) = self.viewport.project(origin) {
            self.name(at, name);
        }
    }

    /// Only the joints that move something: an animator's handles would hide them.
    fn skeleton(&self, model: &Model, world_from_joint: &[Mat4], pointer: Option<Pos2>) {
        let mut is_drawn = vec![false; world_from_joint.len()];
        model.skinning_joints().for_each(|joint| is_drawn[joint] = true);
        let position = |joint: usize| world_from_joint[joint].w_axis.truncate();
        let mut nearest = (NAMING_DISTANCE, None);
        for (joint, name) in model.joints().enumerate().filter(|&(joint, _)| is_drawn[joint]) {
            let mut above =
                std::iter::successors(model.joint_parent(joint), |&up| model.joint_parent(up));
            if let Some(parent) = above.find(|&up| is_drawn[up]) {
                self.line(position(parent), position(joint), (3.5, Color32::from_black_alpha(140)));
                self.line(position(parent), position(joint), (1.5, BONE_COLOR));
            }
            let Some(at) = self.viewport.project(position(joint)) else { continue };
            self.painter.circle(at, 2.5, BONE_COLOR, (1.0, Color32::BLACK));
            let distance = pointer.map_or(f32::INFINITY, |pointer| pointer.distance(at));
            if distance < nearest.0 {
                nearest = (distance, Some((at, name)));
            }
        }
        if let (_, Some((at, name))) = nearest {
            self.name(at, name);
        }
    }
}
