//! The limits on what the other player sends, the same over every transport.

use super::{
    Command, Event, MAX_DATAGRAM_BYTES, MAX_DATAGRAMS_A_SECOND, MAX_MESSAGE_BYTES, Remote,
    Transport,
};
use crate::allowance::Allowance;
use crate::error::ConnectError;
use std::time::Instant;

/// The rest wait for the next tick, so that a flood cannot keep one from ending.
const MAX_EVENTS_A_TICK: u32 = 512;

pub(crate) struct LimitedTransport {
    inner: Box<dyn Transport>,
    events_this_tick: u32,
    datagrams: Allowance,
}

impl LimitedTransport {
    pub fn new(transport: impl Transport + 'static) -> Self {
        let rate = MAX_DATAGRAMS_A_SECOND.into();
        let datagrams = Allowance::new(rate, rate);
        Self { inner: Box::new(transport), events_this_tick: 0, datagrams }
    }
}

impl Transport for LimitedTransport {
    fn poll(&mut self, now: Instant) -> Option<Event> {
        let refuse = |cause| Some(Event::Failed(ConnectError::bad_peer(cause)));
        while self.events_this_tick < MAX_EVENTS_A_TICK
            && let Some(event) = self.inner.poll(now)
        {
            self.events_this_tick += 1;
            match &event {
                Event::Datagram(Remote::Player, bytes) if bytes.len() > MAX_DATAGRAM_BYTES => {
                    return refuse("a datagram that is too long");
                }
                Event::Message(Remote::Player, bytes) if bytes.len() > MAX_MESSAGE_BYTES => {
                    return refuse("a message that is too long");
                }
                Event::Datagram(Remote::Player, _) if !self.datagrams.take(now, 1.0) => {}
                _ => return Some(event),
            }
        }
        self.events_this_tick = 0;
        None
    }

    fn send(&mut self, command: Command) {
        self.inner.send(command);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::MemoryTransport;
    use std::time::Duration;

    #[test]
    fn a_flood_is_read_a_little_each_tick_and_dropped_past_the_rate() {
        let end = MemoryTransport::default();
        let (inbox, mut limited, now) =
            (end.inbox.clone(), LimitedTransport::new(end), Instant::now());
        (0..2000).for_each(|_| assert!(inbox.push(Event::Datagram(Remote::Player, vec![0]))));
        let mut tick = |now| std::iter::from_fn(|| limited.poll(now)).count();
        assert_eq!([tick(now), tick(now), tick(now + Duration::from_millis(101))], [500, 0, 50]);
        assert_eq!(std::iter::from_fn(|| inbox.pop()).count(), 2000 - 3 * 512);
    }
}
