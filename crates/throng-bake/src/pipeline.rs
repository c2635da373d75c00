//! The steps from a source with its settings to a baked model.

use std::collections::HashMap;

use glam::DVec3;
use throng_asset::Model;
use throng_asset::data::{
    BoneData, MAX_CLIPS, MAX_TEXTURE_SIDE, MaskData, ModelData, NodeData, OutfitData, RegionData,
    SkinData,
};

use crate::bind::BindSpace;
use crate::bones::{BoneTable, Bones};
use crate::cache::BakeCache;
use crate::error::{BakeErrorKind, Checked, ensure};
use crate::levels::{self, LevelSettings};
use crate::material::Surface;
use crate::mesh::{MeshBuilder, SkinPoint, renumber_bones};
use crate::motion::{self, Rig, SampledPoses, Tolerances};
use crate::parts::{Layout, primitives_of};
use crate::progress::{Reporter, Stage};
use crate::regions::{self, Regions};
use crate::source::{Socket, Source, model_from_nodes, self_and_ancestors};
use crate::transform::bounds_of;
use crate::{material, morphs, texture};

/// A source with the recipe and options applied: all that a bake needs.
pub(crate) struct Job {
    pub name: String,
    pub source: Source,
    pub layout: Layout,
    pub sockets: Vec<Socket>,
    pub masks: Vec<MaskData>,
    pub regions: Regions,
    pub outfits: Vec<OutfitData>,
    /// Names of the morph targets that a game can set.
    pub morph_controls: Vec<String>,
    /// Nodes that a game may turn, besides the joints of skins and those that clips move.
    pub turnable_nodes: Vec<usize>,
    /// As a share of the diagonal.
    pub max_error: f32,
    /// The side that larger images are scaled down to, if the user has chosen one.
    pub texture_side: Option<u32>,
    pub levels: LevelSettings,
    pub cache: Option<BakeCache>,
}

/// What does not depend on the number of weights.
struct Shared<'a> {
    bind: BindSpace,
    tolerances: Tolerances,
    surfaces: HashMap<usize, Surface>,
    progress: &'a Reporter,
}

impl Job {
    pub fn run(self, progress: &Reporter) -> Checked<Model> {
        let (settings, cache) = (self.levels, self.cache.clone());
        let (data, poses) = self.bake_source_levels(progress)?;
        // Impossible contents are refused before the level builder takes them on trust.
        let mut data = checked(data)?.data().clone();
        levels::build(&mut data, &poses, &settings, cache.as_ref(), progress);
        texture::compress(&mut data, cache.as_ref());
        checked(data).inspect(|_| progress.report(Stage::Levels, 1.0))
    }

    /// Everything but the automatic levels and the measurements of levels, and the poses that
    /// those are made in.
    pub fn bake_source_levels(mut self, progress: &Reporter) -> Checked<(ModelData, SampledPoses)> {
        let clip_count = self.source.clips.len();
        ensure!(
            clip_count <= MAX_CLIPS,
            TooLarge,
            "it has {clip_count} clips; the limit is {MAX_CLIPS}"
        );
        let mut data = ModelData::default();
        data.meta.warnings = std::mem::take(&mut self.source.warnings);
        data.meta.notes = std::mem::take(&mut self.source.notes);
        self.layout.fit_format(&mut data.meta.warnings);
        data.meta.morphs = morphs::select(&mut self.source, &self.layout, &self.morph_controls)?;
        data.meta.morph_controls = std::mem::take(&mut self.morph_controls);

        let side = self.texture_side.unwrap_or(MAX_TEXTURE_SIDE);
        texture::follow_tangents(&mut self.source, &self.layout, side, &mut data.meta.warnings);
        self.add_variety(side, &mut data)?;
        let bind = BindSpace::new(&self.source, &self.layout, &data.meta.morphs)?;
        let tolerances = Tolerances::new(&self.source, &bind);
        motion::drop_still_tracks(&mut self.source, &tolerances);
        let surfaces = material::bake(&self.source, &self.layout, side, progress, &mut data)?;
        if self.texture_side.is_none() {
            texture::warn_of_large_textures(&mut data);
        }
        let shared = Shared { bind, tolerances, surfaces, progress };

        // Weights past four cost every frame that is drawn, so they are kept only where needed.
        let unskinned = self.has_over_four_weights().then(|| data.clone());
        let mut poses = self.bake_skin(&shared, false, &mut data)?;
        if let Some(mut finer) = unskinned.filter(|_| data.meta.max_error > self.max_error) {
            let finer_poses = self.bake_skin(&shared, true, &mut finer)?;
            // The fault may lie elsewhere, as with a low fixed frame rate.
            if finer.meta.levels[0].weights > 4 && finer.meta.max_error < data.meta.max_error {
                (data, poses) = (finer, finer_poses);
            }
        }
        let meta = &mut data.meta;
        (meta.name, meta.parts, meta.masks) = (self.name, self.layout.parts, self.masks);
        Ok((data, poses))
    }

    /// Names the skins, regions and outfits, and gives the source's materials the regions' weights.
    fn add_variety(&mut self, side: u32, data: &mut ModelData) -> Checked<()> {
        let meta = &mut data.meta;
        let skin = |name: &String| SkinData { name: name.clone(), ..SkinData::default() };
        meta.skins = self.source.variants.iter().map(skin).collect();
        meta.own_skin = self.source.own_variant.take();
        let painted = vec![[0.0; 4]; 1 + meta.skins.len()];
        let region = |own: &RegionData| RegionData { painted: painted.clone(), ..own.clone() };
        meta.regions = self.regions.data.iter().map(region).collect();
        meta.outfits = std::mem::take(&mut self.outfits);
        regions::apply(&mut self.source, &self.layout, &self.regions, side, &mut meta.warnings)
    }

