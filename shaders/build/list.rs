//! Every shader that is built.

/// What a user's WGSL can see, and the functions that it may replace.
pub struct Interface {
    pub name: &'static str,
    pub modules: &'static [&'static str],
    pub hooks: &'static [&'static str],
}

pub struct Shader {
    /// Of its Rust constant.
    pub name: &'static str,
    pub module: &'static str,
    /// The one entry point to keep. Without one, all that the module declares is kept.
    pub entry: Option<&'static str>,
    /// What `@if` takes as true.
    pub features: &'static [&'static str],
    /// Modules that are kept whole as well, for their entry points or for one written at run time.
    pub also: &'static [&'static str],
    pub interface: Option<&'static Interface>,
}

const MATERIAL: Interface = Interface {
    name: "MATERIAL",
    modules: &["public::lighting", "public::material"],
    hooks: &["throng_shade", "throng_displace"],
};
const RULE: Interface = Interface {
    name: "RULE",
    modules: &["public::rule"],
    hooks: &["throng_density", "throng_place"],
};
const GRASS: Interface = Interface {
    name: "GRASS",
    modules: &["public::lighting", "public::grass"],
    hooks: &["throng_shade"],
};
const SPRITE: Interface =
    Interface { name: "SPRITE", modules: &["public::sprite"], hooks: &["shade"] };

pub const INTERFACES: &[Interface] = &[MATERIAL, RULE, GRASS, SPRITE];

const fn whole(name: &'static str, module: &'static str) -> Shader {
    Shader { name, module, entry: None, features: &[], also: &[], interface: None }
}

const fn kernel(name: &'static str, module: &'static str, entry: &'static str) -> Shader {
    Shader { entry: Some(entry), ..whole(name, module) }
}

impl Shader {
    const fn with(self, features: &'static [&'static str]) -> Self {
        Self { features, ..self }
    }

    const fn hooked(self, interface: &'static Interface) -> Self {
        Self { interface: Some(interface), ..self }
    }

    const fn and(self, also: &'static [&'static str]) -> Self {
        Self { also, ..self }
    }
}

/// For the tests that compare them with Rust.
const ABI_MODULES: &[&str] = &[
    "abi::blend",
    "abi::instance",
    "abi::lists",
    "abi::material",
    "abi::model",
    "abi::pose",
    "abi::view",
    "public::transform",
];
const ANIMATES: &[&str] = &["animates"];
const CULLS: &[&str] = &["culls"];

