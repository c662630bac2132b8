//! What `/metrics` reports. No label carries a client's text.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::closing::Closing;
use super::hub::Occupancy;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Default)]
pub struct Metrics {
    pub admitted: Counter,
    pub signals: Counter,
    pub stun_answers: Counter,
    pub sockets_dropped: Counter,
    closed: Family<[(&'static str, &'static str); 1], Counter>,
}

impl Metrics {
    pub fn count_closing(&self, cause: &Closing) {
        let labels = [("reason", cause.label())];
        self.closed.get_or_create(&labels).inc();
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
            ("stun_answers", "STUN requests answered", &self.stun_answers),
            ("sockets_dropped", "Sockets shut unread", &self.sockets_dropped),
        ] {
            registry.register(name, help, counter.clone());
        }
        let closed = self.closed.clone();
        registry.register("closed", "WebSockets refused or ended", closed);

        let mut text = String::new();
        encode(&mut text, &registry).expect("a String takes any text");
        text
    }
}
