//! A tiny model with known motion, for tests that need no baker.

use glam::{Affine3A, Quat, Vec3};

use crate::Model;
use crate::data::{
    BoneData, BoneMatrix, Channel, ClipData, DrawRange, EventData, Facing, Frame, LevelData,
    LocalPose, MaskData, MaterialData, Metadata, ModelData, MorphData, MorphDelta, NodeData,
    OutfitData, OutfitOption, RegionData, RootKey, RotationKey, SkinData, SocketData, Span,
    TextureData, TextureRef, Track, Vertex, Wrap, linear_from_srgb8,
};

const FRAMES_PER_CLIP: usize = 33;

/// A white post with a team-coloured arm that turns about Z, one unit above the origin.
///
/// The post is a box from y = 0 to 1, the arm a box from y = 1 to 2, each 0.4 wide and a part of
/// its own. The socket `tip` is at the arm's end. Level 1 is the same with an error of 2%, and
/// level 2 is the post alone with an error of 10%. The mask `upper` holds the joint `arm` alone.
///
/// | Clip | Keys | Arm's angle in radians | Events |
/// |-|-|-|-|
/// | `wave` | 0 to 1 s, loop | `sin(2 pi t)` | `begin` 0, `step` 0.25, `step` 0.75, `end` 1 |
/// | `bow` | 0 to 2 s, once | `0.75 t` | `begin` 0, `hit` 0.5, `end` 2 |
/// | `late` | 0.5 to 1.5 s, loop | `sin(2 pi (t - 0.5))` | `step` 1 |
/// | `still` | at 0 s, once | 1 | `begin` 0 |
/// | `march` | 0 to 1 s, loop | 0, travelling 2 along +Z | |
/// | `circle` | 0 to 1 s, loop | 0, on a quarter circle of radius 1 towards +X | |
pub fn post() -> Model {
    Model::from_data(post_data()).expect("the test model is valid")
}

/// The contents of [`post`].
pub fn post_data() -> ModelData {
    // Bind space is model space lowered by one unit.
    let lower = Affine3A::from_translation(Vec3::Y);
    let node = |name: &str, parent: Option<u32>, translation: Vec3| NodeData {
        name: name.into(),
        parent,
        rest: LocalPose { translation, ..LocalPose::IDENTITY },
    };
    let mut data = ModelData {
        meta: Metadata {
            name: "post".into(),
            rest_bounds: [[-0.2, 0.0, -0.2], [0.2, 2.0, 0.2]],
            rest_radius: 1.05,
            pose_scale: 1.0,
            team_color: [1.0; 3],
            nodes: vec![node("post", None, Vec3::ZERO), node("arm", Some(0), Vec3::Y)],
            bones: vec![
                BoneData { node: 0, node_from_bind: lower },
                BoneData { node: 1, node_from_bind: Affine3A::IDENTITY },
            ],
            parts: vec!["post".into(), "arm".into()],
            materials: vec![MaterialData::default()],
            sockets: vec![SocketData {
                name: "tip".into(),
                node: 1,
                node_from_socket: lower,
                bone: 1,
                bind_from_socket: lower,
            }],
            masks: vec![MaskData { name: "upper".into(), weights: vec![0.0, 1.0] }],
            ..Metadata::default()
        },
        ..ModelData::default()
    };
    for (parts, error) in [(2, 0.0), (2, 0.02), (1, 0.1)] {
        push_level(&mut data, parts, error);
    }
    push_frame(&mut data, 0.0, 0.0);

    let wave: fn(f32) -> f32 = |share| (share * std::f32::consts::TAU).sin();
    let steps = [("begin", 0.0), ("step", 0.25), ("step", 0.75), ("end", 1.0)];
    push_clip(&mut data, "wave", [0.0, 1.0], wave, &steps).looping = true;
    push_clip(
        &mut data,
        "bow",
        [0.0, 2.0],
        |share| 1.5 * share,
        &[("begin", 0.0), ("hit", 0.5), ("end", 2.0)],
    );
    push_clip(&mut data, "late", [0.5, 1.5], wave, &[("step", 1.0)]).looping = true;
    push_clip(&mut data, "still", [0.0, 0.0], |_| 1.0, &[("begin", 0.0)]);
    push_travel(&mut data, "march", |share| RootKey { travel: [0.0, 0.0, 2.0 * share], yaw: 0.0 });
    push_travel(&mut data, "circle", |share| {
        let yaw = share * std::f32::consts::FRAC_PI_2;
        RootKey { travel: [1.0 - yaw.cos(), 0.0, yaw.sin()], yaw }
    });
    data
}

