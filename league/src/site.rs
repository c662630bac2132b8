//! The league's part of the signaling server's port.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{Request, Response, StatusCode};
use slipframe_netcode::league::protocol::{BEGINNING_SUFFIX, SOCKET_SUFFIX};
use slipframe_signaling::{Site, SiteSocket, Source};

use crate::node::Node;
use crate::visitor::Visitor;
use crate::web::viewers;
use crate::{errands, web};

pub struct LeagueSite {
    node: Arc<Node>,
    routes: Router,
}

impl LeagueSite {
    pub fn new(node: Arc<Node>) -> Self {
        Self { routes: web::routes(node.clone()), node }
    }
}

impl Site for LeagueSite {
    type Body = Body;

    fn owns_socket(&self, path: &str) -> bool {
        [SOCKET_SUFFIX, BEGINNING_SUFFIX, viewers::SUFFIX]
            .iter()
            .any(|suffix| path.ends_with(suffix))
    }

    fn leaves_to_another_node(&self, path: &str) -> bool {
        path.ends_with(BEGINNING_SUFFIX) && self.node.stopping.check().is_err()
    }

    async fn attend(self: &Arc<Self>, socket: SiteSocket) {
        if socket.path.ends_with(viewers::SUFFIX) {
            return viewers::attend(&self.node, socket).await;
        }
        let (key, own_addresses) = (self.node.key(), &self.node.settings.public_address);
        let greeted = Visitor::greet(socket, key, own_addresses).await;
        let Some((mut visitor, login)) = greeted else { return };
        let answer = errands::run(&self.node, &mut visitor, login.code.parse(), login.errand).await;
        visitor.leave(answer).await;
    }

    async fn page(
        self: &Arc<Self>,
        request: Request<()>,
        source: Source,
    ) -> Option<Response<Body>> {
        Some(web::answer(&self.node, &self.routes, request, source).await)
    }

    /// A shared database fails for every node, and a balancer that took them all out would end the
    /// rooms too. So that is said with a success.
    fn trouble(&self) -> Option<(StatusCode, String)> {
        if let Err(refusal) = self.node.check_own_health() {
            return Some((StatusCode::SERVICE_UNAVAILABLE, refusal.to_string()));
        }
        let cause = match self.node.store.check_writable() {
            Err(cause) => cause.to_string(),
            Ok(()) if self.node.is_database_up() => return None,
            Ok(()) => "its database fails".to_owned(),
        };
        Some((StatusCode::OK, format!("{cause}, so only rooms work")))
    }

    async fn finish(&self, hurry: impl Future) {
        let limit = Duration::from_secs(self.node.settings.stop_seconds.into());
        self.node.stopping.run(limit, hurry).await;
    }
}
