//! Editing sockets.

use glam::Vec3;
use toml_edit::{InlineTable, Value};

use super::{Edited, RecipeEditor};
use crate::BakeError;
use crate::recipe::text::{self, Place, number};
use crate::recipe::{SocketOffset, find_name};

impl RecipeEditor {
    /// Names of the sockets, those found by their prefix included.
    pub fn sockets(&self) -> impl ExactSizeIterator<Item = &str> {
        self.state.sockets.iter().map(String::as_str)
    }

    /// Makes the node with this name a socket, unless there is a socket of that name.
    pub fn add_socket(&mut self, node_name: &str) -> Edited {
        if self.sockets().any(|socket| socket == node_name) {
            return Ok(());
        }
        let entry = InlineTable::from_iter([("node", node_name)]);
        self.edit(|text| text::push(text, Place::top("socket"), entry.into()))
    }

    /// Removes a socket that the recipe lists. One that is found by its prefix is an error.
    pub fn remove_socket(&mut self, name: &str) -> Edited {
        let Some(index) = self.socket_entry(name)? else {
            return Err(self.error(format!("{name:?} is a socket by `socket_prefix`; change that")));
        };
        self.edit(|text| text::remove(text, Place::top("socket"), index))
    }

    /// Where the socket with this name sits on its node, if there is such a socket.
    pub fn socket_offset(&self, name: &str) -> Option<SocketOffset> {
        let listed = self.socket_entry(name).ok()?;
        Some(listed.map(|entry| self.state.recipe.sockets[entry].offset()).unwrap_or_default())
    }

    /// Moves the socket with this name on its node.
    pub fn set_socket_offset(&mut self, name: &str, offset: SocketOffset) -> Edited {
        let (listed, next) = (self.socket_entry(name)?, self.state.recipe.sockets.len());
        let vector = |vector: Vec3| Value::from_iter(vector.to_array().map(number));
        let fields = |offset: SocketOffset| {
            [
                ("translation", vector(offset.translation)),
                ("rotation", vector(offset.rotation_degrees)),
                ("scale", number(offset.scale)),
                ("axes", if offset.uses_model_axes { "model" } else { "node" }.into()),
            ]
        };
        let before = fields(self.socket_offset(name).unwrap_or_default());
        let mut changed = std::iter::zip(fields(offset), before)
            .filter(|(new, old)| new.1.to_string() != old.1.to_string());
        self.edit(|text| {
            let text = match listed {
                Some(_) => text::with_brackets(text, Place::top("socket"))?,
                None => text::push(
                    text,
                    Place::top("socket"),
                    InlineTable::from_iter([("node", name)]).into(),
                )?,
            };
            changed.try_fold(text, |text, ((key, value), _)| {
                text::set(&text, Place::in_list("socket", listed.unwrap_or(next), key), value)
            })
        })
    }

    /// The index of a socket's entry, unless it is found by its prefix.
    fn socket_entry(&self, name: &str) -> Result<Option<usize>, BakeError> {
        let known = self.state.sockets.iter().map(String::as_str);
        find_name("socket", name, known).map_err(|unknown| self.error(unknown))?;
        Ok(self.state.recipe.sockets.iter().position(|entry| entry.name() == name))
    }
}
