//! What a device must have.

use throng_gpu::internal::check_backend;
use wgpu::DownlevelFlags as Flags;

use super::{RenderError, Result};

const NEEDED_FLAGS: Flags = Flags::COMPUTE_SHADERS
    .union(Flags::INDIRECT_EXECUTION)
    .union(Flags::BASE_VERTEX)
    .union(Flags::VERTEX_STORAGE)
    .union(Flags::FRAGMENT_STORAGE)
    .union(Flags::COMPARISON_SAMPLERS)
    .union(Flags::MULTISAMPLED_SHADING)
    .union(Flags::SHADER_F16_IN_F32);

/// Says what Throng would lack on an adapter, so that a host can choose another.
pub fn check_adapter(adapter: &wgpu::Adapter) -> Result<()> {
    let flags = adapter.get_downlevel_capabilities().flags;
    check(adapter.get_info().backend, flags, &adapter.limits())
}

/// A device does not tell its adapter's flags, but refuses the pipelines that need them.
pub(super) fn check_device(device: &wgpu::Device) -> Result<()> {
    check(device.adapter_info().backend, NEEDED_FLAGS, &device.limits())
}

fn check(backend: wgpu::Backend, flags: Flags, limits: &wgpu::Limits) -> Result<()> {
    let refuse = |cause: String| Err(RenderError::UnsupportedDevice(cause));
    check_backend(backend).or_else(refuse)?;
    if !flags.contains(NEEDED_FLAGS) {
        return refuse(format!("it lacks {:?}", NEEDED_FLAGS - flags));
    }
    for (name, has, needs) in [
        ("storage buffers a stage", limits.max_storage_buffers_per_shader_stage.into(), 8),
        ("threads a workgroup", limits.max_compute_invocations_per_workgroup.into(), 256),
        ("bytes of workgroup memory", limits.max_compute_workgroup_storage_size.into(), 16 << 10),
        ("texels a texture side", limits.max_texture_dimension_2d.into(), 8192),
        ("bytes a uniform binding", limits.max_uniform_buffer_binding_size, 64 << 10),
    ] {
        if has < needs {
            return refuse(format!(
                "it has {has} {name}, not WebGPU's {needs}; `device_descriptor` asks for those"
            ));
        }
    }
    Ok(())
}

#[test]
fn opengl_and_missing_flags_are_named() {
    let (limits, vulkan) = (wgpu::Limits::default(), wgpu::Backend::Vulkan);
    let refusal = |backend, flags| check(backend, flags, &limits).unwrap_err().to_string();
    assert_eq!(check(vulkan, NEEDED_FLAGS, &limits), Ok(()));
    assert!(refusal(wgpu::Backend::Gl, Flags::all()).contains("OpenGL"));
    assert!(refusal(vulkan, Flags::all() - Flags::VERTEX_STORAGE).contains("VERTEX_STORAGE"));
}