/// [`post`] with two morph targets. `slide` moves the arm 1 along its own +Z, and `bow` takes it from 0
/// to 1. `wide` moves the post's right side out by 1 and tilts its normals up. A game can set both.
pub fn morphing_post_data() -> ModelData {
    let mut data = post_data();
    data.meta.morph_controls = vec!["slide".into(), "wide".into()];
    data.meta.morphs = Vec::from([(1, 0), (0, 1)].map(|(node, control)| MorphData {
        node,
        control: Some(control),
        default: 0.0,
        range: [0.0, 1.0],
    }));
    let delta = |(index, vertex): (usize, &Vertex)| match vertex.part {
        1 => Some(MorphDelta::new(index, 0, [Vec3::Z, Vec3::ZERO])),
        _ => {
            (vertex.bind_position().x > 0.0).then(|| MorphDelta::new(index, 1, [Vec3::X, Vec3::Y]))
        }
    };
    data.morph_deltas = data.vertices.iter().enumerate().filter_map(delta).collect();
    data.morph_weights = vec![0.0; 2 * data.frames.len()];
    for (index, frame) in data.meta.clips[1].frames.range().enumerate() {
        data.morph_weights[2 * frame] = share_of_frame(index);
    }
    data.meta.rest_radius = 1.7;
    for clip in &mut data.meta.clips {
        (clip.bounds[1], clip.radius) = ([1.2, 2.05, 1.2], 1.7);
    }
    data
}

/// [`post`] with regions, skins and an outfit, and no team weight. Level 0 is textured, and the
/// others have the same weights in their vertices.
///
/// | | |
/// |-|-|
/// | Region `team` | The arm, whose material is `sleeve`. It has no palette. |
/// | Region `trim` | The post, whose material is `wood`, by a map. Its palette is green and yellow. |
/// | Skin `default` | The arm is red, and the post white. |
/// | Skin `night` | The arm is blue, and the post is metal and grey, 128 in sRGB. |
/// | Outfit `top` | `arm`, or `none` |
pub fn varied_post_data() -> ModelData {
    let mut data = post_data();
    let colors = [[[255; 4], [255, 0, 0, 255]], [[128, 128, 128, 255], [0, 0, 255, 255]]];
    let weights = [[0, 255, 0, 0], [255, 0, 0, 0]];
    for (index, vertex) in data.vertices.iter_mut().enumerate() {
        let part = usize::from(vertex.part);
        (vertex.color, vertex.team_weight) = (colors[0][part], 0);
        vertex.set_material(part);
        if !data.meta.levels[0].vertices.range().contains(&index) {
            vertex.set_region_weights(weights[part]);
        }
    }
    let meta = &mut data.meta;
    meta.levels[0].textured = true;
    meta.textures =
        vec![TextureData::new([1, 1], false, Span::append(&mut data.texels, &weights[..1]))];
    let map = TextureRef { texture: 0, wrap: [Wrap::Clamp; 2], nearest: false, max_mip: 0 };
    let material = |name: &str, region_weights, region_texture| MaterialData {
        name: name.into(),
        region_weights,
        region_texture,
        ..MaterialData::default()
    };
    meta.materials =
        vec![material("wood", [255, 255, 0, 0], Some(map)), material("sleeve", weights[1], None)];
    let mut materials = meta.materials.clone();
    (materials[0].metallic, materials[0].mean.metallic) = (1.0, 1.0);
    let vertex_colors = data.vertices.iter().map(|it| colors[1][usize::from(it.part)]).collect();
    meta.skins = vec![SkinData { name: "night".into(), materials, vertex_colors }];
    let region = |name: &str, part: usize, palette: &[[u8; 3]]| {
        let painted = colors.map(|skin| {
            let [red, green, blue, _] = skin[part].map(linear_from_srgb8);
            [red, green, blue, red.max(green).max(blue)]
        });
        RegionData { name: name.into(), colors: palette.into(), painted: painted.into() }
    };
    meta.regions = vec![region("team", 1, &[]), region("trim", 0, &[[0, 255, 0], [255, 255, 0]])];
    let options = [("arm", vec![1]), ("none", vec![])]
        .map(|(name, parts)| OutfitOption { name: name.into(), parts });
    meta.outfits = vec![OutfitData { name: "top".into(), options: options.into() }];
    data
}

