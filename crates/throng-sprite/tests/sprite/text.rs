//! Shaping, layout and glyphs.

use throng_sprite::*;

use crate::host::*;
use crate::tiny_font;

struct Typesetter {
    fonts: Fonts,
    atlas: Atlas,
}

impl Typesetter {
    fn new() -> Self {
        let atlas = Atlas::new(AtlasOptions::new().page_size(256)).unwrap();
        Self { fonts: Fonts::new(), atlas }
    }

    fn set(&mut self, text: &str, style: TextStyle) -> Text {
        self.fonts.layout(&mut self.atlas, text, style).unwrap()
    }

    fn cross(&mut self, size: f32) -> Text {
        let font = self.fonts.add(tiny_font::bytes()).unwrap();
        self.set(
            &tiny_font::CHARACTER.to_string(),
            TextStyle::new(size).font(font).line_height(1.0),
        )
    }
}

fn glyph_rects(text: &Text) -> Vec<Rect> {
    let mut canvas = Canvas::new();
    canvas.draw(Label::new(text));
    canvas.record(&[]).quads().filter_map(|quad| quad.bounds).collect()
}

#[test]
fn a_glyph_covers_its_area_at_any_size_with_no_seam_where_strokes_cross() {
    let (mut host, mut setter) = (Host::new(), Typesetter::new());
    for size in [12.0, 37.0, 120.0] {
        let text = setter.cross(size);
        let picture = host.paint(&setter.atlas, |it| it.draw(Label::new(&text).at([3.3, 3.3])));
        let share = picture.area(0) / (size * size * tiny_font::AREA);
        assert!((share - 1.0).abs() < 0.04, "{share} at {size}");
    }
    let text = setter.cross(600.0);
    let middle = Label::new(&text).pivot([0.5, 0.5]).at([64.0, 64.0]);
    let picture = host.paint(&setter.atlas, |canvas| canvas.draw(middle));
    assert!((0..SIDE).all(|along| picture.at(along, 64) == Rgba::WHITE));
}

#[test]
fn a_corner_stays_sharp_when_a_texel_is_thirty_pixels() {
    let (mut host, mut setter) = (Host::new(), Typesetter::new());
    let text = setter.cross(20.0);
    let corner = Label::new(&text).scale(100.0).pivot([0.1, 0.4]).at([64.0, 64.0]);
    let picture = host.paint(&setter.atlas, |canvas| canvas.draw(corner));
    assert!(picture.ink().min.abs_diff_eq([64.0; 2].into(), 1.0), "{:?}", picture.ink());
    assert_eq!(picture.at(66, 66), Rgba::WHITE);
    assert!(picture.0.iter().filter(|pixel| (1..255).contains(&pixel[3])).count() <= 3 * 128);
}

#[test]
fn an_outline_surrounds_the_glyph_in_the_same_draw_as_sprites_and_shapes() {
    let (mut host, mut setter) = (Host::new(), Typesetter::new());
    let (text, image) =
        (setter.cross(100.0), setter.atlas.add("dot", &solid([4, 4], BLUE)).unwrap());
    let picture = host.paint(&setter.atlas, |canvas| {
        canvas.draw(Label::new(&text).color(RED).outline(5.0, GREEN));
        canvas.draw((Sprite::new(image), Shape::circle([120.0, 120.0], 4.0)));
    });
    let across = [33, 36, 38, 41, 58, 61, 66].map(|y| picture.at(20, y));
    assert_eq!(across, [Rgba::TRANSPARENT, GREEN, GREEN, RED, RED, GREEN, Rgba::TRANSPARENT]);
    assert_eq!((picture.at(0, 0), host.renderer.stats().draws), (BLUE, 1));
}

