//! `examples/game-server`, with no backend and no webhook. It needs `npm ci`.

use std::convert::Infallible;
use std::process::Command;
use std::sync::{Arc, Mutex};

use hyper::{Request, Response, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use super::{pair, with_pool};
use crate::support::*;

const SERVERS_KEY: &str = "the key of the game servers";
const TICKET_SECRET: &str = "a-ticket-secret-of-at-least-32-bytes";

fn example(node: &Node, port: &Port) -> Command {
    let mut command = Process::command("node");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/game-server/server.js"));
    command.env("PORT", port.number.to_string()).env("LOBBY_URL", format!("http://{}", node.address));
    command.envs([("API_KEY", SERVERS_KEY), ("TICKET_SECRET", TICKET_SECRET), ("POOL", "arena")]);
    for inherited in ["ADDRESS", "AGONES_SDK_HTTP_PORT", "HOST", "REGION"] {
        command.env_remove(inherited);
    }
    command
}

/// Sends a player's move to the address in their `room.ticket`.
async fn post(ticket: &Value, path: &str, number: u32) -> u16 {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let request = client.post(format!("{}{path}", ticket["address"].as_str().unwrap()));
    let sent = request.json(&json!({"ticket": ticket["ticket"], "number": number})).send();
    within("the game answers", sent).await.unwrap().status().as_u16()
}

/// Answers as the sidecar of Agones does, and notes each call.
async fn stand_in_for_sidecar(listener: TcpListener, game_port: u16, calls: Arc<Mutex<Vec<String>>>) {
    let status = json!({"state": "Ready", "address": "127.0.0.1", "ports": [{"name": "default", "port": game_port}]});
    let described = json!({"object_meta": {"name": "arena-x7k2p"}, "status": status});
    let service = service_fn(move |request: Request<Incoming>| {
        calls.lock().unwrap().push(format!("{} {}", request.method(), request.uri()));
        let answer = if request.uri() == "/gameserver" { described.to_string() } else { "{}".to_owned() };
        std::future::ready(Ok::<_, Infallible>(Response::new(answer)))
    });
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service.clone()));
    }
}

fn with_secrets(launch: Launch) -> Launch {
    let launch = launch.set("api.keys.servers.key", SERVERS_KEY).set("api.keys.servers.scopes", "matches");
    launch.set("rooms.ticket_secret", TICKET_SECRET)
}

#[tokio::test]
async fn the_example_server_replaces_a_deserter_posts_ranks_and_takes_the_next_match() {
    let (stack, port) = (Stack::start().await, Port::reserve());
    let launch = with_secrets(with_pool(&stack));
    let node = launch.set("queues.duel.rating", "skill").set("ratings.skill.initial", "1500").ready().await;
    let mut server = Process::spawn("the example", example(&node, &port).env("SERVER_ID", "s1"));
    let mut players = pair(&node, "p", json!({})).await;
    let tickets = [players[0].expect_event("room.ticket").await, players[1].expect_event("room.ticket").await];

    assert_eq!(post(&merged(tickets[0].clone(), json!({"ticket": token("p0")})), "/play", 99).await, 401);
    assert_eq!(post(&tickets[0], "/play", 9).await, 204);
    assert_eq!(post(&tickets[1], "/quit", 0).await, 204);
    let mut cy = node.user("cy").await;
    cy.queue("duel").await;
    assert_eq!(post(&cy.expect_event("room.ticket").await, "/play", 4).await, 204);

    server.expect_line("it hears of Cy", |line| line.contains(r#""substitute":"cy""#).then_some(())).await;
    let ratings = players[0].expect_event("match.result").await["ratings"].take();
    let gain = |user: &str| ratings[user]["after"].as_f64().unwrap() - ratings[user]["before"].as_f64().unwrap();
    assert!(gain("p0") > 0.0 && gain("p1") < 0.0, "{ratings}");

    // Asked to stop during its next match, it plays that to the end.
    let mut players = pair(&node, "q", json!({})).await;
    assert_eq!(post(&players[0].expect_event("room.ticket").await, "/play", 1).await, 204);
    server.signal(Signal::SIGTERM);
    assert_eq!(post(&players[1].expect_event("room.ticket").await, "/play", 1).await, 204);
    assert_eq!(players[0].expect_event("match.result").await["reason"], "finished");
    assert!(server.exited().await.success());
    assert_eq!(node.api_get("/servers").await["servers"], json!([]));
}

#[tokio::test]
async fn under_agones_the_example_server_gets_ready_allocates_itself_and_shuts_down() {
    let (stack, port) = (Stack::start().await, Port::reserve());
    let launch = with_secrets(stack.serve().set("api.key", API_KEY));
    let node = launch.set("queues.duel.teams.all", "2").set("queues.duel.servers", "arena").ready().await;
    let calls = Arc::new(Mutex::new(Vec::new()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let sidecar_port = listener.local_addr().unwrap().port().to_string();
    let _serving = AbortOnDropHandle::new(tokio::spawn(stand_in_for_sidecar(listener, port.number, calls.clone())));
    let mut server = Process::spawn("the example", example(&node, &port).env("AGONES_SDK_HTTP_PORT", sidecar_port));
    eventually("it joins the pool", async || ids(&node.api_get("/servers").await["servers"]) == ["arena-x7k2p"]).await;
    assert!(!calls.lock().unwrap().contains(&"POST /allocate".to_owned()));

    for (player, number) in pair(&node, "p", json!({})).await.iter_mut().zip([3, 8]) {
        assert_eq!(post(&player.expect_event("room.ticket").await, "/play", number).await, 204);
    }

    assert!(server.exited().await.success());
    assert!(server.stdout().contains(r#""ranks":{"p0":2,"p1":1}"#), "{}", server.stdout());
    assert_eq!(node.api_get("/servers").await["servers"], json!([]));
    let (health, steps): (Vec<_>, Vec<_>) = calls.lock().unwrap().drain(..).partition(|call| call == "POST /health");
    assert_eq!(steps, ["POST /ready", "GET /gameserver", "POST /allocate", "POST /shutdown"]);
    assert!(!health.is_empty());
}
