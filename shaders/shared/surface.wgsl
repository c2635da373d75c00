// From a vertex to a lit pixel. Both rasterisers share all of it.

// The target does not encode sRGB itself.
override ENCODE_SRGB: bool = false;

struct SurfaceVertex {
    clip_position: vec4<f32>,
    normal: vec3<f32>,
    color: vec4<f32>,
    uv: vec2<f32>,
}

fn unpack_look_color(packed: u32) -> vec3<f32> {
    let root = vec3<f32>((vec3(packed) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
    return root * root;
}

fn linear_from_srgb(encoded: vec3<f32>) -> vec3<f32> {
    return select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045));
}

fn srgb_from_linear(light: vec3<f32>) -> vec3<f32> {
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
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

fn surface_vertex(model_address: u32, unit: Unit, look: Look, vertex: Vertex) -> SurfaceVertex {
    let rows = skin(load_rig(model_address), unit.pose, vertex);

    // Cofactors keep normals upright under uneven scale.
    let cofactors = mat3x3(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let normal = bind_normal(vertex) * cofactors * sign(dot(rows[0].xyz, cofactors[0]));

    let stored = unpack4x8unorm(vertex.surface.z);
    var color = linear_from_srgb(stored.rgb) * unpack_look_color(look.tint);
    let team_weight = unpack4x8unorm(vertex.shape.y).w;
    if team_weight > 0.0 {
        let own = load_model_info(model_address).team_color.rgb;
        color *= mix(vec3(1.0), select(own, unpack_look_color(look.team_color), look.team_color >= HAS_TEAM_COLOR), team_weight);
    }
    return SurfaceVertex(
        view.clip_from_relative * vec4(relative_position(unit, rows, vertex), 1.0),
        rotate(unit.relative_from_pose.rotation, normalize_or_zero(normal)),
        vec4(color, stored.a),
        unpack2x16unorm(vertex.surface.y),
    );
}

fn light_surface(albedo: vec3<f32>, normal: vec3<f32>, front_facing: bool) -> vec4<f32> {
    let facing_sun = dot(normalize_or_zero(normal), frame.to_sun) * select(-1.0, 1.0, front_facing);
    let light = albedo * (frame.ambient_color + frame.sun_color * max(facing_sun, 0.0));
    if ENCODE_SRGB {
        return vec4(srgb_from_linear(light), 1.0);
    }
    return vec4(light, 1.0);
}
