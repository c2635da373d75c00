//! What the software rasteriser saves over the hardware, and what it costs before it saves anything.

use half::f16;

/// Some software drivers take many milliseconds over a dispatch of no workgroups.
const DEAR_OVERHEAD_NS: f32 = 2e6;
/// Culling stops counting savings once they reach the overhead, which it has rounded down.
const NEARLY: f32 = 0.999;

/// A kind of view that has costs of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Color,
    Multisampled,
    Shadow,
}

/// The cull pass sends a unit to compute if that saves time, and the plan pass sends them all
/// back to the hardware if a view's savings do not cover its overhead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Costs {
    /// For each triangle, at each of [`Self::EDGES_PX`]. Between them it goes with the triangle's area.
    pub saving_ns: [f32; 4],
    /// For each view.
    pub overhead_ns: f32,
    /// For each pixel of a view, which is looked at whether or not it is covered.
    pub overhead_ns_per_px: f32,
}

impl Costs {
    pub const EDGES_PX: [f32; 4] = [1.0, 4.0, 16.0, 64.0];

    pub const ALWAYS: Self =
        Self { saving_ns: [1.0; 4], overhead_ns: 0.0, overhead_ns_per_px: 0.0 };
    pub const NEVER: Self = Self { saving_ns: [-1.0; 4], ..Self::ALWAYS };

    /// The figures behind [`crate::Raster::Rule`].
    pub fn rule(work: Work) -> Self {
        let overhead_ns_per_px = match work {
            Work::Color => 0.1,
            Work::Multisampled => 0.2,
            Work::Shadow => 0.02,
        };
        Self { saving_ns: [0.3, 0.2, -5.0, -5.0], overhead_ns: 0.0, overhead_ns_per_px }
    }

    /// For a graphics card that cannot be measured: triangles of up to about 32 pixels a side.
    pub fn bold_rule(work: Work) -> Self {
        Self { saving_ns: [0.5, 0.4, 0.2, -0.8], ..Self::rule(work) }
    }

    /// For a device that may be a phone's, and cannot be measured: triangles of up to about three
    /// pixels a side, once a view has one for every pixel.
    pub fn cautious_rule(work: Work) -> Self {
        let overhead_ns_per_px = if work == Work::Multisampled { 0.6 } else { 0.3 };
        Self { saving_ns: [0.3, -0.3, -5.0, -5.0], overhead_ns: 0.0, overhead_ns_per_px }
    }

    pub fn packed_savings(&self) -> [f16; 4] {
        self.saving_ns.map(|ns| f16::from_f32(ns).clamp(f16::MIN, f16::MAX))
    }

    pub fn view_overhead_ns(&self, pixels: u64) -> f32 {
        (self.overhead_ns + self.overhead_ns_per_px * pixels as f32).max(0.0)
    }

    /// Whether a view that could gain gets the compute passes. Where they are dear even when they are
    /// given no unit, it must have been seen to gain.
    pub fn readies_compute(&self, pixels: u64, last_saving_ns: impl FnOnce() -> f32) -> bool {
        self.overhead_ns <= DEAR_OVERHEAD_NS
            || last_saving_ns() > NEARLY * self.view_overhead_ns(pixels)
    }

    /// Whether a view could gain with this many triangles at most. If not, it needs no targets.
    pub fn could_pay(&self, triangles: u64, pixels: u64) -> bool {
        self.saving_ns
            .iter()
            .any(|saving| saving * triangles as f32 > self.view_overhead_ns(pixels))
    }
}

#[test]
fn dear_compute_passes_wait_for_a_saving_and_cheap_ones_do_not() {
    let dear = Costs { overhead_ns: 20e6, overhead_ns_per_px: 100.0, ..Costs::ALWAYS };
    assert_eq!(
        [0.0, 25e6, 30e6].map(|ns| dear.readies_compute(100_000, || ns)),
        [false, false, true]
    );
    assert!(Costs::rule(Work::Color).readies_compute(100_000, || 0.0));
}
