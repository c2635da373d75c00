//! Builds humanoids of many naming schemes and shapes.

use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::json;

use crate::support::Gltf;

/// Names of the hips, spine, chest, neck and head; and then of one side's collar, upper arm, forearm,
/// hand, thigh, shin, foot and toes, where `@` is L or R, `%` is l or r, and `&` is Left or Right.
pub const SCHEMES: [&str; 8] = [
    "mixamorig:Hips,mixamorig:Spine,mixamorig:Spine2,mixamorig:Neck,mixamorig:Head,mixamorig:&Shoulder,mixamorig:&Arm,\
     mixamorig:&ForeArm,mixamorig:&Hand,mixamorig:&UpLeg,mixamorig:&Leg,mixamorig:&Foot,mixamorig:&ToeBase",
    "pelvis,spine_01,spine_03,neck_01,head,clavicle_%,upperarm_%,lowerarm_%,hand_%,thigh_%,calf_%,foot_%,ball_%",
    "DEF-spine,DEF-spine.001,DEF-spine.003,DEF-spine.004,DEF-spine.006,DEF-shoulder.@,DEF-upper_arm.@,DEF-forearm.@,\
     DEF-hand.@,DEF-thigh.@,DEF-shin.@,DEF-foot.@,DEF-toe.@",
    "Bip01 Pelvis,Bip01 Spine,Bip01 Spine2,Bip01 Neck,Bip01 Head,Bip01 @ Clavicle,Bip01 @ UpperArm,Bip01 @ Forearm,\
     Bip01 @ Hand,Bip01 @ Thigh,Bip01 @ Calf,Bip01 @ Foot,Bip01 @ Toe0",
    "J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest,J_Bip_C_Neck,J_Bip_C_Head,J_Bip_@_Shoulder,J_Bip_@_UpperArm,\
     J_Bip_@_LowerArm,J_Bip_@_Hand,J_Bip_@_UpperLeg,J_Bip_@_LowerLeg,J_Bip_@_Foot,J_Bip_@_ToeBase",
    "hips,spine,chest,neck,head,collar.%,upperarm.%,lowerarm.%,wrist.%,upperleg.%,lowerleg.%,foot.%,toes.%",
    "Hips,Abdomen,Torso,Neck,Head,Shoulder.@,UpperArm.@,LowerArm.@,Hand.@,UpperLeg.@,LowerLeg.@,Foot.@,Toes.@",
    "n1,n2,n3,n4,n5,n6&x,n7&x,n8&x,n9&x,n10&x,n11&x,n12&x,n13&x",
];

/// Nodes of the left side. Those of the right are `RIGHT` further on.
pub const HIPS: usize = 1;
pub const HEAD: usize = 5;
pub const UPPER_ARM: usize = 7;
pub const FOREARM: usize = 8;
pub const HAND: usize = 9;
pub const THIGH: usize = 10;
pub const SHIN: usize = 11;
pub const FOOT: usize = 12;
pub const RIGHT: usize = 8;

#[derive(Clone, Copy)]
pub struct Humanoid {
    pub scheme: &'static str,
    pub thigh: f32,
    pub shin: f32,
    /// How far below a T the arms hang.
    pub droop_radians: f32,
    /// Whether each joint has axes of its own, and not the model's.
    pub has_odd_axes: bool,
    pub feet_hang_from_root: bool,
    /// Turns the whole body.
    pub turn: Quat,
}

impl Humanoid {
    /// In a T pose, with the model's axes at every joint.
    pub const PLAIN: Self = Self {
        scheme: SCHEMES[0],
        thigh: 0.45,
        shin: 0.45,
        droop_radians: 0.0,
        has_odd_axes: false,
        feet_hang_from_root: false,
        turn: Quat::IDENTITY,
    };

    /// Each joint's name, parent and position.
    fn joints(&self) -> Vec<(String, usize, Vec3)> {
        let (names, hip) = (Vec::from_iter(self.scheme.split(',')), 0.1 + self.thigh + self.shin);
        let mut joints = vec![("root".to_string(), 0, Vec3::ZERO)];
        for (index, height) in [0.05, 0.2, 0.4, 0.55, 0.65].into_iter().enumerate() {
            joints.push((names[index].into(), index, Vec3::Y * (hip + height)));
        }
        let along_arm = |length: f32| {
            vec3(0.18, hip + 0.5, 0.0)
                + Quat::from_rotation_z(-self.droop_radians) * Vec3::X * length
        };
        for (side, sign, at) in [("Left", 1.0, 0), ("Right", -1.0, RIGHT)] {
            let limbs = [
                (3, vec3(0.05, hip + 0.5, 0.0)),
                (at + 6, along_arm(0.0)),
                (at + UPPER_ARM, along_arm(0.3)),
                (at + FOREARM, along_arm(0.58)),
                (HIPS, vec3(0.1, hip, 0.0)),
                (at + THIGH, vec3(0.1, 0.1 + self.shin, 0.0)),
                (if self.feet_hang_from_root { 0 } else { at + SHIN }, vec3(0.1, 0.1, 0.0)),
                (at + FOOT, vec3(0.1, 0.02, 0.12)),
            ];
            for (name, (parent, position)) in names[5..].iter().zip(limbs) {
                let name = name
                    .replace('@', &side[..1])
                    .replace('%', &side[..1].to_lowercase())
                    .replace('&', side);
                joints.push((name, parent, position * vec3(sign, 1.0, 1.0)));
            }
        }
        joints
    }