#[test]
fn text_is_shaped() {
    let (mut setter, style) = (Typesetter::new(), TextStyle::new(20.0));
    let mut width = |text: &str| setter.set(text, style).size().x;
    assert!(width("AV") < width("A") + width("V") - 0.2, "kerning");
    assert_eq!(width("e\u{301}"), width("é"));
    assert_eq!(glyph_rects(&setter.set("fi", style)).len(), 1, "a ligature");
    let [narrow, wide] = ["iii", "WWW"].map(|text| setter.set(text, style.font(Font::MONOSPACE)));
    assert_eq!(narrow.size(), wide.size());
}

#[test]
fn lines_wrap_and_align() {
    let (mut setter, style) = (Typesetter::new(), TextStyle::new(10.0).font(Font::MONOSPACE));
    let step = setter.set("o", style).size().x;
    for (text, wrap) in [("oooooo oo", Some(6.0 * step + 0.01)), ("oooooo\noo", None)] {
        for (align, indent) in [(Align::Start, 0.0), (Align::Center, 2.0), (Align::Right, 4.0)] {
            let text = setter.set(text, style.wrap(wrap).align(align));
            assert_eq!((text.line_count(), text.size().y), (2, 25.0));
            let rects = glyph_rects(&text);
            let offset = rects[6].min - rects[0].min;
            assert!(offset.abs_diff_eq([indent * step, 12.5].into(), 0.05), "{align:?}: {offset}");
        }
    }
    assert_eq!(setter.set("oooooooo", style.wrap(3.5 * step)).line_count(), 3);
}

#[test]
fn an_added_font_fills_in_chinese_which_wraps_between_characters() {
    let (mut setter, style) = (Typesetter::new(), TextStyle::new(10.0).wrap(35.0));
    assert_eq!(setter.set("十十十十十 a", style).missing_count(), 5);
    setter.fonts.add(tiny_font::bytes()).unwrap();
    let text = setter.set("十十十十十 a", style);
    assert_eq!((text.missing_count(), text.line_count(), glyph_rects(&text).len()), (0, 2, 6));
}

#[test]
fn glyphs_are_shared_by_all_sizes_and_can_be_removed() {
    let mut setter = Typesetter::new();
    let glyph_count = |atlas: &Atlas| atlas.usage().iter().map(|page| page.glyphs).sum::<usize>();
    for size in [9.0, 90.0] {
        setter.set("abba a", TextStyle::new(size));
        assert_eq!(glyph_count(&setter.atlas), 2);
    }
    setter.fonts.remove_glyphs(&mut setter.atlas).unwrap();
    assert_eq!(glyph_count(&setter.atlas), 0);
    setter.set("a", TextStyle::new(9.0));
    assert_eq!(glyph_count(&setter.atlas), 1);
}

#[test]
fn odd_text_is_laid_out_and_bad_fonts_and_styles_are_errors() {
    let (mut setter, style) = (Typesetter::new(), TextStyle::new(10.0));
    for (text, lines) in
        [("", 1), ("a\u{2029}א", 2), ("א\u{1c}a\r\n\t\0", 3), ("\u{202e}ab\u{200d}", 1)]
    {
        assert_eq!(setter.set(text, style).line_count(), lines, "{text:?}");
    }
    for style in [TextStyle::new(0.0), style.wrap(f32::NAN), style.line_height(-1.0)] {
        assert!(setter.fonts.layout(&mut setter.atlas, "a", style).is_err());
    }
    let error = setter.fonts.load("Cargo.toml").unwrap_err().to_string();
    assert!(error.starts_with("Cargo.toml: not a usable font"), "{error}");

    let whole = tiny_font::bytes();
    for index in 0..whole.len() {
        let (mut setter, mut damaged) = (Typesetter::new(), whole.clone());
        damaged[index] ^= 0x81;
        for bytes in [damaged, whole[..index].to_vec()] {
            if let Ok(font) = setter.fonts.add(bytes) {
                let text = setter.fonts.layout(&mut setter.atlas, "十", style.font(font));
                assert!(matches!(text, Ok(_) | Err(SpriteError::ImageTooLarge { .. })));
            }
        }
    }
}
