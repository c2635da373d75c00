//! The model that calibration draws: a tube that bends, with two weights a vertex. Each ring of
//! quads has vertices of its own, since seams give real models about one for each triangle.

use glam::{Affine3A, Vec3};
use throng_asset::Model;
use throng_asset::data::{
    BoneData, BoneMatrix, DrawRange, Facing, Frame, LevelData, LocalPose, MaterialData, Metadata,
    ModelData, NodeData, Span, Vertex,
};

const SIDES: u32 = 8;
const RINGS: u32 = 8;
const BONES: u16 = 8;
pub(super) const TRIANGLES: u32 = 2 * SIDES * RINGS;
/// The tube is 2 long, and its quads are square.
pub(super) const EDGE: f32 = 2.0 / RINGS as f32;

pub(super) fn probe_model() -> Model {
    let radius = EDGE / 2.0 / (std::f32::consts::PI / SIDES as f32).sin();
    let vertices = (1..=2 * RINGS)
        .map(|edge| edge / 2)
        .flat_map(|ring| (0..SIDES).map(move |side| (ring, side)))
        .map(|(ring, side)| {
            let normal = Vec3::X.rotate_y(std::f32::consts::TAU * side as f32 / SIDES as f32);
            let mut vertex = Vertex { color: [255; 4], ..Vertex::default() };
            vertex.set_bind_position(normal * radius + Vec3::Y * (ring as f32 * EDGE - 1.0));
            vertex.set_normal(normal);
            vertex
                .set_influences(&[(ring as u16 % BONES, 0.6), ((ring as u16 + 1) % BONES, 0.4)], 2);
            vertex
        });
    let indices = (0..SIDES * RINGS).flat_map(|quad| {
        let here = quad + quad / SIDES * SIDES;
        let beside = here - here % SIDES + (here + 1) % SIDES;
        [here, beside, here + SIDES, beside, beside + SIDES, here + SIDES]
    });
    let level = LevelData {
        vertices: Span { first: 0, count: 2 * SIDES * RINGS },
        draws: vec![DrawRange {
            facing: Facing::Front,
            indices: Span { first: 0, count: 3 * TRIANGLES },
        }],
        weights: 2,
        ..LevelData::default()
    };
    let data = ModelData {
        meta: Metadata {
            name: "calibration".into(),
            rest_bounds: [[-radius, -1.0, -radius], [radius, 1.0, radius]],
            rest_radius: 1.0 + radius,
            pose_scale: 1.0,
            nodes: vec![NodeData { name: String::new(), parent: None, rest: LocalPose::IDENTITY }],
            bones: vec![BoneData { node: 0, node_from_bind: Affine3A::IDENTITY }; BONES.into()],
            parts: vec![String::new()],
            levels: vec![level],
            materials: vec![MaterialData::default()],
            ..Metadata::default()
        },
        vertices: vertices.collect(),
        indices: indices.collect(),
        frames: vec![Frame::default()],
        matrices: (0..BONES)
            .map(|bone| BoneMatrix::from_affine(&Affine3A::from_rotation_z(0.01 * f32::from(bone))))
            .collect(),
        ..ModelData::default()
    };
    Model::from_data(data).expect("the tube is a valid model")
}
