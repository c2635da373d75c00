//! What Rust needs to know of a linked shader: its bindings and its overrides.

use wesl::syntax::{Attribute, Declaration, DeclarationKind, GlobalDeclaration};

use crate::link::{Linked, PRIVATE_PREFIX};

pub struct Slot {
    /// A variant of `Binding`.
    pub binding: String,
    pub group: String,
    pub number: String,
    /// A variant of `Kind`.
    pub kind: &'static str,
}

fn variables(linked: &Linked) -> impl Iterator<Item = (&str, &Declaration)> {
    linked.declarations.iter().filter_map(|(name, declaration)| match declaration {
        GlobalDeclaration::Declaration(it) => Some((name.trim_start_matches(PRIVATE_PREFIX), it)),
        _ => None,
    })
}

pub fn overrides(linked: &Linked) -> Vec<String> {
    let overrides = variables(linked).filter(|(_, it)| it.kind == DeclarationKind::Override);
    overrides.map(|(_, it)| it.ident.to_string()).collect()
}

pub fn slots(linked: &Linked) -> Result<Vec<Slot>, String> {
    let mut slots: Vec<Slot> = Vec::new();
    for (name, variable) in variables(linked) {
        let (mut group, mut number) = (None, None);
        for attribute in &variable.attributes {
            match attribute.node() {
                Attribute::Group(value) => group = Some(value.to_string()),
                Attribute::Binding(value) => number = Some(value.to_string()),
                _ => {}
            }
        }
        let Some((group, number)) = group.zip(number) else { continue };
        if let Some(other) = slots.iter().find(|it| (&it.group, &it.number) == (&group, &number)) {
            return Err(format!("`{name}` has the same group and number as `{}`", other.binding));
        }
        let capitalised = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
        slots.push(Slot { binding: capitalised.collect(), group, number, kind: kind(variable)? });
    }
    Ok(slots)
}

fn kind(variable: &Declaration) -> Result<&'static str, String> {
    let wgsl_type = variable.ty.as_ref().map(ToString::to_string).unwrap_or_default();
    Ok(match (variable.kind.to_string().as_str(), wgsl_type.as_str()) {
        ("var<uniform>", _) => "Uniform",
        ("var<storage, read>", _) => "Read",
        ("var<storage, read_write>", _) => "Write",
        (_, "texture_2d<f32>") if variable.ident.to_string().ends_with("heights") => "Heights",
        (_, "texture_2d<f32>") => "Texture",
        (_, "texture_2d_array<f32>") => "TextureArray",
        (_, "texture_multisampled_2d<f32>") => "MultisampledTexture",
        (_, "texture_2d<u32>") => "UintTexture",
        (_, "texture_2d_array<u32>") => "UintArray",
        (_, "texture_cube<f32>") => "Cube",
        (_, "texture_storage_2d<rgba32uint, read>") => "LoadRgba32Uint",
        (_, "texture_storage_2d<rgba32uint, write>") => "StoreRgba32Uint",
        (_, "texture_depth_2d_array") => "DepthArray",
        (_, "texture_storage_2d<r32float, write>") => "StoreR32Float",
        (_, "texture_storage_2d_array<rgba32uint, write>") => "StoreRgba32UintArray",
        (_, "sampler") if variable.ident.to_string().ends_with("point_sampler") => "PointSampler",
        (_, "sampler") => "Sampler",
        (_, "sampler_comparison") => "ComparisonSampler",
        _ => return Err(format!("`Kind` has no variant for `{variable}`")),
    })
}
