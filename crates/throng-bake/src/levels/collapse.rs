//! The bare shapes of middle levels: edge collapses across all seams, priced by [`Quadrics`].

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::Vec3A;
use throng_asset::data::{Facing, Vertex};

use super::exposure::Exposure;
use super::mesh::{Mesh, area_normal, edges, first_alike, place};
use super::quadrics::{POSES, Quadrics};
use super::survey::Survey;

/// A collapse that folds a triangle over is put off until it costs this many times as much, and
/// this many times at most.
const FOLD_PRICE: f32 = 4.0;
const MOST_DELAYS: u8 = 3;

/// A shape without colours, normals or texture coordinates.
#[derive(Clone)]
pub(super) struct Shell {
    /// Vertices are shared by all triangles of one [`Kind`].
    pub mesh: Mesh,
    /// For each vertex, whether no pose shows the surface that it stands for.
    pub covered: Vec<bool>,
}

/// What a texture cannot hold, so that triangles keep it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    part: u8,
    unlit_skins: u32,
    facing: Facing,
}

/// The bits of its cost, its ends, their versions when it was priced, and its delays.
type Offer = Reverse<(u32, [u32; 2], [u32; 2], u8)>;

struct Collapser<'a> {
    source: &'a Mesh,
    vertices: Vec<Vertex>,
    triangles: Vec<Option<[u32; 3]>>,
    kinds: Vec<Kind>,
    /// The triangles round each vertex.
    fans: Vec<Vec<usize>>,
    exposures: Vec<Exposure>,
    versions: Vec<u32>,
    quadrics: Quadrics<'a>,
    offers: BinaryHeap<Offer>,
    left: usize,
}

/// A shell of `source` for each of the falling triangle counts in `targets`.
///
/// `exposures` are those of its triangles.
pub(super) fn shells(
    survey: &Survey,
    source: &Mesh,
    exposures: &[Exposure],
    targets: &[usize],
) -> Vec<Shell> {
    let mut collapser = Collapser::new(survey, source, exposures);
    let shell = |&target: &usize| {
        collapser.reduce_to(target);
        collapser.shell()
    };
    targets.iter().map(shell).collect()
}

impl<'a> Collapser<'a> {
    fn new(survey: &'a Survey, source: &'a Mesh, exposures: &[Exposure]) -> Self {
        let kinds = Vec::from_iter((0..source.triangles.len()).map(|triangle| {
            let vertex = &source.vertices[source.corners(triangle)[0]];
            let shows_back = survey.materials.shows_back(source, triangle);
            Kind {
                part: vertex.part,
                unlit_skins: survey.materials.unlit_skins(vertex),
                facing: if shows_back { Facing::Both } else { Facing::Front },
            }
        }));
        // An outline's inverted hull may lie on the body's own vertices, so unlit surface is apart.
        // So are the options of an outfit, which may be one mesh in several colours.
        let welds = first_alike(source.vertices.iter().map(|v| {
            let option = Some(v.part).filter(|&part| !survey.wardrobe.permanent.contains(part));
            (place(v), survey.materials.unlit_skins(v), option)
        }));
        let triangles = source.triangles.iter().map(|t| t.map(|vertex| welds[vertex as usize]));
        let welded = Mesh {
            vertices: source.vertices.clone(),
            triangles: triangles.collect(),
            ..Mesh::default()
        };
        let poses = std::array::from_fn(|i| {
            &survey.poses[(2 * i + 1) * survey.poses.len() / (2 * POSES)].bones[..]
        });
        let weights = Vec::from_iter(exposures.iter().map(|exposure| exposure.weight()));

        let count = welded.vertices.len();
        let mut collapser = Self {
            source,
            quadrics: Quadrics::new(&welded, poses, &weights, &kinds),
            triangles: welded.triangles.iter().map(|&t| Some(t).filter(is_proper)).collect(),
            vertices: welded.vertices,
            kinds,
            fans: vec![Vec::new(); count],
            exposures: vec![Exposure::default(); count],
            versions: vec![0; count],
            offers: BinaryHeap::new(),
            left: 0,
        };
        for (triangle, corners) in collapser.triangles.iter().enumerate() {
            for vertex in corners.iter().flatten().map(|&vertex| vertex as usize) {
                collapser.fans[vertex].push(triangle);
                collapser.exposures[vertex] = collapser.exposures[vertex].plus(exposures[triangle]);
            }
        }
        let proper = Vec::from_iter(collapser.triangles.iter().flatten().copied());
        collapser.left = proper.len();
        for sides in edges(&proper).chunk_by(|a, b| a.ends == b.ends) {
            collapser.offer(sides[0].ends);
        }
        collapser
    }

