//! Runs matches. No game is played: after a few seconds, the match's id decides who has won.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::{
    api::{Api, Refusal, if_found, text},
    careers::{self, BOARD},
};
use crate::dev::bots::{ADDRESS, is_bot, items, queue_of, words};

pub const MATCH_MS: u64 = 4000;

/// Assigns a server. The end is a job, so that it comes even if `lobbyd dev` is restarted meanwhile.
pub async fn begin(api: &Api, room: &Value) -> Result<()> {
    let (id, of_match) = (text(&room["id"]), text(&room["match"]));
    if queue_of(room).is_some() {
        choose_map(api, room).await?;
    }
    let is_called_off = |refusal: &Refusal| [StatusCode::NOT_FOUND, StatusCode::CONFLICT].contains(&refusal.status);
    match api.post(&["rooms", id, "assign"], json!({"match": of_match, "address": ADDRESS})).await {
        Err(error) if error.downcast_ref().is_some_and(is_called_off) => return Ok(()),
        assigned => assigned?,
    };
    let job = json!({"type": "webhook", "delay_ms": MATCH_MS, "data": {"whistle": {"room": id, "match": of_match}}});
    api.post_once(&format!("whistle {of_match}"), &["jobs"], job).await.map(drop)
}

pub async fn choose_map(api: &Api, room: &Value) -> Result<()> {
    let mut meta = room["meta"].as_object().cloned().unwrap_or_default();
    meta.entry("map").or_insert_with(|| words::MAPS.deal().into());
    if_found(api.patch(&["rooms", text(&room["id"])], json!({"meta": meta})).await).map(drop)
}

pub async fn whistle(api: &Api, job: &Value) -> Result<()> {
    let (Some(id), Some(of_match)) = (job["room"].as_str(), job["match"].as_str()) else { return Ok(()) };
    end(api, id, of_match).await
}

/// Only a queue's match counts, and only for those who have stayed; one that all have left is finished with no result.
/// Finishing comes last, so that a retry still finds the match, and repeats the rest.
pub async fn end(api: &Api, id: &str, of_match: &str) -> Result<()> {
    let room = api.get(&["rooms", id]).await?["room"].take();
    let mut outcome = json!({"match": of_match});
    if room["match"] == of_match && queue_of(&room).is_some() {
        let result = decide(items(&room["members"]), of_match);
        let players = items(&result["players"]);
        for player in players {
            careers::count_match(api, text(&player["id"]), of_match, player["team"] == result["winner"]).await?;
        }
        // `match.result` does not come again after a reload, so the demo reads the result in the room's data.
        if_found(api.patch(&["rooms", id], json!({"data": {"result": result}})).await)?;
        let score =
            |one: &Value| json!({"board": BOARD, "user": one["id"], "name": one["name"], "score": one["points"]});
        outcome["scores"] = players.iter().map(score).collect();
        let pay = |one: &Value| json!({"user": one["id"], "add": {"gold": one["points"]}});
        outcome["grants"] = players.iter().map(pay).collect();
        if let Some(teams) = room["teams"].as_object().filter(|teams| teams.len() > 1) {
            let place = |team: &String| (team.clone(), json!(if result["winner"] == *team { 1 } else { 2 }));
            outcome["ranks"] = Value::Object(teams.keys().map(place).collect());
        }
        outcome["result"] = result;
    }
    api.post(&["rooms", id, "finish"], outcome).await.map(drop)
}

fn decide(members: &[Value], of_match: &str) -> Value {
    let luck = |member: &Value| {
        let mut hasher = DefaultHasher::new();
        (of_match, text(&member["id"])).hash(&mut hasher);
        hasher.finish()
    };
    let winner = members.iter().max_by_key(|member| luck(member)).map(|member| &member["team"]);
    // Bots play all day, and a visitor should be able to catch up with them.
    let discount = if members.iter().all(|member| is_bot(&member["id"])) { 8 } else { 1 };
    let players = members.iter().map(|member| {
        let points = luck(member) % 10 + if Some(&member["team"]) == winner { 30 } else { 10 };
        let (id, name, team, role) = (&member["id"], &member["name"], &member["team"], &member["role"]);
        json!({"id": id, "name": name, "team": team, "role": role, "points": points / discount})
    });
    json!({"match": of_match, "winner": winner, "players": players.collect::<Value>()})
}
