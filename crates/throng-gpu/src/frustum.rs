//! What follows from a view's matrices.

use glam::{DMat4, DVec3, DVec4, Mat4, Vec2, Vec3, Vec4};

use crate::view::{DepthMode, View};

/// A view in relative space: the world, moved so that the eye is its origin.
#[derive(Clone, Copy, Debug)]
pub struct ViewGeometry {
    /// In the world.
    pub eye: Vec3,
    /// The projection, precise however far the eye is from the world's origin.
    pub clip_from_relative: Mat4,
    /// Of unit normal and positive inside. The near plane is last.
    pub planes: [Vec4; 6],
    /// A point's clip-space W in the camera that chooses levels.
    pub w_row: Vec4,
    /// Where that camera looks, which an oblique near plane does not tell.
    pub forward: Vec3,
    /// Pixels that one world unit spans at a clip-space W of 1.
    pub pixels_per_unit: f32,
    /// Triangles that face it run clockwise.
    pub is_mirrored: bool,
}

impl DepthMode {
    /// For Throng's own crates: a projection's near and far planes, and where it looks.
    #[doc(hidden)]
    pub fn planes_and_forward(self, projection: DMat4) -> ([DVec4; 2], DVec3) {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| projection.row(row));
        let [near, far] = if self == Self::Standard { [z, w - z] } else { [w - z, z] };
        let along_rays = x.truncate().cross(y.truncate()).normalize();
        let forward = (w.truncate().try_normalize())
            .unwrap_or(along_rays * along_rays.dot(near.truncate()).signum());
        ([near, far], forward)
    }
}

impl View {
    /// For Throng's own crates. The error says what makes the view unusable.
    #[doc(hidden)]
    pub fn geometry(&self, depth: DepthMode) -> Result<ViewGeometry, &'static str> {
        self.check_settings()?;
        let depth = self.settings().depth_mode.unwrap_or(depth);
        let own = self.geometry_of(self.view_from_world(), self.clip_from_view(), depth)?;
        let Some((view_from_world, clip_from_view)) = self.settings().culling_camera else {
            return Ok(own);
        };
        let culling = self.geometry_of(view_from_world, clip_from_view, depth)?;
        let clip_from_relative =
            own.clip_from_relative * Mat4::from_translation(culling.eye - own.eye);
        Ok(ViewGeometry { clip_from_relative, is_mirrored: own.is_mirrored, ..culling })
    }

    fn check_settings(&self) -> Result<(), &'static str> {
        let settings = self.settings();
        let [min_depth, max_depth] = settings.depth_range;
        let checks = [
            (settings.draw_distance >= 0.0, "its draw distance is negative or NaN"),
            (settings.max_error_px >= 0.0, "its error is negative or NaN"),
            ([1, 4, 16].contains(&settings.supersamples), "it supersamples, but not by 4 or 16"),
            (settings.jitter_px.is_finite(), "its jitter is not finite"),
            (settings.level_bias.abs() <= 32.0, "its level bias is not from -32 to 32"),
            (
                settings.occluder_size_px.is_none_or(|size| size >= 0.0),
                "its occluder size is negative or NaN",
            ),
            (
                [0.0, min_depth, max_depth, 1.0].is_sorted(),
                "its depth range does not rise within 0 to 1",
            ),
            (
                settings.depth_only || !settings.clamps_depth,
                "it clamps depth, but is not depth-only",
            ),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, cause)| Err(cause))
    }

    fn geometry_of(
        &self,
        view_from_world: Mat4,
        clip_from_view: Mat4,
        depth: DepthMode,
    ) -> Result<ViewGeometry, &'static str> {
        let (view, projection) = (view_from_world.as_dmat4(), clip_from_view.as_dmat4());
        if !view.is_finite() || view.determinant() == 0.0 {
            return Err("its view matrix is not finite and invertible");
        } else if !projection.is_finite() || projection.determinant() == 0.0 {
            return Err("its projection is not finite and invertible");
        }
        let eye = view.inverse().w_axis.truncate().as_vec3();
        let clip_from_relative = projection * view * DMat4::from_translation(eye.as_dvec3());
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_relative.row(row));
        let ([near, far], forward) = depth.planes_and_forward(clip_from_relative);
        // In perspective, the point where all rays meet must lie outside the near plane.
        let apex = clip_from_relative.inverse().z_axis;
        let holds_apex = w.truncate() != DVec3::ZERO && near.dot(apex) * apex.w > 0.0;
        if holds_apex || near.truncate() == DVec3::ZERO {
            return Err("its projection does not match the renderer's depth mode");
        }

        let unit_plane = |plane: DVec4| match plane.truncate().length() {
            length if length > plane.w.abs() * 1e-30 => (plane / length).as_vec4(),
            _ => Vec4::new(0.0, 0.0, 0.0, f32::MAX),
        };
        let near = if self.settings().clamps_depth { w } else { near };
        let view_scale = view.x_axis.truncate().length() as f32;
        let zoom = [clip_from_view.x_axis, clip_from_view.y_axis];
        let zoom = Vec2::from(zoom.map(|axis| axis.truncate().truncate().length()));
        let size_px = self.settings().size_px.as_vec2();
        Ok(ViewGeometry {
            eye,
            clip_from_relative: clip_from_relative.as_mat4(),
            planes: [w + x, w - x, w + y, w - y, far, near].map(unit_plane),
            w_row: w.as_vec4(),
            forward: forward.as_vec3(),
            pixels_per_unit: (zoom * size_px).max_element() * 0.5 * view_scale,
            is_mirrored: x.truncate().cross(y.truncate()).dot(forward) > 0.0,
        })
    }
}
