//! Refuses a field of a query or body that the route's OpenAPI operation does not declare.

use std::{collections::HashMap, sync::Arc};

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use serde_json::{Value, json};

use super::{extract::read_body, route::RouteKey};
use crate::protocol::{Error, Result, input::strict::ClosedSchema, parse_body};

const BODY_SCHEMA: &str = "/requestBody/content/application~1json/schema";

pub struct Operations(HashMap<RouteKey, Operation>);

struct Operation {
    query: ClosedSchema,
    body: Option<ClosedSchema>,
}

impl Operations {
    /// Also forbids unknown fields in the document's request bodies, so that it says what is enforced.
    pub fn read(document: &mut Value) -> Self {
        let (components, mut operations) = (json!({"components": document["components"]}), HashMap::new());
        for (path, methods) in document["paths"].as_object_mut().into_iter().flatten() {
            for (method, operation) in methods.as_object_mut().into_iter().flatten() {
                let body = operation.pointer_mut(BODY_SCHEMA).map(|schema| {
                    let closed = ClosedSchema::new(schema, &components);
                    *schema = closed.as_json().clone();
                    closed
                });
                let parameters = operation.get("parameters").and_then(Value::as_array);
                let in_query = parameters.into_iter().flatten().filter(|parameter| parameter["in"] == "query");
                let query = ClosedSchema::of_fields(in_query.filter_map(|parameter| parameter["name"].as_str()));
                operations.insert(RouteKey::new(method, path), Operation { query, body });
            }
        }
        Self(operations)
    }

    fn of(&self, request: &Request) -> Option<&Operation> {
        self.0.get(&RouteKey::of(request)?)
    }
}

pub async fn refuse_unknown_fields(
    operations: State<Arc<Operations>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let Some(operation) = operations.of(&request) else { return Ok(next.run(request).await) };
    let (parts, body) = request.into_parts();
    let body = read_body(body).await?;
    let query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    operation
        .query
        .check(&query.collect())
        .map_err(|error| Error { message: format!("query: {}", error.message).into(), ..error })?;
    match &operation.body {
        Some(schema) => schema.check(&parse_body(&body)?)?,
        // Some HTTP libraries must send something with a POST, such as `null` or a space.
        None => ClosedSchema::of_fields([]).check(&parse_body(&body).unwrap_or_default())?,
    }
    Ok(next.run(Request::from_parts(parts, body.into())).await)
}
