//! Who vouches for a `wss://` server.

use super::DialError;
use rustls::ClientConfig;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls_platform_verifier::Verifier;
use slipframe_message::{Message, message};
use std::sync::Arc;
use tokio_tungstenite::Connector;

/// The operating system checks the certificate: Windows fetches most roots only when it is asked to
/// check one, so a list of its roots is not enough. `SSL_CERT_FILE` may add a private authority.
pub(super) fn connector() -> Result<Connector, DialError> {
    let private_roots = std::env::var_os("SSL_CERT_FILE")
        .filter(|file| !file.is_empty())
        .map(|file| CertificateDer::pem_file_iter(file)?.collect::<Result<Vec<_>, _>>())
        .transpose()
        .map_err(|error| {
            DialError::Certificate(message!(
                "dial-bad-certificate-file",
                "SSL_CERT_FILE cannot be read: {error}",
                error = Message::quoting(error)
            ))
        })?;
    #[allow(deprecated, reason = "ring is the provider that WebRTC already builds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = match private_roots {
        Some(roots) => Verifier::new_with_extra_roots(roots, provider.clone()),
        None => Verifier::new(provider.clone()),
    };
    let verifier = verifier.map_err(|error| DialError::Certificate(Message::quoting(error)))?;
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring has both versions")
        // rustls's name for any verifier but its own.
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    Ok(Connector::Rustls(Arc::new(config)))
}
