//! Sockets, and units that ride on them.

use glam::{Affine3A, Mat4};
use throng_asset::Model;

use crate::error::{CrowdError, Result};
use crate::flags::UnitBits;
use crate::state::SparseMap;
use crate::{Crowd, ModelId, Transform, UnitId};

/// Most carriers above any one unit. A sword held by a rider on a horse has two.
pub const MAX_ATTACHMENT_DEPTH: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub parent: usize,
    /// Index into the sockets of the parent's model.
    pub socket: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Attachments {
    /// By the attached unit's slot.
    pub links: SparseMap<Link>,
    /// By the parent's slot, oldest first.
    children: SparseMap<Vec<usize>>,
}

impl Attachments {
    pub fn children_of(&self, slot: usize) -> &[usize] {
        self.children.get(&slot).map_or(&[], Vec::as_slice)
    }

    /// Links in the longest chain below a unit.
    fn height(&self, slot: usize) -> usize {
        self.children_of(slot).iter().map(|&child| 1 + self.height(child)).max().unwrap_or(0)
    }
}

impl Crowd {
    /// Puts `unit` on a socket of `parent`, taking it off any other.
    ///
    /// Its transform becomes an offset from the socket, and starts as the identity. It takes the
    /// socket's position, rotation and mean scale, and goes on playing its own clips.
    pub fn attach(&mut self, unit: UnitId, parent: UnitId, socket: &str) -> Result<()> {
        let slot = self.state.slots.slot(unit)?;
        let link = self.find_socket(parent, socket)?;
        if self.self_and_ancestors(link.parent).any(|above| above == slot) {
            return Err(CrowdError::AttachmentCycle);
        }
        self.check_depth(link, self.state.attachments.height(slot))?;
        self.unlink(slot);
        self.link(slot, link);
        Ok(())
    }

    /// Spawns a unit on a socket of `parent`.
    pub fn spawn_attached(
        &mut self,
        model: ModelId,
        parent: UnitId,
        socket: &str,
    ) -> Result<UnitId> {
        let link = self.find_socket(parent, socket)?;
        self.check_depth(link, 0)?;
        let unit = self.spawn(model, Transform::IDENTITY)?;
        self.link(unit.index(), link);
        Ok(unit)
    }

    /// Takes a unit off its socket, if it is on one, and leaves it where it stands.
    pub fn detach(&mut self, unit: UnitId) -> Result<()> {
        self.detach_slot(self.state.slots.slot(unit)?);
        Ok(())
    }

    /// The unit and socket that a unit is attached to.
    pub fn parent(&self, unit: UnitId) -> Result<Option<(UnitId, &str)>> {
        let link = self.link_of(self.state.slots.slot(unit)?);
        Ok(link.map(|link| (self.state.slots.id(link.parent), self.socket_name(link))))
    }

    /// The unit at the top of a chain of attachments: the horse, for its rider's sword. A unit that
    /// is not attached gives itself.
    pub fn carrier(&self, unit: UnitId) -> Result<UnitId> {
        Ok(self.state.slots.id(self.carrier_slot(self.state.slots.slot(unit)?)))
    }

    pub(crate) fn carrier_slot(&self, slot: usize) -> usize {
        self.self_and_ancestors(slot).last().unwrap_or(slot)
    }

    /// The units attached directly to a unit, oldest first.
    pub fn attachments(&self, unit: UnitId) -> Result<impl ExactSizeIterator<Item = UnitId>> {
        let children = self.state.attachments.children_of(self.state.slots.slot(unit)?);
        Ok(children.iter().map(|&child| self.state.slots.id(child)))
    }

    /// Where a unit is in the world, through any chain of attachments.
    pub fn world_transform(&self, unit: UnitId) -> Result<Transform> {
        Ok(self.world_from_model(self.state.slots.slot(unit)?))
    }

    /// The matrix `world_from_socket` now, from the blend of the unit's local poses.
    pub fn socket_transform(&self, unit: UnitId, socket: &str) -> Result<Mat4> {
        let link = self.find_socket(unit, socket)?;
        let world_from_model = self.world_from_model(link.parent);
        Ok(world_from_model.to_mat4() * self.model_from_socket(link, world_from_model))
    }

    #[inline]
    pub(crate) fn world_from_model(&self, slot: usize) -> Transform {
        self.link_of(slot).map_or(self.state.transforms[slot], |link| {
            let world_from_parent = self.world_from_model(link.parent);
            let socket = Transform::from_affine(&self.model_from_socket(link, world_from_parent));
            world_from_parent * (socket * self.state.transforms[slot])
        })
    }

