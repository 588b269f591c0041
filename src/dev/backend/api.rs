//! Calls to the node's API.

use std::{fmt, net::SocketAddr, time::Duration};

use anyhow::{Result, anyhow, ensure};
use reqwest::{Method, StatusCode, Url, header::RETRY_AFTER};
use serde_json::Value;

use crate::config::Secret;

const TIMEOUT: Duration = Duration::from_secs(10);

/// An answer that a retry would not change.
#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    error: Value,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the API answered {}: {}", self.status, self.error)
    }
}

impl std::error::Error for Refusal {}

/// Gives null where the API found nothing.
pub fn if_found(answer: Result<Value>) -> Result<Value> {
    match answer {
        Err(error) if error.downcast_ref().is_some_and(|it: &Refusal| it.status == StatusCode::NOT_FOUND) => {
            Ok(Value::Null)
        }
        other => other,
    }
}

pub struct Api {
    http: reqwest::Client,
    root: Url,
    key: Secret,
}

impl Api {
    pub fn new(http: &reqwest::Client, node: SocketAddr, key: &Secret) -> Result<Self> {
        Ok(Self { http: http.clone(), root: format!("http://{node}/api/v1").parse()?, key: key.clone() })
    }

    /// Null if there is no such thing.
    pub async fn get(&self, path: &[&str]) -> Result<Value> {
        if_found(answer(self.request(Method::GET, path)?).await)
    }

    /// The entries in `field` of all pages of a list.
    pub async fn list(&self, path: &[&str], field: &str) -> Result<Vec<Value>> {
        let (mut url, mut entries) = (self.url(path)?, Vec::new());
        loop {
            let page = answer(self.request_to(Method::GET, url.clone())).await?;
            entries.extend(page[field].as_array().into_iter().flatten().cloned());
            let Some(cursor) = page["next"].as_str() else { return Ok(entries) };
            url.query_pairs_mut().clear().append_pair("cursor", cursor);
        }
    }

    pub async fn delete(&self, path: &[&str]) -> Result<Value> {
        answer(self.request(Method::DELETE, path)?).await
    }

    pub async fn patch(&self, path: &[&str], body: Value) -> Result<Value> {
        answer(self.request(Method::PATCH, path)?.json(&body)).await
    }

    pub async fn put(&self, path: &[&str], body: Value) -> Result<Value> {
        answer(self.request(Method::PUT, path)?.json(&body)).await
    }

    pub async fn post(&self, path: &[&str], body: Value) -> Result<Value> {
        answer(self.request(Method::POST, path)?.json(&body)).await
    }

    /// Writes once for each `key`, however often its event comes.
    pub async fn post_once(&self, key: &str, path: &[&str], body: Value) -> Result<Value> {
        answer(self.request(Method::POST, path)?.header("idempotency-key", key).json(&body)).await
    }

    fn request(&self, method: Method, path: &[&str]) -> Result<reqwest::RequestBuilder> {
        Ok(self.request_to(method, self.url(path)?))
    }

    fn request_to(&self, method: Method, url: Url) -> reqwest::RequestBuilder {
        self.http.request(method, url).bearer_auth(self.key.expose()).timeout(TIMEOUT)
    }

    fn url(&self, path: &[&str]) -> Result<Url> {
        let mut url = self.root.clone();
        url.path_segments_mut().map_err(|()| anyhow!("the API's URL has no path"))?.extend(path);
        Ok(url)
    }
}

async fn answer(request: reqwest::RequestBuilder) -> Result<Value> {
    let response = request.send().await?;
    let status = response.status();
    ensure!(!status.is_server_error() && !response.headers().contains_key(RETRY_AFTER), "the API answered {status}");
    let body: Value = response.json().await?;
    if status.is_success() { Ok(body) } else { Err(Refusal { status, error: body["error"].clone() }.into()) }
}

/// A string in an answer or an event; empty if it is none.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
