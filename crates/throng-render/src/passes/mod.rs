//! The passes. Each owns its pipelines, its bindings and its records, and none knows another.

pub(crate) mod animate;
pub(crate) mod bounds;
pub(crate) mod composite;
pub(crate) mod cull;
pub(crate) mod environment;
pub(crate) mod hardware;
pub(crate) mod lights;
pub(crate) mod occlusion;
pub(crate) mod shadow;
pub(crate) mod software;
