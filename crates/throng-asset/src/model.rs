//! The baked model as programs see it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::data::ModelData;
use crate::{
    Bounds, Clip, FileInfo, Level, LoadError, LoadErrorKind, ModelSizes, UnknownName, file,
    validate,
};

/// A baked character or prop: meshes, bone texture, clips and sockets.
///
/// It never changes, and clones share its data.
///
/// ```no_run
/// # use throng_asset::Model;
/// let model = Model::load("knight.throng")?;
/// for clip in model.clips() {
///     println!("{} lasts {} s", clip.name(), clip.duration());
/// }
/// # Ok::<(), throng_asset::LoadError>(())
/// ```
#[derive(Clone)]
pub struct Model {
    data: Arc<ModelData>,
    file_info: Arc<OnceLock<FileInfo>>,
}

impl Model {
    /// Opens a `.throng` file, verifying every byte.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        file::read(path)
            .map_err(|error| LoadErrorKind::Io(error).into())
            .and_then(|bytes| Self::from_bytes(&bytes))
            .map_err(|error| error.in_file(path))
    }

    /// Opens the contents of a `.throng` file, verifying every byte. They need no alignment.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let (data, info) = file::decode(bytes)?;
        Self::validated(data, info.into())
    }

    /// The contents of a `.throng` file of the newest version. The same model always gives the same
    /// bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (bytes, info) = file::encode(&self.data);
        self.file_info.get_or_init(|| info);
        bytes
    }

    /// The file that it was opened from, or else the one that [`Self::to_bytes`] makes.
    pub fn file_info(&self) -> FileInfo {
        *self.file_info.get_or_init(|| file::encode(&self.data).1)
    }

    /// Wraps what a baker has made, with the checks that loading it would make.
    #[doc(hidden)]
    pub fn from_data(data: ModelData) -> Result<Self, LoadError> {
        file::check_loadable(&data)?;
        Self::validated(data, OnceLock::new())
    }

    /// Wraps data that may lack all but names and times, as a saved crowd describes a model by.
    #[doc(hidden)]
    pub fn unchecked(data: ModelData) -> Self {
        Self { data: Arc::new(data), file_info: Arc::default() }
    }

    fn validated(data: ModelData, file_info: OnceLock<FileInfo>) -> Result<Self, LoadError> {
        validate::validate(&data).map_err(LoadErrorKind::Invalid)?;
        Ok(Self { data: Arc::new(data), file_info: Arc::new(file_info) })
    }

    /// The raw contents, for Throng's own crates.
    #[doc(hidden)]
    #[inline]
    pub fn data(&self) -> &ModelData {
        &self.data
    }

    /// The source's file name without its folder or extension.
    pub fn name(&self) -> &str {
        &self.data.meta.name
    }

    /// The rest pose's box, in model space. Errors are shares of its diagonal.
    pub fn bounds(&self) -> Bounds {
        Bounds::from_corners(self.data.meta.rest_bounds)
    }

    /// How far full detail strays from the source in any clip, as a share of the diagonal.
    pub fn max_error(&self) -> f32 {
        self.data.meta.max_error
    }

    /// Matrices in each frame of the bone texture: fewer than [`Self::joints`], since joints that
    /// move nothing have none.
    pub fn joint_count(&self) -> usize {
        self.data.meta.bones.len()
    }

    /// Frames in the bone texture, the rest pose included.
    pub fn frame_count(&self) -> usize {
        self.data.frames.len()
    }

    /// The clips, in the order that their indices follow.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = Clip<'_>> {
        (0..self.data.meta.clips.len()).map(|index| Clip::new(&self.data, index))
    }

    /// The clip with this index.
    pub fn clip_at(&self, index: usize) -> Option<Clip<'_>> {
        (index < self.data.meta.clips.len()).then(|| Clip::new(&self.data, index))
    }

    /// The first clip with this name.
    pub fn clip(&self, name: &str) -> Result<Clip<'_>, UnknownName> {
        let names = self.data.meta.clips.iter().map(|clip| clip.name.as_str());
        Ok(Clip::new(&self.data, find("clip", name, names)?))
    }

    /// The levels of detail, finest first.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = Level<'_>> {
        self.data.meta.levels.iter().map(|level| Level::new(&self.data, level))
    }

    /// Names of the sockets.
    pub fn sockets(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.data.meta.sockets.iter().map(|socket| socket.name.as_str())
    }

    /// The index of the socket with this name.
    pub fn socket_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("socket", name, self.sockets())
    }

    /// Names of the skeleton's joints, parents first. Every node of the source is one, so a name
    /// may be empty or repeated.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.data.meta.nodes.iter().map(|node| node.name.as_str())
    }

    /// The index of the joint with this name.
    ///
    /// A mesh is often named after its joint, so of several it is the first that a clip moves.
    pub fn joint_index(&self, name: &str) -> Result<usize, UnknownName> {
        let tracks = self.data.meta.clips.iter().flat_map(|clip| &clip.tracks);
        let moved = tracks.map(|track| track.node as usize);
        let first_moved = moved.filter(|&node| self.data.meta.nodes[node].name == name).min();
        first_moved.map_or_else(|| find("joint", name, self.joints()), Ok)
    }

    /// The index of a joint's parent, unless it is a root or there is no such joint.
    pub fn joint_parent(&self, joint: usize) -> Option<usize> {
        Some(self.data.meta.nodes.get(joint)?.parent? as usize)
    }

    /// For each matrix in a frame of the bone texture, the index of the joint that it follows.
    pub fn skinning_joints(&self) -> impl ExactSizeIterator<Item = usize> {
        self.data.meta.bones.iter().map(|bone| bone.node as usize)
    }

    /// The three texels of one matrix of the bone texture, if there is such a frame and matrix.
    ///
    /// They are for looking at: the space that they are in may change with the format.
    pub fn bone_texels(&self, frame: usize, matrix: usize) -> Option<[[f32; 4]; 3]> {
        let matrices = self.data.matrices.chunks(self.joint_count().max(1)).nth(frame)?;
        Some(matrices.get(matrix)?.0.map(|texel| texel.map(f32::from)))
    }

    /// Names of the joint masks that the recipe gave.
    pub fn masks(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.data.meta.masks.iter().map(|mask| mask.name.as_str())
    }

    /// The index of the mask with this name.
    pub fn mask_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("mask", name, self.masks())
    }

    /// Names of the parts that a unit can show or hide.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let meta = &self.data.meta;
        let is_stand_in = |name: &&String| name.is_empty() && !meta.outfits.is_empty();
        let count = meta.parts.len() - meta.parts.iter().rev().take_while(is_stand_in).count();
        meta.parts[..count].iter().map(String::as_str)
    }

    /// The index of the part with this name.
    pub fn part_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("part", name, self.parts())
    }

    /// The distinct names of the materials.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.data.material_names().into_iter()
    }

    /// The index of the material with this name, as a material's hook is told it.
    pub fn material_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("material", name, self.materials())
    }

    /// Names of the regions that a unit can colour.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.data.meta.regions.iter().map(|region| region.name.as_str())
    }

    /// The index of the region with this name.
    pub fn region_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("region", name, self.regions())
    }

    /// Names of the skins. The first is the model's own, which is `default` unless the recipe names it.
    pub fn skins(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.data.skin_count()).map(|skin| self.data.skin_name(skin))
    }

    /// The index of the skin with this name.
    pub fn skin_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("skin", name, self.skins())
    }

    /// Names of the outfit groups. A unit shows one option of each.
    pub fn outfits(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.data.meta.outfits.iter().map(|outfit| outfit.name.as_str())
    }

    /// The index of the outfit group with this name.
    pub fn outfit_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("outfit", name, self.outfits())
    }

    /// Names of the options of the outfit group with this index, if there is one. The first is the default.
    pub fn outfit_options(&self, outfit: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        let options = self.data.meta.outfits.get(outfit).map_or(&[][..], |outfit| &outfit.options);
        options.iter().map(|option| option.name.as_str())
    }

    /// The index of the option with this name, in the outfit group with this index.
    pub fn outfit_option_index(&self, outfit: usize, name: &str) -> Result<usize, UnknownName> {
        find("option", name, self.outfit_options(outfit))
    }

    /// Names of the morph weights that a game can set for each unit. The recipe chooses them.
    pub fn settable_morphs(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.data.meta.morph_controls.iter().map(String::as_str)
    }

    /// The index of the settable morph weight with this name.
    pub fn settable_morph_index(&self, name: &str) -> Result<usize, UnknownName> {
        find("settable morph", name, self.settable_morphs())
    }

    /// What the baker decided for itself, such as the joints that it paired to retarget a clip.
    pub fn notes(&self) -> impl ExactSizeIterator<Item = &str> {
        self.data.meta.notes.iter().map(String::as_str)
    }

    /// What the baker could not do as asked.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.data.meta.warnings.iter().map(String::as_str)
    }

    /// Bytes of memory that each kind of content takes.
    pub fn sizes(&self) -> ModelSizes {
        let data = &*self.data;
        ModelSizes {
            mesh_bytes: size_of_val(&data.vertices[..])
                + size_of_val(&data.extra_weights[..])
                + size_of_val(&data.morph_deltas[..])
                + data
                    .meta
                    .skins
                    .iter()
                    .map(|it| size_of_val(&it.vertex_colors[..]))
                    .sum::<usize>()
                + size_of_val(&data.indices[..]),
            bone_texture_bytes: size_of_val(&data.matrices[..])
                + size_of_val(&data.frames[..])
                + size_of_val(&data.morph_weights[..]),
            track_bytes: size_of_val(&data.rotation_keys[..])
                + size_of_val(&data.vector_keys[..])
                + size_of_val(&data.root_keys[..]),
            texture_bytes: size_of_val(&data.texels[..]) + size_of_val(&data.blocks[..]),
        }
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("name", &self.name()).finish_non_exhaustive()
    }
}

fn find<'a>(
    what: &'static str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, UnknownName> {
    names.clone().position(|other| other == name).ok_or_else(|| UnknownName::new(what, name, names))
}

#[cfg(test)]
mod tests {
    use crate::test_models::post;

    #[test]
    fn a_clips_frames_lead_to_its_texels() {
        let model = post();
        let bow = model.clip("bow").unwrap();
        let arm = model.skinning_joints().position(|joint| Ok(joint) == model.joint_index("arm"));
        assert_eq!(bow.frame_times().len(), bow.frame_count());
        for (frame, seconds) in (bow.first_frame()..).zip(bow.frame_times()) {
            let texels = model.bone_texels(frame, arm.unwrap()).unwrap();
            assert!((texels[1][0] - (0.75 * seconds).sin()).abs() < 1e-3, "{seconds}: {texels:?}");
        }
        assert_eq!(model.bone_texels(model.frame_count(), 0), None);
        assert_eq!(model.bone_texels(0, model.joint_count()), None);
    }
}
