//! The game's backend: it calls the API, and takes webhooks.

use std::collections::VecDeque;

use axum::body::Body;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{HeaderMap, Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use super::node::{Endpoint, Launch};
use super::wait::within;

pub const API_KEY: &str = "a-test-api-key-of-at-least-32-bytes";
pub const WEBHOOK_SECRET: &str = "whsec_YS10ZXN0LXdlYmhvb2stc2VjcmV0LTMyLWJ5dGVzISE=";

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Answer {
    pub async fn to(request: reqwest::RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, body: response.json().await.expect("the API answers in JSON") }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    /// Returns the message.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        assert_eq!((self.status, &self.body["error"]["code"]), (status, &code.into()), "{}", self.body);
        self.body["error"]["message"].as_str().unwrap().to_owned()
    }
}

impl Endpoint {
    /// `route` is a method and a path, such as `GET /rooms`. A null body is left out.
    pub fn api_request(&self, route: &str, body: &Value) -> reqwest::RequestBuilder {
        self.api_request_as(API_KEY, route, body)
    }

    /// With another key, or an operator's token.
    pub fn api_request_as(&self, key: &str, route: &str, body: &Value) -> reqwest::RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap();
        let request = self.http(method.parse().unwrap(), &format!("/api/v1{path}")).bearer_auth(key);
        if body.is_null() { request } else { request.json(body) }
    }

    pub async fn api(&self, route: &str, body: Value) -> Answer {
        Answer::to(self.api_request(route, &body)).await
    }

    pub async fn api_as(&self, key: &str, route: &str, body: Value) -> Answer {
        Answer::to(self.api_request_as(key, route, &body)).await
    }

    /// One field of each entry that a search of the audit trail finds, over all of its pages.
    pub async fn audited(&self, query: &str, field: &str) -> Value {
        let (mut found, mut cursor) = (Vec::new(), Value::from(""));
        while let Some(next) = cursor.as_str() {
            let mut page = self.api_get(&format!("/audit?cursor={next}&{query}")).await;
            found.extend(page["entries"].as_array().unwrap().iter().map(|entry| entry[field].clone()));
            cursor = page["next"].take();
        }
        found.into()
    }

    pub async fn api_get(&self, path: &str) -> Value {
        self.api(&format!("GET {path}"), Value::Null).await.ok()
    }

    pub async fn api_once(&self, key: &str, route: &str, body: &Value) -> Answer {
        Answer::to(self.api_request(route, body).header("Idempotency-Key", key)).await
    }
}

/// A webhook request that waits for its answer, for as long as this value lives.
pub struct Delivery {
    pub headers: HeaderMap,
    pub body: String,
    pub event: Value,
    status: oneshot::Sender<Response<String>>,
}

impl Delivery {
    pub fn header(&self, name: &str) -> String {
        self.headers[name].to_str().unwrap().to_owned()
    }

    /// Returns the event, with its `webhook-id` as `id`.
    pub fn answer(self, status: u16) -> Value {
        self.answer_with(status, "")
    }

    pub fn answer_with(self, status: u16, body: &str) -> Value {
        self.reply(Response::builder().status(status).body(body.into()).unwrap())
    }

    pub fn answer_retry_after(self, status: u16, retry_after: &str) -> Value {
        self.reply(Response::builder().status(status).header("Retry-After", retry_after).body(String::new()).unwrap())
    }

    fn reply(mut self, response: Response<String>) -> Value {
        self.event["id"] = self.header("webhook-id").into();
        self.status.send(response).ok();
        self.event
    }
}

pub struct Webhook {
    pub url: String,
    arriving: mpsc::UnboundedReceiver<Delivery>,
    passed_over: VecDeque<Delivery>,
    _serving: AbortOnDropHandle<()>,
}

impl Webhook {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/events", listener.local_addr().unwrap());
        let (sender, arriving) = mpsc::unbounded_channel();
        let _serving = AbortOnDropHandle::new(tokio::spawn(serve(listener, sender)));
        Self { url, arriving, passed_over: VecDeque::new(), _serving }
    }

    pub fn attach(&self, launch: Launch) -> Launch {
        launch.set("api.key", API_KEY).set("api.webhook_url", &self.url).set("api.webhook_secret", WEBHOOK_SECRET)
    }

    pub fn attach_as_hook(&self, launch: Launch) -> Launch {
        launch.set("chat.hook_url", &self.url).set("api.webhook_secret", WEBHOOK_SECRET)
    }

    pub fn attach_as_profiles(&self, launch: Launch) -> Launch {
        launch.set("profiles.url", &self.url).set("api.webhook_secret", WEBHOOK_SECRET)
    }

    /// Whether every request so far has been taken.
    pub fn is_idle(&self) -> bool {
        self.arriving.is_empty()
    }

    pub async fn next(&mut self) -> Delivery {
        within("a request arrives", self.arriving.recv()).await.unwrap()
    }

    /// The next request of this type. Those before it stay unanswered.
    pub async fn next_of(&mut self, kind: &str) -> Delivery {
        loop {
            if let Some(index) = self.passed_over.iter().position(|it| it.event["type"] == kind) {
                return self.passed_over.remove(index).unwrap();
            }
            self.passed_over.push_back(within(&format!("{kind} arrives"), self.arriving.recv()).await.unwrap());
        }
    }

    /// The room's next request, which must be of this type. Other rooms' stay unanswered.
    pub async fn expect(&mut self, room: &str, kind: &str) -> Delivery {
        let delivery = loop {
            if let Some(index) = self.passed_over.iter().position(|it| it.event["data"]["room"]["id"] == room) {
                break self.passed_over.remove(index).unwrap();
            }
            self.passed_over.push_back(within(&format!("{kind} arrives"), self.arriving.recv()).await.unwrap());
        };
        assert_eq!(delivery.event["type"], kind, "{}", delivery.body);
        delivery
    }

    /// Acknowledges the room's next request, and returns its `data`.
    pub async fn take(&mut self, room: &str, kind: &str) -> Value {
        self.expect(room, kind).await.answer(204)["data"].take()
    }
}

async fn serve(listener: TcpListener, deliveries: mpsc::UnboundedSender<Delivery>) {
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        let deliveries = deliveries.clone();
        let service = service_fn(move |request| respond(request.map(Body::new), deliveries.clone()));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

async fn respond(request: Request<Body>, to: mpsc::UnboundedSender<Delivery>) -> anyhow::Result<Response<String>> {
    let (parts, body) = request.into_parts();
    let body = String::from_utf8(axum::body::to_bytes(body, usize::MAX).await?.into())?;
    let (status, answer) = oneshot::channel();
    to.send(Delivery { headers: parts.headers, event: serde_json::from_str(&body)?, body, status }).ok();
    Ok(answer.await?)
}
