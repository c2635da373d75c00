//! What naga writes into HLSL as it stands, and DirectX's older compiler then refuses.
//!
//! It is looked for in naga's own form of the module, since in the text `v[i] = x` may as well
//! assign to an array.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Span, Statement, TypeInner};

/// Where a vector's component, or a matrix's column, is assigned to by a run-time index.
pub fn dynamic_component_stores(module: &Module, info: &ModuleInfo) -> Vec<Span> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let mut spans = Vec::new();
    for (function, info) in functions.chain(entries) {
        for_each_store(&function.body, &mut |pointer, span| {
            if has_dynamic_component(module, function, info, pointer) {
                spans.push(span);
            }
        });
    }
    spans
}

fn for_each_store(block: &Block, each: &mut impl FnMut(Handle<Expression>, Span)) {
    for (statement, &span) in block.span_iter() {
        let inner = match statement {
            Statement::Store { pointer, .. } => {
                each(*pointer, span);
                continue;
            }
            Statement::Block(block) => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => continue,
        };
        inner.into_iter().for_each(|block| for_each_store(block, each));
    }
}

fn has_dynamic_component(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    pointer: Handle<Expression>,
) -> bool {
    let (base, is_dynamic) = match function.expressions[pointer] {
        Expression::Access { base, .. } => (base, true),
        Expression::AccessIndex { base, .. } => (base, false),
        _ => return false,
    };
    let base_type = info[base].ty.inner_with(&module.types);
    // A storage buffer is written by byte address.
    let is_buffer = matches!(base_type.pointer_space(), Some(AddressSpace::Storage { .. }));
    let has_components = base_type.pointer_base_type().is_some_and(|pointee| {
        let pointee = pointee.inner_with(&module.types);
        matches!(pointee, TypeInner::Vector { .. } | TypeInner::Matrix { .. })
    });
    (is_dynamic && has_components && !is_buffer)
        || has_dynamic_component(module, function, info, base)
}
