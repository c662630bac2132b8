//! Where a WebSocket's URL asks to go.

use std::borrow::Cow;

use hyper::Uri;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::closing::Closing;
use crate::RoomCode;
use crate::protocol::{EXTENDED_QUERY, MAX_AVOIDED, QuickQuery, Role};

/// Of a ticket, tag or version.
const MAX_NAME_BYTES: usize = 128;

#[derive(Debug)]
pub enum Route {
    /// With no query, the client speaks plain matchbox.
    Room(RoomCode, Option<Entry>),
    Quick(Seeker),
}

/// What a client wants of a room.
#[derive(Clone, Debug)]
pub struct Entry {
    pub role: Role,
    pub ticket: String,
    pub is_extended: bool,
}

/// What a client wants of quick match.
#[derive(Clone, Debug)]
pub struct Seeker {
    pub version: String,
    pub tag: String,
    pub avoid: Vec<String>,
    pub is_extended: bool,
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

    pub fn is_extended(&self) -> bool {
        matches!(self, Self::Room(_, Some(entry)) if entry.is_extended)
    }

    pub fn is_extended_player(&self) -> bool {
        matches!(self, Self::Room(_, Some(entry)) if entry.is_extended && entry.role != Role::Watch)
    }
}

fn unescape(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn parse_join(query: &str) -> Result<Option<Entry>, Closing> {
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
            Ok(Some(Entry { role, ticket, is_extended: is_extended(query)? }))
        }
        _ => Err(bad_query("a role and a ticket must come together")),
    }
}

/// Any other value is ignored, as the first release ignores this one.
fn is_extended(query: &str) -> Result<bool, Closing> {
    let pairs: Vec<(String, String)> = serde_urlencoded::from_str(query).map_err(bad_query)?;
    Ok(pairs.iter().any(|(key, value)| (&**key, &**value) == EXTENDED_QUERY))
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
        is_extended: is_extended(query)?,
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
