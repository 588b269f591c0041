//! A node with a certificate of its own, and its second port.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use futures::SinkExt;
use futures::future::join_all;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpSocket;

use crate::support::*;

const LOADED: &str = r#"lobbyd_tls_reloads_total{outcome="loaded"}"#;
const NOT_LOADED: &str = r#"lobbyd_tls_reloads_total{outcome="failed"}"#;
const STAFF_PATHS: [&str; 3] = ["/metrics", "/operator/", "/api/v1/openapi.json"];

fn with_files(launch: Launch, certificate: &Path, key: &Path) -> Launch {
    launch.set("http.tls_cert_file", certificate.to_str().unwrap()).set("http.tls_key_file", key.to_str().unwrap())
}

fn with_certificate(launch: Launch, authority: &Authority) -> Launch {
    with_files(launch, &authority.certificate_file(), &authority.key_file())
}

/// Gives the node, and its second port.
async fn start_with_admin_port(launch: Launch, port: &Port) -> (Node, Endpoint) {
    let node = launch.set("http.admin_listen", &port.address().to_string()).listening().await;
    let admin = Endpoint { address: port.address() };
    admin.becomes_ready().await;
    (node, admin)
}

async fn user(endpoint: &TlsEndpoint, id: &str) -> Client {
    let mut client = endpoint.connect().await;
    client.hello(json!({"token": token(id)})).await;
    client
}

/// Replaces a link in one step, as certbot and Kubernetes do.
fn point(link: &Path, target: &Path) {
    let new = link.with_extension("new");
    symlink(target, &new).unwrap();
    fs::rename(new, link).unwrap();
}

async fn is_trusted(endpoint: &TlsEndpoint) -> bool {
    within("the handshake ends", endpoint.handshake(TcpSocket::new_v4().unwrap())).await.is_ok()
}

#[tokio::test]
async fn a_renewed_certificate_is_served_and_a_bad_one_is_not_while_sockets_stay_open() {
    let (stack, port, live) = (Stack::start().await, Port::reserve(), TempDir::new().unwrap());
    let (old, new) = (Authority::create(), Authority::create());
    let (certificate, key) = (live.path().join("fullchain.pem"), live.path().join("privkey.pem"));
    point(&certificate, &old.certificate_file());
    point(&key, &old.key_file());
    let (mut node, admin) = start_with_admin_port(with_files(stack.serve(), &certificate, &key), &port).await;
    let [as_old, as_new] = [&old, &new].map(|authority| TlsEndpoint::trusting(&authority.ca_file(), node.address));
    let mut ana = user(&as_old, "ana").await;
    ana.join(WORLD).await;
    let expires = admin.metric("lobbyd_tls_expiry_timestamp_seconds").await as u64;
    assert_eq!((expires - unix_seconds()).div_ceil(3600), 24);

    point(&certificate, &new.certificate_file());
    eventually("the mismatch is counted", async || admin.metric(NOT_LOADED).await == 1.0).await;
    assert!(node.process.stderr().contains("is not the key of the first certificate"));
    assert_eq!((is_trusted(&as_old).await, is_trusted(&as_new).await), (true, false));

    point(&key, &new.key_file());
    eventually("the new pair is loaded", async || admin.metric(LOADED).await == 1.0).await;
    assert_eq!((is_trusted(&as_old).await, is_trusted(&as_new).await), (false, true));

    fs::remove_file(&key).unwrap();
    eventually("the missing key is counted", async || admin.metric(NOT_LOADED).await == 2.0).await;
    user(&as_new, "bo").await.send(WORLD, "still here?").await;
    ana.expect_text(WORLD, "still here?").await;

    assert!(node.terminate().await.success());
    ana.expect_close(1012).await;
}

