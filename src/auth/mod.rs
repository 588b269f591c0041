//! Turns a JWT into an identity.

mod claims;
mod jwks;

use std::sync::Arc;

pub use claims::{Claims, Identity};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation, errors::ErrorKind};
use serde::Serialize;

use self::{claims::Payload, jwks::KeySet};
use crate::{
    clock,
    config::{Auth, Secret},
    protocol::{Close, Code, Error},
};

/// A failed login: the reply, and the close that follows it.
pub struct Rejection {
    pub error: Error,
    pub close: Close,
}

impl Rejection {
    pub fn invalid(cause: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self { error: Code::Unauthorized.because(cause), close: Close::InvalidCredentials }
    }

    pub fn expired(cause: &'static str) -> Self {
        Self { error: Code::Unauthorized.because(cause), close: Close::CredentialsExpired }
    }
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        let passing = matches!(error.code, Code::Unavailable | Code::RateLimited | Code::Internal);
        Self { error, close: if passing { Close::TryAgainLater } else { Close::InvalidCredentials } }
    }
}

pub struct Verifier {
    secrets: Vec<DecodingKey>,
    public_keys: Option<Arc<KeySet>>,
    issuer: Option<String>,
    audience: Option<String>,
}

impl Verifier {
    pub fn new(settings: &Auth) -> anyhow::Result<Self> {
        let secrets = settings.jwt_secret.iter().map(|secret| DecodingKey::from_secret(secret.expose().as_bytes()));
        Ok(Self {
            secrets: secrets.collect::<Result<_, _>>()?,
            public_keys: settings
                .jwks_url
                .clone()
                .map(|url| KeySet::start(url, settings.jwks_refresh_ms))
                .transpose()?,
            issuer: settings.issuer.clone(),
            audience: settings.audience.clone(),
        })
    }

    pub async fn verify(&self, token: &str) -> Result<Identity, Rejection> {
        let token = token.trim();
        let header = jsonwebtoken::decode_header(token).map_err(|_| Rejection::invalid("token: is not a JWT"))?;
        let keys = match (header.alg, &self.public_keys) {
            (Algorithm::HS256, _) if !self.secrets.is_empty() => self.secrets.clone(),
            (Algorithm::RS256 | Algorithm::ES256, Some(key_set)) => key_set.find(&header).await?,
            (other, _) => return Err(Rejection::invalid(format!("token: this server has no {other:?} key"))),
        };
        let validation = self.validation(header.alg);
        for key in &keys {
            match jsonwebtoken::decode::<serde_json::Value>(token, key, &validation) {
                Ok(signed) => return Payload::read(signed.claims)?.into_identity(clock::unix_ms()),
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {}
                Err(error) => return Err(Rejection::invalid(format!("token: {error}"))),
            }
        }
        Err(Rejection::invalid("token: the signature fits none of this server's keys"))
    }

    fn validation(&self, algorithm: Algorithm) -> Validation {
        let mut validation = Validation::new(algorithm);
        // `exp` gets no leeway and its own close code, so the payload checks it.
        validation.validate_exp = false;
        validation.validate_nbf = true;
        validation.validate_aud = self.audience.is_some();
        validation.required_spec_claims.clear();
        // The library lets a token without the claim pass unless it is also required.
        if let Some(issuer) = &self.issuer {
            validation.set_issuer(&[issuer]);
            validation.required_spec_claims.insert("iss".into());
        }
        if let Some(audience) = &self.audience {
            validation.set_audience(&[audience]);
            validation.required_spec_claims.insert("aud".into());
        }
        validation
    }
}

/// An HS256 JWT.
pub fn sign(claims: &impl Serialize, secret: &Secret) -> jsonwebtoken::errors::Result<String> {
    jsonwebtoken::encode(&Header::default(), claims, &EncodingKey::from_secret(secret.expose().as_bytes())?)
}
