//! `/api/v1`: the HTTP API, through which the game's backend calls the same features as players' sockets do.

mod access;
mod activity;
mod answer;
mod audit;
mod boards;
mod caller;
mod cards;
mod channels;
mod codes;
mod credentials;
mod document;
mod extract;
mod guard;
mod guilds;
mod idempotency;
mod items;
mod jobs;
mod links;
mod matches;
mod matchmaking;
mod moderation;
mod operation;
mod overview;
mod people;
mod places;
mod profiles;
mod ratings;
mod rewards;
mod rooms;
mod route;
mod saves;
mod servers;
mod settings;
mod strict;
mod users;
mod webhooks;

use std::sync::Arc;

use axum::{Json, Router, http::StatusCode, middleware::from_fn_with_state, routing::get};

pub(crate) use self::credentials::Credentials;
use self::{guard::Guard, route::ROOT};
use crate::{
    app::Node,
    protocol::{Code, ErrorReason},
};

pub fn routes(node: &Arc<Node>) -> Router {
    if !node.context.config.api.is_on() {
        let off =
            async || Code::NotFound.because("the API is off: set api.key or api.keys").reason(ErrorReason::FeatureOff);
        return Router::new().nest(ROOT, Router::new().fallback(off));
    }
    let parts = [
        channels::routes(),
        rooms::routes(),
        users::routes(),
        webhooks::routes(),
        people::routes(),
        moderation::routes(),
        overview::routes(),
        matchmaking::routes(),
        ratings::routes(),
        matches::routes(),
        servers::routes(),
        boards::routes(),
        jobs::routes(),
        cards::routes(),
        profiles::routes(),
        saves::routes(),
        items::routes(),
        rewards::routes(),
        codes::routes(),
        guilds::routes(),
        links::routes(),
        activity::routes(),
        places::routes(),
        access::routes(),
        settings::routes(),
    ];
    let routes: Vec<_> = parts.into_iter().flatten().collect();
    let (guard, mut document) = (Guard::new(node, &routes), document::build(&routes));
    let (declared, document) = (Arc::new(strict::Operations::read(&mut document)), Arc::new(document));
    let operations = routes.into_iter().fold(Router::new(), |router, route| router.route(route.path, route.handler));
    let wrong_method = async || {
        let refusal = Code::BadRequest.because("this route has no such method");
        (StatusCode::METHOD_NOT_ALLOWED, refusal.reason(ErrorReason::NoSuchRoute))
    };
    let api = operations
        .route_layer(from_fn_with_state(node.clone(), idempotency::once_per_key))
        .route_layer(from_fn_with_state(declared, strict::refuse_unknown_fields))
        .method_not_allowed_fallback(wrong_method)
        .fallback(async || Code::NotFound.because("the API has no such route").reason(ErrorReason::NoSuchRoute))
        .layer(from_fn_with_state(guard, Guard::run))
        .route("/openapi.json", get(async move || Json(document)));
    Router::new().nest(ROOT, api).with_state(node.clone())
}
