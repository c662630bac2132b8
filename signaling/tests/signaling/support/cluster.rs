//! The shipped nginx configuration, in front of two nodes.

use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use tempfile::TempDir;

use super::{Client, Node, PATIENCE, Process, deploy_file, wait_for};

/// Stands in for /etc/nginx/nginx.conf, with every path inside the test's folder.
const MAIN_CONFIGURATION: &str = "
    daemon off; master_process off; pid nginx.pid; error_log stderr;
    events { worker_connections 12000; }
    http {
        access_log off;
        client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
        scgi_temp_path tmp; uwsgi_temp_path tmp;
        include slipframe.conf;
    }";

const MAKE_CERTIFICATE: &str = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
    -keyout privkey.pem -out fullchain.pem -subj /CN=localhost \
    -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE";

pub struct Cluster {
    pub nodes: [Node; 2],
    address: SocketAddr,
    tls: Arc<ClientConfig>,
    pub nginx: Process,
    folder: TempDir,
}

impl Cluster {
    pub fn start(flags: &str) -> Self {
        let nodes = [(); 2].map(|()| Node::start(&format!("--trusted-proxy 127.0.0.1 {flags}")));
        let folder = TempDir::new().unwrap();
        let path = folder.path();
        let mut openssl = Command::new("openssl");
        openssl.args(MAKE_CERTIFICATE.split(' ')).current_dir(path);
        assert!(Process::spawn(&mut openssl).exit_status().success());

        // No other test uses this loopback address, so the port stays free until nginx takes it.
        let address = TcpListener::bind("127.0.0.2:0").and_then(|free| free.local_addr());
        let address = address.unwrap();
        let edits: [(&str, &str); 6] = [
            ("127.0.0.1:3541 ", &format!("{} ", nodes[0].address)),
            ("127.0.0.1:3542 ", &format!("{} ", nodes[1].address)),
            ("listen 443", &format!("listen {address}")),
            ("listen [::]:443", "# listen [::]:443"),
            ("/var/log/nginx", path.to_str().unwrap()),
            ("/etc/slipframe", path.to_str().unwrap()),
        ];
        fs::write(path.join("slipframe.conf"), deploy_file("nginx.conf", &edits)).unwrap();
        fs::write(path.join("nginx.conf"), MAIN_CONFIGURATION).unwrap();
        // Debian keeps nginx off an ordinary user's PATH.
        let search = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        let mut nginx = Command::new("nginx");
        nginx.env("PATH", search).arg("-p").arg(path);
        let nginx = Process::spawn(nginx.args(["-c", "nginx.conf", "-e", "stderr"]));
        wait_for("nginx", || TcpStream::connect(address).ok());

        let mut roots = RootCertStore::empty();
        let certificate = CertificateDer::from_pem_file(path.join("fullchain.pem"));
        roots.add(certificate.unwrap()).unwrap();
        #[allow(deprecated, reason = "ring is the provider that WebRTC already builds")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        Self { nodes, address, tls: Arc::new(tls), nginx, folder }
    }

    /// The log of requests that a node failed.
    pub fn failures(&self) -> String {
        fs::read_to_string(self.folder.path().join("slipframe.log")).unwrap()
    }

    /// Connects from 127.0.0.`host`.
    pub fn connect(&self, host: u8) -> StreamOwned<ClientConnection, TcpStream> {
        let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None);
        let socket = socket.unwrap();
        let source = SocketAddr::from(([127, 0, 0, host], 0));
        socket.bind(&source.into()).unwrap();
        socket.connect(&self.address.into()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_tcp_nodelay(true).unwrap();
        let tls = ClientConnection::new(self.tls.clone(), "localhost".try_into().unwrap());
        StreamOwned::new(tls.unwrap(), socket.into())
    }

    pub fn dial(&self, target: &str) -> Client {
        Client::over(self.connect(1), target, None)
    }
}
