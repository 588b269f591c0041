//! Refuses the fields that a request's JSON Schema does not have. Where a field is optional, ignoring a misspelt one
//! does something other than the caller meant: a ban with `duration` for `duration_ms` would never end.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::protocol::{
    envelope::parse_body,
    error::{Error, Result},
};

/// A schema with no references, in which every object that lists its fields allows no others.
pub struct ClosedSchema(Value);

impl ClosedSchema {
    /// `document` has what the schema refers to.
    pub fn new(schema: &Value, document: &Value) -> Self {
        let mut schema = inline(schema, document);
        close(&mut schema);
        Self(schema)
    }

    pub fn of_fields<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(json!({"properties": {}, "additionalProperties": false})).with_fields(names)
    }

    pub fn with_fields<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        for name in names {
            self.0["properties"][name] = json!({});
        }
        self
    }

    pub fn as_json(&self) -> &Value {
        &self.0
    }

    /// Looks at names only. Types and ranges are checked as the request is read.
    pub fn check(&self, request: &Value) -> Result<()> {
        find_unknown(&self.0, request).map_or(Ok(()), |unknown| Err(unknown.into()))
    }
}

/// As [`parse_body`], for JSON that no route's or op's schema covers.
pub fn parse_strictly<T: DeserializeOwned + JsonSchema>(json: &[u8]) -> Result<T> {
    let schema = schemars::schema_for!(T).to_value();
    ClosedSchema::new(&schema, &schema).check(&parse_body(json)?)?;
    parse_body(json)
}

/// The schemas directly inside this one.
fn children(schema: &mut Value) -> Vec<&mut Value> {
    let keywords = schema.as_object_mut().into_iter().flatten();
    let children = keywords.flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties", Value::Object(fields)) => fields.values_mut().collect(),
        ("oneOf" | "anyOf" | "allOf", Value::Array(parts)) => parts.iter_mut().collect(),
        ("items" | "additionalProperties", inner) => vec![inner],
        _ => Vec::new(),
    });
    children.collect()
}

/// Replaces references by their targets. Also merges `allOf`, whose parts would otherwise refuse each other's fields.
fn inline(schema: &Value, document: &Value) -> Value {
    let mut schema = schema.clone();
    children(&mut schema).into_iter().for_each(|child| *child = inline(child, document));
    let Some(own) = schema.as_object_mut() else { return schema };
    if let Some(Value::String(reference)) = own.shift_remove("$ref") {
        // Client generators name the type after its title.
        own.entry("title").or_insert(reference.rsplit('/').next().into());
        let target = document.pointer(reference.trim_start_matches('#')).unwrap_or(&Value::Null);
        merge(own, inline(target, document));
    }
    if let Some(Value::Array(parts)) = own.shift_remove("allOf") {
        parts.into_iter().for_each(|part| merge(own, part));
    }
    schema
}

fn merge(whole: &mut Map<String, Value>, part: Value) {
    let Value::Object(part) = part else { return };
    for (keyword, value) in part {
        match (keyword.as_str(), whole.get_mut(&keyword), value) {
            ("properties", Some(Value::Object(all)), Value::Object(more)) => all.extend(more),
            ("required", Some(Value::Array(all)), Value::Array(more)) => all.extend(more),
            (_, None, value) => drop(whole.insert(keyword, value)),
            _ => {}
        }
    }
}

fn close(schema: &mut Value) {
    children(schema).into_iter().for_each(close);
    if let Some(object) = schema.as_object_mut().filter(|object| object.contains_key("properties")) {
        object.entry("additionalProperties").or_insert(false.into());
    }
}

struct Unknown<'a> {
    /// As `.scores[0].points`.
    path: String,
    known: &'a Value,
}

fn find_unknown<'a>(schema: &'a Value, value: &Value) -> Option<Unknown<'a>> {
    let under = |step: String, inner: Unknown<'a>| Unknown { path: step + &inner.path, ..inner };
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        let choices = choices.iter().filter(|choice| choice["type"] != "null");
        return choices.map(|choice| find_unknown(choice, value)).collect::<Option<Vec<_>>>()?.pop();
    }
    match value {
        Value::Array(items) => {
            let mut items = items.iter().enumerate();
            items.find_map(|(nth, item)| {
                find_unknown(&schema["items"], item).map(|inner| under(format!("[{nth}]"), inner))
            })
        }
        Value::Object(fields) => fields.iter().find_map(|(name, value)| {
            let inner = match schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]) {
                Value::Bool(false) => Unknown { path: String::new(), known: &schema["properties"] },
                field => find_unknown(field, value)?,
            };
            Some(under(format!(".{name:.64}"), inner))
        }),
        _ => None,
    }
}

impl From<Unknown<'_>> for Error {
    fn from(Unknown { path, known }: Unknown) -> Self {
        let known: Vec<_> = known.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
        let known =
            if known.is_empty() { "there are none".into() } else { format!("the fields are {}", known.join(", ")) };
        let path = path.strip_prefix('.').unwrap_or(&path);
        Self::invalid_field(path, format!("{path}: unknown field; {known}"))
    }
}
