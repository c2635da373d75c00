//! The host's views, checked, and the records of them and of their shadow cascades.

use std::collections::BTreeMap;

use glam::{DMat4, Mat4};
use throng_gpu::internal::{TooLarge, ViewGeometry};
use throng_gpu::{DepthMode, View, ViewId};

use super::cascades::{Cascade, fit_cascades};
use super::costs::Work;
use super::occluders::{HostDepth, Occluders};
use super::raster_targets::holds_depth;
use crate::abi::{self, MAX_VIEWS, NONE};
use crate::api::{HostPass, Lighting, RenderError, Result, Sampling, Shadows, Target};
use crate::context::Context;

/// A view with a budget allows at least this much error, since coarsening multiplies that.
const MIN_BUDGETED_ERROR_PX: f32 = 0.01;

/// The renderer's light, and that of the views which have their own.
#[derive(Clone, Default)]
pub(crate) struct Lightings {
    pub usual: Lighting,
    pub by_view: BTreeMap<ViewId, Lighting>,
}

impl Lightings {
    pub fn of(&self, view: ViewId) -> Lighting {
        self.by_view.get(&view).copied().unwrap_or(self.usual)
    }
}

/// A view that can be drawn.
pub(crate) struct Camera {
    /// For an empty view, one that sees nothing.
    pub view: View,
    pub is_empty: bool,
    pub geometry: ViewGeometry,
    /// Of its colour pass.
    pub target: Target,
    pub sampling: Sampling,
    pub lighting: Lighting,
    /// None where it has no cascades.
    pub shadows: Option<Shadows>,
    pub cascades: Vec<Cascade>,
    pub occluders: Occluders,
}

pub(crate) fn check_views(
    context: &Context,
    lightings: &Lightings,
    host_depths: &[HostDepth],
    views: &[View],
) -> Result<Vec<Camera>> {
    let check_count =
        |count: usize| TooLarge::check(crate::api::VIEW_COUNT, count as u64, MAX_VIEWS.into());
    check_count(views.len())?;
    let mut cameras: Vec<Camera> = Vec::new();
    for view in views {
        if cameras.iter().any(|earlier| earlier.view.id() == view.id()) {
            let cause = "another view has the same id";
            return Err(RenderError::InvalidView { view: view.id(), cause });
        }
        let camera =
            cameras.push_mut(Camera::new(context, lightings.of(view.id()), host_depths, view)?);
        camera.cascade_records(0)?;
    }
    check_count(cameras.iter().map(|camera| 1 + camera.cascades.len()).sum())?;
    Ok(cameras)
}

impl Camera {
    fn new(
        context: &Context,
        lighting: Lighting,
        host_depths: &[HostDepth],
        view: &View,
    ) -> Result<Self> {
        let refuse = |cause: &'static str| RenderError::InvalidView { view: view.id(), cause };
        let (pass, is_empty, view) =
            (HostPass::of(context.options, view), view.is_empty(), view.or_blind());
        let (geometry, settings) =
            (view.geometry(pass.depth_mode).map_err(refuse)?, view.settings());
        if settings.size_px.max_element() > context.device().limits().max_texture_dimension_2d {
            return Err(refuse("it is larger than the device's largest texture"));
        }
        let target = Target {
            color_format: Some(pass.color_format).filter(|_| !settings.depth_only),
            depth_format: pass.depth_format,
            depth_mode: pass.depth_mode,
            sample_count: pass.sample_count,
            is_mirrored: geometry.is_mirrored,
            clamps_depth: settings.clamps_depth,
            ..context.options.target()
        };
        target.check(context.device())?;
        let resolves = settings.supersamples > 1 && !settings.depth_only;
        let stores_surfaces = settings.surfaces_only && !settings.depth_only;
        if resolves && stores_surfaces {
            return Err(refuse("surfaces cannot be blended, so it cannot be supersampled"));
        }
        let samples = if resolves { settings.supersamples } else { pass.sample_count };
        let shadows = lighting.shadows.filter(|_| settings.shadows && !settings.depth_only);
        let fit =
            |shadows: Shadows| fit_cascades(&view, pass.depth_mode, &shadows, lighting.to_sun);
        let mut occluders = Occluders::of(&view, pass.sample_count, host_depths)?;
        // Their depth is not drawn in bands.
        occluders.unit_size_px.take_if(|_| !holds_depth(context.device(), view.size(), samples));
        Ok(Self {
            view,
            is_empty,
            geometry,
            target,
            sampling: Sampling { samples, resolves, stores_surfaces },
            lighting,
            shadows,
            cascades: shadows.map(fit).unwrap_or_default(),
            occluders,
        })
    }

