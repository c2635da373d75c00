//! Declaring the Rust twins of shaders' structs and constants, and the test that compares them.

use naga::{AddressSpace, Expression, Literal, Module, StorageAccess, TypeInner};
use throng_shaders::{Kind, PRIVATE_PREFIX, Shader};

use super::whole_source;

/// How Rust lays out one record.
#[derive(Debug)]
pub struct RecordLayout {
    /// The struct's, in both languages.
    pub name: &'static str,
    /// In bytes.
    pub size: usize,
    /// Each field's name and offset.
    pub offsets: &'static [(&'static str, usize)],
}

/// For tests: panics unless each record and constant is the same in all of the shaders that have
/// it, and each of the shaders' bindings has the name, the place and the access that Rust gives it.
pub fn assert_twins(shaders: &[&Shader], layouts: &[RecordLayout], constants: &[(&str, u32)]) {
    let parse = |shader: &&Shader| {
        let source = whole_source(shader, None);
        let module = naga::front::wgsl::parse_str(&source);
        let module = module.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        assert_bindings(shader, &module);
        module
    };
    let modules: Vec<Module> = shaders.iter().map(parse).collect();
    let is = |name: &Option<String>, wanted: &str| {
        name.as_deref()
            .is_some_and(|it| it == wanted || it.strip_prefix(PRIVATE_PREFIX) == Some(wanted))
    };
    let used = |(name, _): &(&str, usize)| *name != "unused";
    for layout in layouts {
        let types = modules.iter().flat_map(|module| module.types.iter());
        let found = Vec::from_iter(types.filter(|(_, ty)| is(&ty.name, layout.name)));
        assert!(!found.is_empty(), "no shader has {}", layout.name);
        for (_, ty) in found {
            let TypeInner::Struct { members, span } = &ty.inner else { panic!("{}", layout.name) };
            let offsets =
                members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize));
            assert_eq!(
                Vec::from_iter(offsets.filter(used)),
                Vec::from_iter(layout.offsets.iter().copied().filter(used))
            );
            assert_eq!(*span as usize, layout.size, "{}", layout.name);
        }
    }
    for &(name, value) in constants {
        let mut found = Vec::from_iter(modules.iter().filter_map(|module| {
            let (_, constant) = module.constants.iter().find(|(_, it)| is(&it.name, name))?;
            Some(module.global_expressions[constant.init].clone())
        }));
        found.dedup();
        assert_eq!(found, [Expression::Literal(Literal::U32(value))], "{name}");
    }
}

fn assert_bindings(shader: &Shader, module: &Module) {
    let mut declared =
        Vec::from_iter(module.global_variables.iter().filter_map(|(_, variable)| {
            let name =
                variable.name.as_deref()?.trim_start_matches(PRIVATE_PREFIX).replace('_', "");
            let buffer = match variable.space {
                AddressSpace::Uniform => Some(Kind::Uniform),
                AddressSpace::Storage { access } if access == StorageAccess::LOAD => {
                    Some(Kind::Read)
                }
                AddressSpace::Storage { .. } => Some(Kind::Write),
                _ => None,
            };
            variable.binding.as_ref().map(|place| (place.group, place.binding, name, buffer))
        }));
    let mut bound = Vec::from_iter(shader.slots.iter().map(|slot| {
        let is_buffer = matches!(slot.kind, Kind::Uniform | Kind::Read | Kind::Write);
        let name = format!("{:?}", slot.binding).to_lowercase();
        (slot.group, slot.number, name, is_buffer.then_some(slot.kind))
    }));
    for slots in [&mut declared, &mut bound] {
        slots.sort_by_key(|&(group, number, ..)| (group, number));
    }
    assert_eq!(declared, bound, "{}", shader.name);
}

/// Declares constants, and in tests lists them as `CONSTANTS`.
#[doc(hidden)]
#[macro_export]
macro_rules! shader_constants {
    ($($name:ident = $value:expr;)+) => {
        $(pub(crate) const $name: u32 = $value;)+
        #[cfg(test)]
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

/// Declares structs whose default is all zeros, and in tests lists them as `LAYOUTS`.
#[doc(hidden)]
#[macro_export]
macro_rules! shader_records {
    ($($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
            pub(crate) struct $name { $(pub $field: $type),+ }

            impl Default for $name {
                #[inline]
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }
        )+
        #[cfg(test)]
        const LAYOUTS: &[$crate::internal::RecordLayout] = &[$($crate::internal::RecordLayout {
            name: stringify!($name),
            size: size_of::<$name>(),
            offsets: &[$((stringify!($field), std::mem::offset_of!($name, $field))),+],
        }),+];
    };
}
