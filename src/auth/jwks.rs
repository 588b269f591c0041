//! An identity provider's public keys, fetched in the background and kept while it is down.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Context, ensure};
use jsonwebtoken::{
    AlgorithmFamily, DecodingKey, DecodingKeyKind, Header,
    jwk::{Jwk, PublicKeyUse},
};
use reqwest::redirect::Policy;
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout},
};
use url::Url;

use crate::{
    http_client,
    protocol::{Code, Result},
};

const FETCH_TIMEOUT: Duration = Duration::from_millis(2500);
/// Tokens with made-up key ids cannot make a node fetch more often than this.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);
const MAX_DOCUMENT_BYTES: usize = 256 * 1024;
const MAX_REDIRECTS: usize = 5;
const MAX_REMEMBERED_IDS: usize = 256;

pub struct KeySet {
    /// The name of the setting that has the URL.
    setting: String,
    url: Url,
    http: reqwest::Client,
    interval: Duration,
    fetched: watch::Sender<Fetched>,
    wanted: Notify,
}

pub enum Found {
    /// Those that may have signed the token. There are none if its key is of another kind than its algorithm.
    Keys(Vec<DecodingKey>),
    Unlisted {
        was_listed: bool,
    },
}

/// A key's id, and the key unless it cannot check signatures.
type Entry = (Option<String>, Option<DecodingKey>);

#[derive(Default)]
struct Fetched {
    keys: Vec<(Option<String>, DecodingKey)>,
    /// The latest ids that the provider has listed, also of keys that are gone or unusable.
    ids: VecDeque<String>,
    /// When the latest fetch began, and whether it worked.
    attempt: Option<(Instant, bool)>,
}

impl KeySet {
    /// It has no keys until [`Self::keep_fresh`] runs.
    pub fn new(setting: String, url: Url, refresh_ms: u64) -> anyhow::Result<Self> {
        let (http, interval) = (client(&url).context(setting.clone())?, Duration::from_millis(refresh_ms));
        Ok(Self { setting, url, http, interval, fetched: watch::Sender::default(), wanted: Notify::new() })
    }

    /// Fetches the keys at each interval, and sooner after a failure or when a token names an unknown key.
    pub async fn keep_fresh(&self) {
        loop {
            let began = Instant::now();
            let keys = fetch(&self.http, &self.url).await;
            let keys = keys.inspect_err(|error| tracing::warn!("cannot fetch {}: {error:#}", self.setting));
            let interval = if keys.is_ok() { self.interval } else { self.interval.min(10 * MIN_FETCH_INTERVAL) };
            self.fetched.send_modify(|fetched| {
                fetched.attempt = Some((began, keys.is_ok()));
                if let Ok(keys) = keys {
                    fetched.replace(keys);
                }
            });
            let pause = MIN_FETCH_INTERVAL.min(interval);
            sleep(pause).await;
            timeout(interval - pause, self.wanted.notified()).await.ok();
        }
    }

    /// An unknown id may be a new key, so it waits for a fetch.
    pub async fn find(&self, header: &Header) -> Result<Found> {
        let known = self.fetched.borrow().candidates(header);
        if !known.is_empty() {
            return Ok(Found::Keys(known));
        }
        let asked = Instant::now();
        let mut fetched = self.fetched.subscribe();
        self.wanted.notify_one();
        let settled = |fetched: &Fetched| {
            fetched.attempt.is_some_and(|(began, worked)| began >= asked || !worked && began + FETCH_TIMEOUT >= asked)
                || !fetched.candidates(header).is_empty()
        };
        match timeout(MIN_FETCH_INTERVAL + FETCH_TIMEOUT, fetched.wait_for(settled)).await {
            Ok(Ok(fetched)) if fetched.attempt.is_some_and(|(_, worked)| worked) => Ok(fetched.find(header)),
            _ => Err(Code::Unavailable.because("the identity provider's keys cannot be fetched now")),
        }
    }
}

