//! Tests that run on a GPU, or on Mesa's software driver where there is none.

mod anchors;
mod baked_light;
mod cameras;
mod culling;
mod endurance;
mod every_shader;
mod lighting;
mod materials;
mod models;
mod occlusion;
mod panels;
mod passes;
mod picture;
mod posing;
mod prefix_sum;
mod random_calls;
mod rasterizers;
mod scatter;
mod shadows;
mod skinning;
mod streaming;
mod support;
mod textures;
mod uploads;
