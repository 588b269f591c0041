//! Turns a JWT from the studio's identity provider into a member of its staff.

use std::sync::Arc;

use strum::VariantArray;

use super::{
    claims::{read_expiry, read_names, read_text},
    provider::{Provider, Unverified},
    rejection::Rejection,
};
use crate::{
    clock,
    config::{Operators, Scope},
};

const MAX_NAME_BYTES: usize = 255;

pub struct Operator {
    pub name: String,
    pub scopes: Vec<Scope>,
    pub expires_ms: u64,
}

/// It has only the provider's public keys, so nothing that `auth.jwt_secret` signs can pass.
pub struct OperatorVerifier {
    provider: Provider,
    settings: Operators,
}

impl OperatorVerifier {
    pub fn new(settings: &Operators, refresh_ms: u64) -> anyhow::Result<Self> {
        let provider = Provider::in_table("api.operators".into(), settings.provider(), Vec::new(), refresh_ms)?;
        Ok(Self { provider, settings: settings.clone() })
    }

    /// Fetches the provider's keys, for as long as it runs.
    pub async fn keep_keys_fresh(self: Arc<Self>) {
        if let Some(key_set) = &self.provider.public_keys {
            key_set.keep_fresh().await;
        }
    }

    pub async fn verify(&self, token: &str) -> Result<Operator, Rejection> {
        let token = Unverified::parse(token)?;
        let unsigned = || Rejection::invalid("token: the signature fits none of the keys at api.operators.jwks_url");
        if !self.provider.has_keys_for(&token) {
            return Err(unsigned());
        }
        // First, so that a token for another application makes the node fetch nothing.
        self.provider.check_parties(&token.payload)?;
        let payload = self.provider.check_signature(&token).await?.ok_or_else(unsigned)?;
        let expires_ms = read_expiry(&payload, clock::unix_ms())?;

        let claims = &self.settings.claims;
        let is_name = |name: &String| (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        let nameless = || Rejection::invalid(format!("token: the claim {} is missing, or is no name", claims.name));
        let name = read_text(&payload, &claims.name)?.filter(is_name).ok_or_else(nameless)?;
        let roles = read_names(&payload, &claims.roles)?;
        let given: Vec<_> = roles.iter().filter_map(|role| self.settings.roles.get(role)).collect();
        let is_given = |scope: &Scope| given.iter().any(|scopes| scopes.contains(scope));
        let scopes: Vec<_> = Scope::VARIANTS.iter().copied().filter(is_given).collect();
        if scopes.is_empty() {
            return Err(Rejection::invalid(format!("token: {} has none of api.operators.roles", claims.roles)));
        }
        Ok(Operator { name, scopes, expires_ms })
    }
}
