//! What nodes ask of Redis, as `MONITOR` shows it on every primary.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use futures::StreamExt;

use super::super::wait::within;
use super::Redis;
use super::server::Server;

/// Sentinels, replicas and the tests send these all the time. `EVAL` only repeats an `EVALSHA` that Redis did not know.
const NOT_TRIPS: &[&str] = &["AUTH", "CLIENT", "EVAL", "HELLO", "INFO", "PING", "PUBLISH", "REPLCONF", "SUBSCRIBE"];
const END: &str = "the end of the recording";

/// A command that a node sent.
pub struct Trip {
    /// The digest of a script, or the name of another command.
    pub what: String,
    /// The commands that the script ran.
    pub inside: Vec<String>,
}

pub struct Monitor<'a>(Vec<(&'a Server, redis::aio::Monitor)>);

impl Redis {
    pub async fn monitor(&self) -> Monitor<'_> {
        let mut monitors = Vec::new();
        for index in self.primaries().await {
            let server = &self.servers[index];
            monitors.push((server, self.security.administrator(server.address()).get_async_monitor().await.unwrap()));
        }
        Monitor(monitors)
    }

    /// By digest, from the scripts as `build.rs` assembled them.
    pub fn script_names() -> HashMap<String, String> {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
        let root = Path::new(env!("OUT_DIR")).join("lua");
        let files = entries(root.clone()).flat_map(entries).filter(|file| file.extension() == Some("lua".as_ref()));
        let named = |file: PathBuf| {
            let digest = redis::Script::new(&fs::read_to_string(&file).unwrap()).get_hash().to_owned();
            (digest, file.strip_prefix(&root).unwrap().with_extension("").display().to_string())
        };
        files.map(named).collect()
    }
}

impl Monitor<'_> {
    /// Those since the last call, one primary after another.
    pub async fn trips(&mut self) -> Vec<Trip> {
        let mut trips = Vec::<Trip>::new();
        for (server, monitor) in &mut self.0 {
            server.run(&["ECHO", END]).await;
            let mut lines = monitor.on_message::<String>();
            loop {
                // Such as: 1.5 [0 lua] "GET" "key"
                let line = within("Redis shows its commands", lines.next()).await.unwrap();
                let parts: Vec<_> = line.splitn(5, '"').collect();
                let (command, argument) = (parts[1].to_uppercase(), parts.get(3).copied());
                if argument == Some(END) {
                    break;
                } else if parts[0].ends_with(" lua] ") {
                    // A node's probe is a script too, and can come before the first trip.
                    if let Some(trip) = trips.last_mut() {
                        trip.inside.push(command);
                    }
                } else if !NOT_TRIPS.contains(&&*command) {
                    let digest = argument.filter(|_| command == "EVALSHA");
                    trips.push(Trip { what: digest.map_or(command, String::from), inside: Vec::new() });
                }
            }
        }
        trips
    }
}
