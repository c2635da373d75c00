//! The grid of units, and what they play.

use anyhow::{Context, Result};
use throng::glam::Vec3;
use throng::{Clip, ClipId, Crowd, Model, Play, PlayMode, Playback, UnitId};
use throng_app::scene::{Cast, Grid, Layout, SceneSettings};
use throng_app::{check_level, find_clip};

use crate::Document;
use crate::dress::Dress;

/// What the units play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    RestPose,
    /// Each clip in turn along the grid.
    AllClips,
    Clip(usize),
}

pub struct Stage {
    /// As they stand: the panels change them.
    pub settings: SceneSettings,
    pub grid: Grid,
    pub is_paused: bool,
    pub speed: f32,
    pub fade_seconds: f32,
    /// The unit that was clicked, by its place in the grid.
    pub selected: Option<usize>,
    model: Model,
    carried: Vec<(String, Model)>,
    dress: Dress,
    choice: Choice,
    previous: Option<Choice>,
    fits_spacing: bool,
    max_units: usize,
}

impl Stage {
    /// A spacing of 0 is fitted to each model.
    pub fn new(
        settings: &SceneSettings,
        document: &Document,
        carried: Vec<(String, Model)>,
        max_units: usize,
    ) -> Result<Self> {
        let (model, path) = (document.model(), document.path());
        check_level(model, path, settings.lod.unwrap_or(0))?;
        for (socket, _) in &carried {
            model.socket_index(socket).with_context(|| path.display().to_string())?;
        }
        let choice = match &settings.clip {
            Some(key) => Choice::Clip(find_clip(model, path, key)?.index()),
            None => first_choice(model, settings.count),
        };
        let (mut settings, fits_spacing) = (settings.clone(), settings.spacing == 0.0);
        if fits_spacing {
            settings.spacing = fitting_spacing(model) * settings.scale;
        }
        settings.floor |= stands_on_origin(model);
        let grid = build(&settings, model, &carried, choice, max_units)?;
        settings.time = 0.0;
        Ok(Self {
            settings,
            grid,
            is_paused: false,
            speed: 1.0,
            fade_seconds: 0.25,
            selected: None,
            model: model.clone(),
            carried,
            dress: Dress::default(),
            choice,
            previous: None,
            fits_spacing,
            max_units,
        })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn crowd(&self) -> &Crowd {
        &self.grid.crowd
    }

    pub fn max_count(&self) -> usize {
        // Each model takes capacity in blocks.
        (self.max_units / (1 + self.carried.len())).saturating_sub(1024)
    }

    /// Shows another model from its start.
    pub fn open(&mut self, model: &Model) -> Result<()> {
        (self.choice, self.previous) = (first_choice(model, self.settings.count), None);
        (self.settings.floor, self.settings.lod) = (stands_on_origin(model), None);
        (self.is_paused, self.selected, self.dress) = (false, None, Dress::default());
        self.replace(model, None)
    }

    /// Shows a new bake of the same model, at the same moment of the same clip.
    pub fn rebake(&mut self, model: &Model) -> Result<()> {
        let find = |index: usize| {
            let name = self.model.clip_at(index)?.name();
            let in_place = model.clip_at(index).filter(|clip| clip.name() == name);
            // One that has been renamed keeps its place.
            let renamed =
                model.clip_at(index).filter(|_| model.clips().len() == self.model.clips().len());
            Some(in_place.or(model.clip(name).ok()).or(renamed)?.index())
        };
        let carry_over = |choice| match choice {
            Choice::Clip(index) => find(index).map(Choice::Clip),
            other => Some(other),
        };
        self.previous = self.previous.and_then(carry_over);
        self.choice = carry_over(self.choice).unwrap_or(first_choice(model, self.settings.count));
        self.settings.lod = self.settings.lod.map(|level| level.min(model.levels().len() - 1));
        self.replace(model, self.playback().map(|playback| playback.clip_time))
    }

    /// Puts a prop on every unit's socket, in place of any there.
    pub fn carry(&mut self, socket: &str, prop: Option<Model>) -> Result<()> {
        self.carried.retain(|(own, _)| own != socket);
        self.carried.extend(prop.map(|prop| (socket.into(), prop)));
        self.rebake(&self.model.clone())
    }

    pub fn prop_on(&self, socket: &str) -> Option<&Model> {
        self.carried.iter().find(|(own, _)| own == socket).map(|(_, prop)| prop)
    }

    pub fn dress(&self) -> &Dress {
        &self.dress
    }

    /// Puts `dress` on every unit, over a random one if `is_random`.
    pub fn set_dress(&mut self, dress: Dress, is_random: bool) -> Result<()> {
        if dress == self.dress && is_random == self.settings.variety {
            return Ok(());
        }
        // Only a new grid has the colours and choices that these replaced.
        let starts_afresh =
            is_random != self.settings.variety || self.dress.shows_regions && !dress.shows_regions;
        (self.dress, self.settings.variety) = (dress, is_random);
        match starts_afresh {
            true => self.rebake(&self.model.clone()),
            false => self.dress.put_on(&mut self.grid, &self.model),
        }
    }

    pub fn show_regions(&mut self) -> Result<()> {
        self.dress.shows_regions = true;
        self.dress.put_on(&mut self.grid, &self.model)
    }

    pub fn set_count(&mut self, count: usize) -> Result<()> {
        let seconds = self.playback().map(|playback| playback.clip_time);
        // Another size of grid puts each unit somewhere else.
        (self.settings.count, self.selected) = (count, None);
        self.replace(&self.model.clone(), seconds)
    }

    fn replace(&mut self, model: &Model, seconds: Option<f32>) -> Result<()> {
        if self.fits_spacing {
            self.settings.spacing = fitting_spacing(model) * self.settings.scale;
        }
        let mut grid = build(&self.settings, model, &self.carried, self.choice, self.max_units)?;
        self.dress.put_on(&mut grid, model)?;
        grid.crowd.set_fades_enabled(self.crowd().fades_enabled());
        grid.set_in_place(self.grid.is_in_place())?;
        (self.grid, self.model) = (grid, model.clone());
        seconds.map_or(Ok(()), |seconds| self.seek(seconds))
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.grid.advance(if self.is_paused { 0.0 } else { seconds * f64::from(self.speed) })
    }

    pub fn choice(&self) -> Choice {
        self.choice
    }

    pub fn previous(&self) -> Option<Choice> {
        self.previous
    }

    /// Fades every unit to it. The unit in focus starts it from the beginning.
    pub fn choose(&mut self, choice: Choice) -> Result<()> {
        if choice != self.choice {
            self.previous = Some(std::mem::replace(&mut self.choice, choice));
        }
        // While paused, a fade would never get under way.
        let fade_seconds = if self.is_paused { 0.0 } else { self.fade_seconds };
        let (focus, Grid { crowd, units, .. }) = (self.focus(), &mut self.grid);
        let mut clips_by_model: Vec<Vec<ClipId>> = Vec::new();
        for &unit in units.iter().take(self.settings.models.into()) {
            clips_by_model.push(crowd.clips(crowd.model_of(unit)?)?.collect());
        }
        for (index, (&unit, clips)) in units.iter().zip(clips_by_model.iter().cycle()).enumerate() {
            let clip = match choice {
                Choice::RestPose => None,
                Choice::AllClips => index.checked_rem(clips.len()),
                Choice::Clip(clip) => Some(clip),
            };
            let start = if Some(unit) == focus { 0.0 } else { Layout::phase(index) };
            match clip.and_then(|clip| clips.get(clip)) {
                Some(&clip) => {
                    let play = Play::new(clip).mode(PlayMode::Loop).start(start);
                    crowd.crossfade(unit, play, fade_seconds)?;
                }
                None => crowd.stop(unit)?,
            }
        }
        Ok(())
    }

    /// The unit that the timeline and the overlays are about: the selected one, or else the
    /// middle of the last full row, which is nearest the camera.
    pub fn focus(&self) -> Option<UnitId> {
        let (side, units) = (self.settings.side(), &self.grid.units);
        let front = (units.len() / side).saturating_sub(1) * side + side / 2;
        units.get(self.selected.unwrap_or(front)).copied()
    }

    pub fn playback(&self) -> Option<Playback> {
        self.crowd().playback(self.focus()?).ok()
    }

    /// The clip of the unit in focus, and its time in seconds.
    pub fn playhead(&self) -> Option<(Clip<'_>, f32)> {
        let playback = self.playback()?;
        Some((self.crowd().clip_info(playback.clip?).ok()?, playback.clip_time))
    }

    pub fn seek(&mut self, seconds: f32) -> Result<()> {
        let (Some(unit), Some((clip, _))) = (self.focus(), self.playhead()) else { return Ok(()) };
        // At its very end, a loop would show its start.
        let seconds = seconds.min(clip.duration() - 1e-5).max(0.0);
        self.grid.crowd.seek(unit, seconds)?;
        self.grid.refresh()
    }

    /// Hides parts of the unit in focus at once, ahead of the bake that leaves them out.
    pub fn hide_parts(&mut self, is_left_out: impl Fn(&str) -> bool) -> Result<()> {
        let Some(unit) = self.focus() else { return Ok(()) };
        for part in self.model.parts() {
            if self.grid.crowd.is_part_hidden(unit, part)? != is_left_out(part) {
                self.grid.crowd.set_part_hidden(unit, part, is_left_out(part))?;
            }
        }
        Ok(())
    }

    /// A sphere round the whole grid.
    pub fn whole_sphere(&self) -> (Vec3, f32) {
        let (bounds, scale) = (self.model.bounds(), self.settings.scale);
        let half_width = (self.settings.extent() - self.settings.spacing) / 2.0;
        let radius = 0.5 * bounds.diagonal() * scale + std::f32::consts::SQRT_2 * half_width;
        (bounds.center() * scale, radius.max(f32::EPSILON))
    }

    /// A sphere round the unit in focus.
    pub fn focus_sphere(&self) -> Option<(Vec3, f32)> {
        let bounds = self.crowd().posed_bounds(self.focus()?).ok()?;
        Some((bounds.center(), (0.5 * bounds.diagonal()).max(f32::EPSILON)))
    }

    /// World units between the floor's lines: a power of ten of the model's units.
    pub fn line_spacing(&self) -> f32 {
        let diagonal = self.model.bounds().diagonal().max(f32::EPSILON);
        10f32.powi((diagonal / 5.0).log10().round() as i32) * self.settings.scale
    }
}

fn build(
    settings: &SceneSettings,
    model: &Model,
    carried: &[(String, Model)],
    choice: Choice,
    max_units: usize,
) -> Result<Grid> {
    let clips = match choice {
        Choice::RestPose => Vec::new(),
        Choice::AllClips => (0..model.clips().len()).collect(),
        Choice::Clip(clip) => vec![clip],
    };
    let carried = carried.iter().filter(|(socket, _)| model.socket_index(socket).is_ok());
    let cast = Cast { model: model.clone(), clips, carried: carried.cloned().collect() };
    let mut grid = Grid::new(settings, &cast, max_units)?;
    grid.set_in_place(true)?;
    // The grid silences events, but the crowd panel counts them.
    for id in Vec::from_iter(grid.crowd.models()) {
        let model = grid.crowd.model(id)?.clone();
        for event in model.clips().flat_map(|clip| clip.events()) {
            grid.crowd.subscribe(id, event.name())?;
        }
    }
    Ok(grid)
}

/// A crowd shows every clip. One unit idles, if it can.
fn first_choice(model: &Model, count: usize) -> Choice {
    let idles = model.clips().filter(|clip| clip.name().to_lowercase().contains("idle"));
    match idles.min_by_key(|clip| clip.name().len()).or(model.clip_at(0)) {
        None => Choice::RestPose,
        Some(_) if count > 1 => Choice::AllClips,
        Some(clip) => Choice::Clip(clip.index()),
    }
}

fn fitting_spacing(model: &Model) -> f32 {
    let size = model.bounds().size();
    (1.1 * size.x.max(size.z)).max(0.8 * size.y).max(f32::EPSILON)
}

/// Otherwise a floor would cut through it.
fn stands_on_origin(model: &Model) -> bool {
    model.bounds().min.y > -0.1 * model.bounds().size().y
}
