//! What an operator can set for the league, beside the signaling server's flags.

use std::num::NonZeroU32;
use std::time::Duration;

use slipframe_rollback::ServerAddress;
use slipframe_rules::Track;
use url::Url;

/// Of a race or a time trial.
pub const MAX_RACE_LENGTH: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
#[group(id = "league")]
#[command(next_help_heading = "League", about = None, long_about = None)]
pub struct Settings {
    /// The league's name, on every page
    #[arg(
        long,
        env = "SLIPFRAME_LEAGUE_NAME",
        value_name = "TEXT",
        default_value = "Slipframe league"
    )]
    #[arg(value_parser = text_of::<60>)]
    pub name: String,

    /// A few words about the league, for its front page and its page on joining
    #[arg(long, env = "SLIPFRAME_LEAGUE_ABOUT", value_name = "TEXT", value_parser = text_of::<1000>)]
    pub about: Option<String>,

    /// Where newcomers get the game
    #[arg(long, env = "SLIPFRAME_DOWNLOAD_URL", value_name = "URL", value_parser = web_address)]
    pub download_url: Option<String>,

    /// Admit only players who give one of these addresses as their server. The pages show the first
    /// [default: any]
    #[arg(long, env = "SLIPFRAME_PUBLIC_ADDRESS", value_name = "URL,…", value_delimiter = ',')]
    pub public_address: Vec<ServerAddress>,

    /// Built-in tracks for ranked races [default: all]
    #[arg(long, env = "SLIPFRAME_RANKED_TRACKS", value_name = "NAME,…")]
    #[arg(value_delimiter = ',', value_parser = built_in_track)]
    pub ranked_tracks: Vec<Track>,

    /// Laps of a ranked race
    #[arg(long, env = "SLIPFRAME_RANKED_LAPS", value_name = "N", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=5))]
    pub ranked_laps: u8,

    /// Ranked races at once, on this node
    #[arg(long, env = "SLIPFRAME_MAX_RANKED_RACES", value_name = "N", default_value_t = 1000)]
    pub max_ranked_races: usize,

    /// Ranked races of one player in 24 hours
    #[arg(long, env = "SLIPFRAME_MAX_RACES_PER_DAY", value_name = "N", default_value_t = 300)]
    pub max_races_per_day: u32,

    /// Sign-ups and changes of name from one address, on this node
    #[arg(long, env = "SLIPFRAME_MAX_SIGN_UPS_PER_DAY", value_name = "N", default_value = "50")]
    pub max_sign_ups_per_day: NonZeroU32,

    /// Pages and API requests from one address
    #[arg(
        long,
        env = "SLIPFRAME_MAX_REQUESTS_PER_MINUTE",
        value_name = "N",
        default_value = "600"
    )]
    pub max_requests_per_minute: NonZeroU32,

    /// Browsers that follow running races, on this node
    #[arg(long, env = "SLIPFRAME_MAX_VIEWERS", value_name = "N", default_value_t = 1000)]
    pub max_viewers: u32,

    /// The same from one address. Keep it under --max-connections-per-address, which players share
    #[arg(long, env = "SLIPFRAME_MAX_VIEWERS_PER_ADDRESS", value_name = "N", default_value_t = 32)]
    pub max_viewers_per_address: u32,

    /// What the races, laps and tracks of one address may add to the database, on this node
    #[arg(
        long,
        env = "SLIPFRAME_MAX_STORED_KB_PER_DAY",
        value_name = "N",
        default_value = "20000"
    )]
    pub max_stored_kb_per_day: NonZeroU32,

    /// Tracks that one player may publish. 0 turns publishing off
    #[arg(long, env = "SLIPFRAME_MAX_TRACKS_PER_PLAYER", value_name = "N", default_value_t = 20)]
    pub max_tracks_per_player: u32,

    /// A player's newest ranked races whose replays are kept
    #[arg(long, env = "SLIPFRAME_KEPT_REPLAYS", value_name = "N", default_value = "200")]
    pub kept_replays: NonZeroU32,

    /// How long running races have to finish after SIGTERM or Ctrl-C. A second signal ends them
    #[arg(long, env = "SLIPFRAME_STOP_SECONDS", value_name = "N", default_value_t = 180)]
    pub stop_seconds: u32,
}

fn text_of<const MOST: usize>(typed: &str) -> Result<String, String> {
    let fits = (1..=MOST).contains(&typed.trim().chars().count());
    fits.then(|| typed.trim().to_owned()).ok_or(format!("expected 1 to {MOST} characters"))
}

/// A link of any other kind could run a script.
fn web_address(typed: &str) -> Result<String, &'static str> {
    let url = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(String::from).ok_or("expected an address that begins with https:// or http://")
}

fn built_in_track(name: &str) -> Result<Track, String> {
    Track::built_in(name).ok_or_else(|| {
        format!("the tracks are {}", Track::built_in_names().collect::<Vec<_>>().join(", "))
    })
}
