//! Relayed races on one thread of the server: the delay of their packets, and the CPU they take.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use matchbox_protocol::PeerId;
use slipframe_signaling::protocol::{Notice, Relayed};
use slipframe_signaling::seal::{Handshake, MAX_UDP_BYTES, ROOM_SUFFIX, SealedSocket, UdpPath};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::{MissedTickBehavior, interval_at, sleep_until};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::measure::micros_each;
use crate::support::{Node, room_target, server_command};

const PACKETS_A_SECOND: u32 = 60;
const PAYLOAD_BYTES: usize = 30;
const MAX_DELAY_MS: f64 = 5.0;
/// Of the packets due. Otherwise the delay of the rest would flatter the server.
const MIN_DELIVERED: f64 = 0.99;
/// As in the game, UDP has been tried out by the start, at a third of the rate.
const LOBBY: Duration = Duration::from_secs(2);
/// For the last packets to arrive.
const MARGIN: Duration = Duration::from_millis(500);

/// As the game has it: packets go by UDP, and by the WebSocket too until that is seen to work.
struct Socket {
    web: SealedSocket<WebSocketStream<TcpStream>>,
    udp: UdpSocket,
    path: UdpPath,
}

/// Returns whether the target was met. A delay runs from one player's write to the other's read, so
/// it includes loopback and this process's own lateness, and the server adds less than that.
pub fn delay_is_small(races: u32, seconds: u32, flags: &str) -> bool {
    let mut command = server_command(flags);
    let node = Node::spawn(command.env("TOKIO_WORKER_THREADS", "1"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let players = runtime.block_on(seat_players(&node, races));

    let mut delays = Vec::new();
    let cpu_micros = micros_each(&node.process, seconds as usize, || {
        delays = runtime.block_on(drive_all(players, seconds));
    });
    delays.sort();
    let percentile_ms = |percent: usize| {
        let delay = delays.get(delays.len() * percent / 100);
        delay.map_or(f64::INFINITY, |delay| delay.as_secs_f64() * 1e3)
    };
    let (median, worst) = (percentile_ms(50), percentile_ms(99));
    let delivered = delays.len() as f64 / f64::from(2 * races * seconds * PACKETS_A_SECOND);
    println!(
        "{races} relayed races for {seconds} s: {median:.2} ms one way at the median, {worst:.2} ms \
        at the 99th percentile, {:.1}% of packets delivered, {:.0}% of one core",
        delivered * 100.0,
        cpu_micros / 1e4,
    );
    worst < MAX_DELAY_MS && delivered >= MIN_DELIVERED
}

/// Each with its opponent's id.
async fn seat_players(node: &Node, races: u32) -> Vec<(Socket, PeerId)> {
    let mut players = Vec::new();
    for room in 0..races {
        let (host, host_id) = enter(node, room, "host").await;
        let (guest, guest_id) = enter(node, room, "guest").await;
        players.extend([(host, guest_id), (guest, host_id)]);
    }
    players
}

async fn enter(node: &Node, room: u32, ticket: &str) -> (Socket, PeerId) {
    let stream = TcpStream::connect(node.address).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let (handshake, hello) = Handshake::begin();
    let url = format!("ws://localhost/00{ROOM_SUFFIX}?{hello}");
    let config = WebSocketConfig::default().read_buffer_size(2048);
    let (mut socket, _) = client_async_with_config(url, stream, Some(config)).await.unwrap();
    let mut answer = handshake.finish(&socket.next().await.unwrap().unwrap().into_data()).unwrap();
    let path = UdpPath::to_server(answer.seal.datagrams.take().unwrap(), node.address);
    let udp = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let mut socket = SealedSocket::new(socket, answer.seal);
    socket.send(room_target(&room.to_string(), "play", ticket).into()).await.unwrap();
    loop {
        let text = socket.next().await.unwrap().unwrap().to_string();
        if let Notice::Welcome { id, .. } = serde_json::from_str(&text).expect(&text) {
            return (Socket { web: socket, udp, path }, id);
        }
    }
}

/// The players' frames are spread evenly, as those of separate machines are.
async fn drive_all(players: Vec<(Socket, PeerId)>, seconds: u32) -> Vec<Duration> {
    let (epoch, count) = (Instant::now(), players.len() as u32);
    let frame = Duration::from_secs(1) / PACKETS_A_SECOND;
    let length = frame * seconds * PACKETS_A_SECOND;
    let mut tasks = Vec::new();
    for (index, (socket, opponent)) in (0..).zip(players) {
        let start = epoch + LOBBY + frame * index / count;
        tasks.push(tokio::spawn(drive(socket, opponent, epoch, start, start + length)));
    }
    let mut finished = Vec::new();
    for task in tasks {
        finished.push(task.await.unwrap());
    }
    finished.into_iter().flatten().collect()
}

async fn drive(
    Socket { mut web, udp, mut path }: Socket,
    opponent: PeerId,
    epoch: Instant,
    start: Instant,
    end: Instant,
) -> Vec<Duration> {
    let mut frames = interval_at((start - LOBBY).into(), Duration::from_secs(1) / PACKETS_A_SECOND);
    frames.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let mut over = std::pin::pin!(sleep_until((end + MARGIN).into()));
    let transmit = |datagram: &[u8], to| drop(udp.try_send_to(datagram, to));
    // By when each was sent, as one may come by both ways.
    let (mut delays, mut buffer, mut frame) = (BTreeMap::new(), [0; MAX_UDP_BYTES], 0);
    loop {
        let packet = tokio::select! {
            biased;
            () = &mut over => return delays.into_values().collect(),
            Ok((length, from)) = udp.recv_from(&mut buffer) => {
                path.receive(Instant::now(), from, &buffer[..length], transmit).unwrap()
            }
            Some(message) = web.next() => match message {
                Ok(Message::Binary(bytes)) => bytes.into(),
                _ => continue,
            },
            due = frames.tick() => {
                let mut payload = [0; PAYLOAD_BYTES];
                payload[..8].copy_from_slice(&(epoch.elapsed().as_nanos() as u64).to_le_bytes());
                let packet = Relayed { reliable: false, peer: opponent, payload: &payload }.encode();
                frame += 1;
                let is_due = due < end.into() && (due >= start.into() || frame % 3 == 0);
                if is_due && !path.send(Instant::now(), &packet, transmit) {
                    web.send(packet.into()).await.unwrap();
                }
                continue;
            }
        };
        if let Some(packet) = Relayed::decode(&packet) {
            let sent =
                Duration::from_nanos(u64::from_le_bytes(*packet.payload.first_chunk().unwrap()));
            if epoch + sent >= start {
                delays.entry(sent).or_insert(epoch.elapsed() - sent);
            }
        }
    }
}
