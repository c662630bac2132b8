//! A connection's queue of outgoing messages, bounded in bytes. Sending to it never waits, so a
//! client that does not read cannot hold up its room.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::closing::Closing;

/// The end that the hub holds.
pub struct Outbox {
    messages: mpsc::UnboundedSender<String>,
    queued_bytes: Arc<AtomicUsize>,
    max_bytes: usize,
    closer: Option<oneshot::Sender<Closing>>,
}

/// The end that the connection's task holds.
pub struct Outgoing {
    messages: mpsc::UnboundedReceiver<String>,
    queued_bytes: Arc<AtomicUsize>,
}

/// The order to close travels apart from the messages, so that it gets past a blocked write.
pub fn outbox(max_bytes: usize) -> (Outbox, Outgoing, oneshot::Receiver<Closing>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    let (closer, closed) = oneshot::channel();
    let queued_bytes = Arc::new(AtomicUsize::new(0));
    let outgoing = Outgoing { messages: receiver, queued_bytes: queued_bytes.clone() };
    let outbox = Outbox { messages: sender, queued_bytes, max_bytes, closer: Some(closer) };
    (outbox, outgoing, closed)
}

pub fn to_json(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("the protocol's maps have only text keys")
}

impl Outbox {
    pub fn send(&mut self, message: &impl Serialize) {
        self.send_text(to_json(message));
    }

    pub fn send_text(&mut self, text: String) {
        if self.queued_bytes.load(Relaxed) + text.len() > self.max_bytes {
            self.close(Closing::Backlog(self.max_bytes));
        } else if self.closer.is_some() {
            self.queued_bytes.fetch_add(text.len(), Relaxed);
            // This fails only once the connection has ended.
            let _ = self.messages.send(text);
        }
    }

    pub fn fits_in_first_half(&self, text: &str) -> bool {
        self.queued_bytes.load(Relaxed) + text.len() <= self.max_bytes / 2
    }

    /// The first cause given is the one that the client hears.
    pub fn close(&mut self, cause: Closing) {
        if let Some(closer) = self.closer.take() {
            let _ = closer.send(cause);
        }
    }
}

impl Outgoing {
    pub async fn next(&mut self) -> Option<String> {
        let text = self.messages.recv().await?;
        self.queued_bytes.fetch_sub(text.len(), Relaxed);
        Some(text)
    }

    pub fn next_ready(&mut self) -> Option<String> {
        let text = self.messages.try_recv().ok()?;
        self.queued_bytes.fetch_sub(text.len(), Relaxed);
        Some(text)
    }
}
