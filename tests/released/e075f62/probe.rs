//! Uses the public API of Slipframe 0.1.0 as an outside program would. Opens no socket, writes no file.
use serde::{Deserialize, Serialize};
use slipframe_netcode::ggrs::{GgrsRequest, P2PSession};
use slipframe_netcode::racing::{self, RaceFlags, SetupError};
use slipframe_netcode::{
    Conditions, ConnectError, Driver, FRAMES_PER_SECOND, FieldDifference, FlagError, Game,
    GgrsConfig, InputDelay, LobbyView, LocalRace, MAX_INPUT_DELAY, MAX_ROLLBACK, Meeting, NetStats,
    Outcome, Peer, PeerSettings, Phase, PlainDriver, Playback, PlayerFlags, RaceResult, RaceView,
    RecordFlags, Recording, Replay, ReplayDifference, ReplayError, RoomCode, ServerAddress,
    Spectator, StateDifference, SyncTestError, Timeline, WatchStats, synctest,
};
use slipframe_rules::{
    Bot, BotLevel, Car, Events, Fixed, Gate, InputScript, InputScriptError, MAX_LAPS, PlayerStatus,
    QuantizedInput, RULES_VERSION, RaceFrameRules, RaceOptions, RacePhase, RaceState, RulesError,
    Scale, Shot, Side, Surface, Track, TrackError, Tuning, Vec2,
};
use slipframe_signaling::protocol::{
    IceServers, JoinQuery, MAX_AVOIDED, Member, Notice, QuickQuery, Role, close,
};
use slipframe_signaling::{DEFAULT_PORT, RoomCodeError, Server};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
type Fallible = Result<(), Box<dyn std::error::Error>>;

#[derive(Clone, Serialize, Deserialize)]
struct Sum {
    frames: u32,
}
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, Serialize)]
#[repr(C)]
struct Tally {
    frame: u32,
    score: [u32; 2],
    quit: u32,
}

impl Game for Sum {
    const NAME: &'static str = "Probe";
    const VERSION: u16 = 1;
    const RESIGN: [u8; 4] = [255; 4];
    type State = Tally;
    type Input = [u8; 4];
    fn start(&self) -> Tally {
        Tally { frame: 0, score: [0; 2], quit: 0 }
    }
    fn advance(&self, state: &Tally, inputs: [[u8; 4]; 2]) -> Tally {
        let quit = inputs
            .iter()
            .position(|input| *input == Self::RESIGN)
            .map_or(0, |seat| seat as u32 + 1);
        let next = Tally {
            frame: state.frame + 1,
            score: [0, 1].map(|seat| state.score[seat] + u32::from(inputs[seat][0])),
            quit,
        };
        if self.outcome(state).is_some() { *state } else { next }
    }
    fn outcome(&self, state: &Tally) -> Option<Outcome> {
        let finished =
            Outcome::Finished { winner: Some(usize::from(state.score[1] > state.score[0])) };
        if state.quit > 0 {
            Some(Outcome::Forfeit { winner: 2 - state.quit as usize })
        } else {
            (state.frame >= self.frames).then_some(finished)
        }
    }
    fn validate(&self, state: &Tally) -> Result<(), String> {
        if state.quit <= 2 { Ok(()) } else { Err("quit".into()) }
    }
}
fn pad(seat: usize, state: &Tally) -> [u8; 4] {
    [(state.frame / 9 % 5) as u8 + 10 * seat as u8, 0, 0, 1]
}

struct OwnDriver(Option<(Sum, P2PSession<GgrsConfig<Sum>>, Tally)>);
impl Driver<Sum> for OwnDriver {
    fn start(&mut self, game: &Sum, session: P2PSession<GgrsConfig<Sum>>, state: Tally) {
        self.0 = Some((game.clone(), session, state))
    }
    fn advance(&mut self, input: [u8; 4], simulated: &mut Vec<Tally>) {
        let (game, session, state) = self.0.as_mut().unwrap();
        session.add_local_input(session.local_player_handles()[0], input).unwrap();
        for request in session.advance_frame().unwrap() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(*state), Some(Sum::checksum(state).into()))
                }
                GgrsRequest::LoadGameState { cell, .. } => *state = cell.load().unwrap(),
                GgrsRequest::AdvanceFrame { inputs } => {
                    *state = game.advance(state, [inputs[0].0, inputs[1].0]);
                    simulated.push(*state)
                }
            }
        }
    }
}

