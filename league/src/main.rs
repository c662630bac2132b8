//! The signaling server with a referee, ratings, lap records and web pages, on one port.
//!
//! `site` takes what the rooms do not. A WebSocket becomes a `visitor` with one of the `errands`,
//! and a request gets an answer from `web`. Only `store` speaks to the database.

mod backup;
mod catalogue;
mod command;
mod drawings;
mod errands;
mod matchmaking;
mod names;
mod node;
mod operator;
mod playback;
mod race;
mod rating;
mod refusal;
mod saving;
mod seating;
mod settings;
#[cfg(test)]
mod simulation;
mod site;
mod stopping;
mod storage_limit;
mod store;
mod story;
mod stretches;
mod tally;
mod tracks;
mod trial;
mod unstored;
mod visitor;
mod web;

fn main() -> std::process::ExitCode {
    command::run()
}
