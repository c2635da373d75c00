//! What the panels report on.

use throng_crowd::Crowd;
use throng_render::Renderer;
#[cfg(feature = "scatter")]
use throng_scatter::Scatter;
#[cfg(feature = "sprite")]
use throng_sprite::{Atlas, DrawList, SpriteRenderer};

/// The parts of Throng that a game uses. A panel appears only if its part is given.
#[derive(Default)]
#[must_use]
pub struct Sources<'a> {
    pub(crate) crowd: Option<(&'a mut Crowd, &'a mut Renderer)>,
    #[cfg(feature = "scatter")]
    pub(crate) scatter: Option<&'a mut Scatter>,
    #[cfg(feature = "sprite")]
    pub(crate) sprites: Option<(&'a SpriteRenderer, &'a Atlas)>,
    #[cfg(feature = "sprite")]
    pub(crate) draw_lists: Vec<(&'a str, &'a DrawList)>,
}

impl std::fmt::Debug for Sources<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sources").finish_non_exhaustive()
    }
}

impl<'a> Sources<'a> {
    /// Nothing, which leaves only the frame's times.
    pub fn new() -> Self {
        Self::default()
    }

    /// A crowd and its renderer. They change only when someone moves a switch.
    pub fn crowd(mut self, crowd: &'a mut Crowd, renderer: &'a mut Renderer) -> Self {
        self.crowd = Some((crowd, renderer));
        self
    }

    /// Fields of grass and props. Only their heat map can be changed.
    #[cfg(feature = "scatter")]
    pub fn scatter(mut self, scatter: &'a mut Scatter) -> Self {
        self.scatter = Some(scatter);
        self
    }

    /// The 2D layer.
    #[cfg(feature = "sprite")]
    pub fn sprites(mut self, renderer: &'a SpriteRenderer, atlas: &'a Atlas) -> Self {
        self.sprites = Some((renderer, atlas));
        self
    }

    /// One more list of the [2D layer](Self::sprites), whose batches are shown under `name`.
    #[cfg(feature = "sprite")]
    pub fn draw_list(mut self, name: &'a str, list: &'a DrawList) -> Self {
        self.draw_lists.push((name, list));
        self
    }
}
