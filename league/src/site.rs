//! The league's part of the signaling server's port.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::{Request, Response};
use slipframe_league_client::protocol::SOCKET_SUFFIX;
use slipframe_signaling::{Site, SiteSocket, Source};

use crate::node::Node;
use crate::visitor::Visitor;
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
        path.ends_with(SOCKET_SUFFIX)
    }

    async fn attend(self: &Arc<Self>, socket: SiteSocket) {
        let last_segment = socket.path.rsplit('/').next().unwrap_or_default();
        let code = last_segment.trim_end_matches(SOCKET_SUFFIX).parse();
        let greeted = Visitor::greet(socket, &self.node.settings.public_address).await;
        let Some((mut visitor, errand)) = greeted else { return };
        let refusal = errands::run(&self.node, &mut visitor, code, errand).await.err();
        visitor.leave(refusal.as_ref()).await;
    }

    async fn page(
        self: &Arc<Self>,
        request: Request<()>,
        source: Source,
    ) -> Option<Response<Body>> {
        Some(web::answer(&self.node, &self.routes, request, source).await)
    }
}
