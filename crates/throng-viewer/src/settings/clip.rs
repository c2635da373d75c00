//! The settings of the clip on the timeline.

use egui::{Checkbox, Label, RichText, Ui};
use throng::Clip;
use throng::bake::RecipeEditor;

use super::fields::{settled, settled_text};
use crate::document::Document;
use crate::inspector::percent;

pub fn show(ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor, clip: Clip<'_>) {
    let index = clip.index();
    // The recipe may be ahead of the model, and have other clips.
    let Some(name) = recipe.clip_name(index) else { return };
    if let Some(name) = settled_text(ui, "Clip name", name) {
        document.edit(|recipe| recipe.rename_clip(index, name.trim()));
    }
    ui.horizontal(|ui| trim(ui, document, recipe, index));
    ui.horizontal(|ui| {
        let mut loops = recipe.looping(index).unwrap_or(clip.is_looping());
        if ui
            .checkbox(&mut loops, "Loop")
            .on_hover_text("In a game. Here every clip repeats")
            .changed()
        {
            document.edit(|recipe| recipe.set_looping(index, loops));
        }
        let mut is_rooted = recipe.has_root_motion(index);
        let rooted = ui.add(Checkbox::new(&mut is_rooted, "Root motion"));
        if rooted.on_hover_text("Its travel moves the unit instead of the pose").changed() {
            document.edit(|recipe| recipe.set_root_motion(index, is_rooted));
        }
        let mut is_mirrored = recipe.is_mirrored(index);
        if ui.checkbox(&mut is_mirrored, "Mirror").changed() {
            document.edit(|recipe| recipe.set_mirrored(index, is_mirrored));
        }
    });
    // One line whatever it says, so that a finished bake moves nothing under the pointer.
    let mut facts = format!("{} frames, error {}", clip.frame_count(), percent(clip.error()));
    if clip.ground_speed() > 0.0 {
        facts += &format!(", {:.2} units/s", clip.ground_speed());
    }
    ui.add(Label::new(RichText::new(facts).weak()).truncate());
}

fn trim(ui: &mut Ui, document: &mut Document, recipe: &RecipeEditor, clip: usize) {
    let Some((kept, whole)) = recipe.trim(clip).zip(recipe.untrimmed_seconds(clip)) else { return };
    let mut field = |label: &str, name: &str, seconds: f32, range| {
        ui.label(label);
        let seconds = settled(ui, name, seconds, |field| {
            field.range(range).speed(0.005).max_decimals(3).suffix(" s")
        })?;
        Some(((1e3 * seconds).round() / 1e3).min(whole))
    };
    let start = field("From", "Trim start", kept.start, 0.0..=kept.end);
    let end = field("to", "Trim end", kept.end, kept.start..=whole);
    if start.or(end).is_some() {
        document.edit(|recipe| {
            recipe.set_trim(clip, start.unwrap_or(kept.start)..end.unwrap_or(kept.end))
        });
    }
}
