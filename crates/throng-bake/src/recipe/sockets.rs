//! A recipe's `[[socket]]` entries: reading them, and finding every socket of a source.

use glam::{DAffine3, DVec3, Vec3};

use super::parse::positive;
use super::table::{Located, Parsed, Value};
use super::{Recipe, find_name};
use crate::parts::unique_names;
use crate::portable::turn_about;
use crate::source::{Socket, Source, model_from_nodes};
use crate::transform::{largest_scale, try_inverse};
use crate::{BakeError, BakeErrorKind, BakeOptions};

/// Where a socket sits on its node, for a [`RecipeEditor`](super::RecipeEditor).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SocketOffset {
    /// In the baked model's units.
    pub translation: Vec3,
    /// About X, then Y, then Z.
    pub rotation_degrees: Vec3,
    /// Above 0.
    pub scale: f32,
    /// Whether these start from the model's axes and scale in the rest pose, and not from the node's.
    pub uses_model_axes: bool,
}

impl Default for SocketOffset {
    /// The node itself.
    fn default() -> Self {
        Self {
            translation: Vec3::ZERO,
            rotation_degrees: Vec3::ZERO,
            scale: 1.0,
            uses_model_axes: false,
        }
    }
}

pub(super) struct SocketEntry {
    node: Located<String>,
    name: Option<String>,
    translation: DVec3,
    rotation_degrees: DVec3,
    scale: f64,
    uses_model_axes: bool,
}

impl SocketEntry {
    pub fn parse(value: Value<'_>) -> Parsed<Self> {
        let plain = |node| Self {
            node,
            name: None,
            translation: DVec3::ZERO,
            rotation_degrees: DVec3::ZERO,
            scale: 1.0,
            uses_model_axes: false,
        };
        if value.is_string() {
            return value.name().map(plain);
        }
        let table = value.table(&["node", "name", "translation", "rotation", "scale", "axes"])?;
        let name = table.optional("name", Value::name)?;
        let axes = |value: Value<'_>| value.choice(&[("node", false), ("model", true)]);
        Ok(Self {
            node: table
                .optional("node", Value::name)?
                .or(name.clone())
                .ok_or_else(|| table.error("needs `node`"))?,
            name: name.map(|name| name.value),
            translation: table.optional("translation", Value::vector)?.unwrap_or_default(),
            rotation_degrees: table.optional("rotation", Value::vector)?.unwrap_or_default(),
            scale: table.optional("scale", positive)?.unwrap_or(1.0),
            uses_model_axes: table.optional("axes", axes)?.unwrap_or(false),
        })
    }

    pub fn name(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.node.value)
    }

    pub fn offset(&self) -> SocketOffset {
        SocketOffset {
            translation: self.translation.as_vec3(),
            rotation_degrees: self.rotation_degrees.as_vec3(),
            scale: self.scale as f32,
            uses_model_axes: self.uses_model_axes,
        }
    }

    /// `model_scale` stands in for that of a node that is scaled away at rest.
    fn node_from_socket(&self, model_from_node: DAffine3, model_scale: f64) -> DAffine3 {
        let [x, y, z] = self.rotation_degrees.to_array().map(f64::to_radians);
        let mut own = DAffine3::from_scale_rotation_translation(
            DVec3::splat(self.scale),
            turn_about(DVec3::Z, z) * turn_about(DVec3::Y, y) * turn_about(DVec3::X, x),
            self.translation,
        );
        match try_inverse(DAffine3::from_mat3(model_from_node.matrix3)) {
            Some(node_from_model) if self.uses_model_axes => node_from_model * own,
            _ => {
                // An armature's own units are often a hundredth of the model's, and nobody sees them.
                own.translation /= Some(largest_scale(model_from_node.matrix3))
                    .filter(|&scale| scale > 0.0)
                    .unwrap_or(model_scale);
                own
            }
        }
    }
}

impl Recipe {
    /// Nodes with the prefix, then the recipe's sockets, then the options'.
    pub(super) fn sockets(
        &self,
        source: &Source,
        options: &BakeOptions,
    ) -> Result<Vec<Socket>, BakeError> {
        let nodes = &source.nodes;
        let names = nodes.iter().map(|node| node.name.as_str());
        let plain =
            |name: String, node: usize| Socket { name, node, node_from_socket: DAffine3::IDENTITY };
        let prefix = &self.socket_prefix;
        let prefixed = (0..nodes.len()).filter(|&node| {
            !prefix.is_empty() && nodes[node].in_scene && nodes[node].name.starts_with(prefix)
        });
        let unique = unique_names(prefixed.clone().map(|node| nodes[node].name.clone()));
        let mut sockets: Vec<Socket> =
            unique.into_iter().zip(prefixed).map(|(name, node)| plain(name, node)).collect();

        let rest = model_from_nodes(nodes, |node| nodes[node].rest.to_affine());
        let mut listed = Vec::new();
        for entry in &self.sockets {
            let node = self.find("node", &entry.node, names.clone())?;
            let name = entry.name();
            if name.is_empty() || listed.contains(&name) {
                let cause = format!(
                    "each socket needs a `name` of its own, and {name:?} is taken or empty"
                );
                return Err(self.error(entry.node.line, cause));
            }
            listed.push(name);
            let socket = Socket {
                name: name.into(),
                node,
                node_from_socket: entry.node_from_socket(rest[node], self.scale),
            };
            match sockets.iter_mut().find(|other| other.name == *name) {
                Some(prefixed) => *prefixed = socket,
                None => sockets.push(socket),
            }
        }
        for name in &options.sockets {
            if sockets.iter().all(|socket| socket.name != *name) {
                let node = find_name("node", name, names.clone()).map_err(|unknown| {
                    BakeErrorKind::Setting(format!("for a socket, {unknown}"))
                        .in_file(self.source_path())
                })?;
                sockets.push(plain(name.clone(), node));
            }
        }
        Ok(sockets)
    }
}
