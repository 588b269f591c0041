use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::Rejection;
use crate::protocol::{
    User, UserId,
    input::{MAX_SAFE_INTEGER, whole},
};

const MAX_LIST_BYTES: usize = 8 * 1024;
/// How far an issuer's clock may run ahead. A token from further on would outrank every revocation until then.
const MAX_SKEW_MS: u64 = 60_000;

/// Who a connection speaks for. A session stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub user: User,
    pub claims: Claims,
}

/// What the studio's token says of a user. A guest has none of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claims {
    pub rating: Option<f64>,
    pub groups: Box<[String]>,
    pub roles: Box<[String]>,
    pub issued_ms: Option<u64>,
    pub expires_ms: Option<u64>,
}

/// A token's payload as identity providers and game backends write it.
#[derive(Deserialize)]
pub(super) struct Payload {
    sub: Text,
    exp: f64,
    iat: Option<f64>,
    name: Option<Text>,
    rating: Option<f64>,
    groups: Option<Names>,
    roles: Option<Names>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "must be a string or an integer")]
enum Text {
    String(String),
    Number(Number),
}

/// Some providers write a list of one as the item alone, and Lua an empty list as `{}`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "must be a list of names")]
enum Names {
    Several(Vec<Text>),
    One(Text),
    Empty(Nothing),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

impl Payload {
    pub fn read(claims: Value) -> Result<Self, Rejection> {
        serde_path_to_error::deserialize(claims).map_err(|error| match error.path().iter().len() {
            0 => Rejection::invalid(format!("token: {}", error.inner())),
            _ => Rejection::invalid(format!("token: the claim {} has the wrong type", error.path())),
        })
    }

    pub fn into_identity(self, now_ms: u64) -> Result<Identity, Rejection> {
        let sub = self.sub.read("sub")?;
        let id: UserId = sub.parse().map_err(|cause| Rejection::invalid(format!("token: sub {cause}")))?;
        if id.is_guest() {
            return Err(Rejection::invalid("token: sub may not start with guest:"));
        }
        let ms = |seconds: f64| ((seconds * 1000.0) as u64).min(MAX_SAFE_INTEGER);
        if ms(self.exp) <= now_ms {
            return Err(Rejection::expired("token: has expired"));
        }
        if self.iat.is_some_and(|iat| ms(iat) > now_ms + MAX_SKEW_MS) {
            return Err(Rejection::invalid("token: iat is over a minute in the future; it counts seconds"));
        }
        let name = self.name.map(|name| name.read("name")).transpose()?.unwrap_or_default();
        let claims = Claims {
            rating: self.rating,
            groups: read_names(self.groups, "groups")?,
            roles: read_names(self.roles, "roles")?,
            issued_ms: self.iat.map(ms),
            expires_ms: Some(ms(self.exp)),
        };
        Ok(Identity { user: User::new(id, &name), claims })
    }
}

impl Text {
    fn read(self, claim: &str) -> Result<String, Rejection> {
        match self {
            Self::String(text) => Ok(text),
            Self::Number(number) => whole(&number)
                .map(|integer| integer.to_string())
                .ok_or_else(|| Rejection::invalid(format!("token: {claim} must be a string or an exact integer"))),
        }
    }
}

fn read_names(names: Option<Names>, claim: &str) -> Result<Box<[String]>, Rejection> {
    let names = match names {
        Some(Names::Several(names)) => names,
        Some(Names::One(name)) => vec![name],
        Some(Names::Empty(Nothing {})) | None => Vec::new(),
    };
    let names: Box<[String]> = names.into_iter().map(|name| name.read(claim)).collect::<Result<_, _>>()?;
    if names.iter().map(|name| name.len() + 3).sum::<usize>() > MAX_LIST_BYTES {
        return Err(Rejection::invalid(format!("token: {claim} may take at most {MAX_LIST_BYTES} bytes")));
    }
    Ok(names)
}