    fn has_over_four_weights(&self) -> bool {
        let primitives = primitives_of(&self.layout.levels[0], &self.source);
        primitives.flat_map(|(_, own)| &own.skinning).any(|skinning| skinning.slots_per_vertex > 4)
    }

    /// Adds the source's levels, the skeleton, the sockets and the clips.
    fn bake_skin(
        &mut self,
        shared: &Shared<'_>,
        extra_weights: bool,
        data: &mut ModelData,
    ) -> Checked<SampledPoses> {
        let Shared { bind, tolerances, progress, .. } = shared;
        let (bones, points) = self.bake_meshes(shared, extra_weights, data)?;
        let [low, high] = self.rest_bounds(bind);
        let moves_something = self.drop_idle_tracks(&bones);
        let rig = Rig {
            nodes: &self.source.nodes,
            bones: &bones.all,
            stored_bone_count: bones.stored_count,
            morph_count: data.meta.morphs.len(),
            moves_something,
            pose_scale: f64::from(bind.scale as f32),
            diagonal: low.distance(high),
        };
        motion::bake(
            &rig,
            &self.source.clips,
            &points,
            tolerances,
            self.max_error,
            (self.cache.as_ref(), progress),
            data,
        )?;

        let meta = &mut data.meta;
        let most = if extra_weights { 8 } else { 4 };
        let cut = points.iter().filter(|point| point.influences.len() > most).count();
        if cut > 0 && meta.max_error > self.max_error {
            meta.warnings.push(format!(
                "{cut} vertices keep only their {most} heaviest weights; the measured error includes this"
            ));
        }
        meta.rest_bounds = [low, high].map(|corner| corner.as_vec3().into());
        meta.pose_scale = rig.pose_scale as f32;
        meta.nodes.extend(rig.nodes.iter().map(|node| NodeData {
            name: node.name.clone(),
            parent: node.parent.map(|parent| parent as u32),
            rest: node.rest.to_local_pose(),
        }));
        meta.bones.extend(bones.all[..bones.stored_count].iter().map(|bone| BoneData {
            node: bone.node as u32,
            node_from_bind: bone.node_from_bind.as_affine3a(),
        }));
        morphs::choose_nodes(data);
        Ok(SampledPoses::new(&rig, &self.source.clips, &points))
    }

    /// Adds the levels and sockets. Returns the bones, and the points of level 0.
    fn bake_meshes(
        &self,
        Shared { bind, surfaces, .. }: &Shared<'_>,
        extra_weights: bool,
        data: &mut ModelData,
    ) -> Checked<(Bones, Vec<SkinPoint>)> {
        let source = &self.source;
        let mut table = BoneTable::new(source, &self.turnable_nodes);
        let mut builder = MeshBuilder { source, bind, surfaces, bones: &mut table };
        let mut points = builder.add_level(&self.layout.levels[0], extra_weights, data)?;
        for level in &self.layout.levels[1..] {
            builder.add_level(level, false, data)?;
        }
        for (level, &share) in data.meta.levels[1..].iter_mut().zip(&source.screen_shares) {
            level.screen_share = Some(share);
        }
        texture::measure_materials(data);
        for socket in &self.sockets {
            data.meta.sockets.push(table.attach(socket, bind)?);
        }

        let bones = table.finish();
        renumber_bones(data, &mut points, &bones.new_index);
        for socket in &mut data.meta.sockets {
            socket.bone = bones.new_index[socket.bone as usize].into();
        }
        Ok((bones, points))
    }

    /// The box of the rest pose, or of the bind pose if the model is scaled away at rest.
    fn rest_bounds(&self, bind: &BindSpace) -> [DVec3; 2] {
        let source = &self.source;
        let rest = &model_from_nodes(&source.nodes, |node| source.nodes[node].rest.to_affine());
        let [low, high] = bounds_of(primitives_of(&self.layout.levels[0], source).flat_map(
            |(mesh, primitive)| {
                primitive
                    .used_vertices()
                    .map(move |vertex| source.posed_vertex(mesh, primitive, vertex, rest))
            },
        ));
        if low.distance(high) > 1e-3 * bind.scale { [low, high] } else { bind.model_bounds }
    }

    /// Drops the tracks of nodes that move no bone, socket or root, and says which nodes do.
    fn drop_idle_tracks(&mut self, bones: &Bones) -> Vec<bool> {
        let Source { nodes, clips, .. } = &mut self.source;
        let roots = clips.iter().filter_map(|clip| clip.root_motion?.node);
        let sockets = self.sockets.iter().map(|socket| socket.node);
        let mut moves_something = vec![false; nodes.len()];
        for node in bones.all.iter().map(|bone| bone.node).chain(sockets).chain(roots) {
            for above in self_and_ancestors(nodes, node) {
                if std::mem::replace(&mut moves_something[above], true) {
                    break;
                }
            }
        }
        clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| moves_something[track.node]));
        moves_something
    }
}

fn checked(data: ModelData) -> Checked<Model> {
    Model::from_data(data).map_err(|error| BakeErrorKind::Invalid(format!("it bakes to {error}")))
}
