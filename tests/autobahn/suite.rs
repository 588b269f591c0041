//! The Autobahn test suite against [`Socket`] and the outbox; `scripts/autobahn` runs it.
//!
//! The suite needs an echo. Each is framed once and shared, as a channel's messages are: the same bytes go to the
//! suite and to a bystander, who must read them all whatever the suite does to its own socket.

use std::{
    collections::BTreeMap,
    fs,
    future::poll_fn,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
    sync::Arc,
};

use futures::StreamExt;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::server::create_response_with_body,
        protocol::{
            Role,
            frame::{self, coding},
        },
    },
};

use super::socket::{Incoming, Socket};
use crate::{
    delivery::{Frame, Lane, Outbox, Subscriber, Writers, append_text_frame},
    protocol::Close,
    runtime::Supervisor,
    telemetry::Metrics,
};

/// The suite's largest message. A node's own limits are far lower.
const MAX_MESSAGE_BYTES: usize = 16 << 20;
const OUTBOX_BYTES: usize = 1 << 30;
/// Those about compression, which lobbyd does not offer.
const EXCLUDED_CASES: [&str; 2] = ["12.*", "13.*"];
const CASES: usize = 301;

struct Echo {
    writers: Writers,
    bystander: Arc<Outbox>,
    /// Of every payload given to the bystander, in order.
    digest: Mutex<DefaultHasher>,
}

impl Echo {
    async fn serve(self: Arc<Self>, tcp: TcpStream) {
        let mut socket = self.upgrade(tcp).await;
        let outbox = socket.outbox.clone();
        let [(suite, _suite), (bystander, _bystander)] = [&outbox, &self.bystander].map(Subscriber::open);
        let ending = loop {
            let incoming = tokio::select! {
                incoming = socket.next() => incoming,
                _ = poll_fn(|context| outbox.poll_close_state(context)) => return,
            };
            match incoming {
                Incoming::Message(message) => {
                    let (shared, mut digest) = (frame_of(&message), self.digest.lock());
                    message.into_data().hash(&mut *digest);
                    suite.push(shared.clone(), Lane::Crowd);
                    assert!(bystander.push(shared, Lane::Crowd));
                }
                Incoming::Control => {}
                Incoming::End(ending) => break ending,
            }
        };
        socket.finish(ending).await;
    }

    async fn upgrade(&self, tcp: TcpStream) -> Socket {
        tcp.set_nodelay(true).unwrap();
        let upgrade = Mutex::new(None);
        let service = service_fn(|mut request| {
            *upgrade.lock() = Some(hyper::upgrade::on(&mut request));
            std::future::ready(create_response_with_body(&request, String::new))
        });
        http1::Builder::new().serve_connection(TokioIo::new(tcp), service).with_upgrades().await.unwrap();
        let parts = upgrade.into_inner().unwrap().await.unwrap().downcast::<TokioIo<TcpStream>>().unwrap();
        Socket::new(parts.io.into_inner(), None, parts.read_buf.to_vec(), &self.writers, MAX_MESSAGE_BYTES)
    }
}

/// A node sends only text, so binary echoes borrow tungstenite's framing.
fn frame_of(message: &Message) -> Frame {
    let mut framed = Vec::new();
    if let Message::Text(text) = message {
        append_text_frame(&mut framed, |out| out.extend(text.as_bytes()));
    } else {
        let binary = coding::OpCode::Data(coding::Data::Binary);
        frame::Frame::message(message.clone().into_data(), binary, true).format(&mut framed).unwrap();
    }
    framed.into()
}

/// Reads to the close frame, and returns the digest of what came before it.
async fn stand_by(tcp: TcpStream) -> u64 {
    let (mut stream, mut digest) =
        (WebSocketStream::from_raw_socket(tcp, Role::Client, None).await, DefaultHasher::new());
    loop {
        match stream.next().await.unwrap().unwrap() {
            Message::Close(_) => return digest.finish(),
            message => message.into_data().hash(&mut digest),
        }
    }
}

/// Returns the result of each case.
async fn run_suite(port: u16) -> BTreeMap<String, Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/autobahn");
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    let servers = [json!({"agent": "lobbyd", "url": format!("ws://127.0.0.1:{port}")})];
    let spec = json!({"outdir": ".", "servers": servers, "cases": ["*"], "exclude-cases": EXCLUDED_CASES});
    fs::write(folder.join("spec.json"), spec.to_string()).unwrap();

    let mut wstest = tokio::process::Command::new("wstest");
    wstest.args(["--mode", "fuzzingclient", "--spec", "spec.json"]).current_dir(&folder).kill_on_drop(true);
    let output = wstest.output().await.expect("wstest must be on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut index: Value = serde_json::from_slice(&fs::read(folder.join("index.json")).unwrap()).unwrap();
    serde_json::from_value(index["lobbyd"].take()).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs wstest: run scripts/autobahn"]
async fn the_suite_finds_no_fault() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let supervisor = Supervisor::new(&Arc::new(Metrics::new()));
    let (address, writers) = (listener.local_addr().unwrap(), Writers::start(&supervisor, OUTBOX_BYTES));
    let overheard = tokio::spawn(stand_by(TcpStream::connect(address).await.unwrap()));
    let (_unread, writer) = listener.accept().await.unwrap().0.into_split();
    let echo = Arc::new(Echo { bystander: writers.outbox(writer), writers, digest: Mutex::default() });
    let bystander = echo.bystander.clone();
    tokio::spawn(async move { poll_fn(|context| bystander.poll_closed(context)).await });

    let accept = async {
        loop {
            tokio::spawn(echo.clone().serve(listener.accept().await.unwrap().0));
        }
    };
    let cases = tokio::select! {
        cases = run_suite(address.port()) => cases,
        never = accept => never,
    };
    echo.bystander.close(Close::Draining);

    let mut verdicts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (case, result) in &cases {
        let verdict = ["behavior", "behaviorClose"].map(|part| result[part].as_str().unwrap());
        verdicts.entry(verdict).or_default().push(case);
    }
    for ([behaviour, close], cases) in &verdicts {
        println!("{behaviour}, close {close}: {} {:?}", cases.len(), &cases[..cases.len().min(12)]);
    }
    assert_eq!(cases.len(), CASES);
    assert!(verdicts.keys().flatten().all(|verdict| ["OK", "NON-STRICT", "INFORMATIONAL"].contains(verdict)));
    assert_eq!(overheard.await.unwrap(), echo.digest.lock().finish(), "the bystander read other bytes");
}
