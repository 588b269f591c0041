//! Ids and names, each checked once as it is read.

use std::{str::FromStr, sync::Arc};

use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Serialize};

use super::{
    input::{TextRule, checked_string},
    schemas::inline_schema,
    text::fit_name,
};

const GUEST_PREFIX: &str = "guest:";
const QUEUE_PREFIX: &str = "queue:";
/// What OpenID Connect allows a `sub`.
const MAX_USER_ID_BYTES: usize = 255;
const MAX_NAME_CHARACTERS: usize = 32;
const NAMELESS: &str = "Player";
const ROOM_SERIAL_DIGITS: usize = 12;

/// The rule for the names that a game gives to its buckets, channels, groups, boards and events.
pub(super) const NAME: TextRule = TextRule::Name(64, "_.:-");

checked_string!(UserId, TextRule::Line(MAX_USER_ID_BYTES));
checked_string!(Bucket, NAME);
checked_string!(GroupName, NAME);
checked_string!(BoardName, TextRule::Name(64, "_.:@-"), example = "season");
checked_string!(
    /// What stands before the `@` in the names of a pattern's boards.
    PatternName,
    NAME,
    example = "laps"
);
checked_string!(
    /// On a board: a guild's id, or any label that the backend has given to scores.
    GuildLabel,
    TextRule::Line(64)
);
checked_string!(ActivityName, NAME);
checked_string!(SaveKey, NAME);
checked_string!(MapName, NAME);
checked_string!(PlaceId, NAME);
checked_string!(ItemName, TextRule::Name(32, "_.:-"), example = "gold");
checked_string!(
    /// Of a check-in, a quest, a shop's offer or a draw.
    RewardName,
    NAME
);
checked_string!(ProgressEvent, NAME, example = "win");
checked_string!(
    /// The id of a mail, a trade or a batch of codes.
    RecordId,
    TextRule::Line(64)
);
checked_string!(SharedKey, TextRule::Line(128));
checked_string!(SignalType, TextRule::Name(32, "_.-"));
checked_string!(ReportId, TextRule::Line(64));
checked_string!(
    /// What somebody types to find a user or a room.
    SearchText,
    TextRule::PaddedLine(512) => str::trim
);
checked_string!(TeamName, TextRule::Name(16, "_-"));
checked_string!(QueueName, TextRule::Name(32, "_-"));
checked_string!(AttributeName, TextRule::Name(16, "_-"));
checked_string!(RoleName, TextRule::Name(16, "_-"));
checked_string!(RegionName, TextRule::Name(32, "_-"));
checked_string!(RatingName, TextRule::Name(32, "_-"));
checked_string!(SettingName, TextRule::Name(128, "_.:*@-"));
checked_string!(PoolName, TextRule::Name(32, "_-"));
checked_string!(ServerId, TextRule::Name(128, "_.:-"));
checked_string!(
    /// `<bucket>.<serial>`, so that the id alone leads to the room's keys.
    RoomId,
    TextRule::Opaque(check_room_id)
);

fn check_room_id(text: &str) -> Result<(), String> {
    match text.rsplit_once('.') {
        Some((bucket, serial)) if serial.len() == ROOM_SERIAL_DIGITS && hex::decode(serial).is_ok() => {
            NAME.check(bucket)
        }
        _ => Err("is not a room's id".into()),
    }
}

impl UserId {
    pub fn new_guest() -> Self {
        Self(format!("{GUEST_PREFIX}{}", hex::encode(rand::random::<[u8; 8]>())).into())
    }

    pub fn is_guest(&self) -> bool {
        self.starts_with(GUEST_PREFIX)
    }
}

impl QueueName {
    /// The bucket in which the queue's entries wait and its matches are played.
    pub fn bucket(&self) -> Bucket {
        Bucket(format!("{QUEUE_PREFIX}{self}").into())
    }
}

impl Bucket {
    pub fn numbered(number: u8) -> Self {
        Self(number.to_string().into())
    }

    /// The queue that this bucket belongs to, if its name has that form.
    pub fn queue(&self) -> Option<QueueName> {
        self.strip_prefix(QUEUE_PREFIX)?.parse().ok()
    }
}

impl RoomId {
    pub fn random(bucket: &Bucket) -> Self {
        Self(format!("{bucket}.{}", hex::encode(rand::random::<[u8; ROOM_SERIAL_DIGITS / 2]>())).into())
    }

