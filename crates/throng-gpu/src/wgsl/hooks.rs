//! A user's WGSL: checked with its own line numbers, and linked into a shader.
//!
//! Materials, scatter rules and sprite materials all come through here.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Function, Handle, Module, TypeInner};
use throng_shaders::{Interface, Shader};

/// What is wrong with a user's WGSL.
#[derive(Debug)]
pub struct Fault {
    /// In the user's part, counting from 1.
    pub line: Option<u32>,
    /// Why.
    pub cause: String,
}

impl Fault {
    /// One that no single line is to blame for.
    pub fn whole(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }
}

/// A user's WGSL that is valid beside its interface, and defines at least one hook.
#[derive(Debug)]
pub struct Hooks {
    wgsl: String,
    /// Bytes before the user's part in what was parsed.
    start: usize,
    pub(super) module: Module,
    pub(super) info: ModuleInfo,
}

impl Hooks {
    /// Reads WGSL that is meant for `shader`, or for another with the same interface.
    ///
    /// Each hook must have its default's arguments, and its result too unless the hook's name is
    /// among `any_result`.
    pub fn read(shader: &Shader, wgsl: &str, any_result: &[&str]) -> Result<Self, Fault> {
        let interface = shader.interface.expect("only some shaders take hooks");
        let hooks = Self::parse(shader, wgsl, interface.wgsl, Capabilities::all())?;
        let defaults: String = interface.hooks.iter().map(|hook| hook.default).collect();
        let defaults = Self::parse(shader, &defaults, interface.wgsl, Capabilities::all())?;
        for hook in interface.hooks {
            let signature = |hooks: &Self| {
                let (_, function) = hooks.function(hook.name)?;
                let result = function.result.as_ref().filter(|_| !any_result.contains(&hook.name));
                let arguments =
                    function.arguments.iter().map(|argument| hooks.name_of(argument.ty));
                Some((Vec::from_iter(arguments), result.map(|result| hooks.name_of(result.ty))))
            };
            if signature(&hooks).is_some_and(|found| Some(found) != signature(&defaults)) {
                let wanted = hook.default.split(" {").next().unwrap_or(hook.default);
                return Err(hooks.fault_in(hook.name, format!("it must declare `{wanted}`")));
            }
        }
        if !interface.hooks.iter().any(|hook| hooks.defines(hook.name)) {
            return Err(Fault::whole(none_defined(interface)));
        }
        Ok(hooks)
    }

    /// Checks it inside the whole shader, which alone shows what a stage cannot do.
    pub fn check_in(&self, shader: &Shader, capabilities: Capabilities) -> Result<(), Fault> {
        Self::parse(shader, &self.wgsl, &after_hooks(shader, Some(self)), capabilities).map(drop)
    }

    /// Whether it replaces this hook.
    pub fn defines(&self, hook: &str) -> bool {
        self.function(hook).is_some()
    }

    /// It and its interface, parsed.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// One of its functions.
    pub fn function(&self, name: &str) -> Option<(Handle<Function>, &Function)> {
        self.module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name))
    }

    /// Blames one of its functions.
    pub fn fault_in(&self, function: &str, cause: impl Into<String>) -> Fault {
        let span = self.function(function).map(|(it, _)| self.module.functions.get_span(it));
        Fault { line: span.and_then(|span| self.line_of(span)), cause: cause.into() }
    }

    /// The variables that the user's part declares, each with its line.
    pub fn own_variables(&self) -> impl Iterator<Item = (u32, &naga::GlobalVariable)> {
        let variables = &self.module.global_variables;
        variables.iter().filter_map(|(handle, variable)| {
            Some((self.line_of(variables.get_span(handle))?, variable))
        })
    }

    /// Fails with `cause` unless all of its own bindings are in `group`.
    pub fn check_bindings(&self, group: Option<u32>, cause: &str) -> Result<(), Fault> {
        let strays = |(_, variable): &(u32, &naga::GlobalVariable)| {
            variable.binding.as_ref().is_some_and(|binding| Some(binding.group) != group)
        };
        let stray = self.own_variables().find(strays);
        stray.map_or(Ok(()), |(line, _)| Err(Fault { line: Some(line), cause: cause.into() }))
    }

    /// A struct's name, or a scalar's or a vector's as WGSL spells it.
    pub fn name_of(&self, ty: Handle<naga::Type>) -> String {
        use naga::common::wgsl::TryToWgsl;
        let scalar = |scalar: naga::Scalar| scalar.try_to_wgsl().unwrap_or_default();
        let ty = &self.module.types[ty];
        match ty.inner {
            TypeInner::Scalar(it) => scalar(it).into(),
            TypeInner::Vector { size, scalar: it } => format!("vec{}<{}>", size as u8, scalar(it)),
            _ => ty.name.clone().unwrap_or_default(),
        }
    }

    fn line_of(&self, span: naga::Span) -> Option<u32> {
        line_in(&self.wgsl, self.start, span)
    }

    fn parse(
        shader: &Shader,
        wgsl: &str,
        rest: &str,
        capabilities: Capabilities,
    ) -> Result<Self, Fault> {
        let start = shader.directives.len();
        let source = [shader.directives, wgsl, "\n", rest].concat();
        let module = naga::front::wgsl::parse_str(&source).map_err(|error| Fault {
            line: error.labels().find_map(|(span, _)| line_in(wgsl, start, span)),
            cause: error.message().into(),
        })?;
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
        let info = info.map_err(|error| Fault {
            // The last span is the narrowest.
            line: error.spans().filter_map(|(span, _)| line_in(wgsl, start, *span)).last(),
            cause: causes(error.as_inner()),
        })?;
        Ok(Self { wgsl: wgsl.into(), start, module, info })
    }
}

/// A shader that compiles. The user's part comes first, so that its lines keep their numbers.
pub fn whole_source(shader: &Shader, hooks: Option<&Hooks>) -> String {
    let wgsl = hooks.map_or("", |hooks| &hooks.wgsl);
    [shader.directives, wgsl, "\n", &after_hooks(shader, hooks)].concat()
}

fn after_hooks(shader: &Shader, hooks: Option<&Hooks>) -> String {
    let Some(interface) = shader.interface else { return shader.wgsl.into() };
    let missing =
        interface.hooks.iter().filter(|it| !hooks.is_some_and(|own| own.defines(it.name)));
    missing.map(|hook| hook.default).chain([interface.wgsl, shader.wgsl]).collect()
}

fn none_defined(interface: &Interface) -> String {
    let names = Vec::from_iter(interface.hooks.iter().map(|hook| format!("`{}`", hook.name)));
    match &names[..] {
        [only] => format!("it does not define {only}"),
        _ => format!("it defines neither {}", names.join(" nor ")),
    }
}

/// The line on which a span starts, if that is in the user's part, which begins at `start`.
fn line_in(wgsl: &str, start: usize, span: naga::Span) -> Option<u32> {
    let offset = span.to_range()?.start.checked_sub(start).filter(|&it| it < wgsl.len())?;
    Some(1 + wgsl.get(..offset)?.matches('\n').count() as u32)
}

fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<String>>().join(": ")
}