#[derive(clap::Parser)]
struct Flags {
    #[command(flatten)]
    player: PlayerFlags,
    #[command(flatten)]
    race: RaceFlags,
}

/// A match played to its end, and then a rematch that the guest resigns.
fn online(flags: &Flags) -> Result<Vec<RaceResult<Sum>>, FlagError> {
    let mut link = Conditions::default();
    (
        link.latency_ms,
        link.jitter_ms,
        link.loss_percent,
        link.burst_length,
        link.duplicate_percent,
        link.seed,
    ) = (60u32, 5u32, 2f32, 1f32, 1f32, 7u64);
    let mut own = PeerSettings::default();
    (own.name, own.input_delay, own.max_rollback) =
        ("Host".to_owned(), InputDelay::Frames(MAX_INPUT_DELAY.min(2)), MAX_ROLLBACK);
    (own.conditions, own.recording, own.allow_spectators) = (link, Recording::Off, false);
    let [mut host, mut guest]: [Peer<Sum>; 2] =
        Peer::pair(Sum { frames: 1 }, [own, flags.player.apply(PeerSettings::default())?]);
    host.set_game(Sum { frames: 4 * FRAMES_PER_SECOND });
    (
        guest.set_conditions(link),
        guest.set_input_delay(InputDelay::Auto),
        host.allow_spectators(true),
    );
    let (mut own_driver, mut plain, mut now, mut results) =
        (OwnDriver(None), PlainDriver::<Sum>::default(), Instant::now(), Vec::new());
    for _ in 0..60_000 {
        now += Duration::from_millis(2);
        host.tick(now, &mut own_driver, |_: &Sum, seat: usize, state: &Tally| pad(seat, state));
        guest.tick(now, &mut plain, |_, seat, state| pad(seat, state));
        for peer in [&mut host, &mut guest] {
            match peer.phase() {
                Phase::Connecting | Phase::Waiting | Phase::Racing | Phase::Closed => {}
                Phase::Lobby => peer.set_ready(results.len() < 4),
            }
            if let Some(LobbyView {
                seat,
                names,
                ready,
                game,
                rtt_ms,
                input_delay,
                spectators,
                ..
            }) = peer.lobby()
            {
                let _: (usize, [String; 2], [bool; 2], Sum, u32, u8, u8) =
                    (seat, names, ready, game, rtt_ms, input_delay, spectators);
            }
            if let Some(RaceView {
                number,
                game,
                seat,
                input_delay,
                frame,
                fraction,
                state,
                confirmed_frame,
                confirmed,
                outage,
                ..
            }) = peer.race()
            {
                let _: (Sum, u8, f32, Tally, Tally, Option<Duration>, NetStats) =
                    (game, input_delay, fraction, state, confirmed, outage, peer.stats());
                assert!(confirmed_frame <= frame && peer.recent_state(frame).is_some());
                if (number, seat, frame) == (1u32, 1usize, 50u32) {
                    peer.resign()
                }
            }
            results.extend(peer.take_result());
            if results.len() == 4 {
                peer.leave()
            }
        }
        if [host.phase(), guest.phase()] == [Phase::Closed; 2] {
            break;
        }
    }
    assert_eq!([host.phase(), guest.phase()], [Phase::Closed; 2]);
    host.error().into_iter().for_each(name_errors);
    Ok(results)
}

