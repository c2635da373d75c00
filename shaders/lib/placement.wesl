import package::public::transform::{ThrongTransform, throng_position, throng_rotation, throng_scale};

// A position, a uniform scale and a rotation.
struct Placement {
    position: vec3<f32>,
    scale: f32,
    rotation: vec4<f32>,
}

fn unpack_placement(transform: ThrongTransform) -> Placement {
    return Placement(throng_position(transform), throng_scale(transform), throng_rotation(transform));
}

fn rotate(rotation: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

fn place_offset(placement: Placement, offset: vec3<f32>) -> vec3<f32> {
    return rotate(placement.rotation, offset * placement.scale);
}

// Applies `b` first.
fn compose_rotations(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// Applies `inner` first.
fn compose(outer: Placement, inner: Placement) -> Placement {
    let rotation = compose_rotations(outer.rotation, inner.rotation);
    return Placement(outer.position + place_offset(outer, inner.position), outer.scale * inner.scale, rotation);
}

// Keeps a matrix's origin, volume, X axis and XY plane, as `Transform::from_affine` does.
fn placement_from_matrix(m: mat4x3<f32>) -> Placement {
    let across = cross(m[0], m[1]);
    let volume = abs(dot(across, m[2]));
    if volume < 1e-30 {
        return Placement(m[3], 0.0, vec4(0.0, 0.0, 0.0, 1.0));
    }
    let x = normalize(m[0]);
    let z = normalize(cross(x, m[1]));
    let y = cross(z, x);

    // Each of these is the quaternion times four of one of its components. The longest is exact.
    var longest = vec4(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z);
    var others = array(
        vec4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, longest.x),
        vec4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, longest.y),
        vec4(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, longest.z),
    );
    for (var i = 0; i < 3; i++) {
        if dot(others[i], others[i]) > dot(longest, longest) {
            longest = others[i];
        }
    }
    return Placement(m[3], pow(volume, 1.0 / 3.0), normalize(longest));
}

// Along the shorter arc.
fn slerp(a: vec4<f32>, b: vec4<f32>, share: f32) -> vec4<f32> {
    let cosine = dot(a, b);
    var shares = vec2(1.0 - share, share);
    // Closer than this, a straight line is within a millionth of a radian.
    if abs(cosine) < 0.9995 {
        shares = sin(shares * acos(abs(cosine)));
    }
    return normalize(a * shares.x + b * select(shares.y, -shares.y, cosine < 0.0));
}
