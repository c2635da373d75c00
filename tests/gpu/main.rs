//! Tests that run on a GPU, or on Mesa's software driver where there is none.

mod cameras;
mod culling;
mod models;
mod occlusion;
mod picture;
mod prefix_sum;
mod rasterizers;
mod skinning;
mod support;
mod uploads;
