//! Checks a material's WGSL, and finds out what it does.

use naga::{Binding, Block, Handle, Module, Scalar, ScalarKind, Statement, TypeInner};

use super::GROUP;
use crate::wgsl::{Fault, check_wgsl, is_separator, line_in};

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
pub(super) struct Hooks {
    pub wgsl: String,
    /// None without a `throng_shade`.
    pub returned: Option<Vec<Returned>>,
    pub displaces: bool,
    pub discards: bool,
    pub reads_motion: bool,
}

impl Hooks {
    pub fn read(wgsl: &str, has_bind_group: bool) -> Result<Self, Fault> {
        let module = check_wgsl(wgsl, throng_shaders::LIGHTING, naga::valid::Capabilities::all())?;
        let line_of = |span: naga::Span| line_in(wgsl, span);
        for (handle, global) in module.global_variables.iter() {
            let line = line_of(module.global_variables.get_span(handle));
            let group =
                global.binding.as_ref().map(|binding| binding.group).filter(|_| line.is_some());
            if group.is_some_and(|group| group != GROUP || !has_bind_group) {
                let cause = "a material's bindings go in @group(3), which `MaterialDescriptor::bind_group` gives it";
                return Err(Fault { line, cause: cause.into() });
            }
        }

        let hook = |name: &str, argument: &str, shape: &str, fits: fn(&[Returned]) -> bool| {
            let found = module
                .functions
                .iter()
                .find(|(_, function)| function.name.as_deref() == Some(name));
            let Some((handle, function)) = found else { return Ok(None) };
            let arguments =
                function.arguments.iter().map(|argument| module.types[argument.ty].name.as_deref());
            let returned = function.result.as_ref().and_then(|result| returned(&module, result.ty));
            returned
                .filter(|returned| fits(returned) && arguments.eq([Some(argument)]))
                .map(Some)
                .ok_or_else(|| Fault {
                    line: line_of(module.functions.get_span(handle)),
                    cause: format!("`{name}` must take one `{argument}`, and return {shape}"),
                })
        };
        let shape = "a vector, or a struct of vectors and scalars that each have a `@location`";
        let returned = hook("throng_shade", "ThrongSurface", shape, |_| true)?;
        let is_offset = |returned: &[Returned]| matches!(returned, [only] if only.access.is_empty() && only.wgsl_type == "vec3<f32>");
        let displaces =
            hook("throng_displace", "ThrongVertex", "a `vec3<f32>`", is_offset)?.is_some();
        if returned.is_none() && !displaces {
            let cause = "it defines neither `throng_shade` nor `throng_displace`".into();
            return Err(Fault { line: None, cause });
        }
        Ok(Self {
            wgsl: wgsl.into(),
            returned,
            displaces,
            discards: module.functions.iter().any(|(_, function)| discards(&function.body)),
            reads_motion: wgsl.split(is_separator).any(|word| word == "motion"),
        })
    }

    /// WGSL for the hooks that it leaves out.
    pub fn missing(&self) -> String {
        let shade = if self.returned.is_none() { throng_shaders::SHADE_HOOK } else { "" };
        [shade, if self.displaces { "" } else { throng_shaders::DISPLACE_HOOK }].concat()
    }
}

fn returned(module: &Module, result: Handle<naga::Type>) -> Option<Vec<Returned>> {
    let TypeInner::Struct { members, .. } = &module.types[result].inner else {
        return Some(vec![Returned::whole(&wgsl_type(&module.types[result].inner)?)]);
    };
    let member = |member: &naga::StructMember| match member.binding {
        Some(Binding::Location { location, blend_src: None, .. }) => Some(Returned {
            location,
            wgsl_type: wgsl_type(&module.types[member.ty].inner)?,
            access: format!(".{}", member.name.as_ref()?),
        }),
        _ => None,
    };
    members.iter().map(member).collect()
}

fn wgsl_type(inner: &TypeInner) -> Option<String> {
    let name = |Scalar { kind, width }: Scalar| match kind {
        ScalarKind::Float => Some(format!("f{}", 8 * width)),
        ScalarKind::Uint => Some(format!("u{}", 8 * width)),
        ScalarKind::Sint => Some(format!("i{}", 8 * width)),
        _ => None,
    };
    match *inner {
        TypeInner::Scalar(scalar) => name(scalar),
        TypeInner::Vector { size, scalar } => Some(format!("vec{}<{}>", size as u8, name(scalar)?)),
        _ => None,
    }
}

fn discards(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Kill => true,
        Statement::Block(inner) => discards(inner),
        Statement::If { accept, reject, .. } => discards(accept) || discards(reject),
        Statement::Loop { body, continuing, .. } => discards(body) || discards(continuing),
        Statement::Switch { cases, .. } => cases.iter().any(|case| discards(&case.body)),
        _ => false,
    })
}
