//! Paints the finished levels again in each later skin. Their shapes and normals stay.

use rayon::prelude::*;

use super::closeups::CloseUps;
use super::judge::{Judge, Level};
use super::mesh::Skin;
use super::subject::Subject;
use super::survey::{Purpose, Survey};
use super::wardrobe::Wardrobe;
use super::{atlas, light, middle, paint, regions};

/// Gives every level its look in one skin, and raises its error to what that needs. Returns the
/// regions' painted colours.
pub(super) fn paint(
    subject: &Subject,
    wardrobe: &Wardrobe,
    skin: usize,
    levels: &mut [Level],
) -> Vec<[f32; 4]> {
    let full = levels[0].mesh.in_skin(skin);
    let survey = |purpose| Survey::new(subject, wardrobe, (&full, skin), purpose);
    let judging = survey(Purpose::Judging);
    let judge = Judge::new(&judging, &subject.data.meta);
    let fitting = (levels.len() > subject.given.len()).then(|| survey(Purpose::Fitting));
    let has_atlas = levels.iter().any(|level| level.mesh.atlas.is_some());
    let closeups = fitting.as_ref().filter(|_| has_atlas).map(CloseUps::new);

    levels[1..].par_iter_mut().with_max_len(1).for_each(|Level { mesh, measurement }| {
        let painted = match (&fitting, &closeups) {
            (Some(fitting), _) if !mesh.textured => {
                let mut painted = paint::again(fitting, mesh);
                light::match_light(fitting, &mut painted, light::Freed::Colors);
                painted
            }
            (Some(fitting), Some(closeups)) if mesh.atlas.is_some() => {
                let painted = atlas::again(closeups, mesh).unwrap_or_else(|| mesh.clone());
                middle::with_true_light(
                    [fitting, &judging],
                    painted,
                    measurement.error,
                    light::Freed::Colors,
                )
                .mesh
            }
            _ => mesh.in_skin(skin),
        };
        measurement.error = judge.likeness.error(&painted, measurement.error);
        mesh.skins.resize(mesh.skins.len().max(skin), Skin::default());
        mesh.skins[skin - 1] = Skin {
            colors: painted.vertices.iter().map(|vertex| vertex.color).collect(),
            finishes: painted.finishes,
            atlas: painted.atlas,
        };
    });
    regions::painted_colors(&judging)
}
