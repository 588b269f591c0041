//! Who may call the API, and what its keys and its operators' provider require of the other settings.

use anyhow::{Result, bail, ensure};
use strum::VariantArray;
use url::Url;

use super::{
    api::{NamedKey, Operators, Scope},
    settings::{Api, Config},
    values::Secret,
};

/// The name of `api.key`. No named key can have it, because of the dot.
const MAIN_KEY: &str = "api.key";
const MAX_KEYS: usize = 100;
const MAX_NAME_BYTES: usize = 32;

impl Api {
    /// Whether anybody could call it.
    pub fn is_on(&self) -> bool {
        !self.key.is_empty() || !self.keys.is_empty() || self.operators.is_some()
    }

    /// The name, the secrets and the scopes of `api.key` and of each named key.
    pub fn all_keys(&self) -> impl Iterator<Item = (&str, &[Secret], &[Scope])> {
        let named = self.keys.iter().map(|(name, key)| (name.as_str(), &*key.key, &*key.scopes));
        [(MAIN_KEY, &*self.key, Scope::VARIANTS)].into_iter().chain(named)
    }

    pub fn is_main_key(name: &str) -> bool {
        name == MAIN_KEY
    }
}

pub(super) fn check(config: &Config) -> Result<()> {
    ensure!(config.api.keys.len() <= MAX_KEYS, "api.keys: at most {MAX_KEYS}");
    config.api.keys.iter().try_for_each(|(name, key)| check_key(config, name, key))?;
    config.api.operators.as_ref().map_or(Ok(()), |operators| check_operators(config, operators))
}

fn check_key(Config { api, auth, rooms, .. }: &Config, name: &str, named: &NamedKey) -> Result<()> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
    ensure!(
        (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_plain),
        "api.keys: the name {name:?} must be 1 to {MAX_NAME_BYTES} small letters, digits, _ or -"
    );
    let has = |text: &str| named.key.iter().any(|secret| secret.expose().trim() == text.trim());
    ensure!(!named.key.is_empty() && !has(""), "api.keys.{name} needs key or key_file");
    ensure!(!named.scopes.is_empty(), "api.keys.{name}.scopes must list at least one scope, such as \"read\"");

    let setting = |key: &str| if key == MAIN_KEY { key.to_owned() } else { format!("api.keys.{key}") };
    let keys = api.all_keys().filter(|(other, ..)| *other != name).map(|(other, secrets, _)| (setting(other), secrets));
    // Whoever holds the key could otherwise sign logins, tickets or webhooks.
    let signing = [
        ("auth.jwt_secret", &auth.jwt_secret),
        ("rooms.ticket_secret", &rooms.ticket_secret),
        ("api.webhook_secret", &api.webhook_secret),
    ];
    for (other, secrets) in keys.chain(signing.map(|(other, secrets)| (other.to_owned(), &**secrets))) {
        if secrets.iter().any(|secret| has(secret.expose())) {
            bail!("api.keys.{name} and {other} have the same secret: give each its own");
        }
    }
    Ok(())
}

fn check_operators(Config { auth, .. }: &Config, operators: &Operators) -> Result<()> {
    let is_http = |url: &Url| ["http", "https"].contains(&url.scheme());
    ensure!(operators.jwks_url.as_ref().is_some_and(is_http), "api.operators.jwks_url must be an http or https URL");
    for (setting, values) in [("issuer", &operators.issuer), ("audience", &operators.audience)] {
        ensure!(
            !values.is_empty() && values.iter().all(|value| value != "*"),
            "api.operators.{setting} must be set, and not to \"*\", or tokens for other applications would sign in"
        );
    }
    ensure!(!operators.roles.is_empty(), "api.operators.roles must give at least one role its scopes");
    for (role, scopes) in &operators.roles {
        ensure!(!scopes.is_empty(), "api.operators.roles.{role} must list at least one scope, such as \"read\"");
    }
    let studio = auth.jwks_url.is_some().then(|| ("auth".to_owned(), auth.studio()));
    let others = auth.providers.iter().map(|(name, provider)| (format!("auth.providers.{name}"), provider.clone()));
    for (table, players) in studio.into_iter().chain(others) {
        ensure!(
            !operators.provider().overlaps(&players),
            "api.operators and {table} would accept the same tokens: give operators and players different audiences"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPERATORS: &str = "[api.operators]\njwks_url = 'https://id.example'\nroles.staff = ['read']\n";

    #[test]
    fn a_bad_key_or_provider_is_refused_by_name_and_without_its_secret() {
        let key = |name: &str, rest: &str| format!("[api.keys.{name}]\nkey = 'hunter2'\n{rest}\n");
        let (reader, parties) = (key("a", "scopes = ['read']"), "issuer = 'id'\naudience = 'game'\n");
        for (toml, cause) in [
            (key("a", ""), "api.keys.a.scopes must list"),
            (key("a", "scopes = ['raed']"), "\"raed\" is not a scope; the scopes are read, moderate,"),
            (key("a", "scope = ['read']"), "unknown setting: api.keys.a.scope"),
            (key("a", "scopes = ['read']\nkey_file = 'a'"), "set api.keys.a.key or api.keys.a.key_file, not both"),
            (key("'a b'", "scopes = ['read']"), "small letters"),
            ("[api.keys.a]\nscopes = ['read']".into(), "api.keys.a needs key or key_file"),
            (reader.clone() + &key("b", "scopes = ['erase']"), "api.keys.a and api.keys.b have the same secret"),
            (format!("[api]\nkey = ['new', 'hunter2']\n{reader}"), "api.keys.a and api.key have the same secret"),
            (format!("{OPERATORS}audience = 'staff'"), "api.operators.issuer must be set"),
            (format!("{OPERATORS}issuer = 'id'\naudience = '*'"), "api.operators.audience must be set"),
            (format!("{OPERATORS}{parties}roles.idle = []"), "api.operators.roles.idle must list"),
            (format!("{OPERATORS}{parties}[auth]\njwks_url = 'https://id.example'\n{parties}"), "the same tokens"),
        ] {
            let refusal = format!("{:#}", Config::from_sources(&toml, std::iter::empty()).unwrap_err());
            assert!(refusal.contains(cause) && !refusal.contains("hunter2"), "{refusal}");
        }
    }
}
