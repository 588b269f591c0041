//! The `id` and `op` around a request's fields, and the rules by which all JSON from outside is read.

use std::borrow::Cow;

use memchr::{memchr2, memchr2_iter};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::{
    error::{Code, Error, Result},
    input::{EMPTY, TOO_LARGE, encoded_len, whole},
    reason::ErrorReason,
};

const MAX_DEPTH: usize = 32;
const MAX_ID_BYTES: usize = 64;
const MAX_QUOTED_CHARACTERS: usize = 300;
/// serde_json parses the string under such a key as JSON, which would get around the limit on depth.
const RESERVED_KEYS: &str = "$serde_json::private::";

/// What a reply echoes: the request's integer or string, or null.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
pub enum RequestId {
    #[default]
    Unreadable,
    Integer(i128),
    Text(String),
}

/// A success that has no fields.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub struct Empty {}

/// One message from a client, read as far as its id and op.
pub struct Request<'a> {
    pub op: Cow<'a, str>,
    json: &'a str,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    op: Option<&'a RawValue>,
}

impl<'a> Request<'a> {
    /// The id comes back beside a failure too, for the reply to echo.
    pub fn parse(message: &'a [u8]) -> (RequestId, Result<Self>) {
        let opened = open(message).and_then(|(json, envelope)| Ok((read_id(envelope.id)?, envelope.op, json)));
        match opened {
            Ok((id, op, json)) => (id, check_depth(json).and_then(|()| Ok(Self { op: read_op(op)?, json }))),
            Err(error) => (RequestId::Unreadable, Err(error)),
        }
    }

    /// For a message that mentions an op whose `id` is optional. None if it is of another op, or has a bad `id`.
    pub fn parse_as(op: &str, message: &'a [u8]) -> Option<(Option<RequestId>, Result<Self>)> {
        let (json, envelope) = match open(message) {
            Ok(opened) => opened,
            Err(error) => return Some((None, Err(error))),
        };
        let op = read_op(envelope.op).ok().filter(|named| named == op)?;
        let id = envelope.id.map(|id| read_id(Some(id))).transpose().ok()?;
        Some((id, check_depth(json).map(|()| Self { op, json })))
    }

    pub fn fields<T: Deserialize<'a>>(&self) -> Result<T> {
        read_fields(self.json)
    }
}

/// Reads the body of an HTTP request by the same rules as a socket's message.
pub fn parse_body<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let json = object_text(body)?;
    check_depth(json)?;
    read_fields(json)
}

fn open(message: &[u8]) -> Result<(&str, Envelope<'_>)> {
    let json = object_text(message)?;
    Ok((json, serde_json::from_str(json).map_err(malformed)?))
}

/// .NET puts a byte-order mark in front of UTF-8, and GameMaker and C a NUL behind it.
fn object_text(message: &[u8]) -> Result<&str> {
    let text = str::from_utf8(message).map_err(|_| Code::BadRequest.because("the message is not UTF-8"))?;
    let json = text.trim_start_matches('\u{feff}').trim_end_matches('\0').trim_ascii_start();
    if json.starts_with('{') { Ok(json) } else { Err(Code::BadRequest.because("the message must be a JSON object")) }
}

fn malformed(error: serde_json::Error) -> Error {
    Code::BadRequest.because(format!("malformed JSON: {error}"))
}

fn read_id(id: Option<&RawValue>) -> Result<RequestId> {
    let wrong_type = || Code::BadRequest.because("id: must be an integer or a string");
    match id.map(|id| serde_json::from_str(id.get())) {
        Some(Ok(Value::Number(number))) => whole(&number).map(RequestId::Integer).ok_or_else(wrong_type),
        Some(Ok(Value::String(text))) if encoded_len(&text) <= MAX_ID_BYTES => Ok(RequestId::Text(text)),
        Some(Ok(Value::String(_))) => Err(Code::TooLarge.because(format!("id: at most {MAX_ID_BYTES} bytes"))),
        _ => Err(wrong_type()),
    }
}

fn read_op(op: Option<&RawValue>) -> Result<Cow<'_, str>> {
    #[derive(Deserialize)]
    struct Op<'a>(#[serde(borrow)] Cow<'a, str>);

    let op = op.and_then(|op| serde_json::from_str(op.get()).ok());
    op.map(|Op(op)| op).ok_or_else(|| Code::BadRequest.because("op: must be a string"))
}

fn read_fields<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    // Tracking the path costs an allocation per field, so only a failed request pays for it.
    serde_json::from_str(json).map_err(|untracked| {
        let Err(error) = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(json)) else {
            return malformed(untracked);
        };
        let cause = error.inner().to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        let (code, reason) = match cause {
            _ if cause.starts_with(TOO_LARGE) => (Code::TooLarge, ErrorReason::TooLong),
            EMPTY => (Code::BadRequest, ErrorReason::EmptyField),
            _ => (Code::BadRequest, ErrorReason::InvalidField),
        };
        let path = (error.path().iter().len() > 0).then(|| error.path().to_string());
        let message = path.as_ref().map_or_else(|| cause.into(), |path| format!("{path}: {cause}"));
        let missing = cause.strip_prefix("missing field `").and_then(|name| name.strip_suffix('`'));
        let field = path.as_deref().into_iter().chain(missing).collect::<Vec<_>>().join(".");
        // serde quotes the offending value, which can be as long as the request.
        let error = code.because(message.chars().take(MAX_QUOTED_CHARACTERS).collect::<String>()).reason(reason);
        if field.is_empty() { error } else { error.field(&field) }
    })
}

/// Covers unknown fields too, which serde skips at any depth.
fn check_depth(json: &str) -> Result<()> {
    // Most messages have too few brackets to be deep, and nothing with which a reserved key could start.
    if memchr2(b'$', b'\\', json.as_bytes()).is_none()
        && memchr2_iter(b'{', b'[', json.as_bytes()).nth(MAX_DEPTH).is_none()
    {
        return Ok(());
    }
    let (mut depth, mut string_start) = (0usize, None);
    let mut bytes = json.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, string_start) {
            (b'\\', _) => drop(bytes.next()),
            (b'"', None) => string_start = Some(at),
            (b'"', Some(start)) => {
                string_start = None;
                if json[at + 1..].trim_ascii_start().starts_with(':') && is_reserved(&json[start..=at]) {
                    return Err(Code::BadRequest.because(format!("no key may start with {RESERVED_KEYS}")));
                }
            }
            (b'{' | b'[', None) => depth += 1,
            (b'}' | b']', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            let field = deepest_field(json);
            return Err(Code::BadRequest.because(format!("{field}: nested more than {MAX_DEPTH} levels deep")));
        }
    }
    Ok(())
}

fn is_reserved(quoted_key: &str) -> bool {
    quoted_key[1..].starts_with(['$', '\\'])
        && serde_json::from_str::<String>(quoted_key).is_ok_and(|key| key.starts_with(RESERVED_KEYS))
}

/// The top-level field with the most brackets, for the error to name.
fn deepest_field(json: &str) -> String {
    let fields: std::collections::BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    let deepest = fields.into_iter().max_by_key(|(_, value)| value.get().matches(['[', '{']).count());
    deepest.map_or_else(|| "the message".into(), |(name, _)| name.chars().take(MAX_ID_BYTES).collect())
}
