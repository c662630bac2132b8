//! What Slipframe is, and how to join this league.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;

use super::Answer;
use crate::node::Node;
use crate::settings::Settings;
use crate::web::extract::OwnAddress;
use crate::web::html;

#[derive(Template)]
#[template(path = "join.html")]
struct JoinPage<'a> {
    settings: &'a Settings,
    address: OwnAddress,
    league_id: Option<String>,
}

pub async fn page(node: State<Arc<Node>>, address: OwnAddress) -> Answer {
    let league_id = node.key().map(|key| key.fingerprint().to_string());
    Ok(html(&node, &JoinPage { settings: &node.settings, address, league_id }))
}
