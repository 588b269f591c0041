//! The identity providers under `auth.providers`, each of which has user ids of its own.

use anyhow::{Result, ensure};
use serde::Deserialize;
use url::Url;

use super::{
    settings::{Auth, ClaimNames, DAY_MS},
    values::{List, within},
};

const MAX_PROVIDERS: usize = 32;
const MAX_NAME_BYTES: usize = 32;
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
    name: Option<String>,
    roles: Option<String>,
    groups: Option<String>,
    rating: Option<String>,
}

impl Provider {
    /// The provider that `auth.jwks_url` and `auth.jwt_secret` stand for: the studio itself.
    pub fn studio(auth: &Auth) -> Self {
        let ClaimNames { name, roles, groups, rating } = auth.claims.clone();
        Self {
            jwks_url: auth.jwks_url.clone(),
            issuer: auth.issuer.clone(),
            audience: auth.audience.clone(),
            claims: ProviderClaims { name: Some(name), roles: Some(roles), groups: Some(groups), rating: Some(rating) },
            login_ttl_ms: None,
        }
    }

    /// Every spelling of `issuer`.
    pub fn issuers(&self) -> Vec<String> {
        let is_google = self.issuer.iter().any(|issuer| GOOGLE.contains(&issuer.as_str()));
        self.issuer.iter().cloned().chain(GOOGLE.into_iter().filter(|_| is_google).map(String::from)).collect()
    }

    /// Whether one token could belong to both, so that its user would have two ids.
    fn overlaps(&self, other: &Self) -> bool {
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

pub(super) fn check(auth: &Auth) -> Result<()> {
    ensure!(auth.providers.len() <= MAX_PROVIDERS, "auth.providers: at most {MAX_PROVIDERS}");
    let studio = Provider::studio(auth);
    let mut earlier = Vec::from_iter(auth.jwks_url.is_some().then(|| ("auth".to_owned(), &studio)));
    for (name, provider) in &auth.providers {
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
        ensure!(
            (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_plain),
            "auth.providers: the name {name:?} must be 1 to {MAX_NAME_BYTES} small letters, digits, _ or -"
        );
        ensure!(name != "guest", "auth.providers: the name \"guest\" is taken, because guests' ids start with it");
        let table = format!("auth.providers.{name}");
        check_keys(&table, provider)?;
        within(&format!("{table}.login_ttl_ms"), provider.login_ttl_ms.unwrap_or(1000), 1000..=30 * DAY_MS)?;
        for (other_table, other) in &earlier {
            ensure!(
                !provider.overlaps(other),
                "{table} and {other_table} would accept the same tokens: give them different issuers or audiences"
            );
        }
        earlier.push((table, provider));
    }
    if auth.jwks_url.is_some() { check_keys("auth", &studio) } else { Ok(()) }
}

fn check_keys(table: &str, provider: &Provider) -> Result<()> {
    let is_http = |url: &Url| ["http", "https"].contains(&url.scheme());
    ensure!(provider.jwks_url.as_ref().is_some_and(is_http), "{table}.jwks_url must be an http or https URL");
    ensure!(
        !provider.audience.is_empty(),
        "{table}.jwks_url needs {table}.audience, or the provider's tokens for other applications would log in: \
         set it to your game's id at the provider, or to \"*\" if these keys sign for nothing else"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::config::Config;

    fn refusal(toml: &str) -> Option<String> {
        Config::from_sources(toml, std::iter::empty()).err().map(|error| format!("{error:#}"))
    }

    fn table(name: &str, keys: &str, issuer: &str, audience: &str) -> String {
        format!("[{name}]\njwks_url = \"https://{keys}.example\"\nissuer = {issuer:?}\naudience = {audience:?}\n")
    }

    #[test]
    fn a_provider_needs_keys_an_audience_and_a_name_that_no_other_id_starts_with() {
        for (toml, cause) in [
            ("[auth.providers.a]\naudience = \"game\"".into(), "auth.providers.a.jwks_url"),
            (table("auth.providers.a", "a", "", ""), "needs auth.providers.a.audience"),
            (table("auth.providers.guest", "a", "", "game"), "guests' ids"),
            (table("auth.providers.\"guest:a\"", "a", "", "game"), "small letters"),
            (table("auth.providers.a", "a", "", "game") + "claims.role = \"x\"", "claims.role"),
        ] {
            let refusal = refusal(&toml).unwrap();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }

    #[test]
    fn no_token_may_fit_two_providers() {
        let first = table("auth.providers.a", "one", "accounts.google.com", "game");
        for (second, overlaps) in [
            (table("auth.providers.b", "two", "https://accounts.google.com", "shop, game"), true),
            (table("auth", "one", "", "*"), true),
            (table("auth.providers.b", "one", "accounts.google.com", "shop"), false),
            (table("auth.providers.b", "one", "elsewhere", "game"), false),
            (table("auth.providers.b", "two", "", "game"), false),
        ] {
            assert_eq!(refusal(&format!("{second}{first}")).is_some(), overlaps, "{second}");
        }
    }
}
