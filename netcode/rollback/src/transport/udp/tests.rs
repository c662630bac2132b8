use super::Protocol;
use crate::ConnectError;
use crate::transport::{Command, Event, MAX_MESSAGE_BYTES, Remote};
use rand::{Rng, SeedableRng, rngs::StdRng};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// A host at port 0 and guests after it, on a network that loses, repeats and reorders.
struct Network {
    now: Instant,
    ends: Vec<(Protocol, Vec<Event>)>,
    in_flight: Vec<(Instant, u16, u16, Vec<u8>)>,
    loss: f64,
    random: StdRng,
}

fn address(port: u16) -> SocketAddr {
    ([127, 0, 0, 1], port).into()
}

impl Network {
    fn connected(seed: u64, loss: f64) -> Self {
        let ends = [Protocol::host([7; 32]), Protocol::guest([8; 32], address(0))];
        let mut network = Self {
            now: Instant::now(),
            ends: ends.map(|end| (end, Vec::new())).into(),
            in_flight: Vec::new(),
            loss,
            random: StdRng::seed_from_u64(seed),
        };
        network.ends[1].0.obey(Command::Message(Remote::Player, b"hello".to_vec()));
        network.run_for(15);
        assert_eq!(network.messages(0), [b"hello"]);
        network
    }

    fn run_for(&mut self, seconds: u32) {
        for _ in 0..seconds * 100 {
            self.now += Duration::from_millis(10);
            for (_, from, to, packet) in self.in_flight.extract_if(.., |(due, ..)| *due <= self.now)
            {
                self.ends[usize::from(to)].0.receive(address(from), &packet);
            }
            for (from, (end, events)) in (0..).zip(&mut self.ends) {
                end.run_timers(self.now);
                events.extend(std::iter::from_fn(|| end.poll_event()));
                while let Some((to, packet)) = end.poll_transmit() {
                    let copies = if self.random.random_bool(self.loss) {
                        0
                    } else {
                        self.random.random_range(1..3)
                    };
                    for _ in 0..copies {
                        let delay = Duration::from_millis(self.random.random_range(0..60));
                        self.in_flight.push((self.now + delay, from, to.port(), packet.clone()));
                    }
                }
            }
        }
    }

    fn messages(&mut self, end: usize) -> Vec<Vec<u8>> {
        let message = |event| if let Event::Message(_, bytes) = event { Some(bytes) } else { None };
        self.ends[end].1.drain(..).filter_map(message).collect()
    }

    fn error(&self, end: usize) -> String {
        let Some(Event::Failed(error)) = self.ends[end].1.last() else { panic!("it did not fail") };
        error.to_string()
    }
}

#[test]
fn messages_arrive_whole_once_and_in_order_through_loss() {
    for seed in 0..10 {
        let mut network = Network::connected(seed, 0.25);
        let lengths = [0, 1, 1024, 1025, 100_000, 3];
        let sent =
            lengths.map(|length| (0..length).map(|_| network.random.random()).collect::<Vec<u8>>());
        for message in &sent {
            network.ends[0].0.obey(Command::Message(Remote::Player, message.clone()));
        }
        network.run_for(90);
        assert!(network.messages(1) == sent, "seed {seed}");
    }
}

#[test]
fn a_second_guest_is_told_that_the_game_is_full() {
    let mut network = Network::connected(1, 0.0);
    network.ends.push((Protocol::guest([8; 32], address(0)), Vec::new()));
    network.run_for(1);
    assert_eq!(network.error(2), ConnectError::RoomFull.to_string());
    assert!(network.ends[0].1.is_empty());
}

#[test]
fn a_host_that_never_answers_is_named() {
    let mut network = Network::connected(1, 0.0);
    network.loss = 1.0;
    network.ends.push((Protocol::guest([8; 32], address(0)), Vec::new()));
    network.run_for(21);
    assert!(network.error(2).contains("no host answers at 127.0.0.1:0"));
}

#[test]
fn a_message_over_the_limit_is_refused() {
    let mut network = Network::connected(1, 0.0);
    network.ends[1].0.obey(Command::Message(Remote::Player, vec![0; MAX_MESSAGE_BYTES + 1]));
    network.run_for(60);
    assert!(network.error(0).contains("too long"));
}

#[test]
fn a_call_alone_gets_a_shorter_answer_and_no_seat() {
    let (mut host, mut guest) = (Protocol::host([7; 32]), Protocol::guest([8; 32], address(0)));
    guest.run_timers(Instant::now());
    let (_, call) = guest.poll_transmit().unwrap();
    host.receive(address(1), &call);
    assert!(host.poll_transmit().unwrap().1.len() <= call.len());
    assert!(matches!([host.poll_event(), host.poll_event()], [Some(Event::Waiting), None]));
}

#[test]
fn a_token_is_good_only_from_the_address_that_it_was_sent_to() {
    let (mut host, mut guest) = (Protocol::host([7; 32]), Protocol::guest([8; 32], address(0)));
    guest.run_timers(Instant::now());
    host.receive(address(1), &guest.poll_transmit().unwrap().1);
    guest.receive(address(0), &host.poll_transmit().unwrap().1);
    guest.obey(Command::Datagram(Remote::Player, Vec::new()));
    let (_, data) = guest.poll_transmit().unwrap();
    let connects = [2, 1].map(|port| {
        host.receive(address(port), &data);
        std::iter::from_fn(|| host.poll_event())
            .any(|event| matches!(event, Event::Connected { .. }))
    });
    assert_eq!(connects, [false, true]);
}

#[test]
fn messages_that_are_never_taken_do_not_pile_up() {
    let mut network = Network::connected(1, 0.0);
    (0..20_000).for_each(|_| network.ends[0].0.obey(Command::Message(Remote::Player, vec![0])));
    network.loss = 1.0;
    network.run_for(1);
    assert!(network.error(0).contains("more slowly than they are sent"));
}
