//! Finds the caller whose key or token a request has.

use std::sync::Arc;

use axum::http::{HeaderMap, header};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::caller::Caller;
use crate::{
    auth::{Operator, OperatorVerifier},
    config::{Api, Scope},
    protocol::{Code, ErrorReason, Result},
};

pub struct Credentials {
    /// The digest of each secret, with its key.
    keys: Vec<([u8; 32], Caller)>,
    operators: Option<Arc<OperatorVerifier>>,
}

impl Credentials {
    pub fn new(settings: &Api, operators: Option<Arc<OperatorVerifier>>) -> Self {
        let mut keys = Vec::new();
        for (name, secrets, scopes) in settings.all_keys() {
            let caller = Caller { name: name.into(), scopes: scopes.into(), expires: None };
            keys.extend(secrets.iter().map(|secret| (digest(secret.expose()), caller.clone())));
        }
        Self { keys, operators }
    }

    pub async fn identify(&self, headers: &HeaderMap) -> Result<Caller> {
        if let Some(caller) = self.key_in(headers) {
            return Ok(caller.clone());
        }
        let token = bearer(headers).filter(|given| given.split('.').count() == 3);
        let Some((operators, token)) = self.operators.as_ref().zip(token) else {
            let refusal = Code::Unauthorized.because("Authorization: must be `Bearer` and an API key");
            return Err(refusal.reason(ErrorReason::InvalidCredentials));
        };
        let Operator { name, scopes, expires_ms } = operators.verify(token).await.map_err(|refused| refused.error)?;
        Ok(Caller { name: format!("operator:{name}").into(), scopes: scopes.into(), expires: Some(expires_ms) })
    }

    pub fn has_key_to_read(&self, headers: &HeaderMap) -> bool {
        self.key_in(headers).is_some_and(|caller| caller.scopes.contains(&Scope::Read))
    }

    /// Compares every digest in constant time, so that timing reveals neither a key nor its length.
    fn key_in(&self, headers: &HeaderMap) -> Option<&Caller> {
        let (given, mut found) = (digest(bearer(headers)?), None);
        for (known, caller) in &self.keys {
            if bool::from(known[..].ct_eq(&given[..])) {
                found = Some(caller);
            }
        }
        found
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, given) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(given.trim())
}

fn digest(secret: &str) -> [u8; 32] {
    Sha256::digest(secret.trim()).into()
}
