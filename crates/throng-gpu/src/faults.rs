//! A device's complaints, as errors and never as panics.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

use crate::lock;

trait Answer: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend {}

impl<T: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend> Answer for T {}

type Awaited = Pin<Box<dyn Answer>>;

/// Catches one device's complaints. Clones share those that are still awaited.
#[derive(Clone)]
pub struct Faults {
    device: wgpu::Device,
    /// A browser answers some time later.
    awaited: Arc<Mutex<Vec<Awaited>>>,
    late: Arc<Mutex<Option<String>>>,
}

impl Faults {
    /// With none so far.
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), awaited: Arc::default(), late: Arc::default() }
    }

    /// What `work` gives, and what the device had against it. A lost device has nothing against
    /// anything, and a browser's complaint comes through [`Self::take_late`].
    pub fn catch<T>(&self, work: impl FnOnce() -> T) -> (T, Option<String>) {
        // One that a platform's compiler raises is the cause of any other, so it is popped first.
        // In a browser wgpu panics on that kind, and the pipeline's first use is refused instead.
        let filters = [Validation, OutOfMemory].into_iter();
        let filters = filters.chain(cfg!(not(target_family = "wasm")).then_some(Internal));
        let scopes = Vec::from_iter(filters.map(|it| self.device.push_error_scope(it)));
        let result = work();
        let mut fault: Option<wgpu::Error> = None;
        for scope in scopes.into_iter().rev() {
            let mut answer: Pin<Box<dyn Answer>> = Box::pin(scope.pop());
            match poll(answer.as_mut()) {
                Poll::Ready(error) => fault = fault.or(error),
                Poll::Pending => lock(&self.awaited).push(answer),
            }
        }
        (result, fault.filter(|_| !is_lost(&self.device)).map(describe))
    }

    /// For work that cannot fail by itself: its fault comes through [`Self::take_late`].
    pub fn defer<T>(&self, work: impl FnOnce() -> T) -> T {
        let (result, fault) = self.catch(work);
        let mut late = lock(&self.late);
        *late = late.take().or(fault);
        result
    }

    /// The first fault that has come too late for the call that caused it.
    pub fn take_late(&self) -> Option<String> {
        let mut late = lock(&self.late).take();
        lock(&self.awaited).retain_mut(|answer| match poll(answer.as_mut()) {
            Poll::Ready(error) => {
                late = late.take().or(error.map(describe));
                false
            }
            Poll::Pending => true,
        });
        late
    }
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

fn describe(error: wgpu::Error) -> String {
    error.to_string().trim().into()
}

/// wgpu tells only the host of a loss, but a lost device maps no memory. A browser's goes on
/// mapping, and takes every call in silence.
pub fn is_lost(device: &wgpu::Device) -> bool {
    let descriptor = wgpu::BufferDescriptor {
        label: Some("is_lost"),
        size: 4,
        usage: wgpu::BufferUsages::MAP_WRITE,
        mapped_at_creation: true,
    };
    !cfg!(target_family = "wasm") && device.create_buffer(&descriptor).get_mapped_range(..).is_err()
}

/// Refuses OpenGL, whose shaders and textures cannot do what Throng's need.
pub fn check_backend(backend: wgpu::Backend) -> Result<(), String> {
    if backend == wgpu::Backend::Gl {
        return Err("it uses OpenGL; Throng needs Vulkan, Metal, DirectX 12 or WebGPU".into());
    }
    Ok(())
}

/// Devices of two wgpu instances can compare equal, but only one device shares its error scopes
/// with itself.
pub(crate) fn is_same_device(a: &wgpu::Device, b: &wgpu::Device) -> bool {
    if a != b || cfg!(target_family = "wasm") {
        return a == b;
    }
    let (outer, inner) = (a.push_error_scope(Validation), b.push_error_scope(Validation));
    crate::buffer::create(a, "is_same_device", 4, wgpu::BufferUsages::empty());
    let caught = poll(std::pin::pin!(inner.pop()));
    drop(outer);
    matches!(caught, Poll::Ready(Some(_)))
}
