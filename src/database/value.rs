//! What a parameter or a cell can hold.

use serde::{Serialize, Serializer};
use sqlx::{Arguments, any::AnyArguments};

use crate::protocol::{GuildId, UserId};

/// A null has a type too, because PostgreSQL wants one for each parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Text(Option<String>),
    Integer(Option<i64>),
}

/// A value for each of a table's columns, or for the first few.
pub type Row = Vec<Value>;

/// `values![user, 3]` is the parameters of a statement.
macro_rules! values {
    ($($value:expr),* $(,)?) => { ::std::vec![$($crate::database::Value::from($value)),*] };
}
pub(crate) use values;

impl Value {
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { text.as_deref() } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Integer(number) = self { *number } else { None }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(out),
            Self::Integer(number) => number.serialize(out),
        }
    }
}

impl From<Option<String>> for Value {
    /// PostgreSQL's text cannot hold a NUL, and one such row would fail its whole batch for ever.
    fn from(text: Option<String>) -> Self {
        Self::Text(text.map(|text| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }))
    }
}

macro_rules! converted {
    ($($type:ty: |$value:ident| $converted:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                $converted
            }
        }
    )*};
}
converted! {
    String: |text| Some(text).into();
    &str: |text| text.to_owned().into();
    &String: |text| text.clone().into();
    &UserId: |user| (**user).to_owned().into();
    &GuildId: |guild| (**guild).to_owned().into();
    Option<&str>: |text| text.map(str::to_owned).into();
    Option<i64>: |number| Self::Integer(number);
    i64: |number| Self::Integer(Some(number));
    Option<u64>: |number| number.map_or(Self::Integer(None), Self::from);
    u64: |number| i64::try_from(number).unwrap_or(i64::MAX).into();
    bool: |flag| i64::from(flag).into();
}

/// A random id that sorts by time, so that new rows are next to each other in an index.
pub fn sortable_id(now_ms: u64) -> String {
    format!("{now_ms:012x}{:016x}", rand::random::<u64>())
}

pub(super) fn arguments(values: Row) -> Result<AnyArguments, sqlx::Error> {
    let mut arguments = AnyArguments::default();
    for value in values {
        match value {
            Value::Text(text) => arguments.add(text),
            Value::Integer(number) => arguments.add(number),
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(arguments)
}
