//! All that levels depend on. Events, sockets and loop flags are no part of it.

use std::hash::{Hash, Hasher};

use throng_asset::data::ModelData;

use super::mesh::Mesh;
use super::morphs::mean_shape;
use super::settings::LevelSettings;
use crate::motion::SampledPoses;

pub(super) struct Subject<'a> {
    /// For its size, materials, textures, parts and outfits only.
    pub data: &'a ModelData,
    /// The source's levels.
    pub given: Vec<Mesh>,
    pub poses: SampledPoses,
    pub settings: &'a LevelSettings,
    /// The model's index of each bone here. Those that only a socket uses are left out.
    bones: Vec<u16>,
}

impl<'a> Subject<'a> {
    pub fn new(data: &'a ModelData, poses: &SampledPoses, settings: &'a LevelSettings) -> Self {
        let mut bones = Vec::from_iter(data.vertices.iter().flat_map(|vertex| vertex.bones));
        bones.sort_unstable();
        bones.dedup();
        let mut given =
            Vec::from_iter((0..data.meta.levels.len()).map(|it| mean_shape(data, it, poses)));
        for vertex in given.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
            vertex.bones = vertex.bones.map(|own| bones.partition_point(|&bone| bone < own) as u16);
        }
        Self { data, given, poses: poses.of_bones(&bones), settings, bones }
    }

    /// Gives a level the model's own indices of bones.
    pub fn restore_bones(&self, mesh: &mut Mesh) {
        for vertex in &mut mesh.vertices {
            vertex.bones = vertex.bones.map(|bone| self.bones[usize::from(bone)]);
        }
    }
}

impl Hash for Subject<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let ModelData { meta, texels, .. } = self.data;
        // Floating-point numbers print exactly.
        let size = (meta.rest_bounds, meta.pose_scale);
        let looks = (&meta.materials, &meta.textures, meta.team_color);
        format!("{:?}", (size, looks, self.settings)).hash(state);
        texels.as_flattened().hash(state);
        (meta.parts.len(), meta.regions.len()).hash(state);
        meta.skins
            .iter()
            .for_each(|it| (format!("{:?}", it.materials), &it.vertex_colors).hash(state));
        for outfit in &meta.outfits {
            Vec::from_iter(outfit.options.iter().map(|option| &option.parts)).hash(state);
        }
        for mesh in &self.given {
            (&mesh.vertices, &mesh.triangles, &mesh.facings).hash(state);
        }
        self.poses.hash(state);
    }
}
