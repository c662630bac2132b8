//! Work that would hold up a frame.

use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};

/// A value that another thread is making. Dropping it cancels work that has not begun.
pub enum Job<T> {
    Working(Task<T>),
    Done(T),
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::Working(AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(async { work() }))
    }

    pub fn ready(&mut self) -> Option<&mut T> {
        if let Self::Working(task) = self {
            *self = Self::Done(check_ready(task)?);
        }
        match self {
            Self::Done(value) => Some(value),
            Self::Working(_) => None,
        }
    }

    /// Empties `slot` once its job is done.
    pub fn take_done(slot: &mut Option<Self>) -> Option<T> {
        match slot.take_if(|job| job.ready().is_some())? {
            Self::Done(value) => Some(value),
            Self::Working(_) => None,
        }
    }
}
