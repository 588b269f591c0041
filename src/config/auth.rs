//! The studio as one more provider, and what the providers require of one another.

use anyhow::{Result, ensure};
use url::Url;

use super::{
    providers::{Provider, ProviderClaims},
    settings::{Auth, ClaimNames, DAY_MS},
    values::within,
};

const MAX_PROVIDERS: usize = 32;
const MAX_NAME_BYTES: usize = 32;

impl Auth {
    /// The provider that `auth.jwks_url` and `auth.jwt_secret` stand for: the studio itself.
    pub(crate) fn studio(&self) -> Provider {
        let ClaimNames { name, roles, groups, rating } = self.claims.clone();
        Provider {
            jwks_url: self.jwks_url.clone(),
            issuer: self.issuer.clone(),
            audience: self.audience.clone(),
            claims: ProviderClaims { name: Some(name), roles: Some(roles), groups: Some(groups), rating: Some(rating) },
            login_ttl_ms: None,
        }
    }
}

pub(super) fn check(auth: &Auth) -> Result<()> {
    ensure!(auth.providers.len() <= MAX_PROVIDERS, "auth.providers: at most {MAX_PROVIDERS}");
    let studio = auth.studio();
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
