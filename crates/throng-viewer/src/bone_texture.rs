//! A picture of the bone texture: a column for each frame, three rows for each joint.

use std::ops::Range;

use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, TextureOptions, Ui, Vec2, Window};
use throng::Model;

use crate::stage::Stage;

/// Longer sides are thinned out.
const MAX_SIDE_TEXELS: usize = 2048;

#[derive(Default)]
pub struct BoneTexture {
    pub is_open: bool,
    shows_all_clips: bool,
    /// With the frames that it has.
    picture: Option<(Range<usize>, TextureHandle)>,
}

impl BoneTexture {
    pub fn forget_model(&mut self) {
        self.picture = None;
    }

    pub fn show(&mut self, ui: &Ui, stage: &Stage) {
        let (mut is_open, room) = (self.is_open, ui.available_rect_before_wrap());
        Window::new(
            egui::RichText::new("The bone texture").text_style(egui::TextStyle::Body).strong(),
        )
        .open(&mut is_open)
        .pivot(egui::Align2::LEFT_BOTTOM)
        .default_pos(room.shrink(8.0).left_bottom())
        .default_size([320.0, 220.0])
        .constrain_to(room)
        .show(ui.ctx(), |ui| self.contents(ui, stage));
        self.is_open = is_open;
    }

    fn contents(&mut self, ui: &mut Ui, stage: &Stage) {
        let (model, playhead) = (stage.model(), stage.playhead());
        let frames = match playhead.filter(|_| !self.shows_all_clips) {
            Some((clip, _)) => clip.first_frame()..clip.first_frame() + clip.frame_count(),
            None => 0..model.frame_count(),
        };
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.shows_all_clips, "All clips");
            ui.weak(format!("{} frames across, {} joints down", frames.len(), model.joint_count()));
        });
        if model.joint_count() == 0 {
            return;
        }
        let kept = self.picture.take().filter(|(had, _)| *had == frames);
        let (_, texture) = self.picture.insert(kept.unwrap_or_else(|| {
            let image = image(model, frames.clone());
            (frames.clone(), ui.ctx().load_texture("bone texture", image, TextureOptions::NEAREST))
        }));

        let size = ui.available_size().max(Vec2::splat(64.0));
        let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
        let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter().image(texture.id(), rect, whole, Color32::WHITE);
        if let Some((clip, seconds)) = playhead {
            let passed = clip.frame_times().filter(|&time| time <= seconds).count().max(1);
            let column = (clip.first_frame() + passed).saturating_sub(frames.start) as f32 - 0.5;
            let x = rect.left() + rect.width() * column / frames.len() as f32;
            ui.painter().vline(x, rect.y_range(), (1.5, Color32::WHITE));
        }
        if let Some(share) = response.hover_pos().map(|point| (point - rect.min) / rect.size()) {
            let frame = frames.start + (share.x * frames.len() as f32) as usize;
            let entry = (share.y * model.joint_count() as f32) as usize;
            if let Some(text) = describe(model, frame, entry) {
                response.on_hover_text_at_pointer(egui::RichText::new(text).monospace());
            }
        }
    }
}

/// A texel's red, green and blue are its first three numbers, from -1 to 1.
fn image(model: &Model, frames: Range<usize>) -> ColorImage {
    let rows = 3 * model.joint_count();
    let size = [frames.len(), rows].map(|side| side.min(MAX_SIDE_TEXELS));
    let texel = |index: usize| {
        let frame = frames.start + index % size[0] * frames.len() / size[0];
        let row = index / size[0] * rows / size[1];
        let texel = model.bone_texels(frame, row / 3).unwrap_or_default()[row % 3];
        let [red, green, blue, _] = texel.map(|number| (127.5 * (number + 1.0)) as u8);
        Color32::from_rgb(red, green, blue)
    };
    ColorImage::new(size, (0..size[0] * size[1]).map(texel).collect())
}

fn describe(model: &Model, frame: usize, entry: usize) -> Option<String> {
    let joint = model.joints().nth(model.skinning_joints().nth(entry)?)?;
    let rows = model.bone_texels(frame, entry)?;
    let rows = rows.map(|row| row.map(|number| format!("{number:7.3}")).concat());
    Some(format!("{joint}, frame {frame}\n{}", rows.join("\n")))
}
