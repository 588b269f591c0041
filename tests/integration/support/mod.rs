//! What the tests share. Everything started here stops when its value is dropped.

mod backend;
mod balancer;
mod boards;
mod chat;
mod client;
mod database;
mod exchanges;
mod key_server;
mod matchmaking;
mod metrics;
mod node;
mod panics;
mod paused_node;
mod port;
mod postgres;
mod presence;
mod process;
mod proxy;
mod redis;
mod rooms;
mod social;
mod stack;
mod token;
mod wait;

pub use nix::sys::signal::Signal;
pub use serde_json::{Value, json};

pub use self::backend::{API_KEY, Answer, WEBHOOK_SECRET, Webhook};
pub use self::balancer::{Balancer, deploy_file};
pub use self::boards::{TopList, rows};
pub use self::chat::{WORLD, numbered, texts};
pub use self::client::{Client, open_socket};
pub(crate) use self::database::on_both_engines;
pub use self::database::{Database, Engine, WriteLock};
pub use self::key_server::{KeyServer, SigningKey};
pub use self::node::{Endpoint, Launch, Node};
pub use self::paused_node::PausedNode;
pub use self::port::Port;
pub use self::process::Process;
pub use self::proxy::{Hold, Proxy};
pub use self::redis::{Authority, Monitor, Pair, REDIS_RULES, Redis, Setup, Topology, Trip, slot_of};
pub use self::rooms::{BUCKET, RoomList, ids, member, merged, of_members};
pub use self::social::{befriend, in_one_shard, one_in_each_shard};
pub use self::stack::{BRISK, FAST_HEARTBEAT, NEIGHBOUR, Stack};
pub use self::token::{SECRET, claims_of, sign, token, token_with, unix_seconds, verified_claims};
pub use self::wait::{eventually, within};
