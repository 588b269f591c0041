//! `/dev/sign-in`: stands in for an identity provider, so that the demo's guests have an account to link.
//!
//! Anybody who reaches the port gets a token. So its ids have a prefix of their own, it has no roles, and it is signed
//! with a secret that no other server knows.

use std::sync::Arc;

use axum::{Json, Router, extract::State, http::StatusCode, routing::get};
use serde::Deserialize;
use serde_json::{Value, json};

use super::token;
use crate::{
    config::Config,
    protocol::{User, text::fold},
};

#[derive(Deserialize)]
struct SignIn {
    name: String,
}

/// Adds its secret to those that `config` accepts.
pub fn routes(config: &mut Config) -> Router {
    let mut own = config.clone();
    own.auth.jwt_secret.0 = vec![hex::encode(rand::random::<[u8; 32]>()).as_str().into()];
    config.auth.jwt_secret.0.extend_from_slice(&own.auth.jwt_secret);
    Router::new()
        .route("/dev/sign-in", get(async || "POST a name, and get a token\n").post(sign_in))
        .with_state(Arc::new(own))
}

async fn sign_in(config: State<Arc<Config>>, Json(request): Json<SignIn>) -> Result<Json<Value>, (StatusCode, String)> {
    let refuse = |cause: String| (StatusCode::BAD_REQUEST, format!("name: {cause}"));
    let name = User::shown_name(&request.name).ok_or_else(|| refuse("must not be blank or an email address".into()))?;
    let id = format!("demo:{}", fold(&name)).parse().map_err(refuse)?;
    let token = token::sign(&config, token::Arguments::of(id, &name, None));
    Ok(Json(json!({"token": token.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?})))
}
