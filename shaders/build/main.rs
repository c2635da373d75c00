//! Links each shader's imports, and writes the results as Rust constants.

mod link;
mod list;
mod reflect;

use std::collections::BTreeSet;
use std::path::PathBuf;

use link::Linked;
use list::{INTERFACES, Interface, SHADERS, Shader};

fn main() {
    match rust_source() {
        Ok(source) => {
            let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
            std::fs::write(folder.join("linked.rs"), source).expect("cargo's folder is writable");
        }
        Err(error) => error.lines().for_each(|line| println!("cargo::error={line}")),
    }
}

fn rust_source() -> Result<String, String> {
    let (mut source, mut bindings) = (String::new(), BTreeSet::<String>::new());
    for interface in INTERFACES {
        source += &interface_static(interface)?;
    }
    for shader in SHADERS {
        let constant = shader_static(shader, &mut bindings);
        source += &constant.map_err(|error| format!("{}: {error}", shader.name))?;
    }
    let all: String = SHADERS.iter().map(|shader| format!("&{}, ", shader.name)).collect();
    source += &format!("/// Every shader.\npub static ALL: &[&Shader] = &[{all}];\n");
    let variants: String = bindings.iter().map(|name| format!("{name}, ")).collect();
    Ok(source
        + "/// The name of a resource in the shaders.\n#[allow(missing_docs)]\n"
        + "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n"
        + &format!("pub enum Binding {{ {variants}}}\n"))
}

fn link_interface(interface: &Interface) -> Result<Linked, String> {
    let mut linked = Linked::default();
    interface.modules.iter().try_for_each(|module| linked.add(module, None, &[], true))?;
    Ok(linked)
}

fn interface_static(interface: &Interface) -> Result<String, String> {
    let linked = link_interface(interface)?;
    let hook = |&name: &&str| {
        format!("Hook {{ name: {name:?}, default: {:?} }}, ", linked.wgsl(|it| it == name))
    };
    Ok(format!(
        "/// {:?}\npub static {}: Interface = Interface {{ wgsl: {:?}, hooks: &[{}] }};\n",
        interface.modules.join(", "),
        interface.name,
        linked.wgsl(|name| !interface.hooks.contains(&name)),
        interface.hooks.iter().map(hook).collect::<String>(),
    ))
}

fn shader_static(shader: &Shader, bindings: &mut BTreeSet<String>) -> Result<String, String> {
    let Shader { name, module, entry, features, also, interface } = *shader;
    let public = interface.map(link_interface).transpose()?.unwrap_or_default();
    let mut linked = Linked { declarations: public.declarations.clone(), ..Linked::default() };
    let is_hooked = interface.is_some();
    linked.add(module, entry, features, is_hooked)?;
    also.iter().try_for_each(|module| linked.add(module, None, features, is_hooked))?;

    let mut slots = String::new();
    for reflect::Slot { binding, group, number, kind } in reflect::slots(&linked)? {
        slots += &format!("Slot {{ binding: Binding::{binding}, group: {group}, ");
        slots += &format!("number: {number}, kind: Kind::{kind} }}, ");
        bindings.insert(binding);
    }
    Ok(format!(
        "/// `{module}`\npub static {name}: Shader = Shader {{ name: {:?}, directives: {:?}, \
         wgsl: {:?}, entry: {entry:?}, slots: &[{slots}], overrides: &{:?}, interface: {} }};\n",
        name.to_lowercase(),
        linked.directives.concat(),
        linked.wgsl(|name| !public.declarations.contains_key(name)),
        reflect::overrides(&linked),
        interface.map_or("None".into(), |it| format!("Some(&{})", it.name)),
    ))
}
