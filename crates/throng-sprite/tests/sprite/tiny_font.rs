//! A TrueType font with one character, built from strokes that cross.

pub const CHARACTER: char = '十';
/// The share of an em's square that it covers: two strokes of 0.8 by 0.2.
pub const AREA: f32 = 0.28;

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect()
}

pub fn bytes() -> Vec<u8> {
    let stroke_ends = words(&[2, 100, 0, 900, 800, 3, 7, 0]);
    let x_steps = [100, 0, 800, 0, -500, 0, 200, 0];
    let y_steps = [300, 200, 0, -200, -300, 800, 0, -800];
    let glyph = [stroke_ends, vec![1; 8], words(&x_steps), words(&y_steps)].concat();
    let code = CHARACTER as i32;
    let names = [[0, 2, 30], [3, 1, 0x409], [1, 2, 0], [3, 1, 0x409], [6, 2, 0]];
    let tables = [
        (b"cmap", words(&[0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 0, code, 0, code, 0, 1])),
        (b"glyf", glyph.clone()),
        (b"head", [words(&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000]), vec![0; 34]].concat()),
        (b"hhea", [words(&[1, 0, 900, -100]), vec![0; 26], words(&[2])].concat()),
        (b"hmtx", words(&[1000, 0, 1000, 100])),
        (b"loca", words(&[0, 0, glyph.len() as i32 / 2])),
        (b"maxp", words(&[0, 0x5000, 2])),
        (b"name", [words(names.as_flattened()), words(&['T' as i32])].concat()),
    ];
    let (mut font, mut contents) = (words(&[1, 0, tables.len() as i32, 0, 0, 0]), Vec::new());
    for (tag, table) in &tables {
        let offset = 12 + 16 * tables.len() + contents.len();
        font.extend(*tag);
        font.extend(words(&[0, 0, 0, offset as i32, 0, table.len() as i32]));
        contents.extend(table);
        contents.resize(contents.len().next_multiple_of(4), 0);
    }
    [font, contents].concat()
}
