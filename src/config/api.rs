//! The tables under `api.keys` and `api.operators`, and the scopes that they give.

use std::{collections::BTreeMap, fmt, path::PathBuf, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use url::Url;

use super::{
    providers::Provider,
    values::{List, Secrets},
};

/// A part of the API that a caller may use. None includes another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, VariantArray, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    Read,
    Moderate,
    Matches,
    Scores,
    Grant,
    Erase,
    Settings,
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str((*self).into())
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names: Vec<_> = Self::VARIANTS.iter().map(Self::to_string).collect();
        let found = names.iter().position(|name| name.eq_ignore_ascii_case(text));
        let refusal = || format!("{text:?} is not a scope; the scopes are {}", names.join(", "));
        found.map(|nth| Self::VARIANTS[nth]).ok_or_else(refusal)
    }
}

/// One table under `api.keys`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct NamedKey {
    pub(super) key: Secrets,
    pub(super) key_file: Option<PathBuf>,
    pub(super) scopes: List<Scope>,
}

/// The identity provider at which the studio's staff sign in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Operators {
    pub jwks_url: Option<Url>,
    pub(super) issuer: List<String>,
    pub(super) audience: List<String>,
    pub claims: OperatorClaims,
    /// The scopes that each role gives.
    pub roles: BTreeMap<String, List<Scope>>,
}

/// Where an operator's token says each thing.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct OperatorClaims {
    pub name: String,
    pub roles: String,
}

impl Default for OperatorClaims {
    /// Most providers let people choose their own `name`, so it would not do for an audit trail.
    fn default() -> Self {
        Self { name: "sub".into(), roles: "roles".into() }
    }
}

impl Operators {
    pub fn provider(&self) -> Provider {
        let Self { jwks_url, issuer, audience, .. } = self.clone();
        Provider { jwks_url, issuer, audience, ..Provider::default() }
    }
}
