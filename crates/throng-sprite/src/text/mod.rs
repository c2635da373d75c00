//! Fonts, and the shaping of text.

mod field;
mod glyphs;
mod label;
mod outline;
mod style;

use std::path::Path;
use std::sync::Arc;

use cosmic_text::fontdb::{self, Database, FaceInfo};
use cosmic_text::skrifa::raw::TableProvider;
use cosmic_text::skrifa::raw::tables::cmap::CmapSubtable;
use cosmic_text::skrifa::{FontRef, MetadataProvider};
use cosmic_text::{Attrs, Buffer, Family, FontSystem, Metrics, Shaping};
use field::TEXELS_PER_EM;
use glam::Vec2;
use glyphs::Glyphs;
pub use label::{Label, Text};
pub use style::{Align, TextStyle};

use crate::error::{Result, SpriteError, read_with};
use crate::{Atlas, Rect};

/// One of the fonts of a [`Fonts`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Font(usize);

impl Font {
    /// Ubuntu Light, for Latin, Greek and Cyrillic.
    pub const DEFAULT: Self = Self(0);
    /// Hack, whose characters all have one width.
    pub const MONOSPACE: Self = Self(1);
}

/// Shapes text, and puts the glyphs that it needs into an atlas.
///
/// It has two fonts of its own and never looks for the system's, so text is the same everywhere.
pub struct Fonts {
    system: FontSystem,
    /// A name of our own for each font, so that asking for it gives no other.
    families: Vec<String>,
    glyphs: Vec<Glyphs>,
    buffer: Buffer,
}

impl Default for Fonts {
    fn default() -> Self {
        let mut fonts = Self {
            system: FontSystem::new_with_locale_and_db("en".into(), Database::new()),
            families: Vec::new(),
            glyphs: Vec::new(),
            buffer: Buffer::new_empty(Metrics::new(1.0, 1.0)),
        };
        for bytes in [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::HACK_REGULAR] {
            fonts.add(bytes).expect("the built-in fonts are sound");
        }
        fonts
    }
}

impl Fonts {
    /// Has only [`Font::DEFAULT`] and [`Font::MONOSPACE`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a TrueType or OpenType font with outlines, or the first of a collection.
    pub fn add(&mut self, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Font> {
        let invalid = |cause: &str| SpriteError::InvalidFont(cause.into());
        let font = FontRef::from_index(bytes.as_ref(), 0)
            .map_err(|_| invalid("it is not a TrueType or OpenType file"))?;
        if font.outline_glyphs().format().is_none() {
            return Err(invalid("it has no outlines, or is cut short"));
        } else if !font.head().is_ok_and(|head| head.units_per_em() > 0) {
            return Err(invalid("its header is damaged"));
        } else if maps_past_last_glyph(&font) {
            return Err(invalid("its table of characters is damaged"));
        }
        let mut parsed = Database::new();
        parsed.load_font_source(fontdb::Source::Binary(Arc::new(bytes)));
        let face = parsed.faces().find(|face| face.index == 0);
        let face = face.ok_or_else(|| invalid("its table of names is damaged"))?;

        let family = format!("font {}", self.families.len());
        self.system.db_mut().push_face_info(FaceInfo {
            families: vec![(family.clone(), fontdb::Language::English_UnitedStates)],
            style: fontdb::Style::Normal,
            weight: fontdb::Weight::NORMAL,
            stretch: fontdb::Stretch::Normal,
            monospaced: false,
            ..face.clone()
        });
        self.families.push(family);
        Ok(Font(self.families.len() - 1))
    }

    /// Adds the font in a file.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<Font> {
        read_with(path.as_ref(), |bytes| self.add(bytes))
    }

