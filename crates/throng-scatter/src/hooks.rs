//! Checks a rule's WGSL, and joins it to the generating shader.

use naga::valid::Capabilities;
use naga::{Module, Scalar, TypeInner};
use throng_render::internal::{Fault, PrivateNames, check_wgsl};
use throng_shaders::{SCATTER_GENERATE, SCATTER_RULE};

use crate::error::{Result, ScatterError};

/// Each hook's name, its arguments' types and then its result's, and the body that changes nothing.
const HOOKS: [(&str, &[&str], &str); 2] = [
    (
        "throng_density",
        &["ThrongCandidate", "f32"],
        "(candidate: ThrongCandidate) -> f32 { return candidate.density; }",
    ),
    (
        "throng_place",
        &["ThrongCandidate", "ThrongItem", "ThrongItem"],
        "(candidate: ThrongCandidate, item: ThrongItem) -> ThrongItem { return item; }",
    ),
];

/// The whole shader. Its entry points have the prefix `throng_private_`.
pub(crate) fn generating_shader(rule: Option<&str>) -> Result<String> {
    let mut rest = PrivateNames::new(SCATTER_GENERATE, SCATTER_RULE).hide(SCATTER_GENERATE);
    let module = rule.map(|rule| check(rule, SCATTER_RULE)).transpose()?.unwrap_or_default();
    let refuse = |cause: String| Err(ScatterError::InvalidRule { line: None, cause });
    let binds =
        module.global_variables.iter().any(|(_, item)| item.space != naga::AddressSpace::Private);
    if binds || !module.entry_points.is_empty() || !module.overrides.is_empty() {
        return refuse("it may have no binding, workgroup memory, override or entry point".into());
    }
    let mut missing = 0;
    for (name, types, body) in HOOKS {
        match signature(&module, name) {
            Some(found) if found == types => {}
            Some(_) => {
                let wanted = body.split(" {").next().unwrap_or(body);
                return refuse(format!("it must declare `fn {name}{wanted}`"));
            }
            None => {
                rest += &format!("fn {name}{body}\n");
                missing += 1;
            }
        }
    }
    let Some(rule) = rule else { return Ok(rest) };
    if missing == HOOKS.len() {
        return refuse("it defines neither `throng_density` nor `throng_place`".into());
    }
    // Only the whole shader shows what a compute stage cannot do.
    check(rule, &rest)?;
    Ok([rule, "\n", &rest].concat())
}

fn check(rule: &str, rest: &str) -> Result<Module> {
    check_wgsl(rule, rest, Capabilities::default())
        .map_err(|Fault { line, cause }| ScatterError::InvalidRule { line, cause })
}

fn signature<'a>(module: &'a Module, name: &str) -> Option<Vec<&'a str>> {
    let (_, function) =
        module.functions.iter().find(|(_, item)| item.name.as_deref() == Some(name))?;
    let arguments = function.arguments.iter().map(|argument| argument.ty);
    let types = arguments.chain(function.result.as_ref().map(|result| result.ty));
    let name_of = |ty: &'a naga::Type| match ty.inner {
        TypeInner::Scalar(Scalar::F32) => "f32",
        _ => ty.name.as_deref().unwrap_or_default(),
    };
    Some(types.map(|ty| name_of(&module.types[ty])).collect())
}
