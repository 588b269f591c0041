//! The OpenAPI document: what the handlers declare, and what the layers around them add to each.

use axum::http::Method;
use utoipa::{
    OpenApi,
    openapi::{
        self, Content, ObjectBuilder, Ref, ResponseBuilder, Type,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

use super::{ROOT, answer::Failure, idempotency};

#[derive(OpenApi)]
#[openapi(
    info(title = "lobbyd", description = "The API for a game's backend."),
    security(("key" = [])),
    components(schemas(Failure)),
)]
struct Base;

const FAILURES: [(&str, &str); 7] = [
    ("400", "`bad_request`: the message names the field"),
    ("401", "`unauthorized`: the API key is missing or wrong"),
    ("403", "`forbidden`"),
    ("404", "`not_found`"),
    ("413", "`too_large`"),
    ("500", "`internal`"),
    ("503", "`unavailable`: Redis is away and the outcome is unknown; retry with the same Idempotency-Key"),
];

const WRITE_FAILURES: [(&str, &str); 2] = [
    ("409", "`conflict`: the wrong state, version or match; with `retry_after_ms`, the key's request is in progress"),
    ("422", "`conflict`: the Idempotency-Key was used for another request"),
];

pub fn complete(mut operations: openapi::OpenApi) -> openapi::OpenApi {
    for item in operations.paths.paths.values_mut() {
        let methods = [
            (Method::GET, &mut item.get),
            (Method::POST, &mut item.post),
            (Method::PUT, &mut item.put),
            (Method::PATCH, &mut item.patch),
            (Method::DELETE, &mut item.delete),
        ];
        for (method, operation) in methods {
            operation.iter_mut().for_each(|operation| add_common_parts(&method, operation));
        }
    }
    let mut document = Base::openapi().nest(ROOT, operations);
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("key", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    document
}

fn add_common_parts(method: &Method, operation: &mut Operation) {
    let writes = !method.is_safe();
    for (status, description) in FAILURES.into_iter().chain(WRITE_FAILURES.into_iter().filter(|_| writes)) {
        let failure = Content::new(Some(Ref::from_schema_name("Failure")));
        let response = ResponseBuilder::new().description(description).content("application/json", failure);
        operation.responses.responses.insert(status.into(), response.into());
    }
    if writes {
        let text = ObjectBuilder::new().schema_type(Type::String).max_length(Some(idempotency::MAX_KEY_BYTES));
        let key = ParameterBuilder::new()
            .name(idempotency::HEADER)
            .parameter_in(ParameterIn::Header)
            .description(Some("For a day, a repeat with this key changes nothing and gets the first answer."))
            .schema(Some(text.pattern(Some(r"^[\t -~]*$"))));
        operation.parameters.get_or_insert_default().push(key.build().into());
    }
}
