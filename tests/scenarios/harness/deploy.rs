//! The shipped configuration of the programs that stand beside our server.

use super::{Program, World, in_repository};
use std::fs;

impl World {
    /// Copies a file of `signaling/deploy` here, replacing each old text with its new one.
    pub fn deploy(&self, name: &str, edits: &[(&str, &str)]) {
        let shipped = fs::read_to_string(in_repository("signaling/deploy").join(name)).unwrap();
        let edited = edits.iter().fold(shipped, |text, (old, new)| {
            assert!(text.contains(old), "{name} no longer has {old:?}");
            text.replace(old, new)
        });
        fs::write(self.path(name), edited).unwrap();
    }

    /// Starts nginx on port 443, in front of nodes at 3541 and 3542. `fullchain.pem` vouches for it.
    pub fn nginx(&self) -> Program {
        let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem \
                       -subj /CN=test -addext subjectAltName=IP:10.77.0.1 -addext basicConstraints=critical,CA:FALSE";
        assert_eq!(
            Program::start(&mut self.command("openssl", certificate)).finish().code,
            Some(0)
        );
        self.deploy("nginx.conf", &[("/etc/slipframe", "."), ("/var/log/nginx", ".")]);
        let main = "daemon off; master_process off; user root root; pid nginx.pid; events {} http { access_log off;
        client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
        include nginx.conf; }";
        fs::write(self.path("main.conf"), main).unwrap();
        let nginx =
            Program::start(self.command("nginx", "-c main.conf -e stderr -p").arg(self.path("")));
        let is_up = (0..600).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            std::net::TcpStream::connect("10.77.0.1:443").is_ok()
        });
        assert!(is_up, "{}", nginx.log());
        nginx
    }
}
