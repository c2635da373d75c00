//! Keeps the shaders' own names from clashing with a material's, now or in a later version.

use std::sync::LazyLock;

use crate::wgsl::PrivateNames;

/// What the drawing shader declares, but for the names that materials use.
static PRIVATE: LazyLock<PrivateNames> =
    LazyLock::new(|| PrivateNames::new(throng_shaders::DRAW, throng_shaders::LIGHTING));

/// The drawing shader with its names hidden.
pub(super) static DRAW: LazyLock<String> = LazyLock::new(|| private(throng_shaders::DRAW));

/// Gives each of the drawing shader's own names in `wgsl` the prefix.
pub(super) fn private(wgsl: &str) -> String {
    PRIVATE.hide(wgsl)
}

#[cfg(test)]
mod tests {
    use throng_shaders::{DISPLACE_HOOK, LIGHTING, SHADE_HOOK};

    #[test]
    fn only_prefixed_names_are_left_and_the_public_part_is_untouched() {
        let module =
            naga::front::wgsl::parse_str(&[&super::DRAW, SHADE_HOOK, DISPLACE_HOOK].concat())
                .unwrap();
        let names = module.functions.iter().map(|(_, item)| &item.name);
        let names = names
            .chain(module.global_variables.iter().map(|(_, item)| &item.name))
            .chain(module.constants.iter().map(|(_, item)| &item.name))
            .chain(module.overrides.iter().map(|(_, item)| &item.name))
            .chain(module.types.iter().map(|(_, item)| &item.name));
        for name in names.flatten() {
            assert!(name.to_lowercase().starts_with("throng"), "{name}");
        }
        for line in
            LIGHTING.lines().take_while(|line| !line.starts_with("struct ThrongEnvironment"))
        {
            assert!(line.trim().starts_with("//") || super::private(line) == line, "{line}");
        }
    }
}