#[tokio::test]
async fn files_that_cannot_serve_stop_the_node_and_fail_the_check() {
    let (stack, folder) = (Stack::start().await, TempDir::new().unwrap());
    let (own, other) = (Authority::create(), Authority::create());
    let (certificate, key) = (own.certificate_file(), own.key_file());
    let (missing, cut, one_line) = (folder.path().join("none"), folder.path().join("cut"), folder.path().join("line"));
    fs::write(&cut, &fs::read(&certificate).unwrap()[..200]).unwrap();
    let key_text = fs::read_to_string(&key).unwrap();
    fs::write(&one_line, key_text.replace('\n', " ")).unwrap();

    for (certificate, key, cause) in [
        (&missing, &key, "http.tls_cert_file: cannot read"),
        (&cut, &key, "is cut short"),
        (&key, &certificate, "has no certificate"),
        (&certificate, &one_line, "has no private key"),
        (&certificate, &other.key_file(), "is not the key of the first certificate"),
    ] {
        let error = with_files(stack.serve(), certificate, key).failure().await;
        assert!(error.contains(cause) && !error.contains(key_text.lines().nth(1).unwrap()), "{error}");
    }
    let alone = stack.serve().set("http.tls_cert_file", certificate.to_str().unwrap());
    assert!(alone.failure().await.contains("go together"));

    let mut check = with_files(stack.command(&["check"]), &certificate, &other.key_file()).spawn();
    assert!(!check.exited().await.success());
    assert!(check.stdout().contains("FAIL    certificate: http.tls_key_file"), "{}", check.stdout());
    let report = with_certificate(stack.command(&["check"]), &own).output().await;
    assert!(report.contains("warn    certificate: it expires at") && report.contains("ok      proxies"), "{report}");
}

