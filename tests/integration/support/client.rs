//! A player's connection: post a request, expect a reply, expect an event.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::pin::Pin;

use futures::{Sink, SinkExt, Stream, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};
use tokio_util::task::AbortOnDropHandle;

use super::relay::binary_as_event;
use super::wait::{PATIENCE, eventually, within};

pub type Socket = WebSocketStream<TcpStream>;

/// No server message may be larger, which every test thus checks.
const LARGEST_MESSAGE: usize = 60 * 1024;
/// The standard's code for a connection that ended without a close frame.
const ABNORMAL: u16 = 1006;

/// A bare WebSocket, which reads nothing and answers no ping until it is polled.
pub async fn open_socket(address: SocketAddr, headers: &[(&'static str, &str)]) -> Socket {
    let mut request = format!("ws://{address}/ws").into_client_request().unwrap();
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    let stream = within("the node accepts", TcpStream::connect(address)).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let config = WebSocketConfig::default().read_buffer_size(4096);
    within("the node upgrades", client_async_with_config(request, stream, Some(config))).await.unwrap().0
}

pub struct Client {
    /// The `ok` of this connection's `hello`.
    pub welcome: Value,
    sink: Pin<Box<dyn Sink<Message, Error = Error> + Send + Sync>>,
    incoming: mpsc::UnboundedReceiver<Message>,
    /// Replies and events that no expectation has taken yet, oldest first.
    unread: VecDeque<Value>,
    pings: usize,
    close_code: Option<u16>,
    last_id: u64,
    reader: AbortOnDropHandle<()>,
}

/// Reads all the time, as a browser does, so that pings are answered while the test attends to others.
async fn read(
    mut stream: impl Stream<Item = Result<Message, Error>> + Unpin,
    incoming: mpsc::UnboundedSender<Message>,
) {
    while let Some(Ok(message)) = stream.next().await {
        let _ = incoming.send(message);
    }
}

impl Client {
    pub async fn connect(address: SocketAddr, headers: &[(&'static str, &str)]) -> Self {
        Self::over(open_socket(address, headers).await)
    }

    pub fn over(socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin + Send + 'static>) -> Self {
        let (sink, stream) = socket.split();
        let (sender, incoming) = mpsc::unbounded_channel();
        let reader = AbortOnDropHandle::new(tokio::spawn(read(stream, sender)));
        let (sink, unread) = (Box::pin(sink), VecDeque::new());
        Self { welcome: Value::Null, sink, incoming, unread, pings: 0, close_code: None, last_id: 0, reader }
    }

    pub async fn hello(&mut self, credentials: Value) {
        self.welcome = self.ok("hello", credentials).await;
    }

    pub fn id(&self) -> &str {
        self.welcome["user"]["id"].as_str().unwrap_or("a client")
    }

    /// A write to a closed socket is left for the next expectation to report, with the close code.
    pub async fn write(&mut self, message: impl Into<Message>) {
        let _ = within("the node reads", self.sink.send(message.into())).await;
    }

    /// Sends a request without waiting, and returns its id.
    pub async fn post(&mut self, op: &str, mut fields: Value) -> u64 {
        self.last_id += 1;
        fields["id"] = self.last_id.into();
        fields["op"] = op.into();
        self.write(fields.to_string()).await;
        self.last_id
    }

    pub async fn reply(&mut self, id: u64) -> Value {
        self.expect(&format!("reply {id}"), |frame| frame.get("ev").is_none() && frame["id"] == id).await
    }

    /// Returns the whole reply, whatever it says.
    pub async fn request(&mut self, op: &str, fields: Value) -> Value {
        let id = self.post(op, fields).await;
        self.reply(id).await
    }

    /// Sends JSON exactly as written, and returns the next reply.
    pub async fn request_raw(&mut self, message: impl Into<Message>) -> Value {
        self.write(message).await;
        self.expect("a reply", |frame| frame.get("ev").is_none()).await
    }

    /// Returns the reply's `ok`.
    pub async fn ok(&mut self, op: &str, fields: Value) -> Value {
        let mut reply = self.request(op, fields.clone()).await;
        assert!(reply.get("ok").is_some(), "{}: {op} {fields} gave {reply}", self.id());
        reply["ok"].take()
    }

    /// As [`Self::ok`], but asks again after `unavailable`, as a client should.
    pub async fn ok_with_retries(&mut self, op: &str, fields: Value) -> Value {
        let mut reply = Value::Null;
        eventually(&format!("{op} is available"), async || {
            reply = self.request(op, fields.clone()).await;
            reply["error"]["code"] != "unavailable"
        })
        .await;
        assert!(reply.get("ok").is_some(), "{}: {op} {fields} gave {reply}", self.id());
        reply["ok"].take()
    }

    /// Returns the reply's `error`, which must have this code.
    pub async fn refused(&mut self, op: &str, fields: Value, code: &str) -> Value {
        let mut reply = self.request(op, fields.clone()).await;
        assert_eq!(reply["error"]["code"], code, "{}: {op} {fields} gave {reply}", self.id());
        reply["error"].take()
    }

    /// Takes the oldest frame that is `wanted`, leaving the others unread.
    pub async fn expect(&mut self, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        let mut searched = 0;
        loop {
            if let Some(index) = self.unread.range(searched..).position(&wanted) {
                return self.unread.remove(searched + index).unwrap();
            }
            searched = self.unread.len();
            self.receive(what, deadline).await;
        }
    }

    pub async fn next_frame(&mut self) -> Value {
        self.expect("any frame", |_| true).await
    }

    pub async fn expect_event(&mut self, name: &str) -> Value {
        self.expect(name, |frame| frame["ev"] == name).await
    }

    /// Takes every such event that came before the reply to a `ping`. To prove that none is still on its
    /// way, first wait for something that would have followed it.
    pub async fn events_so_far(&mut self, name: &str) -> Vec<Value> {
        self.request("ping", json!({})).await;
        self.take_unread(|frame| frame["ev"] == name)
    }

    /// Takes from the frames that earlier expectations passed over, without waiting.
    pub fn take_unread(&mut self, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
        let (taken, others): (Vec<_>, Vec<_>) = self.unread.drain(..).partition(wanted);
        self.unread = others.into();
        taken
    }

    pub async fn expect_no_event(&mut self, name: &str) {
        let events = self.events_so_far(name).await;
        assert!(events.is_empty(), "{} did not expect {}", self.id(), Value::from(events));
    }

    /// Lets the node's own timers run on, by counting its pings.
    pub async fn sit_through_heartbeats(&mut self, count: usize) {
        while !self.incoming.is_empty() {
            self.receive("a heartbeat", Instant::now() + PATIENCE).await;
        }
        let target = self.pings + count;
        while self.pings < target {
            self.receive("a heartbeat", Instant::now() + PATIENCE).await;
        }
    }

    /// Returns the frames that were still unread.
    pub async fn expect_close(&mut self, code: u16) -> Vec<Value> {
        let deadline = Instant::now() + PATIENCE;
        while self.close_code.is_none() {
            self.receive(&format!("close code {code}"), deadline).await;
        }
        assert_eq!(self.close_code, Some(code), "the close code of {}", self.id());
        self.unread.drain(..).collect()
    }

    /// Waits for whichever comes first, and says whether it was a frame.
    pub async fn answers_or_is_closed_with(&mut self, code: u16) -> bool {
        let deadline = Instant::now() + PATIENCE;
        while self.unread.is_empty() && self.close_code.is_none() {
            self.receive("a frame or a close", deadline).await;
        }
        assert!(self.close_code.is_none_or(|actual| actual == code), "closed with {:?}", self.close_code);
        self.close_code.is_none()
    }

    /// Closes politely and waits for the node's side to end. Dropping a client cuts it off instead.
    pub async fn close(&mut self) {
        self.write(Message::Close(None)).await;
        within("the node closes too", &mut self.reader).await.unwrap();
    }

    async fn receive(&mut self, what: &str, deadline: Instant) {
        if let Some(code) = self.close_code {
            self.fail(what, &format!("was closed with {code}"));
        }
        match timeout_at(deadline, self.incoming.recv()).await {
            Ok(Some(Message::Text(text))) => {
                assert!(text.len() <= LARGEST_MESSAGE, "the node sent a message of {} bytes", text.len());
                self.unread.push_back(serde_json::from_str(&text).expect("the node sends JSON"));
            }
            Ok(Some(Message::Binary(frame))) => self.unread.push_back(binary_as_event(&frame)),
            Ok(Some(Message::Ping(_))) => self.pings += 1,
            Ok(Some(Message::Pong(_))) => {}
            Ok(Some(Message::Close(frame))) => self.close_code = Some(frame.map_or(1005, |frame| frame.code.into())),
            Ok(Some(other)) => self.fail(what, &format!("got {other:?}")),
            Ok(None) => self.close_code = Some(ABNORMAL),
            Err(_) => self.fail(what, "it never came"),
        }
    }

    fn fail(&self, what: &str, but: &str) -> ! {
        let newest = self.unread.iter().skip(self.unread.len().saturating_sub(8));
        let unread: Vec<_> = newest.map(|frame| format!("  {:.600}", frame.to_string())).collect();
        panic!("{} expected {what}, but {but}. Last unread frames:\n{}", self.id(), unread.join("\n"))
    }
}
