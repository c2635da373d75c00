//! The Rust twins of the shaders' structs and constants, which explain each field.

use bytemuck::{Pod, Zeroable};

/// One element of the tables.
pub(crate) type Word = [u32; 4];

/// Declares constants, and lists them for the test that compares them with the shaders'.
macro_rules! constants {
    ($($name:ident = $value:expr;)+) => {
        $(pub(crate) const $name: u32 = $value;)+
        #[cfg(test)]
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}

/// Declares structs, and lists their layouts for the same test.
macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
            pub(crate) struct $name { $(pub $field: $type),+ }
        )+
        #[cfg(test)]
        const LAYOUTS: &[tests::Layout] = &[$(tests::Layout {
            name: stringify!($name),
            size: size_of::<$name>(),
            offsets: &[$((stringify!($field), std::mem::offset_of!($name, $field))),+],
        }),+];
    };
}

constants! {
    PAGE_SLOTS = throng_crowd::sync::PAGE_SLOTS as u32;
    MAX_LEVELS = throng_asset::data::MAX_LEVELS as u32;
    MAX_VIEWS = 255;
    NONE = u32::MAX;
    MATRICES_PER_ROW = 2048;

    VIEW_CULLS = 1;
    VIEW_HAS_HISTORY = 2;
    VIEW_REVERSED_DEPTH = 4;
    VIEW_COMPUTES = 8;

    PLAYS_FROM_ZERO = 1 << 16;
    PLAYS_BACK = 1 << 17;
    IS_FADING = 1 << 18;
    IS_ATTACHED = 1 << 19;
    HAS_TEAM_COLOR = 1 << 31;

    STATUS_SHIFT = 13;
    VISIBLE = 1;
    TOO_FAR = 2;
    OCCLUDED = 3;

    COUNT_TOO_FAR = 0;
    COUNT_OCCLUDED = 1;
    COUNT_OVERFLOW = 3;
    COUNTERS = 4;
    SAVING_UNIT_NS = 4;

    RASTER_ARGUMENTS = 0;
    SHADE_ARGUMENTS = 4;
    JOIN_ARGUMENTS = 8;
    DRAW_ARGUMENTS = 12;
    DRAW_WORDS = 5;

    JOB_VERTICES = 512;
    JOB_UNITS = 64;
    JOB_TRIANGLE_BITS = 10;
    FACING_FRONT = 0;
    FACING_CUTOUT = 2;

    DOUBLE_SIDED = 1;
    MAGNIFY_NEAREST = 2;
    CLAMP_U = 4;
    MIRROR_U = 16;

    FROM_HARDWARE = 1;
    FROM_COMPUTE = 2;
    FROM_HOST = 4;
}