    /// Shapes, wraps and aligns text. Keep the result for as long as the words stay the same.
    ///
    /// A glyph's first use adds it to the atlas, where it serves every size, even if this fails.
    pub fn layout(&mut self, atlas: &mut Atlas, text: &str, style: TextStyle) -> Result<Text> {
        style.check()?;
        let units_per_texel = style.size / TEXELS_PER_EM;
        let width = self.shape(text, style, style.width.map(|width| width / units_per_texel))?;

        self.glyphs.retain(|glyphs| glyphs.atlas.is_alive());
        let known = match self.glyphs.iter().position(|it| it.atlas.is_of(&atlas.identity)) {
            Some(index) => &mut self.glyphs[index],
            None => self.glyphs.push_mut(Glyphs::new(atlas)),
        };
        let (mut glyphs, mut line_count, mut missing_count) = (Vec::new(), 0, 0);
        for line in self.buffer.layout_runs() {
            line_count += 1;
            for glyph in line.glyphs {
                missing_count += usize::from(glyph.glyph_id == 0);
                let nudge = Vec2::new(glyph.x_offset, -glyph.y_offset) * TEXELS_PER_EM;
                let origin = Vec2::new(glyph.x, line.line_y + glyph.y) + nudge;
                let found = known.get(self.system.db(), atlas, (glyph.font_id, glyph.glyph_id))?;
                glyphs.extend(found.map(|(image, Rect { min, max })| {
                    let [min, max] = [min, max].map(|corner| (origin + corner) * units_per_texel);
                    (image.id, Rect { min, max })
                }));
            }
        }
        let height = line_count as f32 * style.line_height * style.size;
        let size = Vec2::new(style.width.unwrap_or(width * units_per_texel), height);
        Ok(Text { glyphs: glyphs.into(), size, units_per_texel, line_count, missing_count })
    }

    /// Takes this one's glyphs out of an atlas. Text that used them must be laid out again.
    pub fn remove_glyphs(&mut self, atlas: &mut Atlas) -> Result<()> {
        let index = self.glyphs.iter().position(|glyphs| glyphs.atlas.is_of(&atlas.identity));
        index.map_or(Ok(()), |index| self.glyphs.swap_remove(index).remove_from(atlas))
    }

    /// Fills the buffer, and returns the longest line. All is in texels, whatever the size.
    fn shape(&mut self, text: &str, style: TextStyle, width: Option<f32>) -> Result<f32> {
        let family = self.families.get(style.font.0).ok_or(SpriteError::Stale("font"))?;
        // The shaper panics on a line that holds paragraphs of both directions.
        let text =
            text.replace(['\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}'], "\n");
        let align = match style.align {
            Align::Start => None,
            Align::Left => Some(cosmic_text::Align::Left),
            Align::Center => Some(cosmic_text::Align::Center),
            Align::Right => Some(cosmic_text::Align::Right),
            Align::Justified => Some(cosmic_text::Align::Justified),
        };
        let buffer = &mut self.buffer;
        buffer.set_metrics(Metrics::relative(TEXELS_PER_EM, style.line_height));
        buffer.set_size(width, None);
        buffer.set_text(
            &text,
            &Attrs::new().family(Family::Name(family)),
            Shaping::Advanced,
            align,
        );
        buffer.shape_until_scroll(&mut self.system, false);
        let longest = buffer.layout_runs().map(|line| line.line_w).fold(0.0, f32::max);
        if width.is_none() && buffer.lines.len() > 1 {
            // Without a width, each paragraph would be aligned only with itself.
            buffer.set_size(Some(longest * 1.0001), None);
            buffer.shape_until_scroll(&mut self.system, false);
        }
        Ok(longest)
    }
}

/// The shaper would panic on a glyph number of more than 16 bits.
fn maps_past_last_glyph(font: &FontRef<'_>) -> bool {
    let Ok(cmap) = font.cmap() else { return false };
    let is_past = |first: u32, more: u32| first.saturating_add(more) > u16::MAX.into();
    cmap.encoding_records().iter().any(|record| match record.subtable(cmap.offset_data()) {
        Ok(CmapSubtable::Format12(table)) => table.groups().iter().any(|group| {
            is_past(
                group.start_glyph_id(),
                group.end_char_code().saturating_sub(group.start_char_code()),
            )
        }),
        Ok(CmapSubtable::Format13(table)) => {
            table.groups().iter().any(|it| is_past(it.glyph_id(), 0))
        }
        _ => false,
    })
}

impl std::fmt::Debug for Fonts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fonts").field("len", &self.families.len()).finish_non_exhaustive()
    }
}
