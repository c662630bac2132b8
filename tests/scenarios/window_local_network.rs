//! "Host on this network", on a computer that has public addresses too.

use crate::harness::{Program, isolated};
use std::io::ErrorKind;
use std::net::TcpStream;

#[test]
fn a_hosting_window_neither_listens_on_a_public_address_nor_gives_it_out() {
    isolated(|world| {
        // Addresses for documentation, which exist only inside this private network.
        for address in ["203.0.113.5/24", "2001:db8::5/64 nodad"] {
            let mut ip = world.command("ip", &format!("addr add {address} dev lo"));
            assert_eq!(Program::start(&mut ip).finish().code, Some(0));
        }
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.choose("Host on this network");
        window.game.wait_for_log("waiting in room ");
        TcpStream::connect("10.77.0.1:3536").unwrap();
        for public in ["203.0.113.5:3536", "[2001:db8::5]:3536"] {
            let connected = TcpStream::connect(public).map(drop).map_err(|error| error.kind());
            assert_eq!(connected, Err(ErrorKind::ConnectionRefused), "{public}");
        }
        assert_eq!(window.latest("announced at "), "[10.77.0.1]");
    });
}