records! {
    Frame {
        to_sun: [f32; 3],
        slot_capacity: u32,
        sun_color: [f32; 3],
        page_count: u32,
        ambient_color: [f32; 3],
        view_count: u32,
        saving_ns: [f32; 4],
        tick: [u32; 2],
        pages_address: u32,
        models_address: u32,
        draws_address: u32,
        part_sets_address: u32,
        level_id_count: u32,
        draw_count: u32,
        counts_per_view: u32,
        first_counter: u32,
        first_visible: u32,
        fade_count: u32,
        link_count: u32,
        job_limit: u32,
        unused: [u32; 2],
    }
    View {
        clip_from_relative: [[f32; 4]; 4],
        planes: [[f32; 4]; 6],
        eye: [f32; 3],
        layers: u32,
        size_px: [u32; 2],
        pixels_per_unit: f32,
        max_error_px: f32,
        biased_height_px: f32,
        draw_distance: f32,
        fixed_level: u32,
        flags: u32,
        index: u32,
        compute_overhead: u32,
        pyramid_layer: u32,
        min_size_px: f32,
        unused: [Word; 2],
    }
    ThrongTransform { position_xy: [f32; 2], position_z_and_scale: [f32; 2], rotation: [i16; 4] }
    Playback { phase: u32, clip_and_flags: u32, rate: [u32; 2] }
    Look { layers: u32, hidden_parts: u32, tint: u32, team_color: u32 }
    Fade { seconds: [f32; 4], weights: [f32; 4], clips: [u16; 4], slot: u32, unused: u32 }
    Link { slot: u32, parent_slot: u32, socket: u32, parent_link: u32 }
    Blended { placement: [Word; 2], to_center: [f32; 3], radius: f32, mix: [Word; 3] }
    LevelList { first_visible: u32, unit_count: u32, compute_count: u32, first_job: u32 }
    Sources { host_origin_px: [u32; 2], flags: u32, unused: u32 }

    Rig { matrix_bias: u32, bone_count: u32, pose_scale: f32, materials_address: u32 }
    ModelInfo { diagonal: f32, level_count: u32, clips_address: u32, sockets_address: u32, team_color: [f32; 4] }
    Level {
        error: f32,
        triangle_count: f32,
        mean_edge: f32,
        longest_edge: f32,
        clusters_address: u32,
        cluster_count: u32,
        units_per_job: u32,
        textured: u32,
    }
    Clip { frames_address: u32, frame_count: u32, start: f32, duration: f32, radius: f32 }
    Socket { rows: [[f32; 4]; 3], bone: u32, unused: [u32; 3] }
    Material { uv_min: [f32; 2], uv_extent: [f32; 2], texture: u32, max_mip: f32, alpha_cutoff: f32, flags: u32 }
    Cluster {
        vertices_address: u32,
        vertex_count: u32,
        triangles_address: u32,
        triangle_count: u32,
        per_vertex: u32,
        per_triangle: u32,
        facing: u32,
    }
    Page { model_address: u32, first_count: u32, count_stride: u32, level_count: u32 }
}

/// Appends records to the tables, each padded to whole words, and returns the first one's address.
pub(crate) fn push_records<T: Pod>(
    tables: &mut Vec<Word>,
    records: impl IntoIterator<Item = T>,
) -> u32 {
    let address = tables.len() as u32;
    for record in records {
        let start = tables.len();
        tables.resize(start + size_of::<T>().div_ceil(size_of::<Word>()), [0; 4]);
        bytemuck::cast_slice_mut(&mut tables[start..])[..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(&record));
    }
    address
}

#[cfg(test)]
mod tests {
    use wgpu::naga::{self, Expression, Literal, TypeInner};

    pub struct Layout {
        pub name: &'static str,
        pub size: usize,
        pub offsets: &'static [(&'static str, usize)],
    }

    fn modules() -> Vec<naga::Module> {
        use throng_shaders::*;
        let parse = |source| {
            naga::front::wgsl::parse_str(source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
        };
        [BLEND, CULL, COMPACT, PLAN, DRAW, RASTER, SHADE, JOIN, PYRAMID, CAPTURE, PREFIX_SUM, PATCH]
            .map(parse)
            .into()
    }

    #[test]
    fn structs_and_constants_match_the_shaders() {
        let modules = modules();
        for layout in super::LAYOUTS {
            let mut types = modules.iter().flat_map(|module| module.types.iter());
            let (_, found) =
                types.find(|(_, ty)| ty.name.as_deref() == Some(layout.name)).expect(layout.name);
            let TypeInner::Struct { members, span } = &found.inner else {
                panic!("{}", layout.name)
            };
            let offsets = members
                .iter()
                .map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
            let used = |(name, _): &(&str, usize)| *name != "unused";
            assert_eq!(
                offsets.filter(used).collect::<Vec<_>>(),
                layout.offsets.iter().copied().filter(used).collect::<Vec<_>>()
            );
            assert_eq!(*span as usize, layout.size, "{}", layout.name);
        }
        for &(name, value) in super::CONSTANTS {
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

    #[test]
    fn the_baked_vertex_is_what_the_shaders_unpack() {
        use std::mem::offset_of;
        use throng_asset::data::Vertex;
        let offsets = [
            offset_of!(Vertex, part),
            offset_of!(Vertex, team_weight),
            offset_of!(Vertex, bones),
            offset_of!(Vertex, weights),
            offset_of!(Vertex, uv),
            offset_of!(Vertex, color),
            offset_of!(Vertex, normal_and_material),
            size_of::<Vertex>(),
        ];
        assert_eq!(offsets, [6, 7, 8, 16, 20, 24, 28, 32]);
    }
}
