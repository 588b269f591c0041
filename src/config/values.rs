//! Kinds of value that several settings share.

use std::{
    collections::BTreeMap,
    fmt,
    net::IpAddr,
    ops::{Deref, RangeInclusive},
    str::FromStr,
};

use config::{Value, ValueKind};
use ipnet::IpNet;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use strum::VariantArray;

/// Has an enum read from the name of a variant, in any letter case.
macro_rules! choice {
    ($name:ident) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                $crate::config::values::read_choice(input)
            }
        }
    };
}
pub(super) use choice;

pub(super) fn read_choice<'de, D: Deserializer<'de>, T: VariantArray + fmt::Debug + Copy>(
    input: D,
) -> Result<T, D::Error> {
    let written = String::deserialize(input)?;
    let names: Vec<_> = T::VARIANTS.iter().map(|choice| format!("{choice:?}").to_lowercase()).collect();
    let chosen = names.iter().position(|name| name.eq_ignore_ascii_case(written.trim()));
    let refusal = || D::Error::custom(format!("{written:?} is not one of {}", names.join(", ")));
    chosen.map(|nth| T::VARIANTS[nth]).ok_or_else(refusal)
}

/// Refuses a key that `T` lacks.
pub(super) fn read_settings<T: DeserializeOwned>(mut tables: Value) -> anyhow::Result<T> {
    keep_fractions(&mut tables);
    let mut unknown = Vec::new();
    let settings = serde_ignored::deserialize(tables, |key| unknown.push(key.to_string()))?;
    anyhow::ensure!(unknown.is_empty(), "unknown setting: {}", unknown.join(", "));
    Ok(settings)
}

/// The library rounds a fraction where an integer is wanted, but refuses one that is text.
fn keep_fractions(value: &mut Value) {
    match &mut value.kind {
        ValueKind::Float(number) if number.fract() != 0.0 => value.kind = number.to_string().into(),
        ValueKind::Table(table) => table.values_mut().for_each(keep_fractions),
        ValueKind::Array(items) => items.iter_mut().for_each(keep_fractions),
        _ => {}
    }
}

pub(super) fn within<T: PartialOrd + fmt::Display>(
    key: &str,
    value: T,
    bounds: RangeInclusive<T>,
) -> anyhow::Result<()> {
    anyhow::ensure!(bounds.contains(&value), "{key} must be from {} to {}, not {value}", bounds.start(), bounds.end());
    Ok(())
}

/// Counts by item.
pub type Amounts = BTreeMap<String, u64>;

/// Text that must not reach a log.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("<secret>")
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl FromStr for Secret {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.into())
    }
}

/// A TOML array, or the single string that an environment variable can hold.
fn read_strings<'de, D: Deserializer<'de>>(
    input: D,
    split: fn(String) -> Vec<String>,
) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "must be a string or a list of strings")]
    enum Written {
        One(String),
        Several(Vec<String>),
    }

    let mut items = match Written::deserialize(input)? {
        Written::One(text) if text.starts_with('[') => serde_json::from_str(&text).unwrap_or_else(|_| split(text)),
        Written::One(text) => split(text),
        Written::Several(items) => items,
    };
    items.retain(|item| !item.is_empty());
    Ok(items)
}

/// A secret with those that it replaces: the first signs, and all are accepted.
#[derive(Clone, Debug, Default)]
pub struct Secrets(pub Vec<Secret>);

impl<'de> Deserialize<'de> for Secrets {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // A comma can be part of a secret.
        Ok(Self(read_strings(input, |text| vec![text])?.into_iter().map(Secret).collect()))
    }
}

impl Deref for Secrets {
    type Target = [Secret];

    fn deref(&self) -> &[Secret] {
        &self.0
    }
}

/// A list, which one string may give with commas between its items.
#[derive(Clone, Debug, PartialEq)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: FromStr<Err: fmt::Display>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let items = read_strings(input, |text| text.split(',').map(|item| item.trim().into()).collect())?;
        items.iter().map(|item| item.parse().map_err(D::Error::custom)).collect::<Result<_, _>>().map(Self)
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// Reads a list of integers, a single one, or a [`List`] of them as text.
pub(super) fn integers<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u64>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "must be a list of integers")]
    enum Written {
        One(u64),
        Several(Vec<u64>),
        Text(String),
    }

    match Written::deserialize(input)? {
        Written::One(integer) => Ok(vec![integer]),
        Written::Several(integers) => Ok(integers),
        Written::Text(text) => serde_json::from_str(&format!("[{}]", text.trim_matches(['[', ']'])))
            .map_err(|_| D::Error::custom("must be a list of integers")),
    }
}

/// A CIDR block, or one address.
#[derive(Clone, Debug)]
pub struct Network(pub IpNet);

impl FromStr for Network {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| format!("{text:?} is not an IP address or a CIDR block"))
    }
}
