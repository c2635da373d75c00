//! Writes a fragment shader's entry point. WGSL cannot vary a shader's outputs by a constant, and
//! a `discard` or a sample mask that is never used still costs some GPUs their early depth test.

use throng_asset::data::Facing;

use super::hooks::{Hooks, Returned};
use super::names::private;
use super::{Origin, Variant};
use crate::pass::{Output, is_signed};

pub(super) const NAME: &str = "throng_private_entry";

/// None where the pipeline needs no fragment shader.
pub(super) fn fragment_entry(
    hooks: &Hooks,
    variant: Variant,
    has_own_targets: bool,
) -> Option<String> {
    let Variant { target, origin, .. } = variant;
    let is_thinned = matches!(origin, Origin::Triangles { facing, ghosts } if ghosts || facing == Facing::Cutout);
    let is_joined = matches!(origin, Origin::Shaded(_));
    if target.output == Output::Depth && !(is_joined || is_thinned || hooks.discards) {
        return None;
    }

    // The compute rasteriser has shaded the built-in material's pixels already.
    let is_shaded = origin == Origin::Shaded(Some(0));
    let (arguments, mut body) = match origin {
        Origin::Triangles { .. } => (
            "in: Interpolated, @builtin(front_facing) front_facing: bool",
            "let fragment = drawn_fragment(in, front_facing);\nlet surface = surface_of(fragment);\n".to_owned(),
        ),
        Origin::Shaded(material) => {
            let skips = material.map_or("== NO_MATERIAL".into(), |index| format!("!= {index}u"));
            let mut body = format!("let joined = joined_at(in);\nif joined.material {skips} {{ discard; }}\n");
            if !is_shaded && target.output != Output::Depth {
                body += "let fragment = joined_fragment(in, joined);\nlet surface = surface_of(fragment);\n";
            }
            ("in: Covered", body)
        }
    };
    if hooks.discards && target.output != Output::Color {
        body += "_ = throng_shade(surface);\n";
    }

    let color = [Returned::whole("vec4<f32>")];
    let id = [Returned::whole("u32")];
    let shaded = hooks.returned.as_deref().unwrap_or(&color);
    let is_one_color =
        matches!(shaded, [only] if only.access.is_empty() && only.wgsl_type == "vec4<f32>");
    let (returned, value): (&[Returned], &str) = match target.output {
        Output::Color if is_shaded => (&color, "joined.color"),
        Output::Color if is_one_color && !has_own_targets => {
            (&color, "shown_color(throng_shade(surface), fragment, surface)")
        }
        Output::Color => (shaded, "throng_shade(surface)"),
        Output::Depth => (&[], "0"),
        Output::Normals if target.color_format.is_some_and(is_signed) => {
            (&color, "vec4(surface.normal, 1.0)")
        }
        Output::Normals => (&color, "vec4(surface.normal * 0.5 + 0.5, 1.0)"),
        Output::Motion => (&color, "vec4(surface.motion, 0.0, 1.0)"),
        Output::UnitIds => (&id, "fragment.slot + 1u"),
    };
    body += &format!("let value = {value};\n");

    // Each is a member of the outputs, and its value.
    let mut outputs: Vec<(String, String)> = returned
        .iter()
        .map(|Returned { location, wgsl_type, access }| {
            (format!("@location({location}) at_{location}: {wgsl_type}"), format!("value{access}"))
        })
        .collect();
    if is_joined {
        outputs.push(("@builtin(frag_depth) depth: f32".into(), "joined.depth".into()));
    }
    if is_thinned {
        let is_cutout = matches!(origin, Origin::Triangles { facing: Facing::Cutout, .. });
        let samples = target.sample_count;
        body += &format!(
            "let covered = coverage(fragment, surface, {is_cutout}, {samples}u);\nif covered == 0u {{ discard; }}\n"
        );
        if samples > 1 {
            outputs.push(("@builtin(sample_mask) covered: u32".into(), "covered".into()));
        }
    }

    let (arguments, body) = (private(arguments), private(&body));
    if outputs.is_empty() {
        return Some(format!("@fragment fn {NAME}({arguments}) {{\n{body}}}\n"));
    }
    let (members, values): (Vec<String>, Vec<String>) = outputs.into_iter().unzip();
    Some(format!(
        "struct ThrongPrivateOutputs {{ {} }}\n@fragment fn {NAME}({arguments}) -> ThrongPrivateOutputs {{\n{body}return ThrongPrivateOutputs({});\n}}\n",
        members.join(", "),
        values.join(", ")
    ))
}
