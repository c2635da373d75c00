// From a baked vertex to what is interpolated over a triangle. Both rasterisers share it.

import package::abi::frame::NONE;
import package::abi::instance::Look;
import package::abi::model::{Rig, Vertex, Wardrobe};
import package::abi::pose::Pose;
import package::lib::math::{linear_from_srgb, normalize_or_zero};
import package::lib::placement::rotate;
import package::public::lighting::ThrongVertex;
import package::public::material::throng_displace;
import package::resident::dress::{VARIETY, load_dress, load_wardrobe, vertex_color};
import package::resident::instances::{load_user_data, looks, team_color_of, unpack_look_color};
import package::resident::morph::bind_point;
import package::resident::poses::pose_frames;
import package::resident::skin::{Instance, load_instance, load_previous_instance, relative_position, skin};
import package::resident::tables::{load_clip, load_model_info, load_rig, pose_center};
import package::views::view::view;

// Vertices are skinned a second time, as they were a frame ago.
override TRACKS_MOTION: bool = false;
// And once more, at rest.
override FINDS_MODEL_POSITION: bool = false;

struct SurfaceVertex {
    clip_position: vec4<f32>,
    from_eye: vec3<f32>,
    previous_from_eye: vec3<f32>,
    normal: vec3<f32>,
    color: vec4<f32>,
    uv: vec2<f32>,
    // On a LOD without UVs, these take their place.
    region_weights: vec4<f32>,
    model_position: vec3<f32>,
}

// What all vertices of a unit share.
struct DrawnInstance {
    slot: u32,
    model_address: u32,
    rig: Rig,
    look: Look,
    wardrobe: Wardrobe,
    // Of its dress.
    choices: u32,
    now: Instance,
    before: Instance,
}

fn load_drawn_instance(slot: u32, model_address: u32) -> DrawnInstance {
    let rig = load_rig(model_address);
    var instance = DrawnInstance(slot, model_address, rig, looks[slot], load_wardrobe(rig), load_dress(rig, slot).x, load_instance(slot, rig, view.eye), Instance());
    if TRACKS_MOTION {
        instance.before = load_previous_instance(slot, rig, view.eye);
    }
    return instance;
}

struct PosedVertex {
    from_eye: vec3<f32>,
    normal: vec3<f32>,
}

fn pose_vertex(slot: u32, rig: Rig, instance: Instance, vertex: Vertex) -> PosedVertex {
    let point = bind_point(rig, instance.pose, instance.controls, vertex);
    let rows = skin(rig, instance.pose, vertex);
    // Cofactors keep normals upright under uneven scale.
    let cofactors = mat3x3(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let posed_normal = point.normal * cofactors * sign(dot(rows[0].xyz, cofactors[0]));
    let normal = rotate(instance.relative_from_pose.rotation, normalize_or_zero(posed_normal));
    let from_eye = relative_position(instance, rows, point);
    let unit_center = view.eye + instance.relative_from_pose.position;
    return PosedVertex(from_eye + throng_displace(ThrongVertex(view.eye + from_eye, normal, unit_center, load_user_data(slot), slot)), normal);
}

fn rest_position(instance: DrawnInstance, vertex: Vertex) -> vec3<f32> {
    let rest = Pose(load_clip(load_model_info(instance.model_address), 0u).frames_address, 0u);
    let point = bind_point(instance.rig, rest, NONE, vertex);
    return pose_center(pose_frames(rest)) + point.position * skin(instance.rig, rest, vertex) * instance.rig.pose_scale;
}

fn surface_vertex(instance: DrawnInstance, vertex: Vertex) -> SurfaceVertex {
    let posed = pose_vertex(instance.slot, instance.rig, instance.now, vertex);
    var previous_from_eye = vec3(0.0);
    if TRACKS_MOTION {
        previous_from_eye = pose_vertex(instance.slot, instance.rig, instance.before, vertex).from_eye;
    }
    var model_position = vec3(0.0);
    if FINDS_MODEL_POSITION {
        model_position = rest_position(instance, vertex);
    }
    let stored = vertex_color(instance.wardrobe, instance.choices, vertex);
    // Where there may be regions, the tint waits until they have their colours.
    var color = linear_from_srgb(stored.rgb) * select(unpack_look_color(instance.look.tint), vec3(1.0), VARIETY);
    let team_weight = unpack4x8unorm(vertex.shape.y).w;
    if team_weight > 0.0 {
        color *= mix(vec3(1.0), team_color_of(instance.look, instance.model_address), team_weight);
    }
    let clip_position = view.clip_from_relative * vec4(posed.from_eye, 1.0);
    let uv = unpack2x16unorm(vertex.surface.y);
    let region_weights = select(vec4(0.0), unpack4x8unorm(vertex.surface.y), VARIETY);
    return SurfaceVertex(clip_position, posed.from_eye, previous_from_eye, posed.normal, vec4(color, stored.a), uv, region_weights, model_position);
}