    pub fn name(&self, joint: usize) -> String {
        self.joints().swap_remove(joint).0
    }

    /// With a triangle on each joint but the root.
    pub fn gltf(&self) -> Gltf {
        let json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]});
        let (mut gltf, mut placed) = (Gltf { json, binary: Vec::new() }, Vec::<Mat4>::new());
        let (mut corners, mut slots) = (Vec::new(), Vec::new());
        for (index, (name, parent, position)) in self.joints().into_iter().enumerate() {
            let odd = Quat::from_scaled_axis(
                vec3(0.7, -1.1, 0.4) * index as f32 * f32::from(self.has_odd_axes),
            );
            placed.push(Mat4::from_rotation_translation(odd, self.turn * position));
            let (_, rotation, translation) =
                (placed[parent].inverse() * placed[index]).to_scale_rotation_translation();
            let node = json!({"name": name, "rotation": rotation.to_array(), "translation": translation.to_array()});
            gltf.node((index > 0).then_some(parent), node);
            for offset in [Vec3::X, Vec3::NEG_X, Vec3::NEG_Y].into_iter().filter(|_| index > 0) {
                corners.push((self.turn * (position + 0.02 * offset)).to_array());
                slots.extend([index as u8, 0, 0, 0]);
            }
        }
        let attributes = json!({
            "POSITION": gltf.floats(&corners),
            "JOINTS_0": gltf.accessor(&slots, 5121, corners.len(), "VEC4"),
            "WEIGHTS_0": gltf.floats(&vec![[1.0, 0.0, 0.0, 0.0]; corners.len()]),
        });
        gltf.push("meshes", json!({"primitives": [{"attributes": attributes}]}));
        let binds =
            gltf.floats(&Vec::from_iter(placed.iter().map(|it| it.inverse().to_cols_array())));
        gltf.push(
            "skins",
            json!({"joints": Vec::from_iter(0..placed.len()), "inverseBindMatrices": binds}),
        );
        gltf.node(None, json!({"name": "body", "mesh": 0, "skin": 0}));
        gltf
    }
}

/// The plain humanoid with three clips of a second: `reach`, in the air and travelling 2 units;
/// `crouch`, on planted feet; and `walk`, on the spot at 0.8 units a second.
pub fn lender() -> Gltf {
    let mut gltf = Humanoid::PLAIN.gltf();
    let reach = gltf.clip("reach");
    gltf.key(reach, HIPS, "translation", &[(0.0, [0.0, 1.5, 0.0]), (1.0, [0.0, 1.5, 2.0])]);
    for (node, axis, radians) in [
        (HIPS, Vec3::Y, 0.4),
        (3, Vec3::X, 0.3),
        (UPPER_ARM, Vec3::Z, -1.2),
        (FOREARM, Vec3::Y, -1.0),
        (RIGHT + UPPER_ARM, Vec3::Y, 1.3),
        (THIGH, Vec3::X, -0.9),
        (SHIN, Vec3::X, 1.1),
        (RIGHT + THIGH, Vec3::X, 0.4),
    ] {
        gltf.turn(reach, node, axis, &[(0.0, 0.0), (1.0, radians)]);
    }

    let times = || (0..=30).map(|frame| frame as f32 / 30.0);
    let legs = |gltf: &mut Gltf, clip, side: usize, angles: &dyn Fn(f32) -> [f32; 3]| {
        for (index, node) in [THIGH, SHIN, FOOT].into_iter().enumerate() {
            gltf.turn(
                clip,
                side + node,
                Vec3::X,
                &Vec::from_iter(times().map(|time| (time, angles(time)[index]))),
            );
        }
    };
    let hips = |gltf: &mut Gltf, clip, radians: &dyn Fn(f32) -> f32| {
        let keys = times().map(|time| (time, [0.0, 0.15 + 0.9 * radians(time).cos(), 0.0]));
        gltf.key(clip, HIPS, "translation", &Vec::from_iter(keys));
    };
    let crouch = gltf.clip("crouch");
    hips(&mut gltf, crouch, &|time| time);
    [0, RIGHT]
        .into_iter()
        .for_each(|side| legs(&mut gltf, crouch, side, &|time| [-time, 2.0 * time, -time]));

    // A straight leg carries its foot back by 0.4 in half a second, while the other swings forward, bent.
    let swing = |time: f32| ((0.8 * (time % 0.5) - 0.2) / 0.9).asin();
    let walk = gltf.clip("walk");
    hips(&mut gltf, walk, &swing);
    for (side, start) in [(0, 0.0), (RIGHT, 0.5)] {
        legs(&mut gltf, walk, side, &|time| match (time + start) % 1.0 {
            phase if phase < 0.5 => [swing(phase), 0.0, -swing(phase)],
            phase => {
                let bend = -0.6 * (std::f32::consts::TAU * phase).sin();
                [-swing(phase) - bend, 2.0 * bend, swing(phase) - bend]
            }
        });
    }
    gltf
}
