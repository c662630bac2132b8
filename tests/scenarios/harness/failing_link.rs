//! A way to the league that fails once, just as a chosen message comes down it.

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

/// Gives the address to use for the league's. The fault hits the first message that holds `text`.
pub fn link_that_fails_at(text: &'static str, fault: LinkFault) -> String {
    let listener = TcpListener::bind("10.77.0.1:0").unwrap();
    let (address, fault) = (listener.local_addr().unwrap(), Arc::new(Mutex::new(Some(fault))));
    std::thread::spawn(move || {
        for player in listener.incoming().map(Result::unwrap) {
            let league = TcpStream::connect("10.77.0.1:3536").unwrap();
            let copy = |stream: &TcpStream| stream.try_clone().unwrap();
            let (from, to, fault) = (copy(&player), copy(&league), fault.clone());
            std::thread::spawn(move || forward(from, to, |_| None));
            std::thread::spawn(move || {
                forward(league, player, |bytes| {
                    let is_it = String::from_utf8_lossy(bytes).contains(text);
                    fault.lock().unwrap().take_if(|_| is_it)
                })
            });
        }
    });
    address.to_string()
}

fn forward(mut from: TcpStream, mut to: TcpStream, fault_at: impl Fn(&[u8]) -> Option<LinkFault>) {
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
