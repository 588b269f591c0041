//! Holds connections and channels open, and repeats one op at a time, for the harness to count what each costs.

use std::{cell::Cell, rc::Rc};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::{
    client::{Client, each, eventually},
    delays::{find_mark, marked},
    orders,
};

const BUCKET: &str = "bench";
const AUDIENCE: &str = "public:audience";
const WORKERS: usize = 20;
const AT_ONCE: usize = 200;

#[derive(clap::Args)]
pub struct Settings {
    url: String,
}

struct Deployment {
    url: String,
    held: Vec<Client>,
    workers: Vec<Client>,
    readers: usize,
    delivered: Rc<Cell<usize>>,
}

pub async fn run(Settings { url }: Settings) -> Result<()> {
    let workers = each(0..WORKERS, WORKERS, async |_| Client::guest(&url, |_| ()).await).await?;
    let mut deployment = Deployment { url, held: Vec::new(), workers, readers: 0, delivered: Rc::default() };
    let mut orders = orders::read_in_background();
    println!("{}", json!({"connected": WORKERS}));
    while let Some(order) = orders.recv().await.transpose()? {
        let count = order.number(0)? as usize;
        match &*order.verb {
            "connections" => deployment.hold_connections(count).await,
            "channels" => deployment.hold_channels(count).await,
            "readers" => deployment.add_readers(count).await,
            "watchers" => deployment.ask_held(count, "lobby.watch", json!({"bucket": BUCKET})).await,
            "hello" => deployment.say_hello(count).await,
            "send" => deployment.send(count, |worker| format!("public:worker{worker}")).await,
            "broadcast" => deployment.broadcast(count).await,
            "page" => deployment.list(count).await,
            "join" => deployment.join_and_leave(count).await,
            other => bail!("there is no order {other}"),
        }?;
        println!("{}", json!({"done": count}));
    }
    Ok(())
}

impl Deployment {
    async fn hold_connections(&mut self, count: usize) -> Result<()> {
        let connect = async |_| {
            let delivered = self.delivered.clone();
            let count = move |event: &[u8]| delivered.set(delivered.get() + usize::from(find_mark(event).is_some()));
            Client::guest(&self.url, count).await
        };
        let more = each(self.held.len()..count, AT_ONCE, connect).await?;
        self.held.extend(more);
        Ok(())
    }

    /// Each has a message, and one of the held connections as its reader.
    async fn hold_channels(&mut self, count: usize) -> Result<()> {
        let holders = self.held.len();
        let join = async |(holder, client): (usize, &mut Client)| {
            for channel in (holder..count).step_by(holders).map(|number| format!("public:c{number}")) {
                client.call("chat.join", json!({"channel": channel})).await?;
                client.call("chat.send", json!({"channel": channel, "text": "hello"})).await?;
            }
            Ok(())
        };
        each(self.held.iter_mut().enumerate(), AT_ONCE, join).await.map(drop)
    }

    async fn add_readers(&mut self, count: usize) -> Result<()> {
        self.readers = count;
        self.ask_held(count, "chat.join", json!({"channel": AUDIENCE})).await
    }

    async fn ask_held(&mut self, count: usize, op: &str, fields: Value) -> Result<()> {
        let clients = self.held.get_mut(..count).context("too few connections are held")?;
        each(clients, AT_ONCE, async |client| client.call(op, fields.clone()).await).await.map(drop)
    }

    async fn say_hello(&self, count: usize) -> Result<()> {
        each(0..count, WORKERS, async |_| Client::guest(&self.url, |_| ()).await.map(drop)).await.map(drop)
    }

    async fn send(&mut self, count: usize, channel: impl Fn(usize) -> String) -> Result<()> {
        self.repeat(count, async |worker, client| {
            client.call("chat.send", json!({"channel": channel(worker), "text": marked(0, 100)})).await
        })
        .await
    }

    async fn broadcast(&mut self, count: usize) -> Result<()> {
        self.delivered.set(0);
        self.send(count, |_| AUDIENCE.into()).await?;
        ensure!(eventually(|| self.delivered.get() == count * self.readers).await, "a message did not arrive");
        Ok(())
    }

    async fn list(&mut self, count: usize) -> Result<()> {
        self.repeat(count, async |_, client| client.call("lobby.list", json!({"bucket": BUCKET})).await).await
    }

    async fn join_and_leave(&mut self, count: usize) -> Result<()> {
        let page = self.workers[0].call("lobby.list", json!({"bucket": BUCKET, "limit": WORKERS})).await?;
        self.repeat(count, async |worker, client| {
            client.call("room.join", json!({"room": page["rooms"][worker]["id"]})).await?;
            client.call("room.leave", json!({})).await
        })
        .await
    }

    async fn repeat(&mut self, count: usize, op: impl AsyncFn(usize, &mut Client) -> Result<Value>) -> Result<()> {
        let share = async |(worker, client): (usize, &mut Client)| {
            for _ in (worker..count).step_by(WORKERS) {
                op(worker, client).await?;
            }
            Ok(())
        };
        each(self.workers.iter_mut().enumerate(), WORKERS, share).await.map(drop)
    }
}
