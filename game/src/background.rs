//! Work that would hold up a frame.

use std::thread::{self, JoinHandle};

use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};

use crate::language;

/// A value that another thread is making. Dropping it cancels work that has not begun.
pub enum Job<T> {
    Working(Task<T>),
    /// `None` only while it is being joined.
    Waiting(Option<JoinHandle<T>>),
    Done(T),
}

/// For work that another thread does.
pub fn in_our_language<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let ours = language::current();
    move || {
        language::set_current(ours);
        work()
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let work = in_our_language(work);
        Self::Working(AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(async { work() }))
    }

    /// For work that waits on the network, which would hold up the pool's few threads.
    pub fn wait_for(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::Waiting(Some(thread::spawn(in_our_language(work))))
    }

    pub fn ready(&mut self) -> Option<&mut T> {
        match self {
            Self::Working(task) => *self = Self::Done(check_ready(task)?),
            Self::Waiting(thread) => {
                let finished = thread.take_if(|thread| thread.is_finished())?;
                *self = Self::Done(finished.join().expect("a job does not panic"));
            }
            Self::Done(_) => {}
        }
        match self {
            Self::Done(value) => Some(value),
            _ => None,
        }
    }

    /// Empties `slot` once its job is done.
    pub fn take_done(slot: &mut Option<Self>) -> Option<T> {
        match slot.take_if(|job| job.ready().is_some())? {
            Self::Done(value) => Some(value),
            _ => None,
        }
    }
}
