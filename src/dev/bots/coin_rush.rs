//! How a bot plays the demo's game, whose rules are in `web-demo/public/state/rules.js`.

use std::time::Duration;

use anyhow::Result;
use rand::{random_bool, random_range, seq::IndexedRandom};
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::{
    connection::Connection,
    identity::{has_visitor, is_playing_coin_rush, items},
};
use crate::clock;

const COINS: [&str; 5] = ["coin:0", "coin:1", "coin:2", "coin:3", "coin:4"];
const COUNTDOWN_MS: u64 = 3000;
const ROUND_MS: u64 = 45_000;
const REACH: f64 = 5.0;
/// A second. About half of a person's, so that a visitor can win.
const SPEED: f64 = 22.0;
const TICK: Duration = Duration::from_millis(50);
/// Where nobody looks, bots need not move smoothly.
const UNWATCHED_TICK: Duration = Duration::from_secs(1);
/// How often in a second a bot that has no coin in mind notices one.
const ALERTNESS: f64 = 2.5;

type Point = [f64; 2];

pub struct Piece {
    point: Point,
    /// The key of the coin that it is after, and where that lay.
    goal: Option<(&'static str, Point)>,
}

impl Piece {
    pub fn anywhere() -> Self {
        Self { point: any_point(), goal: None }
    }

    /// Moves toward a coin, and gives its key once it is in reach.
    fn chase(&mut self, shared: &Map<String, Value>, seconds: f64) -> Option<&'static str> {
        let mut coins: Vec<_> =
            COINS.into_iter().filter_map(|key| Some((key, read_point(shared.get(key)?)?))).collect();
        self.goal = self.goal.filter(|goal| coins.contains(goal));
        if self.goal.is_none() && random_bool((ALERTNESS * seconds).min(1.0)) {
            // Not always the nearest, or bots that have met would stay together.
            coins.sort_by(|a, b| distance(self.point, a.1).total_cmp(&distance(self.point, b.1)));
            coins.truncate(2);
            self.goal = coins.choose(&mut rand::rng()).copied();
        }
        let (key, coin) = self.goal?;
        let share = (SPEED * seconds / distance(self.point, coin)).min(1.0);
        self.point = [0, 1].map(|axis| self.point[axis] + (coin[axis] - self.point[axis]) * share);
        if distance(self.point, coin) > REACH {
            return None;
        }
        self.goal = None;
        Some(key)
    }

    /// Listens for so long, and plays meanwhile if the bot's room does.
    pub async fn pass_time(&mut self, connection: &mut Connection, bot: &str, ms: u64) -> Result<()> {
        let until = Instant::now() + Duration::from_millis(ms);
        while let Some(left) = until.checked_duration_since(Instant::now()).filter(|left| !left.is_zero()) {
            let room = &connection.room;
            let is_smooth = is_playing_coin_rush(room) && has_visitor(room);
            let pause = left.min(if is_smooth { TICK } else { UNWATCHED_TICK });
            connection.listen(pause).await?;
            if is_playing_coin_rush(&connection.room) {
                self.play(connection, bot, pause.as_secs_f64()).await?;
            }
        }
        Ok(())
    }

    async fn play(&mut self, connection: &mut Connection, bot: &str, seconds: f64) -> Result<()> {
        let (room, shared) = (&connection.room, &connection.shared);
        let ends = shared.get("ends").and_then(Value::as_u64).filter(|_| shared.get("match") == Some(&room["match"]));
        // Bots run beside the node, and so have its clock.
        let request = match ends.map(|ends| ends.saturating_sub(clock::unix_ms())) {
            None => Some(("shared.set", new_round(room, shared))),
            Some(0) if room["host"] == bot => Some(("room.finish", result(room, shared))),
            Some(1..=ROUND_MS) => self.chase(shared, seconds).map(|coin| ("shared.set", take(coin, bot, shared))),
            Some(_) => None,
        };
        let point = self.point.map(|value| (value * 10.0).round() / 10.0);
        connection.tell(json!({"op": "relay.send", "data": point})).await?;
        if let Some((op, fields)) = request {
            connection.ask(op, fields).await?;
        }
        Ok(())
    }
}

fn new_round(room: &Value, shared: &Map<String, Value>) -> Value {
    let mut values = json!({"match": room["match"], "ends": clock::unix_ms() + COUNTDOWN_MS + ROUND_MS});
    for key in shared.keys().filter(|key| key.starts_with(&score_key(""))) {
        values[key] = Value::Null;
    }
    for key in COINS {
        values[key] = new_coin();
    }
    json!({"values": values, "expect": {"match": shared.get("match")}})
}

fn take(coin: &str, user: &str, shared: &Map<String, Value>) -> Value {
    let key = score_key(user);
    json!({
        "values": {coin: new_coin(), &key: score(user, shared).saturating_add(1)},
        "expect": {coin: shared.get(coin), &key: shared.get(&key)},
    })
}

fn result(room: &Value, shared: &Map<String, Value>) -> Value {
    let users = items(&room["members"]).iter().filter_map(|member| member["id"].as_str());
    json!({"result": {"coins": users.map(|user| (user, score(user, shared))).collect::<Value>()}})
}

fn score_key(user: &str) -> String {
    format!("score:{user}")
}

fn score(user: &str, shared: &Map<String, Value>) -> u64 {
    shared.get(&score_key(user)).and_then(Value::as_u64).unwrap_or_default()
}

fn any_point() -> Point {
    [random_range(4.0..96.0), random_range(4.0..66.0)]
}

fn new_coin() -> Value {
    json!(any_point().map(|value| value as u8))
}

fn read_point(value: &Value) -> Option<Point> {
    Some([value[0].as_f64()?.clamp(4.0, 96.0), value[1].as_f64()?.clamp(4.0, 66.0)])
}

fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}
