//! Gives each triangle a material that holds its weights in the regions.
//!
//! Weights are a map only where they change within a triangle. They follow the model's own skin,
//! and hold for all.

mod nearness;
mod weights;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use throng_asset::data::{Map, RegionData};

pub(crate) use nearness::Near;
pub(crate) use weights::rounded;

use crate::error::{Checked, ensure};
use crate::limits::MAX_TEXELS;
use crate::parts::Layout;
use crate::portable::sum_of;
use crate::source::{Image, ImageContent, Joint, Material, Primitive, Source, TextureUse};
use crate::texture::{CHECKED_POINTS, Encoding, Sampler, scaled_down};
use nearness::Shade;
use weights::{Layer, Plane, Weights};

/// A whole triangle is in a region by so many steps. Each step that is used takes a material.
const STEPS: f32 = 4.0;

#[derive(Default)]
pub(crate) struct Regions {
    /// Their painted colours are left to the levels, which see how much of each triangle shows.
    pub data: Vec<RegionData>,
    /// A later one wins over an earlier.
    pub selections: Vec<Selection>,
}

/// The surface that passes all of one entry's tests.
pub(crate) struct Selection {
    pub region: usize,
    /// Of the recipe.
    pub line: usize,
    pub meshes: Option<BTreeSet<usize>>,
    /// Names. With none, any will do.
    pub materials: Vec<String>,
    /// For each node, whether what follows it counts.
    pub nodes: Option<Vec<bool>>,
    /// An image, and the channel that is read in place of its brightness.
    pub mask: Option<(usize, Option<usize>)>,
    pub near: Option<Near>,
}

/// What a material is given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cover {
    Flat(Weights),
    /// An index into the maps that are made.
    Map(usize),
}

/// A base colour image, and the bits of the colour that multiplies it.
type Tinted = (usize, [u32; 3]);

struct Painter<'a> {
    images: &'a [Image],
    skins: &'a [Vec<Joint>],
    selections: &'a [Selection],
    largest_side: u32,
    decoded: HashMap<usize, Option<RgbaImage>>,
    /// Each selection's mask, and its nearness in each base colour.
    planes: HashMap<(usize, Option<Tinted>), Plane>,
    /// Which of `maps` each set of strengths makes.
    made: HashMap<(Vec<u8>, Option<Tinted>), usize>,
    maps: Vec<RgbaImage>,
    selects: Vec<bool>,
}

pub(crate) fn apply(
    source: &mut Source,
    layout: &Layout,
    Regions { data, selections }: &Regions,
    largest_side: u32,
    warnings: &mut Vec<String>,
) -> Checked<()> {
    let Source { meshes, materials, images, skins, .. } = source;
    let mut painter = Painter {
        images,
        skins,
        selections,
        largest_side,
        decoded: HashMap::new(),
        planes: HashMap::new(),
        made: HashMap::new(),
        maps: Vec::new(),
        selects: vec![false; selections.len()],
    };
    let mut copies =
        BTreeMap::from_iter((0..materials.len()).map(|own| ((own, Cover::Flat([0; 4])), own)));
    let placed = layout.levels.iter().flatten().filter(|_| !selections.is_empty());
    for mesh in BTreeSet::from_iter(placed.map(|placed| placed.mesh)) {
        for mut primitive in std::mem::take(&mut meshes[mesh].primitives) {
            let covers = painter.covers(
                (mesh, meshes[mesh].node),
                &primitive,
                &materials[primitive.material],
            );
            let covers = covers
                .map_err(|error| error.within(format_args!("mesh {:?}", meshes[mesh].name)))?;
            let mut groups: BTreeMap<Cover, Vec<[u32; 3]>> = BTreeMap::new();
            for (cover, triangle) in
                covers.into_iter().zip(std::mem::take(&mut primitive.triangles))
            {
                groups.entry(cover).or_default().push(triangle);
            }
            for (cover, triangles) in groups {
                let material = *copies.entry((primitive.material, cover)).or_insert_with(|| {
                    materials.push(covered(&materials[primitive.material], cover, images.len()));
                    materials.len() - 1
                });
                meshes[mesh].primitives.push(Primitive {
                    material,
                    triangles,
                    ..primitive.clone()
                });
            }
        }
    }
    let Painter { maps, selects, .. } = painter;
    let image = |map| Image { label: "a region's map".into(), content: ImageContent::Pixels(map) };
    images.extend(maps.into_iter().map(image));
    for (Selection { region, line, .. }, _) in selections.iter().zip(selects).filter(|it| !it.1) {
        let name = &data[*region].name;
        warnings.push(format!("region {name:?}, on line {line} of the recipe, selects nothing"));
    }
    Ok(())
}