fn netcode(flags: &Flags) -> Fallible {
    let results = online(flags)?;
    let outcomes: Vec<_> = results.iter().map(|result| result.outcome).collect();
    assert_eq!(
        outcomes,
        [[Outcome::Finished { winner: Some(1) }; 2], [Outcome::Forfeit { winner: 0 }; 2]].concat()
    );
    let RaceResult {
        outcome,
        frames,
        state,
        verified,
        replay,
        replay_path,
        desync_reports,
        notes,
        stats,
        ..
    } = results[0].clone();
    let _: (Option<PathBuf>, Vec<PathBuf>, Vec<String>, &str, String) =
        (replay_path, desync_reports, notes, outcome.name(), outcome.to_string());
    assert_eq!(
        outcome.winner(),
        match outcome {
            Outcome::Finished { winner } => winner,
            Outcome::Forfeit { winner } => Some(winner),
            Outcome::Abandoned => None,
        }
    );
    let s: NetStats = stats.ok_or("no stats")?;
    let _: ([f64; 2], [u8; 2], [f32; 3], bool, u64) = (
        [s.seconds, s.mean_rollback_depth],
        [s.input_delay, s.max_rollback],
        [s.frame_advantage, s.send_rate_hz, s.loss_percent],
        s.relayed,
        s.agreed_checksum,
    );
    let _: [u32; 10] = [
        s.rtt_ms,
        s.max_rollback_depth,
        s.stalled_frames,
        s.longest_stall_frames,
        s.desyncs,
        s.recoveries,
        s.reconnects,
        s.datagrams_sent,
        s.last_rollback_depth,
        s.agreed_frame,
    ];
    assert!(verified && frames == 240 && s.rollbacks > 0);
    let read = Replay::<Sum>::from_bytes(replay.bytes())?;
    assert_eq!(Sum::checksum(&read.verify()?.state), Sum::checksum(&state));
    assert_eq!(
        (read.stated_outcome(), read.frames(), read.players()[1].as_str()),
        (Some(outcome), frames, "Guest")
    );
    let _: (&[[[u8; 4]; 2]], i64, u16, Option<Tally>, Sum) = (
        read.inputs(),
        read.started_unix_s(),
        read.format_version(),
        read.states().last(),
        read.game().for_rematch(1),
    );
    let timeline: Timeline<Sum> = read.timeline();
    assert_eq!(timeline.state_at(130).frame, 130);
    assert_eq!(timeline.replay().difference(&results[1].replay), ReplayDifference::default());
    let ReplayDifference { setup_differs, first_input, first_state, lengths, .. } =
        read.difference(&results[2].replay);
    let (StateDifference { frame, fields, .. }, _): (_, (bool, Option<u32>, Option<[u32; 2]>)) =
        (first_state.ok_or("same")?, (setup_differs, first_input, lengths));
    let FieldDifference { field, a, b, .. } = &fields[0];
    assert!(frame > 0 && !field.is_empty() && a != b);
    assert!(matches!(Replay::<Sum>::from_bytes(b""), Err(ReplayError::NotAReplay)));
    assert!(matches!(
        Replay::<Sum>::load(Path::new("/nonexistent/probe")),
        Err(ReplayError::Unreadable(_))
    ));
    assert!(matches!(
        Replay::<RaceFrameRules>::from_bytes(replay.bytes()),
        Err(ReplayError::OtherGame { name: _, version: 1 })
    ));
    let _ = |e: ReplayError| {
        e.is_failed_check()
            || matches!(
                e,
                ReplayError::TooLarge
                    | ReplayError::NewerFormat { version: _ }
                    | ReplayError::NewerRules { version: _, known: _ }
                    | ReplayError::Damaged { cause: _ }
                    | ReplayError::ChecksumDiffers { frame: _ }
                    | ReplayError::ResultDiffers { stated: _, computed: _ }
            )
    };
    let (played, _): (u32, Tally) =
        synctest(&Sum { frames: 99 }, 7u8, 500u32, |_: u32, state| [pad(0, state), pad(1, state)])?;
    assert!(
        played == 99
            && matches!(
                synctest(read.game(), 1, 9, |_, _| Default::default()),
                Err(SyncTestError::CheckDistance)
            )
    );
    let _ = (
        SyncTestError::Mismatch,
        FlagError::WouldOverwrite(PathBuf::new()),
        PlainDriver::with_fault(|_: &Sum, state: &mut Tally| state.frame += 1),
    );
    let _ = (
        Recording::Folder(PathBuf::new()),
        Recording::File { path: PathBuf::new(), overwrite: false },
        Recording::default_folder(),
    );
    match "auto".parse::<InputDelay>()? {
        InputDelay::Auto => {}
        InputDelay::Frames(frames) => panic!("{frames}"),
    }
    let PlayerFlags {
        name: _,
        input_delay: _,
        max_rollback: _,
        no_spectators: _,
        latency: _,
        jitter: _,
        loss: _,
        link_seed: _,
        record,
        ..
    } = &flags.player;
    let RecordFlags { record: None, overwrite: false, no_record: true, .. } = record else {
        panic!("record flags")
    };
    assert_eq!(
        (record.recording(Recording::default())?, "example".parse::<ServerAddress>()?.to_string()),
        (Recording::Off, format!("ws://example:{DEFAULT_PORT}"))
    );
    Ok(())
}

