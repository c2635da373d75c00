//! The host's views, checked, and the records of them and of their shadow cascades.

use glam::{DMat4, Mat4};
use throng_gpu::internal::{TooLarge, ViewGeometry};
use throng_gpu::{DepthMode, View};

use super::cascades::{Cascade, fit_cascades};
use crate::abi::{self, MAX_VIEWS, NONE};
use crate::api::{Lighting, RenderError, Result, Shadows};

/// A view that can be drawn.
pub(crate) struct Camera {
    pub view: View,
    pub geometry: ViewGeometry,
    pub depth_mode: DepthMode,
    /// None where it has no cascades.
    pub shadows: Option<Shadows>,
    pub cascades: Vec<Cascade>,
}

pub(crate) fn check_views(
    limits: &wgpu::Limits,
    depth_mode: DepthMode,
    lighting: &Lighting,
    views: &[View],
) -> Result<Vec<Camera>> {
    let shadows_of = |view: &View| {
        lighting.shadows.filter(|_| view.settings().shadows && !view.settings().depth_only)
    };
    let cascade_count: usize =
        views.iter().filter_map(shadows_of).map(|shadows| shadows.cascades).sum();
    TooLarge::check(
        "one frame, in views and shadow cascades,",
        (views.len() + cascade_count) as u64,
        MAX_VIEWS.into(),
    )?;
    let check = |(index, &view): (usize, &View)| {
        let refuse = |cause: &'static str| RenderError::InvalidView { view: view.id(), cause };
        let geometry = view.geometry(depth_mode).map_err(refuse)?;
        if views[..index].iter().any(|earlier| earlier.id() == view.id()) {
            return Err(refuse("another view has the same id"));
        }
        if view.settings().size_px.max_element() > limits.max_texture_dimension_2d {
            return Err(refuse("it is larger than the device's largest texture"));
        }
        let (depth_mode, shadows) =
            (view.settings().depth_mode.unwrap_or(depth_mode), shadows_of(&view));
        let cascades =
            shadows.map(|shadows| fit_cascades(&view, depth_mode, &shadows, lighting.to_sun));
        Ok(Camera { view, geometry, depth_mode, shadows, cascades: cascades.unwrap_or_default() })
    };
    views.iter().enumerate().map(check).collect()
}

impl Camera {
    /// All of its record that depends on it alone.
    pub fn record(&self, index: usize) -> abi::View {
        record(&self.view, &self.geometry, self.depth_mode, index)
    }

    /// The same for each cascade.
    pub fn cascade_records(&self, index: usize) -> Result<Vec<abi::View>> {
        let Some(shadows) = self.shadows else { return Ok(Vec::new()) };
        let (id, settings, eye) = (self.view.id(), self.view.settings(), self.geometry.eye);
        let cascade_record = |cascade: &Cascade| {
            // Sharing the camera's relative space gives a cascade the camera's distances.
            let clip_from_relative =
                cascade.clip_from_world() * DMat4::from_translation(eye.as_dvec3());
            let view = View::new(
                id,
                Mat4::IDENTITY,
                clip_from_relative.as_mat4(),
                [shadows.resolution; 2],
            )
            .depth_only(true)
            .layers(settings.layers)
            .draw_distance(settings.draw_distance)
            .fixed_level(settings.fixed_level)
            .level_bias(settings.level_bias)
            .max_error(shadows.max_error_texels);
            let geometry =
                view.geometry(DepthMode::Standard).map_err(|_| RenderError::InvalidView {
                    view: id,
                    cause: "its shadow cascades have no finite place",
                })?;
            let pixels_per_unit = cascade.scale().x * shadows.resolution as f32;
            Ok(record(
                &view,
                &ViewGeometry { eye, pixels_per_unit, ..geometry },
                DepthMode::Standard,
                index,
            ))
        };
        self.cascades.iter().map(cascade_record).collect()
    }
}

fn record(view: &View, geometry: &ViewGeometry, depth_mode: DepthMode, parent: usize) -> abi::View {
    let settings = view.settings();
    let bias = settings.level_bias.exp2();
    abi::View {
        clip_from_relative: geometry.clip_from_relative.to_cols_array_2d(),
        planes: geometry.planes.map(Into::into),
        w_row: geometry.w_row.into(),
        eye: geometry.eye.into(),
        layers: settings.layers,
        size_px: view.size(),
        pixels_per_unit: geometry.pixels_per_unit,
        max_error_px: (settings.max_error_px * bias).min(1e12),
        biased_height_px: settings.size_px.y as f32 * bias,
        draw_distance: settings.draw_distance.min(f32::MAX),
        fixed_lod: settings
            .fixed_level
            .map_or(NONE, |level| level.min(abi::MAX_LODS as usize) as u32),
        flags: abi::flags([
            (abi::VIEW_CULLS, settings.culling),
            (abi::VIEW_REVERSED_DEPTH, depth_mode == DepthMode::Reversed),
            (abi::VIEW_DEPTH_ONLY, settings.depth_only),
        ]),
        pyramid_layer: NONE,
        parent: parent as u32,
        ..Default::default()
    }
}