    /// None if it is supersampled, and so has no choice to make.
    pub fn work(&self) -> Option<Work> {
        let work = if self.sampling.samples > 1 { Work::Multisampled } else { Work::Color };
        (!self.sampling.resolves).then_some(work)
    }

    /// None if it has a fixed level.
    pub fn triangle_budget(&self) -> Option<u32> {
        budget_of(&self.view)
    }

    /// All of its record that depends on it alone.
    pub fn record(&self, index: usize) -> abi::View {
        let record = record(&self.view, &self.geometry, self.target.depth_mode, index);
        let flags = record.flags
            | abi::flags([(abi::VIEW_SUPERSAMPLED, self.sampling.resolves)])
            | self.sampling.samples.ilog2() << abi::VIEW_SAMPLES_SHIFT;
        abi::View { flags, ..record }
    }

    /// The same for each cascade.
    pub fn cascade_records(&self, index: usize) -> Result<Vec<abi::View>> {
        let Some(shadows) = self.shadows else { return Ok(Vec::new()) };
        let (id, settings, eye) = (self.view.id(), self.view.settings(), self.geometry.eye);
        let cascade_record = |(place, cascade): (usize, &Cascade)| {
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
            .triangle_budget(settings.triangle_budget)
            .max_error(shadows.max_error_texels);
            let geometry =
                view.geometry(DepthMode::Standard).map_err(|_| RenderError::InvalidView {
                    view: id,
                    cause: "its shadow cascades have no finite place",
                })?;
            let pixels_per_unit = cascade.scale().x * shadows.resolution as f32;
            let geometry = ViewGeometry { eye, pixels_per_unit, ..geometry };
            let record = record(&view, &geometry, DepthMode::Standard, index);
            let flags =
                abi::flags([(abi::VIEW_IS_CASCADE, true), (abi::VIEW_FOLLOWS_CASCADE, place > 0)]);
            Ok(abi::View { flags: record.flags | flags, ..record })
        };
        self.cascades.iter().enumerate().map(cascade_record).collect()
    }
}

fn budget_of(view: &View) -> Option<u32> {
    view.settings().triangle_budget.filter(|_| view.settings().fixed_level.is_none())
}

fn record(view: &View, geometry: &ViewGeometry, depth_mode: DepthMode, parent: usize) -> abi::View {
    let settings = view.settings();
    let (bias, has_budget) = (settings.level_bias.exp2(), budget_of(view).is_some());
    let least_error_px = if has_budget { MIN_BUDGETED_ERROR_PX } else { 0.0 };
    let [min_depth, max_depth] = settings.depth_range;
    abi::View {
        clip_from_relative: geometry.clip_from_relative.to_cols_array_2d(),
        planes: geometry.planes.map(Into::into),
        w_row: geometry.w_row.into(),
        eye: geometry.eye.into(),
        layers: settings.layers,
        size_px: view.size(),
        pixels_per_unit: geometry.pixels_per_unit,
        max_error_px: (settings.max_error_px * bias).clamp(least_error_px, 1e12),
        biased_height_px: settings.size_px.y as f32 * bias,
        draw_distance: settings.draw_distance.min(f32::MAX),
        fixed_lod: settings
            .fixed_level
            .map_or(NONE, |level| level.min(abi::MAX_LODS as usize) as u32),
        flags: abi::flags([
            (abi::VIEW_CULLS, settings.culling),
            (abi::VIEW_REVERSED_DEPTH, depth_mode == DepthMode::Reversed),
            (abi::VIEW_DEPTH_ONLY, settings.depth_only),
            (abi::VIEW_MIRRORED, geometry.is_mirrored),
            (abi::VIEW_CLAMPS_DEPTH, settings.clamps_depth),
            (abi::VIEW_HAS_BUDGET, has_budget),
        ]) | (parent as u32) << abi::VIEW_PARENT_SHIFT,
        pyramid_layer: NONE,
        depth_range: [min_depth, max_depth - min_depth],
        ..Default::default()
    }
}
