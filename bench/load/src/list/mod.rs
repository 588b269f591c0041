//! Watchers of a bucket, while players take and leave seats on a fixed schedule.
//!
//! A listing does not say when its change was due. So two changes a second, and the last, rename a probe room to a
//! mark instead; that room is the fullest, which keeps it in every window.

mod colyseus;
mod lobbyd;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use anyhow::{Result, bail, ensure};
use futures::future::try_join_all;
use serde_json::json;
use tokio::sync::mpsc;

use crate::{
    client::{each, eventually},
    delays::{Delays, find_mark, marked, now_us, sleep_until},
    orders,
};

const CAPACITY: usize = 8;
const PROBE_CAPACITY: usize = 20;
const PROBES_PER_SECOND: f64 = 2.0;
const MOVERS_PER_ROOM: usize = 2;
const AT_ONCE: usize = 20;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Lobbyd,
    Colyseus,
}

#[derive(clap::Args)]
pub struct Settings {
    kind: Kind,
    port: u16,
    watchers: usize,
    rooms: usize,
}

/// Somebody who can take one seat. Each call returns once the server has made the change.
trait Player: Sized {
    async fn arrive(port: u16) -> Result<Self>;
    async fn create(&mut self, name: &str, capacity: usize) -> Result<String>;
    async fn join(&mut self, room: &str) -> Result<()>;
    async fn leave(&mut self) -> Result<()>;
    /// Need not wait for the server.
    async fn rename(&mut self, name: &str) -> Result<()>;
    async fn watch(port: u16, on_message: impl FnMut(&[u8]) + 'static) -> Result<Self>;
}

#[derive(Default)]
struct Seen {
    /// When each probe was due.
    probes: Vec<u64>,
    delays: Delays,
    bytes: usize,
    watchers: usize,
}

struct Room {
    id: String,
    players: Cell<usize>,
}

struct Mover<P> {
    player: P,
    seat: Option<usize>,
}

struct Bucket<P> {
    rooms: Vec<Room>,
    movers: Vec<Mover<P>>,
    probe: P,
    seen: Rc<RefCell<Seen>>,
}

pub async fn run(settings: Settings) -> Result<()> {
    fastrand::seed(1);
    match settings.kind {
        Kind::Lobbyd => serve::<lobbyd::Guest>(settings).await,
        Kind::Colyseus => serve::<colyseus::Visitor>(settings).await,
    }
}

async fn serve<P: Player>(Settings { port, watchers, rooms, .. }: Settings) -> Result<()> {
    let host = async |number| {
        let mut host = P::arrive(port).await?;
        let id = host.create(&format!("Room {number}"), CAPACITY).await?;
        Ok((Room { id, players: Cell::new(1) }, host))
    };
    let (rooms, _hosts): (Vec<_>, Vec<_>) = each(0..rooms, AT_ONCE, host).await?.into_iter().unzip();
    let mover = async |number| {
        let mut mover = Mover { player: P::arrive(port).await?, seat: None };
        if number % 2 == 0 {
            mover.change_seat(&rooms).await?;
        }
        Ok(mover)
    };
    let movers = each(0..rooms.len() * MOVERS_PER_ROOM, AT_ONCE, mover).await?;
    let mut probe = P::arrive(port).await?;
    let probe_room = probe.create("Probe", PROBE_CAPACITY).await?;
    let fill = async |_| {
        let mut player = P::arrive(port).await?;
        player.join(&probe_room).await.map(|()| player)
    };
    let _fillers = each(2..PROBE_CAPACITY, 1, fill).await?;

    let seen = Rc::<RefCell<Seen>>::default();
    let _watchers = each(0..watchers, AT_ONCE, async |_| P::watch(port, observe(&seen)).await).await?;
    ensure!(eventually(|| seen.borrow().watchers == watchers).await, "a watcher got no list");
    println!("{}", json!({"first_bytes": seen.borrow().bytes / watchers}));

    let (mut bucket, mut orders) = (Bucket { rooms, movers, probe, seen }, orders::read_in_background());
    while let Some(order) = orders.recv().await.transpose()? {
        let (rate, seconds) = (order.number(0)?, order.number(1)?);
        let changes = (rate * seconds).ceil() as usize;
        match &*order.verb {
            "trial" => bucket.trial(rate, changes, (rate / PROBES_PER_SECOND).ceil() as usize).await?,
            // Probes are always in view, so they would swell the bytes of a light load.
            "quiet-trial" => bucket.trial(rate, changes, changes).await?,
            other => bail!("there is no order {other}"),
        }
    }
    Ok(())
}

/// A server may merge changes, so a probe's arrival counts for the earlier ones too.
fn observe(seen: &Rc<RefCell<Seen>>) -> impl FnMut(&[u8]) + 'static {
    let (seen, mut next, mut has_list) = (seen.clone(), 0, false);
    move |message| {
        let seen = &mut *seen.borrow_mut();
        seen.bytes += message.len();
        seen.watchers += usize::from(!std::mem::replace(&mut has_list, true));
        let Some(mark) = find_mark(message) else { return };
        while let Some(&due_us) = seen.probes.get(next).filter(|&&due_us| due_us <= mark) {
            seen.delays.record(due_us, now_us());
            next += 1;
        }
    }
}