fn name_errors(error: &ConnectError) {
    use ConnectError::*;
    let _ = matches!(
        error,
        NoNetwork
            | ServerUnreachable { server: _, cause: _ }
            | ServerSilent { server: _ }
            | NotOurServer { server: _, cause: _ }
            | Certificate { server: _, cause: _ }
            | ServerClosed { reason: _ }
            | RoomFull
            | NoSuchRoom
            | GalleryFull
            | NoAnswer
            | NoPath
            | RelayRefused
            | RelayUnreachable
            | RelayedPathFailed
            | VersionsDiffer { ours: _, theirs: _ }
            | BadPeer { cause: _ }
            | OpponentLeft
            | LinkLost
            | Desynced
            | Dismissed { reason: _ }
    );
}

#[allow(dead_code, reason = "compiled but never run, because it would open sockets")]
fn with_a_network(server: &ServerAddress, room: RoomCode) -> std::io::Result<std::net::SocketAddr> {
    fn shareable<T: Send + 'static>(_: T) {}
    for meeting in [
        Meeting::Room(room.clone()),
        Meeting::Join(room.clone()),
        Meeting::Quick { max_rtt_ms: 200 },
    ] {
        shareable(Peer::connect(server, meeting, Sum { frames: 1 }, PeerSettings::default()));
    }
    let mut watcher = Spectator::<Sum>::connect(server, room, Recording::Off);
    watcher.tick(Instant::now());
    if let Some(Playback { number, game, players, frame, fraction, states, overrun, .. }) =
        watcher.playback()
    {
        let _: (u32, Sum, [String; 2], u32, f32, [Tally; 4], Duration) =
            (number, game, players, frame, fraction, states, overrun);
    }
    let WatchStats { catch_up_ms: _, played_frames: _, held_frames: _, max_behind_ms: _, .. } =
        watcher.stats();
    let _: (Phase, Option<RaceResult<Sum>>, (), Option<&ConnectError>) =
        (watcher.phase(), watcher.take_result(), watcher.leave(), watcher.error());
    shareable(watcher);
    Ok(Server::start(([127, 0, 0, 1], 0).into())?.address())
}

