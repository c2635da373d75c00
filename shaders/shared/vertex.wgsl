// From a baked vertex to what is interpolated over a triangle. Both rasterisers share it.

@group(0) @binding(9) var<storage, read> unit_numbers: array<vec4<f32>>;

// Vertices are skinned a second time, as they were a frame ago.
override TRACKS_MOTION: bool = false;

struct SurfaceVertex {
    clip_position: vec4<f32>,
    from_eye: vec3<f32>,
    previous_from_eye: vec3<f32>,
    normal: vec3<f32>,
    color: vec4<f32>,
    uv: vec2<f32>,
}

// What all vertices of a unit share.
struct DrawnUnit {
    slot: u32,
    model_address: u32,
    rig: Rig,
    look: Look,
    now: Unit,
    before: Unit,
}

fn load_drawn_unit(slot: u32, model_address: u32) -> DrawnUnit {
    let rig = load_rig(model_address);
    var unit = DrawnUnit(slot, model_address, rig, looks[slot], load_unit(slot, rig, view.eye), Unit());
    if TRACKS_MOTION {
        unit.before = load_previous_unit(slot, rig, view.eye);
    }
    return unit;
}

// The buffer is short until a game sets some, and never reaches scattered models.
fn load_user_data(slot: u32) -> vec4<f32> {
    let last = arrayLength(&unit_numbers) - 1u;
    return select(vec4(0.0), unit_numbers[min(slot, last)], slot <= last);
}

fn unpack_look_color(packed: u32) -> vec3<f32> {
    let root = vec3<f32>((vec3(packed) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
    return root * root;
}

fn team_color_of(look: Look, model_address: u32) -> vec3<f32> {
    return select(load_model_info(model_address).team_color.rgb, unpack_look_color(look.team_color), look.team_color >= HAS_TEAM_COLOR);
}

fn linear_from_srgb(encoded: vec3<f32>) -> vec3<f32> {
    return select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045));
}

fn bind_normal(vertex: Vertex) -> vec3<f32> {
    let folded = vec2<f32>((vec2(vertex.surface.w) >> vec2(0u, 10u)) & vec2(1023u)) / 511.0 - 1.0;
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    return vec3(folded - select(vec2(-1.0), vec2(1.0), folded >= vec2(0.0)) * max(-z, 0.0), z);
}

// A joint scaled to nothing leaves no direction, which must not become NaN.
fn normalize_or_zero(v: vec3<f32>) -> vec3<f32> {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

struct PosedVertex {
    from_eye: vec3<f32>,
    normal: vec3<f32>,
}

fn pose_vertex(slot: u32, rig: Rig, unit: Unit, vertex: Vertex) -> PosedVertex {
    let rows = skin(rig, unit.pose, vertex);
    // Cofactors keep normals upright under uneven scale.
    let cofactors = mat3x3(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let posed_normal = bind_normal(vertex) * cofactors * sign(dot(rows[0].xyz, cofactors[0]));
    let normal = rotate(unit.relative_from_pose.rotation, normalize_or_zero(posed_normal));
    let from_eye = relative_position(unit, rows, vertex);
    let unit_center = view.eye + unit.relative_from_pose.position;
    return PosedVertex(from_eye + throng_displace(ThrongVertex(view.eye + from_eye, normal, unit_center, load_user_data(slot), slot)), normal);
}

fn surface_vertex(unit: DrawnUnit, vertex: Vertex) -> SurfaceVertex {
    let posed = pose_vertex(unit.slot, unit.rig, unit.now, vertex);
    var previous_from_eye = vec3(0.0);
    if TRACKS_MOTION {
        previous_from_eye = pose_vertex(unit.slot, unit.rig, unit.before, vertex).from_eye;
    }
    let stored = unpack4x8unorm(vertex.surface.z);
    var color = linear_from_srgb(stored.rgb) * unpack_look_color(unit.look.tint);
    let team_weight = unpack4x8unorm(vertex.shape.y).w;
    if team_weight > 0.0 {
        color *= mix(vec3(1.0), team_color_of(unit.look, unit.model_address), team_weight);
    }
    let clip_position = view.clip_from_relative * vec4(posed.from_eye, 1.0);
    return SurfaceVertex(clip_position, posed.from_eye, previous_from_eye, posed.normal, vec4(color, stored.a), unpack2x16unorm(vertex.surface.y));
}
