//! A lobbyd client that makes one request at a time, and hands events to a closure.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::{SinkExt, StreamExt, TryStreamExt, stream, stream::SplitSink};
use serde_json::{Value, json};
use tokio::{
    net::TcpStream,
    sync::mpsc,
    task::{JoinHandle, spawn_local},
    time::{sleep, timeout},
};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};

pub const PATIENCE: Duration = Duration::from_secs(60);

/// A WebSocket that is read, and so answers pings, until it is dropped.
pub struct Link {
    pub sink: SplitSink<WebSocketStream<MaybeTlsStream<TcpStream>>, Message>,
    reader: JoinHandle<()>,
}

impl Link {
    pub async fn open(url: &str, mut on_message: impl FnMut(&[u8]) + 'static) -> Result<Self> {
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let (socket, _) = timeout(PATIENCE, connect_async_with_config(url, Some(config), true)).await??;
        let (sink, mut stream) = socket.split();
        let reader = spawn_local(async move {
            while let Some(Ok(message)) = stream.next().await {
                if message.is_text() || message.is_binary() {
                    on_message(&message.into_data());
                }
            }
        });
        Ok(Self { sink, reader })
    }

    /// Waits until the server has closed the socket.
    pub async fn ended(mut self) -> Result<()> {
        Ok(timeout(PATIENCE, &mut self.reader).await??)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

pub struct Client {
    pub welcome: Value,
    link: Link,
    replies: mpsc::UnboundedReceiver<Vec<u8>>,
}

impl Client {
    pub async fn hello(url: &str, credentials: Value, mut on_event: impl FnMut(&[u8]) + 'static) -> Result<Self> {
        let (sender, replies) = mpsc::unbounded_channel();
        let sort = move |json: &[u8]| {
            if json.starts_with(br#"{"ev""#) { on_event(json) } else { drop(sender.send(json.to_vec())) }
        };
        let mut client = Self { welcome: Value::Null, link: Link::open(url, sort).await?, replies };
        client.welcome = client.call("hello", credentials).await?;
        Ok(client)
    }

    pub async fn guest(url: &str, on_event: impl FnMut(&[u8]) + 'static) -> Result<Self> {
        Self::hello(url, json!({"guest": "player"}), on_event).await
    }

    /// Reads no more, as if the network had gone.
    pub fn cut(&self) {
        self.link.reader.abort();
    }

    /// The reply's `ok`.
    pub async fn call(&mut self, op: &str, fields: Value) -> Result<Value> {
        parse_reply(op, &self.exchange(op, fields).await?)
    }

    /// Checks only that the request succeeded, since parsing a long reply can cost more than serving it.
    pub async fn ask(&mut self, op: &str, fields: Value) -> Result<()> {
        let reply = self.exchange(op, fields).await?;
        if reply.starts_with(br#"{"id":1,"ok":"#) { Ok(()) } else { parse_reply(op, &reply).map(drop) }
    }

    pub async fn close(mut self) -> Result<()> {
        self.link.sink.send(Message::Close(None)).await?;
        self.link.ended().await
    }

    async fn exchange(&mut self, op: &str, mut fields: Value) -> Result<Vec<u8>> {
        (fields["id"], fields["op"]) = (1.into(), op.into());
        self.link.sink.send(fields.to_string().into()).await?;
        timeout(PATIENCE, self.replies.recv()).await?.with_context(|| format!("{op}: the socket closed"))
    }
}

pub fn parse_reply(op: &str, reply: &[u8]) -> Result<Value> {
    match serde_json::from_slice::<Value>(reply)? {
        mut reply if reply.get("ok").is_some() => Ok(reply["ok"].take()),
        reply => bail!("{op}: {}", reply["error"]["message"]),
    }
}

/// Runs `work` on every item, `at_once` at a time.
pub async fn each<I: IntoIterator, T>(
    items: I,
    at_once: usize,
    work: impl AsyncFn(I::Item) -> Result<T>,
) -> Result<Vec<T>> {
    stream::iter(items).map(|item| work(item)).buffer_unordered(at_once).try_collect().await
}

/// False if the condition does not come to hold.
pub async fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let poll = async {
        while !condition() {
            sleep(Duration::from_millis(2)).await;
        }
    };
    timeout(PATIENCE, poll).await.is_ok()
}

/// The integer in a field of an event, without parsing the rest.
pub fn integer_after(json: &[u8], key: &str) -> Option<u64> {
    let rest = &json[memchr::memmem::find(json, key.as_bytes())? + key.len()..];
    Some(rest.iter().take_while(|byte| byte.is_ascii_digit()).fold(0, |sum, digit| sum * 10 + u64::from(digit & 0xf)))
}
