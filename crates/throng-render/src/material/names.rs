//! Keeps the shaders' own names from clashing with a material's, now or in a later version.

use std::collections::HashSet;
use std::sync::LazyLock;

const PREFIX: &str = "throng_private_";

/// What the drawing shader declares, but for the names that materials use.
static PRIVATE: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let public: HashSet<&str> = declared(throng_shaders::LIGHTING).collect();
    declared(throng_shaders::DRAW).filter(|name| !public.contains(name)).collect()
});

/// The drawing shader with its names hidden.
pub(super) static DRAW: LazyLock<String> = LazyLock::new(|| private(throng_shaders::DRAW));

/// Gives each of the drawing shader's own names in `wgsl` the prefix.
pub(super) fn private(wgsl: &str) -> String {
    let mut hidden = String::with_capacity(2 * wgsl.len());
    for piece in wgsl.split_inclusive(is_separator) {
        if PRIVATE.contains(piece.trim_end_matches(is_separator)) {
            hidden += PREFIX;
        }
        hidden += piece;
    }
    hidden
}

pub(super) fn is_separator(letter: char) -> bool {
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
