//! The parts of an OpenAPI operation that follow from its handler's types.

use axum::{Json, extract::State};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::answer::Csv;
use crate::protocol::{input::MAX_SAFE_INTEGER, schemas::schema_of};

/// An argument of a handler.
pub trait Input {
    /// Adds what the argument reads of a request.
    fn describe(_: &mut Operation) {}
}

impl<S> Input for State<S> {}

/// What a handler answers with.
pub trait Output {
    /// The `content` of a 200.
    fn content(replies: &mut SchemaGenerator) -> Value;
}

impl<T: JsonSchema> Output for Json<T> {
    fn content(replies: &mut SchemaGenerator) -> Value {
        json!({"application/json": {"schema": replies.subschema_for::<T>()}})
    }
}

impl Output for Csv {
    fn content(_: &mut SchemaGenerator) -> Value {
        json!({"text/csv": {"schema": {"type": "string"}}})
    }
}

/// Each collects the named types that the operations refer to.
pub struct Generators {
    pub requests: SchemaGenerator,
    pub replies: SchemaGenerator,
}

pub struct Operation<'a> {
    generators: &'a mut Generators,
    pub parameters: Vec<Value>,
    pub body: Option<Value>,
    pub reply: Value,
}

impl<'a> Operation<'a> {
    pub fn new(generators: &'a mut Generators) -> Self {
        Self { generators, parameters: Vec::new(), body: None, reply: Value::Null }
    }

    /// Adds each field of `T` as a parameter. `place` is `path` or `query`.
    pub fn add_parameters<T: JsonSchema>(&mut self, place: &str) {
        let fields = schema_of::<T>(&mut self.generators.requests);
        for (name, schema) in fields["properties"].as_object().into_iter().flatten() {
            let required = fields["required"].as_array().is_some_and(|all| all.iter().any(|field| field == name));
            self.parameters.push(parameter(name, place, required, schema.clone()));
        }
    }

    pub fn set_body<T: JsonSchema>(&mut self) {
        self.body = Some(self.generators.requests.subschema_for::<T>().to_value());
    }

    pub fn set_reply<T: Output>(&mut self) {
        self.reply = T::content(&mut self.generators.replies);
    }
}

fn parameter(name: &str, place: &str, required: bool, mut schema: Value) -> Value {
    // A URL can leave a parameter out, but cannot make it null.
    if let Some(not_null) = schema["type"].get(0).cloned() {
        schema["type"] = not_null;
    }
    // The limit of `extract::integer`.
    if schema["type"] == "integer" && schema["maximum"].is_null() {
        schema["maximum"] = MAX_SAFE_INTEGER.into();
    }
    let mut parameter = json!({"name": name, "in": place, "required": required});
    if let Some(description) = schema.as_object_mut().and_then(|schema| schema.shift_remove("description")) {
        parameter["description"] = description;
    }
    if let Some(example) = schema["examples"].get(0) {
        parameter["example"] = example.clone();
    }
    parameter["schema"] = schema;
    parameter
}
