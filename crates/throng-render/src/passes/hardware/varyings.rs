//! Writes the vertex shader's entry point, which passes on only what its pass reads.

use crate::api::{Output, Target};
use crate::material::SurfaceUse;

pub(super) const VERTEX_ENTRY: &str = "vertex_entry";
/// Those of the fragment shader's entry point.
pub(super) const ARGUMENTS: &str = "varyings: $Varyings, @builtin(front_facing) front_facing: bool";

const CENTROID: &str = "perspective, centroid";
const MIDDLE: &str = "perspective, center";
const FLAT: &str = "flat";

/// Why a pass may leave out some of a triangle's samples.
#[derive(Clone, Copy)]
pub(super) struct Thinning {
    pub is_thinned: bool,
    pub is_cutout: bool,
}

/// The members of `Interpolated` that are passed on, each with its type and interpolation.
pub(super) struct Varyings(Vec<[&'static str; 3]>);

impl Varyings {
    pub fn new(target: Target, used: SurfaceUse, thinning: Thinning) -> Self {
        let Thinning { is_thinned, is_cutout } = thinning;
        let has_normal = used.shades || target.output == Output::Normals;
        let has_surface = used.shades || is_thinned || target.output != Output::Depth;
        let has_place = has_normal || is_thinned || used.tracks_motion || target.clamps_depth;
        let (has_uv, is_multisampled) = (has_normal || is_cutout, target.sample_count > 1);
        let members = [
            (has_place, ["from_eye", "vec3<f32>", CENTROID]),
            (has_normal, ["normal", "vec3<f32>", CENTROID]),
            (used.shades || is_cutout, ["color", "vec4<f32>", CENTROID]),
            (has_uv, ["uv", "vec2<f32>", CENTROID]),
            (has_surface, ["ids", "vec3<u32>", FLAT]),
            (has_surface && used.tracks_motion, ["previous_from_eye", "vec3<f32>", CENTROID]),
            (has_normal && is_multisampled, ["middle_from_eye", "vec3<f32>", MIDDLE]),
            (has_uv && is_multisampled, ["middle_uv", "vec2<f32>", MIDDLE]),
            (used.shades && used.has_variety, ["region_weights", "vec4<f32>", CENTROID]),
            (used.shades && used.finds_model_position, ["model_position", "vec3<f32>", CENTROID]),
            (is_cutout, ["layer_key", "u32", FLAT]),
        ];
        Self(members.into_iter().filter_map(|(is_read, it)| is_read.then_some(it)).collect())
    }

    /// Their struct, and the entry point that returns it.
    pub fn declarations(&self) -> String {
        let member = |(location, [name, wgsl_type, interpolation]): (usize, &[&str; 3])| {
            format!("@location({location}) @interpolate({interpolation}) {name}: {wgsl_type},\n")
        };
        let members: String = self.0.iter().enumerate().map(member).collect();
        let values: String = self.0.iter().map(|[name, ..]| format!(", placed.{name}")).collect();
        format!(
            "struct $Varyings {{
@builtin(position) @invariant position: vec4<f32>,
{members}}}
@vertex fn ${VERTEX_ENTRY}(@location(0) shape: vec4<u32>, @location(1) surface: vec4<u32>,
@location(2) owner: vec2<u32>, @builtin(instance_index) instance_index: u32) -> $Varyings {{
let placed = $place_vertex($Vertex(shape, surface), owner, instance_index);
return $Varyings(placed.position{values});
}}
"
        )
    }

    /// Statements that give the fragment shader `in`, with zeros for the rest.
    pub fn unpacking(&self) -> String {
        let copies = self.0.iter().map(|[name, ..]| format!("in.{name} = varyings.{name};\n"));
        format!("var in: $Interpolated;\n{}", String::from_iter(copies))
    }
}
