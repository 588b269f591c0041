//! Who makes a request, and what they may do.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};
use schemars::JsonSchema;
use serde::Serialize;

use super::operation::Input;
use crate::{
    config::Scope,
    protocol::{Code, Error, ErrorReason, Result},
};

/// The key or the operator that makes a request.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Caller {
    /// `api.key`, the name of a key under `api.keys`, or `operator:` and an operator's name.
    pub name: Arc<str>,
    pub scopes: Arc<[Scope]>,
    /// When an operator's token expires. Null for a key.
    pub expires: Option<u64>,
}

impl Caller {
    /// A route's own scope has been checked before its handler runs. This is for a field that needs another.
    pub fn require(&self, scope: Scope) -> Result<()> {
        if self.scopes.contains(&scope) {
            return Ok(());
        }
        let message = format!("this needs the scope `{scope}`, which {} does not have", self.name);
        Err(Code::Forbidden.because(message).reason(ErrorReason::MissingScope))
    }
}

impl Input for Caller {}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(|| Code::Internal.because("the route is outside the guard"))
    }
}
