//! One field, generated on the CPU. Its numbers are short binary fractions, so places, heights and
//! counts come out exactly, however a GPU orders its arithmetic.

use std::f32::consts::TAU;

use throng::Color;
use throng::glam::{IVec2, Vec2, Vec3};
use throng::scatter::{Area, ChunkId, Item, Layout, Map, Rules, Scatter};

use crate::support::noise;

const SEED: u32 = 7;
const SPACING: f32 = 0.25;
const COLORS: [Color; 2] = [Color::from_srgb(255, 0, 0), Color::from_srgb(40, 160, 90)];
const POND: (Vec2, f32) = (Vec2::new(10.0, -20.0), 9.0001);

pub struct Reference {
    heights: Map,
    densities: Map,
}

pub struct Blade {
    position: Vec3,
    yaw: f32,
    scale: f32,
    color: Vec3,
    normal: Vec3,
}

fn stir(bits: u32) -> u32 {
    let once = (bits ^ bits >> 16).wrapping_mul(0x9e37_79b1);
    let twice = (once ^ once >> 15).wrapping_mul(0x85eb_ca77);
    twice ^ twice >> 16
}

fn hash(seed: u32, cell: IVec2) -> u32 {
    stir(stir(seed ^ cell.x as u32).wrapping_add(cell.y as u32))
}

fn random(seed: u32, stream: u32) -> f32 {
    (stir(seed.wrapping_add(stream.wrapping_mul(0x632b_e5ab))) >> 8) as f32 / (1 << 24) as f32
}

impl Reference {
    /// Eight chunks by eight, each 16 units wide.
    pub fn layout() -> Layout {
        Layout::new(SPACING, 200.0).area([-64.0, -64.0], [64.0, 64.0])
    }

    pub fn new() -> Self {
        let steps =
            |count: usize, stream| (0..count).map(move |i| (noise(i, stream) * 5.0).floor() / 4.0);
        Self {
            heights: Map::new([15, 9], 0.5, steps(135, 1).collect()).unwrap().repeat(true),
            densities: Map::new([121, 121], 1.0, steps(121 * 121, 2).collect()).unwrap(),
        }
    }

    pub fn rules(&self, scatter: &mut Scatter) -> Rules {
        (Rules::new().seed(SEED).density(2.0).scale(0.5..=2.0).colors(COLORS))
            .height_map(scatter.add_map(self.heights.clone()).unwrap())
            .density_map(scatter.add_map(self.densities.clone()).unwrap())
            .exclude(Area::circle(POND.0, POND.1))
    }

    pub fn chunk(&self, chunk: ChunkId) -> Vec<Blade> {
        let seed = SEED.wrapping_mul(0x9e37_79b9);
        let mut blades = Vec::new();
        for index in 0..4096_u32 {
            let (mut cell, mut digits) = (IVec2::from(chunk.place()), index);
            for depth in (1..=6 + chunk.level()).rev() {
                let quarter =
                    hash(seed.wrapping_add(depth.wrapping_mul(0x3c6e_f372)), cell) ^ digits;
                cell =
                    2 * cell + IVec2::from([[0, 0], [1, 1], [0, 1], [1, 0]][quarter as usize % 4]);
                digits /= 4;
            }
            self.candidate(cell, hash(seed, cell), &mut blades);
        }
        blades
    }

    fn candidate(&self, cell: IVec2, seed: u32, blades: &mut Vec<Blade>) {
        let seeds = [1, 2].map(|nth| stir(seed.wrapping_add(nth)));
        let spots = seeds.map(|seed| {
            let [x, z, ..] = seed.to_le_bytes().map(|byte| f32::from(byte) / 256.0);
            (cell.as_vec2() + Vec2::new(x, z)) * SPACING
        });
        let fall = |axis: Vec2| {
            2.0 * (self.heights.sample(spots[0] - axis / 4.0)
                - self.heights.sample(spots[0] + axis / 4.0))
        };
        let normal = Vec3::new(fall(Vec2::X), 1.0, fall(Vec2::Y)).normalize();
        let mean = 2.0 * self.densities.sample(spots[0]);
        let count = mean as usize + usize::from(random(seed, 1000) < mean.fract());
        let kept =
            std::iter::zip(seeds, spots).take(count).filter(|(_, at)| at.distance(POND.0) > POND.1);
        blades.extend(kept.map(|(seed, at)| Blade {
            position: Vec3::new(at.x, self.heights.sample(at), at.y),
            yaw: TAU * random(seed, 1001),
            scale: 0.5 + 1.5 * random(seed, 1002),
            color: COLORS[(2.0 * random(seed, 1004)) as usize].to_linear().into(),
            normal,
        }));
    }
}

impl Blade {
    /// The same place to the bit, and the rest rounded to the record's nearest step.
    pub fn is_stored_as(&self, item: &Item) -> bool {
        let within_half_a_step = |error: f32, steps: f32| error.abs() * steps <= 0.501;
        let turns = (item.yaw - self.yaw) / TAU;
        let tilt = (item.normal - self.normal).with_y(0.0);
        item.position == self.position
            && within_half_a_step(turns - turns.round(), 1024.0)
            && within_half_a_step((item.scale / self.scale).log2(), 64.0)
            && within_half_a_step(
                (item.color.map(f32::sqrt) - self.color.map(f32::sqrt)).abs().max_element(),
                63.0,
            )
            && within_half_a_step(tilt.abs().max_element(), 63.0)
    }
}