#[tokio::test]
async fn handshakes_count_against_an_address_and_time_out_and_plain_http_is_told_why() {
    const MOST_PER_ADDRESS: usize = 128;
    let (stack, authority) = (Stack::with(&[("limits.connections_per_ip", "5")]).await, Authority::create());
    let port = Port::reserve();
    let (node, admin) = start_with_admin_port(with_certificate(stack.serve(), &authority), &port).await;
    let handshakes = async |outcome| admin.metric(&format!("lobbyd_tls_handshakes_total{{outcome={outcome:?}}}")).await;

    let silent = join_all((0..=MOST_PER_ADDRESS).map(|_| {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 2], 0).into()).unwrap();
        socket.connect(node.address)
    }));
    let silent = within("the node accepts", silent).await;

    let refusal = node.get("/healthz").await;
    assert_eq!(refusal.status(), 400);
    assert_eq!(refusal.text().await.unwrap(), "this port takes only https:// and wss://\n");
    user(&TlsEndpoint::trusting(&authority.ca_file(), node.address), "ana").await;
    for socket in silent {
        assert_eq!(within("the node hangs up", socket.unwrap().read(&mut [0])).await.unwrap(), 0);
    }
    eventually("they are counted", async || handshakes("timed_out").await == MOST_PER_ADDRESS as f64).await;
    assert_eq!(admin.metric(r#"lobbyd_closes_total{reason="full"}"#).await, 1.0);
    assert_eq!((handshakes("plain_http").await, handshakes("completed").await), (1.0, 1.0));
}

#[tokio::test]
async fn a_slow_reader_gets_all_of_a_backlog_that_the_kernel_cannot_hold() {
    const PAGES: u64 = 150;
    let (stack, authority) = (Stack::with(&[("limits.outbox_bytes", "100000000")]).await, Authority::create());
    let node = with_certificate(stack.serve(), &authority).listening().await;
    let secure = TlsEndpoint::trusting(&authority.ca_file(), node.address);
    secure.becomes_ready().await;
    let mut ana = user(&secure, "ana").await;
    for text in numbered(0..20) {
        ana.ok("chat.send", json!({"channel": "public:long", "text": text, "data": "x".repeat(2000)})).await;
    }
    let history = json!({"op": "chat.history", "channel": "public:long"});
    let page = ana.ok("chat.history", history.clone()).await;
    // Linux lets a socket hold 4 MiB.
    assert!(page.to_string().len() as u64 * PAGES > 5 << 20);
    ana.join(WORLD).await;

    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(64 * 1024).unwrap();
    let mut slow = secure.open_socket(socket, &[]).await;
    slow.send(json!({"id": 0, "op": "hello", "token": token("bo")}).to_string().into()).await.unwrap();
    // Several requests share a TLS record. A message after every few shows that they are answered, well in time.
    for id in 1..=PAGES {
        slow.feed(merged(history.clone(), json!({"id": id})).to_string().into()).await.unwrap();
        if id % 10 == 0 {
            let send = json!({"id": PAGES + id, "op": "chat.send", "channel": WORLD, "text": id.to_string()});
            slow.send(send.to_string().into()).await.unwrap();
            ana.expect_text(WORLD, &id.to_string()).await;
        }
    }

    let mut bo = Client::over(slow);
    for id in 1..=PAGES {
        assert!(bo.reply(id).await["ok"] == page, "page {id} differs");
    }
    assert!(bo.reply(2 * PAGES).await["ok"].is_object());
    bo.close().await;
    bo.expect_close(1005).await;
}

/// The `HEALTHCHECK` of the container, against a node on this port.
async fn passes_the_containers_health_check(port: u16) -> bool {
    let dockerfile = include_str!("../../Dockerfile").replace("\\\n", "");
    let line =
        dockerfile.lines().find_map(|line| Some(line.strip_prefix("HEALTHCHECK")?.split_once(" CMD ")?.1)).unwrap();
    let words: Vec<String> = serde_json::from_str(line).unwrap();
    let mut probe = Process::command(&words[0]);
    probe.args(&words[1..]).env("LOBBYD_HTTP__LISTEN", format!("0.0.0.0:{port}"));
    Process::spawn("the health check", &mut probe).exited().await.success()
}

#[tokio::test]
async fn a_second_port_takes_the_api_the_metrics_and_the_operators_page_off_the_public_one() {
    let (stack, authority) = (Stack::with(&[("api.key", API_KEY)]).await, Authority::create());
    let port = Port::reserve();
    let (mut node, admin) = start_with_admin_port(stack.serve(), &port).await;

    for path in STAFF_PATHS {
        assert_eq!((node.status(path).await, admin.status(path).await), (404, 200), "{path}");
    }
    assert_eq!(node.api_request("GET /users/ana", &Value::Null).send().await.unwrap().status(), 404);
    // An HTTP client would make this backslash a slash.
    let (mut tcp, mut status) = (tokio::net::TcpStream::connect(node.address).await.unwrap(), [0u8; 12]);
    tcp.write_all(b"GET /operator\\index.html HTTP/1.1\r\nhost: lobbyd\r\n\r\n").await.unwrap();
    tcp.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 404");
    assert_eq!((node.status("/readyz").await, node.status("/index.html").await), (200, 200));
    assert_eq!((admin.status("/ws").await, admin.status("/index.html").await), (404, 404));
    assert_eq!(admin.get("/").await.url().path(), "/operator/");
    let _ana = node.user("ana").await;
    assert_eq!(admin.api_get("/users/ana").await["online"], true);
    assert!(passes_the_containers_health_check(node.address.port()).await);
    let taken = stack.serve().set("http.admin_listen", &port.address().to_string()).failure().await;
    assert!(taken.contains("http.admin_listen: cannot listen on"), "{taken}");
    node.kill();
    assert!(!passes_the_containers_health_check(node.address.port()).await);

    // Off loopback, the API's key would cross a network.
    let launch = with_certificate(stack.serve(), &authority);
    let _node = launch.clone().set("http.admin_listen", &format!("0.0.0.0:{}", port.number)).listening().await;
    assert_eq!(admin.status("/metrics").await, 400);
    assert_eq!(TlsEndpoint::trusting(&authority.ca_file(), port.address()).status("/metrics").await, 200);

    // With one port and no proxy, nothing but the key tells a scraper from a stranger.
    let node = launch.listening().await;
    let secure = TlsEndpoint::trusting(&authority.ca_file(), node.address);
    let with_key = secure.http(reqwest::Method::GET, "/metrics").bearer_auth(API_KEY).send().await.unwrap();
    assert_eq!((secure.status("/metrics").await, with_key.status().as_u16()), (401, 200));
    assert!(passes_the_containers_health_check(node.address.port()).await);
}