/// A post with no clips whose nodes are a leg, under a `root` that halves it: `hips` 1 up, a `thigh`
/// beside that, a `knee` halfway down and 0.1 forwards, and a `foot` 0.1 up. The hips move the post,
/// and the foot the arm and the socket.
pub fn leg_data() -> ModelData {
    let mut data = post_data();
    let offsets = [
        ("root", Vec3::ZERO),
        ("hips", Vec3::Y * 2.0),
        ("thigh", Vec3::X * 0.4),
        ("knee", Vec3::new(0.0, -0.9, 0.2)),
        ("foot", Vec3::new(0.0, -0.9, -0.2)),
    ];
    let node = |((name, translation), index): ((&str, Vec3), u32)| NodeData {
        name: name.into(),
        parent: index.checked_sub(1),
        rest: LocalPose {
            translation,
            scale: Vec3::splat(if index == 0 { 0.5 } else { 1.0 }),
            ..LocalPose::IDENTITY
        },
    };
    let meta = &mut data.meta;
    (meta.name, meta.nodes) = ("leg".into(), offsets.into_iter().zip(0..).map(node).collect());
    (meta.clips, meta.masks) = Default::default();
    for (bone, node) in [(0, 1), (1, 4)] {
        let model_from_node = data.model_from_node(node, |it| data.meta.nodes[it].rest);
        let node_from_bind = model_from_node.inverse() * Affine3A::from_translation(Vec3::Y);
        data.meta.bones[bone] = BoneData { node: node as u32, node_from_bind };
    }
    let socket = &mut data.meta.sockets[0];
    (socket.node, socket.node_from_socket) =
        (4, data.meta.bones[1].node_from_bind * socket.bind_from_socket);
    data
}

fn push_level(data: &mut ModelData, parts: u8, error: f32) {
    let (first_vertex, first_index) = (data.vertices.len(), data.indices.len());
    for part in 0..parts {
        let middle = Vec3::Y * (f32::from(part) - 0.5);
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [normal, across, up] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
            let base = (data.vertices.len() - first_vertex) as u32;
            data.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| base + corner));
            for (u, v) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
                let mut vertex =
                    Vertex { part, team_weight: part * 255, color: [255; 4], ..Vertex::default() };
                let corner = (normal + across * u) * sign + up * v;
                vertex.set_bind_position(middle + corner * Vec3::new(0.2, 0.5, 0.2));
                vertex.set_normal(normal * sign);
                vertex.set_influences(&[(u16::from(part), 1.0)], 1);
                data.vertices.push(vertex);
            }
        }
    }
    data.meta.levels.push(LevelData {
        vertices: Span::new(first_vertex..data.vertices.len()),
        draws: vec![DrawRange {
            facing: Facing::Front,
            indices: Span::new(first_index..data.indices.len()),
        }],
        weights: 1,
        error,
        area: f32::from(parts) / 2.0,
        color: [1.0; 3],
        ..LevelData::default()
    });
}

fn push_frame(data: &mut ModelData, time: f32, angle: f32) {
    data.frames.push(Frame { center: Vec3::Y.into(), time });
    let matrices = [Affine3A::IDENTITY, Affine3A::from_rotation_z(angle)];
    data.matrices.extend(matrices.iter().map(BoneMatrix::from_affine));
}

fn push_clip<'a>(
    data: &'a mut ModelData,
    name: &str,
    [start, duration]: [f32; 2],
    angle_at_share: fn(f32) -> f32,
    events: &[(&str, f32)],
) -> &'a mut ClipData {
    let (first_frame, first_key) = (data.frames.len(), data.rotation_keys.len());
    for index in 0..if duration > start { FRAMES_PER_CLIP } else { 1 } {
        let share = share_of_frame(index);
        let (time, angle) = (start + (duration - start) * share, angle_at_share(share));
        push_frame(data, time, angle);
        data.rotation_keys.push(RotationKey::new(time, Quat::from_rotation_z(angle)));
    }
    let event = |(index, &(name, time)): (usize, &(&str, f32))| EventData {
        name: name.into(),
        time,
        int: index as i64,
        float: time,
        string: name.to_uppercase(),
    };
    data.meta.clips.push_mut(ClipData {
        name: name.into(),
        start,
        duration,
        frames: Span::new(first_frame..data.frames.len()),
        tracks: vec![Track {
            node: 1,
            channel: Channel::Rotation,
            keys: Span::new(first_key..data.rotation_keys.len()),
        }],
        events: events.iter().enumerate().map(event).collect(),
        bounds: [[-1.05, 0.0, -0.2], [1.05, 2.05, 0.2]],
        radius: 1.05,
        ..ClipData::default()
    })
}

fn push_travel(data: &mut ModelData, name: &str, root_at_share: fn(f32) -> RootKey) {
    let first = data.root_keys.len();
    data.root_keys.extend((0..FRAMES_PER_CLIP).map(share_of_frame).map(root_at_share));
    let root_keys = Span::new(first..data.root_keys.len());
    let clip = push_clip(data, name, [0.0, 1.0], |_| 0.0, &[]);
    (clip.looping, clip.root_keys) = (true, root_keys);
}

fn share_of_frame(index: usize) -> f32 {
    index as f32 / (FRAMES_PER_CLIP - 1) as f32
}
