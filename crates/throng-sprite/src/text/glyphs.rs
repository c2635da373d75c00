//! The glyphs that have been put in an atlas.

use cosmic_text::fontdb::{Database, ID};
use cosmic_text::skrifa::instance::Size;
use cosmic_text::skrifa::{FontRef, GlyphId, MetadataProvider};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::field::{TEXELS_PER_EM, distance_field};
use super::outline::Outline;
use crate::error::Result;
use crate::identity::Watch;
use crate::{Atlas, Image, Rect};

pub(super) struct Glyphs {
    pub atlas: Watch,
    /// Each one's image, and its corner in texels from the glyph's origin.
    known: FxHashMap<(ID, u16), Option<(Image, Vec2)>>,
}

impl Glyphs {
    pub fn new(atlas: &Atlas) -> Self {
        Self { atlas: atlas.identity.watch(), known: FxHashMap::default() }
    }

    /// A glyph's image and its place in texels, unless it is blank.
    pub fn get(
        &mut self,
        faces: &Database,
        atlas: &mut Atlas,
        key @ (face, glyph): (ID, u16),
    ) -> Result<Option<(Image, Rect)>> {
        let known = match self.known.get(&key) {
            Some(known) => *known,
            None => {
                let outline = faces.with_face_data(face, |data, index| outline(data, index, glyph));
                let added = match outline.flatten().and_then(distance_field) {
                    Some((field, corner)) => Some((atlas.add_glyph(&field)?, corner)),
                    None => None,
                };
                *self.known.entry(key).or_insert(added)
            }
        };
        let size = |image: Image| UVec2::from(image.size()).as_vec2();
        Ok(known.map(|(image, corner)| (image, Rect::new(corner, size(image)))))
    }

    pub fn remove_from(self, atlas: &mut Atlas) -> Result<()> {
        self.known.into_values().flatten().try_for_each(|(image, _)| atlas.remove(image))
    }
}

fn outline(font: &[u8], index: u32, glyph: u16) -> Option<Outline> {
    let font = FontRef::from_index(font, index).ok()?;
    // The weight that the shaper gives a variable font.
    let location = font.axes().location([("wght", 400.0)]);
    let mut outline = Outline::default();
    let glyph = font.outline_glyphs().get(GlyphId::from(glyph))?;
    glyph.draw((Size::new(TEXELS_PER_EM), &location), &mut outline).ok()?;
    Some(outline)
}