impl<P: Player> Mover<P> {
    async fn change_seat(&mut self, rooms: &[Room]) -> Result<()> {
        if let Some(seat) = self.seat.take() {
            self.player.leave().await?;
            rooms[seat].players.update(|players| players - 1);
            return Ok(());
        }
        let mut seat = fastrand::usize(..rooms.len());
        while rooms[seat].players.get() == CAPACITY {
            seat = fastrand::usize(..rooms.len());
        }
        rooms[seat].players.update(|players| players + 1);
        self.seat = Some(seat);
        self.player.join(&rooms[seat].id).await
    }
}

impl<P: Player> Bucket<P> {
    async fn trial(&mut self, rate: f64, changes: usize, probe_every: usize) -> Result<()> {
        let Self { rooms, movers, probe, seen } = self;
        let earlier_probes = {
            let seen = &mut *seen.borrow_mut();
            (seen.delays, seen.bytes) = Default::default();
            seen.probes.len()
        };
        let (began_us, answers) = (now_us(), RefCell::new(Delays::default()));
        let (turns, queues): (Vec<_>, Vec<_>) = movers.iter().map(|_| mpsc::unbounded_channel()).unzip();
        let (probe_turn, mut probe_queue) = mpsc::unbounded_channel();
        let schedule = async move {
            for nth in 1..=changes {
                let due_us = began_us + (nth as f64 * 1e6 / rate) as u64;
                sleep_until(due_us).await;
                let probes = nth % probe_every == 0 || nth == changes;
                if probes { &probe_turn } else { &turns[fastrand::usize(..turns.len())] }.send(due_us).ok();
            }
        };
        let moves = movers.iter_mut().zip(queues).map(async |(mover, mut queue)| {
            while let Some(due_us) = queue.recv().await {
                mover.change_seat(rooms).await?;
                answers.borrow_mut().record(due_us, now_us());
            }
            anyhow::Ok(())
        });
        let probes = async {
            while let Some(due_us) = probe_queue.recv().await {
                seen.borrow_mut().probes.push(due_us);
                probe.rename(&marked(due_us, 0)).await?;
            }
            anyhow::Ok(())
        };
        let ((), moved, probed) = tokio::join!(schedule, try_join_all(moves), probes);
        moved.and(probed)?;

        let expected = (seen.borrow().probes.len() - earlier_probes) * seen.borrow().watchers;
        ensure!(eventually(|| seen.borrow().delays.count == expected as u64).await, "a watcher missed a probe");
        let seen = seen.borrow();
        let p99_ms = seen.delays.percentile_ms(0.99).max(answers.borrow().percentile_ms(0.99));
        let bytes_per_change = seen.bytes as f64 / (seen.watchers * changes) as f64;
        println!("{}", json!({"complete": true, "p99_ms": p99_ms, "bytes_per_change": bytes_per_change}));
        Ok(())
    }
}
