//! Turns a panic inside matchbox into the end of that one connection.
//!
//! matchbox 0.15 panics when the other end hangs up during the handshake. That is routine here,
//! since the host drops its spare attempts, and no check on our side can prevent it.

use futures_util::FutureExt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

tokio::task_local!(static CONTAINED: ());

/// Runs `work` until it ends or panics. A panic in it is logged, and not printed as a crash.
pub(super) async fn contain(work: impl Future) {
    static WRAP_HOOK: Once = Once::new();
    WRAP_HOOK.call_once(|| {
        let usual_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match CONTAINED.try_get() {
            Ok(()) => tracing::debug!("a connection failed: {:?}", panic.payload_as_str()),
            Err(_) => usual_hook(panic),
        }));
    });
    let _ = CONTAINED.scope((), AssertUnwindSafe(work).catch_unwind()).await;
}
