//! A value that goes to many clients, and is encoded for all of them once.

use std::{borrow::Cow, ops::Deref, sync::OnceLock};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// Keeps its JSON from the first time that it is serialized. Its schema is that of `T`.
#[derive(Debug)]
pub struct Encoded<T> {
    value: T,
    json: OnceLock<Box<RawValue>>,
}

impl<T> Encoded<T> {
    pub fn new(value: T) -> Self {
        Self { value, json: OnceLock::new() }
    }
}

impl<T: Serialize> Encoded<T> {
    pub fn json(&self) -> &RawValue {
        self.json.get_or_init(|| to_raw_value(&self.value).expect("wire types have string keys"))
    }
}

impl<T> Deref for Encoded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Encoded<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Serialize> Serialize for Encoded<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(out)
    }
}

impl<T: JsonSchema> JsonSchema for Encoded<T> {
    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        T::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}
