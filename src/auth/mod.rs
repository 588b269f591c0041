//! Turns a JWT into an identity.

mod claims;
mod jwks;
mod operators;
mod provider;
mod rejection;

use std::sync::Arc;

pub use claims::{Claims, Identity};
use futures::{StreamExt, future::join_all, stream::FuturesUnordered};
use jsonwebtoken::{DecodingKey, EncodingKey, Header};
pub use jwks::count_keys;
pub use operators::{Operator, OperatorVerifier};
pub use rejection::Rejection;
use serde::Serialize;

use self::provider::{Provider, Unverified};
use crate::{
    config::{Auth, Secret},
    protocol::Close,
};

pub struct Verifier {
    /// The studio comes first.
    providers: Vec<Provider>,
}

impl Verifier {
    pub fn new(settings: &Auth) -> anyhow::Result<Self> {
        let secrets = settings.jwt_secret.iter().map(|secret| DecodingKey::from_secret(secret.expose().as_bytes()));
        let (secrets, refresh_ms) = (secrets.collect::<Result<_, _>>()?, settings.jwks_refresh_ms);
        let mut providers = vec![Provider::new(None, settings.studio(), secrets, refresh_ms)?];
        for (name, provider) in &settings.providers {
            providers.push(Provider::new(Some(name), provider.clone(), Vec::new(), refresh_ms)?);
        }
        Ok(Self { providers })
    }

    pub fn has_keys_to_fetch(&self) -> bool {
        self.providers.iter().any(|provider| provider.public_keys.is_some())
    }

    /// Fetches each provider's keys, for as long as it runs. Tokens that need those keys fail without it.
    pub async fn keep_keys_fresh(self: Arc<Self>) {
        let key_sets = self.providers.iter().filter_map(|provider| provider.public_keys.as_ref());
        join_all(key_sets.map(|key_set| key_set.keep_fresh())).await;
    }

    pub async fn verify(&self, token: &str) -> Result<Identity, Rejection> {
        let token = Unverified::parse(token.trim())?;
        // All at once, so that a key server that is down delays no other provider's token.
        let mut checks = FuturesUnordered::new();
        for provider in self.possible_signers(&token)? {
            let token = &token;
            checks.push(async move { (provider, provider.check_signature(token).await) });
        }
        let mut refusal = Rejection::invalid("token: the signature fits none of this server's keys");
        while let Some((provider, outcome)) = checks.next().await {
            match outcome {
                Ok(Some(payload)) => return self.check_id(provider, provider.identify(&payload)?),
                // A provider whose keys cannot be fetched may have signed it, so the client should try again.
                Err(rejection) if refusal.close != Close::TryAgainLater => refusal = rejection,
                _ => {}
            }
        }
        Err(refusal)
    }

    /// A token goes to the provider that names its issuer, or else to all that accept any issuer.
    fn possible_signers(&self, token: &Unverified) -> Result<Vec<&Provider>, Rejection> {
        let mut able: Vec<_> = self.providers.iter().filter(|provider| provider.has_keys_for(token)).collect();
        able.sort_by_key(|provider| !provider.names_issuer_of(token));
        let no_key = || Rejection::invalid(format!("token: this server has no {:?} key", token.header.alg));
        let likeliest = *able.first().ok_or_else(no_key)?;
        able.retain(|provider| provider.check_parties(&token.payload).is_ok());
        match able.first() {
            None => likeliest.check_parties(&token.payload).map(|()| able),
            Some(&first) if first.names_issuer_of(token) => Ok(vec![first]),
            Some(_) => Ok(able),
        }
    }

    /// The studio's `sub` is the whole id, and may be a name that the player chose.
    fn check_id(&self, signer: &Provider, identity: Identity) -> Result<Identity, Rejection> {
        let prefix = identity.user.id.split_once(':').map(|(prefix, _)| prefix);
        match prefix.filter(|_| signer.name.is_none()) {
            Some(name) if self.providers.iter().any(|provider| provider.name.as_deref() == Some(name)) => Err(
                Rejection::invalid(format!("token: sub may not start with {name}:, which is auth.providers.{name}'s")),
            ),
            _ => Ok(identity),
        }
    }
}

/// An HS256 JWT.
pub fn sign(claims: &impl Serialize, secret: &Secret) -> jsonwebtoken::errors::Result<String> {
    jsonwebtoken::encode(&Header::default(), claims, &EncodingKey::from_secret(secret.expose().as_bytes())?)
}
