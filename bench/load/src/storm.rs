//! A crowd connects and joins one channel, drops, misses some messages, and resumes all at once.

use std::{cell::Cell, rc::Rc, time::Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::{
    client::{Client, PATIENCE, each, eventually, integer_after},
    delays::marked,
};

const CHANNEL: &str = "public:storm";
/// How many handshakes are under way, well within the kernel's listen queue.
const AT_ONCE: usize = 1000;

#[derive(clap::Args)]
pub struct Settings {
    url: String,
    clients: usize,
    missed: u64,
}

pub async fn run(Settings { url, clients, missed }: Settings) -> Result<()> {
    let began = Instant::now();
    let crowd = each(0..clients, AT_ONCE, async |_| {
        let mut client = Client::guest(&url, |_| ()).await?;
        let cursor = client.call("chat.join", json!({"channel": CHANNEL})).await?["cursor"].take();
        Ok((client, cursor))
    });
    let crowd = crowd.await?;
    let first_s = began.elapsed().as_secs_f64();
    let places: Vec<_> =
        crowd.into_iter().map(|(mut client, cursor)| (client.welcome["session"].take(), cursor)).collect();

    let mut sender = Client::guest(&url, |_| ()).await?;
    while sender.call("presence.count", json!({})).await?["online"] != 1 {
        ensure!(began.elapsed() < 2 * PATIENCE, "the crowd is still online");
    }
    for _ in 0..missed {
        sender.call("chat.send", json!({"channel": CHANNEL, "text": marked(0, 100)})).await?;
    }

    let (began, caught_up) = (Instant::now(), Rc::new(Cell::new(0)));
    let crowd = each(places, AT_ONCE, async |(session, cursor)| {
        let (caught_up, mut next) = (caught_up.clone(), 1);
        let follow = move |event: &[u8]| {
            assert_eq!(integer_after(event, r#""seq":"#), Some(next), "a message is missing or doubled");
            caught_up.set(caught_up.get() + usize::from(next == missed));
            next += 1;
        };
        let mut client = Client::hello(&url, json!({"session": session}), follow).await?;
        client.call("chat.join", json!({"channel": CHANNEL, "after": cursor})).await?;
        Ok(client)
    });
    let _crowd = crowd.await?;
    ensure!(eventually(|| caught_up.get() == clients).await, "only {} clients caught up", caught_up.get());
    println!("{}", json!({"first_s": first_s, "resume_s": began.elapsed().as_secs_f64()}));
    Ok(())
}
