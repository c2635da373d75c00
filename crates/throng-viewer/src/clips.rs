//! The list of clips.

use anyhow::Result;
use egui::{Button, Key, Modifiers, RichText, ScrollArea, TextEdit, Ui};
use throng::{Clip, Model};

use crate::stage::{Choice, Stage};

#[derive(Default)]
pub struct ClipList {
    filter: String,
    /// The choice that the list last scrolled to.
    revealed: Option<Choice>,
}

pub fn clip_name(clip: Clip<'_>) -> String {
    if clip.name().is_empty() { format!("Clip {}", clip.index()) } else { clip.name().into() }
}

pub fn choice_name(model: &Model, choice: Choice) -> String {
    match choice {
        Choice::RestPose => "Rest pose".into(),
        Choice::AllClips => "A clip for each unit".into(),
        Choice::Clip(index) => model.clip_at(index).map(clip_name).unwrap_or_default(),
    }
}

impl ClipList {
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage) -> Result<()> {
        let model = stage.model().clone();
        ui.add_space(4.0);
        let hint = format!("Search {} clips", model.clips().len());
        let search = TextEdit::singleline(&mut self.filter).hint_text(hint);
        let search = ui.add(search.desired_width(f32::INFINITY)).accessible_name("Search clips");

        let wanted = self.filter.to_lowercase();
        let has_many = stage.settings.count > 1 && model.clips().len() > 1;
        let choices: Vec<Choice> = [Some(Choice::RestPose), has_many.then_some(Choice::AllClips)]
            .into_iter()
            .flatten()
            .filter(|_| wanted.is_empty())
            .chain(model.clips().map(|clip| Choice::Clip(clip.index())))
            .filter(|&choice| choice_name(&model, choice).to_lowercase().contains(&wanted))
            .collect();
        let place = choices.iter().position(|&choice| choice == stage.choice());
        let entered = search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let mut chosen = stepped(ui, place).or(entered.then_some(place.unwrap_or(0)));

        let is_new = self.revealed.replace(stage.choice()) != Some(stage.choice());
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (index, &choice) in choices.iter().enumerate() {
                let seconds = match choice {
                    Choice::Clip(clip) => model.clip_at(clip).map(|clip| clip.duration()),
                    _ => None,
                };
                let name = choice_name(&model, choice);
                let length = seconds.map(|seconds| format!("{seconds:.2} s")).unwrap_or_default();
                let button = Button::selectable(place == Some(index), &name)
                    .right_text(RichText::new(length).small())
                    .truncate();
                let row = ui.add_sized([ui.available_width(), 18.0], button).accessible_name(name);
                if row.clicked() {
                    chosen = Some(index);
                }
                if is_new && place == Some(index) {
                    row.scroll_to_me(None);
                }
            }
            if choices.is_empty() {
                ui.weak("No clip has that in its name");
            }
        });
        chosen.and_then(|index| choices.get(index)).map_or(Ok(()), |&choice| stage.choose(choice))
    }
}

/// The row that the up or down key leads to.
fn stepped(ui: &Ui, place: Option<usize>) -> Option<usize> {
    if ui.ctx().egui_wants_keyboard_input() {
        return None;
    }
    let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
    let steps = presses(Key::ArrowDown) as isize - presses(Key::ArrowUp) as isize;
    (steps != 0).then(|| place.map_or(0, |place| place.saturating_add_signed(steps)))
}
