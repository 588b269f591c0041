//! The identity providers under `auth.providers`, each of which has user ids of its own.

use serde::Deserialize;
use url::Url;

use super::values::List;

/// Google writes its issuer in either way, depending on the library that asked for the token.
const GOOGLE: [&str; 2] = ["https://accounts.google.com", "accounts.google.com"];

/// Whose tokens one provider's keys vouch for, and how to read them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Provider {
    pub jwks_url: Option<Url>,
    pub issuer: List<String>,
    pub audience: List<String>,
    pub claims: ProviderClaims,
    /// How long a login lasts, if that is longer than its token does.
    pub login_ttl_ms: Option<u64>,
}

/// Other people run a provider, so its claims give a player no rights unless the settings name them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ProviderClaims {
    pub(super) name: Option<String>,
    pub(super) roles: Option<String>,
    pub(super) groups: Option<String>,
    pub(super) rating: Option<String>,
}

impl Provider {
    /// Every spelling of `issuer`.
    pub fn issuers(&self) -> Vec<String> {
        let is_google = self.issuer.iter().any(|issuer| GOOGLE.contains(&issuer.as_str()));
        self.issuer.iter().cloned().chain(GOOGLE.into_iter().filter(|_| is_google).map(String::from)).collect()
    }

    /// Whether one token could belong to both, so that its user would have two ids.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let is_any = |values: &[String]| values.is_empty() || values.iter().any(|value| value == "*");
        let share = |one: &[String], two: &[String]| one.iter().any(|value| two.contains(value));
        let (issuers, other_issuers) = (self.issuers(), other.issuers());
        let same_signer = match is_any(&issuers) || is_any(&other_issuers) {
            true => self.jwks_url == other.jwks_url,
            false => share(&issuers, &other_issuers),
        };
        same_signer && (is_any(&self.audience) || is_any(&other.audience) || share(&self.audience, &other.audience))
    }
}

impl ProviderClaims {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("name")
    }

    pub fn roles(&self) -> Option<&str> {
        self.roles.as_deref()
    }

    pub fn groups(&self) -> Option<&str> {
        self.groups.as_deref()
    }

    pub fn rating(&self) -> Option<&str> {
        self.rating.as_deref()
    }
}
