// The standard positions of a pixel's samples, in sixteenths of a pixel. No two share a row, so a
// pixel is as many rows as it has samples. Each table is four bits an element.

// The software rasteriser's, for each pixel: 1, 2, 4, 8 or 16.
override SAMPLES: u32 = 1u;

fn look_up(index: u32, of_1: u32, of_2: u32, of_4: u32, of_8: u32, of_16: vec2<u32>) -> u32 {
    var table = select(of_16.x, of_16.y, index >= 8u);
    switch SAMPLES {
        case 1u: { table = of_1; }
        case 2u: { table = of_2; }
        case 4u: { table = of_4; }
        case 8u: { table = of_8; }
        default: {}
    }
    return (table >> (4u * (index % 8u))) & 15u;
}

fn sample_position(sample: u32) -> vec2<u32> {
    return vec2(
        look_up(sample, 0x8u, 0x4cu, 0xa2e6u, 0xfb135d79u, vec2(0xbda3c579u, 0x1ef02486u)),
        look_up(sample, 0x8u, 0x4cu, 0xea62u, 0x1f7d39b5u, vec2(0x3bd67a59u, 0x0f48c21eu)),
    );
}

fn sample_in_row(row: u32) -> u32 {
    return look_up(row, 0x0u, 0x01u, 0x3210u, 0x64125037u, vec2(0x341d7a9fu, 0xe85b620cu));
}
