//! Grows or shrinks a shape until it covers as many pixels as full detail does.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;
use throng_asset::data::Facing;

use super::least_change::{Condition, least_change};
use super::mesh::Mesh;
use super::survey::{ABOVE, BANDS, BELOW, Pose, Survey};

const MOST_STEPS: usize = 6;
/// The relative miss in every band at which to stop.
const TOLERANCE: f32 = 0.012;
/// How loosely the area is held at each elevation, from below, and in a clip seen in one pose.
const BAND_SLACK: f32 = 0.002;
const BELOW_SLACK: f32 = 0.2;
const CLIP_SLACK: f32 = 2.0;
/// The same for the units that wear one kind of option.
const KIND_SLACK: f32 = 0.004;
/// The longest move of a vertex in one step, in bind space.
const LONGEST_MOVE: f32 = 0.2;
/// Back faces are culled if that keeps this share of the pixels.
const CULLED_COVERAGE: f32 = 0.997;

/// A shape's silhouette in one view, or a sum of several.
#[derive(Clone)]
struct Silhouette {
    area: f32,
    full_area: f32,
    /// How the area changes with each vertex's bind position.
    gradient: Vec<Vec3>,
}

/// Culls the back faces of a two-sided shape if that opens no holes.
pub(super) fn choose_facing(survey: &Survey, mesh: &mut Mesh) {
    let pixels = |mesh: &Mesh| -> usize {
        let counts = survey.poses.par_iter().enumerate().map(|(index, pose)| {
            let view = &pose.pictures[index % BANDS].view;
            survey.draw(view, mesh, &mesh.positions(&pose.bones)).len()
        });
        counts.sum()
    };
    let two_sided = pixels(mesh);
    mesh.facings.fill(Facing::Front);
    if (pixels(mesh) as f32) < CULLED_COVERAGE * two_sided as f32 {
        mesh.facings.fill(Facing::Both);
    }
}

/// The area of a shape's silhouette, as a share of full detail's.
pub(super) fn share(survey: &Survey, mesh: &Mesh) -> f32 {
    let poses = survey.poses.par_iter().map(|pose| {
        let positions = mesh.positions(&pose.bones);
        let pictures = pose.pictures[ABOVE].iter();
        pictures
            .map(|picture| {
                [survey.draw(&picture.view, mesh, &positions).len(), picture.pixels.len()]
            })
            .collect::<Vec<_>>()
    });
    let counts = poses.flatten_iter().reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    counts[0] as f32 / counts[1].max(1) as f32
}

/// Matches the area at each elevation, in each kind of option and, as far as that allows, in each clip.
pub(super) fn match_area(survey: &Survey, mesh: &mut Mesh) {
    let mut best = (f32::INFINITY, mesh.vertices.clone());
    let least_area = 0.2 * survey.mean_area() + f32::MIN_POSITIVE;
    for step in 0..=MOST_STEPS {
        let poses: Vec<[Silhouette; BANDS]> =
            survey.poses.par_iter().map(|pose| silhouettes(survey, mesh, pose)).collect();
        let mut conditions: Vec<Condition> = ABOVE
            .map(|band| poses.iter().map(|pose| &pose[band]).collect())
            .map(|views: Vec<_>| condition(&views, least_area, BAND_SLACK))
            .collect();
        conditions.extend(survey.wardrobe.all_kinds().map(|kind| {
            let worn = poses.iter().zip(&survey.poses).filter(|(_, it)| kind.is_worn(&it.outfit));
            let views = Vec::from_iter(worn.flat_map(|(pose, _)| &pose[ABOVE]));
            condition(&views, least_area, KIND_SLACK)
        }));
        let miss = conditions.iter().map(|c| c.shortfall.abs()).fold(0.0, f32::max);
        if miss < best.0 {
            best = (miss, mesh.vertices.clone());
        }
        if step == MOST_STEPS || miss < TOLERANCE {
            break;
        }

        let below: Vec<_> = poses.iter().map(|pose| &pose[BELOW]).collect();
        conditions.push(condition(&below, least_area, BELOW_SLACK));
        let mut first = 0;
        for clip in survey.poses.chunk_by(|a, b| a.clip == b.clip) {
            let members = poses[first..][..clip.len()].iter();
            let views: Vec<_> = members.flat_map(|pose| ABOVE.map(|band| &pose[band])).collect();
            // A clip seen in few poses is a noisy witness.
            conditions.push(condition(&views, least_area, CLIP_SLACK / clip.len() as f32));
            first += clip.len();
        }

        // With this freedom, a plain shortfall moves the whole outline out by one distance.
        let outline: Vec<f32> = (0..mesh.vertices.len())
            .map(|v| poses.iter().flatten().map(|view| view.gradient[v].length()).sum())
            .collect();
        let floor = 0.1 * outline.iter().sum::<f32>() / outline.len() as f32 + f32::MIN_POSITIVE;
        let freedom: Vec<f32> = outline.iter().flat_map(|x| [floor / (x + floor); 3]).collect();
        let moves = least_change(&conditions, &freedom);
        for (vertex, &step) in mesh.vertices.iter_mut().zip(moves.as_chunks().0) {
            let step = Vec3::from(step).clamp_length_max(LONGEST_MOVE);
            vertex.set_bind_position(vertex.bind_position() + step);
        }
    }
    mesh.vertices = best.1;
}

/// That these views together have full detail's area.
fn condition(views: &[&Silhouette], least_area: f32, slack: f32) -> Condition {
    let full_area: f32 = views.iter().map(|view| view.full_area).sum();
    let area: f32 = views.iter().map(|view| view.area).sum();
    let scale = full_area.max(least_area * views.len() as f32).recip();
    let vertices = views.first().map_or(0, |view| view.gradient.len());
    let gradient = (0..vertices)
        .flat_map(|v| (views.iter().map(|view| view.gradient[v]).sum::<Vec3>() * scale).to_array());
    Condition { gradient: gradient.collect(), shortfall: (full_area - area) * scale, slack }
}

fn silhouettes(survey: &Survey, mesh: &Mesh, pose: &Pose) -> [Silhouette; BANDS] {
    let (positions, matrices) = (mesh.positions(&pose.bones), mesh.skin_matrices(&pose.bones));
    pose.pictures.each_ref().map(|picture| {
        let view = &picture.view;
        let fragments = survey.draw(view, mesh, &positions);
        // The area grows by the outline's length times how far it moves outwards.
        let mut posed = vec![Vec3A::ZERO; mesh.vertices.len()];
        for fragment in fragments.iter().filter(|fragment| fragment.outward != [0, 0]) {
            let [right, up] = fragment.outward.map(f32::from);
            let outward = (view.right * right + view.up * up) * view.pixel;
            for (vertex, share) in mesh.corners(fragment.triangle).into_iter().zip(fragment.shares)
            {
                posed[vertex] += outward * share;
            }
        }
        let gradient = posed.iter().zip(&matrices).map(|(g, m)| m.matrix3.transpose() * *g);
        Silhouette {
            area: fragments.len() as f32 * view.pixel.powi(2),
            full_area: picture.area(),
            gradient: gradient.map(Vec3::from).collect(),
        }
    })
}
