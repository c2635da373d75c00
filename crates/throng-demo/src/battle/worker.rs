//! A value that is lent to another thread to be worked on.

use std::sync::mpsc::{Receiver, channel};

pub enum Worker<T> {
    Idle(T),
    Busy(Receiver<T>),
}

impl<T: Send + 'static> Worker<T> {
    /// Waits for the job, if there is one.
    pub fn get(&mut self) -> &mut T {
        if let Self::Busy(done) = self {
            *self = Self::Idle(done.recv().expect("a job gives its value back"));
        }
        let Self::Idle(value) = self else { unreachable!("the job has ended") };
        value
    }

    pub fn start(&mut self, job: impl FnOnce(&mut T) + Send + 'static) {
        // A page has no other thread.
        if cfg!(target_family = "wasm") {
            return job(self.get());
        }
        self.get();
        let (sender, done) = channel();
        if let Self::Idle(mut value) = std::mem::replace(self, Self::Busy(done)) {
            rayon::spawn(move || {
                job(&mut value);
                // Nobody waits for it once the window has closed.
                _ = sender.send(value);
            });
        }
    }
}