/// A copy of a material with these weights. The maps will be the images from `first_map` on.
fn covered(material: &Material, cover: Cover, first_map: usize) -> Material {
    let mut copy = material.clone();
    match cover {
        Cover::Flat(weights) => copy.data.region_weights = weights,
        Cover::Map(map) => {
            copy.region_map = Some(TextureUse { image: first_map + map, ..sampler(material) })
        }
    }
    copy
}

fn sampler(material: &Material) -> TextureUse {
    material.maps.into_iter().flatten().next().unwrap_or_default()
}

fn corners<T: Copy>(values: Option<&Vec<T>>, triangle: [u32; 3], or: T) -> [T; 3] {
    triangle.map(|vertex| values.map_or(or, |all| all[vertex as usize]))
}

impl Painter<'_> {
    /// That of each triangle.
    fn covers(
        &mut self,
        (mesh, node): (usize, usize),
        primitive: &Primitive,
        material: &Material,
    ) -> Checked<Vec<Cover>> {
        let applies = Vec::from_iter(self.selections.iter().map(|own| {
            own.meshes.as_ref().is_none_or(|meshes| meshes.contains(&mesh))
                && (own.materials.is_empty() || own.materials.contains(&material.data.name))
        }));
        let applied = || self.selections.iter().zip(&applies).filter(|it| *it.1).map(|it| it.0);
        if let Some(masked) = applied().find(|own| own.mask.is_some()) {
            ensure!(
                primitive.uvs.is_some(),
                Invalid,
                "it has no texture coordinates for the mask of the region on line {} of the recipe; \
                 leave it out with `parts` or `materials`",
                masked.line
            );
        }
        let (colors, tinted) = match applied().any(|own| own.near.is_some()) {
            true => self.colors(primitive, material),
            false => Default::default(),
        };

        let mut groups: BTreeMap<Vec<u8>, Vec<usize>> = BTreeMap::new();
        for triangle in 0..primitive.triangles.len() {
            let colors: [Vec3; 4] = colors.get(triangle).copied().unwrap_or_default();
            let strength = |(own, &applies): (&Selection, &bool)| {
                let share = match &own.near {
                    _ if !applies => 0.0,
                    Some(near) if tinted.is_none() => {
                        sum_of(colors.map(|it| near.of_color(it)).into()) / 4.0
                    }
                    _ => 1.0,
                };
                let corners = primitive.triangles[triangle];
                let held = own
                    .nodes
                    .as_ref()
                    .map_or(1.0, |nodes| self.share_on(nodes, node, primitive, corners));
                (share * held * STEPS).round() as u8
            };
            groups
                .entry(self.selections.iter().zip(&applies).map(strength).collect())
                .or_default()
                .push(triangle);
        }

        let mut covers = vec![Cover::Flat([0; 4]); primitive.triangles.len()];
        for (strengths, members) in groups {
            let map = self.map(&strengths, tinted)?;
            let uvs = |&triangle: &usize| {
                corners(primitive.uvs.as_ref(), primitive.triangles[triangle], Vec2::ZERO)
            };
            let flat =
                weights::by_triangle(&self.maps[map], sampler(material), members.iter().map(uvs));
            for (index, own) in self.selections.iter().enumerate().filter(|it| strengths[it.0] > 0)
            {
                let read = flat.as_deref().unwrap_or(self.maps[map].as_chunks().0);
                let mut planes =
                    [None, tinted].into_iter().filter_map(|it| self.planes.get(&(index, it)));
                self.selects[index] |= read.iter().any(|weights| weights[own.region] > 0)
                    && planes.all(|plane| plane.shares.iter().any(|&share| share > 0.0));
            }
            for (index, &triangle) in members.iter().enumerate() {
                covers[triangle] =
                    flat.as_ref().map_or(Cover::Map(map), |all| Cover::Flat(all[index]));
            }
        }
        Ok(covers)
    }

    /// How much of a triangle follows some nodes. `rigid` is the node of its mesh.
    fn share_on(
        &self,
        nodes: &[bool],
        rigid: usize,
        primitive: &Primitive,
        corners: [u32; 3],
    ) -> f32 {
        let Some(skinning) = &primitive.skinning else { return nodes[rigid].into() };
        let influences = corners.iter().flat_map(|&vertex| skinning.influences(vertex as usize));
        let held = influences.filter(|&(joint, _)| nodes[self.skins[skinning.skin][joint].node]);
        held.map(|(_, weight)| weight).sum::<f32>() / 3.0
    }

    /// The base colour at a few points of each triangle. If it varies more with the texture than
    /// with the vertices, also that image and what multiplies it, to be judged texel by texel.
    fn colors(
        &mut self,
        primitive: &Primitive,
        material: &Material,
    ) -> (Vec<[Vec3; 4]>, Option<Tinted>) {
        let used = material.maps[Map::BaseColor as usize];
        let image = used.and_then(|used| {
            // The bake of the map itself warns of an image that cannot be read.
            let pixels = || {
                Some(scaled_down(
                    self.images[used.image].pixels(&mut Vec::new())?,
                    self.largest_side,
                    Encoding::Srgb,
                ))
            };
            self.decoded.entry(used.image).or_insert_with(pixels).as_ref()
        });
        let texture = used
            .zip(image)
            .map(|(used, image)| Sampler::of_image(image, used.wrap, Encoding::Srgb));
        let vertex_colors = primitive.colors.as_ref().filter(|_| material.uses_vertex_colors);
        let points = primitive.triangles.iter().map(|&triangle| {
            let [a, b, c] = corners(vertex_colors, triangle, Vec4::ONE);
            let [u, v, w] = corners(primitive.uvs.as_ref(), triangle, Vec2::ZERO);
            CHECKED_POINTS.map(|[x, y, z]| {
                let texel = texture.map_or(Vec4::ONE, |own| own.bilinear(u * x + v * y + w * z));
                [(a * x + b * y + c * z) * material.color, texel].map(Vec4::truncate)
            })
        });
        let points = Vec::from_iter(points);
        let [(tint, of_vertices), (_, of_texture)] = [0, 1].map(|which| {
            let all = || points.as_flattened().iter().map(|point| point[which]);
            let mean =
                (all().map(|it| it.as_dvec3()).sum::<glam::DVec3>() / all().len() as f64).as_vec3();
            let middle = Shade::of(mean);
            (mean, all().map(|it| Shade::of(it).distance(middle)).fold(0.0, f32::max))
        });
        let tint = if vertex_colors.is_some() { tint } else { material.color.truncate() };
        let by_texel =
            texture.is_some() && (vertex_colors.is_none() || of_vertices <= of_texture + 1e-3);
        let tinted =
            used.filter(|_| by_texel).map(|used| (used.image, tint.to_array().map(f32::to_bits)));
        (points.into_iter().map(|own| own.map(|[vertex, texel]| vertex * texel)).collect(), tinted)
    }

    /// The index of the map that the selections make at these strengths.
    fn map(&mut self, strengths: &[u8], tinted: Option<Tinted>) -> Checked<usize> {
        let key = (strengths.to_vec(), tinted);
        if let Some(&known) = self.made.get(&key) {
            return Ok(known);
        }
        let active = || self.selections.iter().enumerate().filter(|it| strengths[it.0] > 0);
        for (index, Selection { mask, near, .. }) in active() {
            if let Some((image, channel)) = *mask
                && !self.planes.contains_key(&(index, None))
                && let Some(pixels) = self.images[image].pixels(&mut Vec::new())
            {
                self.planes.insert((index, None), mask_plane(pixels, channel, self.largest_side));
            }
            if let (Some(near), Some((image, tint))) = (near, tinted)
                && let Some(image) = &self.decoded[&image]
            {
                self.planes.entry((index, tinted)).or_insert_with(|| Plane {
                    size: image.dimensions().into(),
                    shares: near.of_texels(image, tint.map(f32::from_bits).into()),
                });
            }
        }
        let layers = active().map(|(index, own)| {
            let kinds = [None].into_iter().chain(tinted.map(Some));
            let planes = kinds.filter_map(|kind| self.planes.get(&(index, kind))).collect();
            Layer { region: own.region, strength: f32::from(strengths[index]) / STEPS, planes }
        });
        self.maps.push(weights::compose(&Vec::from_iter(layers)));
        let texels = self.maps.iter().map(|map| map.pixels().len());
        ensure!(
            texels.chain(self.planes.values().map(|plane| plane.shares.len())).sum::<usize>()
                <= MAX_TEXELS,
            TooLarge,
            "its regions' maps take over {} MiB; lower `texture_size` in the recipe",
            MAX_TEXELS >> 18
        );
        self.made.insert(key, self.maps.len() - 1);
        Ok(self.maps.len() - 1)
    }
}

fn mask_plane(pixels: RgbaImage, channel: Option<usize>, largest_side: u32) -> Plane {
    let pixels = scaled_down(pixels, largest_side, Encoding::Weights);
    let shares = pixels.pixels().map(|pixel| {
        let value = Encoding::Weights.decode(pixel.0);
        channel.map_or(value.truncate().max_element() * value.w, |channel| value[channel])
    });
    Plane { size: UVec2::from(pixels.dimensions()), shares: shares.collect() }
}
