//! The server as its clients and operators meet it: real processes and sockets, on loopback.

#![cfg(target_os = "linux")]

mod command;
mod coturn;
mod embedded;
mod forwarded;
mod home;
mod limits;
mod nginx;
mod quick_match;
mod relay;
mod rooms;
mod sealed;
mod spectators;
mod stun;
mod support;
mod tickets;
mod witness;
