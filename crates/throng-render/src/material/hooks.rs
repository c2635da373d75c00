//! Finds out what a material's WGSL does.

use naga::{Binding, Handle, TypeInner};
use throng_gpu::internal::{Fault, Hooks};

use super::GROUP;

const SHADE: &str = "throng_shade";
const DISPLACE: &str = "throng_displace";

/// One of the values that `throng_shade` returns.
pub(super) struct Returned {
    pub location: u32,
    pub wgsl_type: String,
    /// What follows the result to get at it: a member, or nothing.
    pub access: String,
}

impl Returned {
    pub fn whole(wgsl_type: &str) -> Self {
        Self { location: 0, wgsl_type: wgsl_type.into(), access: String::new() }
    }
}

#[derive(Default)]
pub(super) struct MaterialHooks {
    /// None for the built-in material.
    pub wgsl: Option<Hooks>,
    /// None without a `throng_shade`.
    pub returned: Option<Vec<Returned>>,
    pub displaces: bool,
    pub discards: bool,
    pub reads_motion: bool,
    pub reads_model_position: bool,
}

impl MaterialHooks {
    pub fn gives_one_color(&self) -> bool {
        let is_color = |only: &Returned| only.access.is_empty() && only.wgsl_type == "vec4<f32>";
        self.returned.as_deref().is_none_or(|all| matches!(all, [only] if is_color(only)))
    }

    pub fn read(wgsl: &str, has_bind_group: bool) -> Result<Self, Fault> {
        let hooks = Hooks::read(&throng_shaders::DRAW, wgsl, &[SHADE])?;
        hooks.check_bindings(
            has_bind_group.then_some(GROUP),
            "a material's bindings go in @group(3), which `MaterialDescriptor::bind_group` gives it",
        )?;
        let returned = hooks.function(SHADE).map(|(_, function)| {
            let returned = function.result.as_ref().and_then(|result| returned(&hooks, result.ty));
            let cause = "`throng_shade` must return a vector, or a struct of vectors and scalars that each have a `@location`";
            returned.ok_or_else(|| hooks.fault_in(SHADE, cause))
        });
        Ok(Self {
            returned: returned.transpose()?,
            displaces: hooks.defines(DISPLACE),
            discards: hooks.discards(SHADE),
            reads_motion: hooks.reads(SHADE, "ThrongSurface", "motion"),
            reads_model_position: hooks.reads(SHADE, "ThrongSurface", "model_position"),
            wgsl: Some(hooks),
        })
    }
}

fn returned(hooks: &Hooks, result: Handle<naga::Type>) -> Option<Vec<Returned>> {
    let types = &hooks.module().types;
    let numeric_type = |ty: Handle<naga::Type>| {
        let (_, scalar) = types[ty].inner.vector_size_and_scalar()?;
        (scalar != naga::Scalar::BOOL).then(|| hooks.name_of(ty))
    };
    let TypeInner::Struct { members, .. } = &types[result].inner else {
        return Some(vec![Returned::whole(&numeric_type(result)?)]);
    };
    let member = |member: &naga::StructMember| match member.binding {
        Some(Binding::Location { location, blend_src: None, .. }) => Some(Returned {
            location,
            wgsl_type: numeric_type(member.ty)?,
            access: format!(".{}", member.name.as_ref()?),
        }),
        _ => None,
    };
    members.iter().map(member).collect()
}

#[cfg(test)]
mod tests {
    use super::MaterialHooks;

    fn read(helpers: &str, body: &str) -> MaterialHooks {
        let wgsl = format!(
            "{helpers}\nfn throng_shade(s: ThrongSurface) -> vec4f {{ {body}\nreturn vec4(1.0); }}"
        );
        MaterialHooks::read(&wgsl, false).unwrap()
    }

    #[test]
    fn only_reading_a_surfaces_motion_counts_as_it() {
        let by_pointer =
            "fn blur(s: ptr<function, ThrongSurface>) -> vec2f { return (*s).motion; }";
        assert!(read("", "let moved = s.motion;").reads_motion);
        assert!(read(by_pointer, "var copy = s; if s.unlit { _ = blur(&copy); }").reads_motion);
        assert!(!read(by_pointer, "// no motion here").reads_motion);
        assert!(!read("struct Own { motion: f32 }", "let motion = Own().motion;").reads_motion);
    }

    #[test]
    fn only_a_discard_that_can_be_reached_counts() {
        let cut = "fn cut(alpha: f32) { loop { if alpha < 0.5 { discard; } break; } }";
        assert!(read(cut, "cut(s.base_color.a);").discards);
        assert!(!read(cut, "// discard").discards);
    }
}
