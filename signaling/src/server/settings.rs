//! What an operator can set, by flag or environment.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;

use super::ice::TurnSettings;
use crate::RoomCode;
use crate::seal::UdpAddress;

#[derive(Args, Clone, Default)]
pub struct Settings {
    /// Believe X-Forwarded-For from this address or network. May be repeated
    #[arg(long, env = "SLIPFRAME_TRUSTED_PROXY", value_name = "CIDR")]
    #[arg(value_delimiter = ',', value_parser = parse_network)]
    pub trusted_proxy: Vec<IpNet>,

    /// The UDP port for STUN that clients are told of, at the host they dial; 0 for none
    /// [default: the port listened on]
    #[arg(long, env = "SLIPFRAME_STUN_PORT", value_name = "PORT")]
    pub stun_port: Option<u16>,

    /// Where players reach this node's UDP port, for their races; `none` leaves those to the
    /// WebSocket [default: the address and port they dial, or none behind a proxy]
    #[arg(long, env = "SLIPFRAME_UDP_ADDRESS", value_name = "HOST:PORT")]
    pub udp_address: Option<UdpAddress>,

    #[command(flatten)]
    pub turn: TurnSettings,

    #[command(flatten)]
    pub limits: Limits,

    /// Makes it a server in a player's home, for those alone who know this room's code.
    #[arg(skip)]
    pub only_room: Option<RoomCode>,
}

impl Settings {
    pub fn udp_address_for(&self, is_proxied: bool) -> UdpAddress {
        let usual = if is_proxied { UdpAddress::None } else { UdpAddress::Same };
        self.udp_address.clone().unwrap_or(usual)
    }

    /// The limits fit two players and their spectators, who may all share a router.
    pub fn for_invited(room: RoomCode) -> Self {
        let limits = Limits {
            max_connections: 12,
            max_connections_per_address: 12,
            // A connection counts once as a socket, and again as it enters.
            max_joins_per_minute: const { NonZeroU32::new(240).unwrap() },
            max_rooms: 1,
            idle_seconds: const { NonZeroU32::new(30).unwrap() },
            ..Limits::default()
        };
        Self { limits, only_room: Some(room), ..Self::default() }
    }
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The size of one message
    #[arg(long, env = "SLIPFRAME_MAX_MESSAGE_BYTES", value_name = "N")]
    #[arg(default_value_t = Self::default().max_message_bytes, value_parser = parse_positive)]
    pub max_message_bytes: usize,

    /// Messages and pings from one connection. Five seconds' worth may come at once
    #[arg(long, env = "SLIPFRAME_MAX_MESSAGES_PER_SECOND", value_name = "N")]
    #[arg(default_value_t = Self::default().max_messages_per_second)]
    pub max_messages_per_second: NonZeroU32,

    /// Relayed bytes from one connection, and 64 for each packet. Past it, reading pauses
    #[arg(long, env = "SLIPFRAME_MAX_RELAY_BYTES_PER_SECOND", value_name = "N")]
    #[arg(default_value_t = Self::default().max_relay_bytes_per_second)]
    pub max_relay_bytes_per_second: NonZeroU32,

    /// Relay no packets, so that players need a direct path or TURN
    #[arg(long, env = "SLIPFRAME_NO_RELAY", value_parser = BoolishValueParser::new())]
    pub no_relay: bool,

    /// Bytes waiting for one connection to read them
    #[arg(long, env = "SLIPFRAME_MAX_QUEUED_BYTES", value_name = "N")]
    #[arg(default_value_t = Self::default().max_queued_bytes, value_parser = parse_positive)]
    pub max_queued_bytes: usize,

    /// Connections in all
    #[arg(long, env = "SLIPFRAME_MAX_CONNECTIONS", value_name = "N")]
    #[arg(default_value_t = Self::default().max_connections, value_parser = parse_positive)]
    pub max_connections: usize,

    /// Connections from one IPv4 address or IPv6 /64
    #[arg(long, env = "SLIPFRAME_MAX_CONNECTIONS_PER_ADDRESS", value_name = "N")]
    #[arg(default_value_t = Self::default().max_connections_per_address)]
    #[arg(value_parser = parse_positive)]
    pub max_connections_per_address: usize,

    /// New connections from one address, which slows the guessing of room codes
    #[arg(long, env = "SLIPFRAME_MAX_JOINS_PER_MINUTE", value_name = "N")]
    #[arg(default_value_t = Self::default().max_joins_per_minute)]
    pub max_joins_per_minute: NonZeroU32,

    /// Open rooms
    #[arg(long, env = "SLIPFRAME_MAX_ROOMS", value_name = "N")]
    #[arg(default_value_t = Self::default().max_rooms, value_parser = parse_positive)]
    pub max_rooms: usize,

    /// Spectators in one room. A host's game takes no more than eight
    #[arg(long, env = "SLIPFRAME_MAX_SPECTATORS", value_name = "N")]
    #[arg(default_value_t = Self::default().max_spectators)]
    pub max_spectators: u8,

    /// How long a connection may stay silent
    #[arg(long, env = "SLIPFRAME_IDLE_SECONDS", value_name = "N")]
    #[arg(default_value_t = Self::default().idle_seconds)]
    pub idle_seconds: NonZeroU32,

    /// How long a player who has an opponent may stay silent. Not for stock matchbox clients
    #[arg(long, env = "SLIPFRAME_RACE_IDLE_SECONDS", value_name = "N")]
    #[arg(default_value_t = Self::default().race_idle_seconds)]
    pub race_idle_seconds: NonZeroU32,

    /// How long a seat is kept for a player whose connection broke
    #[arg(long, env = "SLIPFRAME_RESERVATION_SECONDS", value_name = "N")]
    #[arg(default_value_t = Self::default().reservation_seconds)]
    pub reservation_seconds: u32,
}

impl Default for Limits {
    fn default() -> Self {
        // A WebRTC handshake is about 15 signals and 5 kB, and a host may make nine at once.
        Self {
            max_message_bytes: 16 * 1024,
            max_messages_per_second: const { NonZeroU32::new(200).unwrap() },
            max_relay_bytes_per_second: const { NonZeroU32::new(128 * 1024).unwrap() },
            no_relay: false,
            max_queued_bytes: 256 * 1024,
            max_connections: 100_000,
            max_connections_per_address: 128,
            max_joins_per_minute: const { NonZeroU32::new(600).unwrap() },
            max_rooms: 100_000,
            max_spectators: 8,
            idle_seconds: const { NonZeroU32::new(60).unwrap() },
            race_idle_seconds: const { NonZeroU32::new(8).unwrap() },
            reservation_seconds: 45,
        }
    }
}

impl Limits {
    pub fn idle(&self) -> Duration {
        Duration::from_secs(self.idle_seconds.get().into())
    }

    pub fn race_idle(&self) -> Duration {
        Duration::from_secs(self.race_idle_seconds.get().into())
    }

    pub fn reservation(&self) -> Duration {
        Duration::from_secs(self.reservation_seconds.into())
    }
}

fn parse_positive(text: &str) -> Result<usize, String> {
    match text.parse::<i32>() {
        Ok(number @ 1..) => Ok(number as usize),
        _ => Err(format!("expected a whole number from 1 to {}", i32::MAX)),
    }
}

fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "expected an address such as 10.0.0.1, or a network such as 10.0.0.0/24")
}