impl Fetched {
    fn replace(&mut self, entries: Vec<Entry>) {
        for id in entries.iter().filter_map(|(id, _)| id.as_ref()) {
            self.ids.retain(|known| known != id);
            self.ids.push_front(id.clone());
            self.ids.truncate(MAX_REMEMBERED_IDS);
        }
        self.keys = entries.into_iter().filter_map(|(id, key)| Some((id, key?))).collect();
    }

    fn find(&self, header: &Header) -> Found {
        match &header.kid {
            Some(kid) if !self.keys.iter().any(|(id, _)| *id == header.kid) => {
                Found::Unlisted { was_listed: self.ids.contains(kid) }
            }
            _ => Found::Keys(self.candidates(header)),
        }
    }

    fn candidates(&self, header: &Header) -> Vec<DecodingKey> {
        let fits = |id: &Option<String>, key: &DecodingKey| {
            key.family().algorithms().contains(&header.alg) && (header.kid.is_none() || *id == header.kid)
        };
        self.keys.iter().filter(|(id, key)| fits(id, key)).map(|(_, key)| key.clone()).collect()
    }
}

/// How many usable keys a node would find at `url`.
pub async fn count_keys(url: &Url) -> anyhow::Result<usize> {
    Ok(fetch(&client(url)?, url).await?.iter().filter(|(_, key)| key.is_some()).count())
}

fn client(url: &Url) -> reqwest::Result<reqwest::Client> {
    let redirects = Policy::custom(|attempt| {
        // Anybody on the way could then answer with keys of their own.
        if attempt.url().scheme() != "https" && attempt.previous().iter().any(|url| url.scheme() == "https") {
            attempt.error("it redirects from https to http")
        } else {
            Policy::limited(MAX_REDIRECTS).redirect(attempt)
        }
    });
    http_client::builder(url).redirect(redirects).timeout(FETCH_TIMEOUT).build()
}

/// A document with no usable key is a failure, so that it cannot replace the keys that a node has.
async fn fetch(http: &reqwest::Client, url: &Url) -> anyhow::Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Document {
        keys: Vec<Value>,
    }

    let response = http.get(url.clone()).send().await.and_then(reqwest::Response::error_for_status);
    let mut response = response.map_err(reqwest::Error::without_url)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= MAX_DOCUMENT_BYTES, "the document is over {MAX_DOCUMENT_BYTES} bytes");
    }
    let document: Document = serde_json::from_slice(&body).context("the answer is not a JWK Set")?;
    // One key of a kind that the library does not know must not hide the others.
    let entries: Vec<Entry> =
        document.keys.iter().map(|key| (key["kid"].as_str().map(Into::into), usable(key))).collect();
    ensure!(entries.iter().any(|(_, key)| key.is_some()), "the set has no public key that can check a signature");
    Ok(entries)
}

/// The library takes a key of any size or curve, and then finds every signature wrong.
fn usable(written: &Value) -> Option<DecodingKey> {
    let jwk = Jwk::deserialize(written).ok()?;
    let signs = jwk.common.public_key_use.as_ref().is_none_or(|usage| *usage == PublicKeyUse::Signature);
    let key = DecodingKey::from_jwk(&jwk).ok()?;
    let is_sound = match (key.kind(), key.family(), written["crv"].as_str()) {
        (DecodingKeyKind::RsaModulusExponent { n, e }, ..) => n.len() >= 2048 / 8 && !e.is_empty(),
        (DecodingKeyKind::SecretOrDer(point), AlgorithmFamily::Ec, Some("P-256")) => point.len() == 1 + 2 * 32,
        (DecodingKeyKind::SecretOrDer(point), AlgorithmFamily::Ec, Some("P-384")) => point.len() == 1 + 2 * 48,
        (DecodingKeyKind::SecretOrDer(point), AlgorithmFamily::Ed, Some("Ed25519")) => point.len() == 32,
        _ => false,
    };
    (signs && is_sound).then_some(key)
}
