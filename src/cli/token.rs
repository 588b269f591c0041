//! `lobbyd token`: a login for trying things out.

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::dev;
use crate::{Config, auth, clock, protocol::UserId};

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

pub fn sign(mut config: Config, Arguments { user, name, claim }: Arguments) -> Result<String> {
    anyhow::ensure!(!user.is_guest(), "--user may not start with guest:");
    if config.auth.jwt_secret.is_empty() {
        let secrets = dev::secrets_file(&config);
        anyhow::ensure!(secrets.exists(), "set auth.jwt_secret, or run `lobbyd dev` in this folder first");
        config.auth.jwt_secret = Config::from_file(&secrets)?.auth.jwt_secret;
    }
    let now = clock::unix_ms() / 1000;
    let mut claims = json!({"sub": user, "iat": now, "exp": now + LIFETIME_S});
    let optional = [("name", name), ("iss", config.auth.issuer), ("aud", config.auth.audience)];
    let optional = optional.into_iter().filter_map(|(key, text)| Some((key.into(), text?.into())));
    optional.chain(claim).for_each(|(key, value): (String, Value)| claims[key] = value);
    Ok(auth::sign(&claims, config.auth.jwt_secret.first().context("set auth.jwt_secret")?)?)
}
