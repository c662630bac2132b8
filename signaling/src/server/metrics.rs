//! What `/metrics` reports. No label carries a client's text.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::closing::Closing;
use super::hub::Occupancy;
use super::room::Delivery;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type ByReason = Family<[(&'static str, &'static str); 1], Counter>;

#[derive(Default)]
pub struct Metrics {
    pub admitted: Counter,
    pub signals: Counter,
    pub stun_answers: Counter,
    pub datagrams: Counter,
    pub sockets_dropped: Counter,
    pub relay_pauses: Counter,
    relayed_packets: Counter,
    relayed_bytes: Counter,
    relay_dropped: ByReason,
    closed: ByReason,
}

impl Metrics {
    pub fn count_closing(&self, cause: &Closing) {
        let labels = [("reason", cause.label())];
        self.closed.get_or_create(&labels).inc();
    }

    pub fn count_relayed(&self, delivery: Delivery, bytes: usize) {
        if delivery == Delivery::NoReceiver {
            return self.count_dropped("no_receiver", 1);
        }
        self.relayed_packets.inc();
        self.relayed_bytes.inc_by(bytes as u64);
        self.count_dropped("stale", (delivery == Delivery::DisplacedOlder).into());
    }

    pub fn count_dropped(&self, reason: &'static str, packets: u64) {
        if packets > 0 {
            self.relay_dropped.get_or_create(&[("reason", reason)]).inc_by(packets);
        }
    }

    pub fn render(&self, now: Occupancy) -> String {
        let mut registry = Registry::with_prefix("slipframe");
        for (name, help, value) in [
            ("connections", "Clients admitted and still here", now.connections),
            ("rooms", "Open rooms", now.rooms),
            ("quick_match_waiting", "Clients in line", now.waiting),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        for (name, help, counter) in [
            ("admitted", "Clients admitted", &self.admitted),
            ("signals", "Signals passed on", &self.signals),
            ("relayed_packets", "Packets queued for their receiver", &self.relayed_packets),
            ("relayed_bytes", "Bytes of those packets", &self.relayed_bytes),
            ("relay_pauses", "Pauses in reading a client that relays too fast", &self.relay_pauses),
            ("stun_answers", "STUN requests answered", &self.stun_answers),
            ("datagrams", "UDP datagrams handed to their connection", &self.datagrams),
            ("sockets_dropped", "Sockets shut unread", &self.sockets_dropped),
        ] {
            registry.register(name, help, counter.clone());
        }
        registry.register("relay_dropped", "Packets dropped", self.relay_dropped.clone());
        let closed = self.closed.clone();
        registry.register("closed", "WebSockets refused or ended", closed);

        let mut text = String::new();
        encode(&mut text, &registry).expect("a String takes any text");
        text
    }
}
