//! Follows a module's imports, and gives the declarations that it needs.

use std::collections::BTreeMap;

use wesl::syntax::GlobalDeclaration;
use wesl::{CompileOptions, Mangler, ModulePath, Wesl};

pub const PRIVATE_PREFIX: &str = "throng_private_";

/// One shader, with no imports left.
#[derive(Default)]
pub struct Linked {
    pub directives: Vec<String>,
    pub declarations: BTreeMap<String, GlobalDeclaration>,
}

/// Gives every name outside `public/` the prefix, so that none can clash with a user's.
struct Names {
    are_private: bool,
}

impl Mangler for Names {
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        let keeps = !self.are_private || path.components.first().is_some_and(|it| it == "public");
        if keeps { item.into() } else { format!("{PRIVATE_PREFIX}{item}") }
    }
}

impl Linked {
    /// Adds one entry point of a module, or else all of it.
    pub fn add(
        &mut self,
        module: &str,
        entry: Option<&str>,
        features: &[&str],
        are_private: bool,
    ) -> Result<(), String> {
        let mut compiler = Wesl::new(".");
        compiler.set_custom_mangler(Names { are_private }).set_options(CompileOptions {
            keep: entry.map(|entry| vec![entry.into()]),
            keep_root: entry.is_none(),
            mangle_root: true,
            ..Default::default()
        });
        compiler.set_features(features.iter().map(|&feature| (feature, true)));
        let path: ModulePath =
            format!("package::{module}").parse().map_err(|error| format!("{module}: {error}"))?;
        let unit = compiler.compile(&path).map_err(|error| format!("{module}: {error}"))?.syntax;
        self.directives.extend(unit.global_directives.iter().map(ToString::to_string));
        for declaration in unit.global_declarations {
            let name = match declaration.node() {
                GlobalDeclaration::Declaration(it) => it.ident.to_string(),
                GlobalDeclaration::TypeAlias(it) => it.ident.to_string(),
                GlobalDeclaration::Struct(it) => it.ident.to_string(),
                GlobalDeclaration::Function(it) => it.ident.to_string(),
                // They have no name. Later versions of the parser have more such.
                _ => continue,
            };
            self.declarations.insert(name, declaration.node().clone());
        }
        Ok(())
    }

    /// The declarations whose names pass `keeps`.
    pub fn wgsl(&self, keeps: impl Fn(&str) -> bool) -> String {
        let kept = self.declarations.iter().filter(|(name, _)| keeps(name));
        kept.map(|(_, declaration)| format!("{declaration}\n")).collect()
    }
}
