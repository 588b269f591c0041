//! Every node is replaced in turn behind HAProxy while players chat in their rooms.

use std::cell::Cell;
use std::time::Duration;

use futures::future::join_all;

use crate::support::*;

const PLAYERS: usize = 12;
const ROOM_SIZE: usize = 4;
const TYPING_TIME: Duration = Duration::from_millis(40);
const FAREWELL: &str = "bye";

fn everybody() -> Vec<String> {
    (0..PLAYERS).map(|n| format!("player{n}")).collect()
}

/// A client that does what the protocol asks of one, and fails at any sign of a restart other than the close.
struct Player {
    client: Client,
    room: String,
    cursor: Value,
    heard: Vec<Value>,
    said: Vec<String>,
    /// The request for the last of `said`, until it is answered.
    unanswered: Option<u64>,
    moves: usize,
}

impl Player {
    /// Talks until `finished`, says farewell, and listens until everybody has.
    async fn play(&mut self, balancer: &Balancer, finished: &Cell<bool>) {
        while self.heard.iter().filter(|message| message["text"] == FAREWELL).count() < PLAYERS {
            if self.unanswered.is_none() && self.said.last().is_none_or(|last| last != FAREWELL) {
                tokio::time::sleep(TYPING_TIME).await;
                self.said.push(if finished.get() { FAREWELL.into() } else { self.said.len().to_string() });
                self.post_last_text().await;
            }
            if self.client.answers_or_is_closed_with(1012).await {
                let frame = self.client.next_frame().await;
                self.take_in(frame);
            } else {
                self.reconnect(balancer).await;
            }
        }
    }

    async fn post_last_text(&mut self) {
        let text = self.said.last().unwrap();
        let request = json!({"channel": WORLD, "text": text, "nonce": text});
        self.unanswered = Some(self.client.post("chat.send", request).await);
    }

    async fn reconnect(&mut self, balancer: &Balancer) {
        let welcome = self.client.welcome.take();
        self.client = balancer.connect().await;
        self.client.post("hello", json!({"session": welcome["session"]})).await;
        self.client.post("chat.join", json!({"channel": WORLD, "after": self.cursor})).await;
        self.client.post("presence.watch", json!({"users": everybody()})).await;
        if self.unanswered.is_some() {
            self.post_last_text().await;
        }
        self.client.welcome = welcome;
        self.moves += 1;
    }

    fn take_in(&mut self, frame: Value) {
        let ok = &frame["ok"];
        match frame["ev"].as_str() {
            Some("chat.message") => {
                self.cursor = frame["cursor"].clone();
                self.heard.push(frame);
            }
            Some("room.state") => self.check_room(&frame["room"]),
            None if ok["session"].is_string() => self.check_room(&ok["room"]),
            None if ok["users"].is_array() => {
                assert!(ok["users"].as_array().unwrap().iter().all(|user| user["online"] == true), "{frame}");
            }
            None if ok.is_object() => self.unanswered = self.unanswered.filter(|&id| frame["id"] != id),
            _ => panic!("{} got {frame}", self.client.id()),
        }
    }

    fn check_room(&self, room: &Value) {
        assert_eq!(room["id"], self.room, "{} lost their seat", self.client.id());
        let connected = room["members"].as_array().unwrap().iter().filter(|member| member["connected"] == true);
        assert_eq!(connected.count(), ROOM_SIZE, "{room}");
    }
}

async fn seat_players(balancer: &Balancer) -> Vec<Player> {
    let (mut players, mut room) = (Vec::new(), String::new());
    for (n, user) in everybody().iter().enumerate() {
        let mut client = balancer.connect().await;
        client.hello(json!({"token": token(user)})).await;
        if n % ROOM_SIZE == 0 {
            room = client.create_room(json!({"capacity": ROOM_SIZE})).await;
        } else {
            client.join_room(&room).await;
        }
        let (cursor, room) = (client.join(WORLD).await, room.clone());
        players.push(Player { client, room, cursor, heard: Vec::new(), said: Vec::new(), unanswered: None, moves: 0 });
    }
    for Player { client, .. } in &mut players {
        client.watch_online_users(&everybody().iter().map(String::as_str).collect::<Vec<_>>()).await;
        client.expect_room("a full room", |room| ids(&room["members"]).len() == ROOM_SIZE).await;
    }
    players
}

#[tokio::test]
async fn replacing_every_node_under_traffic_costs_no_message_seat_or_presence() {
    let stack = Stack::with(&[("http.drain_ms", "500")]).await;
    let ports = [Port::reserve(), Port::reserve(), Port::reserve()];
    let start = async |port: &Port| stack.serve_at(&port.address().to_string()).ready().await;
    let nodes = join_all(ports.iter().map(start)).await;
    let balancer = Balancer::haproxy(ports.each_ref().map(Port::address)).await;
    let mut players = seat_players(&balancer).await;

    let finished = Cell::new(false);
    let replace_each_node = async {
        let mut replacements = Vec::new();
        for (mut old, port) in nodes.into_iter().zip(&ports) {
            assert!(old.terminate().await.success());
            let new = start(port).await;
            eventually("the balancer uses the new node", async || {
                let _visitor = balancer.connect().await;
                new.metric("lobbyd_connections").await > 0.0
            })
            .await;
            replacements.push(new);
        }
        finished.set(true);
        replacements
    };
    let traffic = join_all(players.iter_mut().map(|player| player.play(&balancer, &finished)));
    let (_replacements, _) = tokio::join!(replace_each_node, traffic);

    let log = players[0].heard.clone();
    assert!(log.iter().zip(1..).all(|(message, seq)| message["seq"] == seq));
    for player in &mut players {
        let id = player.client.id().to_owned();
        assert!(player.moves > 0, "{id} never had to move");
        assert!(player.heard == log, "{id} heard another conversation");
        let theirs: Vec<_> = log.iter().filter(|message| message["from"]["id"] == id).cloned().collect();
        assert_eq!(texts(&theirs), player.said);
        let room = player.client.room().await;
        player.check_room(&room);
        player.client.expect_no_event("presence.update").await;
    }
}
