//! Reads the claims of a JWT.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Number, Value};

use super::rejection::Rejection;
use crate::{
    config::Provider,
    protocol::{
        User, UserId,
        input::{MAX_SAFE_INTEGER, whole},
    },
};

const MAX_LIST_BYTES: usize = 8 * 1024;
/// How far an issuer's clock may run ahead. A token from further on would outrank every revocation until then.
const MAX_SKEW_MS: u64 = 60_000;

/// Who a connection speaks for. A session stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub user: User,
    pub claims: Claims,
    /// The token has no name that may be shown, so a name that the user already has stays.
    #[serde(skip)]
    pub is_nameless: bool,
}

/// What the studio's token says of a user. A guest has none of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claims {
    pub rating: Option<f64>,
    pub groups: Box<[String]>,
    /// The token's provider has no say on groups, so its tokens override nothing that the backend has granted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignores_groups: bool,
    pub roles: Box<[String]>,
    pub issued_ms: Option<u64>,
    pub expires_ms: Option<u64>,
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

impl Identity {
    /// Reads a token's payload, as identity providers and game backends write it.
    pub(super) fn from_payload(
        payload: &Value,
        provider: Option<&str>,
        settings: &Provider,
        now_ms: u64,
    ) -> Result<Self, Rejection> {
        let sub = read_text(payload, "sub")?.ok_or_else(|| missing("sub"))?;
        let parse = |id: &str| id.parse().map_err(|cause| Rejection::invalid(format!("token: sub {cause}")));
        let sub: UserId = parse(&sub)?;
        let id = provider.map_or_else(|| Ok(sub.clone()), |provider| parse(&format!("{provider}:{sub}")))?;
        if id.is_guest() {
            return Err(Rejection::invalid("token: sub may not start with guest:"));
        }
        let expires_ms = read_expiry(payload, now_ms)?;
        let issued_ms = claim(payload, "iat")?.map(ms);
        if issued_ms.is_some_and(|issued_ms| issued_ms > now_ms + MAX_SKEW_MS) {
            return Err(Rejection::invalid("token: iat is over a minute in the future; it counts seconds"));
        }
        // Counted from the time of issue, so that showing the same token again gains nothing.
        let login_ends_ms = issued_ms.zip(settings.login_ttl_ms).map_or(0, |(issued_ms, ttl_ms)| issued_ms + ttl_ms);
        let names = &settings.claims;
        let name = read_text(payload, names.name())?;
        let list = |name: Option<&str>| name.map_or_else(|| Ok(Box::default()), |name| read_names(payload, name));
        let claims = Claims {
            rating: names.rating().map_or(Ok(None), |name| read_rating(payload, name))?,
            groups: list(names.groups())?,
            ignores_groups: names.groups().is_none(),
            roles: list(names.roles())?,
            issued_ms,
            expires_ms: Some(expires_ms.max(login_ends_ms)),
        };
        let name = name.unwrap_or_default();
        Ok(Self { is_nameless: User::shown_name(&name).is_none(), user: User::new(id, &name), claims })
    }
}

/// `name` is a claim's own, a JSON Pointer, or a path with dots as Keycloak writes it. Null counts as absent.
fn claim<T: DeserializeOwned>(payload: &Value, name: &str) -> Result<Option<T>, Rejection> {
    let by_dots = || name.split('.').try_fold(payload, |object, step| object.get(step));
    let value = if name.starts_with('/') { payload.pointer(name) } else { payload.get(name).or_else(by_dots) };
    value.map_or(Ok(None), Deserialize::deserialize).map_err(|_| wrong_type(name))
}

/// Refuses a token that has expired, or that never would.
pub(super) fn read_expiry(payload: &Value, now_ms: u64) -> Result<u64, Rejection> {
    let expires_ms = claim(payload, "exp")?.map(ms).ok_or_else(|| missing("exp"))?;
    if expires_ms <= now_ms { Err(Rejection::expired("token: has expired")) } else { Ok(expires_ms) }
}

pub(super) fn read_text(payload: &Value, name: &str) -> Result<Option<String>, Rejection> {
    claim::<Text>(payload, name)?.map(|text| text.read(name)).transpose()
}

fn ms(seconds: f64) -> u64 {
    ((seconds * 1000.0) as u64).min(MAX_SAFE_INTEGER)
}

fn missing(claim: &str) -> Rejection {
    Rejection::invalid(format!("token: the claim {claim} is missing"))
}

fn wrong_type(claim: &str) -> Rejection {
    Rejection::invalid(format!("token: the claim {claim} has the wrong type"))
}

/// Cognito writes every custom attribute as a string.
fn read_rating(payload: &Value, name: &str) -> Result<Option<f64>, Rejection> {
    let read = |rating| match rating {
        Text::Number(number) => number.as_f64(),
        Text::String(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
    };
    claim(payload, name)?.map(|rating| read(rating).ok_or_else(|| wrong_type(name))).transpose()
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

pub(super) fn read_names(payload: &Value, list: &str) -> Result<Box<[String]>, Rejection> {
    let names = match claim(payload, list)? {
        Some(Names::Several(names)) => names,
        Some(Names::One(name)) => vec![name],
        Some(Names::Empty(Nothing {})) | None => Vec::new(),
    };
    let names: Box<[String]> = names.into_iter().map(|name| name.read(list)).collect::<Result<_, _>>()?;
    if names.iter().map(|name| name.len() + 3).sum::<usize>() > MAX_LIST_BYTES {
        return Err(Rejection::invalid(format!("token: {list} may take at most {MAX_LIST_BYTES} bytes")));
    }
    Ok(names)
}
