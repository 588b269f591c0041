//! An identity provider's public keys, fetched in the background and kept while it is down.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::{Context, ensure};
use jsonwebtoken::{
    DecodingKey, Header,
    jwk::{Jwk, PublicKeyUse},
};
use serde::Deserialize;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout},
};
use url::Url;

use crate::protocol::{Code, Result};

const FETCH_TIMEOUT: Duration = Duration::from_millis(2500);
/// Tokens with made-up key ids cannot make a node fetch more often than this.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);
const MAX_DOCUMENT_BYTES: usize = 256 * 1024;

pub struct KeySet {
    fetched: watch::Sender<Fetched>,
    wanted: Arc<Notify>,
}

#[derive(Default)]
struct Fetched {
    keys: Vec<(Option<String>, DecodingKey)>,
    /// When the latest fetch began, and whether it worked.
    attempt: Option<(Instant, bool)>,
}

impl KeySet {
    pub fn start(url: Url, refresh_ms: u64) -> anyhow::Result<Arc<Self>> {
        let http = reqwest::Client::builder().timeout(FETCH_TIMEOUT).build().context("auth.jwks_url")?;
        let key_set = Arc::new(Self { fetched: watch::Sender::default(), wanted: Arc::default() });
        tokio::spawn(keep_fresh(Arc::downgrade(&key_set), http, url, Duration::from_millis(refresh_ms)));
        Ok(key_set)
    }

    /// The keys that may have signed a token. An unknown id may be a new key, so it waits for a fetch.
    pub async fn find(&self, header: &Header) -> Result<Vec<DecodingKey>> {
        let known = self.fetched.borrow().candidates(header);
        if !known.is_empty() {
            return Ok(known);
        }
        let asked = Instant::now();
        let mut fetched = self.fetched.subscribe();
        self.wanted.notify_one();
        let settled = |fetched: &Fetched| {
            fetched.attempt.is_some_and(|(began, worked)| began >= asked || !worked && began + FETCH_TIMEOUT >= asked)
                || !fetched.candidates(header).is_empty()
        };
        match timeout(MIN_FETCH_INTERVAL + FETCH_TIMEOUT, fetched.wait_for(settled)).await {
            Ok(Ok(fetched)) if fetched.attempt.is_some_and(|(_, worked)| worked) => Ok(fetched.candidates(header)),
            _ => Err(Code::Unavailable.because("the identity provider's keys cannot be fetched now")),
        }
    }
}

impl Fetched {
    fn candidates(&self, header: &Header) -> Vec<DecodingKey> {
        let fits = |id: &Option<String>, key: &DecodingKey| {
            key.family().algorithms().contains(&header.alg) && (header.kid.is_none() || *id == header.kid)
        };
        self.keys.iter().filter(|(id, key)| fits(id, key)).map(|(_, key)| key.clone()).collect()
    }
}

async fn keep_fresh(key_set: Weak<KeySet>, http: reqwest::Client, url: Url, refresh: Duration) {
    while let Some(key_set) = key_set.upgrade() {
        let began = Instant::now();
        let keys =
            fetch(&http, &url).await.inspect_err(|error| tracing::warn!("cannot fetch auth.jwks_url: {error:#}"));
        let rest = if keys.is_ok() { refresh } else { refresh.min(10 * MIN_FETCH_INTERVAL) };
        key_set.fetched.send_modify(|fetched| {
            fetched.attempt = Some((began, keys.is_ok()));
            if let Ok(keys) = keys {
                fetched.keys = keys;
            }
        });
        let wanted = key_set.wanted.clone();
        drop(key_set);
        let pause = MIN_FETCH_INTERVAL.min(rest);
        sleep(pause).await;
        timeout(rest - pause, wanted.notified()).await.ok();
    }
}

async fn fetch(http: &reqwest::Client, url: &Url) -> anyhow::Result<Vec<(Option<String>, DecodingKey)>> {
    #[derive(Deserialize)]
    struct Document {
        keys: Vec<serde_json::Value>,
    }

    let response = http.get(url.clone()).send().await.and_then(reqwest::Response::error_for_status);
    let mut response = response.map_err(reqwest::Error::without_url)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= MAX_DOCUMENT_BYTES, "the document is over {MAX_DOCUMENT_BYTES} bytes");
    }
    // One key of a kind that the library does not know must not hide the others.
    let usable = |key| {
        let key: Jwk = serde_json::from_value(key).ok()?;
        let signs = key.common.public_key_use.as_ref().is_none_or(|usage| *usage == PublicKeyUse::Signature);
        signs.then_some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?))
    };
    Ok(serde_json::from_slice::<Document>(&body)?.keys.into_iter().filter_map(usable).collect())
}