    /// No room of the bucket has a greater id.
    pub fn last(bucket: &Bucket) -> Self {
        Self(format!("{bucket}.{}", "f".repeat(ROOM_SERIAL_DIGITS)).into())
    }

    pub fn bucket(&self) -> Bucket {
        Bucket(self[..self.len() - ROOM_SERIAL_DIGITS - 1].into())
    }
}

/// A user's id and display name.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct User {
    /// Empty only where the user is the game's backend, such as the sender of a notice.
    #[schemars(with = "String")]
    pub id: UserId,
    pub name: Arc<str>,
}

impl User {
    /// The sender of the backend's messages.
    pub fn server() -> Self {
        Self { id: UserId("".into()), name: "Server".into() }
    }

    /// Reads a stored user, who may be a caller of the API.
    pub fn or_server<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let stored = serde_json::Value::deserialize(input)?;
        let named = |name: &str| Self { name: name.into(), ..Self::server() };
        Ok(Self::deserialize(&stored).unwrap_or_else(|_| stored["name"].as_str().map_or_else(Self::server, named)))
    }

    /// Cuts the name to fit. A blank name is replaced by the id. An email address is never shown, as either.
    pub fn new(id: UserId, name: &str) -> Self {
        let name = Self::shown_name(name).or_else(|| Self::shown_name(&id)).map_or_else(|| NAMELESS.into(), Arc::from);
        Self { id, name }
    }

    /// `text` cut to fit. None if it is blank, or has an email address.
    pub fn shown_name(text: &str) -> Option<String> {
        Some(fit_name(text, MAX_NAME_CHARACTERS)).filter(|name| !name.is_empty() && !has_email_address(text))
    }
}

/// Whether some word of `text` has the shape `a@b.cd`.
fn has_email_address(text: &str) -> bool {
    let is_domain = |rest: &str| {
        let mut labels =
            rest.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).take(1).flat_map(|host| host.split('.'));
        labels.next().is_some_and(|first| !first.is_empty()) && labels.any(|label| label.chars().count() >= 2)
    };
    let follows_a_word = |at: usize| text[..at].ends_with(|c: char| !c.is_whitespace());
    text.match_indices('@').any(|(at, _)| follows_a_word(at) && is_domain(&text[at + 1..]))
}

/// Ten characters of Crockford's base 32: 50 random bits that survive being read aloud.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinCode(String);

inline_schema!(for JoinCode = json_schema!({"type": "string"}));

impl JoinCode {
    const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    const LENGTH: usize = 10;

    pub fn random() -> Self {
        let bytes = rand::random::<[u8; Self::LENGTH]>();
        Self(bytes.iter().map(|&byte| char::from(Self::ALPHABET[usize::from(byte % 32)])).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for JoinCode {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let is_separator = |c: char| c.is_whitespace() || matches!(c, '-' | '\u{2010}'..='\u{2015}');
        let read = |c: char| match c.to_ascii_uppercase() {
            'O' => '0',
            'I' | 'L' => '1',
            other => other,
        };
        let code: String = typed.chars().filter(|&c| !is_separator(c)).map(read).collect();
        let well_formed = code.len() == Self::LENGTH && code.bytes().all(|byte| Self::ALPHABET.contains(&byte));
        well_formed.then_some(Self(code)).ok_or("is not a join code")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_room_id_names_its_bucket_whatever_punctuation_that_has() {
        let bucket: Bucket = "eu.ranked:gold".parse().unwrap();
        let id: RoomId = RoomId::random(&bucket).parse().unwrap();
        assert_eq!(id.bucket(), bucket);
    }

    #[test]
    fn a_code_reads_the_same_however_it_is_typed() {
        assert_eq!(" abcde–fgo1l ".parse::<JoinCode>().unwrap().as_str(), "ABCDEFG011");
    }

    #[test]
    fn a_name_is_cut_to_fit() {
        let named = |name: &str| User::new("u1".parse().unwrap(), name).name;
        assert_eq!(&*named(" An\u{7}a\r\n"), "Ana");
        assert_eq!(*named(&"語".repeat(40)), "語".repeat(32));
        assert_eq!(&*named("\t"), "u1");
        assert_eq!(&*User::new("\u{3164}".parse().unwrap(), "").name, "Player");
    }
}
