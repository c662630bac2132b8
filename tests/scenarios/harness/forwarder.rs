//! A second address that only passes TCP on to the league, and may fail once.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum LinkFault {
    /// The message, and all behind it, is this late.
    Hiccup(Duration),
    /// The connection breaks, and the message is lost.
    Reset,
}

/// The league's answers to the upgrade and the handshake are within so many.
const HANDSHAKE_BYTES: usize = 300;
/// Of what comes after those, a race's start is the first to be this long.
const START_BYTES: usize = 150;

pub struct Forwarder {
    pub address: String,
    fault: Arc<Mutex<Option<LinkFault>>>,
}

impl Forwarder {
    /// The fault hits the message that starts a race.
    pub fn start(fault: Option<LinkFault>) -> Self {
        let listener = TcpListener::bind("10.77.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let forwarder = Self { address, fault: Arc::new(Mutex::new(fault)) };
        let fault = forwarder.fault.clone();
        std::thread::spawn(move || {
            for player in listener.incoming().map(Result::unwrap) {
                let league = TcpStream::connect("10.77.0.1:3536").unwrap();
                let copy = |stream: &TcpStream| stream.try_clone().unwrap();
                let (from, to, fault, mut passed) =
                    (copy(&player), copy(&league), fault.clone(), 0);
                std::thread::spawn(move || forward(from, to, |_| None));
                std::thread::spawn(move || {
                    forward(league, player, |bytes| {
                        passed += bytes.len();
                        let is_start = passed > HANDSHAKE_BYTES && bytes.len() > START_BYTES;
                        fault.lock().unwrap().take_if(|_| is_start)
                    })
                });
            }
        });
        forwarder
    }

    pub fn has_had_its_fault(&self) -> bool {
        self.fault.lock().unwrap().is_none()
    }
}

fn forward(
    mut from: TcpStream,
    mut to: TcpStream,
    mut fault_at: impl FnMut(&[u8]) -> Option<LinkFault>,
) {
    to.set_nodelay(true).unwrap();
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        match fault_at(&buffer[..length]) {
            Some(LinkFault::Hiccup(delay)) => std::thread::sleep(delay),
            Some(LinkFault::Reset) => break,
            None => {}
        }
        if to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
