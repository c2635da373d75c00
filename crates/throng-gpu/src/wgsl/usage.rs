//! What a hook does, through all the functions that it calls.

use naga::{Block, Expression, Function, Handle, Statement, TypeInner};

use super::Hooks;

impl Hooks {
    /// Whether a hook can discard its pixel.
    pub fn discards(&self, hook: &str) -> bool {
        let kills = |statement: &Statement| matches!(statement, Statement::Kill);
        let bodies = self.reached_from(hook).into_iter().map(|it| &self.module.functions[it].body);
        bodies.flat_map(statements).any(kills)
    }

    /// Whether a hook can read this member of this struct.
    pub fn reads(&self, hook: &str, struct_name: &str, member: &str) -> bool {
        let types = &self.module.types;
        let is_member = |ty: Handle<naga::Type>, index: u32| match &types[ty].inner {
            TypeInner::Struct { members, .. } if types[ty].name.as_deref() == Some(struct_name) => {
                members[index as usize].name.as_deref() == Some(member)
            }
            _ => false,
        };
        self.reached_from(hook).into_iter().any(|function| {
            self.module.functions[function].expressions.iter().any(|(_, expression)| {
                let Expression::AccessIndex { base, index } = *expression else { return false };
                let resolved = &self.info[function][base].ty;
                match *resolved.inner_with(types) {
                    TypeInner::Pointer { base, .. } => is_member(base, index),
                    _ => resolved.handle().is_some_and(|ty| is_member(ty, index)),
                }
            })
        })
    }

    fn reached_from(&self, hook: &str) -> Vec<Handle<Function>> {
        let mut reached = Vec::from_iter(self.function(hook).map(|(handle, _)| handle));
        let mut next = 0;
        while let Some(&caller) = reached.get(next) {
            for statement in statements(&self.module.functions[caller].body) {
                if let Statement::Call { function, .. } = statement
                    && !reached.contains(function)
                {
                    reached.push(*function);
                }
            }
            next += 1;
        }
        reached
    }
}

/// Those of a block and of every block inside it.
fn statements(block: &Block) -> Vec<&Statement> {
    let mut all: Vec<&Statement> = block.iter().collect();
    let mut next = 0;
    while let Some(&statement) = all.get(next) {
        match statement {
            Statement::Block(inner) => all.extend(inner),
            Statement::If { accept, reject, .. } => all.extend(accept.iter().chain(reject)),
            Statement::Loop { body, continuing, .. } => all.extend(body.iter().chain(continuing)),
            Statement::Switch { cases, .. } => all.extend(cases.iter().flat_map(|it| &it.body)),
            _ => {}
        }
        next += 1;
    }
    all
}
