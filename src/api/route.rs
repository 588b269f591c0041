//! Declares a route once, for both the router and the OpenAPI document.

use std::sync::Arc;

use axum::{
    extract::{MatchedPath, Request},
    http::Method,
    routing::MethodRouter,
};

use super::operation::{Input, Operation, Output};
use crate::{app::Node, config::Scope, protocol::Result};

pub const ROOT: &str = "/api/v1";

pub struct Route {
    /// In lower case, as OpenAPI writes it.
    pub method: &'static str,
    /// Below [`ROOT`].
    pub path: &'static str,
    /// The handler's name, which is the operation's id in the document and its `op` in the metrics.
    pub id: &'static str,
    /// None if every caller may use it.
    pub scope: Option<Scope>,
    pub special: Option<Special>,
    pub tag: &'static str,
    pub summary: &'static str,
    /// What a 200 means.
    pub success: &'static str,
    pub describe: fn(&mut Operation),
    pub handler: MethodRouter<Arc<Node>>,
}

/// A route that the audit trail treats otherwise than its method suggests.
#[derive(Clone, Copy, PartialEq)]
pub enum Special {
    /// It only reads, and is recorded all the same.
    Export,
    /// It is left out while it stays the same.
    Heartbeat,
    /// The same, but only for a call that has no fields.
    HeartbeatIfEmpty,
}

impl Route {
    pub fn key(&self) -> RouteKey {
        RouteKey::new(self.method, &format!("{ROOT}{}", self.path))
    }
}

/// A method and a whole path template, by which middleware finds what it knows of a request's route.
#[derive(PartialEq, Eq, Hash)]
pub struct RouteKey(String, String);

impl RouteKey {
    pub fn new(method: &str, path: &str) -> Self {
        Self(method.to_uppercase(), path.into())
    }

    /// None if no route has the request's path.
    pub fn of(request: &Request) -> Option<Self> {
        let method = if request.method() == Method::HEAD { "GET" } else { request.method().as_str() };
        Some(Self::new(method, request.extensions().get::<MatchedPath>()?.as_str()))
    }
}

/// Defines `routes()`. Each line has a summary, the method, the path, the scope that it needs, any [`Special`], the
/// handler, and what a 200 means. The parameters, the body and the reply are taken from the handler's signature.
macro_rules! routes {
    (tag = $tag:literal; $(
        #[doc = $summary:literal]
        $method:ident $path:literal [$($scope:ident)?] $(as $special:ident)? => $handler:ident, $success:literal;
    )+) => {
        pub fn routes() -> Vec<$crate::api::route::Route> {
            vec![$($crate::api::route::Route {
                method: stringify!($method),
                path: $path,
                id: stringify!($handler),
                scope: [$($crate::config::Scope::$scope)?].first().copied(),
                special: [$($crate::api::route::Special::$special)?].first().copied(),
                tag: $tag,
                summary: $summary.trim(),
                success: $success,
                describe: |operation| $crate::api::route::Signature::describe(&$handler, operation),
                handler: axum::routing::$method($handler),
            }),+]
        }
    };
}
pub(super) use routes;

/// An `async fn` whose arguments and reply can describe themselves.
pub trait Signature<Inputs> {
    fn describe(&self, operation: &mut Operation);
}

/// Implements [`Signature`] for this many arguments, and for each smaller number.
macro_rules! signatures {
    () => {};
    ($first:ident $($input:ident)*) => {
        impl<Handler, Call, Reply, $first: Input, $($input: Input),*> Signature<($first, $($input),*)> for Handler
        where
            Handler: Fn($first, $($input),*) -> Call,
            Call: Future<Output = Result<Reply>>,
            Reply: Output,
        {
            fn describe(&self, operation: &mut Operation) {
                $first::describe(operation);
                $($input::describe(operation);)*
                operation.set_reply::<Reply>();
            }
        }

        signatures!($($input)*);
    };
}
signatures!(A B C D E F);