fn rules(flags: &Flags) -> Fallible {
    let track: Track = Track::built_in("oval").ok_or("no oval")?.scaled(Scale::default())?;
    let rules = RaceFrameRules::new(
        track.clone(),
        Tuning::standard(),
        RaceOptions { laps: 1, weapons: true, swap_grid: false },
    )?;
    let RaceFlags {
        track: name,
        scale,
        laps: 1,
        weapons: true,
        swap_grid: false,
        seed: 0,
        bot_level,
        ..
    } = &flags.race
    else {
        panic!("race flags")
    };
    assert!(
        flags.race.rules()?.options() == rules.options()
            && rules.has_standard_tuning()
            && *rules.tuning() == Tuning::standard()
    );
    assert_eq!(
        (
            racing::load_track(name, *scale)?.hash(),
            slipframe_rules::FRAMES_PER_SECOND,
            RaceFrameRules::VERSION
        ),
        (rules.track().hash(), 60, RULES_VERSION)
    );
    match bot_level {
        BotLevel::Hard => {}
        BotLevel::Easy | BotLevel::Medium => panic!("{bot_level}"),
    }
    let mut bots: [Bot; 2] =
        [flags.race.bot(&rules, 0), Bot::new(&rules, 1, "medium".parse()?, 7).with_delay(2)];
    let mut race = LocalRace::new(rules.clone(), ["A".to_owned(), "B".to_owned()], &Recording::Off);
    while !race.is_over() {
        let inputs = bots.each_mut().map(|bot| bot.drive(race.state()));
        race.advance(inputs)
    }
    let (frames, result): (u32, RaceResult<RaceFrameRules>) = (race.frame(), race.finish());
    let script = InputScript::parse(&InputScript::to_csv(result.replay.inputs(), true))?;
    let s: RaceState = (0..frames).fold(rules.initial_state(), |state, frame| {
        rules.advance_one_frame(&state, script.inputs_at(frame))
    });
    rules.validate_state(&s)?;
    assert!(
        s == result.replay.verify()?.state
            && s.is_over()
            && !s.is_forfeit()
            && script.stop_frame() == Some(frames)
            && script.last_frame() <= frames
    );
    assert!(
        racing::report(&result)["checksum"] == format!("{:016x}", s.checksum())
            && racing::lap_times_ms(&result.replay)[s.winner().ok_or("draw")?].len() == 1
    );
    let _: ([u32; 7], Option<u32>) = (
        [
            s.frame(),
            s.contacts(),
            s.respawns(),
            s.countdown_frames(),
            s.clock_ms(),
            s.position(0),
            s.gap_ms(),
        ],
        s.time_limit_frames(),
    );
    match s.phase() {
        RacePhase::Finished => {}
        RacePhase::Waiting | RacePhase::Countdown | RacePhase::Racing | RacePhase::Abandoned => {
            panic!("phase")
        }
    }
    let c: &Car = s.car(0);
    match c.status() {
        PlayerStatus::Waiting
        | PlayerStatus::Ready
        | PlayerStatus::Racing
        | PlayerStatus::Finished
        | PlayerStatus::Disconnected => {}
    }
    match c.surface() {
        Surface::Asphalt | Surface::Kerb | Surface::RunOff => {}
    }
    let _: [Fixed; 11] = [
        c.speed(),
        c.spin(),
        c.steering(),
        c.drift(),
        c.slip(),
        c.boost_charge(),
        c.slipstream(),
        Car::LENGTH,
        Car::WIDTH,
        Shot::RADIUS,
        Fixed::ZERO,
    ];
    let _: [bool; 6] = [
        c.is_accelerating(),
        c.is_braking(),
        c.is_boosting(),
        c.is_wrong_way(),
        c.is_ghost(),
        c.is_stunned(),
    ];
    let _: ([Option<u32>; 5], [u32; 3]) = (
        [
            c.wind_up_frames(),
            c.last_lap_ms(),
            c.best_lap_ms(),
            c.finish_ms(),
            c.sector_times_ms()[0],
        ],
        [c.reload_frames(), c.laps_done(), c.lap_started_ms()],
    );
    let _: ([Vec2; 3], [usize; 2], u8) = (
        [c.heading(), c.velocity(), track.keep_inside(c, c.position())],
        [c.gate(), c.sector()],
        c.level(),
    );
    let _: Option<(Vec2, Vec2, usize)> =
        c.shot().map(|shot| (shot.position, shot.velocity, shot.gate()));
    let Events {
        impacts: _,
        impact_strength: _,
        impact_position: _,
        boosts: _,
        shots: _,
        hits: _,
        respawns: _,
        ..
    } = c.events();
    let g: &Gate = &track.gates()[track.checkpoints()[0]];
    for side in Side::BOTH {
        match side {
            Side::Left | Side::Right => {
                let _: ([Vec2; 4], Option<Vec2>, u8) = (
                    [g.centre(), g.forward(), g.road_edge(side), g.barrier(side)],
                    g.kerb_edge(side),
                    g.level(),
                );
            }
        }
    }
    let _: (&str, u32, usize, [(Vec2, Vec2); 2], usize) = (
        track.name(),
        track.length_mm(),
        track.point_count(),
        track.grid(),
        Track::built_in_names().count(),
    );
    let two = Fixed::from_num(2).ok_or("range")?;
    assert_eq!(
        ((Vec2 { x: Fixed::ONE, y: -two } + Vec2::new(two, two) - Vec2::ZERO) * two)
            .to_num::<i32>(),
        [(two * two / Fixed::ONE + two).to_num::<i32>(), 0]
    );
    let i = QuantizedInput::default()
        .with_steer_axis(0)
        .with_steer(QuantizedInput::MAX_STEER)
        .with_throttle(true)
        .with_brake(true)
        .with_handbrake(true)
        .with_boost(true)
        .with_fire(true)
        .with_respawn(true);
    assert!(
        i.steer() == 7
            && i.throttle()
            && i.brake()
            && i.handbrake()
            && i.boost()
            && i.fire()
            && i.respawn()
            && QuantizedInput::RESIGN.resigns()
    );
    let _: (TrackError, InputScriptError) = (
        Track::parse("x.csv", "", "1".parse::<Scale>()?).unwrap_err(),
        InputScript::parse("frame,steer\n0,99").unwrap_err(),
    );
    assert!(matches!(
        RaceFrameRules::new(
            track,
            Tuning::standard(),
            RaceOptions { laps: MAX_LAPS + 1, ..RaceOptions::default() }
        ),
        Err(RulesError::Laps(_) | RulesError::State(_))
    ));
    assert!(matches!(
        racing::read_text(
            Path::new("/nonexistent/probe"),
            Track::MAX_FILE_BYTES.min(InputScript::MAX_FILE_BYTES)
        ),
        Err(SetupError::Unreadable { path: _, cause: _ }
            | SetupError::NoSuchTrack { name: _ }
            | SetupError::BadTrack { name: _, cause: _ }
            | SetupError::Rules(_))
    ));
    Ok(())
}

