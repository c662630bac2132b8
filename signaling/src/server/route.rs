//! Where a WebSocket's URL asks to go.

use std::borrow::Cow;

use hyper::Uri;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::closing::Closing;
use crate::RoomCode;
use crate::protocol::{JoinQuery, MAX_AVOIDED, QuickQuery, Role, VERSION_QUERY};

/// Of a ticket, tag or version.
const MAX_NAME_BYTES: usize = 128;

#[derive(Debug)]
pub enum Route {
    /// With no query, the client is a stock matchbox one.
    Room(RoomCode, Option<JoinQuery>),
    Quick(Seeker),
}

/// What a client wants of quick match.
#[derive(Clone, Debug)]
pub struct Seeker {
    pub version: String,
    pub tag: String,
    pub avoid: Vec<String>,
}

impl Route {
    /// Segments before the code or `quick` belong to the server's address, and are ignored.
    // deploy/nginx.conf mirrors this to choose a node.
    pub fn parse(uri: &Uri) -> Result<Self, Closing> {
        let path = uri.path().trim_end_matches('/');
        let query = uri.query().unwrap_or_default();
        match path.split_once("/quick/") {
            Some((_, version)) => match parse_seeker(&unescape(version), query) {
                Err(_) if matches!(parse_join(query), Ok(Some(_))) => {
                    Err(Closing::bad_request("the server address cannot have /quick in its path"))
                }
                seeker => seeker.map(Self::Quick),
            },
            None => {
                let typed = path.rsplit_once('/').map_or(path, |(_, last)| last);
                let code = unescape(typed).parse().map_err(Closing::bad_request)?;
                Ok(Self::Room(code, parse_join(query)?))
            }
        }
    }

    /// None unless it is one of Slipframe's clients, in a room.
    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Room(_, Some(query)) => Some(query.role),
            _ => None,
        }
    }
}

fn unescape(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn parse_join(query: &str) -> Result<Option<JoinQuery>, Closing> {
    #[derive(Deserialize)]
    struct Keys {
        role: Option<Role>,
        ticket: Option<String>,
    }
    let Keys { role, ticket } = serde_urlencoded::from_str(query).map_err(bad_query)?;
    match (role, ticket) {
        (None, None) => Ok(None),
        (Some(role), Some(ticket)) => {
            let ticket = checked_name("ticket", &ticket)?;
            check_version(query)?;
            Ok(Some(JoinQuery { role, ticket }))
        }
        _ => Err(bad_query("a role and a ticket must come together")),
    }
}

fn check_version(query: &str) -> Result<(), Closing> {
    let pairs: Vec<(String, String)> = serde_urlencoded::from_str(query).map_err(bad_query)?;
    if pairs.iter().any(|(key, value)| (&**key, &**value) == VERSION_QUERY) {
        return Ok(());
    }
    let (key, value) = VERSION_QUERY;
    let cause = format!(
        "the query lacks {key}={value}: this client and the server are of different releases"
    );
    Err(Closing::bad_request(cause))
}

fn parse_seeker(version: &str, query: &str) -> Result<Seeker, Closing> {
    let QuickQuery { tag, avoid } = serde_urlencoded::from_str(query).map_err(bad_query)?;
    let avoid = avoid.split(',').filter(|tag| !tag.is_empty());
    if avoid.clone().count() > MAX_AVOIDED {
        return Err(bad_query(format!("avoid at most {MAX_AVOIDED} tags")));
    }
    if tag.contains(',') {
        return Err(bad_query("a tag cannot contain a comma"));
    }
    Ok(Seeker {
        version: checked_name("version", version)?,
        tag: checked_name("tag", &tag)?,
        avoid: (avoid.map(|tag| checked_name("tag", tag))).collect::<Result<_, _>>()?,
    })
}

fn checked_name(what: &str, name: &str) -> Result<String, Closing> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        let cause = format!("a {what} must be 1 to {MAX_NAME_BYTES} bytes long");
        return Err(Closing::bad_request(cause));
    }
    Ok(name.to_owned())
}

fn bad_query(cause: impl std::fmt::Display) -> Closing {
    Closing::bad_request(format!("bad query: {cause}"))
}
