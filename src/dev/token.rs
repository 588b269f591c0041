//! `lobbyd token`: a login for trying things out.

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::secrets::secrets_file;
use crate::{auth, clock, config::Config, protocol::UserId};

const LIFETIME_S: u64 = 24 * 60 * 60;

#[derive(clap::Args)]
pub struct Arguments {
    /// The user's id
    #[arg(long, value_name = "ID")]
    user: UserId,
    /// The name that others see
    #[arg(long)]
    name: Option<String>,
    /// Another claim, as in rating=1500 or 'groups=["owls"]'; `exp` is a day ahead unless given
    #[arg(long, value_name = "KEY=JSON", value_parser = parse_claim)]
    claim: Vec<(String, Value)>,
}

fn parse_claim(text: &str) -> Result<(String, Value)> {
    let (key, json) = text.split_once('=').context("expected KEY=JSON")?;
    let value =
        serde_json::from_str(json).map_err(|_| anyhow!("{key} is not JSON; a string needs its double quotes"))?;
    Ok((key.into(), value))
}

impl Arguments {
    pub fn of(user: UserId, name: &str, rating: Option<u32>) -> Self {
        let claim = Vec::from_iter(rating.map(|rating| ("rating".into(), rating.into())));
        Self { user, name: Some(name.into()), claim }
    }
}

/// `name` is a claim's own, or a JSON Pointer, whose objects are made as needed.
fn place_of<'a>(claims: &'a mut Value, name: &str) -> &'a mut Value {
    let Some(pointer) = name.strip_prefix('/') else { return &mut claims[name] };
    pointer.split('/').fold(claims, |parent, key| {
        if !parent.is_object() {
            *parent = json!({});
        }
        &mut parent[key.replace("~1", "/").replace("~0", "~")]
    })
}

pub fn sign(config: &Config, Arguments { user, name, claim }: Arguments) -> Result<String> {
    anyhow::ensure!(!user.is_guest(), "--user may not start with guest:");
    let mut secrets = config.auth.jwt_secret.clone();
    if secrets.is_empty() {
        let file = secrets_file(config);
        anyhow::ensure!(file.exists(), "set auth.jwt_secret, or run `lobbyd dev` in this folder first");
        secrets = Config::from_file(&file)?.auth.jwt_secret;
    }
    let now = clock::unix_ms() / 1000;
    let mut claims = json!({"sub": user, "iat": now, "exp": now + LIFETIME_S});
    let first = |accepted: &[String]| accepted.iter().find(|value| *value != "*").cloned();
    let auth = &config.auth;
    let optional = [(auth.claims.name.as_str(), name), ("iss", first(&auth.issuer)), ("aud", first(&auth.audience))];
    let optional = optional.into_iter().filter_map(|(key, text)| Some((key.into(), text?.into())));
    optional.chain(claim).for_each(|(key, value): (String, Value)| *place_of(&mut claims, &key) = value);
    Ok(auth::sign(&claims, secrets.first().context("set auth.jwt_secret")?)?)
}
