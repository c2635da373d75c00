//! Checks a rule's WGSL.

use naga::valid::Capabilities;
use throng_gpu::internal::{Fault, Hooks};
use throng_shaders::SCATTER_GENERATE;

use crate::error::{Result, ScatterError};

pub(crate) fn read_rule(wgsl: &str) -> Result<Hooks> {
    read(wgsl).map_err(|Fault { line, cause }| ScatterError::InvalidRule { line, cause })
}

fn read(wgsl: &str) -> Result<Hooks, Fault> {
    const CAUSE: &str = "it may have no binding, workgroup memory, override or entry point";
    let hooks = Hooks::read(&SCATTER_GENERATE, wgsl, &[])?;
    let module = hooks.module();
    let binds = hooks.own_variables().any(|(_, it)| it.space != naga::AddressSpace::Private);
    if binds || !module.entry_points.is_empty() || !module.overrides.is_empty() {
        return Err(Fault::whole(CAUSE));
    }
    hooks.check_in(&SCATTER_GENERATE, Capabilities::default())?;
    Ok(hooks)
}
