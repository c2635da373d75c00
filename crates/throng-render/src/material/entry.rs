//! Writes a fragment shader's entry point. WGSL cannot vary a shader's outputs by a constant, and
//! a `discard` or a sample mask that is never used still costs some GPUs their early depth test.

use super::hooks::{MaterialHooks, Returned};
use crate::api::{Output, Target, is_signed};

pub(super) const NAME: &str = "fragment_entry";

/// A pass's part of the entry point. In its WGSL, `$` stands before each of the shader's own names.
#[derive(Default)]
pub(crate) struct EntryParts {
    /// Stands before it, whether or not the pipeline needs a fragment shader.
    pub declarations: String,
    pub arguments: &'static str,
    /// Comes first.
    pub start: String,
    /// Gives the `Fragment`.
    pub fragment: &'static str,
    /// Stands in for the material's colour, or for the stored surface.
    pub color: Option<&'static str>,
    /// The share of the pixel that its colour is blended over, where the material gives one colour.
    pub coverage: Option<&'static str>,
    /// Comes last, and may read `fragment` and `surface`.
    pub end: String,
    /// Built-in outputs: each one's declaration and value.
    pub builtins: Vec<(&'static str, &'static str)>,
}

/// None where the pipeline needs no fragment shader.
pub(super) fn fragment_entry(
    hooks: &MaterialHooks,
    target: Target,
    has_own_targets: bool,
    parts: &EntryParts,
) -> Option<String> {
    let EntryParts { arguments, start, fragment, end, .. } = parts;
    let color = [Returned::whole("vec4<f32>")];
    let id = [Returned::whole("u32")];
    let shaded = hooks.returned.as_deref().unwrap_or(&color);
    let halves = [0, 1].map(|location| Returned {
        location,
        wgsl_type: "vec4<u32>".into(),
        access: format!("[{location}]"),
    });
    let given_color =
        parts.color.filter(|_| matches!(target.output, Output::Color | Output::Surfaces));
    let (returned, value): (&[Returned], &str) = match (target.output, given_color) {
        (Output::Surfaces, given) => {
            (&halves, given.unwrap_or("$split_surface($store_surface(surface))"))
        }
        (_, Some(given)) => (&color, given),
        (Output::Color, _) if hooks.gives_one_color() && !has_own_targets => {
            (&color, "$shown_color(throng_shade(surface), fragment, surface)")
        }
        (Output::Color, _) => (shaded, "throng_shade(surface)"),
        (Output::Depth, _) => (&[], "0"),
        (Output::Normals, _) if target.color_format.is_some_and(is_signed) => {
            (&color, "vec4(surface.normal, 1.0)")
        }
        (Output::Normals, _) => (&color, "vec4(surface.normal * 0.5 + 0.5, 1.0)"),
        (Output::Motion, _) => (&color, "vec4(surface.motion, 0.0, 1.0)"),
        (Output::UnitIds, _) => (&id, "fragment.slot + 1u"),
    };
    let has_surface =
        hooks.discards || !end.is_empty() || !(returned.is_empty() || given_color.is_some());
    if !has_surface && returned.is_empty() && parts.builtins.is_empty() {
        return None;
    }

    let mut body = start.clone();
    if has_surface {
        body += &format!("let fragment = {fragment};\nlet surface = $surface_of(fragment);\n");
    }
    if hooks.discards && target.output != Output::Color {
        body += "_ = throng_shade(surface);\n";
    }
    body += &match parts.coverage {
        Some(share) => format!("let value = vec4({value}.rgb, 1.0) * {share};\n{end}"),
        None => format!("let value = {value};\n{end}"),
    };

    let located = returned.iter().map(|Returned { location, wgsl_type, access }| {
        (format!("@location({location}) at_{location}: {wgsl_type}"), format!("value{access}"))
    });
    let builtins = parts.builtins.iter().map(|&(member, value)| (member.into(), value.into()));
    let (members, values): (Vec<String>, Vec<String>) = located.chain(builtins).unzip();
    let entry = if members.is_empty() {
        format!("@fragment fn ${NAME}({arguments}) {{\n{body}}}\n")
    } else {
        format!(
            "struct $Outputs {{ {} }}\n@fragment fn ${NAME}({arguments}) -> $Outputs {{\n{body}return $Outputs({});\n}}\n",
            members.join(", "),
            values.join(", ")
        )
    };
    Some(entry)
}