    fn best_merge(&self, ends: [u32; 2]) -> (f32, Vertex) {
        let ends = ends.map(|vertex| vertex as usize);
        self.quadrics.best_merge(ends, ends.map(|vertex| &self.vertices[vertex]))
    }

    fn offer(&mut self, ends: [u32; 2]) {
        // Where merges are free, short edges go first. Otherwise one vertex would gather them all.
        let [a, b] = ends.map(|vertex| self.vertices[vertex as usize].bind_position());
        let cost = self.best_merge(ends).0 + 1e-6 * a.distance_squared(b).powi(2);
        let versions = ends.map(|vertex| self.versions[vertex as usize]);
        self.offers.push(Reverse((cost.to_bits(), ends, versions, 0)));
    }

    fn fan(&self, vertex: u32) -> impl Iterator<Item = (usize, [u32; 3])> {
        self.fans[vertex as usize].iter().filter_map(|&t| Some((t, self.triangles[t]?)))
    }

    fn reduce_to(&mut self, target: usize) {
        while self.left > target
            && let Some(Reverse((cost, ends, versions, delays))) = self.offers.pop()
        {
            if versions != ends.map(|vertex| self.versions[vertex as usize]) {
                continue;
            }
            let merged = self.best_merge(ends).1;
            if delays < MOST_DELAYS && self.folds(ends, merged.bind_position().into()) {
                let cost = f32::from_bits(cost) * FOLD_PRICE;
                self.offers.push(Reverse((cost.to_bits(), ends, versions, delays + 1)));
            } else {
                self.collapse(ends, merged);
            }
        }
    }

    fn folds(&self, ends: [u32; 2], merged: Vec3A) -> bool {
        let mut moved = self.fan(ends[0]).chain(self.fan(ends[1]));
        moved.any(|(_, corners)| {
            let old = corners.map(|v| Vec3A::from(self.vertices[v as usize].bind_position()));
            let new = [0, 1, 2].map(|i| if ends.contains(&corners[i]) { merged } else { old[i] });
            area_normal(old).dot(area_normal(new)) < 0.0
        })
    }

    fn collapse(&mut self, [from, to]: [u32; 2], merged: Vertex) {
        for (triangle, corners) in self.fan(from).collect::<Vec<_>>() {
            let [a, b, c] = corners.map(|vertex| if vertex == from { to } else { vertex });
            // The two faces of a slab that has gone flat both stay, unless each shows both sides.
            let kind = self.kinds[triangle];
            let repeats = |(other, old): (usize, [u32; 3])| {
                self.kinds[other] == kind
                    && ([[a, b, c], [b, c, a], [c, a, b]].contains(&old)
                        || kind.facing == Facing::Both && [a, b, c].iter().all(|v| old.contains(v)))
            };
            let stays = is_proper(&[a, b, c]) && !self.fan(to).any(repeats);
            self.triangles[triangle] = stays.then_some([a, b, c]);
            if stays {
                self.fans[to as usize].push(triangle);
            } else {
                self.left -= 1;
            }
        }
        let [old, new] = [from, to].map(|vertex| vertex as usize);
        self.fans[old] = Vec::new();
        self.fans[new].retain(|&triangle| self.triangles[triangle].is_some());
        self.vertices[new] = merged;
        self.exposures[new] = self.exposures[new].plus(self.exposures[old]);
        self.quadrics.merge(old, new);
        self.versions[old] += 1;
        self.versions[new] += 1;

        let mut around: Vec<u32> = self.fan(to).flat_map(|(_, corners)| corners).collect();
        around.sort_unstable();
        around.dedup();
        around.into_iter().filter(|&other| other != to).for_each(|other| self.offer([other, to]));
    }

    fn shell(&self) -> Shell {
        let mut shell = Shell { mesh: Mesh::default(), covered: Vec::new() };
        let mut indices = HashMap::new();
        for (triangle, corners) in self.triangles.iter().enumerate() {
            let Some(corners) = corners else { continue };
            let kind @ Kind { part, facing, .. } = self.kinds[triangle];
            let corners = corners.map(|index| {
                *indices.entry((index, kind)).or_insert_with(|| {
                    let mut vertex = Vertex { part, ..self.vertices[index as usize] };
                    vertex.set_material(
                        self.source.vertices[self.source.corners(triangle)[0]].material(),
                    );
                    shell.mesh.vertices.push(vertex);
                    shell.covered.push(self.exposures[index as usize].is_covered());
                    shell.covered.len() as u32 - 1
                })
            });
            shell.mesh.triangles.push(corners);
            shell.mesh.facings.push(facing);
        }
        shell
    }
}

fn is_proper(&[a, b, c]: &[u32; 3]) -> bool {
    a != b && b != c && c != a
}
