//! What a caller may know of access to the API.

use axum::Json;

use super::{answer::Answer, caller::Caller, route::routes};

routes! {
    tag = "access";
    /// Read whose key or token this is, and its scopes
    get "/caller" [] => read_caller, "The caller";
}

async fn read_caller(caller: Caller) -> Answer<Caller> {
    Ok(Json(caller))
}
