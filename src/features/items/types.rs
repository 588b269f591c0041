//! What clients and the backend send and get.

use std::collections::BTreeMap;

use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::Number;

use crate::{
    config::Amounts,
    protocol::{
        ItemName,
        input::{Int, MAX_SAFE_INTEGER, Object, Reason, blank_is_none, too_large, whole},
        schemas::inline_schema,
    },
};

const MAX_ITEMS_IN_A_GRANT: usize = 100;

/// Reads an object of amounts by item, without its nulls.
fn by_item<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned>(input: D) -> Result<Vec<(String, T)>, D::Error> {
    let Object(amounts) = Object::<BTreeMap<String, Option<T>>>::deserialize(input)?;
    for name in amounts.keys() {
        name.parse::<ItemName>().map_err(|cause| D::Error::custom(format!("an item's name {cause}")))?;
    }
    Ok(amounts.into_iter().filter_map(|(name, amount)| Some((name, amount?))).collect())
}

fn check_size<E: serde::de::Error>(items: usize) -> Result<(), E> {
    if items > MAX_ITEMS_IN_A_GRANT { Err(E::custom(too_large(MAX_ITEMS_IN_A_GRANT, "items"))) } else { Ok(()) }
}

/// Amounts by item, as a request gives them. Zeros are dropped.
#[derive(Clone, Default, Serialize)]
pub struct GivenAmounts(pub Amounts);

inline_schema!(for GivenAmounts = json_schema!({
    "type": "object",
    "additionalProperties": {"type": "integer", "minimum": 0, "maximum": MAX_SAFE_INTEGER},
}));

impl<'de> Deserialize<'de> for GivenAmounts {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let given = by_item::<D, Int<0, MAX_SAFE_INTEGER>>(input)?.into_iter();
        let amounts: Amounts = given.map(|(name, Int(amount))| (name, amount)).filter(|(_, n)| *n > 0).collect();
        check_size(amounts.len()).map(|()| Self(amounts))
    }
}

/// Amounts that may be negative.
pub(super) struct SignedAmounts {
    pub gained: Amounts,
    pub spent: Amounts,
}

inline_schema!(for SignedAmounts = json_schema!({
    "type": "object",
    "additionalProperties": {"type": ["integer", "null"]},
}));

impl<'de> Deserialize<'de> for SignedAmounts {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (mut gained, mut spent) = (Amounts::new(), Amounts::new());
        for (name, number) in by_item::<D, Number>(input)? {
            let amount = whole(&number).ok_or_else(|| D::Error::custom(format!("must be an integer (in {name})")))?;
            // One beyond the largest count is out of every range too.
            let size = amount.unsigned_abs().min(u128::from(MAX_SAFE_INTEGER) + 1) as u64;
            match amount.signum() {
                1 => gained.insert(name, size),
                -1 => spent.insert(name, size),
                _ => None,
            };
        }
        check_size(gained.len() + spent.len()).map(|()| Self { gained, spent })
    }
}

/// Changes to a user's counts. Either all of them are made, or none.
#[derive(Deserialize, JsonSchema)]
pub struct ItemChanges {
    /// What to add, by item: at most 100 items. An amount may be negative.
    pub(super) add: SignedAmounts,
    /// For the ledger.
    #[serde(default, deserialize_with = "blank_is_none")]
    pub(super) reason: Option<Reason>,
}

/// A player's items.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Inventory {
    /// Counts by item, without zeros.
    pub items: Amounts,
    /// The `number` of the player's last entry in the ledger, or 0.
    pub version: u64,
}

/// An item of the game's settings.
#[derive(Serialize, JsonSchema)]
pub struct CatalogItem {
    pub(super) item: String,
    /// The most that a player can hold.
    pub(super) max: u64,
    pub(super) tradable: bool,
}

/// A page of the game's items.
#[derive(Serialize, JsonSchema)]
pub struct Catalog {
    /// In order of name.
    pub(super) items: Vec<CatalogItem>,
    /// Null at the end.
    pub(super) next: Option<String>,
}

/// What made an entry in the ledger.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "LedgerSource")]
pub enum Source {
    Backend,
    Checkin,
    Quest,
    Shop,
    Draw,
    Code,
    Mail,
    Trade,
    Match,
    Season,
    Link,
    Discard,
}

/// One change to a player's items.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LedgerEntry")]
pub struct Entry {
    /// No other entry, of any player, has it.
    pub(super) id: String,
    /// Counts the player's entries from 1.
    pub(super) number: u64,
    /// When it was made, in Unix milliseconds.
    pub(super) ts: u64,
    /// How each count changed: what was gained, minus any cost.
    pub(super) add: BTreeMap<String, i64>,
    pub(super) source: Source,
    /// The backend's own, or the source and its subject, as in `quest:three_wins`.
    pub(super) reason: Option<String>,
}

/// A page of a player's ledger.
#[derive(Serialize, JsonSchema)]
pub struct LedgerPage {
    /// Newest first.
    pub(super) entries: Vec<Entry>,
    /// Null at the end.
    pub(super) next: Option<String>,
}

/// How much of an item one source gave and took on one day, over all players.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ItemFlow")]
pub struct Flow {
    /// The date, in UTC.
    pub(super) day: String,
    pub(super) source: Source,
    pub(super) gained: u64,
    pub(super) spent: u64,
}

/// An item's sources and sinks.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ItemFlows")]
pub struct Flows {
    /// In order of day. A source that did nothing on a day is left out.
    pub(super) flows: Vec<Flow>,
}