pub const SHADERS: &[Shader] = &[
    kernel("SUM_BLOCKS", "lib::prefix_sum", "sum_blocks"),
    kernel("ADD_TOTALS", "lib::prefix_sum", "add_totals"),
    kernel("PATCH", "lib::patch", "apply_patches"),
    whole("ABI", "abi::frame").and(ABI_MODULES),
    whole("LIGHTING", "public::lighting"),
    whole("VIEW_BINDINGS", "views::bindings"),
    kernel("SAMPLE_CLIPS", "passes::animate::sample", "sample_clips").with(ANIMATES),
    kernel("INTERPOLATE_TICKS", "passes::animate::ticks", "interpolate_ticks"),
    kernel("PLACE_FROZEN", "passes::animate::frozen", "place_frozen").with(ANIMATES),
    kernel("MIX_BLENDS", "passes::animate::mix", "mix_blends").with(ANIMATES),
    kernel("MIX_ATTACHMENTS", "passes::animate::attach", "mix_attachments").with(ANIMATES),
    kernel("SIZE_ATTACHMENTS", "passes::animate::attach", "size_attachments").with(ANIMATES),
    kernel("COUNT_DIGITS", "passes::animate::choose", "count_digits"),
    kernel("FIND_DIGIT", "passes::animate::choose", "find_digit"),
    kernel("GRANT_POSES", "passes::animate::choose", "grant_poses"),
    kernel("POSE_UNITS", "passes::animate::pose", "pose_units").with(ANIMATES),
    kernel("PLACE_ATTACHMENTS", "passes::animate::attach", "place_attachments").with(ANIMATES),
    kernel("PLACE_ANCHORS", "passes::animate::anchors", "place_anchors"),
    kernel("PLACE_LIGHTS", "passes::lights::place", "place_lights"),
    kernel("COUNT_LIGHTS", "passes::lights::place", "count_lights"),
    kernel("LIST_LIGHTS", "passes::lights::list", "list_lights"),
    kernel("SORT_LIGHTS", "passes::lights::list", "sort_lights"),
    kernel("GATHER_IMAGE", "passes::environment::gather", "gather_environment"),
    kernel("GATHER_CUBE", "passes::environment::gather", "gather_environment").with(&["cube"]),
    kernel("REDUCE_ENVIRONMENT", "passes::environment::blur", "reduce_environment"),
    kernel("BLUR_ENVIRONMENT", "passes::environment::blur", "blur_environment"),
    kernel("STORE_ENVIRONMENT", "passes::environment::blur", "store_environment"),
    kernel("GATHER_DEPTH", "passes::occlusion::pyramid", "gather").with(&["depth_only"]),
    kernel("GATHER_SAMPLES", "passes::occlusion::pyramid", "gather")
        .with(&["depth_only", "multisampled"]),
    kernel("REDUCE_DEPTH", "passes::occlusion::pyramid", "reduce"),
    kernel("COUNT_TRIANGLES", "passes::cull::budget", "count_triangles"),
    kernel("CHOOSE_STEP", "passes::cull::budget", "choose_step"),
    kernel("CULL", "passes::cull::cull", "cull"),
    kernel("PLAN", "passes::cull::plan", "plan").with(CULLS),
    kernel("COMPACT", "passes::cull::compact", "compact").with(CULLS),
    kernel("RESOLVE_UNITS", "passes::cull::resolve", "resolve_units").with(CULLS),
    kernel("SHADOW_CLEAR", "passes::shadow::clear", "clear_map"),
    kernel("SHADOW_RESOLVE", "passes::shadow::resolve", "resolve_map")
        .with(&["depth_only", "clears"]),
    whole("DRAW", "passes::hardware::draw")
        .with(&["by_quads"])
        .hooked(&MATERIAL)
        .and(&["material::surface", "material::stored"]),
    kernel("RASTER_64", "passes::software::raster", "raster").with(&["rasterizes", "atomics_64"]),
    kernel("RASTER_32", "passes::software::raster", "raster").with(&["rasterizes"]),
    kernel("RASTER_DEPTH", "passes::software::raster", "raster")
        .with(&["rasterizes", "depth_only"]),
    kernel("SHADE", "passes::software::shade", "shade").with(&["clears"]),
    whole("COMPOSITE", "passes::composite::composite")
        .hooked(&MATERIAL)
        .and(&["material::surface", "material::stored"]),
    whole("BOUNDS", "passes::bounds::circles"),
    kernel("PICK", "readback::pick", "read_pick"),
    kernel("CAPTURE", "readback::capture", "capture"),
    whole("SCATTER_GENERATE", "scatter::generate").hooked(&RULE),
    kernel("SCATTER_MEASURE", "scatter::measure", "measure"),
    kernel("SCATTER_PLACE", "scatter::place", "place_units"),
    kernel("GRASS_CULL", "scatter::cull", "cull_blades"),
    kernel("GRASS_LIST", "scatter::cull", "list_blades"),
    whole("GRASS_BLADE", "scatter::blade").hooked(&GRASS),
    whole("GRASS_BLADE_BY_PIXEL", "scatter::blade").hooked(&GRASS).with(&["by_pixel"]),
    whole("SCATTER_DRAPE", "scatter::drape"),
    whole("SPRITE_RECORDS", "sprite::records").and(&["abi::anchor"]),
    kernel("SPRITE_MARK", "sprite::cull", "mark"),
    kernel("SPRITE_COMPACT", "sprite::cull", "compact"),
    whole("SPRITE_DRAW", "sprite::draw").hooked(&SPRITE),
];
