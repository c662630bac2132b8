//! The sentences about a link, by whose it is.

use slipframe_message::{Message, Value, message};

/// With the player's name.
pub(super) enum BlamedLink<'a> {
    ToReferee(&'a str),
    Of(&'a str),
    Between,
}

impl BlamedLink<'_> {
    pub fn was_down(self, seconds: Value) -> Message {
        match self {
            Self::ToReferee(name) => message!(
                "incident-referee-link-down",
                "{name}'s link to the referee was down for {seconds} s.",
                name,
                seconds
            ),
            Self::Of(name) => message!(
                "incident-own-link-down",
                "{name}'s link was down for {seconds} s.",
                name,
                seconds
            ),
            Self::Between => message!(
                "incident-link-down",
                "The link between the players was down for {seconds} s.",
                seconds
            ),
        }
    }

    pub fn lost(self, percent: f64, seconds: Value) -> Message {
        let percent = whole(percent);
        match self {
            Self::ToReferee(name) => message!(
                "incident-referee-link-lossy",
                "{name}'s link to the referee lost {percent}% of its packets for {seconds} s.",
                name,
                percent,
                seconds
            ),
            Self::Of(name) => message!(
                "incident-own-link-lossy",
                "{name}'s link lost {percent}% of its packets for {seconds} s.",
                name,
                percent,
                seconds
            ),
            Self::Between => message!(
                "incident-link-lossy",
                "The link between the players lost {percent}% of its packets for {seconds} s.",
                percent,
                seconds
            ),
        }
    }

    pub fn was_slow(self, seconds: Value, ms: f64, usual_ms: f64) -> Message {
        let (ms, usual) = (whole(ms), whole(usual_ms));
        match self {
            Self::ToReferee(name) => message!(
                "incident-referee-link-slow",
                "{name}'s link to the referee was slow for {seconds} s: a round trip took {ms} ms, \
                and not {usual}.",
                name,
                seconds,
                ms,
                usual
            ),
            Self::Of(name) => message!(
                "incident-own-link-slow",
                "{name}'s link was slow for {seconds} s: a round trip took {ms} ms, and not \
                {usual}.",
                name,
                seconds,
                ms,
                usual
            ),
            Self::Between => message!(
                "incident-link-slow",
                "The link between the players was slow for {seconds} s: a round trip took {ms} ms, \
                and not {usual}.",
                seconds,
                ms,
                usual
            ),
        }
    }
}

fn whole(number: f64) -> i64 {
    number.round_ties_even() as i64
}
