//! Just enough of a TURN client (RFC 8656) to see which requests a relay grants.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::time::Duration;

use bytecodec::{DecodeExt, EncodeExt};
use slipframe_signaling::protocol::IceServers;
use stun_codec::rfc5389::attributes::{ErrorCode, MessageIntegrity, Nonce, Realm, Username};
use stun_codec::rfc5766::attributes::{Data, RequestedTransport, XorPeerAddress};
use stun_codec::rfc5766::methods::{ALLOCATE, CREATE_PERMISSION, SEND};
use stun_codec::rfc8656::attributes::{AddressFamily, RequestedAddressFamily};
use stun_codec::{
    Message, MessageClass, MessageDecoder, MessageEncoder, Method, TransactionId,
    define_attribute_enums,
};

use super::wait_for;

const UDP: u8 = 17;

define_attribute_enums!(
    Attribute,
    AttributeDecoder,
    AttributeEncoder,
    [
        Data,
        ErrorCode,
        MessageIntegrity,
        Nonce,
        Realm,
        RequestedAddressFamily,
        RequestedTransport,
        Username,
        XorPeerAddress
    ]
);

pub struct TurnClient {
    socket: UdpSocket,
    username: Username,
    password: String,
    challenge: Option<(Realm, Nonce)>,
}

impl TurnClient {
    pub fn new(ice: &IceServers) -> Self {
        let socket = UdpSocket::bind("0.0.0.0:0").unwrap();
        let relay = ice.urls[0].strip_prefix("turn:").unwrap();
        socket.connect(relay).unwrap();
        let resend_after = Duration::from_millis(500);
        socket.set_read_timeout(Some(resend_after)).unwrap();
        Self {
            socket,
            username: Username::new(ice.username.clone().unwrap()).unwrap(),
            password: ice.credential.clone().unwrap(),
            challenge: None,
        }
    }

    /// Asks for a relay in the address family of `peer`. An error is a STUN error code.
    pub fn allocate(&mut self, peer: IpAddr) -> Result<(), u16> {
        let family = match peer {
            IpAddr::V4(_) => AddressFamily::V4,
            IpAddr::V6(_) => AddressFamily::V6,
        };
        let wishes =
            [RequestedTransport::new(UDP).into(), RequestedAddressFamily::new(family).into()];
        assert_eq!(self.request(ALLOCATE, &wishes), Err(401), "an open relay");
        self.request(ALLOCATE, &wishes)
    }

    pub fn permit(&mut self, peer: SocketAddr) -> Result<(), u16> {
        self.request(CREATE_PERMISSION, &[XorPeerAddress::new(peer).into()])
    }

    pub fn send(&self, peer: SocketAddr, data: &[u8]) {
        let id = TransactionId::new(rand::random());
        let mut message = Message::<Attribute>::new(MessageClass::Indication, SEND, id);
        message.add_attribute(XorPeerAddress::new(peer));
        message.add_attribute(Data::new(data.to_vec()).unwrap());
        let datagram = MessageEncoder::new().encode_into_bytes(message).unwrap();
        self.socket.send(&datagram).unwrap();
    }

    fn request(&mut self, method: Method, attributes: &[Attribute]) -> Result<(), u16> {
        let id = TransactionId::new(rand::random());
        let mut request = Message::<Attribute>::new(MessageClass::Request, method, id);
        for attribute in attributes {
            request.add_attribute(attribute.clone());
        }
        if let Some((realm, nonce)) = &self.challenge {
            let (name, password) = (&self.username, &self.password);
            request.add_attribute(name.clone());
            request.add_attribute(realm.clone());
            request.add_attribute(nonce.clone());
            let proof = MessageIntegrity::new_long_term_credential(&request, name, realm, password);
            request.add_attribute(proof.unwrap());
        }
        let request = MessageEncoder::new().encode_into_bytes(request).unwrap();

        let answer = wait_for("the relay", || {
            let mut datagram = [0; 1500];
            self.socket.send(&request).ok()?;
            let length = self.socket.recv(&mut datagram).ok()?;
            let answer = MessageDecoder::<Attribute>::new().decode_from_bytes(&datagram[..length]);
            Some(answer.unwrap().unwrap()).filter(|answer| answer.transaction_id() == id)
        });
        let realm = answer.get_attribute::<Realm>().cloned();
        if let Some(challenge) = realm.zip(answer.get_attribute::<Nonce>().cloned()) {
            self.challenge = Some(challenge);
        }
        (answer.get_attribute::<ErrorCode>()).map_or(Ok(()), |error| Err(error.code()))
    }
}
