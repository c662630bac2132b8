//! The same race on stock ggrs, for the link benchmark to compare with.
//!
//! ```text
//! baseline LAPS udp SEAT OTHER_ADDRESS:PORT      ggrs on plain UDP
//! baseline LAPS matchbox ROOM_URL                ggrs on matchbox's own adapter
//! ```

use ggrs::{
    GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState,
    UdpNonBlockingSocket,
};
use matchbox_socket::{RtcIceServerConfig, WebRtcSocket};
use slipframe_rollback::PeerSettings;
use slipframe_rules::{
    Bot, BotLevel, FRAMES_PER_SECOND, QuantizedInput, RaceFrameRules, RaceOptions, RaceState,
    Track, Tuning,
};
use std::error::Error;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

const INPUT_DELAY: u32 = 2;
const OUTAGE_LIMIT: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(2);

struct Config<A>(PhantomData<A>);

impl<A: Clone + Eq + std::hash::Hash + Send + Sync + std::fmt::Debug + 'static> ggrs::Config
    for Config<A>
{
    type Input = QuantizedInput;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = RaceState;
    type Address = A;
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [laps, "udp", seat, other] => {
            let other: SocketAddr = other.parse()?;
            let socket = UdpNonBlockingSocket::bind_to_port(other.port())?;
            race(
                laps.parse()?,
                builder::<Config<_>>(seat.parse()?, other)?.start_p2p_session(socket)?,
            )
        }
        [laps, "matchbox", room_url] => {
            let no_ice_servers =
                RtcIceServerConfig { urls: Vec::new(), username: None, credential: None };
            let (mut socket, message_loop) = WebRtcSocket::builder(room_url)
                .ice_server(no_ice_servers)
                .add_unreliable_channel()
                .build();
            std::thread::spawn(|| {
                tokio::runtime::Builder::new_current_thread()
                    .build()
                    .map(|runtime| runtime.block_on(message_loop))
            });
            let other = loop {
                match socket.try_update_peers()?.first() {
                    Some((other, _)) => break *other,
                    None => std::thread::sleep(TICK),
                }
            };
            let seat = usize::from(socket.id() > Some(other));
            race(
                laps.parse()?,
                builder::<Config<_>>(seat, other)?.start_p2p_session(socket.take_channel(0)?)?,
            )
        }
        _ => Err("usage: baseline LAPS (udp SEAT ADDRESS:PORT | matchbox ROOM_URL)".into()),
    }
}

/// ggrs's defaults, but for Slipframe's own rollback window and patience.
fn builder<C: ggrs::Config>(
    seat: usize,
    other: C::Address,
) -> Result<SessionBuilder<C>, ggrs::GgrsError> {
    SessionBuilder::new()
        .with_disconnect_timeout(OUTAGE_LIMIT)
        .with_input_delay(INPUT_DELAY as usize)
        .with_max_prediction_window(PeerSettings::default().max_rollback.into())
        .add_player(PlayerType::Local, seat)?
        .add_player(PlayerType::Remote(other), 1 - seat)
}

fn race<C: ggrs::Config<Input = QuantizedInput, State = RaceState>>(
    laps: u8,
    mut session: P2PSession<C>,
) -> Result<(), Box<dyn Error>> {
    let options = RaceOptions { laps, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(
        Track::built_in("oval").ok_or("no oval")?,
        Tuning::standard(),
        options,
    )?;
    let seat = session.local_player_handles()[0];
    let mut bot = Bot::new(&rules, seat, BotLevel::Hard, 0).with_delay(INPUT_DELAY);
    let (mut state, mut stalled_frames) = (rules.initial_state(), 0);
    let (mut started, mut due) = (Instant::now(), Instant::now());

    while !state.is_over() {
        std::thread::sleep(TICK);
        session.poll_remote_clients();
        if session.events().any(|event| matches!(event, GgrsEvent::Disconnected { .. })) {
            return Err(format!("disconnected at frame {}", state.frame()).into());
        }
        if session.current_state() != SessionState::Running {
            (started, due) = (Instant::now(), Instant::now());
            continue;
        }
        while due <= Instant::now() && !state.is_over() {
            // As bevy_ggrs paces: a tenth slower whenever ahead.
            let slowdown = if session.frames_ahead() > 0 { 1.1 } else { 1.0 };
            due += Duration::from_secs_f64(slowdown / f64::from(FRAMES_PER_SECOND));
            let frame = session.current_frame();
            session.add_local_input(seat, bot.drive(&state))?;
            for request in session.advance_frame()? {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => {
                        cell.save(frame, Some(state), None)
                    }
                    GgrsRequest::LoadGameState { cell, .. } => {
                        state = cell.load().ok_or("no saved state")?
                    }
                    GgrsRequest::AdvanceFrame { inputs } => {
                        state = rules.advance_one_frame(&state, [inputs[0].0, inputs[1].0])
                    }
                }
            }
            stalled_frames += u32::from(session.current_frame() == frame);
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    println!(
        "{}",
        serde_json::json!({ "frames": state.frame(), "seconds": seconds, "stalled_frames": stalled_frames })
    );

    // The other peer may still need our last inputs.
    let ended = Instant::now();
    let is_owed = |session: &P2PSession<C>| {
        session.network_stats(1 - seat).is_ok_and(|stats| stats.send_queue_len > 0)
    };
    while ended.elapsed() < if is_owed(&session) { OUTAGE_LIMIT } else { Duration::from_secs(3) } {
        std::thread::sleep(TICK);
        session.poll_remote_clients();
    }
    Ok(())
}