fn signaling() -> Fallible {
    let code: slipframe_signaling::RoomCode = "k7m - 4qx".parse::<RoomCode>()?;
    assert!(
        code.to_string() == "K7M4QX"
            && RoomCode::random().to_string().len() == 6
            && MAX_AVOIDED >= 16
    );
    assert!(matches!(
        "a!".parse::<RoomCode>(),
        Err(RoomCodeError::Character('!') | RoomCodeError::Empty | RoomCodeError::TooLong)
    ));
    assert_eq!(
        [
            close::ROOM_FULL,
            close::NO_SUCH_ROOM,
            close::GALLERY_FULL,
            close::REPLACED,
            close::LIMIT,
            close::BAD_REQUEST
        ],
        [4001u16, 4002, 4003, 4004, 4005, 4006]
    );
    let JoinQuery { role, ticket: _ } = JoinQuery { role: Role::Watch, ticket: "t".into() };
    assert_eq!(
        serde_json::to_value(role)?,
        match role {
            Role::Play => "play",
            Role::Join => "join",
            Role::Watch => "watch",
        }
    );
    assert_eq!(
        serde_json::from_str::<QuickQuery>(r#"{"tag":"t"}"#)?,
        QuickQuery { tag: "t".into(), avoid: String::new() }
    );
    let Notice::PeerLeft(id) =
        serde_json::from_str(r#"{"PeerLeft":"00000000-0000-4000-8000-000000000001"}"#)?
    else {
        panic!("notice")
    };
    let (member, ice) = (
        Member { id, seated: true },
        IceServers {
            stun_port: Some(DEFAULT_PORT),
            urls: vec![],
            username: None,
            credential: None,
        },
    );
    let matched = Notice::Matched { room: code.to_string(), partner: "p".into() };
    for notice in [
        Notice::Welcome { id, members: vec![member], ice },
        Notice::Joined(member),
        Notice::Signal { sender: id, data: serde_json::json!(1) },
        matched,
    ] {
        assert_eq!(serde_json::from_str::<Notice>(&serde_json::to_string(&notice)?)?, notice);
    }
    Ok(())
}

fn main() -> Fallible {
    let flags = <Flags as clap::Parser>::try_parse_from([
        "probe",
        "--name",
        "Guest",
        "--no-record",
        "--laps",
        "1",
        "--weapons",
    ])?;
    netcode(&flags)?;
    rules(&flags)?;
    signaling()?;
    println!("probe ok");
    Ok(())
}