    fn model_from_socket(&self, link: Link, world_from_model: Transform) -> Affine3A {
        let entry = self.entry(link.parent);
        let (data, blend) = (entry.model.data(), self.slot_blend(link.parent, || world_from_model));
        let socket = &data.meta.sockets[link.socket];
        blend.model_from_node(data, &entry.masks.weights, socket.node as usize)
            * socket.node_from_socket
    }

    /// A slot, then each of its carriers.
    #[inline]
    pub(crate) fn self_and_ancestors(&self, slot: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(slot), |&slot| self.link_of(slot).map(|link| link.parent))
    }

    /// Moves these units' attachments to the sockets of the same names in the model that they are
    /// about to get.
    pub(crate) fn move_attachments_to(&mut self, slots: &[usize], new: &Model) {
        let children: Vec<usize> = slots
            .iter()
            .flat_map(|&slot| self.state.attachments.children_of(slot))
            .copied()
            .collect();
        // All leave before any index changes, since leaving reads the old model's sockets.
        let mut kept: Vec<(usize, Link)> = Vec::new();
        for child in children {
            let link = self.state.attachments.links[&child];
            match new.socket_index(self.socket_name(link)) {
                Ok(socket) => kept.push((child, Link { socket, ..link })),
                Err(_) => self.detach_slot(child),
            }
        }
        for (child, link) in kept {
            self.state.attachments.links.insert(child, link);
            self.mark_link(child);
        }
    }

    fn socket_name(&self, link: Link) -> &str {
        &self.entry(link.parent).model.data().meta.sockets[link.socket].name
    }

    pub(crate) fn unlink(&mut self, slot: usize) {
        if !self.state.flags[slot].take(UnitBits::ATTACHED) {
            return;
        }
        let attachments = &mut self.state.attachments;
        let (index, _, link) = attachments.links.swap_remove_full(&slot).expect("it is flagged");
        let siblings = &mut attachments.children[&link.parent];
        let place = siblings.iter().rposition(|&sibling| sibling == slot).expect("it is linked");
        siblings.remove(place);
        if siblings.is_empty() {
            attachments.children.swap_remove(&link.parent);
        }
        if let Some((&moved, _)) = attachments.links.get_index(index) {
            self.mark_link(moved);
        }
        self.mark_link(slot);
        self.mark_blend(slot);
        self.mark_teleport(slot);
        self.mark_looks_below(slot);
        self.mark_heir(slot);
    }

    /// Makes the link, and nothing else.
    pub(crate) fn insert_link(&mut self, slot: usize, link: Link) {
        self.state.flags[slot].bits.insert(UnitBits::ATTACHED);
        self.state.attachments.links.insert(slot, link);
        self.state.attachments.children.entry(link.parent).or_default().push(slot);
    }

    fn link(&mut self, slot: usize, link: Link) {
        self.insert_link(slot, link);
        self.mark_link(slot);
        self.write_transform(slot, Transform::IDENTITY);
        self.mark_teleport(slot);
        self.mark_looks_below(slot);
        self.mark_heir(slot);
    }

    /// Notes that a unit's link has come, gone or moved. Its children's links refer to its place.
    fn mark_link(&mut self, slot: usize) {
        let Attachments { links, children } = &mut self.state.attachments;
        let affected = children.get(&slot).into_iter().flatten().chain([&slot]);
        for index in affected.filter_map(|slot| links.get_index_of(slot)) {
            self.changes.mark_link(index);
        }
    }

    fn detach_slot(&mut self, slot: usize) {
        if self.state.flags[slot].is(UnitBits::ATTACHED) {
            // A chain of huge scales can overflow. It then keeps its offset.
            if let Ok(place) = self.world_from_model(slot).checked() {
                self.write_transform(slot, place);
            }
            self.unlink(slot);
        }
    }

    #[inline]
    pub(crate) fn link_of(&self, slot: usize) -> Option<Link> {
        self.state.flags[slot].is(UnitBits::ATTACHED).then(|| self.state.attachments.links[&slot])
    }

    pub(crate) fn find_socket(&self, unit: UnitId, name: &str) -> Result<Link> {
        let (parent, socket) = self.find(unit, |model| model.socket_index(name))?;
        Ok(Link { parent, socket })
    }

    fn check_depth(&self, link: Link, links_below: usize) -> Result<()> {
        if self.self_and_ancestors(link.parent).count() + links_below > MAX_ATTACHMENT_DEPTH {
            return Err(CrowdError::AttachmentTooDeep);
        }
        Ok(())
    }
}
