//! The OpenAPI document: what the routes declare, and what the middleware adds to each.

use schemars::{
    Schema, SchemaGenerator,
    generate::SchemaSettings,
    transform::{RecursiveTransform, ReplaceBoolSchemas},
};
use serde_json::{Map, Value, json};

use super::{
    answer::Failure,
    idempotency,
    operation::{Generators, Operation},
    route::{ROOT, Route},
    webhooks,
};
use crate::protocol::schemas::{for_replies, for_requests};

const FAILURES: [(&str, &str); 7] = [
    ("400", "`bad_request`: a field is missing, malformed or unknown. The message names it."),
    ("401", "`unauthorized`: the API key or the operator's token is missing, wrong or expired."),
    ("403", "`forbidden`: the caller lacks a scope, or the request is not allowed."),
    ("404", "`not_found`: something that the request names does not exist."),
    ("413", "`too_large`: the body or one of its fields is too long."),
    ("500", "`internal`: the server failed. Its log has the cause."),
    ("503", "`unavailable`: the request may or may not have taken effect. Retry it with the same Idempotency-Key."),
];

const WRITE_FAILURES: [(&str, &str); 2] = [
    (
        "409",
        "`conflict`: the current state, version or match does not allow the request. \
         With `retry_after_ms`, a request with the same Idempotency-Key is still in progress.",
    ),
    ("422", "`conflict`: the Idempotency-Key was used for a different request."),
];

pub fn build(routes: &[Route]) -> Value {
    let mut generators = Generators { requests: generator(for_requests()), replies: generator(for_replies()) };
    let mut paths = json!({});
    for route in routes {
        paths[format!("{ROOT}{}", route.path)][route.method] = operation(route, &mut generators);
    }
    paths.as_object_mut().into_iter().for_each(Map::sort_keys);
    webhooks::describe_event_data(&mut generators.replies);

    let mut schemas = generators.requests.take_definitions(true);
    // The error for an unknown field lists a body's fields in this order.
    schemas.values_mut().filter_map(|schema| schema.get_mut("properties")).for_each(Value::sort_all_objects);
    schemas.extend(generators.replies.take_definitions(true));
    schemas.sort_keys();
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "lobbyd",
            "description": "The API for a game's backend. Times are in Unix milliseconds.",
            "license": {"name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE")},
            "version": env!("CARGO_PKG_VERSION"),
        },
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "security": [{"key": []}],
    })
}

fn operation(route: &Route, generators: &mut Generators) -> Value {
    let failure = generators.replies.subschema_for::<Failure>().to_value();
    let mut described = Operation::new(generators);
    (route.describe)(&mut described);
    let Operation { mut parameters, body, reply, .. } = described;

    let writes = route.method != "get";
    parameters.extend(writes.then(idempotency::parameter));
    let mut responses = Map::new();
    responses.insert("200".into(), json!({"description": route.success, "content": reply}));
    for (status, description) in FAILURES.into_iter().chain(WRITE_FAILURES.into_iter().filter(|_| writes)) {
        responses.insert(status.into(), json!({"description": description, "content": as_json(&failure)}));
    }
    responses.sort_keys();

    let mut operation = json!({"tags": [route.tag], "summary": route.summary, "operationId": route.id});
    operation["security"] = json!([{"key": route.scope.as_slice()}]);
    if let Some(scope) = route.scope {
        operation["description"] = format!("Needs the scope `{scope}`.").into();
    }
    if !parameters.is_empty() {
        operation["parameters"] = parameters.into();
    }
    if let Some(body) = body {
        operation["requestBody"] = json!({"content": as_json(&body), "required": true});
    }
    operation["responses"] = responses.into();
    operation
}

fn as_json(schema: &Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

/// Writes schemas in the forms that OpenAPI's client generators understand best.
fn generator(mut settings: SchemaSettings) -> SchemaGenerator {
    settings.definitions_path = "/components/schemas".into();
    let mut any_as_object = ReplaceBoolSchemas::default();
    any_as_object.skip_additional_properties = true;
    settings
        .with_transform(any_as_object)
        .with_transform(RecursiveTransform(use_openapi_integers))
        .with_transform(RecursiveTransform(use_plain_enums))
        .with_transform(RecursiveTransform(drop_default))
        .into()
}

/// OpenAPI has no unsigned formats, and generators take an integer without a known format for 32 bits.
fn use_openapi_integers(schema: &mut Schema) {
    if schema.get("type").is_some_and(|kind| kind == "integer" || kind[0] == "integer") {
        schema.insert("format".into(), "int64".into());
    }
}

/// schemars writes an enum whose variants have doc comments as a `oneOf`, of which generators make a class for each.
fn use_plain_enums(schema: &mut Schema) {
    let Some(Value::Array(variants)) = schema.get("oneOf") else { return };
    let mut description = schema.get("description").and_then(Value::as_str).unwrap_or_default().to_owned() + "\n";
    let mut values = Vec::new();
    for variant in variants {
        match (&variant["enum"], &variant["const"]) {
            (Value::Array(undocumented), _) => values.extend_from_slice(undocumented),
            (_, Value::String(value)) => {
                description += &format!("\n- `{value}`: {}", variant["description"].as_str().unwrap_or_default());
                values.push(variant["const"].clone());
            }
            _ => return,
        }
    }
    *schema = schemars::json_schema!({"type": "string", "description": description.trim(), "enum": values});
}

/// `#[serde(default)]` is there to read stored data and blank fields, and tells a caller nothing.
fn drop_default(schema: &mut Schema) {
    schema.remove("default");
}
