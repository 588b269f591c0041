//! The backend of the game that `lobbyd dev --bots` plays. Like a studio's, it has only the API and the webhook.

mod api;
mod careers;
mod game_servers;
mod gifts;
mod places;
mod referee;

use std::{
    collections::BTreeSet,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use anyhow::{Context, Result};
use axum::{Json, Router, extract::State, http::StatusCode, routing::post};
use hyper::server::conn::http1;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use self::{
    api::{Api, Refusal, text},
    game_servers::GameServer,
};
use crate::{config::Config, dev::bots::queue_of};

/// The game's settings, where the user has none for the same key.
pub const SETTINGS: &[(&str, &str)] = &[
    ("queues.doubles.teams", "{ red = 2, blue = 2 }"),
    ("queues.duel.teams", "{ red = 1, blue = 1 }"),
    ("queues.duel.accept_ms", "15000"),
    ("queues.trios.teams", "{ red = 3, blue = 3 }"),
    ("queues.trios.roles", "{ tank = 1, damage = 1, support = 1 }"),
    ("queues.trios.regions", "['eu', 'us']"),
    ("queues.trios.rating", "'skill'"),
    ("queues.trios.backfill", "true"),
    ("queues.trios.penalty_ms", "[20000, 60000]"),
    ("queues.trios.servers", "'stand-ins'"),
    ("ratings.skill.initial", "1500"),
    ("boards.skill.rating", "'skill'"),
    ("boards.points.keep", "'sum'"),
    ("boards.points.period", "'weekly'"),
    ("cards.level", "{ min = 1, max = 99 }"),
    ("cards.matches", "{ max = 1000000 }"),
    ("activity.enabled", "true"),
    ("guilds.enabled", "true"),
    ("nearby.enabled", "true"),
    ("items.gold", "{ tradable = true }"),
    ("items.gems", "{ tradable = true }"),
    ("items.potion", "{ tradable = true, max = 99 }"),
    ("items.crown", "{ tradable = false }"),
    (
        "checkins.daily",
        "{ rewards = [{ gold = 50 }, { gold = 75 }, { potion = 1 }, { gold = 100 }, { gems = 2 }, { gold = 150 }, \
         { gems = 5 }] }",
    ),
    ("quests.make_a_friend", "{ event = 'friend', reward = { gems = 3 } }"),
    ("quests.play_a_match", "{ period = 'daily', event = 'match', reward = { gold = 100 } }"),
    ("quests.win_three_matches", "{ period = 'weekly', event = 'win', count = 3, reward = { gems = 10 } }"),
    ("shop.potion", "{ cost = { gold = 30 }, reward = { potion = 1 } }"),
    ("shop.pouch_of_gold", "{ cost = { gems = 5 }, reward = { gold = 120 }, period = 'daily', limit = 3 }"),
    ("shop.royal_crown", "{ cost = { gems = 25 }, reward = { crown = 1 }, period = 'weekly', limit = 1, stock = 10 }"),
    (
        "draws.chest",
        "{ cost = { gold = 50 }, pity = 5, prizes = [{ weight = 60, reward = { gold = 20 } }, \
         { weight = 35, reward = { gems = 1 } }, { weight = 4, reward = { gems = 5 }, rare = true }, \
         { weight = 1, reward = { crown = 1 }, rare = true }] }",
    ),
    ("boards.points.rewards", "[{ top = 1, reward = { crown = 1 } }, { top = 10, reward = { gems = 10 } }]"),
];

pub struct Backend {
    api: Arc<Api>,
    /// False if the user's own backend gets the webhook.
    keeps_score: bool,
    game_servers: Vec<GameServer>,
}

struct Webhook {
    api: Arc<Api>,
    /// The queues whose matches get their servers from a pool.
    pooled: BTreeSet<String>,
}

impl Backend {
    /// Listens on loopback, and becomes the webhook and the profile endpoint unless the settings name others.
    pub async fn open(config: &mut Config, http: &reqwest::Client, node: SocketAddr) -> Result<Self> {
        let api = Arc::new(Api::new(http, node, config.api.key.first().context("api.key is empty")?)?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot listen for the webhook")?;
        // Any program or web page on this machine can reach the port, but only the node knows the path.
        let path = format!("/{}", hex::encode(rand::random::<[u8; 16]>()));
        let url = format!("http://{}{path}", listener.local_addr()?);
        let keeps_score = config.api.webhook_url.is_none();
        for setting in [&mut config.api.webhook_url, &mut config.profiles.url] {
            setting.get_or_insert_with(|| url.as_str().into());
        }
        let pooled = config.game.queues.iter().filter(|(_, queue)| queue.servers.is_some());
        let webhook = Webhook { api: api.clone(), pooled: pooled.map(|(name, _)| name.to_string()).collect() };
        tokio::spawn(serve(listener, Router::new().route(&path, post(receive)).with_state(Arc::new(webhook))));
        Ok(Self { api, keeps_score, game_servers: GameServer::all(config) })
    }

    /// Starts the game servers, sends the welcome gifts, and puts the places on the map. Gives new bots levels, points
    /// and ratings, so that a visitor meets no empty board.
    pub async fn start(self, bots: u16) {
        for server in self.game_servers {
            tokio::spawn(server.run(self.api.clone()));
        }
        if let Err(error) = gifts::welcome(&self.api).await {
            tracing::warn!("there is no welcome mail or code: {error:#}");
        }
        if let Err(error) = places::put_all(&self.api).await {
            tracing::warn!("the demo's map has no places: {error:#}");
        }
        if self.keeps_score
            && let Err(error) = careers::invent(&self.api, bots).await
        {
            tracing::warn!("the bots start without levels, points or ratings: {error:#}");
        }
    }
}

async fn serve(listener: TcpListener, routes: Router) {
    loop {
        match listener.accept().await {
            Ok((tcp, _)) => {
                let service = TowerToHyperService::new(routes.clone());
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(tcp), service));
            }
            Err(_) => tokio::time::sleep(super::private_redis::POLL_INTERVAL).await,
        }
    }
}

/// After a failure, the node sends the event again.
async fn receive(State(webhook): State<Arc<Webhook>>, Json(event): Json<Value>) -> Result<Json<Value>, StatusCode> {
    let (api, data) = (&*webhook.api, &event["data"]);
    let has_pool = queue_of(&data["room"]).is_some_and(|queue| webhook.pooled.contains(queue));
    let answer = match event["type"].as_str() {
        Some("profile.get") => careers::profile(api, text(&data["user"])).await,
        Some("room.starting") if !has_pool => referee::begin(api, &data["room"]).await.map(|()| json!({})),
        Some("job.due") => referee::whistle(api, &data["data"]["whistle"]).await.map(|()| json!({})),
        _ => Ok(json!({})),
    };
    answer.map(Json).map_err(|error| {
        if error.is::<Refusal>() {
            tracing::warn!(%error, "the bots' backend was refused");
        } else {
            tracing::debug!(%error, "the bots' backend failed");
        }
        StatusCode::SERVICE_UNAVAILABLE
    })
}
