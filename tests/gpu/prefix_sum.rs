//! The prefix sum round every boundary of its blocks.

use throng::wgpu::{self, util::DeviceExt};
use throng_gpu::internal::{Compiler, PrefixSum};

use crate::support::{Gpu, noise};

#[test]
fn sums_match_the_cpu_and_leave_the_rest_alone() {
    let gpu = Gpu::baseline();
    let mut sum = PrefixSum::new(&Compiler::new(&gpu.device, None));
    let block = PrefixSum::BLOCK;
    let boundaries = [1, 16, 256, block, 2 * block, 17 * block, block * block];
    for len in boundaries.into_iter().flat_map(|at| [at - 1, at, at + 1]) {
        let mut values = Vec::from_iter((0..len + 2).map(|i| (noise(i, 0) * 1000.0) as u32));
        let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&values),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        });
        let bytes = gpu.read(buffer.size(), |encoder, copy| {
            sum.run(
                &gpu.device,
                &mut encoder.begin_compute_pass(&Default::default()),
                &buffer,
                len,
            );
            encoder.copy_buffer_to_buffer(&buffer, 0, copy, 0, None);
        });
        let mut total = 0_u32;
        for value in &mut values[..len] {
            (*value, total) = (total, total.wrapping_add(*value));
        }
        assert!(bytes == bytemuck::cast_slice::<u32, u8>(&values), "{len} values");
    }
}
