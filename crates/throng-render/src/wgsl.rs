//! Reading WGSL: a user's, with its own line numbers, and Throng's, to hide or check its names.

use std::collections::HashSet;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, Literal, Module, TypeInner};
use throng_gpu::internal::RecordLayout;

const PREFIX: &str = "throng_private_";

/// What is wrong with a user's WGSL.
#[derive(Debug)]
pub struct Fault {
    /// In the user's part, counting from 1.
    pub line: Option<u32>,
    /// Why.
    pub cause: String,
}

/// The line on which a span starts, if that is in the user's part.
pub(crate) fn line_in(wgsl: &str, span: naga::Span) -> Option<u32> {
    let before = wgsl.get(..span.to_range()?.start).filter(|before| before.len() < wgsl.len())?;
    Some(1 + before.matches('\n').count() as u32)
}

/// Parses and validates a user's WGSL, which goes first so that its lines keep their numbers.
pub fn check_wgsl(wgsl: &str, rest: &str, capabilities: Capabilities) -> Result<Module, Fault> {
    let module =
        naga::front::wgsl::parse_str(&[wgsl, "\n", rest].concat()).map_err(|error| Fault {
            line: error.labels().find_map(|(span, _)| line_in(wgsl, span)),
            cause: error.message().into(),
        })?;
    Validator::new(ValidationFlags::all(), capabilities).validate(&module).map_err(|error| {
        Fault {
            // The last span is the narrowest.
            line: error.spans().filter_map(|(span, _)| line_in(wgsl, *span)).last(),
            cause: causes(error.as_inner()),
        }
    })?;
    Ok(module)
}

fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<String>>().join(": ")
}

/// A shader's own names, which must not clash with a user's, now or in a later version.
#[derive(Debug)]
pub struct PrivateNames(HashSet<&'static str>);

impl PrivateNames {
    /// What `shader` declares, but for what its `public` part does.
    pub fn new(shader: &'static str, public: &str) -> Self {
        let public: HashSet<&str> = declared(public).collect();
        Self(declared(shader).filter(|name| !public.contains(name)).collect())
    }

    /// Gives each of these names in `wgsl` the prefix `throng_private_`.
    pub fn hide(&self, wgsl: &str) -> String {
        let mut hidden = String::with_capacity(2 * wgsl.len());
        for piece in wgsl.split_inclusive(is_separator) {
            if self.0.contains(piece.trim_end_matches(is_separator)) {
                hidden += PREFIX;
            }
            hidden += piece;
        }
        hidden
    }
}

pub(crate) fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

/// The shaders start each declaration at the start of a line.
fn declared(wgsl: &str) -> impl Iterator<Item = &str> {
    wgsl.lines().filter_map(|line| {
        let (start, rest) = line.split_once(' ')?;
        let rest = match start {
            "fn" | "struct" | "const" | "override" | "alias" => rest,
            _ if start.starts_with("@group") => line.split_once(": ")?.0.rsplit(' ').next()?,
            _ => return None,
        };
        rest.split(is_separator).next()
    })
}

/// For tests: panics unless each record and constant is the same in one of the shaders.
pub fn assert_twins(sources: &[&str], layouts: &[RecordLayout], constants: &[(&str, u32)]) {
    let parse = |source: &&str| {
        naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
    };
    let modules: Vec<Module> = sources.iter().map(parse).collect();
    for layout in layouts {
        let mut types = modules.iter().flat_map(|module| module.types.iter());
        let (_, found) =
            types.find(|(_, ty)| ty.name.as_deref() == Some(layout.name)).expect(layout.name);
        let TypeInner::Struct { members, span } = &found.inner else { panic!("{}", layout.name) };
        let offsets =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        let used = |(name, _): &(&str, usize)| *name != "unused";
        assert_eq!(
            offsets.filter(used).collect::<Vec<_>>(),
            layout.offsets.iter().copied().filter(used).collect::<Vec<_>>()
        );
        assert_eq!(*span as usize, layout.size, "{}", layout.name);
    }
    for &(name, value) in constants {
        let found = modules.iter().find_map(|module| {
            let (_, constant) = module
                .constants
                .iter()
                .find(|(_, constant)| constant.name.as_deref() == Some(name))?;
            Some(module.global_expressions[constant.init].clone())
        });
        assert_eq!(found, Some(Expression::Literal(Literal::U32(value))), "{name}");
    }
}
