//! One signer of tokens: the studio, an identity provider under `auth.providers`, or that of `api.operators`.

use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header, Validation, errors::ErrorKind};
use serde_json::Value;

use super::{
    claims::Identity,
    jwks::{Found, KeySet},
    rejection::Rejection,
};
use crate::{clock, config};

/// How long a cache in front of a provider may hide a new key.
const LONGEST_KEY_LAG_MS: u64 = 3_600_000;

/// A JWT whose signature has not been checked. Its payload may decide only whose keys to try, and how it is refused.
pub struct Unverified<'a> {
    text: &'a str,
    pub header: Header,
    pub payload: Value,
}

impl<'a> Unverified<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Rejection> {
        let header = jsonwebtoken::decode_header(text).map_err(|_| Rejection::invalid("token: is not a JWT"))?;
        Ok(Self { text, header, payload: jsonwebtoken::dangerous::insecure_decode_claims(text).unwrap_or_default() })
    }

    fn is_recent(&self) -> bool {
        let oldest_ms = clock::unix_ms().saturating_sub(LONGEST_KEY_LAG_MS);
        self.payload["iat"].as_f64().is_some_and(|iat| iat * 1000.0 > oldest_ms as f64)
    }
}

pub struct Provider {
    /// What its users' ids start with. The studio has none.
    pub name: Option<String>,
    pub public_keys: Option<KeySet>,
    secrets: Vec<DecodingKey>,
    /// The name of its table of settings, for errors.
    table: String,
    issuers: Accepted,
    audiences: Accepted,
    settings: config::Provider,
}

impl Provider {
    pub fn new(
        name: Option<&str>,
        settings: config::Provider,
        secrets: Vec<DecodingKey>,
        refresh_ms: u64,
    ) -> anyhow::Result<Self> {
        let table = name.map_or_else(|| "auth".into(), |name| format!("auth.providers.{name}"));
        Ok(Self { name: name.map(String::from), ..Self::in_table(table, settings, secrets, refresh_ms)? })
    }

    /// A provider without a name, whose settings are in `table`.
    pub fn in_table(
        table: String,
        settings: config::Provider,
        secrets: Vec<DecodingKey>,
        refresh_ms: u64,
    ) -> anyhow::Result<Self> {
        let key_set = |url| KeySet::new(format!("{table}.jwks_url"), url, refresh_ms);
        Ok(Self {
            name: None,
            public_keys: settings.jwks_url.clone().map(key_set).transpose()?,
            secrets,
            table,
            issuers: Accepted(settings.issuers()),
            audiences: Accepted(settings.audience.to_vec()),
            settings,
        })
    }

    pub fn has_keys_for(&self, token: &Unverified) -> bool {
        match token.header.alg {
            Algorithm::HS256 => !self.secrets.is_empty(),
            other => other.family() != AlgorithmFamily::Hmac && self.public_keys.is_some(),
        }
    }

    pub fn names_issuer_of(&self, token: &Unverified) -> bool {
        self.issuers.lists(&token.payload["iss"])
    }

    pub fn check_parties(&self, payload: &Value) -> Result<(), Rejection> {
        // Cognito's access tokens have no `aud`, and name their application in `client_id`.
        let audience = payload.get("aud").unwrap_or(&payload["client_id"]);
        if !self.issuers.admit(&payload["iss"]) {
            Err(Rejection::invalid(format!("token: iss is missing, or is not in {}.issuer", self.table)))
        } else if !self.audiences.admit(audience) {
            Err(Rejection::invalid(format!("token: aud is missing, or is not in {}.audience", self.table)))
        } else {
            Ok(())
        }
    }

    /// The token's payload, or None if this provider did not sign it.
    pub async fn check_signature(&self, token: &Unverified<'_>) -> Result<Option<Value>, Rejection> {
        let keys = match &self.public_keys {
            Some(key_set) if token.header.alg != Algorithm::HS256 => match key_set.find(&token.header).await? {
                Found::Keys(keys) => keys,
                // A provider may sign with a new key while a cache still serves its old list.
                Found::Unlisted { was_listed } if was_listed || token.is_recent() => {
                    return Err(Rejection::expired("token: the identity provider does not list its key"));
                }
                Found::Unlisted { .. } => Vec::new(),
            },
            _ => self.secrets.clone(),
        };
        let validation = validation(token.header.alg);
        for key in &keys {
            match jsonwebtoken::decode::<Value>(token.text, key, &validation) {
                Ok(signed) => return Ok(Some(signed.claims)),
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {}
                Err(error) => return Err(Rejection::invalid(format!("token: {error}"))),
            }
        }
        Ok(None)
    }

    /// Reads a payload that this provider has signed.
    pub fn identify(&self, payload: &Value) -> Result<Identity, Rejection> {
        self.check_parties(payload)?;
        Identity::from_payload(payload, self.name.as_deref(), &self.settings, clock::unix_ms())
    }
}

/// The values that a claim may have. With none, or with `*`, it may have any or be absent.
struct Accepted(Vec<String>);

impl Accepted {
    fn admit(&self, claim: &Value) -> bool {
        self.0.is_empty() || self.0.iter().any(|wanted| wanted == "*") || self.lists(claim)
    }

    fn lists(&self, claim: &Value) -> bool {
        let given = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
        self.0.iter().any(|wanted| given.iter().any(|value| value == wanted))
    }
}

/// The library checks only the signature and `nbf`. `exp` gets no leeway, and a close code of its own.
fn validation(algorithm: Algorithm) -> Validation {
    let mut validation = Validation::new(algorithm);
    (validation.validate_nbf, validation.validate_exp, validation.validate_aud) = (true, false, false);
    validation.required_spec_claims.clear();
    validation
}
